"""The few operations that differ between torch and NumPy.

A head is written once, with these and with the arithmetic and indexing that both kinds of array
have. `TorchOperations` trains it, and `NumpyOperations` serves it. Positions are always NumPy's.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from model.arrays import Integers
from model.storage import StoredModel

Array = Any
"""A torch tensor or a NumPy array, whichever the operations in use make."""


class Operations(ABC):
    """Makes a network's weights, and computes with them. Results are float32."""

    @abstractmethod
    def weight(self, *shape: int, around: float = 0.0, spread: float = 0.0) -> Array:
        """A new weight, whose values begin evenly within `spread` of `around`."""

    @abstractmethod
    def eight_bit_matrix(self, rows: int, columns: int) -> Array:
        """A new weight that is stored, and served, in 8 bits."""

    @abstractmethod
    def weights_in(self, member: object) -> dict[str, Array]:
        """The weights that an attribute of a part holds, by the suffix of their names."""

    @abstractmethod
    def fill(self, weight: Array, stored: StoredModel, name: str) -> None:
        """Give a weight its stored values."""

    @abstractmethod
    def array(self, values: Any) -> Array:
        """From NumPy. Positions and truth values keep their type."""

    @abstractmethod
    def linear(self, values: Array, weight: Array, bias: Array | None = None) -> Array:
        """`values @ weight.T + bias`"""

    @abstractmethod
    def normalise(self, values: Array, gain: Array, bias: Array, epsilon: float) -> Array: ...

    @abstractmethod
    def gelu(self, values: Array) -> Array: ...

    @abstractmethod
    def relu(self, values: Array, leak: float = 0.0) -> Array: ...

    @abstractmethod
    def sigmoid(self, values: Array) -> Array: ...

    @abstractmethod
    def softmax(self, values: Array) -> Array:
        """Along the last axis."""

    @abstractmethod
    def dropout(self, values: Array, probability: float) -> Array: ...

    @abstractmethod
    def join(self, arrays: Sequence[Array]) -> Array:
        """Side by side, along the last axis."""

    @abstractmethod
    def rows(self, table: Array, positions: Integers) -> Array:
        """`table[positions]`, the quickest way."""

    @abstractmethod
    def pad(self, table: Array, before: int, after: int) -> Array:
        """With rows of zeros."""

    @abstractmethod
    def only(self, scores: Array, allowed: Any) -> Array:
        """Scores that a softmax turns into zero, wherever `allowed` is false."""

    @abstractmethod
    def best(self, scores: Array, count: int) -> Integers:
        """For each row, the columns of its `count` highest scores."""

    @abstractmethod
    def running_maxima(self, table: Array, length: int) -> Array:
        """(rows, size) -> (rows - length + 1, size, length): the maxima of 1, 2, 3… rows on."""
