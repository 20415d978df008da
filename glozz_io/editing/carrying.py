"""Carrying all that has a place in a document across a change of its text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

from glozz_io.document import Mention, Note, Span, Vote, is_within
from glozz_io.editing.records import Records
from glozz_io.text.segmentation import trim
from glozz_io.text.text_change import TextChange
from glozz_io.text.tokeniser import tokenise


def carry_records(records: Records, change: TextChange) -> list[Mention]:
    """Returns the mentions that it cut across or left without words of their own, as they were.

    The latter are still in the records, with no span.
    """
    parts = records.parts
    carrier = _Carrier(change, change.apply(parts["text"]))
    parts["tokens"] = carrier.tokens(parts["tokens"], parts["text"])
    parts["text"] = carrier.text
    places = [change.carry((turn.start, turn.end)) for turn in parts["utterances"]]
    parts["utterances"] = [
        replace(turn, start=start, end=end)
        for turn, (start, end) in zip(parts["utterances"], _apart(places), strict=True)
    ]
    if ranges := parts["annotated"].ranges:
        stretches = [span for span in map(change.carry, ranges) if span[0] < span[1]]
        parts["annotated"] = replace(parts["annotated"], ranges=_joined(stretches))
    hints = (replace(hint, spans=carrier.pieces(hint.spans)) for hint in parts["hints"])
    parts["hints"] = [hint for hint in hints if hint.spans]
    parts["rejected"] = replace(
        parts["rejected"],
        mentions=list(filter(None, map(carrier.pieces, parts["rejected"].mentions))),
        links=[span for old in parts["rejected"].links for span in carrier.pieces([old])],
    )
    parts["votes"] = list(filter(None, map(carrier.vote, parts["votes"])))
    parts["notes"] = list(map(carrier.note, parts["notes"]))
    disturbed = []
    before = dict(records.mentions)
    for old in before.values():
        new = records.mentions[old.id] = carrier.mention(old)
        if not new.spans or any(map(change.cuts, old.spans)):
            disturbed.append(old)
    for twin in _twins(before, records.mentions, change):
        records.mentions[twin.id] = replace(twin, spans=[])
        if twin not in disturbed:
            disturbed.append(twin)
    return disturbed


def _twins(
    before: dict[str, Mention], after: dict[str, Mention], change: TextChange
) -> Iterator[Mention]:
    """Those that have come to stand on the very words of another, which has a better claim."""

    def claim(old: Mention) -> tuple[bool, bool, bool, int]:
        is_touched = any(map(change.touches, old.spans))
        return old.suggested, is_touched, any(map(change.cuts, old.spans)), old.start - old.end

    holders: dict[tuple[Span, ...], Mention] = {}
    for old in sorted(before.values(), key=claim):
        spans = tuple(after[old.id].spans)
        if spans and holders.setdefault(spans, old).spans != old.spans:
            yield old


class _Carrier:
    """A change, with the text that it gives."""

    def __init__(self, change: TextChange, text: str) -> None:
        self.change = change
        self.text = text

    def mention(self, old: Mention) -> Mention:
        spans = self.pieces(old.spans)
        heads = self.pieces([old.head]) if old.head else []
        head = heads[0] if heads and is_within(heads[0], spans) else None
        if (spans, head) == (old.spans, old.head):
            return old
        return replace(old, spans=spans, head=head)

    def vote(self, old: Vote) -> Vote | None:
        """None if a mention that it names has lost its words."""
        spans, target = self.pieces(old.spans), self.pieces(old.target)
        is_whole = bool(spans) == bool(old.spans) and bool(target) == bool(old.target)
        return replace(old, spans=spans, target=target) if is_whole else None

    def note(self, old: Note) -> Note:
        """It stays where its words were, if they have gone."""
        start, _ = self.change.carry(old.span)
        (span,) = self.pieces([old.span]) or [(start, start)]
        return replace(old, span=span)

    def pieces(self, spans: Iterable[Span]) -> list[Span]:
        carried = []
        for span in spans:
            start, end = self.change.place(span)
            if self.change.touches(span):
                start, end = trim(self.text, start, end)
            if start < end:
                carried.append((start, end))
        return _joined(carried)

    def tokens(self, tokens: list[Span], old_text: str) -> list[Span]:
        """New words are cut into tokens, unless they replace what had none, such as a speaker."""
        if not tokens:
            return tokens
        kept = set(self.pieces(token for token in tokens if not self.change.touches(token)))
        touched = map(self.change.carry, filter(self.change.touches, tokens))
        places = zip(self.change.replacements, self.change.new_places(), strict=True)
        added = [place for old, place in places if not old_text[old.start : old.end].strip()]
        for start, end in _joined([*added, *touched]):
            if len(self.text[start:end].split()) == 1:
                kept.add(trim(self.text, start, end))
            else:
                kept.update(tokenise(self.text, start, end))
        return sorted(kept)


def _joined(spans: list[Span]) -> list[Span]:
    """Two that one replacement cuts across have come to overlap."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start < joined[-1][1]:
            start, end = joined[-1][0], max(end, joined.pop()[1])
        joined.append((start, end))
    return joined


def _apart(spans: list[Span]) -> list[Span]:
    """Words that two of them share go to the first."""
    apart: list[Span] = []
    for start, end in spans:
        start = max(start, apart[-1][1]) if apart else start
        apart.append((start, max(start, end)))
    return apart
