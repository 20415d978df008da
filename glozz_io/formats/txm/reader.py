"""Reading TXM's two files: the words in `name.xml`, and the annotations in `name-urs.xml`."""

from __future__ import annotations

from pathlib import Path

from glozz_io.disk.archive import Archive
from glozz_io.disk.partners import URS_SUFFIX, is_urs, txm_partner
from glozz_io.disk.source import Source
from glozz_io.document import Document, unannotated
from glozz_io.formats.building import AnnotationBuilder
from glozz_io.formats.tei.urs import Standoff, attribute, read_text
from glozz_io.formats.work.record import UNIT, take_record
from glozz_io.messages import N_


def read(source: Source) -> list[Document]:
    if source.data.startswith(b"PK"):
        return _read_archive(Archive(source))
    partner = txm_partner(source.path) if source.path else None
    text, urs = source, source.open_partner(partner) if partner else None
    if (source.path and is_urs(source.path)) or "annotationGrp" in source.head:
        if urs is None:
            raise _lacks_text(source)
        text, urs = urs, source
    return [_read_pair(text, urs)]


def _read_archive(archive: Archive) -> list[Document]:
    files = {path.name.lower(): path for path in archive.paths if path.suffix.lower() == ".xml"}
    documents = []
    for name, path in sorted(files.items()):
        if is_urs(Path(name)):
            if not (text := files.get(name.replace(f"{URS_SUFFIX}.xml", ".xml"))):
                raise _lacks_text(archive.open(path))
            documents.append(_read_pair(archive.open(text), archive.open(path)))
    if not documents:
        raise archive.source.error(
            None, N_("holds no name-urs.xml file. Export it again from TXM.")
        )
    return documents


def _lacks_text(urs: Source) -> Exception:
    name = urs.stem.removesuffix(URS_SUFFIX)
    return urs.error(
        None, N_("its partner file {name}.xml is missing. Put it beside it.", name=name)
    )


def _read_pair(text: Source, urs: Source | None) -> Document:
    document, words = read_text(text.xml(), text, spaced_by_form=True)
    if not words:
        raise text.error(None, N_("has no <w> elements. Export it again from TXM."))
    if len(words) == len(document.tokens):
        document.source["txm"] = {"words": list(words)}
    if urs is None:
        text.warn(
            None,
            N_("its partner file {stem}-urs.xml is missing; read as unannotated", stem=text.stem),
        )
        document.annotated = unannotated()
        return document
    root = urs.xml()
    standoff = Standoff(AnnotationBuilder(document, urs), words)
    standoff.read_structures(root.iter("{*}fs"))
    groups = root.iter("{*}annotationGrp")
    units = [name.upper() for name in urs.options.mention_types] or ["MENTION", "MAILLON"]
    for group in sorted(groups, key=lambda group: attribute(group, "type") != "Unit"):
        kind, name = attribute(group, "type"), (attribute(group, "subtype") or "").upper()
        for item in group.iterchildren("*"):
            if kind == "Unit" and name in units:
                standoff.read_mention(item)
            elif kind == "Schema" and name in ("CHAINE", "CHAÎNE", "CHAIN"):
                standoff.read_chain(item)
            elif kind == "Relation":
                standoff.read_relation(item, name)
            elif name != UNIT:
                message = N_(
                    'the {kind} group "{name}" is left out. --mention-type names the units',
                    kind=kind,
                    name=name,
                )
                urs.leave_out(group.sourceline, message)
                break
    standoff.builder.chain_by_referent()
    if not standoff.builder.finish().mentions:
        document.annotated = unannotated()
    # TXM gives its units new ids when it saves them, so the record is known by its names.
    features = (pair for values in standoff.structures.values() for pair in values.items())
    take_record(document, dict(features), text)
    return document
