"""Which entity is which character throughout a corpus, whether or not anybody gave a cast."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from glozz_io import Document
from glozz_io.cast.casting import character_by_entity
from glozz_io.cast.proposal import propose_cast
from glozz_io.cast.rows import Cast, joined
from glozz_io.chains.labels import given_name
from glozz_io.document import CastRow
from maillon.campaign.statistics.personhood import Personhood

FROM_CAST, FROM_NAME, FOUND = "cast", "entity name", "found"


class Identities:
    """A person's cast comes first, then the names that people gave, then those that are found."""

    def __init__(self, documents: list[Document], given: Sequence[CastRow] | None) -> None:
        declared = joined(row for d in documents for row in d.cast) if given is None else [*given]
        self._her_cast = Cast(declared)
        self._declared = set(self._her_cast.numbers)
        without_cast = [d for d in documents if given is None and d.mentions and not d.cast]
        self.rows = _with_found(declared, without_cast)
        found = set(Cast(self.rows).numbers) - self._declared
        self._by_entity = list(map(self._characters_of, documents))
        if same := self._same_people(documents, found):
            self.rows = _renamed(self.rows, same)
            self._by_entity = list(map(self._characters_of, documents))
        self.numbers = Cast(self.rows).numbers
        self._names = {given_name(e.name) for d in documents for e in d.entities}
        people = self._people(documents)
        others = [name for name in people if name not in self.numbers]
        after_the_cast = max(self.numbers.values(), default=0) + 1
        self.numbers |= {name: number for number, name in enumerate(others, after_the_cast)}
        self.by_mention = {
            document.id: {
                mention.id: characters[entity.id]
                for entity in document.entities
                if characters.get(entity.id) in people
                for mention in entity.mentions
            }
            for document, characters in zip(documents, self._by_entity, strict=True)
        }
        """By the ids of a document and of a mention."""

    def origin_of(self, character: str) -> str:
        if character in self._declared:
            return FROM_CAST
        return FROM_NAME if character in self._names else FOUND

    def _characters_of(self, document: Document) -> dict[str, str]:
        characters = character_by_entity(document, self.rows)
        for entity in document.entities:
            name = given_name(entity.name)
            if name and characters.get(entity.id) not in self._declared:
                row = self._her_cast.row_of(name)  # she may have made it another's wording since
                characters[entity.id] = row.character if row and row.character else name
        return characters

    def _same_people(self, documents: list[Document], found: set[str]) -> dict[str, str]:
        """Two names are one person's if they mostly share an entity where both are known.

        The one that a person gave is kept, or else the commoner.
        """
        cast = Cast(self.rows)
        balance: Counter[tuple[str, str]] = Counter()
        for document, characters in zip(documents, self._by_entity, strict=True):
            uses = _uses_by_entity(document, cast)
            holders = {name: own.most_common(1)[0][0] for name, own in uses.items()}
            holders |= {name: entity for entity, name in characters.items() if name not in found}
            for name, other in product(found.intersection(uses), holders):
                if other not in found or cast.numbers[other] < cast.numbers[name]:
                    balance[name, other] += 2 * uses[name][holders[other]] - uses[name].total()
        ranked = sorted(balance, key=lambda pair: (pair[1] not in found, balance[pair], pair))
        same = {name: other for name, other in ranked if balance[name, other] > 0}
        for name in sorted(same, key=cast.numbers.__getitem__):
            same[name] = same.get(same[name], same[name])
        return same

    def _people(self, documents: list[Document]) -> dict[str, int]:
        """With the number of their mentions, from the most. Whoever a cast lists is one."""
        evidence: defaultdict[str, Personhood] = defaultdict(Personhood)
        counts: Counter[str] = Counter()
        for document, characters in zip(documents, self._by_entity, strict=True):
            for entity in (entity for entity in document.entities if entity.id in characters):
                counts[characters[entity.id]] += len(entity.mentions)
                for mention in entity.mentions:
                    evidence[characters[entity.id]].add(document, mention)
        return {
            name: count
            for name, count in counts.most_common()
            if name in self._declared or evidence[name].is_a_person(name in self.numbers)
        }


def _uses_by_entity(document: Document, cast: Cast) -> dict[str, Counter[str]]:
    """By character. In a model's chain, only a name that a person gave says who is who."""
    uses: defaultdict[str, Counter[str]] = defaultdict(Counter)
    by_wordings = character_by_entity(document, list(cast.rows.values()))
    for entity in document.entities:
        vouched_for = by_wordings.get(entity.id) if given_name(entity.name) else None
        for mention in entity.mentions:
            row = cast.row_of(document.text_of(mention))
            name = row.character if row else ""
            if name and (name == vouched_for or not mention.has_a_models_chain):
                uses[name][entity.id] += 1
    return uses


def _with_found(declared: list[CastRow], documents: list[Document]) -> list[CastRow]:
    """Her characters keep their numbers, and so their colours."""
    numbers = {"": 0} | Cast(declared).numbers
    proposed = propose_cast(documents, declared)
    new = dict.fromkeys(row.character for row in proposed if row.character not in numbers)
    numbers |= {name: number for number, name in enumerate(new, max(numbers.values()) + 1)}
    return [CastRow(row.wording, row.character, numbers[row.character]) for row in proposed]


def _renamed(rows: list[CastRow], same: dict[str, str]) -> list[CastRow]:
    numbers: dict[str, int] = {}
    for row in sorted(rows, key=lambda row: (row.character in same, row.number)):
        numbers.setdefault(same.get(row.character, row.character), row.number)
    names = [same.get(row.character, row.character) for row in rows]
    return [
        replace(row, character=name, number=numbers[name])
        for row, name in zip(rows, names, strict=True)
    ]
