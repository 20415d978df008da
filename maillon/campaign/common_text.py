"""One text for the versions of annotators who have corrected it differently."""

from __future__ import annotations

from dataclasses import replace

from glozz_io import Document
from glozz_io.comparison.text_disputes import TextDispute, text_disputes
from glozz_io.document import Vote, without_annotations
from glozz_io.editing.rewording import Rewording, as_rewritings
from glozz_io.editing.transfer import carried_onto
from glozz_io.editing.turns import rewritten
from glozz_io.files.mending import keeping_markup
from glozz_io.text.alignment import Alignment
from glozz_io.text.coverage import LONGEST_GAP
from glozz_io.text.segmentation import with_tokens


class CommonText:
    """The first version's text, with what the majority has wherever they differ."""

    def __init__(self, versions: dict[str, Document]) -> None:
        text = next(iter(versions.values()))
        alignments = _alignments(versions, text)
        disputes = text_disputes(alignments)
        if outvoted := [dispute for dispute in disputes if dispute.elected() != dispute.standing]:
            text = _with_elected(text, outvoted)
            alignments = _alignments(versions, text)
            disputes = text_disputes(alignments)
        self.versions = {
            name: _carried(own, text, alignments[name]) for name, own in versions.items()
        }
        self.votes: list[Vote] = [dispute.vote(with_tokens(text)) for dispute in disputes]
        """No mention shows them yet."""


def _alignments(versions: dict[str, Document], text: Document) -> dict[str, Alignment | None]:
    def said(document: Document) -> object:
        return document.text, [(turn.start, turn.end, turn.speaker) for turn in document.utterances]

    return {
        name: None if said(own) == said(text) else Alignment(own, text)
        for name, own in versions.items()
    }


def _with_elected(first: Document, disputes: list[TextDispute]) -> Document:
    bare = with_tokens(without_annotations(first))
    rewordings = [Rewording(dispute.span, dispute.elected()) for dispute in disputes]
    return keeping_markup(bare, rewritten(bare, as_rewritings(bare, rewordings))[0]).document


def _carried(own: Document, text: Document, alignment: Alignment | None) -> Document:
    if alignment is None:
        return replace(own, id=text.id)
    carried = carried_onto(own, text, alignment, keeps_shortened=True)
    whole, stated = (0, len(own.text)), own.annotated.ranges
    if stated in (None, [whole]) and (reach := alignment.carry_stretch(whole)):
        start, end = min(reach)[0], max(end for _, end in reach)
        is_partial = len(f"{text.text[:start]} {text.text[end:]}".split()) > LONGEST_GAP
        ranges = [(start, end)] if is_partial else stated and [(0, len(text.text))]
        carried.annotated = replace(carried.annotated, ranges=ranges)
    return carried
