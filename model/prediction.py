"""A text's scored mentions and ranked entities, for any output to use."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from glozz_io.document import Document, Span, is_within, span_order
from model.decoding import Choice, choose_spans, decode_chains
from model.engines.base import Engine
from model.labels import Labels
from model.linking import Linking
from model.reading import Reading
from model.settings import Calibration
from model.view import View, WordSpan


@dataclass(frozen=True)
class Given:
    """A mention that the annotator marked, with the label of its chain if it has one."""

    spans: Sequence[Span]
    entity: str | None = None
    referring: bool = True
    chain: int | None = None
    """A number shared by mentions that arcs join. Unlike labelled chains, these may merge."""


@dataclass(slots=True)
class Predicted:
    span: Span
    words: WordSpan
    score: float
    given: int | None
    """Its position among the given mentions, if it is one."""
    referring: bool
    labels: Labels
    choices: list[Choice] = field(default_factory=list)


@dataclass
class Prediction:
    view: View
    mentions: list[Predicted]
    expletives: list[Predicted]
    look_alikes: dict[str, str]


@dataclass
class Predictor:
    engine: Engine
    calibration: Calibration = field(default_factory=Calibration)

    def read(self, document: Document) -> Analysis:
        return Analysis(Reading(self.engine, View.of(document)), self.calibration)


class Analysis:
    """One model on one text. It keeps all that it computes, so asking again is quick."""

    def __init__(self, reading: Reading, calibration: Calibration) -> None:
        self.reading, self.view, self.calibration = reading, reading.view, calibration
        self.linking = Linking(reading, calibration)
        self.extent = range(len(self.view))
        """The words that predictions cover."""
        self.horizon = math.inf
        """The offset in the text beyond which no mention is asked for."""

    def cover(self, focus: int, has_time: Callable[[], bool]) -> None:
        """Limit predictions to what can be read in time, around the word `focus`."""
        self.extent = self.reading.advance(focus, has_time)

    def predict(
        self, given: Sequence[Given] = (), detect: bool = True, worked: Sequence[Span] = ()
    ) -> Prediction:
        """Decode around `given`. Suggestions inside `worked` count as passed over."""
        found = self.mentions(given, detect)
        mentions = [mention for mention in found if mention.referring]
        labels, follows, passed_over = {}, {}, set()
        latest: dict[int, int] = {}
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
                latest[fact.chain] = position
        links = self.linking.links([mention.words for mention in mentions])
        decoded = decode_chains(links, labels, passed_over, follows)
        for mention, choices in zip(mentions, decoded.choices, strict=True):
            mention.choices = choices
        expletives = [mention for mention in found if not mention.referring]
        return Prediction(self.view, mentions, expletives, decoded.look_alikes)

    def mentions(self, given: Sequence[Given], detect: bool = True) -> list[Predicted]:
        """The given mentions, and those found around them, with their labels, in text order."""
        view, extent, calibration = self.view, self.extent, self.calibration
        marked = {n: words for n, item in enumerate(given) if (words := view.word_span(item.spans))}
        likely = self.reading.candidates(extent) if detect else []
        chosen = choose_spans((c for c in likely if c[1] > calibration.threshold), marked.values())
        # Decoding looks back, except that a given mention can hand its label to earlier ones.
        horizon = max([self.horizon, *(item.spans[-1][1] for item in given)])
        chosen = [found for found in chosen if view.starts[found[0][0]] <= horizon]
        marked = {n: (a, b) for n, (a, b) in marked.items() if a in extent and b in extent}
        described = self.reading.describe([*marked.values(), *(words for words, _ in chosen)])
        found = []
        for (position, words), about in zip(marked.items(), described, strict=False):
            item = given[position]
            span = item.spans[0][0], item.spans[-1][1]
            found.append(Predicted(span, words, 1.0, position, item.referring, about.labels))
        for (words, log_odds), about in zip(chosen, described[len(marked) :], strict=True):
            span, score = view.character_span(words), calibration.mention_probability(log_odds)
            found.append(Predicted(span, words, score, None, about.referring, about.labels))
        return sorted(found, key=lambda mention: span_order(mention.span))
