"""How often some texts use each name, and what they show of its bearer."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from glozz_io.cast.names import ADDRESSES, Name, NameUse, bare_ranks, name_uses
from glozz_io.cast.wordings import Wording, in_full, is_short_title, wording_of_words
from glozz_io.document import Document, Span, Utterance
from glozz_io.text.boilerplate import body_of
from glozz_io.text.context import words_around
from glozz_io.text.tokeniser import normalise
from glozz_io.text.whole_words import mended, tokens_of

_PRONOUNS = {"il": "M", "elle": "F"}
_PRONOUN_REACH = 25
_CONTEXT_CHARACTERS = 40
_CONTEXTS = 3


@dataclass
class ProposedRow:
    """A wording and its character, with what a person needs to judge them."""

    wording: str
    character: str = ""
    count: int = 0
    documents: list[str] = field(default_factory=list)
    contexts: list[str] = field(default_factory=list)
    is_declared: bool = False
    """Whether a person gave it. Only the wordings that are frequent names are counted."""


@dataclass
class Uses:
    """Of one name, or of one rank without a name."""

    rows: dict[Wording, ProposedRow] = field(default_factory=dict)
    like_a_thing: int = 0
    pronouns: Counter[str] = field(default_factory=Counter)
    """The genders of the pronouns that come next."""
    sentences: set[tuple[str, int]] = field(default_factory=set)
    """Each by its document, and its rank there."""

    @property
    def count(self) -> int:
        return sum(row.count for row in self.rows.values())

    def add(self, words: Sequence[str], document: str) -> ProposedRow:
        row = self.rows.setdefault(wording_of_words(words), ProposedRow(" ".join(words)))
        row.count += 1
        if document not in row.documents[-1:]:
            row.documents.append(document)
        return row


class NameCounts:
    """The texts are added one by one."""

    def __init__(self) -> None:
        self.names: defaultdict[Name, Uses] = defaultdict(Uses)
        self.ranks: defaultdict[str, Uses] = defaultdict(Uses)

    def add(self, document: Document) -> None:
        text, tokens = document.text, _spoken_tokens(document)
        words = [normalise(mended(text[start:end])) for start, end in tokens]
        ends = [0, *(end for _, end in tokens)]
        starts = {utterance.start for utterance in document.utterances}
        opens_line = [
            not end or start in starts or (not starts and "\n" in text[end:start])
            for end, (start, _) in zip(ends, tokens, strict=False)
        ]
        for row, first, last in self.add_words(words, name_uses(words, opens_line), document.id):
            span = tokens[first][0], tokens[last][1]
            if not row.contexts:
                row.wording = _as_listed(mended(text[slice(*span)]))
            if len(row.contexts) < _CONTEXTS:
                row.contexts.append(_in_context(text, span))

    def add_words(
        self, words: Sequence[str], found: Iterable[NameUse], document: str = ""
    ) -> list[tuple[ProposedRow, int, int]]:
        """Returns each use's row, with its first and last word."""
        placed = []
        sentences = list(accumulate(_ends_sentence(*pair) for pair in pairwise(["", *words])))
        for use in found:
            uses = self.names[use.name]
            placed.append(
                (uses.add(words[use.first : use.last + 1], document), use.first, use.last)
            )
            uses.sentences.add((document, sentences[use.first]))
            uses.like_a_thing += use.is_like_a_thing
            if not use.is_like_a_thing:
                uses.pronouns.update(_next_pronoun(words, use.last))
        for first in bare_ranks(words):
            uses = self.ranks[in_full(words[first + 1])]
            placed.append((uses.add(words[first : first + 2], document), first, first + 1))
        return placed


def _spoken_tokens(document: Document) -> list[Span]:
    """Not the speakers' names, the headings or a licence."""
    start, end = body_of(document.text)
    said = [utterance for utterance in document.utterances if start <= utterance.start < end]
    tokens = tokens_of(document.text, said or [Utterance(start, end)])
    return [token for token in tokens if normalise(document.text[slice(*token)])]


def _ends_sentence(before: str, word: str) -> bool:
    return word in ("!", "?") or (word == "." and not is_short_title(before))


def _next_pronoun(words: Sequence[str], last: int) -> list[str]:
    following = (word.lower().strip("-") for word in words[last + 1 : last + _PRONOUN_REACH])
    return [_PRONOUNS[word] for word in following if word in _PRONOUNS][:1]


def _as_listed(words: str) -> str:
    """With "le" for "du", and no capital that only began a sentence."""
    first, *rest = words.split()
    if rest and in_full(rest[0]) in ADDRESSES and first.lower() in ("du", "au", "le", "la"):
        first = "la" if first.lower() == "la" else "le"
    elif first[:2] in ("L'", "L’"):
        first = f"l{first[1:]}"
    return " ".join([first, *rest])


def _in_context(text: str, span: Span) -> str:
    before, after = words_around(text, span, _CONTEXT_CHARACTERS)
    return " ".join(f"{before}[{text[slice(*span)]}]{after}".split())
