"""Fitting suggestions to a layer's settings, and writing them as XMI."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import replace

from glozz_io.document import Span, is_within
from glozz_io.formats.inception import layers
from glozz_io.formats.inception.cas.cas_xmi import CasWriter, Value
from glozz_io.formats.inception.cas.structures import Cas
from glozz_io.text.segmentation import WordIndex
from recommender.inception.annotator_state import AnnotatorState
from recommender.inception.layer_check import RequestedLayer
from recommender.inception.protocol import Task
from recommender.inception.suggestions import Suggestion


def fit_to_layer(
    suggestions: list[Suggestion], cas: Cas, task: Task, state: AnnotatorState, asked: Span | None
) -> list[Suggestion]:
    if task.anchoring in ("tokens", "singletoken"):
        suggestions = _on_tokens(suggestions, cas, task.anchoring == "singletoken", state)
    if not task.cross_sentence:
        starts = [sentence.span[0] for sentence in cas.select(layers.SENTENCE)]
        suggestions = [
            suggestion
            for suggestion in suggestions
            if bisect_right(starts, (suggestion.antecedent or suggestion.span)[0])
            == bisect_right(starts, suggestion.span[1] - 1)
        ]
    if asked:
        suggestions = [s for s in suggestions if is_within(s.span, [asked])]
    best: dict[tuple[Span, str, Span | None], Suggestion] = {}
    for suggestion in suggestions:
        best.setdefault((suggestion.span, suggestion.label, suggestion.antecedent), suggestion)
    return list(best.values())


def _on_tokens(
    suggestions: list[Suggestion], cas: Cas, single: bool, state: AnnotatorState
) -> list[Suggestion]:
    """Widen each span to INCEpTION's tokens, unless that meets a mention that is there already."""
    if all(suggestion.is_marked for suggestion in suggestions):
        return suggestions
    tokens = [token.span for token in cas.select(layers.TOKEN)]
    if not tokens:
        return [s for s in suggestions if not (single and " " in cas.text[slice(*s.span)])]
    index = WordIndex(tokens)
    origins = {span: span for span in state.marked.values()}
    origins |= {suggestion.span: suggestion.span for suggestion in suggestions}
    fitted = []
    for suggestion in suggestions:
        words = index.touched(suggestion.span)
        if suggestion.is_marked:
            fitted.append(suggestion)
        elif words and (len(words) == 1 or not single):
            span = tokens[words[0]][0], tokens[words[-1]][1]
            if origins.setdefault(span, suggestion.span) == suggestion.span:
                fitted.append(replace(suggestion, span=span))
    return fitted


def feature_values(suggestion: Suggestion, task: Task, layer: RequestedLayer) -> dict[str, Value]:
    """Only the companions that the type system declares."""
    values: dict[str, Value] = {
        task.feature: suggestion.label,
        f"{task.feature}_score": suggestion.score,
        f"{task.feature}_score_explanation": suggestion.explanation,
        layers.PREDICTED: True,
    }
    return {name: value for name, value in values.items() if name in layer.features}


def reply_xmi(
    suggestions: list[Suggestion], task: Task, layer: RequestedLayer, state: AnnotatorState
) -> str:
    """Only the text, the suggestions, and the mentions that arcs point at."""
    cas = CasWriter(state.document.text)
    ends: dict[Span, int] = {}
    for suggestion in suggestions:
        values = feature_values(suggestion, task, layer)
        if suggestion.antecedent:
            for name, span in (
                (layers.SOURCE, suggestion.span),
                (layers.TARGET, suggestion.antecedent),
            ):
                values[name] = ends[span] = ends.get(span) or cas.add(state.mention_layer, span)
        cas.add(task.layer, suggestion.antecedent or suggestion.span, values)
    return cas.to_bytes().decode()
