"""From scores and constraints to decisions. Pure functions: no network, no state."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import itemgetter
from typing import NamedTuple, TypeVar

from model.inputs.view import WordSpan

EntityKey = int | str
"""The annotator's label, or else the position of the entity's first mention."""
_Member = TypeVar("_Member")
_Option = tuple[EntityKey, float, int | None]
_PROBABILITY = itemgetter(1)
_ALTERNATIVE_WEIGHT = 1e-3
ADOPTED_ABOVE = 0.5
LOOK_ALIKE_ABOVE = 0.7
LOOKBACK = 4
"""How many mentions back a decision can be changed, for the sake of a later one."""
FORBIDDEN_LINK_WEIGHT = 0.02
"""A forbidden link stands if no other has this share of its probability: the parser errs too."""
CONFLICT_DISCOUNT = 0.75
"""Scales the probabilities of a mention that gave way or broke a rule, which makes it a doubt."""
_SMALLEST_SHARE = 0.02
CAST_DOUBT = 0.1
"""How likely a wording is to mean someone else, where the scorer is sure that it does."""


@dataclass(frozen=True, slots=True)
class Links:
    """A mention's probabilities: of starting an entity, and of each antecedent, best first."""

    new: float
    antecedents: Sequence[tuple[int, float]]

    @property
    def opening(self) -> float:
        """The share of starting an entity, which holds after rules have added antecedents."""
        return self.new / (self.new + sum(map(_PROBABILITY, self.antecedents)) or 1.0)

    def with_opening(self, share: float) -> Links:
        """It must have antecedents. They share the rest, in the same proportions."""
        scale = (1 - share) / (sum(map(_PROBABILITY, self.antecedents)) or 1.0)
        return Links(share, [(position, p * scale) for position, p in self.antecedents])

    def before(self, others: Links) -> Links:
        """These links, with the others as alternatives that keep their order and cannot win."""
        faint = [(position, p * _ALTERNATIVE_WEIGHT) for position, p in others.antecedents]
        return Links(self.new + others.new * _ALTERNATIVE_WEIGHT, [*self.antecedents, *faint])


class Choice(NamedTuple):
    """An entity that a mention may belong to, and its likeliest antecedent there."""

    entity: EntityKey
    probability: float
    antecedent: int | None


def choices_of(
    entities: Iterable[EntityKey], probabilities: Iterable[float], antecedents: Iterable[int | None]
) -> list[Choice]:
    """A request makes thousands, and `Choice(...)` would take a tenth of its time."""
    return list(map(_as_choice, zip(entities, probabilities, antecedents, strict=True)))


_as_choice: Callable[[Iterable[object]], Choice] = partial(tuple.__new__, Choice)


@dataclass(frozen=True)
class Characters:
    """What a cast says of a text's mentions, by position."""

    bearers: Mapping[int, str] = field(default_factory=dict)
    """The character of each mention that has one of the cast's wordings."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """For each character who is one of the annotator's entities, its label."""
    moved: Mapping[int, str] = field(default_factory=dict)
    """The label of each mention whose wording the annotator keeps giving to someone else."""


NO_CHARACTERS = Characters()


@dataclass
class Decoded:
    """The entities that decoding gave to a text's mentions."""

    choices: list[list[Choice]]
    """For each mention, its possible entities. The first is the decision."""
    look_alikes: dict[str, str]
    """Pairs of the annotator's labels that seem to name one entity, in both directions."""
    characters: dict[EntityKey, str]
    """The entities that are characters."""


def as_chains(members: Iterable[tuple[_Member, EntityKey]]) -> list[list[_Member]]:
    chains: dict[EntityKey, list[_Member]] = {}
    for member, entity in members:
        chains.setdefault(entity, []).append(member)
    return list(chains.values())


def choose_spans(
    ranked: Iterable[tuple[WordSpan, float]], fixed: Iterable[WordSpan] = ()
) -> list[tuple[WordSpan, float]]:
    """Take spans from the best down, leaving out any that crosses one already taken."""
    longest_from: dict[int, int] = {}
    longest_to: dict[int, int] = {}
    taken: set[WordSpan] = set()

    def take(first: int, last: int) -> None:
        taken.add((first, last))
        longest_from[first] = max(last, longest_from.get(first, last))
        longest_to[last] = min(first, longest_to.get(last, first))

    for span in fixed:
        take(*span)
    chosen = []
    for (first, last), score in ranked:
        if (first, last) not in taken and not any(
            longest_from.get(word + 1, last) > last or longest_to.get(word, first) < first
            for word in range(first, last)
        ):
            take(first, last)
            chosen.append(((first, last), score))
    return chosen


def decode_chains(
    links: Sequence[Links],
    labels: Mapping[int, str],
    passed_over: Collection[int] = (),
    follows: Mapping[int, int] = {},
    adopts: bool = True,
    disjoint: Mapping[int, Sequence[int]] = {},
    characters: Characters = NO_CHARACTERS,
) -> Decoded:
    """Left to right, give each mention the entity whose antecedents weigh most together.

    A mention in `labels` keeps its label, and if it `adopts`, may hand it to an earlier entity.
    Only then are its antecedent and look-alikes sought.
    One in `follows` stays with that earlier mention. One in `passed_over` was seen and not
    accepted, so nothing links to it. Unless it is labelled, a mention avoids the entities of the
    earlier mentions that grammar makes `disjoint` from it. Each of the `characters` gets one
    entity, and no two get the same.
    """
    return _Decoder(links, labels, passed_over, follows, adopts, disjoint, characters).run()


@dataclass
class _Decoder:
    """The state of one decoding."""

    links: Sequence[Links]
    labels: Mapping[int, str]
    passed_over: Collection[int]
    follows: Mapping[int, int]
    adopts: bool
    disjoint: Mapping[int, Sequence[int]]
    characters: Characters

    def __post_init__(self) -> None:
        self.adopted: dict[EntityKey, EntityKey] = {}
        self.last_adoption = 0
        """The choices before this position may still name an entity that was adopted."""
        self.entities: list[EntityKey] = []
        self.choices: list[list[Choice]] = []
        self.shares: list[list[tuple[EntityKey, float]]] = []
        """What a link to each mention gives to each entity."""
        self.weights: list[float] = []
        """The probability of each decision, before the rules."""
        self.in_conflict: set[int] = set()
        self.look_alikes: dict[str, str] = {}
        self.seen: set[str] = set()
        self.banned: dict[int, set[EntityKey]] = {}
        """By position, the entities that it has left to a later mention."""
        self.disjoint_by_label: defaultdict[str, list[int]] = defaultdict(list)
        """By label, the mentions that are disjoint from one with this label."""
        self.overruling: set[int] = set()
        """The mentions that share a label with one that they should be disjoint from."""
        self.entity_by_character: dict[str, EntityKey] = dict(self.characters.labels)
        self.character_of = {entity: name for name, entity in self.entity_by_character.items()}
        self.barred: defaultdict[int, list[str]] = defaultdict(list)
        """By position, the characters whom a later mention names, and whom it cannot be."""
        for later in self.disjoint.keys() & self.characters.bearers.keys() - self.labels.keys():
            for earlier in self.disjoint[later]:
                self.barred[earlier].append(self.characters.bearers[later])
        for later in self.disjoint.keys() & self.labels.keys():
            label = self.labels[later]
            for earlier in self.disjoint[later]:
                if self.labels.get(earlier) == label:
                    self.overruling |= {earlier, later}
                else:
                    self.disjoint_by_label[label].append(earlier)
                    self.banned.setdefault(earlier, set()).add(label)

    def run(self) -> Decoded:
        for position in range(len(self.links)):
            if not self.adopts and position in self.labels:
                self._add([_as_choice((self.labels[position], 1.0, None))], 1.0)
            elif position in self.labels:
                self._add(self._as_labelled(self.labels[position], self._ranked(position)), 1.0)
            elif self._is_cast(position):
                self._add(self._as_cast(position), 1.0)
            elif (refused := self._decide(position)) is not None:
                self._weigh_again(position, refused)
        earlier = self.choices[: self.last_adoption]
        self.choices[: len(earlier)] = [_pool(ranked, self.adopted) for ranked in earlier]
        for position in self.in_conflict:
            self.choices[position] = [
                choice._replace(probability=CONFLICT_DISCOUNT * choice.probability)
                for choice in self.choices[position]
            ]
        return Decoded(self.choices, self.look_alikes, self.character_of)

    def _is_cast(self, position: int) -> bool:
        has_wording = position in self.characters.bearers or position in self.characters.moved
        return has_wording and position not in self.follows

    def _as_cast(self, position: int) -> list[Choice]:
        """A character's first name takes the likeliest entity that is still nobody."""
        ranked, name = self._ranked(position), self.characters.bearers.get(position)
        if name is None:
            return _with_decision(ranked, self.characters.moved[position])
        if name in self.entity_by_character:
            return _with_decision(ranked, self.entity_by_character[name])
        taken = self._forbidden(position) | self.character_of.keys()
        free = _pool([choice for choice in ranked if choice.entity not in taken], {})
        self._cast_as(name, free[0].entity)
        return free

    def _cast_as(self, name: str, entity: EntityKey) -> None:
        self.entity_by_character[name] = entity
        self.character_of[entity] = name

    def _ranked(self, position: int) -> list[Choice]:
        entities, link = self.entities, self.links[position]
        if (earlier := self.follows.get(position)) is not None:
            return _pool([(entities[earlier], 1.0, earlier)], self.adopted)
        options: list[_Option] = []
        for n, p in link.antecedents:
            if n not in self.passed_over:
                options += [(entity, p * share, n) for entity, share in self.shares[n]]
        options.append((position, link.new, None))
        return sorted(_pool(options, self.adopted), key=_PROBABILITY, reverse=True)

    def _decide(self, position: int) -> EntityKey | None:
        """Returns the entity that it has given up for a rule, if any."""
        ranked = self._ranked(position)
        best = ranked[0]
        is_ruled = position in self.disjoint or position in self.banned or position in self.barred
        if position in self.follows or not is_ruled:
            self._add(ranked, best.probability)
            return None
        forbidden = self._forbidden(position)
        allowed = [choice for choice in ranked if choice.entity not in forbidden]
        if best.entity in forbidden:
            self.in_conflict.add(position)
        if allowed[0].probability < FORBIDDEN_LINK_WEIGHT * best.probability:
            self._add(ranked, FORBIDDEN_LINK_WEIGHT * best.probability)
            return None
        self._add(_pool(allowed, {}), allowed[0].probability)
        return best.entity if best.entity in forbidden else None

    def _forbidden(self, position: int) -> set[EntityKey]:
        rivals = [n for n in self.disjoint.get(position, ()) if n not in self.passed_over]
        forbidden = {self._entity_of(rival) for rival in rivals}
        # Where the annotator has broken a rule, as for a character with two names, it is over.
        excused = {self.labels[rival] for rival in rivals if rival in self.overruling}
        cast = self.entity_by_character
        barred = {cast[name] for name in self.barred.get(position, ()) if name in cast}
        return (forbidden - excused) | self.banned.get(position, set()) | barred

    def _weigh_again(self, position: int, contested: EntityKey) -> None:
        """A mention just before may have the weaker claim to the entity. If so, that one leaves."""
        rivals = [n for n in self.disjoint.get(position, ()) if self._entity_of(n) == contested]
        if len(rivals) != 1 or position - (rival := rivals[0]) > LOOKBACK or rival == contested:
            return
        stretch = range(rival, position + 1)
        if any(n in self.labels or n in self.follows or self._is_cast(n) for n in stretch):
            return
        likelihood, bans = math.prod(self.weights[rival:]), self.banned.get(rival, set())
        self.banned[rival] = bans | {contested}
        self._redo(stretch)
        if math.prod(self.weights[rival:]) <= likelihood:
            self.banned[rival] = bans
            self._redo(stretch)

    def _redo(self, stretch: range) -> None:
        for decided in (self.entities, self.choices, self.shares, self.weights):
            del decided[stretch.start :]
        self.in_conflict.difference_update(stretch)
        for position in stretch:
            self._decide(position)

    def _as_labelled(self, label: str, ranked: list[Choice]) -> list[Choice]:
        best = ranked[0]
        if isinstance(best.entity, int):
            is_linked = best.antecedent is not None and best.probability > ADOPTED_ABOVE
            decided = (n for n in self.disjoint_by_label.get(label, ()) if n < len(self.entities))
            are_two = best.entity in self.character_of and label in self.character_of
            if is_linked and not are_two and all(self.entities[n] != best.entity for n in decided):
                self.adopted[best.entity] = label
                if best.entity in self.character_of:
                    self._cast_as(self.character_of.pop(best.entity), label)
                self.last_adoption = len(self.entities)
        elif label not in self.seen and best.probability > LOOK_ALIKE_ABOVE:
            self.look_alikes.setdefault(label, best.entity)
            self.look_alikes.setdefault(best.entity, label)
        self.seen.add(label)
        own = next((choice.antecedent for choice in ranked if choice.entity == label), None)
        return [Choice(label, 1.0, own)]

    def _add(self, choices: list[Choice], weight: float) -> None:
        self.entities.append(choices[0].entity)
        self.choices.append(choices)
        self.shares.append(self._shares(choices))
        self.weights.append(weight)

    def _shares(self, choices: list[Choice]) -> list[tuple[EntityKey, float]]:
        """A doubt about a character is passed on, so that one slip does not carry a scene off."""
        decision, cast = choices[0].entity, self.character_of
        others = [
            (entity, probability)
            for entity, probability, antecedent in (choices[1:] if cast else ())
            if probability > _SMALLEST_SHARE
            and antecedent is not None
            and (entity in cast or decision in cast)
        ]
        return [(decision, 1 - sum(map(_PROBABILITY, others))), *others]

    def _entity_of(self, position: int) -> EntityKey:
        return self.adopted.get(self.entities[position], self.entities[position])


def _with_decision(ranked: list[Choice], entity: EntityKey) -> list[Choice]:
    """That entity comes first, and the scorer's view only shares out what doubt is left."""
    antecedent = next((choice.antecedent for choice in ranked if choice.entity == entity), None)
    others = ((other, CAST_DOUBT * p, earlier) for other, p, earlier in ranked)
    return _pool([(entity, 1 - CAST_DOUBT, antecedent), *others], {})


def _pool(options: Iterable[_Option], adopted: Mapping[EntityKey, EntityKey]) -> list[Choice]:
    """One choice per entity, in order of first appearance, with probabilities that add up to 1."""
    totals: dict[EntityKey, float] = {}
    antecedents: dict[EntityKey, int | None] = {}
    for entity, probability, antecedent in options:
        entity = adopted.get(entity, entity)
        if entity in totals:
            totals[entity] += probability
        else:
            totals[entity], antecedents[entity] = probability, antecedent
    mass = sum(totals.values()) or 1.0
    return choices_of(totals, [total / mass for total in totals.values()], antecedents.values())
