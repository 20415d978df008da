"""Proposing a cast from the frequent names of some texts."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from glozz_io.cast.names import SIR, Name, NameUse, name_uses
from glozz_io.cast.rows import Cast, joined, numbered
from glozz_io.cast.wordings import Wording, wording_of, wording_of_words
from glozz_io.document import CastRow, Document, Span
from glozz_io.text.boilerplate import body_of
from glozz_io.text.tokeniser import normalise, tokenise

FEWEST_USES = 3
_MOST_LIKE_A_THING = 0.6
"""The share of its uses from which a name is taken for a place's, or another thing's."""
_PRONOUNS = {"il": "M", "elle": "F"}
_PRONOUN_REACH = 25
_CLEAR_MAJORITY = 0.67
_CONTEXT = 40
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
class _Uses:
    """Of one name."""

    rows: dict[Wording, ProposedRow] = field(default_factory=dict)
    like_a_thing: int = 0
    pronouns: Counter[str] = field(default_factory=Counter)
    """The genders of the pronouns that come next."""

    @property
    def count(self) -> int:
        return sum(row.count for row in self.rows.values())

    @property
    def documents(self) -> set[str]:
        return {document for row in self.rows.values() for document in row.documents}


class NameCounts:
    """The names of some texts, which are added one by one."""

    def __init__(self) -> None:
        self._uses: defaultdict[Name, _Uses] = defaultdict(_Uses)

    def add(self, document: Document) -> None:
        text = document.text
        tokens = _spoken_tokens(document)
        words = [normalise(text[start:end]) for start, end in tokens]
        ends = [0, *(end for _, end in tokens)]
        starts = {utterance.start for utterance in document.utterances}
        opens_line = [
            not end or start in starts or (not starts and "\n" in text[end:start])
            for end, (start, _) in zip(ends, tokens, strict=False)
        ]
        uses = list(name_uses(words, opens_line))
        for use, row in zip(uses, self.add_uses(words, uses, document.id), strict=True):
            span = tokens[use.first][0], tokens[use.last][1]
            if not row.contexts:
                row.wording = _as_listed(text[slice(*span)])
            if len(row.contexts) < _CONTEXTS:
                row.contexts.append(_in_context(text, span))

    def add_uses(
        self, words: Sequence[str], found: Iterable[NameUse], document: str = ""
    ) -> list[ProposedRow]:
        """Returns the row of each."""
        rows = []
        for use in found:
            uses, own = self._uses[use.name], words[use.first : use.last + 1]
            row = uses.rows.setdefault(wording_of_words(own), ProposedRow(" ".join(own)))
            row.count += 1
            if document not in row.documents[-1:]:
                row.documents.append(document)
            uses.like_a_thing += use.is_like_a_thing
            if not use.is_like_a_thing:
                uses.pronouns.update(_next_pronoun(words, use.last))
            rows.append(row)
        return rows

    def proposal(self) -> list[ProposedRow]:
        """The people, from the most often named. Each is called by its commonest wording."""
        groups: defaultdict[Name, list[_Uses]] = defaultdict(list)
        for name, bearer in self._bearers().items():
            groups[bearer].append(self._uses[name])
        proposed = []
        for group in sorted(groups.values(), key=lambda own: -sum(uses.count for uses in own)):
            rows = sorted((r for uses in group for r in uses.rows.values()), key=lambda r: -r.count)
            count = sum(row.count for row in rows)
            like_a_thing = sum(uses.like_a_thing for uses in group)
            if count >= FEWEST_USES and like_a_thing < _MOST_LIKE_A_THING * count:
                for row in rows:
                    row.character = rows[0].wording
                proposed += rows
        return proposed

    def _bearers(self) -> dict[Name, Name]:
        """For each name, the one whose shorter form it is, or else itself."""
        with_word: defaultdict[str, list[Name]] = defaultdict(list)
        bearers: dict[Name, Name] = {}
        for name in sorted(self._uses, key=lambda name: (-len(name.words), not name.title)):
            longer = [other for other in with_word[name.words[0]] if self._is_form_of(name, other)]
            if not name.title and any(len(x.words) > 1 or x.title == SIR for x in longer):
                # Of a family, the man goes by the bare surname.
                men = [other for other in longer if self._gender(other) != "F"]
                longer = men if all(x.words[-1] == name.words[-1] for x in longer) else longer
            found = {bearers[other] for other in longer}
            bearers[name] = found.pop() if len(found) == 1 else name
            for word in name.words:
                with_word[word].append(name)
        return bearers

    def _is_form_of(self, name: Name, other: Name) -> bool:
        own, theirs = self._uses[name], self._uses[other]
        if not set(name.words) <= set(other.words) or own.documents.isdisjoint(theirs.documents):
            return False
        if name.title:
            return name.title == other.title or (
                not other.title and name.gender == self._gender(other)
            )
        return {self._gender(name), self._gender(other)} != {"M", "F"}

    def _gender(self, name: Name) -> str:
        pronouns = self._uses[name].pronouns.copy()
        if name.words[1:]:
            pronouns += self._uses.get(Name(name.words[:1]), _Uses()).pronouns
        gender, count = max(pronouns.items(), key=lambda item: item[1], default=("", 0))
        return name.gender or (
            gender if count > 1 and count >= _CLEAR_MAJORITY * pronouns.total() else ""
        )


def propose_cast(
    documents: Iterable[Document], declared: Sequence[CastRow] | None = None
) -> list[ProposedRow]:
    """What a person has declared, or else what the documents carry, and then what is found."""
    counts, carried = NameCounts(), []
    for document in documents:
        counts.add(document)
        carried += document.cast
    return completed(joined(carried) if declared is None else declared, counts.proposal())


def completed(declared: Sequence[CastRow], found: Sequence[ProposedRow]) -> list[ProposedRow]:
    """Her rows stand. Another form of a name that she has listed goes to the same character."""
    cast, found_by_wording = Cast(declared), {wording_of(row.wording): row for row in found}
    rows = [
        replace(
            found_by_wording.get(wording_of(row.wording), ProposedRow("")),
            wording=row.wording,
            character=row.character,
            is_declared=True,
        )
        for row in declared
    ]
    listed = {wording_of(row.wording) for row in declared}
    verdicts: defaultdict[str, set[str]] = defaultdict(set)
    for row in found:
        if own := cast.row_of(row.wording):
            verdicts[row.character].add(own.character)
    for row in (row for row in found if wording_of(row.wording) not in listed):
        own = cast.row_of(row.wording)
        characters = {own.character} if own else verdicts.get(row.character, {row.character})
        rows.append(replace(row, character=min(characters) if len(characters) == 1 else ""))
    return rows


def as_cast(proposed: Sequence[ProposedRow]) -> list[CastRow]:
    return numbered((row.wording, row.character) for row in proposed)


def _spoken_tokens(document: Document) -> list[Span]:
    """Not the speakers' names, the headings or a licence."""
    start, end = body_of(document.text)
    stretches = [(u.start, u.end) for u in document.utterances if start <= u.start < end]
    tokens = (t for s in stretches or [(start, end)] for t in tokenise(document.text, *s))
    return [token for token in tokens if normalise(document.text[slice(*token)])]


def _next_pronoun(words: Sequence[str], last: int) -> list[str]:
    following = (word.lower().strip("-") for word in words[last + 1 : last + _PRONOUN_REACH])
    return [_PRONOUNS[word] for word in following if word in _PRONOUNS][:1]


def _as_listed(words: str) -> str:
    """With "le" for "du", and no capital that only began a sentence."""
    first, *rest = words.split()
    if rest and first.lower() in ("du", "au", "le", "la"):
        first = "la" if first.lower() == "la" else "le"
    return " ".join([first, *rest])


def _in_context(text: str, span: Span) -> str:
    before = text[max(0, span[0] - _CONTEXT) : span[0]].split(" ", span[0] > _CONTEXT)[-1]
    after = text[span[1] : span[1] + _CONTEXT].rsplit(" ", len(text) > span[1] + _CONTEXT)[0]
    return " ".join(f"{before}[{text[slice(*span)]}]{after}".split())
