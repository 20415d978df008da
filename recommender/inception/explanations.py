"""How an explanation ends. INCEpTION passes on nothing else, so the editor's data goes here too."""

from __future__ import annotations

import json
from dataclasses import astuple, dataclass, field, replace
from typing import NamedTuple

from glozz_io.cast.counts import ProposedRow
from glozz_io.document import CastRow, Span
from glozz_io.text.offsets import Utf16
from model.memory import Tally
from recommender.inception.suggestions import Suggestion

_IN_PART = ". Suggestions cover characters {} to {} for now, and go further after your next edit"
_BRIEFED_PLACES = 3
"""The editor reads the last suggestion that INCEpTION still shows."""
_MOST_EXPLETIVES = 20
_NO_BRACES = str.maketrans({"{": r"\u007b", "}": r"\u007d"})


class Spare(NamedTuple):
    """A span that is not suggested, with its likeliest labels. None is a new entity."""

    span: Span
    labels: list[tuple[str | None, float]]


@dataclass
class Briefing:
    """What Maillon's editor needs to know of a document, and no suggestion can say."""

    expletives: list[Span] = field(default_factory=list)
    spares: list[Spare] = field(default_factory=list)
    cast: list[CastRow] = field(default_factory=list)
    proposed_cast: list[ProposedRow] = field(default_factory=list)
    characters: dict[str, str] = field(default_factory=dict)
    """By label."""

    def as_data(self, units: Utf16) -> dict[str, object]:
        spans = units.spans_to_units([spare.span for spare in self.spares])
        return {
            "expletives": units.spans_to_units(self.expletives[:_MOST_EXPLETIVES]),
            "spares": [[s, spare.labels] for s, spare in zip(spans, self.spares, strict=True)],
            "cast": [[row.wording, row.character, row.number] for row in self.cast],
            "proposed": [
                [row.wording, row.character, row.count, row.contexts[:1]]
                for row in self.proposed_cast
            ],
            "characters": list(self.characters.items()),
        }


def ending(read: Span | None, **data: object) -> str:
    """One flat object of JSON comes last, which `inception/reading.js` finds by its braces."""
    notice = _IN_PART.format(*read) if read else ""
    present = {name: value for name, value in ({"read": read} | data).items() if value}
    content = json.dumps(present, ensure_ascii=False)[1:-1].translate(_NO_BRACES)
    return f"{notice} {{{content}}}" if content else ""


def with_editors_data(
    suggestions: list[Suggestion],
    read: Span | None,
    record: Tally | None,
    briefing: Briefing,
    name: str,
    units: Utf16,
) -> list[Suggestion]:
    """Each has the record, since INCEpTION may hide any one of them. `name` is the document's."""

    def reason_for(suggestion: Suggestion) -> list[object] | None:
        if (reason := suggestion.reason) is None:
            return None
        said = reason.correction
        span = units.spans_to_units([said.span])[0] if said.document == name else None
        return [reason.question, reason.answer, said.wording, span]

    counts, data = record and astuple(record), briefing.as_data(units)
    last = sorted({suggestion.span[0] for suggestion in suggestions})[-_BRIEFED_PLACES:]

    def ending_of(suggestion: Suggestion) -> str:
        own = data if suggestion.span[0] in last else {}
        return ending(read, reason=reason_for(suggestion), record=counts, **own)

    return [with_ending(found, ending_of(found)) for found in suggestions]


def with_ending(suggestion: Suggestion, words: str) -> Suggestion:
    return replace(suggestion, explanation=suggestion.explanation + words)
