"""From the text that was read in an edition to its tree, and back."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate

from lxml import etree

from glozz_io.disk.safe_xml import Element
from glozz_io.document import Span
from glozz_io.formats.tei.edition_text import Run

_LETTER = re.compile(r"\S")


def _slots(root: Element) -> Iterable[tuple[Element, bool, str]]:
    """Every text and tail, in order."""
    for event, element in etree.iterwalk(root, ("start", "end", "comment", "pi")):
        is_tail = event != "start"
        yield element, is_tail, (element.tail if is_tail else element.text) or ""


def _slot_offsets(root: Element) -> dict[tuple[Element, bool], int]:
    """In all the characters of the tree, which no anchor changes."""
    slots = list(_slots(root))
    offsets = accumulate((len(text) for _, _, text in slots), initial=0)
    return {slot[:2]: offset for slot, offset in zip(slots, offsets, strict=False)}


def tree_offsets(root: Element, elements: list[Element]) -> dict[Element, int]:
    offsets = _slot_offsets(root) if elements else {}
    return {element: offsets[element, False] for element in elements}


class Places:
    """Pairs each letter of the text with its place in the tree."""

    def __init__(self, text: str, runs: list[Run], root: Element) -> None:
        self._in_text = [letter.start() for letter in _LETTER.finditer(text)]
        self._in_tree: list[int] = []
        self._runs = runs
        self._firsts: list[int] = []
        self._offsets = _slot_offsets(root)
        for element, is_tail, start, end in runs:
            self._firsts.append(len(self._in_tree))
            base, own = self._offsets[element, is_tail], element.tail if is_tail else element.text
            self._in_tree += (base + x.start() for x in _LETTER.finditer(own or "", start, end))

    def around(self, tree_offset: int) -> Span:
        """Where a mention would start from there, and where one would end there."""
        rank = bisect_right(self._in_tree, tree_offset - 1)
        end = self._in_text[rank - 1] + 1 if rank else 0
        return self._in_text[rank] if rank < len(self._in_text) else end, end

    def in_tree(self, offset: int, is_end: bool) -> Run:
        """Before the next letter, or after the last one."""
        rank = bisect_right(self._in_text, offset - 1) - is_end
        rank = max(0, min(rank, len(self._in_text) - 1))
        run = self._runs[bisect_right(self._firsts, rank) - 1]
        place = self._in_tree[rank] - self._offsets[run.element, run.is_tail] + is_end
        return run._replace(start=place, end=place)

    def runs_of(self, span: Span) -> list[Run]:
        """All that it covers, from its first letter to its last."""
        ranks = (
            bisect_right(self._in_text, span[0] - 1),
            bisect_right(self._in_text, span[1] - 1) - 1,
        )
        first, last = (bisect_right(self._firsts, rank) - 1 for rank in ranks)
        runs = self._runs[first : last + 1]
        runs[0] = runs[0]._replace(start=self.in_tree(span[0], is_end=False).start)
        runs[-1] = runs[-1]._replace(end=self.in_tree(span[1], is_end=True).end)
        return runs
