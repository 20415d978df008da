"""Moving a document's annotations onto another one that has much the same words."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache, cached_property

from glozz_io.document import Document, Span, Utterance, join_touching, mention_order
from glozz_io.editing.correcting import Disturbed
from glozz_io.editing.draft import Draft, Edited
from glozz_io.privacy.blind import blind_mark
from glozz_io.privacy.seal import without_old_words
from glozz_io.text.alignment import Alignment
from glozz_io.text.differences import Difference, differences_of
from glozz_io.text.segmentation import with_tokens
from glozz_io.text.text_change import TextChange


@dataclass(frozen=True)
class Carried:
    """A person's work on a corrected text."""

    edited: Edited
    disturbed: list[Disturbed]
    """The mentions that are lost, and those to check, which have become doubts."""
    alignment: Alignment

    @property
    def document(self) -> Document:
        return self.edited.document

    @cached_property
    def differences(self) -> list[Difference]:
        return differences_of(self.alignment)


def carry_work(work: Document, corrected: Document) -> Carried:
    """It keeps the work's id, and takes the other's text, turns and markup, but no annotation."""
    corrected = with_tokens(without_old_words(corrected))
    alignment = Alignment(work, corrected)
    change, draft = _AlignedChange(alignment), Draft(work)
    found = draft.correct_text(change, _turns_for(alignment), corrected.tokens)
    draft.set(source=corrected.source | blind_mark(work))
    fates = {item.mention.id: item.fate for item in found}
    disturbed = []
    for old in sorted(work.mentions, key=mention_order):
        if fate := fates.get(old.id) or ("unsure" if change.is_unsure(old.spans) else None):
            place = change.place((old.start, old.end))
            if new := draft.mentions.get(old.id):
                draft.put(replace(new, doubtful=True))
                place = new.start, new.end
            disturbed.append(Disturbed(old, work.text_of(old), place, fate))
    return Carried(draft.finish(), disturbed, alignment)


def _turns_for(alignment: Alignment) -> list[Utterance]:
    """The corrected text's. Where it can give no speakers or no times at all, the work's stay."""
    old, new = alignment.old.utterances, list(alignment.new.utterances)
    takes_speakers = not any(turn.speaker for turn in new)
    takes_times = all(turn.start_time is None for turn in new)
    homes, heirs = defaultdict(list), defaultdict(list)
    for rank, other in alignment.turn_links:
        homes[other].append(rank)
        heirs[rank].append(other)
    for other, ranks in homes.items():
        first, last = old[ranks[0]], old[ranks[-1]]
        if takes_speakers:
            new[other] = replace(new[other], speaker=first.speaker)
        if takes_times:
            start = first.start_time if heirs[ranks[0]][0] == other else None
            end = last.end_time if heirs[ranks[-1]][-1] == other else None
            new[other] = replace(new[other], start_time=start, end_time=end)
    return new


def carried_onto(
    origin: Document,
    target: Document,
    alignment: Alignment | None = None,
    keeps_shortened: bool = False,
) -> Document:
    """To compare the two: the origin, less the mentions that have no whole place in the target."""
    carried = origin
    if origin.text != target.text:
        carried = _realigned(origin, alignment or Alignment(origin, target), keeps_shortened)
    return replace(
        carried,
        id=target.id,
        utterances=target.utterances,
        tokens=target.tokens,
        source=target.source,
        seal=target.seal,
        scheme=origin.scheme or target.scheme,
        cast=carried.cast or target.cast,
        metadata=target.metadata or origin.metadata,
    )


def _realigned(origin: Document, alignment: Alignment, keeps_shortened: bool) -> Document:
    change, draft = _AlignedChange(alignment), Draft(replace(origin, utterances=[], tokens=[]))
    for mention in origin.mentions:
        if not keeps_shortened and any(map(change.cuts, mention.spans)):
            draft.remove(mention.id)
    draft.replace_text(change)
    if ranges := origin.annotated.ranges:
        stretches = (own for stretch in ranges for own in alignment.carry_stretch(stretch))
        ranges = join_touching(alignment.target.text, stretches)
    return replace(draft.finish().document, annotated=replace(origin.annotated, ranges=ranges))


class _AlignedChange(TextChange):
    """Nobody typed these replacements, so a mention goes by its words, and not by their edges."""

    def __init__(self, alignment: Alignment) -> None:
        super().__init__(alignment.change.replacements)
        self._placement = cache(alignment.place)

    def place(self, span: Span) -> Span:
        placement = self._placement(span)
        return placement.span if placement else (self.carry(span)[0],) * 2

    def cuts(self, span: Span) -> bool:
        placement = self._placement(span)
        return not (placement and placement.is_whole)

    def is_unsure(self, spans: list[Span]) -> bool:
        return not all(found and found.is_sure for found in map(self._placement, spans))
