"""Finding the listed names in a string, however they are written, and saying how sure that is."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import accumulate, pairwise

from glozz_io.chains.relations import TITLES
from glozz_io.text.dictionary import is_french_word
from glozz_io.text.marks import MARK, without_marks
from maillon.publishing.spelling import (
    EMAIL,
    PIECE,
    as_typed,
    diallings,
    letters,
    outline,
)
from model.inputs.prose import NO_NAMES

_ADDRESS = re.compile(rf"{EMAIL.pattern}|(?:https?://|www\.|(?<!\S)@)\S+")
_BEFORE_A_WORD = frozenset(
    "un une le la l du au ce cet cette ma ta sa son en très je j tu il elle on ils elles".split()
)
"""After these, a French word in lower case is no name. Not after "les": "les boulanger"."""
_BEFORE_A_PLURAL = frozenset("les des aux ces deux trois".split())
WORDS_OF_GRAMMAR = NO_NAMES.union(
    _BEFORE_A_WORD, _BEFORE_A_PLURAL, "de par sur et ou or ni car si ne pas oui non".split()
)
_NO_PARTS = TITLES | {"les", "des", "saint", "sainte"}
_CUT = re.compile(r"[-‐‑\u00ad¬]\s+")
_APART = re.compile(r"[\s.,;!?…'’]")
_SENTENCE_END = re.compile(r"[.;!?…]")
_BROKEN_OFF = re.compile(r"(?:[-‐‑/~]|\(\))(?!\w)")
_LONGEST_CODE = 3
_SHORTEST_ALIKE = 4
"""Letters. A shorter name resembles too many words."""
_MOST_PIECES = 30
_WIDEST_GAP = 12


class Verdict(IntEnum):
    """What a stretch that looks like a listed name is."""

    WORD, DOUBT, NAME, KEPT = range(4)


@dataclass(frozen=True)
class Hit:
    """A stretch that looks like a listed name."""

    start: int
    end: int
    name: str
    replacement: str
    verdict: Verdict

    @property
    def certainty(self) -> int:
        """Of two readings, the surer one wins. To keep is as sure as to replace."""
        return min(self.verdict, Verdict.NAME)


@dataclass(frozen=True)
class _Form:
    """One thing to look for: a row's name, or a word of it."""

    spelling: str
    name: str
    replacement: str
    is_part: bool = False
    is_code: bool = False
    """A speaker that is called PAR, 12 or "cliente"."""


@dataclass(frozen=True)
class _Stretch:
    """Some pieces that may spell a name, with what surrounds them."""

    written: str
    pieces: list[str]
    gaps: list[str]
    word_before: str
    in_identifier: bool
    """Ids, labels and addresses lose their capitals, so there the case says nothing."""
    names_have_capitals: bool
    is_common: bool
    """The corpus also has it in lower case, or it is a word of grammar."""

    @property
    def is_french(self) -> bool:
        word = "".join(self.pieces)
        return word.lower() in WORDS_OF_GRAMMAR or is_french_word(word)

    def spells(self, form: _Form) -> bool:
        return as_typed(self.written) == as_typed(form.spelling)


class NameFinder:
    """Reads a string piece by piece, so that its time does not grow with the number of names."""

    def __init__(
        self,
        table: dict[str, str],
        speakers: Collection[str] = (),
        common_words: Collection[str] = (),
    ) -> None:
        self._common_words = {*common_words, *WORDS_OF_GRAMMAR}
        self._forms: defaultdict[str, list[_Form]] = defaultdict(list)
        self._beginnings: dict[str, _Form] = {}
        for form in _forms(table, set(map(letters, speakers))):
            self._forms[outline(form.spelling)].append(form)
            spelt = letters(form.spelling)
            for length in range(1, len(spelt) + 1):
                known = self._beginnings.get(outline(spelt[:length]))
                if not known or known.name == known.replacement or known.is_code:
                    self._beginnings[outline(spelt[:length])] = form

    def hits(
        self,
        text: str,
        is_identifier: bool = False,
        names_have_capitals: bool = False,
    ) -> Iterator[Hit]:
        """From left to right, and the longest name first."""
        pieces = list(PIECE.finditer(text))
        unmarked = without_marks(text)
        in_address = {at for found in _ADDRESS.finditer(text) for at in range(*found.span())}
        end = 0
        for rank, first in enumerate(pieces):
            in_identifier = is_identifier or first.start() in in_address
            if first.start() < end or not (in_identifier or outline(first[0]) in self._beginnings):
                continue
            before = text[pieces[rank - 1].start() : first.start()] if rank else ""
            word_before = before.rstrip(" \xa0").removesuffix("'").removesuffix("’").lower()
            readings = []
            for run in self._runs(pieces[rank : rank + _MOST_PIECES], unmarked):
                start, stop = _with_brackets(text, first.start(), run[-1].end())
                gaps = [unmarked[a.end() : b.start()].replace("\0", "") for a, b in pairwise(run)]
                stretch = _Stretch(
                    text[start:stop],
                    [piece[0] for piece in run],
                    gaps,
                    word_before,
                    in_identifier,
                    names_have_capitals,
                    first[0].lower() in self._common_words,
                )
                if reading := self._best_reading(stretch, max(start, end), stop):
                    readings.append(reading)
            best = max(readings, key=lambda hit: (hit.certainty, hit.end), default=None)
            if hit := best or self._fragment(first, in_identifier):
                end = hit.end if hit.verdict is not Verdict.WORD else end
                yield hit

    def _best_reading(self, stretch: _Stretch, start: int, end: int) -> Hit | None:
        """Where several rows fit, a whole name before a part, then the one that is spelt so."""
        forms = self._forms[outline("".join(stretch.pieces))]
        ranked = sorted(forms, key=lambda form: (form.is_part, not stretch.spells(form)))
        hits = [hit for form in ranked if (hit := _reading(stretch, form, start, end))]
        if stretch.in_identifier and stretch.written.islower():
            # To keep the word "pierre" is not to keep the name in "entretien-pierre".
            hits.sort(key=lambda hit: hit.verdict is Verdict.KEPT)
        return max(hits, key=lambda hit: hit.certainty, default=None)

    def _runs(self, pieces: list[re.Match[str]], unmarked: str) -> Iterator[list[re.Match[str]]]:
        """Those from the first piece on that have a name's outline, passing over noises."""
        run: list[re.Match[str]] = []
        for piece in pieces:
            gap = unmarked[run[-1].end() : piece.start()] if run else ""
            if len(gap.replace("\0", "").strip()) > _WIDEST_GAP:
                return
            spelt = outline("".join(own[0] for own in [*run, piece]))
            if spelt in self._beginnings:
                run = [*run, piece]
                if spelt in self._forms:
                    yield run
            elif not run or unmarked[piece.start()] != "\0":
                return

    def _fragment(self, piece: re.Match[str], in_identifier: bool) -> Hit | None:
        """A name that is broken off, as in "Dup-", or run into other letters, as in "jdupont"."""
        spelt = letters(piece[0])
        forms = []
        if in_identifier:
            inner = {spelt[:n] for n in range(_SHORTEST_ALIKE, len(spelt))}
            inner |= {spelt[n:] for n in range(1, len(spelt) - _SHORTEST_ALIKE + 1)}
            for part in sorted(inner):
                alike = self._forms.get(outline(part), ())
                forms += [form for form in alike if letters(form.spelling) == part]
        elif piece[0].istitle() and spelt[2:] and _BROKEN_OFF.match(piece.string, piece.end()):
            form = self._beginnings[outline(spelt)]
            forms = [form] if letters(form.spelling).startswith(spelt) else []
        for form in forms:
            if form.name != form.replacement and not (form.is_code or spelt.isdigit()):
                return Hit(*piece.span(), form.name, form.replacement, Verdict.DOUBT)
        return None


def _forms(table: dict[str, str], speakers: set[str]) -> Iterator[_Form]:
    for name, replacement in table.items():
        spelt = letters(name)
        is_short = spelt.isalpha() and len(spelt) <= _LONGEST_CODE and not name.istitle()
        is_role = name.islower() and not re.search(r"\d", name)
        is_code = spelt in speakers and (is_short or is_role or spelt.isdigit())
        if spelt[1:] or name == replacement:
            for spelling in diallings(name):
                yield _Form(spelling, name, replacement, is_code=is_code)
        words, new_words = name.split(), replacement.split()
        if len(new_words) != len(words):
            new_words = [replacement] * len(words)
        for word, new_word in zip(words, new_words, strict=True):
            is_telling = word[0].isupper() and letters(word)[2:] and letters(word) not in _NO_PARTS
            if words[1:] and is_telling and word not in replacement.split():
                yield _Form(word, name, new_word, is_part=True)


def _reading(stretch: _Stretch, form: _Form, start: int, end: int) -> Hit | None:
    hit = Hit(start, end, form.name, form.replacement, Verdict.KEPT)
    is_exact = stretch.spells(form)
    if form.name == form.replacement:
        return hit if is_exact else None
    spelt, listed = letters("".join(stretch.pieces)), letters(form.spelling)
    is_plural = spelt in (listed + "s", listed + "x") and stretch.gaps[-1:] != [" "]
    by_letters = _by_letters(stretch, form, is_plural)
    by_gaps = Verdict.NAME if is_exact else _by_gaps(stretch, form)
    by_case = (_as_a_code if form.is_code else _by_case)(stretch, form, is_exact)
    if by_letters is None or by_gaps is None or by_case is None:
        return None
    verdict = min(by_letters, by_gaps, by_case)
    if form.is_part and not stretch.in_identifier:
        verdict = min(verdict, Verdict.DOUBT)
    replacement = form.replacement
    if is_plural and replacement[-1] not in "sxz":
        replacement += "s"
    return replace(hit, replacement=_in_case_of(stretch, form, replacement), verdict=verdict)


def _by_letters(stretch: _Stretch, form: _Form, is_plural: bool) -> Verdict | None:
    spelt, listed = letters("".join(stretch.pieces)), letters(form.spelling)
    is_long = len(listed) >= _SHORTEST_ALIKE
    has_capital = not stretch.written.islower()
    if as_typed(stretch.written).lower().endswith("é") and form.spelling.endswith("e"):
        return Verdict.DOUBT if has_capital else None  # "marié" is not Marie
    is_drawn_out = any(re.search(r"(\D)\1\1", letters(piece)) for piece in stretch.pieces)
    if spelt == listed or (is_drawn_out and spelt[-1] == listed[-1] and listed[2:]):
        return Verdict.NAME
    if is_plural and has_capital and (stretch.word_before in _BEFORE_A_PLURAL or listed[5:]):
        return Verdict.NAME
    is_alike = has_capital and len(spelt) >= _SHORTEST_ALIKE and not form.is_part
    return Verdict.DOUBT if is_long and (is_plural or is_alike) else None


def _by_gaps(stretch: _Stretch, form: _Form) -> Verdict | None:
    """Marks and a hyphen at a line's end leave a word whole. A space or a comma may not."""
    listed = letters(form.spelling)
    if listed.isdigit():  # a telephone number is spaced in many ways
        return Verdict.NAME if listed[5:] or not stretch.gaps else None
    joints = set(accumulate(len(letters(piece)) for piece in PIECE.findall(form.spelling)[:-1]))
    places = accumulate(len(letters(piece)) for piece in stretch.pieces)
    if stretch.pieces[2:] and all(len(piece) == 1 for piece in stretch.pieces):
        return Verdict.DOUBT  # it is spelt out
    for place, gap in zip(places, stretch.gaps, strict=False):
        if place not in joints and _APART.search(_CUT.sub("", gap)):
            is_name_like = not stretch.written.islower() and stretch.pieces[0][0].isupper()
            is_whole = letters(stretch.written) == listed and len(listed) >= _SHORTEST_ALIKE
            return Verdict.DOUBT if is_name_like and is_whole else None
        is_two_sentences = _SENTENCE_END.search(gap) and " " in gap and "." not in form.spelling
        if is_two_sentences and len(words_of(stretch.written)) != len(form.replacement.split()):
            return Verdict.DOUBT  # the full stop would go with the name
    return Verdict.NAME


def _by_case(stretch: _Stretch, form: _Form, is_exact: bool) -> Verdict | None:
    """A capital tells a name from a word. Without one, a dictionary and the word before may."""
    is_lower = stretch.written.islower()
    if is_lower and not is_exact and not letters(form.spelling)[2:]:
        return None
    if not is_lower or stretch.in_identifier or (is_exact and stretch.gaps):
        return Verdict.NAME
    if stretch.word_before.rstrip(".") in TITLES:
        return Verdict.NAME
    if stretch.names_have_capitals and stretch.word_before in _BEFORE_A_WORD and stretch.is_french:
        return Verdict.WORD
    return Verdict.NAME if is_exact else Verdict.DOUBT


def _as_a_code(stretch: _Stretch, form: _Form, is_exact: bool) -> Verdict | None:
    """A code is no word of the text. But a speaker called EVA or "marie" may be named in it."""
    written = stretch.written
    if letters(written) != letters(form.spelling):
        return None
    is_common = stretch.is_common and stretch.is_french
    if stretch.in_identifier:
        return Verdict.NAME if is_exact or not is_common else Verdict.WORD
    if written.isdigit():
        return Verdict.WORD
    if written.islower():
        lacks_a_capital = form.spelling.isupper() or stretch.names_have_capitals
        reads_as_a_word = lacks_a_capital or stretch.word_before in _BEFORE_A_WORD
        return Verdict.WORD if reads_as_a_word and stretch.is_french else Verdict.DOUBT
    if not is_common:
        return Verdict.NAME if is_exact else Verdict.DOUBT
    is_named = written.istitle() and stretch.word_before.isalpha()
    return Verdict.DOUBT if is_named else Verdict.WORD


def _in_case_of(stretch: _Stretch, form: _Form, replacement: str) -> str:
    written, name = "".join(stretch.pieces), form.spelling
    if written.isupper() and not name.isupper():
        return replacement.upper()
    if written.islower() and not name.islower():
        return replacement.lower()
    if written.istitle() and name.islower():
        return replacement[0].upper() + replacement[1:]
    return replacement


def _with_brackets(text: str, start: int, end: int) -> tuple[int, int]:
    """The pieces of "Dupon(t)" and of "+33 2…" leave out a sign that belongs to them."""
    inside = text[start:end]
    for opening, closing in ("()", "[]", "<>"):
        end += inside.count(opening) > inside.count(closing) and text[end : end + 1] == closing
        start -= inside.count(opening) < inside.count(closing) and text.endswith(opening, 0, start)
    return start - (inside[0].isdigit() and text[start - 1 : start] == "+"), end


def words_of(written: str) -> list[tuple[int, int]]:
    """Where the words of a name are, without the punctuation and the noises between them."""
    words = re.finditer(r"\S*[^\s.,;!?…]", written)
    return [word.span() for word in words if letters(word[0]) and not MARK.fullmatch(word[0])]
