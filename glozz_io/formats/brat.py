"""Reading brat's pair: the text in `name.txt`, and the annotations in `name.ann`."""

from __future__ import annotations

import re

from glozz_io.disk.partners import brat_partner
from glozz_io.disk.source import Source
from glozz_io.document import Document, Mention, Span, join_touching, unannotated
from glozz_io.formats.building import AnnotationBuilder
from glozz_io.formats.free_relations import BRIDGING, FreeRelations
from glozz_io.messages import N_
from glozz_io.text.segmentation import segmented, trim

_SPAN = re.compile(r"(T\S+)\t(\S+) ((?:[0-9]{1,9} [0-9]{1,9};?)+)\t(.*)")
_RELATION = re.compile(r"(R\S+)\t(\S+) [^\s:]+:(\S+) [^\s:]+:(\S+)\s*")
_EQUIVALENCE = re.compile(r"\*\t(\S+) (.+)")
_ATTRIBUTE = re.compile(r"[AM]\S*\t(\S+) (\S+)(?: (.+))?")


def read(source: Source) -> list[Document]:
    if not (partner := source.path and brat_partner(source.path)):
        missing = source.stem + (".txt" if source.suffix == ".ann" else ".ann")
        raise source.error(
            None, N_("its partner file {missing} is missing. Put it beside it.", missing=missing)
        )
    other = source.open_partner(partner)
    ann, txt = (source, other) if source.suffix == ".ann" else (other, source)
    txt.options.limits.check_words(txt.name, txt.text)
    builder = AnnotationBuilder(segmented(txt.stem, txt.text), ann)
    lines = [(number, line) for number, line in enumerate(ann.lines(), 1) if line.strip()]
    relations = FreeRelations(ann)
    for number, line in sorted(lines, key=lambda pair: pair[1][0] != "T"):
        if found := _SPAN.fullmatch(line):
            if spans := _spans(found, txt, ann, number):
                builder.add_mention(Mention(found[1], spans, found[2]), number)
        elif found := _RELATION.fullmatch(line):
            relations.add(builder, found[1], found[2], (found[3], found[4]), number)
        elif (found := _EQUIVALENCE.fullmatch(line)) and not BRIDGING.search(found[1]):
            builder.add_chain(found[2].split(), found[1], number)
        elif (found := _ATTRIBUTE.fullmatch(line.rstrip())) and found[2] in builder.mentions:
            builder.mentions[found[2]].features[found[1]] = found[3] or "YES"
        elif line[0] in "TR":
            raise ann.error(number, N_("is not as brat writes a span or a relation. Fix the line."))
        else:
            ann.leave_out(
                number,
                N_('"{name}" is no mention, link or feature; left out', name=line.split()[0]),
            )
    relations.report()
    if not (document := builder.finish()).mentions:
        document.annotated = unannotated()
    return [document]


def _spans(found: re.Match[str], txt: Source, ann: Source, line: int) -> list[Span]:
    edges = list(map(int, re.findall("[0-9]+", found[3])))
    pieces = list(zip(edges[::2], edges[1::2], strict=False))
    if (said := " ".join(txt.text[a:b] for a, b in pieces)).split() != found[4].split():
        raise ann.error(
            line,
            N_(
                '{found} should be "{quoted}", but {name} has "{said}" there. It was '
                "edited, or saved with other line ends or accents. Use the copy that brat had.",
                found=found[1],
                quoted=found[4][:40],
                name=txt.name,
                said=said[:40],
            ),
        )
    spans = [trim(txt.text, *piece) for piece in pieces if txt.text[slice(*piece)].strip()]
    if not spans:
        ann.warn(line, N_('"{found}" is empty; it is left out', found=found[1]))
    return join_touching(txt.text, spans)
