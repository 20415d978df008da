"""The names of a mention's attributes, and the model's opinion on each."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from model.arrays import Floats

TYPE = "type"
REFERRING = "referring"
FEATURES = ("GENRE", "NB", "DEF", "EN", "GP", "GEN_REF")
"""Those of ANCOR's scheme that have a head. NEW and REF would give the chains away."""
Layout = dict[str, tuple[slice, list[str]]]
"""For each attribute, its columns in a row of probabilities, and their labels."""


def lay_out(labels: dict[str, list[str]]) -> Layout:
    layout, start = {}, 0
    for name, values in labels.items():
        layout[name] = slice(start, start + len(values)), values
        start += len(values)
    return layout


class AttributeScores(Mapping[str, list[tuple[str, float]]]):
    """For each attribute, its labels with their probabilities, likeliest first."""

    __slots__ = ("_layout", "_probabilities")

    def __init__(self, layout: Layout, probabilities: Floats) -> None:
        self._layout, self._probabilities = layout, probabilities

    def __getitem__(self, name: str) -> list[tuple[str, float]]:
        columns, values = self._layout[name]
        pairs = zip(values, self._probabilities[columns].tolist(), strict=True)
        return sorted(pairs, key=lambda pair: -pair[1])

    def __iter__(self) -> Iterator[str]:
        return iter(self._layout)

    def __len__(self) -> int:
        return len(self._layout)
