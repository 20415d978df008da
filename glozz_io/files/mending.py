"""A document keeps its original's markup when its words, speakers or turns change.

The markup is mended at once, so no file ever holds a word that was masked. What cannot be mended
is left out.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from lxml import etree

from glozz_io.disk.safe_xml import Element, serialise
from glozz_io.disk.source import Source
from glozz_io.document import Document
from glozz_io.editing.draft import Edited
from glozz_io.errors import FormatError
from glozz_io.formats.elan import mending as elan_mending
from glozz_io.formats.elan import writer as elan_writer
from glozz_io.formats.glozz import mending as glozz_mending
from glozz_io.formats.omissions import OUTDATED, described_source
from glozz_io.formats.payloads import Unmendable
from glozz_io.formats.tei import edition, edition_mending
from glozz_io.formats.tei import mending as tei_mending
from glozz_io.formats.tei import writer as tei_writer
from glozz_io.formats.tei.urs import read_text
from glozz_io.privacy.blind import blind_mark
from glozz_io.privacy.seal import digest, fits_seal, without_old_words


def keeping_markup(before: Document, edited: Edited) -> Edited:
    """For an edit of that document's text. A result that has markup of its own keeps that."""
    after = edited.document
    if after.source != blind_mark(after):
        return edited
    source = _mended_source(before, after)
    if not source and any(described_source(*part) for part in before.source.items()):
        source = {OUTDATED: {}}
    return replace(edited, document=replace(after, source=after.source | source))


def fitting_its_words(document: Document) -> Document:
    """The document itself, unless somebody has edited its words or speakers by hand."""
    if document.seal is None or fits_seal(document):
        return document
    cleaned, stored = without_old_words(document), _stored(document)
    # Where the markup was edited too, it no longer shows which words have gone.
    if stored is None or digest(stored) != document.seal.sha256 or _has_slipped(cleaned):
        return cleaned
    source = _mended_source(replace(stored, source=document.source), cleaned)
    return replace(cleaned, source=cleaned.source | source)


def _stored(document: Document) -> Document | None:
    found = elan_writer.stored_file(document) or tei_writer.stored_file(document)
    found = found or edition.stored_file(document)
    return found[0] if found else glozz_mending.stored_text(document)


def _has_slipped(document: Document) -> bool:
    """Whether its turns no longer lie on its lines, as when letters were added to a JSON's text."""
    lines = [line.strip() for line in document.text.split("\n")]
    return lines != [document.text[turn.start : turn.end] for turn in document.utterances]


def _mended_source(before: Document, after: Document) -> dict[str, Any]:
    try:
        if found := elan_writer.stored_file(before):
            return _mended_elan(before.source["eaf"], *found, after)
        if found := tei_writer.stored_file(before):
            return _mended_tei(before.source["tei"], *found, after)
        if found := edition.stored_file(before):
            edition_mending.mend(found[1], after)
            return edition.source_of(found[1])
        if before.source.keys() & {"markup", "glozz"}:
            return glozz_mending.mended_source(before, after)
    except (Unmendable, FormatError):
        pass
    return {}


def _mended_elan(
    payload: dict[str, Any], stored: Document, root: Element, document: Document
) -> dict[str, Any]:
    tiers = list(payload["tiers"])
    emptied = payload.get("emptied", 0) + elan_mending.mend(root, tiers, stored, document)
    xml = serialise(root, pretty=False).decode()
    source = {"eaf": {"xml": xml, "tiers": tiers, "emptied": emptied}}
    if (own := elan_writer.own_tree(replace(document, source=source))) is None:
        raise Unmendable
    if any(
        x.speaker not in (None, y.speaker) for x, y in zip(document.utterances, own[2], strict=True)
    ):
        raise Unmendable
    return source


def _mended_tei(
    payload: dict[str, Any], stored: Document, root: Element, document: Document
) -> dict[str, Any]:
    tei_mending.mend(root, stored, document)
    said = read_text(root, Source.kept(document.id))[0]
    if tei_mending.tokenised_turns(said)[0] != tei_mending.tokenised_turns(document)[0]:
        raise Unmendable
    return {"tei": payload | {"skeleton": etree.tostring(root, encoding="unicode")}}
