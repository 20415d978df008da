"""How good the suggestions have been lately, with what the person has taught and without."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import islice

from glozz_io.document import Span
from model.inputs.view import View
from model.memory import Count, Tally, TextMemory, Work, tally
from model.memory.reading import STEP_WORDS

LATEST_PASSAGES = 5


class Record:
    """For one memory at work on one text. It counts a passage again only if its work changed."""

    def __init__(self, memory: TextMemory, trained_on: Sequence[Span] = ()) -> None:
        """Stretches that the model may have been trained on would flatter it: none is counted."""
        self.memory = memory
        self._trained_on = trained_on
        self._counted: dict[Span, tuple[Work, Tally]] = {}

    def of(self, work: Work) -> Tally | None:
        """For the last confirmed passages, each predicted from the work before it."""
        passages = _passages_from_the_last(work, self.memory.scored_text.view)
        counted = {}
        for passage in sorted(islice(filter(self._is_untrained, passages), LATEST_PASSAGES)):
            so_far, known = work.before(passage[1]), self._counted.get(passage)
            is_known = known is not None and known[0] == so_far
            counted[passage] = (
                known if known and is_known else (so_far, tally(self.memory, so_far, passage))
            )
        self._counted = counted
        tallies = [own for _, own in counted.values()]
        taught = sum((own.taught for own in tallies), Count())
        untaught = sum((own.untaught for own in tallies), Count())
        return Tally(taught, untaught) if tallies else None

    def _is_untrained(self, passage: Span) -> bool:
        return not any(start < passage[1] and passage[0] < end for start, end in self._trained_on)


def _passages_from_the_last(work: Work, view: View) -> Iterator[Span]:
    """They are cut on a fixed grid, since the work does not say in what steps it was confirmed."""
    for start, end in sorted(work.stretches, reverse=True):
        first, stop = bisect_left(view.starts, start), bisect_left(view.starts, end)
        while first < stop:
            word = max(first, (stop - 1) // STEP_WORDS * STEP_WORDS)
            yield view.starts[word], view.ends[stop - 1]
            stop = word
