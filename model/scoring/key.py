"""What is scored, and what is not. `score`, `evaluate` and the verdict of retraining all use it.

- Mentions are continuous and referring, with exact boundaries, and singletons count: Grobol (2019).
- A hyphen at either end of a mention does not count: corpora write both "-il" and "il".
- A response's suggestions count, and a key's do not, unless the key is wholly a model's.
- Only what the key has annotated counts. Outside its ranges, a mention of either side is left out.
- A mention whose chain the key leaves open counts as a mention, and in no measure of chains.
"""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, replace

from glozz_io.document import Chains, Document, Span, is_within, span_order
from glozz_io.editing.authorship import (
    MODEL,
    PERSON,
    has_worked_stretch,
    holds_work,
    is_predicted,
    persons_work,
)
from glozz_io.text.tokeniser import without_hyphens
from model.scoring.metrics import Scores

_ELIDED = re.compile(r"(?:qu|[cçjlmst])['’]", re.IGNORECASE)


@dataclass
class Key:
    """A document as the reference against which responses are scored."""

    chains: Chains
    ranges: list[Span] | None
    """None is the whole text."""
    unchained: set[Span]
    """The mentions whose chain nobody has chosen."""

    @classmethod
    def of(cls, document: Document) -> Key:
        annotated = document.annotated
        key = cls([], annotated.ranges if annotated.mentions else [], set())
        key.chains = key.within(scored_chains(document))
        spans = scored_spans(document)
        open_ids = (m.id for m in document.mentions if m.chain_unknown or not annotated.chains)
        key.unchained = {spans[name] for name in open_ids if name in spans} & set(key.spans)
        return key

    @property
    def spans(self) -> list[Span]:
        return sorted((span for chain in self.chains for span in chain), key=span_order)

    @property
    def has_chains(self) -> bool:
        """False if it has mentions, and leaves the chain of each one open."""
        return not self.unchained or len(self.unchained) < len(self.spans)

    def within(self, chains: Chains) -> Chains:
        kept = ([span for span in chain if is_within(span, self.ranges)] for chain in chains)
        return [chain for chain in kept if chain]

    def linked(self, chains: Chains) -> Chains:
        """What the measures of chains see of these."""
        judged = self.within(chains) if self.has_chains else []
        return [[span for span in chain if span not in self.unchained] for chain in judged]

    def score(self, response: Chains, into: Scores) -> None:
        found = [span for chain in self.within(response) for span in chain]
        into.add_mentions(self.spans, found)
        into.add_chains(self.linked(self.chains), self.linked(response))


def as_key(documents: list[Document]) -> tuple[list[Document], str]:
    """With whose they are: a person's work, or a model's if nobody has worked through any of it."""
    has_work = any(holds_work(own) and has_worked_stretch(own) for own in documents)
    if any(map(is_predicted, documents)) and not has_work:
        return list(map(as_response, documents)), MODEL
    return list(map(persons_work, documents)), PERSON


def as_response(document: Document) -> Document:
    """A model's suggestions fill what a person has not reached."""
    ranges = None if is_predicted(document) else document.annotated.ranges
    return replace(document, annotated=replace(document.annotated, ranges=ranges))


def scored_chains(document: Document) -> Chains:
    spans = scored_spans(document)
    return [[spans[name] for name in chain if name in spans] for chain in document.chains]


def left_out(document: Document, key: Key, chains: Chains) -> Counter[str]:
    """How many of the document's mentions are not scored, by cause. `chains` has the others."""
    referring = [mention for mention in document.mentions if mention.referring]
    continuous, scored = sum(len(m.spans) == 1 for m in referring), sum(map(len, chains))
    return +Counter(
        {
            "expletives": len(document.mentions) - len(referring),
            "discontinuous mentions": len(referring) - continuous,
            "second mentions on one span": continuous - scored,
            "mentions outside what both have annotated": scored - sum(map(len, key.within(chains))),
        }
    )


def scored_spans(document: Document) -> dict[str, Span]:
    """By mention id. A span that is repeated counts once."""
    first_on: dict[Span, str] = {}
    for mention in document.mentions:
        if len(mention.spans) == 1 and mention.referring:
            start, end = without_hyphens(document.text, mention.spans[0])
            # ANCOR's Glozz release has both "qu" and "qu'" for the same pronoun.
            if elided := _ELIDED.fullmatch(document.text, start, end + 1):
                end = elided.end()
            first_on.setdefault((start, end), mention.id)
    return {name: span for span, name in first_on.items()}
