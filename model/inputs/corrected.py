"""What a text still has of itself after a correction, so that only the rest is read again."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from model.inputs.view import View
from model.inputs.windows import Window

_FARTHEST_SHIFT = 2000
"""In words. A window is not sought further than that from where it should be."""


class Unchanged(NamedTuple):
    """Words of which the encoder makes what it made before, and how far they have moved."""

    words: range
    shift: int

    def holds(self, first: int, last: int) -> bool:
        return self.words.start <= first and last < self.words.stop


def cores_left(view: View, earlier: View, windows: Sequence[Window]) -> Iterator[range]:
    """Where the words that each of these windows answered for now stand, if they are all there."""
    position = shift = 0
    for window in windows:
        words = earlier.words[window.core.start : window.core.stop]
        expected = window.core.start + shift
        for start in (expected + way * far for far in range(_FARTHEST_SHIFT) for way in (1, -1)):
            is_possible = position <= start < len(view) and view.words[start] == words[0]
            if is_possible and view.words[start : start + len(words)] == words:
                position, shift = start + len(words), start - window.core.start
                yield range(start, position)
                break


def twins(windows: Sequence[Window], earlier: Sequence[Window]) -> Iterator[tuple[Window, Window]]:
    """Each window with an earlier one that gave the transformer the very same input."""
    known = {window.inputs(): window for window in earlier}
    return ((window, twin) for window in windows if (twin := known.get(window.inputs())))


def stretches_of(pairs: Sequence[tuple[Window, Window]]) -> list[Unchanged]:
    stretches: list[Unchanged] = []
    for window, twin in pairs:
        start, shift = window.core.start, window.core.start - twin.core.start
        if stretches and (stretches[-1].words.stop, stretches[-1].shift) == (start, shift):
            start = stretches.pop().words.start
        stretches.append(Unchanged(range(start, window.core.stop), shift))
    return stretches


def in_common(ones: Sequence[Unchanged], others: Sequence[Unchanged]) -> list[Unchanged]:
    """Two encoders may cut their windows in different places."""
    overlaps = (
        Unchanged(
            range(max(a.words.start, b.words.start), min(a.words.stop, b.words.stop)), a.shift
        )
        for a in ones
        for b in others
        if a.shift == b.shift
    )
    return [overlap for overlap in overlaps if overlap.words]


def same_beginning(view: View, earlier: View) -> int:
    """For how many words from the start each mention has the pair features that it had."""
    recased = view.common_words ^ earlier.common_words
    columns = (
        zip(own.words, own.utterances, own.speakers, own.speeches, own.sentences, strict=True)
        for own in (view, earlier)
    )
    for count, (now, before) in enumerate(zip(*columns, strict=False)):
        if now != before or now[0].lower() in recased:
            return count
    return min(len(view), len(earlier))
