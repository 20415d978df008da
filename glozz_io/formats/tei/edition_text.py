"""The one reading of a TEI text that has no tokens to go by, and where each letter stands."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from glozz_io.disk.safe_xml import Element, local_name
from glozz_io.document import Span
from glozz_io.formats.tei.urs import BLOCKS, attribute, chosen_form, identifier, pointers
from glozz_io.text.cut_words import CUT_SIGNS, HYPHENS, LETTERS, keeps_hyphen
from glozz_io.text.dictionary import is_french_word

_NOT_SAID = frozenset(
    "desc note incident vocal kinesic spanGrp timeline speaker fs del fw noteGrp witDetail wit "
    "listApp listWit figDesc metamark interp interpGrp index certainty surplus listPerson "
    "listPlace listOrg".split()
)
_EDITORS_DIVISION = re.compile(r"appara|(foot|end)?notes?$|variant|commentary|editorial", re.I)
_BLOCKS = frozenset([*BLOCKS, "item", "cell", "castItem", "stage"])
_BREAKS = "lb", "pb", "cb", "gb", "milestone"
_BETWEEN_WORDS = _BLOCKS | frozenset(
    "lg list table row div sp w pc gap space pause note fw figure label cit bibl caesura salute "
    "signed dateline addrLine roleDesc actor forename surname roleName addName".split()
)
_INSIDE_SPOKEN_WORDS = frozenset(
    "hi c add supplied unclear choice corr expan reg rs role name persName placeName orgName sic "
    "abbr orig ex am g del subst app".split()
)
"""Converters of transcripts leave out the spaces around any other element."""
_EXPANSIONS = "ex", "am"

# No XML text can hold these. The last three count as white space.
_NO_BREAK, _LINE, _INDENT, _GAP = "\x01", "\x1c", "\x1d", "\x1e"
_CUT = re.compile(
    rf"(?<![^\W\d_])({LETTERS}++)(?:\s*+([{HYPHENS}{CUT_SIGNS}]?)\s*+{_NO_BREAK}"
    rf"|{_GAP}*+([{CUT_SIGNS}])|{_GAP}*+([{HYPHENS}])(?=[ \t{_GAP}]*+[\n{_LINE}]))"
    rf"[\s{_NO_BREAK}]*+(?:[{HYPHENS}{CUT_SIGNS}](?=\w))?(?=({LETTERS}+))"
)
_FRAGMENTS = re.compile(rf"(?<!\w)\w++(?:{_INDENT}++\w++)+")
_NO_LETTER = re.compile(
    rf"\s*+(?:{_NO_BREAK}\s*+)+|(?<=['’]){_GAP}+|{_GAP}+(?=[,.])|\s++(?P<kept>)"
)


class Run(NamedTuple):
    """Some of the text of an element, or of its tail."""

    element: Element
    is_tail: bool
    start: int
    end: int


@dataclass
class Passage:
    """What a block says, or a stage direction in it."""

    is_direction: bool
    _pieces: list[tuple[str, Run | None]] = field(default_factory=list)

    def add(self, text: str, place: Run | None = None) -> None:
        self._pieces.append((text, place))

    def mended(self) -> tuple[str, list[Run]]:
        """Its text, with each cut word whole, and the runs of the tree that it keeps."""
        raw = "".join(text for text, _ in self._pieces)
        dropped = bytearray(len(raw))
        for start, end in _cuts(raw):
            dropped[start:end] = b"\1" * (end - start)
        parts, runs, position = [], [], 0
        for text, place in self._pieces:
            for kept in re.finditer(b"\0+", dropped[position : position + len(text)]):
                parts.append(text[kept.start() : kept.end()])
                if place:
                    runs.append(
                        place._replace(
                            start=place.start + kept.start(), end=place.start + kept.end()
                        )
                    )
            position += len(text)
        return "".join(parts), runs


class Reading:
    """One walk through a `<text>`."""

    def __init__(self, body: Element) -> None:
        self.body = body
        self.is_spoken = next(body.iter("{*}u"), None) is not None
        self.strays: list[Element] = []
        """Those that are followed by text outside any block."""
        self._notes = {identifier(note) for note in body.iter("{*}note")} - {""}

    def is_unsaid(self, element: Element) -> bool:
        name = local_name(element)
        if name == "del":  # in a transcript, a false start, which was said all the same
            return next(element.iterancestors("{*}u"), None) is None
        if name == "div" and not self.is_spoken:
            return bool(_EDITORS_DIVISION.match(element.get("type", "")))
        if name == "app":  # one that points at its words stands apart from them
            return "from" in element.attrib or local_name(chosen_form(element)) == "app"
        if name == "ref":
            is_call = not self._notes.isdisjoint(pointers(element, "target"))
            return is_call and not re.search(r"[^\W\d]{3}", "".join(element.itertext()))
        return name in _NOT_SAID

    def blocks(self, parent: Element) -> Iterator[Element]:
        """The outermost ones."""
        for child in parent.iterchildren("*"):
            form = chosen_form(child)
            if self.is_unsaid(child) or self.is_unsaid(form):
                pass
            elif local_name(form) in _BLOCKS or self._has_own_words(form):
                yield form
            else:
                yield from self.blocks(form)
            if (child.tail or "").strip():
                self.strays.append(child)

    def passages(self, block: Element) -> list[Passage]:
        passages: list[Passage] = []
        for is_direction, text, place in self._said(block, False):
            if not passages or passages[-1].is_direction != is_direction:
                passages.append(Passage(is_direction))
            passages[-1].add(text, place)
        return passages

    def _has_own_words(self, element: Element) -> bool:
        tails = () if self.is_spoken or _holds_blocks(element) else (x.tail for x in element)
        return any(text and text.strip() for text in (element.text, *tails))

    def _said(self, element: Element, is_direction: bool) -> Iterator[tuple[bool, str, Run | None]]:
        is_direction |= local_name(element) == "stage"
        for text, place in _own_text(element, element, is_tail=False):
            yield is_direction, text, place
        for child in element:
            yield is_direction, self._gap(child, "left"), None
            if local_name(child) and not self.is_unsaid(child):
                yield from self._said(chosen_form(child), is_direction)
            is_closed = self.is_spoken and (child.tail or "")[:1] in ",."
            yield is_direction, "" if is_closed else self._gap(child, "right"), None
            for text, place in _own_text(element, child, is_tail=True):
                yield is_direction, text, place

    def _gap(self, element: Element, side: str) -> str:
        name, parent = local_name(element), element.getparent()
        is_in_a_word = parent is not None and local_name(parent) == "w"
        if name in _BREAKS and (is_in_a_word or _is_inside_a_word(element)):
            return _NO_BREAK
        if not name or element.get("break") == "no":
            return ""
        if self.is_spoken:
            return "" if name in _INSIDE_SPOKEN_WORDS else " "
        if name in _BREAKS:
            return _LINE if name != "milestone" else ""
        if name in ("w", "pc") and attribute(element, "join") in (side, "both"):
            return _NO_BREAK
        return _GAP if name in _BETWEEN_WORDS else ""


def _holds_blocks(element: Element) -> bool:
    return any(local_name(child) in (*_BLOCKS, "div", "lg", "sp", "body") for child in element)


def _is_inside_a_word(milestone: Element) -> bool:
    """The standard's way, and those of older editions."""
    said = f"{milestone.get('type', '')} {milestone.get('rend', '')}".lower()
    return milestone.get("break") == "no" or bool(re.search(r"inword|worddiv|\bhyphen", said))


def _own_text(parent: Element, holder: Element, is_tail: bool) -> Iterator[tuple[str, Run | None]]:
    """Indentation is no space inside a word's own elements, and perhaps none beside an `<ex>`."""
    text = (holder.tail if is_tail else holder.text) or ""
    if "\n" not in text:
        yield text, Run(holder, is_tail, 0, len(text))
        return
    following = holder.getnext() if is_tail else next(iter(holder), None)
    is_one_word = local_name(parent) in ("w", "expan", "abbr", "subst", *_EXPANSIONS)
    signs = [
        "" if is_one_word else _INDENT if x is not None and local_name(x) in _EXPANSIONS else None
        for x in (holder if is_tail else None, following)
    ]
    if not text.strip():
        yield next((sign for sign in signs if sign is not None), text), None
        return
    first, last = len(text) - len(text.lstrip()), len(text.rstrip())
    start = first if signs[0] is not None and "\n" in text[:first] else 0
    end = last if signs[1] is not None and "\n" in text[last:] else len(text)
    yield (signs[0] or "") * bool(start), None
    yield text[start:end], Run(holder, is_tail, start, end)
    yield (signs[1] or "") * (end < len(text)), None


def _cuts(raw: str) -> Iterator[Span]:
    """What stands inside a word, and is no part of it."""
    for cut in _CUT.finditer(raw):
        sign = next((group for group in (2, 3, 4) if cut[group]), None)
        if sign and cut[sign] in HYPHENS and keeps_hyphen(cut[1], cut[5]):
            yield from [(cut.end(1), cut.start(sign)), (cut.end(sign), cut.end())]
        else:
            yield cut.end(1), cut.end()
    for found in _FRAGMENTS.finditer(raw) if _INDENT in raw else ():
        yield from _indents_inside_words(found)
    yield from (found.span() for found in _NO_LETTER.finditer(raw) if found["kept"] is None)


def _indents_inside_words(found: re.Match[str]) -> Iterator[Span]:
    """Of "le", "con" and "tre", only a dictionary can say which belong together."""
    word, *others = re.split(f"{_INDENT}+", found[0])
    for rank, indent in enumerate(re.finditer(f"{_INDENT}+", found[0])):
        endings = others[rank], "".join(others[rank : rank + 2])
        are_two = is_french_word(word) and any(map(is_french_word, endings))
        if are_two and not any(is_french_word(word + ending) for ending in endings):
            word = others[rank]
        else:
            word += others[rank]
            yield found.start() + indent.start(), found.start() + indent.end()
