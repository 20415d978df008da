"""A document with its names replaced everywhere, and with nothing hidden in it."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, pairwise

from glozz_io import Document, Mention, Relation
from glozz_io.document import Scheme, Span, set_chains
from glozz_io.scheme.bookkeeping import keeps_books
from glozz_io.scheme.declaration import shipped_scheme
from glozz_io.scheme.entity_labels import is_made_label
from glozz_io.scheme.relations import consistent_relations
from glozz_io.text.segmentation import with_tokens
from glozz_io.text.tokeniser import tokenise
from maillon.publishing.replacements import Hit, Replacements


def pseudonymised(document: Document, names: Replacements) -> Document:
    """Without the markup of its source, and without who annotated what and when."""
    document = with_tokens(document)
    edit = _Edit(document.text, list(_hits(document, names)))
    names = names.with_parts(edit.text)
    ids = _new_ids([mention.id for mention in document.mentions], names)
    links = _new_ids([relation.id for relation in document.relations], names)

    def mention_of(old: Mention) -> Mention:
        # Maillon's own labels have a word and its place, so it makes them again.
        label = old.entity if old.entity and not (edit.hits and is_made_label(old.entity)) else ""
        return replace(
            old,
            id=ids[old.id],
            spans=edit.spans(old.spans),
            head=old.head and edit.span(old.head),
            entity=names.of_value(label) or None,
            features=_values(old.features, names),
            predicted=_values(old.predicted, names),
            metadata={},
        )

    def relation_of(old: Relation) -> Relation:
        ends = ids[old.source], ids[old.target]
        features = _values(old.features, names)
        return Relation(links[old.id], old.type, *ends, features, {}, old.score, old.doubtful)

    turns = document.utterances
    ranges = document.annotated.ranges
    result = Document(
        names.of_value(document.id),
        edit.text,
        [
            replace(
                turn, start=start, end=end, speaker=turn.speaker and names.of_speaker(turn.speaker)
            )
            for turn in turns
            for start, end in [edit.span((turn.start, turn.end))]
        ],
        edit.tokens(document.tokens),
        list(map(mention_of, document.mentions)),
        relations=list(map(relation_of, consistent_relations(document))),
        annotated=replace(document.annotated, ranges=ranges and edit.spans(ranges)),
        model=document.model and names.of_value(document.model),
        scheme=document.scheme and scheme_without(document.scheme, names),
    )
    set_chains(result, [[ids[name] for name in chain] for chain in document.chains])
    return result


def scheme_without(scheme: Scheme, names: Replacements) -> Scheme:
    features = {
        name: list(dict.fromkeys(_values({name: value}, names)[name] for value in values))
        for name, values in scheme.features.items()
    }
    return replace(scheme, features=features)


def _values(features: dict[str, str], names: Replacements) -> dict[str, str]:
    """A speaker called SG must not change a mention's number."""
    usual = shipped_scheme().features
    return {
        name: value
        if value in usual.get(name, ())
        else (names.of_speaker if keeps_books(name) else names.of_value)(value)
        for name, value in features.items()
    }


def _hits(document: Document, names: Replacements) -> Iterator[Hit]:
    """None crosses the edge of an utterance. Before one, a speaker's name may be a mere letter."""
    text, said = document.text, {(u.start, u.end) for u in document.utterances}
    speakers = {utterance.start: utterance.speaker for utterance in document.utterances}
    for start, end in pairwise(sorted({0, len(text), *(edge for span in said for edge in span)})):
        found = list(names.hits(text[start:end], is_prose=(start, end) in said))
        speaker = (start, end) not in said and speakers.get(end)
        if speaker and not found and (replacement := names.of_speaker(speaker)) != speaker:
            labels = re.finditer(rf"(?<!\w){re.escape(speaker)}(?!\w)", text[start:end])
            found = [Hit(*label.span(), speaker, replacement) for label in labels]
        yield from (replace(hit, start=start + hit.start, end=start + hit.end) for hit in found)


def _new_ids(old: list[str], names: Replacements) -> dict[str, str]:
    new: dict[str, str] = {}
    taken = set(old)
    for name in old:
        replaced = re.sub(r"\s", "-", names.of_value(name))
        while replaced != name and replaced in taken:
            replaced += "_"
        taken.add(replaced)
        new[name] = replaced
    return new


class _Edit:
    """A text with its names replaced, and where each old offset has gone."""

    def __init__(self, text: str, hits: list[Hit]) -> None:
        self.hits = hits = [part for hit in hits for part in _word_by_word(text, hit)]
        self._starts, self._ends = [hit.start for hit in hits], [hit.end for hit in hits]
        self._shifts = [0, *accumulate(len(hit.replacement) - hit.end + hit.start for hit in hits)]
        kept = zip([0, *self._ends], [*self._starts, len(text)], strict=True)
        added = [*(hit.replacement for hit in hits), ""]
        self.text = "".join(text[a:b] + new for (a, b), new in zip(kept, added, strict=True))

    def span(self, span: Span) -> Span:
        """One that begins or ends inside a name takes all of its replacement."""
        (start, end), first = span, bisect_right(self._ends, span[0])
        stop = bisect_left(self._starts, end)
        if first < stop:
            start, end = min(start, self._starts[first]), max(end, self._ends[stop - 1])
        return start + self._shifts[first], end + self._shifts[max(first, stop)]

    def spans(self, spans: list[Span]) -> list[Span]:
        moved: list[Span] = []
        for start, end in map(self.span, sorted(spans)):
            if moved and start < moved[-1][1]:
                start, end = moved[-1][0], max(end, moved.pop()[1])
            moved.append((start, end))
        return moved

    def tokens(self, tokens: list[Span]) -> list[Span]:
        """A replacement of several words is cut into them."""
        starts = {self.span(token)[0] for token in tokens if self._touches(token)}
        return [
            word
            for span in self.spans(tokens)
            for word in (
                tokenise(self.text, *span) or [span]
                if span[0] in starts and " " in self.text[slice(*span)]
                else [span]
            )
        ]

    def _touches(self, span: Span) -> bool:
        return bisect_right(self._ends, span[0]) < bisect_left(self._starts, span[1])


def _word_by_word(text: str, hit: Hit) -> list[Hit]:
    """Where it can be, so that a mention of the surname alone stays one."""
    old, new = list(re.finditer(r"\S+", text[hit.start : hit.end])), hit.replacement.split()
    if len(old) != len(new):
        return [hit]
    return [
        Hit(hit.start + word.start(), hit.start + word.end(), hit.name, replacement)
        for word, replacement in zip(old, new, strict=True)
    ]
