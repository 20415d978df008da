"""What a person's correction of the text means for her work, beyond moving it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from typing import Literal

from glozz_io.chains.relations import POSSESSIVES, PRONOUNS
from glozz_io.document import Document, Mention, Span, Utterance, join_touching
from glozz_io.text.marks import without_marks
from glozz_io.text.segmentation import WordIndex, trim
from glozz_io.text.text_change import TextChange
from glozz_io.text.tokeniser import normalise, tokenise
from glozz_io.text.whole_words import tokens_of

Fate = Literal["lost", "cut", "reworded", "unsure"]
"""A mention is gone; or a change lies across one of its ends, or a new turn begins inside it; or it
stands on other words altogether; or, in a file corrected elsewhere, its place is not sure."""
_SAME_WORD = 0.7
"""The share of letters that a word and its respelling have in common, at least."""


@dataclass(frozen=True)
class Disturbed:
    """A mention that a person has to be told of."""

    mention: Mention
    """As it was."""
    words: str
    """As they were."""
    place: Span
    """In the new text. It may be empty, for one that is lost."""
    fate: Fate


class Correction:
    """A change of a document's text, with the turns that the new text has."""

    def __init__(self, before: Document, change: TextChange, turns: list[Utterance]) -> None:
        self.change = change
        self.text = change.apply(before.text)
        self._before = before
        self._turns = WordIndex([(turn.start, turn.end) for turn in turns])
        self._old_turns = WordIndex([(turn.start, turn.end) for turn in before.utterances])

    def tokens(self) -> list[Span]:
        """Each word that has changed is cut afresh, and the others keep their tokens."""
        old, change = self._before.tokens, self.change
        kept = [change.carry(token) for token in old if not change.touches(token)]
        index = WordIndex(kept)
        touched = map(change.carry, filter(change.touches, old))
        stale: set[int] = set()
        pieces: list[Utterance] = []
        places = [*change.new_places(), *touched, *self._newly_in_turns(index)]
        for place in join_touching(self.text, map(self._with_whole_words, places)):
            ranks = index.touched(place)
            stale.update(ranks)
            start = min(place[0], kept[ranks[0]][0]) if ranks else place[0]
            end = max(place[1], kept[ranks[-1]][1]) if ranks else place[1]
            pieces += (Utterance(*piece) for piece in self._in_turns((start, end)))
        fresh = set(tokens_of(self.text, pieces))
        return sorted(fresh.union(token for rank, token in enumerate(kept) if rank not in stale))

    def without_names(self, old: Mention, new: Mention) -> Mention:
        """Where a turn has been cut inside it, it leaves out what stands between the two."""
        if not any(map(self.change.touches, old.spans)):
            return new
        if any(len(self._old_turns.touched(span)) != 1 for span in old.spans):
            return new
        pieces = [piece for span in new.spans for piece in self._in_turns(span)]
        return new if pieces in ([], new.spans) else replace(new, spans=pieces, head=None)

    def rewords(self, old: Mention, new: Mention) -> bool:
        """Whether no word of it is left, even in another spelling."""
        if not any(map(self.change.touches, old.spans)):
            return False
        before = [word for span in old.spans for word in _words(self._before.text, span)]
        after = [word for span in new.spans for word in _words(self.text, span)]
        return not any(_is_respelling(one, other) for one, _ in before for other, _ in after)

    @cached_property
    def unchecked(self) -> list[Span]:
        """The new words that may hold a mention, which nobody has looked for."""
        marked = (span for mention in self._before.mentions for span in mention.spans)
        in_mentions = WordIndex(join_touching(self._before.text, marked))
        found: list[Span] = []
        for (start, end, _), place in zip(
            self.change.replacements, self.change.new_places(), strict=True
        ):
            old = _words(self._before.text, _up_to_spaces(self._before.text, (start, end)))
            pieces = self._in_turns(_up_to_spaces(self.text, place))
            new = [word for piece in pieces for word in _words(self.text, piece)]
            found += _unexplained(old, new, in_mentions)
        return join_touching(self.text, found)

    def signs_beside(self, stretches: list[Span]) -> list[Span]:
        """The new text without a word, such as a full stop, that stands at one of their ends."""
        ends = {end for stretch in stretches for end in stretch}
        beside = (place for place in self.change.new_places() if ends.intersection(place))
        return [place for place in beside if not _words(self.text, place)]

    def _with_whole_words(self, span: Span) -> Span:
        return _whole_words(self.text, span)

    def _newly_in_turns(self, tokens: WordIndex) -> Iterator[Span]:
        """The ends of turns that have no token: what was taken for a name is now spoken."""
        for start, end in zip(self._turns.starts, self._turns.ends, strict=True):
            if not (ranks := tokens.touched((start, end))):
                yield start, end
            elif self.text[start : tokens.starts[ranks[0]]].strip():
                yield start, tokens.starts[ranks[0]]

    def _in_turns(self, span: Span) -> list[Span]:
        turns = self._turns
        pieces = [
            (max(span[0], turns.starts[rank]), min(span[1], turns.ends[rank]))
            for rank in turns.touched(span)
        ]
        trimmed = (trim(self.text, *piece) for piece in (pieces if turns.starts else [span]))
        return [(start, end) for start, end in trimmed if start < end]


def _unexplained(
    old: list[tuple[str, Span]], new: list[tuple[str, Span]], in_mentions: WordIndex
) -> Iterator[Span]:
    """The new words, but for those that respell an old one, or take its place in a mention."""
    matcher = SequenceMatcher(None, [word for word, _ in old], [word for word, _ in new])
    for kind, first, last, new_first, new_last in matcher.get_opcodes():
        gone, come = old[first:last], new[new_first:new_last]
        if kind == "equal":
            continue
        if len(gone) != len(come):
            is_marked = bool(gone) and all(in_mentions.touched(place) for _, place in gone)
            yield from (place for word, place in come if not is_marked or _refers(word))
            continue
        for (was, old_place), (word, place) in zip(gone, come, strict=True):
            is_plain = _is_respelling(was, word) and not _refers(word)
            if not (is_plain or in_mentions.touched(old_place)):
                yield place


def _words(text: str, span: Span) -> list[tuple[str, Span]]:
    """In lower case, with their places. Punctuation and transcribers' marks are none."""
    start, end = span
    spoken = without_marks(text[start:end])
    tokens = ((spoken[a:b], (start + a, start + b)) for a, b in tokenise(spoken))
    return [(normalise(word).lower(), at) for word, at in tokens if any(map(str.isalnum, word))]


def _whole_words(text: str, span: Span) -> Span:
    """An end that lies inside a word moves out to the next space."""
    start, end = span
    while 0 < start < len(text) and not (text[start - 1].isspace() or text[start].isspace()):
        start -= 1
    while 0 < end < len(text) and not (text[end - 1].isspace() or text[end].isspace()):
        end += 1
    return start, end


def _up_to_spaces(text: str, span: Span) -> Span:
    """With the words that it only touches, so that both texts give the same ones."""
    start, end = span
    while start and not text[start - 1].isspace():
        start -= 1
    while end < len(text) and not text[end].isspace():
        end += 1
    return start, end


def _refers(word: str) -> bool:
    return word in PRONOUNS or word in POSSESSIVES


def _is_respelling(one: str, other: str) -> bool:
    return SequenceMatcher(None, one, other).ratio() >= _SAME_WORD
