"""Building small ONNX graphs, and running them on the calling thread."""

from __future__ import annotations

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from model.arrays import Floats

# ONNX Runtime reports to Microsoft from the moment that it is imported, unless told not to.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
import onnxruntime

_FUSED_DOMAIN = "com.microsoft"
_FUSED = ("Gelu", "BiasGelu", "DynamicQuantizeMatMul", "MultiHeadAttention")
_OPSETS = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED_DOMAIN, 1)]
_IR_VERSION = 8
_ERRORS_ONLY = 3
_LARGE_BYTES = 1 << 16
Operand = str | NDArray[Any]
"""The name of an input or of a node's output, or else a constant."""

onnxruntime.disable_telemetry_events()


class Graph:
    """Nodes in running order, on named inputs of any shape."""

    def __init__(self, **inputs: type[np.generic]) -> None:
        self._inputs = [
            helper.make_tensor_value_info(name, _element_type(kind), None)
            for name, kind in inputs.items()
        ]
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self._large: dict[str, NDArray[Any]] = {}

    def add(self, operator: str, *operands: Operand, output: int = 0, **attributes: Any) -> str:
        """Returns the name of the node's first output, or of the one that `output` numbers."""
        inputs = [x if isinstance(x, str) else self.constant(x) for x in operands]
        outputs = [f"node{len(self._nodes)}.{n}" for n in range(output + 1)]
        domain = _FUSED_DOMAIN if operator in _FUSED else ""
        self._nodes.append(helper.make_node(operator, inputs, outputs, domain=domain, **attributes))
        return outputs[-1]

    def constant(self, values: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        if values.nbytes < _LARGE_BYTES:
            self._constants.append(numpy_helper.from_array(values, name))
            return name
        # A session keeps its graph's bytes for good, so large weights are handed over apart.
        self._large[name] = np.ascontiguousarray(values)
        outside = TensorProto(name=name, dims=values.shape, data_type=_element_type(values.dtype))
        outside.data_location = TensorProto.EXTERNAL
        outside.external_data.add(key="location", value=name)
        self._constants.append(outside)
        return name

    def compile(self, output: str) -> CompiledGraph:
        outputs = [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, "maillon", self._inputs, outputs, self._constants)
        model = helper.make_model(graph, opset_imports=_OPSETS, ir_version=_IR_VERSION)
        return CompiledGraph(model.SerializeToString(), self._large)


class CompiledGraph:
    """Any number of threads may call it at once: it lets go of the interpreter's lock."""

    def __init__(self, model: bytes, weights: dict[str, NDArray[Any]]) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = _ERRORS_ONLY
        options.enable_mem_pattern = False  # it would keep a plan for each length of window
        self._weights = list(map(onnxruntime.OrtValue.ortvalue_from_numpy, weights.values()))
        options.add_external_initializers(list(weights), self._weights)
        # The fused kernel for a sum and its norm is slower than the two apart.
        self._session = onnxruntime.InferenceSession(
            model, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )

    def __call__(self, **inputs: NDArray[Any]) -> Floats:
        output: Floats = self._session.run(None, inputs)[0]
        return output


def _element_type(kind: Any) -> int:
    return helper.np_dtype_to_tensor_dtype(np.dtype(kind))
