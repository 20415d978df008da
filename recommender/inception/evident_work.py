"""What a request shows to be settled. Only Maillon's editor notes passages and rejections."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from itertools import zip_longest

from glozz_io.chains.relations import is_pronoun
from glozz_io.document import Document, Mention, Rejections, Span, join_touching
from glozz_io.text import passages
from glozz_io.text.coverage import shared_ranges, worked_ranges
from recommender.inception.annotator_state import AnnotatorState

TAG_SYNONYMS = {
    "N": ("nom", "noun", "np", "gn", "sn", "nominal"),
    "PR": ("pro", "pron", "pronom", "pronoun", "pronominal"),
}
_TYPE_OF_TAG = {tag: kind for kind, tags in TAG_SYNONYMS.items() for tag in (*tags, kind.lower())}
_LONGEST_GAP_IN_A_KIND = 200
"""In words. Where every kind of mention is marked, none is missing for longer."""


def evident_work(state: AnnotatorState) -> Document:
    """For the memory, which takes all that is unmarked in a stretch to be no mention."""
    work = state.work()
    work.mentions = [replace(m, type=model_type(m.type)) if m.type else m for m in work.mentions]
    if state.is_noted:
        return work
    if state.pre_annotation:
        deleted = state.pre_annotation.spans - {mention.spans[0] for mention in work.mentions}
        return replace(work, rejected=Rejections([[span] for span in sorted(deleted)]))
    stretches = _left_behind(work.text, work.annotated.ranges or [])
    ranges = shared_ranges([stretches, *(_reach(work, kind) for kind in _kinds(work))])
    if state.progress:
        ranges = join_touching(work.text, [*state.progress.confirmed, *(ranges or ())])
    return replace(work, annotated=replace(work.annotated, ranges=ranges))


def model_type(tag: str) -> str:
    """A project's word for one of the model's types corrects nothing."""
    return _TYPE_OF_TAG.get(tag.lower(), tag)


def _left_behind(text: str, stretches: list[Span]) -> list[Span]:
    """Unless the work goes on right after a stretch, its last passage may still be under way."""
    finished = []
    for (start, end), following in zip_longest(stretches, stretches[1:]):
        if not following or len(text[end : following[0]].split()) > passages.MOST_WORDS:
            before, *last_words = text[start:end].rsplit(maxsplit=passages.MOST_WORDS)
            end = start + len(before) if len(last_words) == passages.MOST_WORDS else start
        if start < end:
            finished.append((start, end))
    return finished


def _kinds(work: Document) -> list[list[Mention]]:
    """A first pass over the names, the pronouns or one entity leaves one of these empty."""
    pronouns = {mention.id for mention in work.mentions if is_pronoun(work, mention)}
    sizes = Counter(mention.entity for mention in work.mentions if mention.entity)
    largest = {label for label, _ in sizes.most_common(1)}
    return [
        [mention for mention in work.mentions if mention.id in pronouns],
        [mention for mention in work.mentions if mention.id not in pronouns],
        [mention for mention in work.mentions if mention.entity not in largest],
    ]


def _reach(work: Document, mentions: list[Mention]) -> list[Span]:
    spans = (mention.spans[0] for mention in mentions)
    return worked_ranges(work.text, spans, _LONGEST_GAP_IN_A_KIND, fewest=2)
