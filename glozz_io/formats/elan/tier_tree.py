"""An .eaf file's annotations, each with those that depend on it, kept within ELAN's constraints."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import count, groupby, pairwise

from lxml import etree

from glozz_io.disk.safe_xml import Element, xml_safe
from glozz_io.disk.source import Source
from glozz_io.formats.elan.annotations import TYPE, Annotations
from glozz_io.formats.payloads import Unmendable
from glozz_io.formats.speech.tiers import speaker_code
from glozz_io.limits import CHECKED_ON_ARRIVAL
from glozz_io.text.revision import Turn

Times = tuple[int, int]
"""In milliseconds."""
_ENDS = "TIME_SLOT_REF1", "TIME_SLOT_REF2"
_ID, _PREVIOUS = "ANNOTATION_ID", "PREVIOUS_ANNOTATION"


@dataclass(eq=False)
class Cell:
    """An annotation."""

    element: Element
    tier: Element
    times: Times
    parent: Cell | None = None
    children: list[Cell] = field(default_factory=list)

    @property
    def value(self) -> str:
        return self.element.findtext("ANNOTATION_VALUE") or ""

    @value.setter
    def value(self, value: str) -> None:
        self.element.findall("ANNOTATION_VALUE")[0].text = xml_safe(value)

    @property
    def is_aligned(self) -> bool:
        return self.element.tag == "ALIGNABLE_ANNOTATION"

    def lineage(self) -> list[Cell]:
        """It, and then those that it depends on."""
        return [self, *self.parent.lineage()] if self.parent else [self]


def name_of(tier: Element) -> str:
    return tier.get("TIER_ID", "")


def numbers_after(root: Element) -> Iterator[int]:
    """For the ids of new annotations and time slots."""
    taken = " ".join([*root.xpath("//@ANNOTATION_ID"), *root.xpath("//@TIME_SLOT_ID")])
    return count(1 + max(map(int, re.findall("[0-9]{1,9}", taken)), default=0))


class TierTree:
    """`finish` writes what depends on what."""

    def __init__(self, root: Element, speech: list[str]) -> None:
        self._root, self._numbers = root, numbers_after(root)
        self._tiers = {name_of(tier): tier for tier in root.findall("TIER")}
        self.speech = [self._tiers[name] for name in speech if name in self._tiers]
        self._constraints = {
            kind.get("LINGUISTIC_TYPE_ID"): kind.get("CONSTRAINTS")
            for kind in root.iterfind("LINGUISTIC_TYPE")
        }
        self._cells: defaultdict[Element, list[Cell]] = defaultdict(list)
        self._touched: dict[Cell, None] = {}
        self._read_cells()

    def cells_of(self, turn: Turn, times: Times) -> list[Cell]:
        """One, or one for each word."""
        within = [cell for tier in self.speech for cell in self._during(tier, times)]
        whole = [cell for cell in within if (cell.times, cell.value.split()) == (times, turn.words)]
        if whole:
            return [max(whole, key=lambda cell: speaker_code(name_of(cell.tier)) == turn.speaker)]
        words = [cell for cell in within if cell.value.strip() in turn.words]
        if [cell.value.strip() for cell in words] != turn.words:
            raise Unmendable
        return words

    def beside(self, times: Times, own: Element) -> Iterator[Cell]:
        """What is noted at that time, unless it is speech or describes another tier's."""
        others = {self._top(tier) for tier in self.speech} - {self._top(own)}
        for tier in self._tiers.values():
            if tier not in self.speech and self._top(tier) not in others:
                yield from self._during(tier, times)

    def label_of(self, cell: Cell, turn: Turn) -> Cell | None:
        """Where a tier of its own says who speaks, the annotation there."""
        if speaker_code(name_of(cell.tier)) == turn.speaker:
            return None
        found = (own for own in self.beside(cell.times, cell.tier) if own.is_aligned)
        return next((own for own in found if own.value.strip() == turn.speaker), None)

    def relabel(self, label: Cell, times: Times, speaker: str) -> None:
        """The old speaker keeps what is left on either side."""
        for own in [x for x in self._cells[label.tier] if _overlap(x.times, times)]:
            for start, end in ((own.times[0], times[0]), (times[1], own.times[1])):
                if start < end:
                    self.add(own.tier, (start, end)).value = own.value
            self._remove(own)
        self.add(label.tier, times).value = speaker

    def add(self, tier: Element, times: Times) -> Cell:
        above = self._tiers.get(tier.get("PARENT_REF", ""))
        parent = None if above is None else self.add(above, times)
        is_symbolic = parent and self._constraint(tier) not in ("Time_Subdivision", "Included_In")
        element = etree.SubElement(
            etree.SubElement(tier, "ANNOTATION"),
            "REF_ANNOTATION" if is_symbolic else "ALIGNABLE_ANNOTATION",
            ANNOTATION_ID=f"a{next(self._numbers)}",
        )
        etree.SubElement(element, "ANNOTATION_VALUE")
        self._cells[tier].append(cell := Cell(element, tier, (-1, -1)))
        if parent:
            self._attach(cell, parent)
        self.retime(cell, times)
        return cell

    def retime(self, cell: Cell, times: Times) -> None:
        for own in cell.lineage():
            self._set_times(own, times)
            self._touched[own] = None

    def bequeath(self, cell: Cell, heirs: list[Cell]) -> None:
        """What describes it goes to those that now have its words. It stays only if it is one."""
        lineage = cell.lineage()
        for level, own in enumerate(lineage if heirs else ()):
            for child in [child for child in own.children if child not in lineage]:
                heir = cell if cell in heirs else heirs[0]
                if child.is_aligned:
                    heir = min(heirs, key=lambda heir: _distance(child.times, heir.times))
                self._attach(child, (heir.lineage()[level:] or [heir])[0])
        if cell not in heirs:
            self._remove(lineage[-1])

    def give(self, cell: Cell, speaker: str) -> None:
        theirs = (tier for tier in self.speech if speaker_code(name_of(tier)) == speaker)
        tier = next(theirs, None)
        self._move(cell, self._speech_tier_like(cell.tier, speaker) if tier is None else tier)

    def make_room(self, cell: Cell) -> None:
        """No tier may overlap itself, so one who interrupts herself gets a second."""
        for rank in count(2):
            others = (other for other in self._cells[cell.tier] if other is not cell)
            if not any(_overlap(cell.times, other.times) for other in others):
                return
            speaker = speaker_code(name_of(cell.tier))
            self._move(cell, self._speech_tier_like(cell.tier, speaker, f" {rank}"))

    def rename(self, old: str, new: str) -> None:
        """The participant may be the name that she wanted gone."""
        tops = {self._top(tier) for tier in self.speech if speaker_code(name_of(tier)) == old}
        for tier in [tier for tier in self._tiers.values() if self._top(tier) in tops]:
            if tier.get("PARTICIPANT"):
                tier.set("PARTICIPANT", xml_safe(new))
            name = name_of(tier)
            if speaker_code(name) == old:
                tier.set("TIER_ID", self._free(name.removesuffix(old) + new))
                for child in self._root.xpath("TIER[@PARENT_REF=$name]", name=name):
                    child.set("PARENT_REF", name_of(tier))
                self._tiers[name_of(tier)] = self._tiers.pop(name)

    def finish(self, gone: Collection[str]) -> None:
        """`gone` are the speakers who have no turn left. Their empty tiers go."""
        for cell in dict.fromkeys(cell.lineage()[-1] for cell in self._touched):
            self._fit_children(cell)
        for tier, cells in self._cells.items():
            tier[:] = [next(cell.element.iterancestors()) for cell in sorted(cells, key=_start)]
        unused = {self._top(tier) for tier in self.speech if speaker_code(name_of(tier)) in gone}
        unused -= {self._top(tier) for tier, cells in self._cells.items() if cells}
        for tier in [tier for tier in self._tiers.values() if self._top(tier) in unused]:
            self._root.remove(tier)
        self.speech = [tier for tier in self.speech if self._cells[tier]]

    def _read_cells(self) -> None:
        annotations = Annotations(self._root, Source.kept("", CHECKED_ON_ARRIVAL))
        by_id = {}
        for tier in self._tiers.values():
            for element, found in zip(
                tier.iterfind("ANNOTATION/*"), annotations.of(tier), strict=True
            ):
                by_id[found.id] = Cell(element, tier, (found.start, found.end))
                self._cells[tier].append(by_id[found.id])
            self._cells[tier].sort(key=_start)
        following = {cell.element.get(_PREVIOUS): cell for cell in by_id.values()}
        in_order = []
        for first in (cell for cell in by_id.values() if not cell.element.get(_PREVIOUS)):
            in_order.append(first)
            while later := following.pop(in_order[-1].element.get(_ID, ""), None):
                in_order.append(later)
        for cell in dict.fromkeys([*in_order, *by_id.values()]):
            above = self._tiers.get(cell.tier.get("PARENT_REF", ""))
            cell.parent = by_id.get(cell.element.get("ANNOTATION_REF", ""))
            if cell.is_aligned and above is not None:
                cell.parent = next(self._during(above, cell.times), None)
            if cell.parent:
                cell.parent.children.append(cell)

    def _during(self, tier: Element, times: Times) -> Iterator[Cell]:
        """Before any change, when each tier is still in order."""
        cells = self._cells[tier]
        first = max(0, bisect_right(cells, times[0] - 1, key=_start) - 1)
        for cell in cells[first : bisect_right(cells, times[1], key=_start)]:
            if (
                _overlap(cell.times, times)
                or _holds(times, cell.times)
                or _holds(cell.times, times)
            ):
                yield cell

    def _move(self, cell: Cell, tier: Element) -> None:
        """With all that it depends on, and all that depends on those."""
        for own in cell.lineage():
            above = self._tiers.get(tier.get("PARENT_REF", ""))
            if (above is None) != (own.parent is None):
                raise Unmendable
            self._put(own, tier)
            tier = tier if above is None else above
        for own in cell.lineage():
            for child in list(own.children):
                self._attach(child, own)

    def _attach(self, cell: Cell, parent: Cell) -> None:
        if cell.parent is not parent:
            if cell.parent:
                cell.parent.children.remove(cell)
            cell.parent = parent
            parent.children.append(cell)
        self._touched[parent] = None
        if cell.tier.get("PARENT_REF") != name_of(parent.tier):
            self._put(cell, self._counterpart(cell.tier, parent.tier))
            for child in list(cell.children):
                self._attach(child, cell)

    def _put(self, cell: Cell, tier: Element) -> None:
        self._cells[cell.tier].remove(cell)
        self._cells[tier].append(cell)
        cell.tier = tier

    def _remove(self, cell: Cell) -> None:
        for child in list(cell.children):
            self._remove(child)
        self._cells[cell.tier].remove(cell)
        self._touched.pop(cell, None)
        if cell.parent:
            cell.parent.children.remove(cell)

    def _fit_children(self, parent: Cell) -> None:
        for tier, own in groupby(sorted(parent.children, key=_by_tier), key=lambda x: x.tier):
            cells, constraint = list(own), self._constraint(tier)
            if cells[0].is_aligned:
                self._fit_in_time(parent, cells, fills=constraint == "Time_Subdivision")
            else:
                is_one = constraint != "Symbolic_Subdivision"
                self._fit_in_order(parent, [self._fused(cells)] if is_one else cells)
        for child in parent.children:
            self._fit_children(child)

    def _fused(self, cells: list[Cell]) -> Cell:
        """Two turns have become one, and so do their translations."""
        first, *others = cells
        for cell in others:
            first.value = f"{first.value} {cell.value}".strip()
            for child in list(cell.children):
                self._attach(child, first)
            self._remove(cell)
        return first

    def _fit_in_order(self, parent: Cell, cells: list[Cell]) -> None:
        for cell in cells:
            cell.times = parent.times
            cell.element.set("ANNOTATION_REF", parent.element.get(_ID, ""))
            cell.element.attrib.pop(_PREVIOUS, "")
            self._put(cell, cell.tier)
        for before, cell in pairwise(cells):
            cell.element.set(_PREVIOUS, before.element.get(_ID, ""))

    def _fit_in_time(self, parent: Cell, cells: list[Cell], fills: bool) -> None:
        """They keep their times, unless those no longer follow each other inside their parent."""
        timed = next(own for own in parent.lineage() if own.is_aligned)
        start, end = timed.times
        edges = [start, *[edge for cell in cells for edge in cell.times][1:-1], end]
        if edges != sorted(edges):
            cuts = [start + (end - start) * rank // len(cells) for rank in range(len(cells) + 1)]
            for cell, times in zip(cells, pairwise(cuts), strict=True):
                self._set_times(cell, times)
        if fills or not start <= cells[0].times[0] < end:
            cells[0].element.set(_ENDS[0], timed.element.get(_ENDS[0], ""))
            cells[0].times = start, cells[0].times[1]
        if fills or not start < cells[-1].times[1] <= end:
            cells[-1].element.set(_ENDS[1], timed.element.get(_ENDS[1], ""))
            cells[-1].times = cells[-1].times[0], end
        for before, cell in pairwise(cells if fills else ()):
            before.element.set(_ENDS[1], cell.element.get(_ENDS[0], ""))

    def _set_times(self, cell: Cell, times: Times) -> None:
        for end, old, new in zip(_ENDS, cell.times, times, strict=True):
            if cell.is_aligned and old != new:
                cell.element.set(end, self._new_slot(new))
        cell.times = times

    def _speech_tier_like(self, model: Element, speaker: str, rank: str = "") -> Element:
        tier = self._tier_like(model, speaker, rank)
        self.speech += [] if tier in self.speech else [tier]
        return tier

    def _tier_like(self, model: Element, speaker: str, rank: str) -> Element:
        """Readers take two tiers of one participant for rivals, so a second one names none."""
        stem, at, _ = name_of(model).partition("@")
        above = self._tiers.get(model.get("PARENT_REF", ""))
        is_a_code = not at and model in self.speech and not rank
        name = speaker if is_a_code else f"{stem.rstrip(' 0123456789') or stem}{rank}@{speaker}"
        if rank and name in self._tiers:
            return self._tiers[name]
        parent = None if above is None else self._tier_like(above, speaker, rank)
        if name in self._tiers:
            name = f"{name if at else stem} bis@{speaker}"
        return self._new_tier(model, name, parent, "" if rank else speaker)

    def _counterpart(self, model: Element, parent: Element) -> Element:
        """The tier that is to this parent what the model is to its own."""
        stem = _stem(model, self._tiers[model.get("PARENT_REF", "")])
        for tier in self._tiers.values():
            is_a_child = tier.get("PARENT_REF") == name_of(parent)
            if is_a_child and (tier.get(TYPE), _stem(tier, parent)) == (model.get(TYPE), stem):
                return tier
        name = f"{stem}@{speaker_code(name_of(parent))}"
        return self._new_tier(model, name, parent, parent.get("PARTICIPANT", ""))

    def _new_tier(self, model: Element, name: str, parent: Element | None, who: str) -> Element:
        tier = etree.Element("TIER", dict(model.items()), TIER_ID=self._free(name))
        if parent is not None:
            tier.set("PARENT_REF", name_of(parent))
        if tier.attrib.pop("PARTICIPANT", "") and who:
            tier.set("PARTICIPANT", xml_safe(who))
        self._root.findall("TIER")[-1].addnext(tier)
        self._tiers[name_of(tier)] = tier
        return tier

    def _new_slot(self, time: int) -> str:
        name, order = f"ts{next(self._numbers)}", self._root.findall("TIME_ORDER")[0]
        etree.SubElement(order, "TIME_SLOT", TIME_SLOT_ID=name, TIME_VALUE=str(time))
        return name

    def _free(self, name: str) -> str:
        name = xml_safe(name)
        return self._free(f"+{name}") if name in self._tiers else name

    def _constraint(self, tier: Element) -> str:
        return self._constraints.get(tier.get(TYPE)) or ""

    def _top(self, tier: Element) -> Element:
        for _ in self._tiers:  # a broken file may go round in a circle
            if (above := self._tiers.get(tier.get("PARENT_REF", ""))) is None:
                break
            tier = above
        return tier


def _stem(tier: Element, parent: Element) -> str:
    """Its name, without whose it is."""
    code = re.escape(speaker_code(name_of(parent)))
    stem = re.sub(rf"(?<![^\W_]){code}(?![^\W_])", "", name_of(tier).partition("@")[0])
    return stem.strip(" -_") or tier.get(TYPE, "")


def _start(cell: Cell) -> int:
    return cell.times[0]


def _by_tier(cell: Cell) -> tuple[str, int]:
    return name_of(cell.tier), cell.times[0] if cell.is_aligned else 0


def _overlap(one: Times, other: Times) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _holds(outer: Times, inner: Times) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _distance(one: Times, other: Times) -> float:
    middle = sum(one) / 2
    return max(other[0] - middle, middle - other[1], 0)
