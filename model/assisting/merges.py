"""Entities that may well be one, such as a heroine who has come out in three pieces."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct

from glozz_io.cast.rows import Cast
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
    """Those that would mend most mentions come first. Two characters are never one."""
    sizes, characters = Counter(suggester.entities), suggester.characters
    merges = {
        frozenset(m.entities): m for m in (*_by_links(suggester, sizes), *_by_names(suggester))
    }

    def rank(merge: Merge) -> tuple[bool, bool, int, int]:
        fewer, more = sorted(sizes[entity] for entity in merge.entities)
        return more == 1, not merge.name, -fewer, -more

    possible = (merge for pair, merge in merges.items() if not pair <= characters.keys())
    return sorted(possible, key=rank)[:_MOST]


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
    """The wordings that the cast gives to one character count as one name."""
    names: defaultdict[str, Counter[str]] = defaultdict(Counter)
    cast, view = Cast(suggester.text.document.cast), suggester.view
    for mention, entity in zip(suggester.mentions, suggester.entities, strict=True):
        row = cast.row_of_words(view.words[mention.words[0] : mention.words[1] + 1])
        if name := row.character if row else _name(view, mention.words):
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
