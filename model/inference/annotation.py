"""Writing a prediction into a Document."""

from __future__ import annotations

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace

from glozz_io.document import COREFERENCE_TYPES, Coverage, Document, Mention, set_chains
from glozz_io.scheme.ancor import new_value
from glozz_io.scheme.relations import complete_relations, with_types
from glozz_io.text.segmentation import with_tokens
from model.arrays import blocks
from model.heads.attributes import REFERRING, TYPE
from model.inference.decoding import EntityKey
from model.inference.prediction import GivenMention, PredictedMention, Predictor
from model.inference.span_scores import BLOCK_WORDS
from model.syntax.phrases import add_syntax

DOUBT = 0.86
"""A mention is doubtful if its score, times its chain's, is under this."""
_DIGITS = 4
WORDS_BETWEEN_REPORTS = 80 * BLOCK_WORDS


@dataclass(frozen=True)
class Progress:
    """Who hears what share of a long text has been searched for mentions, and how often."""

    report: Callable[[float], None]
    words: int = WORDS_BETWEEN_REPORTS


def is_doubtful(score: float, chain_score: float) -> bool:
    return score * chain_score < DOUBT


def annotate(
    predictor: Predictor, document: Document, keep_mentions: bool, progress: Progress | None = None
) -> Document:
    result = replace(with_tokens(document), mentions=[], relations=[], annotated=Coverage())
    if keep_mentions:
        result.mentions = [
            replace(
                deepcopy(mention),
                entity=None,
                chain_unknown=False,
                chain_score=None,
                doubtful=False,
            )
            for mention in document.mentions
        ]
        result.relations = [r for r in document.relations if r.type not in COREFERENCE_TYPES]
    given = [
        GivenMention(mention.spans, referring=mention.referring) for mention in result.mentions
    ]
    scored_text = predictor.read(result)
    if progress and not keep_mentions:
        words = len(scored_text.view)
        for stretch in blocks(0, words, progress.words)[:-1]:
            scored_text.span_scores.candidates(stretch)
            progress.report(stretch.stop / words)
    prediction = scored_text.predict(given, detect=not keep_mentions)
    chains: dict[EntityKey, list[str]] = {}
    found = [*prediction.mentions, *prediction.expletives]
    for predicted in sorted(found, key=lambda p: (p.span[0], -p.span[1])):
        if predicted.given is None:
            result.mentions.append(mention := _mention(f"m{len(result.mentions) + 1}", predicted))
        else:
            mention = result.mentions[predicted.given]
        if predicted.choices:
            mention.chain_score = round(predicted.choices[0].probability, _DIGITS)
            mention.doubtful = is_doubtful(predicted.score, mention.chain_score)
            chains.setdefault(predicted.choices[0].entity, []).append(mention.id)
    set_chains(result, chains.values())
    add_syntax(result.mentions, scored_text.view, scored_text.span_scores.phrases)
    result.relations = complete_relations(result)
    return result


def complete(predictor: Predictor, document: Document) -> Document:
    """A copy in which the empty types, features and relation types are filled in, as predicted."""
    result = deepcopy(with_tokens(document))
    set_chains(result, result.chains)
    given = [
        GivenMention(mention.spans, referring=mention.referring) for mention in result.mentions
    ]
    firsts = {chain[0] for chain in result.chains}
    scored_text = predictor.read(result)
    add_syntax(result.mentions, scored_text.view, scored_text.span_scores.phrases)
    for predicted in scored_text.mentions(given, detect=False):
        assert predicted.given is not None
        mention = result.mentions[predicted.given]
        if not mention.type and predicted.type:
            mention.type = mention.predicted["type"] = predicted.type
        for name, value in features_of(predicted, mention.type, mention.id in firsts).items():
            if not mention.features.get(name):
                mention.features[name] = mention.predicted[name] = value
    result.relations = with_types(result, complete_relations(result))
    return result


def _mention(name: str, predicted: PredictedMention) -> Mention:
    kind = predicted.type
    is_first = predicted.referring and predicted.choices[0].antecedent is None
    features, score = features_of(predicted, kind, is_first), round(predicted.score, _DIGITS)
    return Mention(name, [predicted.span], kind, predicted.referring, features, score)


def features_of(predicted: PredictedMention, kind: str | None, is_first: bool) -> dict[str, str]:
    labels = predicted.labels
    features = {name: labels[name][0][0] for name in labels if name not in (TYPE, REFERRING)}
    if features:
        features["NEW"] = new_value(is_first, kind)
    if not predicted.referring:
        features["DEF"] = "EXPL"
    elif features.get("DEF") == "EXPL":
        features["DEF"] = next((x for x, _ in labels["DEF"] if x != "EXPL"), "UNK")
    return features
