"""An edition keeps its whole XML. Mentions stand apart from it, and point at anchors in its text.

A word can run through several elements there, so no `<w>` could hold it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from lxml import etree

from glozz_io.disk import safe_xml
from glozz_io.disk.safe_xml import XML_ID, Element, local_name
from glozz_io.disk.source import Source
from glozz_io.document import Document, Mention, Span
from glozz_io.formats.omissions import ONLY_IN_JSON, Aspect, Losses, WrittenFiles, losses_of
from glozz_io.formats.payloads import payload_of
from glozz_io.formats.tei.edition_places import Places, tree_offsets
from glozz_io.formats.tei.standoff_writer import StandoffWriter, StoredTei
from glozz_io.formats.tei.untokenised import Untokenised, read_untokenised
from glozz_io.formats.tei.urs import identifier
from glozz_io.formats.work.record import record_of
from glozz_io.limits import CHECKED_ON_ARRIVAL, Limits
from glozz_io.messages import N_
from glozz_io.text.segmentation import WordIndex

EDITION = "edition"
"""Its key in a document's `source`."""
_ANCHOR = "maillon."
_TEXT_ONLY = "g", "c", "ex", "am", "pc"
"""TEI allows no anchor inside these."""
KEPT = set(Aspect) - {Aspect.AUTHORS, *ONLY_IN_JSON}


@dataclass
class StoredEdition:
    xml: str


def source_of(root: Element) -> dict[str, dict[str, str]]:
    return {EDITION: {"xml": etree.tostring(root.getroottree(), encoding="unicode")}}


def stored_file(
    document: Document, limits: Limits = CHECKED_ON_ARRIVAL
) -> tuple[Document, Element] | None:
    found = _stored(document, limits)
    return found and (found[0].document, found[1])


def _stored(document: Document, limits: Limits) -> tuple[Untokenised, Element] | None:
    if (payload := payload_of(document, EDITION, StoredEdition)) is None:
        return None
    name = N_("{document} (its TEI source)", document=document.id)
    root = safe_xml.parse(payload.xml, name, limits.depth)
    if root.find("{*}text") is None:
        return None
    return read_untokenised(root, Source.kept(name, limits)), root


def take_anchors(root: Element, source: Source) -> tuple[Document, dict[str, Span]]:
    """Reads it as it was before Maillon put anchors in, and says where those stood."""
    ours = [x for x in root.iter("{*}anchor") if identifier(x).startswith(_ANCHOR)]
    offsets = {identifier(anchor): offset for anchor, offset in tree_offsets(root, ours).items()}
    for anchor in ours:
        anchor.tag = "maillon"
    etree.strip_tags(root, "maillon")
    read = read_untokenised(root, source)
    if not offsets:
        return read.document, {}
    places = Places(read.document.text, read.runs, root)
    return read.document, {name: places.around(offset) for name, offset in offsets.items()}


def write(document: Document, extension: str) -> WrittenFiles | None:
    """None unless it came from an edition, and still has its words."""
    found = _stored(document, CHECKED_ON_ARRIVAL)
    if found is None or not says_the_same(found[0].document, document):
        return None
    read, root = found
    losses = losses_of(document, KEPT, (EDITION,))
    if len(read.document.utterances) != len(document.utterances):
        losses[N_("where utterances were cut or joined")] = 1
    record = record_of(document)
    if document.mentions or record:
        edges = (edge for mention in document.mentions for edge in mention.spans)
        _put_anchors(Places(document.text, read.runs, root), edges)
        _AnchoredStandoff(document, root, losses).write(record)
        etree.indent(root[-1], level=1)
    xml = etree.tostring(root.getroottree(), xml_declaration=True, encoding="UTF-8")
    return WrittenFiles({extension: xml + b"\n"}, losses)


def says_the_same(one: Document, other: Document) -> bool:
    """The same words by the same speakers, however they are cut into utterances."""

    def words(document: Document) -> list[tuple[str | None, str]]:
        said = ((u.speaker, document.text[u.start : u.end]) for u in document.utterances)
        return [(speaker, word) for speaker, text in said for word in text.split()]

    return one.text.split() == other.text.split() and words(one) == words(other)


def _name(offset: int, is_end: bool) -> str:
    return f"{_ANCHOR}{offset}{'.end' if is_end else ''}"


def _put_anchors(places: Places, spans: Iterable[Span]) -> None:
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
