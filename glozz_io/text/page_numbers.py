"""The page numbers and running titles of a scan, which are nobody's words."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from functools import lru_cache

from glozz_io.document import Span, join_touching
from glozz_io.text.turns.names import Likeness, likeness
from glozz_io.text.wrapping import SENTENCE_END, is_punctuated

_NUMBER = r"(?:[0-9]{1,4}|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3}))"
_PAGE = rf"(?:(?:page|pg?\.?) ?)?{_NUMBER}(?: ?(?:/|sur) ?[0-9]{{1,4}})?"
_TITLE = r"[^\W\d_][^\d:\n]{2,60}"
_LINE = re.compile(
    r"^[^\S\n]*+(?P<line>"
    rf"(?P<number>(?:[-–—―=~*_\[({{<] ?){{0,4}}{_PAGE}(?: ?[-–—―=~*_\])}}>]){{0,4}})"
    rf"|[0-9]{{1,4}}[^\S\n]++(?P<after>{_TITLE}?)|(?P<before>{_TITLE})(?<=\s)[0-9]{{1,4}}"
    r")[^\S\n]*+$",
    re.IGNORECASE | re.MULTILINE,
)
_EVIDENT = re.compile(r"[-–—―].*\d.*[-–—―]|\W*(?:page|pg?\b).*", re.IGNORECASE)
_NEXT_LINE = re.compile(r"\s*+(.{0,200})")
_REACH = 300
_SHORTEST_CUT_LINE = 20
_FEWEST_TITLES = 3


@lru_cache(maxsize=2)
def page_lines(text: str) -> list[Span]:
    """A bare number may be a chapter's, or a reply. It takes one of its kind inside a sentence."""
    kinds: defaultdict[str, list[re.Match[str]]] = defaultdict(list)
    for found in _LINE.finditer(text):
        kind = found["after"] or found["before"] or re.sub(r"[\divx]+", "0", found["line"])
        kinds["".join(kind.split())].append(found)
    if not kinds or not is_punctuated(text):
        return []
    titles = _titles_beside(text, [x for kind in kinds.values() for x in kind if x["number"]])
    pages = []
    for kind in filter(_may_be_pages, kinds.values()):
        spans = [titles.get(found.start(), found.span("line")) for found in kind]
        is_evident = kind[0]["number"] and _EVIDENT.fullmatch(kind[0]["line"])
        if is_evident or any(_interrupts(text, span) for span in spans):
            pages += spans
    return join_touching(text, pages)


def pages_inside(text: str, span: Span) -> list[Span]:
    pages = page_lines(text)
    first = bisect_right(pages, span[0], key=lambda page: page[0])
    return pages[first : bisect_left(pages, span[1], key=lambda page: page[1])]


def _may_be_pages(kind: list[re.Match[str]]) -> bool:
    """Unlike "Locuteur 1", or a line of prose that ends in a year."""
    if kind[0]["number"]:
        return True
    lines = [found["line"] for found in kind]
    is_title = lines[0].isupper() or len(lines) >= _FEWEST_TITLES
    return is_title and len(set(lines)) == len(lines) and likeness(lines[0]) < Likeness.NUMBERED


def _titles_beside(text: str, numbers: list[re.Match[str]]) -> dict[int, Span]:
    """By a number's start, its span with the title that stands next to it on page after page."""
    by_title: defaultdict[str, dict[int, Span]] = defaultdict(dict)
    for found in numbers:
        start, end = found.span("line")
        above, below = _line_above(text, start), _line_below(text, end)
        by_title[text[slice(*above)]][found.start()] = above[0], end
        by_title[text[slice(*below)]][found.start()] = start, below[1]
    return {
        start: span
        for title, spans in by_title.items()
        if len(spans) > 1 and title[:1].isupper() and likeness(title) < Likeness.NUMBERED
        if sum(_interrupts(text, span) for span in spans.values()) > 1
        for start, span in spans.items()
    }


def _line_above(text: str, position: int) -> Span:
    reach = max(0, position - _REACH)
    above = text[reach:position].rstrip()
    return reach + len(above) - len(above.rpartition("\n")[2].lstrip()), reach + len(above)


def _line_below(text: str, position: int) -> Span:
    found = _NEXT_LINE.match(text, position)
    assert found is not None
    return found.start(1), found.start(1) + len(found[1].rstrip())


def _interrupts(text: str, span: Span) -> bool:
    above, below = _line_above(text, span[0]), _line_below(text, span[1])
    if "\f" in text[above[1] : below[0]]:
        return True
    is_open = above[1] - above[0] >= _SHORTEST_CUT_LINE and not SENTENCE_END.search(text, *above)
    return is_open and text[slice(*below)][:1].islower()
