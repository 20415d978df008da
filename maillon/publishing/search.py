"""One search of a corpus for the listed names: what to replace, the counts, and the doubts."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, is_dataclass, replace

from glozz_io import Document, FormatError
from glozz_io.comparison.versions import in_context
from glozz_io.messages import N_
from glozz_io.scheme.bookkeeping import is_bookkeeping
from glozz_io.scheme.declaration import shipped_scheme
from glozz_io.text.plurals import counted
from glozz_io.text.text_change import Replacement, TextChange
from maillon.publishing.elision import elision
from maillon.publishing.name_finder import WORDS_OF_GRAMMAR, Hit, NameFinder, Verdict, words_of
from maillon.publishing.spelling import PIECE, letters

Places = defaultdict[tuple[str, str], list[str]]
"""By a spelling and the listed name that it resembles."""
_CAPITAL_IN_A_SENTENCE = re.compile(r"[a-zà-ÿ][ '’][A-ZÀ-Þ][a-zà-ÿ]")
_HOW_TO_SETTLE = """Settle each spelling with a row in the table of names, and publish again:
  - if it is the name, give it a replacement;
  - if it is not, repeat it as its own replacement, and it stays;
  - if it is the name in some places only, give those rows of their own, with the word before."""


class UnsettledNames(FormatError):
    """Some words may be listed names. Only a person can say."""

    def __init__(self, message: str, doubts: Places) -> None:
        super().__init__(message)
        self.doubts = doubts


class Search:
    """Changes no document. `begin` says which one the next questions are about."""

    def __init__(self, names: dict[str, str], documents: Sequence[Document] = ()) -> None:
        speakers = {turn.speaker or "" for document in documents for turn in document.utterances}
        self.replaced: Counter[str] = Counter()
        self.left: Counter[str] = Counter()
        self.places_left: Places = defaultdict(list)
        """Of the words that were taken for ordinary ones."""
        self.unsure_elisions: list[str] = []
        self._names = names
        self._by_letters = {letters(name): name for name in names if names[name] != name}
        words = {word for document in documents for word in PIECE.findall(document.text)}
        self._finder = NameFinder(names, speakers, set(filter(str.islower, words)))
        self._doubts: Places = defaultdict(list)
        self._terms: dict[str, str] = {}
        self._usual = set(_strings(shipped_scheme()))
        self.begin(Document("", ""))

    def begin(self, document: Document) -> None:
        self._document = document
        self._has_capitals = bool(_CAPITAL_IN_A_SENTENCE.search(document.text))
        self._values: dict[tuple[str, bool], str] = {}

    def in_text(self) -> TextChange:
        text = self._document.text
        line_ends = [found.start() for found in re.finditer("\n", text)]
        hits = self._text_hits(self._document)
        return self._change(
            text, ((h, N_("line {line}", line=bisect_left(line_ends, h.start) + 1)) for h in hits)
        )

    def wording(self, words: str, is_identifier: bool = False) -> str:
        """One of the cast, which changes as it does in the text."""
        hits = self._finder.hits(words, is_identifier, self._has_capitals)
        return self._change(words, ((hit, N_("the cast")) for hit in hits)).apply(words)

    def _change(self, text: str, hits: Iterable[tuple[Hit, str]]) -> TextChange:
        """Each hit comes with its place."""
        apostrophe = max("'’", key=text.count)
        replacements: list[Replacement] = []
        for hit, place in hits:
            if not self._settle(hit, text, place):
                continue
            words = _word_by_word(text, hit)
            fitting = elision(text, words[0], apostrophe)
            if fitting is None:
                where = self._place(hit, text, place)
                self.unsure_elisions.append(N_("{old} → {new}", old=where, new=hit.replacement))
            elif fitting and not (replacements and fitting[0].start < replacements[-1].end):
                replacements += fitting
            replacements += words
        return TextChange(replacements)

    def speaker(self, speaker: str) -> str:
        if self._names.get(speaker) == speaker:
            return speaker
        if name := self._row_of(speaker):
            self.replaced[name] += 1
            return self._names[name]
        return self.identifier(speaker, N_("a speaker"))

    def identifier(self, value: str, place: str) -> str:
        return self._renamed(value, place, is_identifier=True)

    def label(self, label: str, wordings: str) -> str:
        """One in lower case that its mentions still have, such as "pierre", is no name."""
        if label.islower() and set(PIECE.findall(label)) <= set(PIECE.findall(wordings)):
            return label
        return self.identifier(label, N_("a label"))

    def value(self, feature: str, value: str) -> str:
        if value in self._usual:  # a speaker called SG must not change a mention's number
            return value
        if is_bookkeeping(feature) and letters(value) in self._by_letters and not value.islower():
            return self.speaker(value)
        return self._renamed(value, f'"{feature}"', is_identifier="_" in value)

    def term(self, term: str) -> str:
        """A type or a feature's name. One word, such as "Lieu", is never taken for a person."""
        if term in self._usual or not PIECE.findall(term)[1:]:
            return term
        new = self._renamed(term, N_("the scheme"), is_identifier=False)
        if self._terms.setdefault(new, term) != term:
            raise FormatError(
                N_(
                    '"{term}" and "{other}" would both become "{new}" in the scheme, so nothing '
                    "was written. Give their names different replacements.",
                    term=term,
                    other=self._terms[new],
                    new=new,
                )
            )
        return new

    def refuse_doubts(self) -> None:
        if not self._doubts:
            return
        total = counted(sum(map(len, self._doubts.values())), "place")
        lines = [f"nothing was written, since {total} may hold a listed name."]
        for (written, name), places in sorted(self._doubts.items()):
            lines += [f'"{written}" may be {name}:', *(f"  {place}" for place in places)]
        raise UnsettledNames("\n".join([*lines, _HOW_TO_SETTLE]), self._doubts)

    def refuse_leftovers(self, file: str, content: object) -> None:
        """The last check, on every string that the files are made from, whatever its field."""
        hits: list[tuple[str, Hit]] = []
        if isinstance(content, Document):
            self.begin(content)
            hits += [(content.text, hit) for hit in self._text_hits(content)]
            content = replace(content, text="")
        for value in sorted(set(_strings(content)) - self._usual):
            hits += [(value, hit) for hit in self._finder.hits(value)]
        for value, hit in hits:
            if hit.verdict is Verdict.NAME and not value[hit.start : hit.end].islower():
                raise FormatError(
                    N_(
                        '{file}: would still hold "{name}", so nothing was written: {words} If '
                        "that is an author, the licence, a type or a feature's name, change it. To "
                        "publish it as it is, give it a row of its own, in full, and repeat it as "
                        "its replacement.",
                        file=file,
                        name=hit.name,
                        words=in_context(value, (hit.start, hit.end)),
                    )
                )

    def _text_hits(self, document: Document) -> Iterator[Hit]:
        text = document.text
        for start, end, speaker in _stretches(document):
            hits = list(self._finder.hits(text[start:end], names_have_capitals=self._has_capitals))
            # Before a turn, its speaker is surely the speaker, even as a code or a mere letter.
            name = self._row_of(speaker)
            if name and self._names[name] != name:
                for label in re.finditer(rf"(?<!\w){re.escape(speaker)}(?!\w)", text[start:end]):
                    hits = [h for h in hits if h.end <= label.start() or h.start >= label.end()]
                    hits.append(Hit(*label.span(), name, self._names[name], Verdict.NAME))
            for hit in sorted(hits, key=lambda hit: hit.start):
                yield replace(hit, start=start + hit.start, end=start + hit.end)

    def _row_of(self, speaker: str) -> str | None:
        return speaker if speaker in self._names else self._by_letters.get(letters(speaker))

    def _renamed(self, value: str, place: str, is_identifier: bool) -> str:
        if (value, is_identifier) not in self._values:
            change = TextChange(
                Replacement(hit.start, hit.end, hit.replacement)
                for hit in self._finder.hits(value, is_identifier, self._has_capitals)
                if self._settle(hit, value, place)
            )
            self._values[value, is_identifier] = change.apply(value)
        return self._values[value, is_identifier]

    def _settle(self, hit: Hit, text: str, place: str) -> bool:
        """Counts it or notes the doubt, and says whether it is to be replaced."""
        written = " ".join(text[hit.start : hit.end].split())
        if hit.verdict is Verdict.DOUBT:
            self._doubts[written, hit.name].append(self._place(hit, text, place))
        else:
            (self.replaced if hit.verdict is Verdict.NAME else self.left)[hit.name] += 1
        if hit.verdict is Verdict.WORD and written.lower() not in WORDS_OF_GRAMMAR:
            self.places_left[written, hit.name].append(self._place(hit, text, place))
        return hit.verdict is Verdict.NAME

    def _place(self, hit: Hit, text: str, place: str) -> str:
        words = in_context(text, (hit.start, hit.end))
        return N_(
            "{document}, {place}: {words}", document=self._document.id, place=place, words=words
        )


def _stretches(document: Document) -> Iterator[tuple[int, int, str]]:
    """What a name can run across: one speaker's lines, or a turn's label, with its speaker."""
    start = end = 0
    speaker = None
    for turn in document.utterances:
        if turn.speaker != speaker or document.text[end : turn.start].strip():
            yield start, end, ""
            yield end, turn.start, turn.speaker or ""
            start = turn.start
        end = turn.end
        speaker = turn.speaker
    yield start, len(document.text), ""


def _word_by_word(text: str, hit: Hit) -> list[Replacement]:
    """Where it can be, so that a mention of the surname alone stays one."""
    old, new = words_of(text[hit.start : hit.end]), hit.replacement.split()
    if len(old) != len(new) or "." in hit.name:
        return [Replacement(hit.start, hit.end, hit.replacement)]
    return [
        Replacement(hit.start + start, hit.start + end, word)
        for (start, end), word in zip(old, new, strict=True)
    ]


def _strings(content: object) -> Iterator[str]:
    if isinstance(content, str):
        yield content
    elif isinstance(content, dict):
        yield from _strings([*content, *content.values()])
    elif isinstance(content, list | tuple):
        for item in content:
            yield from _strings(item)
    elif is_dataclass(content):
        yield from _strings([getattr(content, own.name) for own in fields(content)])
