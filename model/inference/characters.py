"""Which mentions the cast makes a character's."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

from glozz_io.cast.casting import entity_by_character
from glozz_io.cast.counts import NameCounts, ProposedRow
from glozz_io.cast.names import NameUse, name_uses
from glozz_io.cast.proposal import as_cast, completed, found_in
from glozz_io.cast.rows import Cast
from glozz_io.document import CastRow
from model.inference.decoding import Characters, EntityKey
from model.inputs.view import View, WordSpan
from model.syntax.phrases import Phrase

LEAD_OVER_THE_CAST = 2
"""A wording follows a person's own mentions once that many more of them say otherwise."""
_FEWEST_NAMESAKES = 3
Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class GivenCast:
    """What a person has said of the characters."""

    rows: Sequence[CastRow] = ()
    named: Mapping[str, str] = field(default_factory=dict)
    """By its name, the label of each of her entities that has one."""

    def only(self, characters: Mapping[EntityKey, str]) -> dict[EntityKey, str]:
        """Without those that were only found."""
        declared = {row.character for row in self.rows}
        return {entity: name for entity, name in characters.items() if name in declared}


class TextCast:
    """For one text: the names that it has, and whose they are under any cast."""

    def __init__(self, view: View) -> None:
        self._view = view
        self._declared: Sequence[CastRow] | None = None
        self._cast = Cast(())
        self._rows: dict[WordSpan, CastRow | None] = {}

    def characters(
        self,
        phrases: Sequence[Phrase],
        labels: Mapping[int, str],
        chains: Mapping[int, Hashable],
        given: GivenCast,
        adopts: bool,
    ) -> Characters:
        """Of these mentions, some of which a person has labelled, or joined in `chains` by arcs.

        Unless it `adopts`, one labelled name does not take a character from earlier suggestions.
        """
        self._declare(given.rows)
        found = ((position, self._row_of(phrase)) for position, phrase in enumerate(phrases))
        rows = {position: row for position, row in found if row and row.character}
        scattered = _scattered(rows, {**chains, **labels})
        rows = {position: row for position, row in rows.items() if row not in scattered}
        claims = {n: (rows[n].character, label) for n, label in labels.items() if n in rows}
        firsts = {row.character: position for position, row in reversed(rows.items())}
        counts = Counter(claims.values())
        bearers = (
            claim
            for claim in claims.values()
            if adopts or claims.get(firsts[claim[0]]) or counts[claim] >= LEAD_OVER_THE_CAST
        )
        named = {name: label for name, label in given.named.items() if name in self._cast.numbers}
        entities = entity_by_character(bearers, named)
        moved = {}
        for row, own in _votes(rows, labels).items():
            label, count = max(sorted(own.items()), key=lambda item: item[1])
            if count >= own[entities.get(row.character, "")] + LEAD_OVER_THE_CAST:
                moved[row] = label
        return Characters(
            {n: row.character for n, row in rows.items() if row not in moved},
            entities,
            {n: moved[row] for n, row in rows.items() if row in moved},
        )

    def first_name_of(self, character: str) -> WordSpan | None:
        """Under the latest cast, where the text first names it, whether or not that is read."""
        spans = ((use.first, use.last) for use in self._uses)
        return next((s for s in spans if (r := self._listed(s)) and r.character == character), None)

    def _declare(self, rows: Sequence[CastRow]) -> None:
        if rows != self._declared:
            self._declared, self._rows = list(rows), {}
            self._cast = Cast(as_cast(completed(rows, self._found)))

    def _row_of(self, phrase: Phrase) -> CastRow | None:
        if phrase.words not in self._rows:
            self._rows[phrase.words] = self._listed(phrase.words) or self._by_main_word(phrase)
        return self._rows[phrase.words]

    def _listed(self, span: WordSpan) -> CastRow | None:
        return self._cast.row_of_words(self._view.words[span[0] : span[1] + 1])

    def _by_main_word(self, phrase: Phrase) -> CastRow | None:
        """As in « la pauvre Rose », but not in « Rose et sa mère »."""
        use, (first, last) = self._use_at.get(phrase.head), phrase.words
        if not (use and first <= use.first <= use.last <= last):
            return None
        beside = self._view.words[first : min(last, use.last + 2) + 1]
        if "et" in beside or "ou" in beside:
            return None
        return self._listed((use.first, use.last))

    @cached_property
    def _uses(self) -> list[NameUse]:
        lines = self._view.utterances
        opens_line = [line != before for before, line in zip([-1, *lines], lines, strict=False)]
        return list(name_uses(self._view.words, opens_line))

    @cached_property
    def _use_at(self) -> dict[int, NameUse]:
        return {word: use for use in self._uses for word in range(use.first, use.last + 1)}

    @cached_property
    def _found(self) -> list[ProposedRow]:
        counts = NameCounts()
        counts.add_words(self._view.words, self._uses)
        return found_in(counts)


def _votes(rows: Mapping[int, CastRow], entities: Mapping[int, Key]) -> dict[CastRow, Counter[Key]]:
    """For each wording, how often she has given it to each entity."""
    votes: defaultdict[CastRow, Counter[Key]] = defaultdict(Counter)
    for position in rows.keys() & entities.keys():
        votes[rows[position]][entities[position]] += 1
    return votes


def _scattered(rows: Mapping[int, CastRow], entities: Mapping[int, Hashable]) -> set[CastRow]:
    """The wordings that she keeps giving to different entities, and so are no one character's."""
    return {
        row
        for row, own in _votes(rows, entities).items()
        if len(own) >= _FEWEST_NAMESAKES and 2 * max(own.values()) < own.total()
    }
