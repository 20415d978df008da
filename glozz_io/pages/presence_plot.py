"""A plot of where each character appears, from the first document to the last."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from glozz_io.pages.rendering import render

LETTER_WIDTH = 7
"""A generous one, in the plots' font."""
_LONGEST_LABEL = 26
_WIDTH, _ROW = 740, 26
_COLUMNS = 120


@dataclass(frozen=True)
class Plotted:
    """A character, with the place of each mention, in words from the start of the corpus."""

    name: str
    colour: str
    places: Sequence[int]

    @property
    def label(self) -> str:
        is_long = len(self.name) > _LONGEST_LABEL
        return self.name[: _LONGEST_LABEL - 1] + "…" if is_long else self.name


def presence_plot(characters: Sequence[Plotted], words: dict[str, int]) -> str:
    """As SVG. `words` has the length of each document, in order."""
    total = max(1, sum(words.values()))
    columns = min(_COLUMNS, total)
    counts = [Counter(place * columns // total for place in own.places) for own in characters]
    most = max(max(own.values()) for own in counts)
    rows = [
        (own, [(n * _WIDTH / columns, (_ROW - 4) * math.sqrt(x / most)) for n, x in bars.items()])
        for own, bars in zip(characters, counts, strict=True)
    ]
    return render(
        "presence_plot.svg",
        margin=LETTER_WIDTH * max(len(own.label) for own in characters) + 10,
        width=_WIDTH,
        row_height=_ROW,
        bar_width=_WIDTH / columns,
        rows=rows,
        documents=list(_bands(words, total)),
    )


def _bands(words: dict[str, int], total: int) -> Iterator[tuple[str, str, float, float]]:
    """Each document's id, as much of a label as there is room for, its left edge and its width."""
    stems = {re.sub(r"\d.*|[^\W\d_]+$", "", name) for name in words}
    shared = stems.pop() if len(stems) == 1 and len(words) > 1 else ""  # such as "chapitre-"
    left = labelled_until = 0.0
    for name, count in words.items():
        width, label = _WIDTH * count / total, name.removeprefix(shared)
        if len(label) > (room := max(3, int(width / LETTER_WIDTH) - 1)):
            label = label[: room - 1] + "…" if room > 3 else ""
        is_free = left >= labelled_until
        yield name, label * is_free, left, width
        if is_free:
            labelled_until = left + LETTER_WIDTH * len(label) + 2
        left += width
