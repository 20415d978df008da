"""Reading ANCOR's TEI-URS, in both layouts."""

from __future__ import annotations

from typing import Any

from lxml import etree

from glozz_io.disk.safe_xml import Element, local_name
from glozz_io.disk.source import Source
from glozz_io.document import Coverage, Document, Span, unannotated
from glozz_io.formats.building import AnnotationBuilder
from glozz_io.formats.tei import edition
from glozz_io.formats.tei.edition_text import Reading
from glozz_io.formats.tei.p5 import is_as_typed, read_as_typed
from glozz_io.formats.tei.untokenised import is_untokenised, loose_text
from glozz_io.formats.tei.urs import ID_PREFIX, Standoff, attribute, identifier, pointers, read_text
from glozz_io.formats.work.record import UNIT, take_record
from glozz_io.messages import N_


def read(source: Source) -> list[Document]:
    root = source.xml(blanks=False)
    if local_name(root) == "teiCorpus":
        message = N_("is a <teiCorpus>. Save each of its <TEI> elements in a file of its own.")
        raise source.error(None, message)
    body = root.find("{*}text")
    as_typed = body is not None and is_as_typed(body)
    if body is not None and not as_typed:
        reading = Reading(body)
        loose = list(loose_text(body, reading))
        if is_untokenised(reading, loose) and "".join(body.itertext()).strip():
            return [_read_untokenised(source, reading.is_spoken)]
        if loose:
            example = loose[0].strip()[:30]
            source.leave_out(
                None,
                N_('text outside <w> elements is left out, such as "{example}"', example=example),
            )
    root = source.xml() if as_typed else root
    document, words = (read_as_typed if as_typed else read_text)(root, source)
    holders = root.findall("{*}standOff")
    standoff, symbols, groups, foreign = _read_standoff(holders, document, words, source)
    if as_typed and not foreign:
        return [document]
    _keep_only(holders, groups, foreign, standoff.structures.keys() - standoff.used)
    payload: dict[str, Any] = {
        "skeleton": etree.tostring(root, encoding="unicode"),
        "symbols": symbols,
        "listed": standoff.listed,
        "chain_ids": standoff.chain_ids,
        "ids": {ours: name for name, ours in standoff.names.items() if not ID_PREFIX.match(name)},
    }
    document.source["tei"] = payload
    return [document]


def _read_untokenised(source: Source, is_spoken: bool) -> Document:
    root = source.xml()
    document, anchors = edition.take_anchors(root, source)
    ours = [holder for holder in root.findall("{*}standOff") if _is_ours(holder, anchors)]
    if ours:
        document.annotated = Coverage()
        _read_standoff(ours, document, anchors, source)
    for holder in ours:
        holder.clear()
    _remove(ours)
    others = "*[local-name()='standOff'] | *[local-name()='text']//*[local-name()='rs' or @corresp]"
    if root.xpath(others):
        source.leave_out(None, N_("its <rs>, @corresp or stand-off annotations are left out"))
    if is_spoken:
        document.source["tei"] = {}  # its header and markup are not kept, and writers say so
    else:
        document.source |= edition.source_of(root)
    return document


def _is_ours(holder: Element, anchors: dict[str, Span]) -> bool:
    starts = (start for span in holder.iter("{*}span") for start in pointers(span, "from"))
    return holder.get("type") == "coreference" and all(start in anchors for start in starts)


def _read_standoff(
    holders: list[Element], document: Document, words: dict[str, Span], source: Source
) -> tuple[Standoff, dict[str, list[str]], list[Element], list[Element]]:
    """Also returns which features are symbols, the groups, and those that are no coreference."""
    standoff = Standoff(AnnotationBuilder(document, source), words)
    symbols: dict[str, list[str]] = {}
    for holder in holders:
        standoff.read_structures(holder.iter("{*}fs"))
        for symbol in holder.iter("{*}symbol"):
            for feature in symbol.iterancestors("{*}f"):
                owner = identifier(next(feature.iterancestors(), feature)).removesuffix("-fs")
                symbols.setdefault(owner, []).append(attribute(feature, "name") or "")
    groups = [g for tag in ("spanGrp", "linkGrp") for h in holders for g in h.iter("{*}" + tag)]
    foreign = [group for group in groups if not _read_group(group, standoff)]
    standoff.builder.finish()
    if len(foreign) == len(groups):
        document.annotated = unannotated()
    take_record(document, standoff.structures.pop(UNIT, {}), source)
    for group in foreign:
        kind = attribute(group, "subtype") or attribute(group, "type")
        source.note(
            N_('the group "{kind}" is not coreference, so only TEI output keeps it', kind=kind)
        )
    return standoff, symbols, groups, foreign


def _read_group(group: Element, standoff: Standoff) -> bool:
    """Returns whether the group is one that a Document can hold."""
    kind = attribute(group, "subtype") or ""
    if local_name(group) == "spanGrp":
        if not kind.startswith(("mention", "expletive")):
            return False
        for span in group.iter("{*}span"):
            standoff.read_mention(span, referring=kind.startswith("mention"))
    elif kind == "chain":
        for link in group.iter("{*}link"):
            standoff.read_chain(link)
    elif kind in ("coreference", "associative_anaphora"):
        for link in group.iter("{*}link"):
            standoff.read_relation(link, kind)
    else:
        return False
    return True


def _keep_only(
    holders: list[Element], groups: list[Element], foreign: list[Element], unused: set[str]
) -> None:
    """Take out of the tree what the Document now holds, so that nothing is stored twice."""
    ours = [group for group in groups if group not in foreign]
    for group in ours:
        group.clear(keep_tail=True)  # lxml takes quadratic time to detach a full one
    if not foreign and not unused:
        for holder in holders:
            etree.strip_elements(holder, "{*}spanGrp", "{*}linkGrp", "{*}fs")
    else:
        unneeded = [fs for h in holders for fs in h.iter("{*}fs") if identifier(fs) not in unused]
        _remove([*ours, *unneeded])
    _remove([d for h in holders for d in h.iter("{*}div") if not len(d) and not d.text])


def _remove(elements: list[Element]) -> None:
    for element in elements:
        if (parent := element.getparent()) is not None:
            parent.remove(element)
