"""Giving an .eaf file's own tree the words, speakers and turns that its document now has."""

from __future__ import annotations

import re
from collections import defaultdict
from itertools import accumulate, groupby, pairwise

from glozz_io.disk.safe_xml import Element
from glozz_io.document import Document
from glozz_io.formats.elan.tier_tree import Cell, TierTree, Times, name_of
from glozz_io.formats.old_words import OldWords
from glozz_io.formats.payloads import Unmendable
from glozz_io.formats.speech.tiers import speaker_code
from glozz_io.text.revision import Revision, Turn, spaced_turns

_STRUCTURAL = set(
    "ANNOTATION_ID ANNOTATION_REF PREVIOUS_ANNOTATION TIME_SLOT_ID TIME_SLOT_REF1 TIME_SLOT_REF2 "
    "TIME_VALUE TIME_UNITS TIME_ORIGIN TIME_ALIGNABLE GRAPHIC_REFERENCES CONSTRAINTS STEREOTYPE "
    "DATE FORMAT VERSION MIME_TYPE NAME noNamespaceSchemaLocation".split()
)
_RETELLS = re.compile(
    r"(?<![a-z])(pho|syl|pron|ipa|api\b|sampa|mor|mb\b|tra[dn]s?l|trad|ft\b|en\b|eng|glos|ge\b)",
    re.IGNORECASE,
)
"""In the name or type of a tier that says the words again, as sounds or in another language."""
_PHONETIC = re.compile(r"[\u0250-\u02af]|\w[@~]|[@~]\w")


def mend(root: Element, tiers: list[str], stored: Document, document: Document) -> int:
    """`tiers`, those of speech, is brought up to date. Returns how many values it emptied."""
    tree = TierTree(root, tiers)
    old, new = spaced_turns(stored), spaced_turns(document)
    said = [tree.cells_of(turn, _times_of(turn)) for turn in old]
    aliases = defaultdict[str, set[str]](set)
    for turn, cells in zip(old, said, strict=True):
        aliases[turn.speaker or ""].update(cell.tier.get("PARTICIPANT", "") for cell in cells)
    is_word_by_word = any(cells[1:] for cells in said)
    old_ranks, new = _changed(old, new)
    revision = Revision([old[rank] for rank in old_ranks], new)
    said = [said[rank] for rank in old_ranks]
    old_words = OldWords(revision, document, aliases)
    emptied = _scrub_beside(tree, revision, said, old_words)
    _rename_tiers(tree, old_words.successors, {turn.speaker for turn in old})
    if is_word_by_word:
        _relabel_words(tree, revision, said)
        _mend_word_by_word(tree, revision, said)
    else:
        _mend_turns(tree, revision, [cells[0] for cells in said])
    tree.finish(gone=old_words.successors.keys())
    old_words.scrub(root, _STRUCTURAL)
    tiers[:] = [tier.get("TIER_ID", "") for tier in tree.speech]
    return emptied


def _changed(old: list[Turn], new: list[Turn]) -> tuple[list[int], list[Turn]]:
    """The turns that only one side has. A file orders them by time, and a text need not."""
    ranks = defaultdict(list)
    for rank, turn in reversed(list(enumerate(old))):
        ranks[repr(turn)].append(rank)
    others = []
    for turn in new:
        if same := ranks.get(repr(turn)):
            same.pop()
        else:
            others.append(turn)
    return sorted(rank for own in ranks.values() for rank in own), others


def _scrub_beside(
    tree: TierTree, revision: Revision, said: list[list[Cell]], old_words: OldWords
) -> int:
    """What other tiers have at the time of a changed turn follows its words, or else is emptied."""
    emptied = 0
    for rank in dict.fromkeys(turn for turn, _, _ in revision.rewordings):
        for cell in tree.beside(_times_of(revision.old[rank]), said[rank][0].tier):
            value = old_words.scrubbed(cell.value, [rank])
            kind = f"{name_of(cell.tier).partition('@')[0]} {cell.tier.get('LINGUISTIC_TYPE_REF')}"
            is_opaque = value == cell.value and _RETELLS.search(kind)
            if rank in old_words.masked_turns and (is_opaque or _PHONETIC.search(value)):
                emptied += bool(value)
                value = ""
            if value != cell.value:
                cell.value = value
    return emptied


def _rename_tiers(tree: TierTree, successors: dict[str, str], known: set[str | None]) -> None:
    """A speaker who has only got another name keeps their tiers."""
    for old, new in successors.items():
        if new and new not in known:
            tree.rename(old, new)
            known.add(new)


def _mend_turns(tree: TierTree, revision: Revision, cells: list[Cell]) -> None:
    """A turn's annotation goes to the first new turn that begins in it."""
    homes = revision.homes()
    times = _planned_times(revision, homes)
    labels = [tree.label_of(cell, turn) for cell, turn in zip(cells, revision.old, strict=True)]
    heirs: defaultdict[int, list[Cell]] = defaultdict(list)
    placed = []
    for turn, own, span in zip(revision.new, homes, times, strict=True):
        if own and own[0] not in heirs:
            cell = cells[own[0]]
            tree.retime(cell, span)
        else:
            cell = tree.add(cells[own[0]].tier if own else tree.speech[0], span)
        cell.value = " ".join(turn.words)
        placed.append(cell)
        for home in own:
            heirs[home].append(cell)
    for rank, cell in enumerate(cells):
        tree.bequeath(cell, heirs[rank])
    for turn, own, cell in zip(revision.new, homes, placed, strict=True):
        if not turn.speaker or (own and revision.old[own[0]].speaker == turn.speaker):
            continue
        if own and (label := labels[own[0]]):
            tree.relabel(label, cell.times, turn.speaker)
        elif speaker_code(name_of(cell.tier)) != turn.speaker:
            tree.give(cell, turn.speaker)
    for cell in placed:
        tree.make_room(cell)


def _planned_times(revision: Revision, homes: list[list[int]]) -> list[Times]:
    """Turns that lack times share those of the old ones, by their letters."""
    times: list[Times] = []
    starts = accumulate(
        (not (one and other and one[-1] == other[0]) for one, other in pairwise(homes)), initial=0
    )
    for _, group in groupby(zip(starts, revision.new, homes, strict=False), key=lambda x: x[0]):
        _, turns, their_homes = zip(*group, strict=True)
        known = [_times_of(revision.old[home]) for own in their_homes for home in own]
        start = min(known)[0] if known else times[-1][1] if times else 0
        end = max((span[1] for span in known), default=start + 1)
        lengths = list(accumulate((len("".join(turn.words)) for turn in turns), initial=0))
        cuts = [start + round((end - start) * length / lengths[-1]) for length in lengths]
        for turn, (first, last) in zip(turns, pairwise(cuts), strict=True):
            is_timed = turn.start is not None and turn.end is not None
            first, last = _times_of(turn) if is_timed else (first, last)
            times.append((first, max(last, first + 1)))
    return times


def _relabel_words(tree: TierTree, revision: Revision, said: list[list[Cell]]) -> None:
    homes = revision.homes()
    labels = [tree.label_of(cells[0], turn) for cells, turn in zip(said, revision.old, strict=True)]
    for turn, own, times in zip(revision.new, homes, _planned_times(revision, homes), strict=True):
        label = labels[own[0]] if own else None
        if label and turn.speaker and turn.speaker != revision.old[own[0]].speaker:
            tree.relabel(label, times, turn.speaker)


def _mend_word_by_word(tree: TierTree, revision: Revision, said: list[list[Cell]]) -> None:
    """An added word shares the time of its neighbour."""
    if revision.new and not revision.origins:
        raise Unmendable
    words: dict[tuple[int, int], list[str]] = defaultdict(list)
    holder = min(revision.origins.values(), default=(0, 0))
    for rank, turn in enumerate(revision.new):
        for number, word in enumerate(turn.words):
            holder = revision.origins.get((rank, number), holder)
            words[holder].append(word)
    for rank, cells in enumerate(said):
        for number, cell in enumerate(cells):
            own, (start, end) = words[rank, number], cell.times
            heirs: list[Cell] = []
            cuts = [start + (end - start) * n // len(own) for n in range(len(own))]
            for word, span in zip(own, pairwise([*cuts, end]), strict=True):
                heirs.append(tree.add(cell.tier, span) if heirs else cell)
                tree.retime(heirs[-1], span)
                heirs[-1].value = word
            tree.bequeath(cell, heirs)


def _times_of(turn: Turn) -> Times:
    return round(1000 * (turn.start or 0)), round(1000 * (turn.end or 0))
