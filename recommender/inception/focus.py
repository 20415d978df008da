"""Where in a long document the annotator needs suggestions first."""

from __future__ import annotations

from dataclasses import replace

from glozz_io.document import Span
from glozz_io.formats.inception.cas.structures import Cas
from glozz_io.text.coverage import worked_ranges
from model.inference.prediction import ScoredText
from recommender.inception.annotator_state import AnnotatorState
from recommender.inception.suggestions import Suggestion

IN_PART = (
    ". Suggestions cover characters {0} to {1} for now, and go further after your next edit "
    '{{"read": [{0}, {1}]}}'
)
"""INCEpTION passes on nothing but explanations, so the editor reads the JSON at the end of one."""


def focus_of(state: AnnotatorState, asked: Span | None) -> int:
    """The end of the work so far, moved into the range that was `asked` for."""
    document = state.document
    done = [m.spans[0] for m in document.mentions if not m.chain_unknown or m.type or m.features]
    if state.pre_annotation:
        ends = [end for _, end in document.annotated.ranges or ()]
    else:
        ends = [end for _, end in worked_ranges(document.text, done) or done]
    offset = max(ends, default=0)
    if asked and not asked[0] <= offset <= asked[1]:
        offset = asked[0]
    return offset


def with_notice(
    suggestions: list[Suggestion], scored_text: ScoredText, words: range, cas: Cas
) -> list[Suggestion]:
    """Each says which `words` were read, since INCEpTION may hide any one of them."""
    starts = scored_text.view.starts
    if len(words) == len(starts):
        return suggestions
    start = starts[words.start] if words.start else 0
    end = starts[words.stop] if words.stop < len(starts) else len(cas.text)
    notice = IN_PART.format(cas.units.to_units(start), cas.units.to_units(end))
    return [replace(found, explanation=found.explanation + notice) for found in suggestions]
