"""Entities that may well be one, such as a heroine who has come out in three pieces."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct

from model.assisting.suggesting import Suggester
from model.inputs.view import View, WordSpan

LIKELY = 0.25
"""The probability of a link from which a merge is proposed."""
_LONGEST_NAME = 4
_USUAL_SHARE = 0.25
"""Of an entity's names, the share from which one is its own, and no stray mention's."""
_MOST = 40


class Merge(Struct):
    """Two entities, by their ids, and the name that they share if that is the reason."""

    entities: tuple[str, str]
    name: str | None = None


def likely_merges(suggester: Suggester) -> list[Merge]:
    """Those that would mend most mentions come first."""
    sizes = Counter(suggester.entities)
    merges = {
        frozenset(m.entities): m for m in (*_by_links(suggester, sizes), *_by_names(suggester))
    }
    ranked = sorted(merges.values(), key=lambda m: (not m.name, -min(sizes[e] for e in m.entities)))
    return ranked[:_MOST]


def _by_links(suggester: Suggester, sizes: Counter[str]) -> Iterator[Merge]:
    """A chain whose first mention nearly went to an earlier chain."""
    mentions, entities = suggester.mentions, suggester.entities
    firsts = {entity: position for position, entity in reversed(list(enumerate(entities)))}
    for entity, position in firsts.items():
        weights: defaultdict[str, float] = defaultdict(float)
        for antecedent, probability in mentions[position].antecedents if sizes[entity] > 1 else ():
            weights[entities[antecedent]] += probability
        for other, weight in weights.items():
            if weight >= LIKELY and sizes[other] > 1:
                yield Merge((other, entity))


def _by_names(suggester: Suggester) -> Iterator[Merge]:
    names: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for mention, entity in zip(suggester.mentions, suggester.entities, strict=True):
        if name := _name(suggester.view, mention.words):
            names[entity][name] += 1
    bearers: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for entity, own in names.items():
        for name, count in own.items():
            if count >= _USUAL_SHARE * own.total():
                bearers[name][entity] = count
    for name, entities in bearers.items():
        commonest, *others = (entity for entity, _ in entities.most_common())
        yield from (Merge((commonest, other), name) for other in others)


def _name(view: View, span: WordSpan) -> str | None:
    """With its title, since M. Guillaume is not madame Guillaume."""
    words = view.words[span[0] : span[1] + 1]
    is_name = words[-1][0].isupper() and words[-1].lower() not in view.common_words
    name = " ".join(words)
    return name[0].upper() + name[1:] if is_name and len(words) <= _LONGEST_NAME else None
