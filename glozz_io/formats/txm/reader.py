"""Reading TXM's two files: the words in `name.xml`, and the annotations in `name-urs.xml`."""

from __future__ import annotations

from glozz_io.document import Document, unannotated
from glozz_io.files.partners import URS_SUFFIX, is_urs, txm_partner
from glozz_io.files.source import Source
from glozz_io.formats.building import AnnotationBuilder
from glozz_io.formats.tei.urs import Standoff, attribute, read_text


def read(source: Source) -> list[Document]:
    partner = txm_partner(source.path) if source.path else None
    text, urs = source, source.open_partner(partner) if partner else None
    if (source.path and is_urs(source.path)) or "annotationGrp" in source.head:
        if urs is None:
            name = source.stem.removesuffix(URS_SUFFIX)
            raise source.error(None, f"its partner file {name}.xml is missing. Put it beside it.")
        text, urs = urs, source
    document, words = read_text(text.xml(), text, spaced_by_form=True)
    if urs is None:
        source.warn(None, f"its partner file {source.stem}-urs.xml is missing; read as unannotated")
        document.annotated = unannotated()
        return [document]
    root = urs.xml()
    standoff = Standoff(AnnotationBuilder(document, urs), words)
    standoff.read_structures(root.iter("{*}fs"))
    groups = root.iter("{*}annotationGrp")
    for group in sorted(groups, key=lambda group: attribute(group, "type") != "Unit"):
        kind, name = attribute(group, "type"), (attribute(group, "subtype") or "").upper()
        for item in group.iterchildren("*"):
            if (kind, name) == ("Unit", "MENTION"):
                standoff.read_mention(item)
            elif kind == "Schema" and name in ("CHAINE", "CHAÎNE", "CHAIN"):
                standoff.read_chain(item)
            elif kind == "Relation":
                standoff.read_relation(item, name)
            else:
                urs.warn(
                    group.sourceline, f'the {kind} group "{name}" is not coreference; left out'
                )
                break
    return [standoff.builder.finish()]
