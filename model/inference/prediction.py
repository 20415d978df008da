"""A text's scored mentions and ranked entities, for any output to use."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from glozz_io.document import Document, Entity, Mention, Scheme, Span, is_within, span_order
from glozz_io.scheme.usage import scheme_of_labels
from model.calibration import Calibration
from model.engines.engine import Engine
from model.engines.state_cache import StateCache
from model.heads.attributes import TYPE, AttributeScores
from model.inference.bridge_scores import BridgeScores
from model.inference.characters import GivenCast, TextCast
from model.inference.decoding import (
    LOOKBACK,
    NO_CHARACTERS,
    Characters,
    Choice,
    EntityKey,
    Links,
    choose_spans,
    decode_chains,
)
from model.inference.grammar import Constraints
from model.inference.link_scores import LinkScores
from model.inference.span_scores import Candidate, SpanScores
from model.inference.speaker_chains import speaker_links
from model.inputs.view import View, WordSpan
from model.syntax.phrases import Phrase, with_syntax


@dataclass(frozen=True)
class GivenMention:
    """A mention that the annotator marked, with the label of its chain if it has one."""

    spans: Sequence[Span]
    entity: str | None = None
    referring: bool = True
    chain: Entity | None = None
    """Shared by mentions that arcs join. Unlike labelled chains, these may merge."""
    wants_alternatives: bool = False
    """Whether its choices are to include very unlikely entities too."""


@dataclass(slots=True)
class PredictedMention:
    """A mention that was found or given, with its attributes and its possible entities."""

    span: Span
    words: WordSpan
    score: float
    given: int | None
    """Its position among the given mentions, if it is one."""
    referring: bool
    labels: AttributeScores
    phrase: Phrase | None = None
    """None from a model that follows no rules of grammar."""
    choices: list[Choice] = field(default_factory=list)
    antecedents: Sequence[tuple[int, float]] = ()
    """The scorer's own probabilities, by position, whatever has been decided."""
    is_relinked: bool = False
    """Whether corrections reversed the model's view on its opening an entity."""

    @property
    def type(self) -> str | None:
        kind = self.labels.likeliest.get(TYPE)
        # ANCOR, which the types come from, has neither of these to learn from.
        is_unknown = self.phrase and self.phrase.category in ("possessive", "zero-subject")
        return "PR" if kind == "N" and is_unknown else kind


@dataclass
class Prediction:
    """A text's referring mentions with their entities, and its expletives."""

    mentions: list[PredictedMention]
    expletives: list[PredictedMention]
    look_alikes: dict[str, str]
    """Pairs of the annotator's labels that seem to name one entity, in both directions."""
    characters: dict[EntityKey, str]
    """The entities that are characters, whether of the given cast or of the one that was found."""


@dataclass(frozen=True)
class Extent:
    """The part of a text that one request is answered for."""

    words: range
    horizon: float = math.inf
    """The offset in the text beyond which no mention is asked for."""
    admits: Callable[[Span], bool] | None = None
    """Whether a mention may be found on this span."""
    first_open: int = 0
    """No span that begins before this word is admitted, so none is looked at."""

    @property
    def open_words(self) -> range:
        return range(max(self.words.start, self.first_open), self.words.stop)


class Teaching(Protocol):
    """What a person's corrections change in the scores. `model.memory` makes one."""

    def candidates(self, words: range, floor: float) -> list[Candidate]:
        """The spans inside `words` whose log-odds are above `floor`, best first."""

    def relabel(self, mentions: Sequence[PredictedMention]) -> None:
        """Gives them their new labels, and says again whether they refer."""

    def links(self, spans: Sequence[WordSpan], links: Mapping[int, Links]) -> dict[int, Links]:
        """New links for the mentions at these positions."""


@dataclass
class Predictor:
    """An engine, with the calibration of its model."""

    engine: Engine
    calibration: Calibration = field(default_factory=Calibration)
    cache: StateCache | None = None
    chains_speakers: bool = False

    @property
    def scheme(self) -> Scheme:
        """The one that the model has learned."""
        return scheme_of_labels(self.engine.labels)

    def read(self, document: Document, earlier: ScoredText | None = None) -> ScoredText:
        """`earlier` is its own reading of the text before a correction, to spare most of this."""
        kept = self.cache.of_text(document.text) if self.cache else None
        before = earlier.span_scores if earlier else None
        span_scores = SpanScores(self.engine, View.of(document), kept, before)
        scored_text = ScoredText(span_scores, self.calibration, self.chains_speakers)
        if earlier:
            scored_text.link_scores.take_over(earlier.link_scores)
            scored_text.bridges.take_over(earlier.bridges)
        return scored_text


class ScoredText:
    """One model on one text. It keeps the scores that it computes, so asking again is quick.

    What it keeps changes no answer: all that differs between requests is an argument.
    """

    def __init__(
        self, span_scores: SpanScores, calibration: Calibration, chains_speakers: bool = False
    ) -> None:
        self.chains_speakers = chains_speakers
        self.span_scores, self.view, self.calibration = span_scores, span_scores.view, calibration
        self.link_scores = LinkScores(span_scores, calibration)
        self.bridges = BridgeScores(span_scores)
        self.cast = TextCast(self.view)
        self._constraints: tuple[list[WordSpan], Constraints] = [], Constraints()
        self.whole = Extent(range(len(self.view)))

    def predict(
        self,
        given: Sequence[GivenMention] = (),
        detect: bool = True,
        worked: Sequence[Span] = (),
        floor: float | None = None,
        extent: Extent | None = None,
        adopts: bool = True,
        taught: Teaching | None = None,
        cast: GivenCast | None = None,
    ) -> Prediction:
        """Decode around `given`. Suggestions inside `worked` count as passed over.

        Unless it `adopts`, a labelled mention draws no earlier suggestion into its entity.
        """
        found = self.mentions(given, detect, floor, extent, taught)
        mentions = [mention for mention in found if mention.referring]
        labels, follows, passed_over, in_full = {}, {}, set(), []
        latest: dict[Entity, int] = {}
        chains: dict[int, Entity] = {}
        for position, mention in enumerate(mentions):
            if mention.given is None:
                if is_within(mention.span, worked):
                    passed_over.add(position)
                continue
            fact = given[mention.given]
            if fact.entity is not None:
                labels[position] = fact.entity
            if fact.chain is not None:
                if fact.chain in latest:
                    follows[position] = latest[fact.chain]
                latest[fact.chain], chains[position] = position, fact.chain
            if fact.wants_alternatives:
                in_full.append(position)
        spans = [mention.words for mention in mentions]
        links, constraints = self.link_scores.links(spans, labels, in_full), self.constraints(spans)
        characters = self._characters(spans, labels, chains, cast or GivenCast(), adopts)
        links = constraints.added_to(links, characters.bearers)
        if taught:
            unlabelled = {n: link for n, link in enumerate(links) if n not in labels}
            for position, link in taught.links(spans, unlabelled).items():
                mentions[position].is_relinked = (link.new > 0.5) != (links[position].opening > 0.5)
                links[position] = link
        if self.chains_speakers:
            for position, tied in speaker_links(self.view, spans, passed_over).items():
                links[position] = tied.before(links[position]) if position in in_full else tied
        decoded = decode_chains(
            links, labels, passed_over, follows, adopts, constraints.disjoint, characters
        )
        for mention, choices, link in zip(mentions, decoded.choices, links, strict=True):
            mention.choices = choices
            mention.antecedents = link.antecedents
        expletives = [mention for mention in found if not mention.referring]
        return Prediction(mentions, expletives, decoded.look_alikes, decoded.characters)

    def _characters(
        self,
        spans: Sequence[WordSpan],
        labels: Mapping[int, str],
        chains: Mapping[int, Entity],
        cast: GivenCast,
        adopts: bool,
    ) -> Characters:
        """The paper's model finds no cast of its own accord."""
        if self.span_scores.engine.is_paper_preset and not cast.rows:
            return NO_CHARACTERS
        return self.cast.characters(self.span_scores.phrases(spans), labels, chains, cast, adopts)

    def constraints(self, spans: Sequence[WordSpan]) -> Constraints:
        if self._constraints[0] != spans:  # most edits change no span
            self._constraints = list(spans), self.rules_on(spans)
        return self._constraints[1]

    def rules_on(self, spans: Sequence[WordSpan]) -> Constraints:
        if self.span_scores.engine.is_paper_preset:
            return Constraints()
        phrases = self.span_scores.phrases(spans)
        tags = self.span_scores.parse.tags
        return Constraints.of(self.view, tags, phrases, self.calibration.overruled)

    def parsed(self, mention: PredictedMention) -> Mention:
        """Its span, type, main word, category and function."""
        (phrase,) = self.span_scores.phrases([mention.words])
        return with_syntax(Mention("", [mention.span], mention.type), phrase, self.view)

    def parsed_span(self, span: Span) -> Mention | None:
        if (words := self.view.word_span([span])) is None:
            return None
        return with_syntax(Mention("", [span]), self.span_scores.phrases([words])[0], self.view)

    def detect(
        self,
        words: range,
        floor: float | None = None,
        fixed: Iterable[WordSpan] = (),
        admits: Callable[[Span], bool] | None = None,
        taught: Teaching | None = None,
    ) -> list[tuple[WordSpan, float]]:
        """The spans whose log-odds are above `floor`, or else the model's threshold.

        None crosses another, or a `fixed` one.
        """
        floor = self.calibration.threshold if floor is None else floor
        ranked = taught.candidates(words, floor) if taught else self.span_scores.candidates(words)
        likely = (found for found in ranked if found[1] > floor)
        if admits:
            likely = (found for found in likely if admits(self.view.character_span(found[0])))
        return choose_spans(likely, fixed)

    def mentions(
        self,
        given: Sequence[GivenMention],
        detect: bool = True,
        floor: float | None = None,
        extent: Extent | None = None,
        taught: Teaching | None = None,
    ) -> list[PredictedMention]:
        """The given mentions, and those found around them, with their labels, in text order."""
        view, extent = self.view, extent or self.whole
        marked = {n: words for n, item in enumerate(given) if (words := view.word_span(item.spans))}
        chosen = []
        if detect:
            chosen = self.detect(extent.open_words, floor, marked.values(), extent.admits, taught)
        # Decoding looks back, except that a given mention can hand its label to earlier ones.
        horizon = max([extent.horizon, *(item.spans[-1][1] for item in given)])
        chosen = _as_far_as(horizon, chosen, view)
        marked = {
            n: (a, b) for n, (a, b) in marked.items() if a in extent.words and b in extent.words
        }
        profiles = self.span_scores.describe([*marked.values(), *(words for words, _ in chosen)])
        found = []
        for (position, words), profile in zip(marked.items(), profiles, strict=False):
            item = given[position]
            span = item.spans[0][0], item.spans[-1][1]
            found.append(
                PredictedMention(span, words, 1.0, position, item.referring, profile.labels)
            )
        for (words, log_odds), profile in zip(chosen, profiles[len(marked) :], strict=True):
            span, score = view.character_span(words), self.calibration.mention_probability(log_odds)
            found.append(
                PredictedMention(span, words, score, None, profile.referring, profile.labels)
            )
        if taught:
            taught.relabel(found)
        if not self.span_scores.engine.is_paper_preset:
            phrases = self.span_scores.phrases([mention.words for mention in found])
            for mention, phrase in zip(found, phrases, strict=True):
                mention.phrase = phrase
        return sorted(found, key=lambda mention: span_order(mention.span))


def placed(mentions: Sequence[PredictedMention]) -> tuple[list[WordSpan], list[EntityKey]]:
    """Their words, and their entities."""
    return [m.words for m in mentions], [m.choices[0].entity for m in mentions]


def _as_far_as(horizon: float, chosen: list[Candidate], view: View) -> list[Candidate]:
    """And a few more, since a mention can change the entity of one just before it."""
    beyond = sorted(view.starts[first] for (first, _), _ in chosen if view.starts[first] > horizon)
    last = beyond[: 2 * LOOKBACK][-1] if beyond else horizon
    return [found for found in chosen if view.starts[found[0][0]] <= last]
