"""Which turn of a stored .eaf file is which turn of its document.

The file has them in order of time. Once a turn has been cut, the text may have another order.
"""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace

from glozz_io.document import Document, Span, Utterance, join_touching
from glozz_io.text.revision import spaced_turns
from glozz_io.text.segmentation import WordIndex

_SAME_TIME = 0.002


def counterparts(stored: Document, document: Document) -> list[Utterance] | None:
    """For each of the document's turns. None if the file says something else, or at other times."""
    by_words: defaultdict[str, list[Utterance]] = defaultdict(list)
    for turn in stored.utterances:
        by_words[stored.text[turn.start : turn.end]].append(turn)
    found = []
    for turn in document.utterances:
        words = " ".join(document.text[turn.start : turn.end].split())
        alike = (own for own in by_words[words] if _is_at_the_time(own, turn))
        same = max(alike, key=lambda own: own.speaker == turn.speaker, default=None)
        if same:
            by_words[words].remove(same)
        elif words:
            return document.utterances if _is_only_cut_otherwise(stored, document) else None
        found.append(same or turn)
    return None if any(by_words.values()) else found


def in_order_of_time(document: Document, stored: Document, turns: list[Utterance]) -> Document:
    """Its confirmed stretches, rejections and notes, where a reader of the file will look."""
    index = WordIndex([(turn.start, turn.end) for turn in document.utterances])

    def pieces(*spans: Span) -> list[Span]:
        moved = []
        for (first, last), rank in ((span, n) for span in spans for n in index.touched(span)):
            old, new = document.utterances[rank], turns[rank]
            start, end = max(first, old.start), min(last, old.end)
            moved.append((new.start + start - old.start, min(new.end, new.start + end - old.start)))
        return join_touching(stored.text, moved)

    ranges, rejected = document.annotated.ranges, document.rejected
    return replace(
        document,
        text=stored.text,
        utterances=stored.utterances,
        annotated=replace(document.annotated, ranges=ranges and pieces(*ranges)),
        rejected=replace(rejected, mentions=[pieces(*spans) for spans in rejected.mentions]),
        notes=[replace(x, span=(pieces(x.span) or [x.span])[0]) for x in document.notes],
    )


def _is_at_the_time(stored: Utterance, turn: Utterance) -> bool:
    times = (stored.start_time, turn.start_time), (stored.end_time, turn.end_time)
    return all(new is None or abs((old or 0) - new) < _SAME_TIME for old, new in times)


def _is_only_cut_otherwise(stored: Document, document: Document) -> bool:
    """A tier with one word in each annotation leaves it to its reader to find the turns."""
    ours, theirs = (
        [(word, turn.speaker) for turn in spaced_turns(side) for word in turn.words]
        for side in (stored, document)
    )
    places = ([(turn.start, turn.end) for turn in side.utterances] for side in (stored, document))
    return ours == theirs and next(places) != next(places)
