"""Saying what a format leaves out of a document."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum

from glozz_io.document import COREFERENCE_TYPES, Coverage, Document, Mention
from glozz_io.messages import N_
from glozz_io.text.segmentation import WordIndex, utterances_of


class Aspect(Enum):
    """Something that a document can have, and that not every format can hold."""

    SPEAKERS = N_("speakers")
    TIMING = N_("timing")
    SECTIONS = N_("sections")
    TYPES = N_("mention types")
    FEATURES = N_("mention features")
    EXPLETIVES = N_("expletives")
    DISCONTINUOUS = N_("discontinuous mentions")
    SCORES = N_("scores")
    LABELS = N_("entity labels")
    AUTHORS = N_("authors and dates")
    COREFERENCE_LINKS = N_("typed coreference relations")
    OTHER_LINKS = N_("bridging relations")
    COVERAGE = N_("which parts are not annotated yet")
    SUGGESTIONS = N_("which annotations are only a model's suggestions")
    MODEL = N_("the model's name")
    REJECTED_MENTIONS = N_("which suggested mentions were rejected")
    DOUBTS = N_("which mentions are in doubt or in dispute")
    DECISIONS = N_("choices about suggested links and entities")
    CAST = N_("rows of the cast")
    NOTES = N_("notes")
    METADATA = N_("documents' metadata")


WORK = {
    *(Aspect.COVERAGE, Aspect.SUGGESTIONS, Aspect.MODEL, Aspect.REJECTED_MENTIONS, Aspect.DOUBTS),
    Aspect.CAST,
}
"""What a format holds through `formats/work`."""
ONLY_IN_JSON = {Aspect.DECISIONS, Aspect.METADATA, Aspect.NOTES}
OUTDATED = "outdated"
"""In `source`, in place of markup that could not follow a correction."""
OUTDATED_SOURCE = N_("the original's markup, since words or speakers have changed")
_SOURCES = {
    OUTDATED: OUTDATED_SOURCE,
    "tei": N_("the TEI header and markup"),
    "edition": N_("the edition's header, variants and markup"),
    "markup": N_("the transcript's markup"),
    "glozz": N_("Glozz units that are not mentions"),
    "conll": N_("the other CoNLL columns"),
    "conllu": N_("the syntax and comments of CoNLL-U"),
    "eaf": N_("ELAN's other tiers and media"),
    "withheld": N_("what stayed out of the project"),
}
NO_WORD = N_("mentions that hold no word")
INSIDE_A_WORD = N_("mention boundaries inside a word")
Losses = Counter[str]


@dataclass
class WrittenFiles:
    """What a writer made of one document, and what it had to leave out."""

    files: dict[str, bytes]
    """By extension, the main file first."""
    losses: Losses = field(default_factory=Counter)


def losses_of(document: Document, kept: set[Aspect], sources: tuple[str, ...] = ()) -> Losses:
    """How many of each part the document has that a format which holds `kept` does not."""
    mentions, utterances, relations = document.mentions, document.utterances, document.relations
    links = sum(relation.type in COREFERENCE_TYPES for relation in relations)
    rejected = document.rejected
    is_partial = not mentions or document.annotated not in (
        Coverage(),
        Coverage(ranges=[(0, len(document.text))]),
    )
    suggestions = sum(m.has_a_models_chain or bool(m.still_predicted()) for m in mentions)
    suggestions += sum(r.suggested and r.type not in COREFERENCE_TYPES for r in relations)
    present = {
        Aspect.SPEAKERS: len({utterance.speaker for utterance in utterances} - {None}),
        Aspect.TIMING: sum(utterance.start_time is not None for utterance in utterances),
        Aspect.SECTIONS: max(0, len({utterance.section for utterance in utterances}) - 1),
        Aspect.TYPES: sum(mention.type is not None for mention in mentions),
        Aspect.FEATURES: sum(len(mention.features) for mention in mentions),
        Aspect.EXPLETIVES: sum(not mention.referring for mention in mentions),
        Aspect.DISCONTINUOUS: sum(len(mention.spans) > 1 for mention in mentions),
        Aspect.SCORES: sum(m.score is not None or m.chain_score is not None for m in mentions),
        Aspect.DOUBTS: sum(mention.doubtful for mention in mentions),
        Aspect.LABELS: len({mention.entity for mention in mentions} - {None}),
        Aspect.AUTHORS: sum(bool(item.metadata) for part in (mentions, relations) for item in part),
        Aspect.COREFERENCE_LINKS: links,
        Aspect.OTHER_LINKS: len(relations) - links,
        Aspect.COVERAGE: is_partial + sum(mention.chain_unknown for mention in mentions),
        Aspect.SUGGESTIONS: suggestions,
        Aspect.MODEL: int(bool(document.model)),
        Aspect.REJECTED_MENTIONS: len(rejected.mentions),
        Aspect.DECISIONS: len(document.hints) + len(rejected.links) + len(rejected.merges),
        Aspect.CAST: len(document.cast),
        Aspect.NOTES: len(document.notes),
        Aspect.METADATA: len(document.metadata),
    }
    losses = Counter({part.value: n for part, n in present.items() if n and part not in kept})
    for name, payload in document.source.items():
        if name not in sources and (description := described_source(name, payload)):
            losses[description] = 1
    return losses


def names_its_speakers(document: Document) -> bool:
    """Whether a format that holds only the text still gives them."""
    in_text = [line.speaker for line in utterances_of(document.text)]
    return in_text == [utterance.speaker for utterance in document.utterances]


def moved_boundaries(mentions: Iterable[Mention], index: WordIndex) -> Losses:
    """For a format in which a mention is made of whole words."""
    losses: Losses = Counter()
    for mention in mentions:
        ranges = [words for span in mention.spans if (words := index.touched(span))]
        edges = [(index.starts[words[0]], index.ends[words[-1]]) for words in ranges]
        if edges != mention.spans:
            losses[INSIDE_A_WORD if edges else NO_WORD] += 1
    return losses


def unsaid_lines(document: Document) -> Losses:
    """For a format that holds only utterances. It keeps the name above a turn as its speaker."""
    losses: Losses = Counter()
    utterances = document.utterances
    for line in re.finditer(r"\w.*", document.text) if utterances else ():
        rank = bisect_right(utterances, line.start(), key=lambda utterance: utterance.end)
        following = utterances[rank] if rank < len(utterances) else None
        is_said = following is not None and following.start < line.end()
        speaker = following.speaker if following else None
        if not is_said and not (speaker and speaker.casefold() in line[0].casefold()):
            losses[N_("lines that are nobody's words")] += 1
    return losses


def summary(losses: Losses) -> str:
    return ", ".join(f"{part} ({number:,})" for part, number in losses.items())


def described_source(name: str, payload: object) -> str | None:
    """None if a user would not miss that part of a document's `source`."""
    has_foreign_units = isinstance(payload, dict) and bool(payload.get("foreign"))
    if name in ("txm", "blind") or (name == "glozz" and not has_foreign_units):
        return None
    return _SOURCES.get(name, N_("the {name} source", name=name))
