"""Writing a prediction into a Document."""

from __future__ import annotations

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import count

from glozz_io.chains.relations import is_pronoun, with_types
from glozz_io.document import (
    COREFERENCE_TYPES,
    Coverage,
    Document,
    Mention,
    Rejections,
    Relation,
    Scheme,
    set_chains,
    span_order,
    without_annotations,
)
from glozz_io.editing.draft import Draft
from glozz_io.errors import UsageError
from glozz_io.scheme.bookkeeping import EXPLETIVE
from glozz_io.text.segmentation import with_tokens
from model.arrays import blocks
from model.inference.characters import GivenCast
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


def read_through(scored_text: ScoredText, progress: Progress | None) -> None:
    """If someone is listening. Otherwise a prediction reads what it needs."""
    if progress:
        words = len(scored_text.view)
        for stretch in blocks(0, words, progress.words)[:-1]:
            scored_text.span_scores.candidates(stretch)
            progress.report(stretch.stop / words)


def annotate(
    predictor: Predictor, document: Document, settings: Settings, progress: Progress | None = None
) -> Document:
    keep_mentions = settings.keep is Keep.MENTIONS
    bare = without_annotations(with_tokens(document))
    scored_text, scheme = predictor.read(bare), document.scheme or predictor.scheme
    if keep_mentions:
        bare = _with_mentions_alone(bare, document)
    else:
        read_through(scored_text, progress)
    given = [GivenMention(mention.spans, referring=mention.referring) for mention in bare.mentions]
    cast = GivenCast(document.cast)
    prediction = scored_text.predict(given, detect=not keep_mentions, cast=cast)
    found = [*prediction.mentions, *prediction.expletives]
    found.sort(key=lambda predicted: span_order(predicted.span))
    mentions = [
        _mention(f"m{number}", predicted, scheme)
        if predicted.given is None
        else replace(bare.mentions[predicted.given])
        for number, predicted in enumerate(found, 1)
    ]
    add_syntax(mentions, scored_text.view, scored_text.span_scores.phrases)
    draft = Draft(bare, scheme)
    entities: dict[EntityKey, str] = {}
    for mention, predicted in zip(mentions, found, strict=True):
        entity = None
        if predicted.choices:
            choice = predicted.choices[0]
            mention.chain_suggested = not mention.suggested
            mention.chain_score = round(choice.probability, _DIGITS)
            mention.doubtful = is_doubtful(predicted.score, mention.chain_score)
            entity = entities.setdefault(choice.entity, mention.id)
        draft.put(mention, entity)
    for key, name in cast.only(prediction.characters).items():
        draft.rename(entities[key], name)
    if not keep_mentions:
        draft.set(annotated=Coverage())
    result = draft.finish(with_relations=True).document
    return with_bridging(result, scored_text, scheme) if settings.bridging else result


def _with_mentions_alone(bare: Document, document: Document) -> Document:
    """Those of the document, with the links that join no chains."""
    mentions = [
        replace(deepcopy(m), entity=None, chain_unknown=False, chain_score=None, doubtful=False)
        for m in document.mentions
    ]
    result = replace(
        bare,
        mentions=mentions,
        relations=[link for link in document.relations if link.type not in COREFERENCE_TYPES],
        annotated=Coverage(ranges=document.annotated.ranges),
        rejected=Rejections(document.rejected.mentions, document.rejected.links),
        author=document.author,
        notes=document.notes,
    )
    set_chains(result, [])
    return result


def complete(predictor: Predictor, document: Document, settings: Settings) -> Document:
    """A copy in which the empty types, features and relation types are filled in, as predicted."""
    result = deepcopy(with_tokens(document))
    set_chains(result, result.chains)
    given = [
        GivenMention(mention.spans, referring=mention.referring) for mention in result.mentions
    ]
    scored_text, scheme = predictor.read(result), document.scheme or predictor.scheme
    add_syntax(result.mentions, scored_text.view, scored_text.span_scores.phrases)
    draft = Draft(result, scheme)
    for predicted in scored_text.mentions(given, detect=False):
        assert predicted.given is not None
        draft.put(_filled_in(result.mentions[predicted.given], predicted, scheme))
    result = draft.finish(with_relations=True).document
    result.relations = with_types(result, result.relations)
    return with_bridging(result, scored_text, scheme) if settings.bridging else result


def _filled_in(mention: Mention, predicted: PredictedMention, scheme: Scheme) -> Mention:
    own = mention.values()
    values = {k: x for k, x in features_of(predicted, scheme).items() if not own.get(k)}
    kind = None if mention.type else type_of(predicted, scheme)
    marked = {} if mention.suggested else ({"type": kind} if kind else {}) | values
    return replace(
        mention,
        type=mention.type or kind,
        features=mention.features | values,
        predicted=mention.predicted | marked,
    )


def with_bridging(
    document: Document, scored_text: ScoredText, scheme: Scheme, from_suggestions: bool = False
) -> Document:
    """None from an entity that has a link. Its mention becomes a doubt, so that it is looked at.

    `from_suggestions` leaves a person's mentions as they are, and the links that she declined.
    """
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
    draft = Draft(document, scheme)
    names = (name for n in count(1) if (name := f"b{n}") not in draft.relations)
    spans = [span for span in words.values() if span]
    sure = scored_text.bridges.sure(spans, [entities[mention.id] for mention in mentions])
    for position, anchor in sure.items():
        mention = mentions[position]
        is_open = mention.suggested and (mention.start, mention.end) not in document.rejected.links
        if entities[mention.id] not in linked and (is_open or not from_suggestions):
            kind = scheme.relations.bridging_from(is_pronoun(document, mention))
            link = Relation(next(names), kind, mention.id, mentions[anchor.position].id)
            score = round(anchor.probability, _DIGITS)
            draft.link(replace(link, score=score, doubtful=True, suggested=True))
            draft.put(replace(mention, doubtful=True))
    return draft.finish().document


def _mention(name: str, predicted: PredictedMention, scheme: Scheme) -> Mention:
    kind, features = type_of(predicted, scheme), features_of(predicted, scheme)
    score = round(predicted.score, _DIGITS)
    return Mention(
        name, [predicted.span], kind, predicted.referring, features, score, suggested=True
    )


def type_of(predicted: PredictedMention, scheme: Scheme) -> str | None:
    return predicted.type if predicted.type in scheme.types else None


def features_of(predicted: PredictedMention, scheme: Scheme) -> dict[str, str]:
    """Those that the scheme has. In one that lists EXPL, that is the value of an expletive."""
    features = {k: x for k, x in predicted.labels.likeliest.items() if k in scheme.features}
    for name in [name for name, value in features.items() if value == EXPLETIVE]:
        features[name] = next((x for x, _ in predicted.labels[name] if x != EXPLETIVE), "UNK")
    if not predicted.referring:
        features |= {
            name: EXPLETIVE for name in scheme.features if EXPLETIVE in scheme.features[name]
        }
    return scheme.admitted(features)
