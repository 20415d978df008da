"""From a document to the editor's tables, and back. What it does not know is kept as it is."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Container, Iterable
from dataclasses import replace
from itertools import groupby

import msgspec
from glozz_io.scheme.review_notes import REVIEW

from glozz_io import Coverage, Document, FormatError, Mention, Relation
from glozz_io.document import COREFERENCE_TYPES, VOTES, Span, is_within, join_touching, set_chains
from glozz_io.pages.layout import layout_of
from glozz_io.scheme.bookkeeping import new_value
from glozz_io.scheme.declaration import shipped_scheme
from glozz_io.scheme.relations import as_confirmed_by_source
from glozz_io.text.coverage import shared_ranges
from glozz_io.text.offsets import Utf16
from maillon.review.work import Hint, Link, OwnMention, Work, key_of, without_new


class _Notes(msgspec.Struct, omit_defaults=True):
    """What a document's `source` keeps for the editor."""

    annotator: str | None = None
    keys: dict[str, str] = {}
    """By its first mention, each entity's key, unless that mention's place gives it."""
    names: dict[str, str] = {}
    """Of the entities that have only suggestions so far."""
    hints: dict[str, Hint] = {}
    rejected: list[str] = []
    apart: list[str] = []


class Conversion:
    """For one document, as it was when it was read."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.units = Utf16(document.text)
        self.layout = layout_of(document)
        self.passages = self.units.spans_to_points(
            [(passage["start"], passage["end"]) for passage in self.layout["passages"]]
        )
        self._notes = _notes_of(document)
        self._mentions = {mention.id: mention for mention in document.mentions}
        self._relations = {relation.id: relation for relation in document.relations}
        self.first_work = self._work()
        self._rest = self._outside_confirmed()

    def worked(self, work: Work) -> list[Span]:
        """The stretches in which every mention is a person's."""
        runs = groupby(enumerate(self.passages), lambda item: str(item[0]) in work.confirmed)
        confirmed = ([span for _, span in run] for is_confirmed, run in runs if is_confirmed)
        stretches = [(spans[0][0], spans[-1][1]) for spans in confirmed]
        return join_touching(self.document.text, [*stretches, *self._rest])

    def progress(self, work: Work) -> tuple[int, int]:
        """How many passages need no more work, of how many."""
        doubtful = [m.spans[0][0] for m in work.mentions.values() if m.doubtful]
        unsettled = self._passages_with(map(self.units.to_points, doubtful))
        return len(work.confirmed.keys() - unsettled), len(self.passages)

    def document_of(self, work: Work, annotator: str | None) -> Document:
        chains: defaultdict[str | None, list[str]] = defaultdict(list)
        for name, own in work.mentions.items():
            chains[own.entity].append(name)
        chains.pop(None, None)
        is_finished = len(work.confirmed) == len(self.passages)
        document = replace(
            self.document,
            mentions=[self._mention(name, work) for name in sorted(work.mentions)],
            annotated=Coverage(ranges=None if is_finished else self.worked(work)),
        )
        set_chains(document, chains.values())
        document.relations = as_confirmed_by_source(document, self._relations_of(work))
        self._update_new(document)
        notes = self._notes_for(work, document.chains, annotator or self._notes.annotator)
        document.source = document.source | {
            REVIEW: msgspec.json.decode(msgspec.json.encode(notes))
        }
        return document

    def _work(self) -> Work:
        document, notes = self.document, self._notes
        work = Work(
            names=dict(notes.names),
            hints=notes.hints,
            rejected=dict.fromkeys(notes.rejected, True),
            apart=dict.fromkeys(notes.apart, True),
        )
        keys: dict[str, str] = {}
        taken: set[str] = set()
        for entity in document.entities if document.annotated.chains else ():
            key = notes.keys.get(entity.first.id) or self._key(entity.first.spans)
            taken.add(key := _unused(key, taken))
            keys |= {mention.id: key for mention in entity.mentions if not mention.chain_unknown}
            if entity.label:
                work.names[key] = entity.label
        for m in document.mentions:
            work.mentions[m.id] = OwnMention(
                spans=self.units.spans_to_units(m.spans),
                entity=keys.get(m.id),
                referring=m.referring,
                type=m.type,
                features=without_new(m.features),
                predicted=without_new(m.still_predicted()),
                doubtful=m.doubtful,
                votes=m.metadata.get(VOTES, ""),
            )
            # Another program may have marked a rejected place, which must not freeze its mention.
            work.rejected.pop(self._key(m.spans), None)
        for relation in document.relations:
            if relation.type not in COREFERENCE_TYPES:
                work.links[relation.id] = Link(relation.type, relation.source, relation.target)
        unchained = (m.start for m in document.mentions if m.referring and m.id not in keys)
        unfinished = self._passages_with(unchained)
        for number, span in enumerate(self.passages):
            if is_within(span, document.annotated.ranges) and str(number) not in unfinished:
                work.confirmed[str(number)] = True
        return work

    def _passages_with(self, offsets: Iterable[int]) -> set[str]:
        starts = [start for start, _ in self.passages]
        return {str(max(0, bisect_right(starts, offset) - 1)) for offset in offsets}

    def _outside_confirmed(self) -> list[Span]:
        """Stretches that came worked through, but that make no confirmed passage."""
        ranges = self.document.annotated.ranges
        unconfirmed = [
            s for n, s in enumerate(self.passages) if str(n) not in self.first_work.confirmed
        ]
        return shared_ranges([unconfirmed, ranges]) or []

    def _mention(self, name: str, work: Work) -> Mention:
        own, before = work.mentions[name], self._mentions.get(name)
        metadata = {k: x for k, x in before.metadata.items() if k != VOTES} if before else {}
        return Mention(
            name,
            self.units.spans_to_points(own.spans),
            own.type,
            own.referring,
            dict(own.features),
            entity=work.names.get(own.entity) if own.entity else None,
            chain_unknown=own.referring and own.entity is None,
            metadata=metadata | ({VOTES: own.votes} if own.votes else {}),
            doubtful=own.doubtful,
            predicted=dict(own.predicted),
        )

    def _relations_of(self, work: Work) -> list[Relation]:
        """Typed coreference relations stay for as long as their two ends are in one chain."""

        def entity_of(name: str) -> str | None:
            return work.mentions[name].entity if name in work.mentions else None

        relations = [
            relation
            for relation in self.document.relations
            if relation.type in COREFERENCE_TYPES
            and entity_of(relation.source) is not None
            and entity_of(relation.source) == entity_of(relation.target)
        ]
        for name, link in sorted(work.links.items()):
            before = self._relations.get(name) or Relation(name, "", "", "")
            relations.append(
                replace(before, type=link.type, source=link.source, target=link.target)
            )
        return relations

    def _update_new(self, document: Document) -> None:
        """NEW follows from the chains. A person's value stands unless its mention has moved."""
        firsts = {chain[0] for chain in document.chains}
        were_first = {chain[0] for chain in self.document.chains}
        scheme = self.document.scheme or shipped_scheme()
        usual_features = scheme.features.keys() if "NEW" in scheme.features else set()
        for mention in document.mentions:
            if before := self._mentions.get(mention.id):
                mention.features |= {k: x for k, x in before.features.items() if k == "NEW"}
                mention.predicted |= {
                    k: x for k, x in before.still_predicted().items() if k == "NEW"
                }
            elif mention.predicted.keys() & usual_features:
                mention.features["NEW"] = mention.predicted["NEW"] = "NO"
            is_first = mention.id in firsts
            has_moved = mention.id in self._mentions and is_first != (mention.id in were_first)
            if "NEW" in mention.predicted or (has_moved and mention.features.get("NEW") != "UNK"):
                mention.derive("NEW", new_value(is_first, mention.type))

    def _notes_for(self, work: Work, chains: list[list[str]], annotator: str | None) -> _Notes:
        firsts = {chain[0]: work.mentions[chain[0]] for chain in chains}
        keys = {name: own.entity for name, own in firsts.items() if own.entity}
        used = set(keys.values())
        return _Notes(
            annotator,
            {name: key for name, key in keys.items() if key != key_of(firsts[name].spans)},
            {key: name for key, name in sorted(work.names.items()) if key not in used},
            dict(sorted(work.hints.items())),
            sorted(work.rejected),
            sorted(work.apart),
        )

    def _key(self, spans: list[Span]) -> str:
        return key_of(self.units.spans_to_units(spans))


def _unused(key: str, taken: Container[str]) -> str:
    while key in taken:
        key += "+"
    return key


def _notes_of(document: Document) -> _Notes:
    try:
        return msgspec.convert(document.source.get(REVIEW, {}), _Notes)
    except msgspec.ValidationError as error:
        raise FormatError(
            f'{document.id}: its "source" has a damaged "{REVIEW}": {error}. Empty that part.'
        ) from error
