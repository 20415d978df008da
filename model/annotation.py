"""Writing a prediction into a Document."""

from __future__ import annotations

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace

from glozz_io.document import COREFERENCE_TYPES, Coverage, Document, Mention, set_chains
from glozz_io.relations import complete_relations
from glozz_io.scheme import new_value
from glozz_io.segmentation import segmented
from model.arrays import blocks
from model.decoding import Entity
from model.labels import REFERRING, TYPE
from model.prediction import Given, Predicted, Predictor
from model.reading import BLOCK_WORDS

_DIGITS = 4
WORDS_BETWEEN_REPORTS = 80 * BLOCK_WORDS


def annotate(
    predictor: Predictor,
    document: Document,
    keep_mentions: bool,
    on_progress: Callable[[float], None] = lambda share: None,
) -> Document:
    """`on_progress` hears what share of a long text has been searched for mentions."""
    result = replace(document, mentions=[], relations=[], annotated=Coverage())
    if not document.tokens:
        bare = segmented(document.id, document.text, document.utterances)
        result.utterances, result.tokens = bare.utterances, bare.tokens
    if keep_mentions:
        result.mentions = [
            replace(deepcopy(mention), entity=None, chain_unknown=False, chain_score=None)
            for mention in document.mentions
        ]
        result.relations = [r for r in document.relations if r.type not in COREFERENCE_TYPES]
    given = [Given(mention.spans, referring=mention.referring) for mention in result.mentions]
    analysis = predictor.read(result)
    words = 0 if keep_mentions else len(analysis.view)
    for stretch in blocks(0, words, WORDS_BETWEEN_REPORTS)[:-1]:
        analysis.reading.candidates(stretch)
        on_progress(stretch.stop / words)
    prediction = analysis.predict(given, detect=not keep_mentions)
    chains: dict[Entity, list[str]] = {}
    found = [*prediction.mentions, *prediction.expletives]
    for predicted in sorted(found, key=lambda p: (p.span[0], -p.span[1])):
        if predicted.given is None:
            result.mentions.append(mention := _mention(f"m{len(result.mentions) + 1}", predicted))
        else:
            mention = result.mentions[predicted.given]
        if predicted.choices:
            mention.chain_score = round(predicted.choices[0].probability, _DIGITS)
            chains.setdefault(predicted.choices[0].entity, []).append(mention.id)
    set_chains(result, chains.values())
    result.relations = complete_relations(result)
    return result


def _mention(name: str, predicted: Predicted) -> Mention:
    features = {key: ranked[0][0] for key, ranked in predicted.labels.items()}
    kind = features.pop(TYPE, None)
    features.pop(REFERRING, None)
    if features:
        is_first = predicted.referring and predicted.choices[0].antecedent is None
        features["NEW"] = new_value(is_first, kind)
    if not predicted.referring:
        features["DEF"] = "EXPL"
    elif features.get("DEF") == "EXPL":
        features["DEF"] = next((x for x, _ in predicted.labels["DEF"] if x != "EXPL"), "UNK")
    score = round(predicted.score, _DIGITS)
    return Mention(name, [predicted.span], kind, predicted.referring, features, score)
