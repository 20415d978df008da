"""Where in a long document the annotator needs suggestions first."""

from __future__ import annotations

from glozz_io.document import Span
from glozz_io.formats.inception.cas.structures import Cas
from glozz_io.text.coverage import worked_ranges
from model.inference.prediction import ScoredText
from recommender.inception.annotator_state import AnnotatorState


def focus_of(state: AnnotatorState, asked: Span | None) -> int:
    """Where the person waits, or else the end of the work, moved into the range `asked` for."""
    document = state.document
    done = [m.spans[0] for m in document.mentions if not m.chain_unknown or m.type or m.features]
    if state.pre_annotation or state.is_noted:
        ends = [end for _, end in document.annotated.ranges or ()]
    else:
        ends = [end for _, end in worked_ranges(document.text, done) or done]
    wanted = state.progress.wanted if state.progress else None
    offset = max(ends, default=0) if wanted is None else wanted
    if asked and not asked[0] <= offset <= asked[1]:
        offset = asked[0]
    return offset


def stretch_read(scored_text: ScoredText, words: range, cas: Cas) -> Span | None:
    """In UTF-16 units. None if these words are the whole text."""
    starts = scored_text.view.starts
    if len(words) == len(starts):
        return None
    start = starts[words.start] if words.start else 0
    end = starts[words.stop] if words.stop < len(starts) else len(cas.text)
    return cas.units.to_units(start), cas.units.to_units(end)
