"""Correcting turns: their words, who speaks them, and where they are cut."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise

from glozz_io.document import Document, Span, Utterance
from glozz_io.editing.correcting import Disturbed
from glozz_io.editing.draft import Draft, Edited
from glozz_io.editing.retyping import Retyping, Stretch, ends_in_a_name
from glozz_io.errors import EditError
from glozz_io.messages import _
from glozz_io.text.segmentation import WordIndex, utterances_of
from glozz_io.text.text_change import Replacement, TextChange

_CONTROLS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
"""Pasting can bring them, and no XML file can hold them."""


@dataclass(frozen=True)
class Said:
    """A turn as a person types it."""

    speaker: str | None
    words: str


@dataclass(frozen=True)
class Rewriting:
    """The turns from `first` to just before `stop` become these, which share their time."""

    first: int
    stop: int
    turns: list[Said]
    hits: list[tuple[Span, Span]] = field(default_factory=list)
    """In one turn, where words that she replaced throughout were, and where the new ones are."""


def turns_of(document: Document) -> list[Utterance]:
    return document.utterances or utterances_of(document.text)


def rewritten(
    document: Document, rewritings: Sequence[Rewriting]
) -> tuple[Edited, list[Disturbed]]:
    """A disturbed mention that still has words becomes a doubt."""
    rewriter, draft = _Rewriter(document, rewritings), Draft(document)
    change = TextChange(rewriter.replacements)
    found = {item.mention.id: item for item in draft.correct_text(change, rewriter.turns)}
    guessed, renamed, disturbed = WordIndex(rewriter.guessed), set(rewriter.renamed), []
    for old in document.mentions:
        item, new = found.get(old.id), draft.mentions.get(old.id)
        if item and item.fate == "reworded":
            changes = {own[:2] for span in old.spans for own in change.touching(span)}
            item = None if changes <= renamed else item
        ends = (old.start, old.start + 1), (old.end - 1, old.end)
        if new and (item or any(map(guessed.touched, ends))):
            draft.put(replace(new, doubtful=True))
            fate = item.fate if item else "unsure"
            item = Disturbed(old, document.text_of(old), (new.start, new.end), fate)
        if item:
            disturbed.append(item)
    return draft.finish(), disturbed


class _Rewriter:
    """Works out the new turns, and the replacements that lead to their text."""

    def __init__(self, document: Document, rewritings: Sequence[Rewriting]) -> None:
        self._text, self._old = document.text, turns_of(document)
        self._marked = [span for mention in document.mentions for span in mention.spans]
        self.turns: list[Utterance] = []
        self.replacements: list[Replacement] = []
        self.guessed: list[Span] = []
        self.renamed: list[Span] = []
        self._shift = rank = 0
        for rewriting in sorted(rewritings, key=lambda rewriting: rewriting.first):
            if not rank <= rewriting.first < rewriting.stop <= len(self._old):
                raise EditError(_("This document has no such turns. Reload the page."))
            self._keep(range(rank, rewriting.first))
            self._rewrite(rewriting)
            rank = rewriting.stop
        self._keep(range(rank, len(self._old)))
        if not any(turn.start < turn.end for turn in self.turns):
            raise EditError(_("That would leave the document without a word. Keep some."))

    def _keep(self, ranks: range) -> None:
        for rank in ranks:
            turn, shift = self._old[rank], self._shift
            if turn.start < turn.end and self._needs_a_name(rank, turn.speaker):
                said = Said(turn.speaker, self._text[turn.start : turn.end])
                self._rewrite(Rewriting(rank, rank + 1, [said]))
            else:
                self.turns.append(replace(turn, start=turn.start + shift, end=turn.end + shift))

    def _rewrite(self, rewriting: Rewriting) -> None:
        old = self._old[rewriting.first : rewriting.stop]
        whole = self._lead_of(rewriting.first)[0], old[-1].end
        said = [turn for turn in map(_tidied, rewriting.turns) if turn.words]
        lead = self._text[slice(*self._lead_of(rewriting.first))]
        text = lead[: max(0, lead.rfind("\n"))]  # a title before it stays, even if the turn goes
        if said:
            text = self._renamed(rewriting.first, said[0].speaker)
        places: list[Span] = []
        origin = whole[0] + self._shift
        for turn, (start_time, end_time) in zip(said, _times(old, said), strict=True):
            if places:
                text += self._line_break(rewriting.first) + self._heading(turn.speaker)
            places.append((len(text), len(text) + len(turn.words)))
            text += turn.words
            place = origin + places[-1][0], origin + places[-1][1]
            self.turns.append(Utterance(*place, turn.speaker, start_time, end_time, old[0].section))
        marked = [span for span in self._marked if span[0] < whole[1] and whole[0] < span[1]]
        spoken = [(turn.start, turn.end) for turn in old]
        names = dict(_names(rewriting.hits, spoken, places, text, marked))
        retyping = Retyping(
            Stretch(self._text, whole, spoken, list(names)),
            Stretch(text, (0, len(text)), places, list(names.values())),
            marked,
        )
        self.renamed += names
        self.replacements += retyping.replacements
        self.guessed += retyping.guessed
        self._shift += len(text) - (whole[1] - whole[0])

    def _lead_of(self, rank: int) -> Span:
        """What stands between this turn and the one before: a line break, a time, a name."""
        return self._old[rank - 1].end if rank else 0, self._old[rank].start

    def _name_before(self, rank: int) -> tuple[str, str] | None:
        """What stands before and after the speaker's name, if the text has it there."""
        if not (speaker := self._old[rank].speaker):
            return None
        lead = self._text[slice(*self._lead_of(rank))]
        found = list(re.finditer(rf"(?<!\w){re.escape(speaker)}(?!\w)", lead, re.IGNORECASE))
        return (lead[: found[-1].start()], lead[found[-1].end() :]) if found else None

    def _renamed(self, rank: int, speaker: str | None) -> str:
        lead = self._text[slice(*self._lead_of(rank))]
        if around := self._name_before(rank):
            if speaker == self._old[rank].speaker:
                return lead
            return speaker.join(around) if speaker else around[0][: around[0].rfind("\n") + 1]
        return lead + self._heading(speaker) if self._needs_a_name(rank, speaker) else lead

    def _needs_a_name(self, rank: int, speaker: str | None) -> bool:
        """A line without a name reads as the same person going on."""
        before = self.turns[-1].speaker if self.turns else None
        were = self._old[rank - 1].speaker if rank else None, self._old[rank].speaker
        is_changed = (before, speaker) != were and speaker not in (None, before)
        return is_changed and bool(self._naming) and not self._name_before(rank)

    @cached_property
    def _naming(self) -> tuple[str, str] | None:
        """What this text puts around a name, without any time. None if it has no names."""
        around = next(filter(None, map(self._name_before, range(len(self._old)))), None)
        if around is None:
            return None
        before, after = around[0].rpartition("\n")[2], around[1]
        return ("", ": ") if re.search(r"\w", before + after) else (before, after)

    def _heading(self, speaker: str | None) -> str:
        return speaker.join(self._naming) if speaker and self._naming else ""

    def _line_break(self, rank: int) -> str:
        """With a blank line, where the turns have one between them."""
        lead = self._text[slice(*self._lead_of(min(max(rank, 1), len(self._old) - 1)))]
        return "\n\n" if lead.startswith("\n\n") else "\n"


def _names(
    hits: list[tuple[Span, Span]], old: list[Span], new: list[Span], text: str, marked: list[Span]
) -> Iterator[tuple[Span, Span]]:
    """The old and new places of the hits that became a name, which a mention takes whole."""
    if len(old) != 1 or len(new) != 1:
        return
    (old_origin, old_end), (origin, end) = old[0], new[0]
    old_reached, reached = old_origin, origin
    for (a, b), (c, d) in hits:
        a, b, c, d = a + old_origin, b + old_origin, c + origin, d + origin
        is_in_turn = old_reached <= a < b <= old_end and reached <= c < d <= end
        is_split = any(a < edge < b for span in marked for edge in span)
        if is_in_turn and not is_split and ends_in_a_name(text[c:d]):
            old_reached, reached = b, d
            yield (a, b), (c, d)


def _tidied(turn: Said) -> Said:
    speaker = " ".join(_CONTROLS.sub(" ", turn.speaker or "").split())
    return Said(speaker or None, _CONTROLS.sub(" ", turn.words).strip())


def _times(old: list[Utterance], said: list[Said]) -> Iterator[tuple[float | None, float | None]]:
    """The time of a cut is estimated from the letters on each side."""
    start, last_end = old[0].start_time, old[-1].end_time
    end = last_end and max(turn.end_time or 0 for turn in old)
    lengths = list(accumulate(len(turn.words) for turn in said))
    if start is None or end is None:
        cuts = [start] * (len(said) - 1)
    else:
        cuts = [round(start + (end - start) * length / lengths[-1], 3) for length in lengths[:-1]]
    for first, last in pairwise([start, *cuts, end] if said else []):
        yield first, None if end is None else last
