"""What a model suggests for one document, around a person's work. Offsets count code points."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from copy import copy
from dataclasses import replace

from msgspec import Struct

from glozz_io.document import Document, Scheme, Span, span_order
from glozz_io.scheme.bookkeeping import NEW
from model.assisting.assisted_text import AssistedText
from model.assisting.settled import (
    IdAt,
    SettledMention,
    open_places,
    plain_id,
    proposals_in,
    settled_mentions,
    suggestion_id,
)
from model.inference.annotation import DOUBT, features_of, is_doubtful, type_of
from model.inference.decoding import Links
from model.inference.prediction import Extent, PredictedMention, placed
from model.inputs.view import MAX_WIDTH, WordSpan

_MOST_ANTECEDENTS = 60
_NEAR_WORDS = 600
"""How far past the focus suggestions follow at once. That is more than a screen."""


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
        self.scheme = scheme
        self.scored_text = text.scored_text
        self.view = text.scored_text.view
        self.words = range(0)
        """The stretch that has been read."""
        self.mentions: list[PredictedMention] = []
        """The referring ones, as of the last prediction for all that has been read."""
        self.entities: list[str] = []
        self._near = text.scored_text
        """It keeps its own links, or each short prediction would drop those of the rest."""
        self._near_mentions: list[PredictedMention] = []
        self._id_at = id_at
        self._proposals = proposals_in(proposed, id_at) if proposed else []
        self._log_odds: dict[WordSpan, float] = {}
        self._features: dict[WordSpan, dict[str, str]] = {}
        self._other_spans: dict[WordSpan, Span | None] = {}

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

    def suggest(self, horizon: int | None = None) -> list[Suggestion]:
        """Up to the horizon, or for all that is read. Nothing after a mention bears on it."""
        horizon = self.stretch[1] if horizon is None else horizon
        is_whole = horizon >= self.stretch[1]
        is_open = open_places(self.text.document)
        settled = settled_mentions(self.text.document, self._proposals, is_open, self._id_at)
        known = [mention for mention in settled if mention.given.spans[0][0] < horizon]
        proposed_until = max((proposal.mention.end for proposal in self._proposals), default=0)
        stop = min(self.words.stop, bisect_right(self.view.starts, horizon - 1) + 4 * MAX_WIDTH)
        extent = Extent(
            range(self.words.start, stop),
            horizon - 1,
            admits=lambda span: proposed_until <= span[0] < horizon and is_open([span]),
        )
        text = self.text if is_whole else replace(self.text, scored_text=self._near)
        found = text.predict([mention.given for mention in known], extent, adopts=False)

        def place_of(mention: PredictedMention) -> list[Span]:
            if mention.given is None:
                return [mention.span]
            return list(known[mention.given].given.spans)

        chosen = (mention.choices[0].entity for mention in found.mentions)
        entity_ids = [
            entity if isinstance(entity, str) else self._id_at(place_of(found.mentions[entity]))
            for entity in chosen
        ]
        self._near_mentions = found.mentions
        if is_whole:
            self.mentions = found.mentions
            self.entities = entity_ids
            self._near = copy(self.scored_text)
            self._near.link_scores = copy(self.scored_text.link_scores)
        entities = [*entity_ids, *[None] * len(found.expletives)]
        suggestions = []
        for mention, entity in zip([*found.mentions, *found.expletives], entities, strict=True):
            own = None if mention.given is None else known[mention.given]
            if not (own and own.is_complete):
                suggestions.append(self._suggestion(place_of(mention), entity, mention, own))
        return suggestions

    def assess(self, spans: list[Span]) -> Assessment:
        """Its antecedents are among the mentions of the latest prediction."""
        if (words := self.view.word_span(spans)) is None:
            return Assessment()
        (profile,) = self.scored_text.span_scores.describe([words])
        own = PredictedMention((spans[0][0], spans[-1][1]), words, 1.0, 0, True, profile.labels)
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
        return self.scored_text.link_scores.links_of(spans, len(spans) - 1, labelled)

    def _suggestion(
        self,
        spans: list[Span],
        entity: str | None,
        mention: PredictedMention,
        settled: SettledMention | None,
    ) -> Suggestion:
        score, chain_score = mention.score, mention.choices[0].probability if entity else 1.0
        kind, features = type_of(mention, self.scheme), self._features_of(mention)
        if settled and settled.proposal:
            proposed = settled.proposal.mention
            score, chain_score = proposed.score or 1.0, proposed.chain_score or 1.0
            features = self.scheme.admitted(proposed.values())
            features.pop(NEW, None)  # it follows from the chains
            kind = features.pop("type", None)
        elif settled and mention.words in self._log_odds:
            score = self.scored_text.calibration.mention_probability(self._log_odds[mention.words])
        return Suggestion(
            id=settled.id if settled else suggestion_id(spans, self._id_at),
            spans=spans,
            entity=entity,
            referring=mention.referring,
            type=kind,
            features=features,
            score=round(score, 2),
            chain_score=round(chain_score, 2),
            doubtful=(mention.referring and is_doubtful(score, chain_score))
            or bool(settled and settled.proposal and settled.proposal.mention.doubtful),
            fixed=bool(settled and settled.proposal),
            other_span=self._other_span(mention.words) if score < DOUBT else None,
        )

    def _features_of(self, mention: PredictedMention) -> dict[str, str]:
        if not mention.referring:
            return features_of(mention, self.scheme)
        if mention.words not in self._features:
            self._features[mention.words] = features_of(mention, self.scheme)
        return self._features[mention.words]

    def _other_span(self, words: WordSpan) -> Span | None:
        """A near miss that begins or ends on the same word."""
        if words not in self._other_spans:
            (first, last), calibration = words, self.scored_text.calibration
            nearby = range(first - MAX_WIDTH, last + MAX_WIDTH)
            sharing = [span for n in nearby for span in ((first, n), (n, last))]
            scores = {span: self._log_odds[span] for span in sharing if span in self._log_odds}
            missed = (span for span in scores if scores[span] <= calibration.threshold)
            best = max(missed, key=scores.__getitem__, default=None)
            self._other_spans[words] = best and self.view.character_span(best)
        return self._other_spans[words]
