"""The layers that heads are built from. A weight's stored name is its path through them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

from model.arrays import Integers
from model.network.operations import Array, Operations
from model.storage import StoredModel

LEAK = 0.01
Member = TypeVar("Member")


class Part:
    """A piece of a network. Its weights are those of its attributes."""

    def __init__(self, ops: Operations) -> None:
        self.ops = ops

    def weights(self) -> dict[str, Array]:
        found: dict[str, Array] = {}
        for name, member in self._members():
            if isinstance(member, Part):
                found |= {f"{name}.{inner}": weight for inner, weight in member.weights().items()}
            else:
                found |= {name + end: weight for end, weight in self.ops.weights_in(member).items()}
        return found

    def load(self, stored: StoredModel) -> None:
        weights = self.weights()
        stored.require_shapes({name: tuple(weight.shape) for name, weight in weights.items()})
        for name, weight in weights.items():
            self.ops.fill(weight, stored, name)

    def _members(self) -> Iterable[tuple[str, object]]:
        return vars(self).items()


class PartList(Part, Generic[Member]):
    """Parts that are named by their rank."""

    def __init__(self, ops: Operations, parts: Iterable[Member]) -> None:
        super().__init__(ops)
        self.parts = list(parts)

    def __iter__(self) -> Iterator[Member]:
        return iter(self.parts)

    def _members(self) -> Iterable[tuple[str, object]]:
        return ((str(rank), part) for rank, part in enumerate(self.parts))


class Sequential(PartList[Callable[[Array], Array]]):
    """Layers and plain functions, applied in turn."""

    def __init__(self, ops: Operations, *steps: Callable[[Array], Array]) -> None:
        super().__init__(ops, steps)

    def __call__(self, values: Array) -> Array:
        for step in self:
            values = step(values)
        return values


class Linear(Part):
    """Its weights begin as torch's do, or else at zero."""

    def __init__(
        self, ops: Operations, inputs: int, outputs: int, bias: bool = True, at_zero: bool = False
    ) -> None:
        super().__init__(ops)
        spread = 0.0 if at_zero else inputs**-0.5
        self.weight = ops.weight(outputs, inputs, spread=spread)
        self.bias = ops.weight(outputs, spread=spread) if bias else None

    def __call__(self, values: Array) -> Array:
        return self.ops.linear(values, self.weight, self.bias)


class Embedding(Part):
    """A learned vector for each of `count` values. They begin with a variance of one."""

    def __init__(self, ops: Operations, count: int, size: int) -> None:
        super().__init__(ops)
        self.weight = ops.weight(count, size, spread=3**0.5)

    def __call__(self, positions: Integers) -> Array:
        return self.ops.rows(self.weight, positions)


class LayerNorm(Part):
    """Layer normalisation, with a learned gain and bias."""

    def __init__(self, ops: Operations, size: int, epsilon: float = 1e-5) -> None:
        super().__init__(ops)
        self.weight, self.bias = ops.weight(size, around=1.0), ops.weight(size)
        self.epsilon = epsilon

    def __call__(self, values: Array) -> Array:
        return self.ops.normalise(values, self.weight, self.bias, self.epsilon)


class Dropout(Part):
    """It does something only while the network is being trained."""

    def __init__(self, ops: Operations, probability: float) -> None:
        super().__init__(ops)
        self.probability = probability

    def __call__(self, values: Array) -> Array:
        return self.ops.dropout(values, self.probability)


class LeakyRelu(Part):
    """The non-linearity that the paper uses everywhere."""

    def __call__(self, values: Array) -> Array:
        return self.ops.relu(values, LEAK)


def feedforward(
    ops: Operations, inputs: int, hidden: int, outputs: int, dropout: float
) -> Sequential:
    layers = Linear(ops, inputs, hidden), Linear(ops, hidden, outputs)
    return Sequential(ops, layers[0], LeakyRelu(ops), Dropout(ops, dropout), layers[1])
