"""Building small ONNX graphs, and running them on the calling thread."""

from __future__ import annotations

import os
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from model.arrays import Floats
from model.engines import onnx_format
from model.engines.onnx_format import Attribute

# ONNX Runtime reports to Microsoft from the moment that it is imported, unless told not to.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime

_FUSED_DOMAIN = "com.microsoft"
_FUSED = ("BiasGelu", "DynamicQuantizeMatMul", "MultiHeadAttention")
_OPSETS = {"": 17, _FUSED_DOMAIN: 1}
_ERRORS_ONLY = 3
Operand = str | NDArray[Any]
"""The name of an input or of a node's output, or else a constant."""

onnxruntime.disable_telemetry_events()


class Graph:
    def __init__(self, **inputs: type[np.generic]) -> None:
        self._parts = [onnx_format.port(name, kind) for name, kind in inputs.items()]

    def add(self, operator: str, *operands: Operand, output: int = 0, **settings: Attribute) -> str:
        """Returns the name of the node's first output, or of the one that `output` numbers."""
        inputs = [x if isinstance(x, str) else self.constant(x) for x in operands]
        outputs = [f"node{len(self._parts)}.{n}" for n in range(output + 1)]
        domain = _FUSED_DOMAIN if operator in _FUSED else ""
        self._parts.append(onnx_format.node(operator, domain, inputs, outputs, settings))
        return outputs[-1]

    def constant(self, values: NDArray[Any]) -> str:
        name = f"constant{len(self._parts)}"
        self._parts.append(onnx_format.constant(name, values))
        return name

    def compile(self, output: str) -> Function:
        self._parts.append(onnx_format.port(output, np.float32, is_output=True))
        return Function(onnx_format.model(self._parts, _OPSETS))


class Function:
    """Any number of threads may call it at once: it lets go of the interpreter's lock."""

    def __init__(self, model: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = _ERRORS_ONLY
        options.enable_mem_pattern = False  # it would keep a plan for each length of window
        try:
            # The fused kernel for a sum and its norm is slower than the two apart.
            self._session = onnxruntime.InferenceSession(
                model,
                options,
                ["CPUExecutionProvider"],
                disabled_optimizers=["SkipLayerNormFusion"],
            )
        except Exception as error:  # ONNX Runtime's errors share no narrower class
            raise ValueError(str(error)) from error
        self._session._model_bytes = None  # a second copy of the weights

    def __call__(self, **inputs: NDArray[Any]) -> Floats:
        output: Floats = self._session.run(None, inputs)[0]
        return output


def times_transposed(left: Floats, right: Floats) -> Floats:
    """`left @ right.T`, without the threads of NumPy's BLAS, which would fight ours."""
    return _gemm()(left=left, right=right)


@cache
def _gemm() -> Function:
    graph = Graph(left=np.float32, right=np.float32)
    return graph.compile(graph.add("Gemm", "left", "right", transB=1))
