"""Moving what a page was told across a correction of its text, so that its marks do not flicker."""

from __future__ import annotations

from collections.abc import Iterable

from msgspec.structs import replace

from glozz_io.document import Span, join_touching
from glozz_io.text.text_change import TextChange
from maillon.corpus.document_file import State
from model.assisting.settled import suggestion_id
from model.assisting.suggesting import SuggestedLink, Suggestion


class Mover:
    """A suggestion's id follows from its place, so it changes too. Offsets count code points."""

    def __init__(
        self, before: State, after: State, change: TextChange, told: Iterable[Suggestion]
    ) -> None:
        self._change, self._after, self._told = change, after, list(told)
        self._own = {m.id for m in before.document.mentions if not m.suggested}
        settled = {hint.entity for hint in before.document.hints}
        settled.update(e.id for e in before.document.entities if not e.first.chain_unknown)
        self.entities = {
            one.entity: after.passages.id_at(self._carried(one.spans))
            for one in self._told
            if one.entity == before.passages.id_at(one.spans) and one.entity not in settled
        }
        """By the old id of each entity that is only suggested, its new one."""

    def suggestions(self, document: str) -> dict[str, Suggestion]:
        """By id, those whose words are untouched."""
        kept = (one for one in self._told if not any(map(self._change.touches, one.spans)))
        return {moved.id: moved for moved in (self._moved(one, document) for one in kept)}

    def links(self, links: list[SuggestedLink]) -> list[SuggestedLink]:
        carry = self._change.carry
        return [SuggestedLink(carry(link.source), carry(link.anchor), link.score) for link in links]

    def stretches(self, stretches: list[Span]) -> list[Span]:
        return join_touching(self._after.document.text, self._carried(stretches))

    def _moved(self, one: Suggestion, document: str) -> Suggestion:
        spans, reason = self._carried(one.spans), one.reason
        if reason and reason.document == document:
            reason = replace(reason, span=self._change.carry(reason.span))
        return replace(
            one,
            id=one.id if one.id in self._own else suggestion_id(spans, self._after.passages.id_at),
            spans=spans,
            entity=one.entity and self.entities.get(one.entity, one.entity),
            other_span=one.other_span and self._change.carry(one.other_span),
            reason=reason,
        )

    def _carried(self, spans: list[Span]) -> list[Span]:
        return list(map(self._change.carry, spans))
