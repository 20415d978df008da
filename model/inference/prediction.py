"""A text's scored mentions and ranked entities, for any output to use."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from glozz_io.document import Document, Span, is_within, span_order
from model.inference.decoding import Choice, choose_spans, decode_chains
from model.engines.engine import Engine
from model.inference.attribute_scores import TYPE, Labels
from model.inference.link_scores import Linking
from model.inference.span_scores import Reading
from model.settings import Calibration
from model.inputs.view import View, WordSpan

NEAR_MISS = 0.3
"""The probability from which a span that is under the threshold is worth a look."""


@dataclass(frozen=True)
class Given:
    """A mention that the annotator marked, with the label of its chain if it has one."""

    spans: Sequence[Span]
    entity: str | None = None
    referring: bool = True
    chain: int | None = None
    """A number shared by mentions that arcs join. Unlike labelled chains, these may merge."""
    wants_alternatives: bool = False
    """Whether its choices are to include very unlikely entities too."""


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

    @property
    def type(self) -> str | None:
        return self.labels[TYPE][0][0] if TYPE in self.labels else None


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
        self,
        given: Sequence[Given] = (),
        detect: bool = True,
        worked: Sequence[Span] = (),
        near_misses: bool = False,
    ) -> Prediction:
        """Decode around `given`. Suggestions inside `worked` count as passed over."""
        found = self.mentions(given, detect, near_misses)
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
        spans = [mention.words for mention in mentions]
        links = list(self.linking.links(spans))
        in_full = [
            n
            for n, m in enumerate(mentions)
            if m.given is not None and given[m.given].wants_alternatives
        ]
        for position, every_link in self.linking.score(spans, in_full, least=0.0).items():
            links[position] = every_link
        decoded = decode_chains(links, labels, passed_over, follows)
        for mention, choices in zip(mentions, decoded.choices, strict=True):
            mention.choices = choices
        expletives = [mention for mention in found if not mention.referring]
        return Prediction(self.view, mentions, expletives, decoded.look_alikes)

    def detect(
        self, near_misses: bool = False, fixed: Iterable[WordSpan] = ()
    ) -> list[tuple[WordSpan, float]]:
        """The spans to suggest, with their log-odds. None crosses another, or a `fixed` one."""
        floor = self.calibration.threshold
        if near_misses:
            floor = min(floor, self.calibration.log_odds(NEAR_MISS))
        return choose_spans(
            (c for c in self.reading.candidates(self.extent) if c[1] > floor), fixed
        )

    def mentions(
        self, given: Sequence[Given], detect: bool = True, near_misses: bool = False
    ) -> list[Predicted]:
        """The given mentions, and those found around them, with their labels, in text order."""
        view, extent, calibration = self.view, self.extent, self.calibration
        marked = {n: words for n, item in enumerate(given) if (words := view.word_span(item.spans))}
        chosen = self.detect(near_misses, marked.values()) if detect else []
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
