"""An edition keeps its whole XML. Mentions stand apart from it, and point at anchors in its text.

A word can run through several elements there, so no `<w>` could hold it.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate

from lxml import etree

from glozz_io.disk import safe_xml
from glozz_io.disk.safe_xml import XML_ID, Element, local_name
from glozz_io.disk.source import Source
from glozz_io.document import Document, Mention, Span
from glozz_io.formats.omissions import Aspect, Losses, WrittenFiles, losses_of
from glozz_io.formats.payloads import payload_of
from glozz_io.formats.tei.edition_text import Run
from glozz_io.formats.tei.standoff_writer import StandoffWriter, StoredTei
from glozz_io.formats.tei.untokenised import Untokenised, read_untokenised
from glozz_io.formats.tei.urs import identifier
from glozz_io.formats.work.record import record_of
from glozz_io.limits import CHECKED_ON_ARRIVAL, Limits
from glozz_io.text.segmentation import WordIndex

EDITION = "edition"
"""Its key in a document's `source`."""
_ANCHOR = "maillon."
_LETTER = re.compile(r"\S")
_TEXT_ONLY = "g", "c", "ex", "am", "pc"
"""TEI allows no anchor inside these."""
KEPT = set(Aspect) - {Aspect.AUTHORS, Aspect.DECISIONS, Aspect.METADATA}


@dataclass
class StoredEdition:
    xml: str


def keep(root: Element, document: Document) -> None:
    document.source[EDITION] = {"xml": etree.tostring(root.getroottree(), encoding="unicode")}


def stored_file(
    document: Document, limits: Limits = CHECKED_ON_ARRIVAL
) -> tuple[Document, Element] | None:
    found = _stored(document, limits)
    return found and (found[0].document, found[1])


def _stored(document: Document, limits: Limits) -> tuple[Untokenised, Element] | None:
    if (payload := payload_of(document, EDITION, StoredEdition)) is None:
        return None
    name = f"{document.id} (its TEI source)"
    root = safe_xml.parse(payload.xml, name, limits.depth)
    if root.find("{*}text") is None:
        return None
    return read_untokenised(root, Source.kept(name, limits)), root


def take_anchors(root: Element, source: Source) -> tuple[Document, dict[str, Span]]:
    """Reads it as it was before Maillon put anchors in, and says where those stood."""
    ours = [x for x in root.iter("{*}anchor") if identifier(x).startswith(_ANCHOR)]
    offsets = {identifier(anchor): offset for anchor, offset in _tree_offsets(root, ours).items()}
    for anchor in ours:
        anchor.tag = "maillon"
    etree.strip_tags(root, "maillon")
    read = read_untokenised(root, source)
    if not offsets:
        return read.document, {}
    places = _Places(read, root)
    return read.document, {name: places.around(offset) for name, offset in offsets.items()}


def write(document: Document, extension: str) -> WrittenFiles | None:
    """None unless it came from an edition, and still has its words."""
    found = _stored(document, CHECKED_ON_ARRIVAL)
    if found is None or found[0].document.text != document.text:
        return None
    read, root = found
    losses = losses_of(document, KEPT, (EDITION,))
    record = record_of(document)
    if document.mentions or record:
        edges = (edge for mention in document.mentions for edge in mention.spans)
        _put_anchors(_Places(read, root), edges)
        _AnchoredStandoff(document, root, losses).write(record)
        etree.indent(root[-1], level=1)
    xml = etree.tostring(root.getroottree(), xml_declaration=True, encoding="UTF-8")
    return WrittenFiles({extension: xml + b"\n"}, losses)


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


def _tree_offsets(root: Element, elements: list[Element]) -> dict[Element, int]:
    offsets = _slot_offsets(root) if elements else {}
    return {element: offsets[element, False] for element in elements}


class _Places:
    """Pairs each letter of the text with its place in the tree."""

    def __init__(self, read: Untokenised, root: Element) -> None:
        self._in_text = [letter.start() for letter in _LETTER.finditer(read.document.text)]
        self._in_tree: list[int] = []
        self._runs = read.runs
        self._firsts: list[int] = []
        self._offsets = _slot_offsets(root)
        for element, is_tail, start, end in read.runs:
            self._firsts.append(len(self._in_tree))
            base, text = self._offsets[element, is_tail], element.tail if is_tail else element.text
            self._in_tree += (base + x.start() for x in _LETTER.finditer(text or "", start, end))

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


def _name(offset: int, is_end: bool) -> str:
    return f"{_ANCHOR}{offset}{'.end' if is_end else ''}"


def _put_anchors(places: _Places, spans: Iterable[Span]) -> None:
    edges = {(offset, is_end) for span in spans for is_end, offset in enumerate(span)}
    by_slot: defaultdict[tuple[Element, bool], list[tuple[int, str]]] = defaultdict(list)
    for offset, is_end in sorted(edges, key=lambda edge: (edge[0], -edge[1])):
        element, is_tail, place, _ = places.in_tree(offset, bool(is_end))
        if not is_tail and local_name(element) in _TEXT_ONLY:
            element, is_tail, place = _beside(element, bool(is_end))
        by_slot[element, is_tail].append((place, _name(offset, bool(is_end))))
    for (element, is_tail), anchors in by_slot.items():
        text = (element.tail if is_tail else element.text) or ""
        parent = element.getparent() if is_tail else element
        assert parent is not None
        end = len(text)
        for place, name in sorted(anchors, key=lambda anchor: anchor[0])[::-1]:
            anchor = parent.makeelement(etree.QName(etree.QName(parent).namespace, "anchor"))
            anchor.set(XML_ID, name)
            anchor.tail, end = text[place:end], place
            if is_tail:
                element.tail = None
                element.addnext(anchor)
            else:
                element.insert(0, anchor)
        setattr(element, "tail" if is_tail else "text", text[:end])


def _beside(element: Element, is_after: bool) -> tuple[Element, bool, int]:
    if is_after:
        return element, True, 0
    if (previous := element.getprevious()) is not None:
        return previous, True, len(previous.tail or "")
    parent = next(element.iterancestors())
    return parent, False, len(parent.text or "")


class _AnchoredStandoff(StandoffWriter):
    def __init__(self, document: Document, root: Element, losses: Losses) -> None:
        super().__init__(document, StoredTei(), root, WordIndex([]), losses, is_standard=True)

    def moved_boundaries(self) -> Losses:
        return Losses()

    def place_of(self, mention: Mention, listed: bool) -> dict[str, str]:
        """A discontinuous mention lists the two anchors of each piece."""
        ends = [f"#{_name(x, bool(n))}" for span in mention.spans for n, x in enumerate(span)]
        return {"target": " ".join(ends)} if ends[2:] else {"from_": ends[0], "to": ends[1]}
