"""What one document leaves for the others, and its form in bytes."""

from __future__ import annotations

import zlib
from dataclasses import dataclass

import numpy as np
from msgspec import MsgspecError, Struct, msgpack

from model.architectures.interface import span_array
from model.errors import ModelError
from model.inputs.view import WordSpan
from model.memory.examples import Correction, Examples
from model.memory.reading import Evidence

FORMAT = "maillon-lesson/1"


@dataclass(frozen=True)
class Chapter:
    """The examples that are worth keeping from some 2,000 words. Nothing else bears on them."""

    number: int
    words: int
    """How many were confirmed."""
    evidence: Evidence


@dataclass(frozen=True)
class Lesson:
    """It follows from one document's work and one model, and from no other lesson."""

    document: str
    model: str
    chapters: list[Chapter]
    lone: Evidence

    def to_bytes(self) -> bytes:
        chapters = [(each.number, each.words, _packed(each.evidence)) for each in self.chapters]
        stored = _StoredLesson(FORMAT, self.document, self.model, chapters, _packed(self.lone))
        return zlib.compress(msgpack.encode(stored), level=1)

    @classmethod
    def from_bytes(cls, content: bytes) -> Lesson:
        try:
            stored = msgpack.decode(zlib.decompress(content), type=_StoredLesson)
            if stored.format != FORMAT:
                raise ValueError(f"its format is {stored.format}")
            chapters = [
                Chapter(n, words, _unpacked(packed)) for n, words, packed in stored.chapters
            ]
            return cls(stored.document, stored.model, chapters, _unpacked(stored.lone))
        except (zlib.error, MsgspecError, ValueError) as error:
            raise ModelError(
                f"A stored lesson cannot be read: {error}. Make it again from its document."
            ) from error


class _StoredExamples(Struct):
    corrections: list[Correction]
    words: list[WordSpan]
    size: int
    vectors: bytes
    claims: int
    log_odds: bytes


_StoredEvidence = tuple[_StoredExamples, _StoredExamples]


class _StoredLesson(Struct):
    format: str
    document: str
    model: str
    chapters: list[tuple[int, int, _StoredEvidence]]
    lone: _StoredEvidence


def _packed(evidence: Evidence) -> _StoredEvidence:
    def packed(examples: Examples) -> _StoredExamples:
        return _StoredExamples(
            examples.corrections,
            examples.words.tolist(),
            examples.vectors.shape[1],
            examples.vectors.tobytes(),
            examples.log_odds.shape[1],
            examples.log_odds.astype("<f2").tobytes(),
        )

    return packed(evidence.spans), packed(evidence.mentions)


def _unpacked(evidence: _StoredEvidence) -> Evidence:
    def unpacked(stored: _StoredExamples) -> Examples:
        count = len(stored.corrections)
        vectors = np.frombuffer(stored.vectors, np.int8).reshape(count, stored.size)
        log_odds = np.frombuffer(stored.log_odds, "<f2").reshape(count, stored.claims)
        words = span_array(stored.words)
        return Examples(stored.corrections, words, vectors, log_odds.astype(np.float32))

    return Evidence(*map(unpacked, evidence))
