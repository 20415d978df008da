"""A text's sentences and paragraphs, for counting."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from itertools import pairwise

from glozz_io.document import Document, Utterance
from glozz_io.text.passages import sentences_of
from glozz_io.text.segmentation import utterances_of

RUN = 5
"""That many sentences stand for a paragraph, where a text does not show its own."""
MOST_SENTENCES = 50
"""A longer paragraph has lost its line breaks, or is a monologue."""
_FEWEST_LINES = 20
_SINGLE_SHARE = 0.9
"""If that many of its lines are one sentence each, a text has a sentence on each line."""
_LONGEST_BLOCKS = 15
"""In lines, on average. Blank lines that are further apart separate scenes or chapters."""


class Structure:
    """An utterance ends a sentence too. A paragraph is a line of prose, or a speaker's turn.

    In a text with a sentence on each line, it runs to the next blank line, if there are such lines.
    """

    def __init__(self, document: Document) -> None:
        text = document.text
        utterances = document.utterances or utterances_of(text)
        by_line = [[words[0][0] for words in sentences_of(text, line)] for line in utterances]
        self._sentences = [start for starts in by_line for start in starts]
        singles = sum(len(starts) == 1 for starts in by_line)
        is_by_sentence = singles >= max(_FEWEST_LINES, _SINGLE_SHARE * len(by_line)) and not any(
            line.speaker for line in utterances
        )
        lines, blocks = (_paragraph_starts(text, utterances, breaks) for breaks in (1, 2))
        has_blocks = len(lines) <= _LONGEST_BLOCKS * len(blocks)
        self._paragraphs = blocks if is_by_sentence and has_blocks else lines
        self._wholes = blocks if is_by_sentence else lines
        self._lacks_paragraphs = is_by_sentence and not has_blocks

    def sentences_between(self, earlier: int, later: int) -> int:
        """0 if both offsets are in one."""
        return bisect_right(self._sentences, later) - bisect_right(self._sentences, earlier)

    def paragraphs_between(self, earlier: int, later: int) -> int:
        return bisect_right(self._paragraphs, later) - bisect_right(self._paragraphs, earlier)

    def meeting_places(self) -> tuple[list[int], bool]:
        """Where each paragraph starts, and whether runs of sentences had to stand for some."""
        ranks = [bisect_left(self._sentences, start) for start in self._wholes]
        starts = []
        for start, (first, end) in zip(
            self._wholes, pairwise([*ranks, len(self._sentences)]), strict=True
        ):
            starts.append(start)
            if self._lacks_paragraphs or end - first > MOST_SENTENCES:
                starts += self._sentences[first + RUN : end : RUN]
        return starts, len(starts) > len(self._wholes)


def _paragraph_starts(text: str, utterances: list[Utterance], line_breaks: int) -> list[int]:
    def begins_one(before: Utterance, line: Utterance) -> bool:
        if (line.speaker, line.section) != (before.speaker, before.section):
            return True
        return not line.speaker and text.count("\n", before.end, line.start) >= line_breaks

    later = [line.start for before, line in pairwise(utterances) if begins_one(before, line)]
    return [line.start for line in utterances[:1]] + later
