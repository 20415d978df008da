"""Matrices as 8-bit integers, with a scale for each row."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from model.arrays import Floats

Quantised = tuple[NDArray[np.int8], Floats]


def quantise(matrix: Floats, dither: np.random.Generator | None = None) -> Quantised:
    """Leaves room for each pair of neighbours to add up within 8 bits.

    Processors without VNNI add two byte products in 16 bits, and would silently saturate.
    `dither` rounds at random, so that changes smaller than a step survive on average.
    """
    matrix = matrix.astype(np.float32, copy=False)
    pairs = matrix[:, :-1:2] + matrix[:, 1::2]
    largest = np.maximum(np.abs(matrix).max(axis=1), np.abs(pairs).max(axis=1, initial=0))
    scale = np.maximum(largest, 1e-12)[:, None] / 127
    offsets = 0.5 if dither is None else dither.uniform(0.01, 0.99, matrix.shape)
    return np.floor(matrix / scale + offsets).astype(np.int8), scale
