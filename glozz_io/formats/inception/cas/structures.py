"""UIMA's CAS: a text, and annotations by type. XMI, CAS JSON and TSV 3 are all read into it.

Its files count UTF-16 units. Those stop here: an `Annotation` counts code points.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import Any, Protocol

from glozz_io.document import Span
from glozz_io.errors import FormatError, place
from glozz_io.limits import Limits
from glozz_io.messages import N_
from glozz_io.text.offsets import Utf16, integer

XMI = "http://www.omg.org/XMI"
ID = f"{{{XMI}}}id"
SOFA = "uima.cas.Sofa"
"""The type that holds the text."""
DKPRO = "de.tudarmstadt.ukp.dkpro.core.api."
TOKEN = DKPRO + "segmentation.type.Token"
SENTENCE = DKPRO + "segmentation.type.Sentence"
SOURCE, TARGET = "Governor", "Dependent"


class Structure(Protocol):
    """A feature structure as its file has it. An XML element is one."""

    @property
    def sourceline(self) -> Any: ...

    def get(self, key: str, /) -> str | None: ...

    def items(self) -> Iterable[tuple[str, str]]: ...


@dataclass(slots=True)
class PlainStructure:
    """A `Structure` from a file that is not XML. Its values are spelt as in XMI."""

    values: dict[str, str] = field(default_factory=dict)
    sourceline: int | None = None

    def get(self, key: str, /) -> str | None:
        return self.values.get(key)

    def items(self) -> Iterable[tuple[str, str]]:
        return self.values.items()


@dataclass(slots=True)
class Annotation:
    """A structure whose offsets have been checked. A reference is the id of its target."""

    id: str
    type: str
    span: Span
    features: Mapping[str, str]
    line: int | None


class Cas:
    """Annotations are made only for the types that are asked for, since most never are."""

    def __init__(
        self, name: str, structures: Mapping[str, Sequence[Structure]], limits: Limits
    ) -> None:
        self.name, self._structures = name, structures
        sofas = structures.get(SOFA)
        if not sofas:
            raise FormatError(
                N_("{name}: there is no cas:Sofa, hence no text. Is this a UIMA CAS?", name=name)
            )
        sofa = next((s for s in sofas if s.get("sofaID") == "_InitialView"), sofas[0])
        self._sofa = sofa.get(ID) if len(sofas) > 1 else None
        self.text = sofa.get("sofaString") or ""
        limits.check_words(name, self.text)
        self.units = Utf16(self.text)
        self._features: dict[str, list[str]] = {}
        self._selected: dict[str, list[Annotation]] = {}
        self._by_id: dict[str | None, tuple[str, Structure]] | None = None

    @property
    def types(self) -> list[str]:
        return [name for name in self._structures if not name.startswith("uima.")]

    def feature_names(self, type_name: str) -> list[str]:
        if type_name not in self._features:
            found = self._structures.get(type_name, ())
            names = {name: None for structure in found for name, _ in structure.items()}
            self._features[type_name] = [n for n in names if n not in (ID, "sofa", "begin", "end")]
        return self._features[type_name]

    def select(self, type_name: str) -> list[Annotation]:
        """By start, then longest first."""
        if type_name not in self._selected:
            found = [
                self._annotation(type_name, structure)
                for structure in self._structures.get(type_name, ())
                if self._sofa is None or structure.get("sofa") in (None, self._sofa)
            ]
            self._selected[type_name] = sorted(found, key=lambda a: (a.span[0], -a.span[1]))
        return self._selected[type_name]

    def get(self, identifier: str | None) -> Annotation | None:
        """What a feature points at, whether or not it is indexed."""
        if self._by_id is None:
            self._by_id = {
                structure.get(ID): (name, structure)
                for name, found in self._structures.items()
                for structure in found
            }
        found = None if identifier in (None, "0") else self._by_id.get(identifier)
        return found and self._annotation(*found)

    def amended(self, type_name: str, values: Mapping[Span, Mapping[str, str]]) -> Cas:
        """A copy in which each span has an annotation with these values: its own, or a new one."""
        missing = dict(values)
        structures: list[Structure] = []
        for structure in self._structures.get(type_name, ()):
            if own := missing.pop(self._annotation(type_name, structure).span, None):
                structure = PlainStructure({**dict(structure.items()), **own}, structure.sourceline)
            structures.append(structure)
        for span, own in missing.items():
            begin, end = (str(self.units.to_units(point)) for point in span)
            place = {ID: f"new{begin}-{end}", "begin": begin, "end": end}
            structures.append(PlainStructure({**place, **own}))
        cas = copy(self)
        cas._structures = {**self._structures, type_name: structures}
        cas._features, cas._selected, cas._by_id = {}, {}, None
        return cas

    def _annotation(self, type_name: str, structure: Structure) -> Annotation:
        features, line = dict(structure.items()), structure.sourceline
        begin, end = integer(features.get("begin", "0")), integer(features.get("end", "0"))
        if begin is None or end is None or not begin <= end <= self.units.length:
            raise FormatError(
                N_(
                    "{place}: a {kind} runs from {start} to {end}, but the text has "
                    "{length} characters. Export the document again.",
                    place=place(self.name, line),
                    kind=type_name.rpartition(".")[2],
                    start=features.get("begin"),
                    end=features.get("end"),
                    length=self.units.length,
                )
            )
        span = self.units.to_points(begin), self.units.to_points(end)
        return Annotation(features.get(ID, ""), type_name, span, features, line)
