"""From scores and constraints to decisions. Pure functions: no network, no state."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

from model.inputs.view import WordSpan

EntityKey = int | str
"""The annotator's label, or else the position of the entity's first mention."""
_Option = tuple[EntityKey, float, int | None]
_PROBABILITY = itemgetter(1)
_FAINT = 1e-3
ADOPTION = 0.5
LOOK_ALIKE = 0.7


@dataclass(frozen=True, slots=True)
class Links:
    """A mention's probabilities: of starting an entity, and of each antecedent, best first."""

    new: float
    antecedents: Sequence[tuple[int, float]]

    def before(self, others: Links) -> Links:
        """These links, with the others as alternatives that keep their order and cannot win."""
        faint = [(position, p * _FAINT) for position, p in others.antecedents]
        return Links(self.new + others.new * _FAINT, [*self.antecedents, *faint])


class Choice(NamedTuple):
    """An entity that a mention may belong to, and its likeliest antecedent there."""

    entity: EntityKey
    probability: float
    antecedent: int | None


@dataclass
class Decoded:
    """The entities that decoding gave to a text's mentions."""

    choices: list[list[Choice]]
    """For each mention, its possible entities. The first is the decision."""
    look_alikes: dict[str, str]
    """Pairs of the annotator's labels that seem to name one entity, in both directions."""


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
    size_power: float = 0.0,
    adopts: bool = True,
) -> Decoded:
    """Left to right, give each mention the entity whose antecedents weigh most together.

    A mention in `labels` keeps its label, and if it `adopts`, may hand it to an earlier entity.
    One in `follows` stays with that earlier mention. One in `passed_over` was seen and not
    accepted, so nothing links to it. `size_power` favours long chains, which the scorer cannot
    do, since it sees two mentions at a time.
    """
    adopted: dict[EntityKey, EntityKey] = {}
    entities: list[EntityKey] = []
    choices: list[list[Choice]] = []
    look_alikes: dict[str, str] = {}
    seen: set[str] = set()
    sizes = Counter[EntityKey]()
    for position, link in enumerate(links):
        if (earlier := follows.get(position)) is not None:
            options: list[_Option] = [(entities[earlier], 1.0, earlier)]
        else:
            options = [(entities[n], p, n) for n, p in link.antecedents if n not in passed_over]
            if size_power:
                options = [
                    (e, p * sizes[adopted.get(e, e)] ** size_power, n) for e, p, n in options
                ]
            options.append((position, link.new, None))
        ranked = sorted(_pool(options, adopted), key=_PROBABILITY, reverse=True)
        if (label := labels.get(position)) is not None:
            best = ranked[0]
            if isinstance(best.entity, int):
                if adopts and best.antecedent is not None and best.probability > ADOPTION:
                    adopted[best.entity] = label
                    sizes[label] += sizes[best.entity]
            elif label not in seen and best.probability > LOOK_ALIKE:
                look_alikes.setdefault(label, best.entity)
                look_alikes.setdefault(best.entity, label)
            seen.add(label)
            own = next((choice.antecedent for choice in ranked if choice.entity == label), None)
            ranked = [Choice(label, 1.0, own)]
        entities.append(ranked[0].entity)
        sizes[ranked[0].entity] += position not in passed_over
        choices.append(ranked)
    if adopted:
        choices = [_pool(ranked, adopted) for ranked in choices]
    return Decoded(choices, look_alikes)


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
    return [Choice(entity, total / mass, antecedents[entity]) for entity, total in totals.items()]
