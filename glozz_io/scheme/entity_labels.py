"""Names for entities that follow from the text alone, so that they never change."""

from __future__ import annotations

import itertools
import re
from bisect import bisect_right

from glozz_io.document import Document, Span
from glozz_io.scheme.relations import looks_like_pronoun, main_word
from glozz_io.text.segmentation import WordIndex
from glozz_io.text.tokeniser import normalise, tokenise

LONGEST_WORD = 20
MOST_PLUSES = 5
_MADE_LABEL = re.compile(r"(?P<word>[^\s+]+)\+*\d* #(?P<place>\d{1,7})")


class Labeller:
    """Makes the label of an entity from its first mention."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = tokenise(text)
        self.index = WordIndex(self.tokens)
        self._main_words: dict[Span, tuple[str, int]] = {}

    def label(self, span: Span, taken: set[str]) -> str:
        """The mention's main word, and that word's place in the text: "gare #4"."""
        if span not in self._main_words:
            self._main_words[span] = self._main_word(span)
        stem, place = self._main_words[span]
        # "le pain" and "le pain et le vin" share a main word: the longer one says so.
        marks = itertools.chain(
            ("+" * n for n in range(MOST_PLUSES + 1)),
            (f"+{n}" for n in itertools.count(len(taken))),
        )
        return next(label for mark in marks if (label := f"{stem}{mark} #{place}") not in taken)

    def _main_word(self, span: Span) -> tuple[str, int]:
        positions = self.index.touched(span)
        if not positions:
            return "entité", bisect_right(self.index.starts, span[0])
        words = [normalise(self.text[slice(*self.tokens[n])]) for n in positions[:12]]
        head = main_word(words)
        return words[head][:LONGEST_WORD], positions[head] + 1


def chain_labels(document: Document) -> dict[str, str]:
    """For each chained mention, its chain's label: the annotator's, or else one made for it."""
    labeller = Labeller(document.text)
    taken = {mention.entity for mention in document.mentions if mention.entity}
    used: set[str] = set()
    labels: dict[str, str] = {}
    for entity in sorted(document.entities, key=lambda entity: entity.first.end):
        label = entity.label
        if not label or label in used:
            label = labeller.label(entity.first.spans[0], taken)
        taken.add(label)
        used.add(label)
        labels |= {mention.id: label for mention in entity.mentions}
    return labels


def names_left_in_labels(document: Document) -> list[str]:
    """Names that a label was made from, where the text now has another word: "Gaston #1"."""
    made = [
        (m, found) for m in document.mentions if (found := _MADE_LABEL.fullmatch(m.entity or ""))
    ]
    tokens = tokenise(document.text) if made else []
    names = []
    for mention, label in made:
        for start, end in tokens[int(label["place"]) - 1 : int(label["place"])]:
            word = normalise(document.text[start:end])[:LONGEST_WORD]
            is_its_word = mention.start <= start < mention.end and not looks_like_pronoun(word)
            if is_its_word and word != label["word"] and label["word"][0].isupper():
                names.append(label["word"])
    return names
