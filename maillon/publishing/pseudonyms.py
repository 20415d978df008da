"""A document with its names replaced everywhere, and with nothing hidden in it."""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from dataclasses import replace
from itertools import accumulate

from glozz_io import Document, Mention, Relation
from glozz_io.chains.labels import is_made_label
from glozz_io.chains.relations import consistent_relations
from glozz_io.document import Scheme, Span, Utterance, set_chains
from glozz_io.text.segmentation import with_tokens
from glozz_io.text.tokeniser import tokenise
from maillon.publishing.search import Replacement, Search


def pseudonymised(document: Document, search: Search) -> Document:
    """Without the markup of its source, and without who annotated what and when."""
    document = with_tokens(document)
    search.begin(document)
    edit = _Edit(document.text, search.in_text())
    ids = _new_ids([mention.id for mention in document.mentions], search)
    links = _new_ids([relation.id for relation in document.relations], search)
    labels = _new_labels(document, edit, search)

    def mention_of(old: Mention) -> Mention:
        return replace(
            old,
            id=ids[old.id],
            spans=edit.spans(old.spans),
            head=old.head and edit.span(old.head),
            type=old.type and search.term(old.type),
            entity=labels.get(old.entity or ""),
            features=_values(old.features, search),
            predicted=_values(old.predicted, search),
            metadata={},
        )

    def relation_of(old: Relation) -> Relation:
        return replace(
            old,
            id=links[old.id],
            type=search.term(old.type),
            source=ids[old.source],
            target=ids[old.target],
            features=_values(old.features, search),
            metadata={},
        )

    ranges = document.annotated.ranges
    result = Document(
        search.identifier(document.id, "its id"),
        edit.text,
        [
            replace(turn, speaker=turn.speaker and search.speaker(turn.speaker))
            for turn in edit.utterances(document.utterances)
        ],
        edit.tokens(document.tokens),
        list(map(mention_of, document.mentions)),
        relations=list(map(relation_of, consistent_relations(document))),
        annotated=replace(document.annotated, ranges=ranges and edit.spans(ranges)),
        model=document.model and search.identifier(document.model, "its model"),
        scheme=document.scheme and _new_scheme(document.scheme, search),
    )
    set_chains(result, [[ids[name] for name in chain] for chain in document.chains])
    return result


def _new_scheme(scheme: Scheme, search: Search) -> Scheme:
    def lists(features: dict[str, list[str]]) -> dict[str, list[str]]:
        return {
            search.term(name): list(dict.fromkeys(search.value(name, value) for value in values))
            for name, values in features.items()
        }

    return replace(
        scheme,
        types=list(map(search.term, scheme.types)),
        features=lists(scheme.features),
        relations=replace(scheme.relations, other=list(map(search.term, scheme.relations.other))),
        relation_features=lists(scheme.relation_features),
    )


def _values(features: dict[str, str], search: Search) -> dict[str, str]:
    return {search.term(name): search.value(name, value) for name, value in features.items()}


def _new_labels(document: Document, edit: _Edit, search: Search) -> dict[str, str]:
    wordings: dict[str, list[str]] = {}
    for mention in document.mentions:
        # Maillon's own labels have a word and its place, so it makes them again.
        if mention.entity and not (edit.text != document.text and is_made_label(mention.entity)):
            own = wordings.setdefault(mention.entity, [])
            own += [edit.text[start:end] for start, end in edit.spans(mention.spans)]
    renamed = {label: search.label(label, " ".join(own)) for label, own in wordings.items()}
    return _distinct(renamed)


def _new_ids(old: list[str], search: Search) -> dict[str, str]:
    return _distinct({name: re.sub(r"\s", "-", search.identifier(name, "an id")) for name in old})


def _distinct(renamed: dict[str, str]) -> dict[str, str]:
    """Two people may both become X. Their entities must not become one."""
    taken = set(renamed)
    distinct = {}
    for old, new in renamed.items():
        while new != old and new in taken:
            new += "_"
        taken.add(new)
        distinct[old] = new
    return distinct


class _Edit:
    """A text with its names replaced, and where each old offset has gone."""

    def __init__(self, text: str, replacements: list[Replacement]) -> None:
        self._starts = [own.start for own in replacements]
        self._ends = [own.end for own in replacements]
        self._shifts = [0, *accumulate(len(own.text) - own.end + own.start for own in replacements)]
        kept = zip([0, *self._ends], [*self._starts, len(text)], strict=True)
        added = [*(own.text for own in replacements), ""]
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

    def utterances(self, utterances: list[Utterance]) -> list[Utterance]:
        """Two lines become one where a name was cut between them."""
        moved: list[Utterance] = []
        for old in utterances:
            start, end = self.span((old.start, old.end))
            if moved and start < moved[-1].end:
                moved[-1] = replace(moved[-1], end=end, end_time=old.end_time)
            else:
                moved.append(replace(old, start=start, end=end))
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
