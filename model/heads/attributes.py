"""The heads that give a mention's type, its ANCOR features, and whether it refers."""

from __future__ import annotations

from model.network.operations import Array, Operations
from model.network.parts import Linear, Part, PartList


class AttributeHeads(Part):
    """A linear classifier on the mention's vector, for each named attribute."""

    def __init__(self, ops: Operations, size: int, labels: dict[str, list[str]]) -> None:
        super().__init__(ops)
        self.size = size
        self.labels = {name: list(values) for name, values in labels.items()}
        self.heads = PartList(ops, (Linear(ops, size, len(values)) for values in labels.values()))

    def __call__(self, vectors: Array) -> dict[str, Array]:
        return {name: head(vectors) for name, head in zip(self.labels, self.heads, strict=True)}

    def start_again(self, name: str, labels: list[str]) -> Linear:
        """Give the attribute a new head, for other labels."""
        heads = dict(zip(self.labels, self.heads, strict=True))
        heads[name], self.labels[name] = Linear(self.ops, self.size, len(labels)), labels
        self.heads = PartList(self.ops, heads.values())
        return heads[name]
