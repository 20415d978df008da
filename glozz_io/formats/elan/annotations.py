"""The tiers of an .eaf file, with each annotation's times."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from glozz_io.disk.safe_xml import Element
from glozz_io.disk.source import Source
from glozz_io.errors import FormatError
from glozz_io.messages import N_
from glozz_io.text.offsets import integer

TYPE = "LINGUISTIC_TYPE_REF"
_ENDS = "TIME_SLOT_REF1", "TIME_SLOT_REF2"


@dataclass(frozen=True)
class Annotation:
    """Its times are in milliseconds. A dependent one has those of its parent."""

    id: str
    value: str
    start: int
    end: int
    parent: str | None


class Annotations:
    """Of one file."""

    def __init__(self, root: Element, source: Source) -> None:
        self._source = source
        self._slots: dict[str | None, int] = {}
        latest = 0
        for slot in root.iterfind("TIME_ORDER/TIME_SLOT"):  # one without a value has the last one's
            value = integer(slot.get("TIME_VALUE"))
            self._slots[slot.get("TIME_SLOT_ID")] = latest = latest if value is None else value
        self._by_id = {e.get("ANNOTATION_ID"): e for e in root.iterfind("TIER/ANNOTATION/*")}
        self._deepest = len(root.findall("TIER"))

    def of(self, tier: Element) -> Iterator[Annotation]:
        for element in tier.iterfind("ANNOTATION/*"):
            if (value := element.find("ANNOTATION_VALUE")) is None:
                raise self._lacks(element, N_("its ANNOTATION_VALUE"))
            name, parent = element.get("ANNOTATION_ID", ""), element.get("ANNOTATION_REF")
            yield Annotation(name, "".join(value.itertext()), *self._times(element), parent)

    def _times(self, element: Element) -> tuple[int, int]:
        aligned: Element | None = element
        for _ in range(self._deepest):
            if aligned is None or aligned.tag != "REF_ANNOTATION":
                break
            aligned = self._by_id.get(aligned.get("ANNOTATION_REF"))
        ends = [] if aligned is None else [aligned.get(end) for end in _ENDS]
        if not ends or not all(end and end in self._slots for end in ends):
            raise self._lacks(element, N_("its times, or the annotation that it depends on"))
        return self._slots[ends[0]], self._slots[ends[1]]

    def _lacks(self, element: Element, part: str) -> FormatError:
        message = N_(
            "an annotation lacks {part}. Open the file in ELAN, and save it again.", part=part
        )
        return self._source.error(element.sourceline, message)
