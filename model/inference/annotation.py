"""Writing a prediction into a Document."""

from __future__ import annotations

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import count

from glozz_io.document import (
    COREFERENCE_TYPES,
    Coverage,
    Document,
    Mention,
    Relation,
    Scheme,
    set_chains,
)
from glozz_io.errors import UsageError
from glozz_io.scheme.bookkeeping import EXPLETIVE, NEW, new_value
from glozz_io.scheme.relations import complete_relations, is_pronoun, with_types
from glozz_io.text.segmentation import with_tokens
from model.arrays import blocks
from model.inference.decoding import EntityKey
from model.inference.prediction import GivenMention, PredictedMention, Predictor, ScoredText
from model.inference.settings import Keep, Settings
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
    predictor: Predictor, document: Document, settings: Settings, progress: Progress | None = None
) -> Document:
    keep_mentions = settings.keep is Keep.MENTIONS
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
    scored_text, scheme = predictor.read(result), document.scheme or predictor.scheme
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
            result.mentions.append(
                mention := _mention(f"m{len(result.mentions) + 1}", predicted, scheme)
            )
        else:
            mention = result.mentions[predicted.given]
        if predicted.choices:
            mention.chain_score = round(predicted.choices[0].probability, _DIGITS)
            mention.doubtful = is_doubtful(predicted.score, mention.chain_score)
            chains.setdefault(predicted.choices[0].entity, []).append(mention.id)
    set_chains(result, chains.values())
    add_syntax(result.mentions, scored_text.view, scored_text.span_scores.phrases)
    result.relations = complete_relations(result)
    if settings.bridging:
        _add_bridging(result, scored_text, scheme)
    return result


def complete(predictor: Predictor, document: Document, settings: Settings) -> Document:
    """A copy in which the empty types, features and relation types are filled in, as predicted."""
    result = deepcopy(with_tokens(document))
    set_chains(result, result.chains)
    given = [
        GivenMention(mention.spans, referring=mention.referring) for mention in result.mentions
    ]
    firsts = {chain[0] for chain in result.chains}
    scored_text, scheme = predictor.read(result), document.scheme or predictor.scheme
    add_syntax(result.mentions, scored_text.view, scored_text.span_scores.phrases)
    for predicted in scored_text.mentions(given, detect=False):
        assert predicted.given is not None
        mention = result.mentions[predicted.given]
        if not mention.type and (kind := type_of(predicted, scheme)):
            mention.type = mention.predicted["type"] = kind
        for name, value in features_of(
            predicted, scheme, mention.type, mention.id in firsts
        ).items():
            if not mention.features.get(name):
                mention.features[name] = mention.predicted[name] = value
    result.relations = with_types(result, complete_relations(result))
    if settings.bridging:
        _add_bridging(result, scored_text, scheme)
    return result


def _add_bridging(document: Document, scored_text: ScoredText, scheme: Scheme) -> None:
    """None from an entity that has a link. Its mention becomes a doubt, so that it is looked at."""
    if not scheme.relations.bridging:
        raise UsageError(
            f"{document.id}: its scheme has no bridging. Name it under [relations], as "
            'bridging = "ASSOC", or leave out --bridging.'
        )
    entities, view = document.entity_by_mention(), scored_text.view
    words = {m.id: view.word_span(m.spans) for m in document.mentions if m.referring}
    mentions = [mention for mention in document.mentions if words.get(mention.id)]
    links = (link for link in document.relations if link.type not in COREFERENCE_TYPES)
    linked = {entities.get(link.source) for link in links}
    taken = {link.id for link in document.relations}
    names = (name for n in count(1) if (name := f"b{n}") not in taken)
    spans = [span for span in words.values() if span]
    sure = scored_text.bridges.sure(spans, [entities[mention.id] for mention in mentions])
    for position, anchor in sure.items():
        if entities[(mention := mentions[position]).id] not in linked:
            kind = scheme.relations.bridging_from(is_pronoun(document, mention))
            link = Relation(next(names), kind, mention.id, mentions[anchor.position].id)
            link.score = round(anchor.probability, _DIGITS)
            link.doubtful = mention.doubtful = True
            document.relations.append(link)


def _mention(name: str, predicted: PredictedMention, scheme: Scheme) -> Mention:
    kind = type_of(predicted, scheme)
    is_first = predicted.referring and predicted.choices[0].antecedent is None
    features = features_of(predicted, scheme, predicted.type, is_first)
    score = round(predicted.score, _DIGITS)
    return Mention(name, [predicted.span], kind, predicted.referring, features, score)


def type_of(predicted: PredictedMention, scheme: Scheme) -> str | None:
    return predicted.type if predicted.type in scheme.types else None


def features_of(
    predicted: PredictedMention, scheme: Scheme, kind: str | None, is_first: bool
) -> dict[str, str]:
    """Those that the scheme has. In one that lists EXPL, that is the value of an expletive."""
    features = {}
    for name, ranked in predicted.labels.items():
        if name in scheme.features:
            features[name] = next((value for value, _ in ranked if value != EXPLETIVE), "UNK")
    if not predicted.referring:
        features |= {
            name: EXPLETIVE for name in scheme.features if EXPLETIVE in scheme.features[name]
        }
    features = scheme.admitted(features)
    return features | (
        {NEW: new_value(is_first, kind)} if features and NEW in scheme.features else {}
    )
