"""What a model suggests for one document, around a person's work."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass

from msgspec import Struct

from glozz_io.document import Scheme, Span, span_order
from glozz_io.editing.authorship import worked_stretches
from glozz_io.text.offsets import Utf16
from maillon.corpus.document_file import State
from maillon.web.proposals import Proposal
from maillon.web.tables import Tables, key_of, without_new
from model.inference.annotation import DOUBT, features_of, is_doubtful, type_of
from model.inference.decoding import Links
from model.inference.prediction import Extent, GivenMention, PredictedMention, ScoredText, placed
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


class Opinion(Struct):
    """What the model makes of one mention."""

    type: str | None
    features: dict[str, str]
    new: float
    antecedents: list[tuple[Span, float]]
    anchors: list[Span] = []
    """The likeliest first, should it be bridging."""


class SuggestedLink(Struct):
    """A bridging link that the model is sure of, between the places of two mentions."""

    source: Span
    anchor: Span
    score: float


@dataclass(frozen=True)
class _Fact:
    """A mention that the model has to take as it is."""

    id: str
    spans: list[Span]
    given: GivenMention
    is_settled: bool
    """Whether it is a person's, entity and all."""
    proposal: Proposal | None = None


class Suggester:
    """One model on one text. Only the queue's thread may use it."""

    def __init__(
        self, scored_text: ScoredText, units: Utf16, proposals: list[Proposal], scheme: Scheme
    ) -> None:
        self.scheme = scheme
        self.scored_text = scored_text
        self.view = scored_text.view
        self.words = range(0)
        """The stretch that has been read."""
        self.mentions: list[PredictedMention] = []
        """The referring ones, as of the last prediction for all that has been read."""
        self.entities: list[str] = []
        self._near = scored_text
        """It keeps its own links, or each short prediction would drop those of the rest."""
        self._near_mentions: list[PredictedMention] = []
        self._units = units
        self._proposals = proposals
        self._log_odds: dict[WordSpan, float] = {}
        self._features: dict[WordSpan, dict[str, str]] = {}
        self._other_spans: dict[WordSpan, Span | None] = {}

    def read(self, focus: int, has_time: Callable[[], bool]) -> None:
        """A little at a time, since the person waits for whatever is under way."""
        span_scores = self.scored_text.span_scores
        word = bisect_right(self.view.starts, self._units.to_points(focus))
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
        end = (
            self._units.length
            if is_last
            else self._units.to_units(self.view.starts[self.words.stop])
        )
        return self._units.to_units(start), end

    def horizon(self, focus: int) -> int:
        """The end of what lies near this offset."""
        word = bisect_right(self.view.starts, self._units.to_points(focus)) + _NEAR_WORDS
        return (
            self._units.to_units(self.view.starts[word])
            if word < self.words.stop
            else self.stretch[1]
        )

    def suggest(self, state: State, horizon: int) -> dict[str, Suggestion]:
        """Up to the horizon. Nothing after a mention bears on it, so they are exact."""
        is_whole, last = horizon >= self.stretch[1], self._units.to_points(horizon) - 1
        is_open = self._open_places(state)
        facts = [fact for fact in self._facts(state, is_open) if fact.spans[0][0] < horizon]
        proposed_until = max((proposal.mention.end for proposal in self._proposals), default=0)
        stop = min(self.words.stop, bisect_right(self.view.starts, last) + 4 * MAX_WIDTH)
        extent = Extent(
            range(self.words.start, stop),
            last,
            admits=lambda span: proposed_until <= span[0] <= last and is_open([span]),
        )
        scored_text = self.scored_text if is_whole else self._near
        found = scored_text.predict([fact.given for fact in facts], extent=extent, adopts=False)

        def place_of(mention: PredictedMention) -> list[Span]:
            if mention.given is None:
                return self._units.spans_to_units([mention.span])
            return facts[mention.given].spans

        chosen = (mention.choices[0].entity for mention in found.mentions)
        keys = [
            entity if isinstance(entity, str) else key_of(place_of(found.mentions[entity]))
            for entity in chosen
        ]
        self._near_mentions = found.mentions
        if is_whole:
            self.mentions, self.entities = found.mentions, keys
            self._near = copy(scored_text)
            self._near.link_scores = copy(scored_text.link_scores)
        entities = [*keys, *[None] * len(found.expletives)]
        suggestions = {}
        for mention, entity in zip([*found.mentions, *found.expletives], entities, strict=True):
            fact = None if mention.given is None else facts[mention.given]
            if not (fact and fact.is_settled):
                spans = place_of(mention)
                name = fact.id if fact else f"m{key_of(spans)}"
                suggestions[name] = self._suggestion(name, spans, entity, mention, fact)
        return suggestions

    def opinion(self, spans: list[Span]) -> Opinion:
        """Its antecedents are among the mentions of the latest prediction."""
        points = self._units.spans_to_points(spans)
        if (words := self.view.word_span(points)) is None:
            return Opinion(None, {}, 1.0, [])
        (profile,) = self.scored_text.span_scores.describe([words])
        own = PredictedMention((points[0][0], points[-1][1]), words, 1.0, 0, True, profile.labels)
        near = self._near_mentions
        earlier = [
            mention
            for mention in (near if near and near[-1].span > own.span else self.mentions)
            if span_order(mention.span) < span_order(own.span) and mention.words != words
        ]
        links = self.links_of([*earlier, own])
        likeliest = links.antecedents[:_MOST_ANTECEDENTS]
        places = self._units.spans_to_units([earlier[position].span for position, _ in likeliest])
        antecedents = [(place, p) for place, (_, p) in zip(places, likeliest, strict=True)]
        return Opinion(
            type_of(own, self.scheme),
            self._admitted(own),
            links.new,
            antecedents,
            self._anchors(earlier, own),
        )

    def links(self) -> list[SuggestedLink]:
        """Among the mentions of the latest prediction."""
        mentions = self._near_mentions if self.scheme.relations.bridging else []
        links = []
        for position, found in self.scored_text.bridges.sure(*placed(mentions)).items():
            ends = [mentions[position].span, mentions[found.position].span]
            source, anchor = self._units.spans_to_units(ends)
            links.append(SuggestedLink(source, anchor, round(found.probability, 2)))
        return links

    def _anchors(self, earlier: list[PredictedMention], own: PredictedMention) -> list[Span]:
        if not self.scheme.relations.bridging:
            return []
        spans, entities = placed(earlier)
        (found,) = self.scored_text.bridges.anchors(
            [*spans, own.words], [*entities, None], [len(spans)]
        )
        return self._units.spans_to_units([earlier[anchor.position].span for anchor in found])

    def links_of(self, mentions: list[PredictedMention]) -> Links:
        """Those of the last of these mentions."""
        labelled = {n for n, mention in enumerate(mentions[:-1]) if mention.given is not None}
        spans = [mention.words for mention in mentions]
        return self.scored_text.link_scores.links_of(spans, len(spans) - 1, labelled)

    def _open_places(self, state: State) -> Callable[[list[Span]], bool]:
        """Whether a suggestion may stand on these spans, which count code points."""
        worked = worked_stretches(state.document)
        worked = [(0, len(state.document.text))] if worked is None else worked
        starts, rejected = (
            [start for start, _ in worked],
            Tables(state.document, state.passages).rejected,
        )

        def is_open(spans: list[Span]) -> bool:
            rank = bisect_right(starts, spans[0][0]) - 1
            is_worked = rank >= 0 and spans[0][0] < worked[rank][1]
            return not is_worked and key_of(self._units.spans_to_units(spans)) not in rejected

        return is_open

    def _facts(self, state: State, is_open: Callable[[list[Span]], bool]) -> Iterator[_Fact]:
        work, to_points = Tables(state.document, state.passages), self._units.spans_to_points
        hinted = {name: hint.entity for name, hint in work.hints.items()}
        for name, own in work.mentions.items():
            given = GivenMention(
                to_points(own.spans), own.entity or hinted.get(name), own.referring
            )
            yield _Fact(name, own.spans, given, is_settled=bool(own.entity) or not own.referring)
        taken = {f"m{key_of(own.spans)}" for own in work.mentions.values()} | work.mentions.keys()
        for proposal in self._proposals:
            points = proposal.mention.spans
            spans = self._units.spans_to_units(points)
            if (name := f"m{key_of(spans)}") not in taken and is_open(points):
                taken.add(name)
                entity = hinted.get(name, proposal.entity)
                yield _Fact(
                    name, spans, GivenMention(points, entity, bool(entity)), False, proposal
                )
        for name, hint in work.hints.items():
            if name not in taken and is_open(points := to_points(hint.spans)):
                yield _Fact(name, hint.spans, GivenMention(points, hint.entity), is_settled=False)

    def _suggestion(
        self,
        name: str,
        spans: list[Span],
        entity: str | None,
        mention: PredictedMention,
        fact: _Fact | None,
    ) -> Suggestion:
        score, chain_score = mention.score, mention.choices[0].probability if entity else 1.0
        kind, features = type_of(mention, self.scheme), self._features_of(mention)
        if fact and fact.proposal:
            proposed = fact.proposal.mention
            score, chain_score = proposed.score or 1.0, proposed.chain_score or 1.0
            features = self.scheme.admitted(without_new(proposed.values()))
            kind = features.pop("type", None)
        elif fact and mention.words in self._log_odds:
            score = self.scored_text.calibration.mention_probability(self._log_odds[mention.words])
        return Suggestion(
            id=name,
            spans=spans,
            entity=entity,
            referring=mention.referring,
            type=kind,
            features=features,
            score=round(score, 2),
            chain_score=round(chain_score, 2),
            doubtful=mention.referring and is_doubtful(score, chain_score),
            fixed=bool(fact and fact.proposal),
            other_span=self._other_span(mention.words) if score < DOUBT else None,
        )

    def _features_of(self, mention: PredictedMention) -> dict[str, str]:
        if not mention.referring:
            return self._admitted(mention)
        if mention.words not in self._features:
            self._features[mention.words] = self._admitted(mention)
        return self._features[mention.words]

    def _admitted(self, mention: PredictedMention) -> dict[str, str]:
        return features_of(mention, self.scheme)

    def _other_span(self, words: WordSpan) -> Span | None:
        """A near miss that begins or ends on the same word."""
        if words not in self._other_spans:
            (first, last), calibration = words, self.scored_text.calibration
            nearby = range(first - MAX_WIDTH, last + MAX_WIDTH)
            sharing = [span for n in nearby for span in ((first, n), (n, last))]
            scores = {span: self._log_odds[span] for span in sharing if span in self._log_odds}
            missed = (span for span in scores if scores[span] <= calibration.threshold)
            best = max(missed, key=scores.__getitem__, default=None)
            place = best and self._units.spans_to_units([self.view.character_span(best)])[0]
            self._other_spans[words] = place
        return self._other_spans[words]
