"""A text's sentences and paragraphs, for counting."""

from __future__ import annotations

from bisect import bisect_right

from glozz_io.document import Document
from glozz_io.text.passages import sentences_of
from glozz_io.text.segmentation import utterances_of


class Structure:
    """An utterance ends a sentence too. A paragraph is a line of prose, or a speaker's turn."""

    def __init__(self, document: Document) -> None:
        text = document.text
        self._sentences: list[int] = []
        self._paragraphs: list[int] = []
        before = None
        for utterance in document.utterances or utterances_of(text):
            self._sentences += [words[0][0] for words in sentences_of(text, utterance)]
            if before is None or (utterance.speaker, utterance.section) != (
                before.speaker,
                before.section,
            ):
                is_new = True
            else:
                is_new = not utterance.speaker and "\n" in text[before.end : utterance.start]
            self._paragraphs += [utterance.start] * is_new
            before = utterance

    def sentences_between(self, earlier: int, later: int) -> int:
        """0 if both offsets are in one."""
        return bisect_right(self._sentences, later) - bisect_right(self._sentences, earlier)

    def paragraphs_between(self, earlier: int, later: int) -> int:
        return bisect_right(self._paragraphs, later) - bisect_right(self._paragraphs, earlier)
