"""What a model suggests for one document, around a person's work. Offsets count code points."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from copy import copy
from dataclasses import replace

from msgspec import Struct

from glozz_io.document import Document, Scheme, Span, span_order
from glozz_io.editing.authorship import worked_stretches
from glozz_io.scheme.bookkeeping import NEW
from model.assisting.assisted_text import AssistedText
from model.assisting.detections import Detections
from model.assisting.settled import (
    IdAt,
    Proposal,
    SettledMention,
    named_entities,
    open_places,
    plain_id,
    proposals_in,
    settled_mentions,
    suggestion_id,
)
from model.heads.attributes import TYPE
from model.inference.annotation import DOUBT, features_of, is_doubtful, type_of
from model.inference.characters import GivenCast
from model.inference.decoding import EntityKey, Links
from model.inference.prediction import Extent, PredictedMention, placed
from model.inference.span_scores import LOWEST_LOG_ODDS
from model.inputs.view import MAX_WIDTH, WordSpan
from model.memory import Reason
from model.memory.examples import YES_OR_NO

_MOST_ANTECEDENTS = 60
_NEAR_WORDS = 600
"""How far past the focus suggestions follow at once. That is more than a screen."""


class Explanation(Struct):
    """Why a suggestion is not the model's own: what it now says, and after which correction."""

    question: str
    """`MENTION` or `OPENS_ENTITY` of `model.memory`, "referring", "type", or a feature's name."""
    answer: str
    document: str
    span: Span
    """The correction's, in that document."""
    before: str
    wording: str
    after: str

    @classmethod
    def of(cls, reason: Reason) -> Explanation:
        said = reason.correction
        quotation = said.before, said.wording, said.after
        return cls(reason.question, reason.answer, said.document, said.span, *quotation)


class Suggestion(Struct):
    """A suggested mention, or an entity for a person's mention that has none."""

    id: str
    spans: list[Span]
    entity: str | None
    referring: bool
    type: str | None
    features: dict[str, str]
    score: float
    chain_score: float
    doubtful: bool
    fixed: bool
    """Its entity came with the input, and does not follow the others."""
    other_span: Span | None
    """The likeliest other boundaries."""
    reason: Explanation | None = None


class Assessment(Struct):
    """What the model makes of one mention."""

    type: str | None = None
    features: dict[str, str] = {}
    new: float = 1.0
    antecedents: list[tuple[Span, float]] = []
    anchors: list[Span] = []
    """The likeliest first, should it be bridging."""


class SuggestedLink(Struct):
    """A bridging link that the model is sure of, between the places of two mentions."""

    source: Span
    anchor: Span
    score: float


class Suggester:
    """One model on one text, for one thread. Set its `text` whenever the work has changed."""

    def __init__(
        self,
        text: AssistedText,
        scheme: Scheme,
        proposed: Document | None = None,
        id_at: IdAt = plain_id,
    ) -> None:
        """The suggested mentions of `proposed` stand in for the model's own, as far as they go."""
        self.text = text
        self._scheme = scheme
        self.scored_text = text.scored_text
        self.view = text.scored_text.view
        self.words = range(0)
        """The stretch that has been read."""
        self.mentions: list[PredictedMention] = []
        """The referring ones, as of the last prediction for all that has been read."""
        self.entities: list[str] = []
        self.characters: dict[str, str] = {}
        """Of the last prediction: by their ids, the entities that are in the document's cast."""
        self.set_aside: list[Span] = []
        """Of the last prediction: what the model alone suggests, and corrections only just hide."""
        self._near = text.scored_text
        """It keeps its own links, or each short prediction would drop those of the rest."""
        self._near_mentions: list[PredictedMention] = []
        self.id_at = id_at
        self._proposals = proposals_in(proposed, id_at) if proposed else []
        self._log_odds: dict[WordSpan, float] = {}
        """The model's own. Nothing that is kept here follows from the work."""

    @property
    def scheme(self) -> Scheme:
        return self.text.with_her_values(self._scheme)

    def read(self, focus: int, has_time: Callable[[], bool]) -> None:
        """A little at a time, since the person waits for whatever is under way."""
        span_scores = self.scored_text.span_scores
        word = bisect_right(self.view.starts, focus)
        self.words = span_scores.read_around(word, has_time, max(2, span_scores.engine.threads))
        self._log_odds = dict(span_scores.candidates(self.words))

    def has_read(self, offset: int) -> bool:
        start, end = self.stretch
        return start <= offset < end

    @property
    def stretch(self) -> Span:
        """What has been read, with the text around it in which the model sees no word."""
        if not self.words and len(self.view):
            return 0, 0
        start = self.view.starts[self.words.start] if self.words.start else 0
        is_last = self.words.stop == len(self.view)
        return start, len(self.text.document.text) if is_last else self.view.starts[self.words.stop]

    def horizon(self, focus: int) -> int:
        """The end of what lies near this offset."""
        word = bisect_right(self.view.starts, focus) + _NEAR_WORDS
        return self.view.starts[word] if word < self.words.stop else self.stretch[1]

    def suggest(self, horizon: int | None = None, with_reasons: bool = True) -> list[Suggestion]:
        """Up to the horizon, or for all that is read. Nothing after a mention bears on it."""
        horizon = self.stretch[1] if horizon is None else horizon
        is_whole = horizon >= self.stretch[1]
        stop = min(self.words.stop, bisect_right(self.view.starts, horizon - 1) + 4 * MAX_WIDTH)
        words, document = range(self.words.start, stop), self.text.document
        extent = Extent(words, horizon - 1, first_open=self._first_open_word())
        detections, is_open = self._detections(extent.open_words), open_places(document)
        proposals, released = self._standing_proposals(detections, extent.open_words)
        settled = settled_mentions(document, proposals, is_open, self.id_at)
        known = [mention for mention in settled if mention.given.spans[0][0] < horizon]
        hidden = map(self.view.character_span, detections.narrowly_unlearned())
        self.set_aside = [span for span in hidden if is_open([span])]
        proposed_until = max((proposal.mention.end for proposal in self._proposals), default=0)

        def admits(span: Span) -> bool:
            if span[0] >= horizon or not is_open([span]):
                return False
            if span[0] >= proposed_until or span in released:
                return True
            return not detections.was_found(self.view.word_span([span]))

        cast = GivenCast(document.cast, named_entities(document, proposals))
        found = (self.scored_text if is_whole else self._near).predict(
            [mention.given for mention in known],
            extent=replace(extent, admits=admits),
            adopts=False,
            taught=self.text.taught,
            cast=cast,
        )

        def place_of(mention: PredictedMention) -> list[Span]:
            if mention.given is None:
                return [mention.span]
            return list(known[mention.given].given.spans)

        def id_of(entity: EntityKey) -> str:
            if isinstance(entity, str):
                return entity
            return self.id_at(place_of(found.mentions[entity]))

        entity_ids = [id_of(mention.choices[0].entity) for mention in found.mentions]
        self.characters = {id_of(key): name for key, name in cast.only(found.characters).items()}
        self._near_mentions = found.mentions
        if is_whole:
            self.mentions = found.mentions
            self.entities = entity_ids
            self._near = copy(self.scored_text)
            self._near.link_scores = copy(self.scored_text.link_scores)
        entities = [*entity_ids, *[None] * len(found.expletives)]
        scheme, suggestions, unsettled = self.scheme, [], []
        for mention, entity in zip([*found.mentions, *found.expletives], entities, strict=True):
            own = None if mention.given is None else known[mention.given]
            if not (own and own.is_complete):
                unsettled.append(mention)
                suggestions.append(
                    self._suggestion(place_of(mention), entity, mention, own, detections, scheme)
                )
        if with_reasons:
            _explain(suggestions, self.text.reasons(unsettled))
        return suggestions

    def assess(self, spans: list[Span]) -> Assessment:
        """Its antecedents are among the mentions of the latest prediction."""
        if (words := self.view.word_span(spans)) is None:
            return Assessment()
        (profile,) = self.scored_text.span_scores.describe([words])
        labels = self.text.taught.labels([words])[0] if self.text.taught else profile.labels
        own = PredictedMention((spans[0][0], spans[-1][1]), words, 1.0, 0, True, labels)
        near = self._near_mentions
        earlier = [
            mention
            for mention in (near if near and near[-1].span > own.span else self.mentions)
            if span_order(mention.span) < span_order(own.span) and mention.words != words
        ]
        links = self._links_of([*earlier, own])
        likeliest = links.antecedents[:_MOST_ANTECEDENTS]
        antecedents = [(earlier[position].span, probability) for position, probability in likeliest]
        return Assessment(
            type_of(own, self.scheme),
            features_of(own, self.scheme),
            links.new,
            antecedents,
            self._anchors(earlier, own),
        )

    def links(self) -> list[SuggestedLink]:
        """Among the mentions of the latest prediction."""
        mentions = self._near_mentions if self.scheme.relations.bridging else []
        return [
            SuggestedLink(mentions[n].span, mentions[to.position].span, round(to.probability, 2))
            for n, to in self.scored_text.bridges.sure(*placed(mentions)).items()
        ]

    def _anchors(self, earlier: list[PredictedMention], own: PredictedMention) -> list[Span]:
        if not self.scheme.relations.bridging:
            return []
        spans, entities = placed(earlier)
        (found,) = self.scored_text.bridges.anchors(
            [*spans, own.words], [*entities, None], [len(spans)]
        )
        return [earlier[anchor.position].span for anchor in found]

    def _links_of(self, mentions: list[PredictedMention]) -> Links:
        """Those of the last of these mentions."""
        labelled = {n for n, mention in enumerate(mentions[:-1]) if mention.given is not None}
        spans = [mention.words for mention in mentions]
        last, taught = len(spans) - 1, self.text.taught
        links = self.scored_text.link_scores.links_of(spans, last, labelled)
        return taught.links(spans, {last: links}).get(last, links) if taught else links

    def _first_open_word(self) -> int:
        """Most people work from the start, and all that is confirmed there needs no detecting."""
        worked = worked_stretches(self.text.document) or [(0, 0)]
        start, end = worked[0]
        is_from_the_start = bisect_right(self.view.ends, start) == 0
        return bisect_right(self.view.ends, end) if is_from_the_start else 0

    def _detections(self, words: range) -> Detections:
        untaught, taught = self._log_odds, self.text.taught
        threshold = self.scored_text.calibration.threshold
        if not taught:
            return Detections(untaught, untaught, threshold, 0)
        scores = dict(taught.candidates(words, LOWEST_LOG_ODDS))
        return Detections(untaught, scores, threshold, words.start)

    def _standing_proposals(
        self, detections: Detections, words: range
    ) -> tuple[list[Proposal], set[Span]]:
        """Those that her corrections leave, and the places where the model speaks instead."""
        if not (taught := self.text.taught):
            return self._proposals, set()
        spans = [self.view.word_span(proposal.mention.spans) for proposal in self._proposals]
        judged = [span for span in spans if span and span[0] in words and span[1] in words]
        profiles = self.scored_text.span_scores.describe(judged)
        overruled = {
            span
            for span, profile, labels in zip(judged, profiles, taught.labels(judged), strict=True)
            if detections.is_unlearned(span)
            or (detections.was_found(span) and labels.is_referring != profile.referring)
        }
        pairs = zip(self._proposals, spans, strict=True)
        standing = [proposal for proposal, span in pairs if span not in overruled]
        return standing, set(map(self.view.character_span, overruled))

    def _suggestion(
        self,
        spans: list[Span],
        entity: str | None,
        mention: PredictedMention,
        settled: SettledMention | None,
        detections: Detections,
        scheme: Scheme,
    ) -> Suggestion:
        score, chain_score = mention.score, mention.choices[0].probability if entity else 1.0
        features = _values_of(mention, scheme)
        if settled and settled.proposal:
            proposed = settled.proposal.mention
            score, chain_score = proposed.score or 1.0, proposed.chain_score or 1.0
            features = scheme.admitted(proposed.values()) | self._taught_values(mention, scheme)
            features.pop(NEW, None)  # it follows from the chains
        elif settled and (log_odds := detections.log_odds(mention.words)) is not None:
            score = self.scored_text.calibration.mention_probability(log_odds)
        near_miss = detections.near_miss(mention.words) if score < DOUBT else None
        return Suggestion(
            id=settled.id if settled else suggestion_id(spans, self.id_at),
            spans=spans,
            entity=entity,
            referring=mention.referring,
            type=features.pop(TYPE, None),
            features=features,
            score=round(score, 2),
            chain_score=round(chain_score, 2),
            doubtful=(mention.referring and is_doubtful(score, chain_score))
            or bool(settled and settled.proposal and settled.proposal.mention.doubtful),
            fixed=bool(settled and settled.proposal),
            other_span=near_miss and self.view.character_span(near_miss),
        )

    def _taught_values(self, mention: PredictedMention, scheme: Scheme) -> dict[str, str]:
        """Those that the model alone would not give."""
        (profile,) = self.scored_text.span_scores.describe([mention.words])
        untaught = _values_of(replace(mention, labels=profile.labels), scheme)
        return {k: x for k, x in _values_of(mention, scheme).items() if untaught.get(k) != x}


def _values_of(mention: PredictedMention, scheme: Scheme) -> dict[str, str]:
    kind = type_of(mention, scheme)
    return features_of(mention, scheme) | ({TYPE: kind} if kind else {})


def _explain(suggestions: list[Suggestion], reasons: list[Reason | None]) -> None:
    """A value that the scheme lacks is not suggested, and needs no reason."""
    for suggestion, reason in zip(suggestions, reasons, strict=True):
        if reason is None:
            continue
        values = {TYPE: suggestion.type, **suggestion.features}
        if reason.question in YES_OR_NO or values.get(reason.question) == reason.answer:
            suggestion.reason = Explanation.of(reason)
