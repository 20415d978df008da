"""How many of a passage's suggestions were right, with the memory and without."""

from __future__ import annotations

from dataclasses import dataclass

from glozz_io.document import Span
from model.inference.prediction import Extent, ScoredText, Teaching
from model.inputs.view import MAX_WIDTH, WordSpan
from model.memory.memory import TextMemory
from model.memory.work import Work


@dataclass(frozen=True)
class Count:
    """Referring mentions, on exactly the same words or not."""

    right: int = 0
    false: int = 0
    missed: int = 0

    def __add__(self, other: Count) -> Count:
        return Count(self.right + other.right, self.false + other.false, self.missed + other.missed)


@dataclass(frozen=True)
class Tally:
    """One passage's suggestions, against what was confirmed there."""

    taught: Count
    untaught: Count


def tally(memory: TextMemory, work: Work, passage: Span, floor: float | None = None) -> Tally:
    """The memory is taught by the work before the passage, and by the other documents."""
    scored_text = memory.scored_text
    inside = (m for m in work.mentions if passage[0] <= m.spans[0][0] < passage[1])
    placed = (
        scored_text.view.word_span(m.spans) for m in inside if m.referring and not m.spans[1:]
    )
    confirmed = {words for words in placed if words}

    def count(taught: Teaching | None) -> Count:
        suggested = _suggested(scored_text, passage, floor, taught)
        right = len(suggested & confirmed)
        return Count(right, len(suggested) - right, len(confirmed) - right)

    return Tally(count(memory.taught(work.before(passage[0]))), count(None))


def _suggested(
    scored_text: ScoredText, passage: Span, floor: float | None, taught: Teaching | None
) -> set[WordSpan]:
    if (words := scored_text.view.word_span([passage])) is None:
        return set()
    extent = Extent(
        range(words[0], min(len(scored_text.view), words[1] + MAX_WIDTH)),
        admits=lambda span: passage[0] <= span[0] < passage[1],
    )
    found = scored_text.mentions((), floor=floor, extent=extent, taught=taught)
    return {mention.words for mention in found if mention.referring}
