"""Names for entities. Each is a word of the text with its place, so it needs no memory."""

from __future__ import annotations

import itertools
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import cached_property

from glozz_io.chains.relations import TITLES, is_full_word, looks_like_pronoun, main_word
from glozz_io.document import NOMINAL, Document, Mention, Span
from glozz_io.text.segmentation import WordIndex
from glozz_io.text.tokeniser import normalise, tokenise

LONGEST_WORD = 20
MOST_PLUSES = 5
WORDS_READ = 12
_MADE_LABEL = re.compile(r"(?P<word>[^\s+]+)\+*\d* #(?P<place>\d{1,7})")
_CODE = re.compile(r"\w{0,2}|\w*\d")


class _Kind(IntEnum):
    """How well a word names an entity, from the best."""

    NAME, NOUN, OTHER = range(3)


class Labeller:
    """Makes an entity's label from one of its mentions."""

    def __init__(
        self, text: str, parsed: Callable[[Span], Mention | None] = lambda _: None
    ) -> None:
        """`parsed` gives the mention that begins with a span, if its main word may be known."""
        self.text, self._parsed = text, parsed
        self.tokens = tokenise(text)
        self.index = WordIndex(self.tokens)
        self._telling_words: dict[Span, tuple[_Kind, int]] = {}

    @classmethod
    def of(cls, document: Document) -> Labeller:
        return cls(document.text, {mention.spans[0]: mention for mention in document.mentions}.get)

    def best_of(self, mentions: Sequence[Mention]) -> Mention:
        best = self.namesake([mention.spans[0] for mention in mentions])
        return next(mention for mention in mentions if mention.spans[0] == best)

    def label(self, span: Span, taken: set[str]) -> str:
        """The mention's name or main word, and that word's place in the text: "gare #4"."""
        if not self.index.touched(span):
            return _free_label("entité", bisect_right(self.index.starts, span[0]), taken)
        return self.label_at(self._telling_word(span)[1], taken)

    def label_at(self, position: int, taken: set[str]) -> str:
        return _free_label(self._word(position)[:LONGEST_WORD], position + 1, taken)

    def namesake(self, spans: Sequence[Span]) -> Span:
        """The first with the entity's commonest name, else its commonest noun, else the first."""
        if len(spans) == 1:
            return spans[0]
        words = {span: self._telling_word(span) for span in spans if self.index.touched(span)}
        counts = Counter(self._word(position) for _, position in words.values())

        def demerit(span: Span) -> tuple[_Kind, int]:
            kind, position = words[span]
            return kind, 0 if kind is _Kind.OTHER else -counts[self._word(position)]

        return min(words, key=demerit, default=spans[0])

    def first_word(self, span: Span) -> int:
        """The position of the first word after determiners and short adjectives."""
        positions = self.index.touched(span)[:WORDS_READ]
        return positions[main_word([self._word(position) for position in positions])]

    def _telling_word(self, span: Span) -> tuple[_Kind, int]:
        if span not in self._telling_words:
            self._telling_words[span] = self._by_parser(span) or self._by_lists(span)
        return self._telling_words[span]

    def _by_parser(self, span: Span) -> tuple[_Kind, int] | None:
        mention = self._parsed(span)
        if not (mention and mention.head and (positions := self.index.touched(mention.head))):
            return None
        position = positions[-1]
        if mention.category not in NOMINAL or not self._word(position)[0].isalpha():
            return _Kind.OTHER, position
        return _Kind.NAME if mention.category == "name" else _Kind.NOUN, position

    def _by_lists(self, span: Span) -> tuple[_Kind, int]:
        position, last = self.first_word(span), self.index.touched(span)[-1]
        rest = range(position, min(last + 1, position + WORDS_READ))
        telling = next((n for n in rest if not _is_preamble(self._word(n))), position)
        return self._kind(telling), telling

    def _kind(self, position: int) -> _Kind:
        word = self._word(position)
        if not is_full_word(word):
            return _Kind.OTHER
        is_name = (
            word[0].isupper()
            and word.lower() not in TITLES
            and word.lower() not in self._common_words
        )
        return _Kind.NAME if is_name else _Kind.NOUN

    def _word(self, position: int) -> str:
        return normalise(self.text[slice(*self.tokens[position])])

    @cached_property
    def _common_words(self) -> set[str]:
        """A capital on one of these only begins a sentence."""
        return {word for n in range(len(self.tokens)) if (word := self._word(n)).islower()}


def _is_preamble(word: str) -> bool:
    return word.lower() in TITLES or word in (".", "de", "d'") or word[0].isdigit()


def _free_label(word: str, place: int, taken: set[str]) -> str:
    # "le pain" and "le pain et le vin" share a main word: the longer one says so.
    marks = itertools.chain(
        ("+" * n for n in range(MOST_PLUSES + 1)), (f"+{n}" for n in itertools.count(len(taken)))
    )
    return next(label for mark in marks if (label := f"{word}{mark} #{place}") not in taken)


def chain_labels(document: Document, by_first_word: bool = False) -> dict[str, str]:
    """For each chained mention, its chain's label: the annotator's, or else one made for it."""
    labeller = Labeller.of(document)
    taken = {mention.entity for mention in document.mentions if mention.entity}
    used: set[str] = set()
    labels: dict[str, str] = {}
    for entity in sorted(document.entities, key=lambda entity: entity.first.end):
        label, spans = entity.name, [mention.spans[0] for mention in entity.mentions]
        if label and label not in used:
            pass
        elif by_first_word and labeller.index.touched(spans[0]):
            label = labeller.label_at(labeller.first_word(spans[0]), taken)
        else:
            label = labeller.label(spans[0] if by_first_word else labeller.namesake(spans), taken)
        taken.add(label)
        used.add(label)
        labels |= {mention.id: label for mention in entity.mentions}
    return labels


def is_made_label(label: str) -> bool:
    return bool(_MADE_LABEL.fullmatch(label))


def given_name(label: str | None) -> str:
    """Empty for a label that only tells chains apart, such as "M12" or "Léa #3"."""
    return "" if not label or is_made_label(label) or _CODE.fullmatch(label) else label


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
