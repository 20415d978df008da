"""Relations whose types an annotator has named freely, as in brat, doccano and Prodigy."""

from __future__ import annotations

import re

from glozz_io.disk.source import Source
from glozz_io.document import Relation
from glozz_io.formats.building import AnnotationBuilder
from glozz_io.messages import N_

_SAME = re.compile(
    "co.?r[eé]f|^r[eé]f[eéè]r|anaph|same|m[eê]me|ident|equiv|alias|ant[eé]c|direct|cha[iî]n",
    re.IGNORECASE,
)
BRIDGING = re.compile("assoc|bridg|split|part", re.IGNORECASE)


class FreeRelations:
    """Those of one file. Only a type that says coreference joins chains."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._unjoined: set[str] = set()

    def add(
        self,
        builder: AnnotationBuilder,
        name: str,
        kind: str,
        ends: tuple[str, str],
        line: int | None,
    ) -> None:
        if _SAME.search(kind) and not BRIDGING.search(kind):
            kind = "COREFERENCE"
            source, target = map(builder.mentions.get, ends)
            ends = ends[::-1] if source and target and source.start < target.start else ends
        elif not BRIDGING.search(kind):
            self._unjoined.add(kind)
        builder.add_relation(Relation(name, kind, *ends), line)

    def report(self) -> None:
        if types := ", ".join(sorted(self._unjoined)):
            self._source.warn(None, N_("relations of type {types} join no chains", types=types))
