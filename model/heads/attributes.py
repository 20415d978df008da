"""The head that gives a mention's type, its features, and whether it refers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from model.arrays import Floats, softmax
from model.heads.head import MentionHead, Mentions, Target
from model.network.operations import Array, Operations
from model.network.parts import Linear, PartList

TYPE = "type"
REFERRING = "referring"
Layout = dict[str, tuple[slice, list[str]]]
"""For each attribute, its columns in a row of probabilities, and their labels."""
_UNLABELLED = -100


class AttributeScores(Mapping[str, list[tuple[str, float]]]):
    """For each attribute, its labels with their probabilities, likeliest first."""

    __slots__ = ("_layout", "_likeliest", "_others", "_probabilities")

    def __init__(
        self, layout: Layout, probabilities: Floats, others: AttributeScores | None = None
    ) -> None:
        """`others` answers for the attributes that `layout` lacks."""
        self._layout, self._probabilities, self._others = layout, probabilities, others
        self._likeliest: dict[str, str] | None = None

    def __getitem__(self, name: str) -> list[tuple[str, float]]:
        if self._others is not None and name not in self._layout:
            return self._others[name]
        columns, values = self._layout[name]
        pairs = zip(values, self._probabilities[columns].tolist(), strict=True)
        return sorted(pairs, key=lambda pair: -pair[1])

    def __iter__(self) -> Iterator[str]:
        return iter(self.likeliest)

    def __len__(self) -> int:
        return len(self.likeliest)

    @property
    def likeliest(self) -> dict[str, str]:
        """The first label of each attribute, without ranking the others."""
        if self._likeliest is None:
            row = self._probabilities.tolist()
            own = {
                name: values[row.index(max(row[columns]), columns.start) - columns.start]
                for name, (columns, values) in self._layout.items()
            }
            self._likeliest = own if self._others is None else self._others.likeliest | own
        return self._likeliest

    def probability(self, name: str, value: str) -> float:
        if self._others is not None and name not in self._layout:
            return self._others.probability(name, value)
        columns, values = self._layout[name]
        return float(self._probabilities[columns.start + values.index(value)])

    def replaced(self, layout: Layout, probabilities: Floats) -> AttributeScores:
        """These scores, with others for the attributes in `layout`."""
        return AttributeScores(layout, probabilities, self)

    @property
    def is_referring(self) -> bool:
        return self.likeliest.get(REFERRING, "yes") == "yes"


class AttributeHeads(MentionHead):
    """A linear classifier on the mention's vector, for each named attribute."""

    def __init__(self, ops: Operations, size: int, labels: dict[str, list[str]]) -> None:
        super().__init__(ops)
        self.size = size
        self.labels = {name: list(values) for name, values in labels.items()}
        self.heads = PartList(ops, (Linear(ops, size, len(values)) for values in labels.values()))

    @property
    def columns(self) -> int:
        return sum(map(len, self.labels.values()))

    def scores(self, mentions: Mentions) -> Array:
        vectors = mentions.vectors
        return self.ops.join([vectors[:, :0], *(head(vectors) for head in self.heads)])

    def loss(self, mentions: Mentions, targets: Sequence[Target]) -> Array:
        return self.loss_on(mentions.vectors, targets)

    def loss_on(self, vectors: Array, targets: Sequence[Target]) -> Array:
        from torch.nn.functional import cross_entropy

        total = vectors.new_zeros(())
        for (name, values), head in zip(self.labels.items(), self.heads, strict=True):
            numbers = {value: number for number, value in enumerate(values)}
            right = [numbers.get(target.labels.get(name, ""), _UNLABELLED) for target in targets]
            total = total + cross_entropy(
                head(vectors), self.ops.array(np.array(right, np.int64)), reduction="sum"
            )
        return total

    def outputs(self, scores: Floats) -> list[AttributeScores]:
        layout: Layout = {}
        start = 0
        for name, values in self.labels.items():
            columns = slice(start, start + len(values))
            scores[:, columns] = softmax(scores[:, columns])
            layout[name] = columns, values
            start = columns.stop
        return [AttributeScores(layout, row) for row in scores]

    def start_again(self, name: str, labels: list[str]) -> Linear:
        """Give the attribute a new classifier, for other labels."""
        heads = dict(zip(self.labels, self.heads, strict=True))
        heads[name] = Linear(self.ops, self.size, len(labels))
        self.labels[name] = labels
        self.heads = PartList(self.ops, heads.values())
        return heads[name]
