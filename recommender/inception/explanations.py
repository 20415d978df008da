"""How an explanation ends. INCEpTION passes on nothing else, so the editor's data goes here too."""

from __future__ import annotations

import json
from dataclasses import astuple, replace

from glozz_io.document import Span
from glozz_io.text.offsets import Utf16
from model.memory import Tally
from recommender.inception.suggestions import Suggestion

_IN_PART = ". Suggestions cover characters {} to {} for now, and go further after your next edit"
_WITH_EXPLETIVES = 30
"""So many explanations list them. The editor reads the first that INCEpTION still shows."""
_MOST_EXPLETIVES = 20
_NO_BRACES = str.maketrans({"{": r"\u007b", "}": r"\u007d"})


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
    expletives: list[Span],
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

    counts = record and astuple(record)
    listed = units.spans_to_units(expletives[:_MOST_EXPLETIVES])

    def ending_of(suggestion: Suggestion, rank: int) -> str:
        own = listed if rank < _WITH_EXPLETIVES else None
        return ending(read, reason=reason_for(suggestion), record=counts, expletives=own)

    return [with_ending(found, ending_of(found, rank)) for rank, found in enumerate(suggestions)]


def with_ending(suggestion: Suggestion, words: str) -> Suggestion:
    return replace(suggestion, explanation=suggestion.explanation + words)
