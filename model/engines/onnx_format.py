"""The few messages of onnx.proto that our graphs need, as bytes.

The onnx package would write them too, but importing it takes longer than loading a model.
"""

from __future__ import annotations

import struct
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

ELEMENT_TYPES = {"float32": 1, "int8": 3, "int64": 7}
Attribute = int | float | list[int]
_IR_VERSION = 8


def model(graph: Iterable[bytes], opsets: dict[str, int]) -> bytes:
    """`graph` holds what the other functions return, with nodes in running order."""
    parts = [_field(2, "maillon"), *graph]
    imports = [_field(8, _field(1, domain) + _field(2, n)) for domain, n in opsets.items()]
    header = _varint(7 << 3 | 2) + _varint(sum(map(len, parts)))
    return b"".join([_field(1, _IR_VERSION), *imports, header, *parts])


def node(
    operator: str,
    domain: str,
    inputs: Sequence[str],
    outputs: Sequence[str],
    attributes: dict[str, Attribute],
) -> bytes:
    fields = [*(_field(1, name) for name in inputs), *(_field(2, name) for name in outputs)]
    fields += [_field(5, _field(1, name) + _attribute(x)) for name, x in attributes.items()]
    return _field(1, b"".join(fields) + _field(4, operator) + _field(7, domain))


def constant(name: str, values: NDArray[Any]) -> bytes:
    shape = b"".join(_field(1, size) for size in values.shape)
    about = shape + _field(2, ELEMENT_TYPES[values.dtype.name]) + _field(8, name)
    return _field(5, about + _field(9, values.tobytes()))


def port(name: str, kind: DTypeLike, is_output: bool = False) -> bytes:
    tensor_type = _field(1, _field(1, ELEMENT_TYPES[np.dtype(kind).name]))
    return _field(12 if is_output else 11, _field(1, name) + _field(2, tensor_type))


def _attribute(value: Attribute) -> bytes:
    if isinstance(value, float):
        return _field(2, value) + _field(20, 1)
    if isinstance(value, int):
        return _field(3, value) + _field(20, 2)
    return b"".join(_field(8, number) for number in value) + _field(20, 7)


def _field(number: int, value: int | float | str | bytes) -> bytes:
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    if isinstance(value, float):
        return _varint(number << 3 | 5) + struct.pack("<f", value)
    content = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | 2) + _varint(len(content)) + content


def _varint(value: int) -> bytes:
    shifts = range(0, max(value.bit_length(), 1), 7)
    return bytes(value >> shift & 0x7F | (0x80 if value >> shift > 0x7F else 0) for shift in shifts)
