"""Reading ANCOR's TEI-URS, in both layouts."""

from __future__ import annotations

from typing import Any

from lxml import etree

from glozz_io.disk.safe_xml import Element, local_name
from glozz_io.disk.source import Source
from glozz_io.document import Document, unannotated
from glozz_io.formats.building import AnnotationBuilder
from glozz_io.formats.tei.p5 import is_as_typed, read_as_typed
from glozz_io.formats.tei.untokenised import is_untokenised, loose_text, read_untokenised
from glozz_io.formats.tei.urs import ID_PREFIX, Standoff, attribute, identifier, read_text
from glozz_io.formats.work.record import UNIT, take_record


def read(source: Source) -> list[Document]:
    root = source.xml(blanks=False)
    body = root.find("{*}text")
    as_typed = body is not None and is_as_typed(body)
    loose = [] if body is None or as_typed else list(loose_text(body))
    if as_typed:
        root = source.xml()
    elif body is not None and is_untokenised(body, loose) and "".join(body.itertext()).strip():
        return [read_untokenised(root := source.xml(), root.findall("{*}text")[0], source)]
    if loose:
        example = loose[0].strip()[:30]
        source.leave_out(None, f'text outside <w> elements is left out, such as "{example}"')
    document, words = (read_as_typed if as_typed else read_text)(root, source)
    standoff = Standoff(AnnotationBuilder(document, source), words)
    holders = root.findall("{*}standOff")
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
        source.note(f'the group "{kind}" is not coreference, so only TEI output keeps it')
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
