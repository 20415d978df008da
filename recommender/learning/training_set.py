"""What the stored documents would teach, in brief, to tell whether a round is worth its time.

A document's summary has a number for each annotated mention, made from its span, its antecedent and
its labels. Renaming a chain, or anything else that learning cannot see, changes no number.
"""

from __future__ import annotations

import zlib
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeVar

import msgspec

from glozz_io import Document
from glozz_io.document import is_within
from glozz_io.text.coverage import worked_words
from recommender.errors import StoreError
from recommender.learning.corrections import corrected_documents
from recommender.store.records import Scope, digest
from recommender.store.store import Store

FEWEST_CHANGES = 20
SMALLEST_SHARE = 0.02
_Record = TypeVar("_Record")


@dataclass
class Summary:
    """What one stored document teaches."""

    text: str
    """The hash of its text."""
    words: int
    mentions: set[int]

    @classmethod
    def of(cls, document: Document) -> Summary:
        spans = {mention.id: mention.spans for mention in document.mentions}
        before = {b: spans[a] for chain in document.chains for a, b in pairwise(chain)}
        taught = (
            (
                m.spans,
                before.get(m.id),
                m.chain_unknown,
                m.referring,
                m.type,
                sorted(m.features.items()),
            )
            for m in document.mentions
            if is_within(m.spans[0], document.annotated.ranges)
        )
        numbers = {zlib.crc32(repr(mention).encode()) for mention in taught}
        return cls(digest(document.text), worked_words(document), numbers)


@dataclass
class TrainingSet:
    """All that a scope teaches at one moment, and the base model that is to learn it."""

    base: str = ""
    mentions: dict[str, set[int]] = field(default_factory=dict)
    """By text."""
    words: int = 0

    def packed(self) -> bytes:
        return msgspec.msgpack.encode(self)

    def lacks_texts_of(self, earlier: TrainingSet) -> bool:
        return not earlier.mentions.keys() <= self.mentions.keys()

    def builds_on(self, earlier: TrainingSet) -> bool:
        """Whether all but a trifle of the earlier one still stands."""
        gone = sum(
            len(old - self.mentions.get(text, set())) for text, old in earlier.mentions.items()
        )
        return (
            self.base == earlier.base and not self.lacks_texts_of(earlier) and gone < self._enough
        )

    def differs_enough(self, earlier: TrainingSet) -> bool:
        if not self.mentions or not earlier.mentions or self.base != earlier.base:
            return bool(self.mentions or earlier.mentions)
        changes = {
            text: len(new ^ earlier.mentions.get(text, set()))
            for text, new in self.mentions.items()
        }
        has_new_text = any(
            changes[text] >= FEWEST_CHANGES for text in changes.keys() - earlier.mentions
        )
        return has_new_text or self.lacks_texts_of(earlier) or sum(changes.values()) >= self._enough

    @property
    def _enough(self) -> float:
        return max(FEWEST_CHANGES, SMALLEST_SHARE * sum(map(len, self.mentions.values())))


def current_training_set(store: Store, scope: Scope, base: str = "") -> TrainingSet:
    mentions: defaultdict[str, set[int]] = defaultdict(set)
    words: dict[str, int] = {}
    for summary in summaries_of(store, scope):
        if summary.mentions:
            mentions[summary.text] |= summary.mentions
            words[summary.text] = max(summary.words, words.get(summary.text, 0))
    return TrainingSet(base, dict(mentions), sum(words.values()))


def recorded_training_set(store: Store, scope: Scope, number: int) -> TrainingSet | None:
    """What a version learned from. None if there is no record of it."""
    return _decoded(store.training_set(scope, number), TrainingSet)


def summaries_of(
    store: Store, scope: Scope, warn: Callable[[str], None] = lambda remark: None
) -> list[Summary]:
    """Each is worked out once, when it is first asked for."""
    known = [(sha256, _decoded(blob, Summary)) for sha256, blob in store.summaries(scope)]
    summaries = [summary for _, summary in known if summary]
    new = []
    if missing := {sha256 for sha256, summary in known if not summary}:
        for item in store.documents(scope, hashes=missing):
            for document in corrected_documents([item], warn):
                summaries.append(summary := Summary.of(document))
                new.append((item, msgspec.msgpack.encode(summary)))
    if new:
        with suppress(StoreError):  # on a full disk, next time
            store.add_summaries(new)
    return summaries


def _decoded(blob: object, kind: type[_Record]) -> _Record | None:
    try:
        return msgspec.msgpack.decode(blob, type=kind) if isinstance(blob, bytes) else None
    except msgspec.DecodeError:
        return None
