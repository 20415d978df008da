"""Where in a long document the annotator needs suggestions first."""

from __future__ import annotations

from bisect import bisect_left
from dataclasses import replace

from glozz_io.document import Span
from glozz_io.text.coverage import worked_ranges
from model.inference.prediction import ScoredText
from recommender.inception.annotator_state import AnnotatorState
from recommender.inception.suggestions import Suggestion

_MORE_TO_COME = ". Suggestions stop here for now, and go further after your next edit"


def focus_word(scored_text: ScoredText, state: AnnotatorState, asked: Span | None) -> int:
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
    return bisect_left(scored_text.view.starts, offset)


def with_notice(suggestions: list[Suggestion], unread_words: int) -> list[Suggestion]:
    if not suggestions or not unread_words:
        return suggestions
    last = suggestions[-1]
    return [*suggestions[:-1], replace(last, explanation=last.explanation + _MORE_TO_COME)]
