"""Proposing a cast from the frequent names of some texts."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from glozz_io.cast.counts import NameCounts, ProposedRow, Uses
from glozz_io.cast.first_names import is_first_name
from glozz_io.cast.names import Name
from glozz_io.cast.rows import Cast, joined, numbered
from glozz_io.cast.wordings import wording_of
from glozz_io.document import CastRow, Document

__all__ = ["FEWEST_USES", "ProposedRow", "as_cast", "completed", "found_in", "propose_cast"]

FEWEST_USES = 3
_MOST_LIKE_A_THING = 0.6
"""The share of its uses from which a name is taken for a place's, or another thing's."""
_CLEAR_MAJORITY = 0.67
_NEARLY_ALL = 0.8
_FULL_SHARE = 0.1
_FEWEST_MEETINGS, _MEETING_SHARE = 2, 0.04


def propose_cast(
    documents: Iterable[Document], declared: Sequence[CastRow] | None = None
) -> list[ProposedRow]:
    """What a person has declared, or else what the documents carry, and then what is found."""
    counts, carried = NameCounts(), []
    for document in documents:
        counts.add(document)
        carried += document.cast
    return completed(joined(carried) if declared is None else declared, found_in(counts))


def completed(declared: Sequence[CastRow], found: Sequence[ProposedRow]) -> list[ProposedRow]:
    """Her rows stand. Another form of a name that she has listed goes to the same character."""
    cast, found_by_wording = Cast(declared), {wording_of(row.wording): row for row in found}
    rows = [
        replace(
            found_by_wording.get(wording_of(row.wording), ProposedRow("")),
            wording=row.wording,
            character=row.character,
            is_declared=True,
        )
        for row in declared
    ]
    listed = {wording_of(row.wording) for row in declared}
    verdicts: defaultdict[str, set[str]] = defaultdict(set)
    for row in found:
        if row.character and (own := cast.row_of(row.wording)):
            verdicts[row.character].add(own.character)
    for row in (row for row in found if wording_of(row.wording) not in listed):
        own = cast.row_of(row.wording)
        characters = {own.character} if own else verdicts.get(row.character, {row.character})
        rows.append(replace(row, character=min(characters) if len(characters) == 1 else ""))
    return rows


def as_cast(proposed: Sequence[ProposedRow]) -> list[CastRow]:
    return numbered((row.wording, row.character) for row in proposed)


def found_in(counts: NameCounts) -> list[ProposedRow]:
    """The people, from the most often named, and then the wordings that may be any of them.

    Each is called by the commonest form of their name.
    """
    people: defaultdict[Name | None, list[Uses]] = defaultdict(list)
    for name, bearer in _bearers(counts.names).items():
        people[bearer].append(counts.names[name])
    unclear = [*people.pop(None, []), *counts.ranks.values()]
    groups = sorted(filter(_is_a_character, people.values()), key=_count, reverse=True)
    rows = [replace(row, character=own[0].wording) for own in map(_rows, groups) for row in own]
    return rows + [row for row in _rows(unclear) if row.count >= FEWEST_USES]


def _bearers(names: Mapping[Name, Uses]) -> dict[Name, Name | None]:
    """For each name, the one whose shorter form it is, or itself. None if several may bear it."""
    with_word: defaultdict[str, list[Name]] = defaultdict(list)
    forms: defaultdict[Name | None, list[Name]] = defaultdict(list)
    bearers: dict[Name, Name | None] = {}
    for name in sorted(names, key=_fullest_first):
        longer = [
            other
            for other in with_word[name.words[0]]
            if _is_form_of(name, other, names)
            and not any(_often_meet(name, form, names) for form in forms[bearers[other]])
        ]
        if not name.title and all(other.words[-1] == name.words[-1] for other in longer):
            longer = _men_among(longer, names) or longer
        claims: Counter[Name | None] = Counter()
        for other in [other for other in longer if bearers[other]] or longer:
            claims[bearers[other]] += names[other].count
        likeliest, count = max(claims.items(), key=lambda item: item[1], default=(name, 0))
        is_usual_form = names[name].count > claims.total()
        if count >= (_CLEAR_MAJORITY if is_usual_form else _NEARLY_ALL) * claims.total():
            bearers[name] = likeliest
        else:
            bearers[name] = name if is_usual_form else None
        forms[bearers[name]].append(name)
        for word in name.words:
            with_word[word].append(name)
    return bearers


def _fullest_first(name: Name) -> tuple[int, bool, bool]:
    """A first name is surer to be its bearer's than a surname, which a family shares."""
    return -len(name.words), not is_first_name(name.words[0]), not name.title


def _often_meet(name: Name, other: Name, names: Mapping[Name, Uses]) -> bool:
    """Names that keep sharing a sentence are two people's, as a mother's and her daughter's."""
    if name.words[0] == other.words[0] and is_first_name(name.words[0]):
        return False
    meetings = len(names[name].sentences & names[other].sentences)
    rarer = min(names[name].count, names[other].count)
    return meetings >= max(_FEWEST_MEETINGS, _MEETING_SHARE * rarer)


def _men_among(family: list[Name], names: Mapping[Name, Uses]) -> list[Name]:
    """A bare surname is the man's."""
    men = [name for name in family if _gender(name, names) == "M"]
    return men or [name for name in family if _gender(name, names) != "F"]


def _is_form_of(name: Name, other: Name, names: Mapping[Name, Uses]) -> bool:
    if not set(name.words) <= set(other.words) or _is_by_chance(other, names):
        return False
    if names[name].count >= FEWEST_USES and _is_a_thing([names[name]]):
        return _is_a_thing([names[other]])  # Orléans is not the duc d'Orléans
    if name.words[0] != other.words[0] and _is_a_relative(other, name, names):
        return False
    if name.title:
        is_full_name = not other.title and name.gender == _gender(other, names)
        return name.title == other.title or is_full_name
    return {_gender(name, names), _gender(other, names)} != {"M", "F"}


def _is_a_relative(full: Name, surname: Name, names: Mapping[Name, Uses]) -> bool:
    """One « Lise Roy » does not show that the Lise of every page is its « madame Roy »."""
    by_first_name = names.get(Name(full.words[:1]), Uses()).count
    return by_first_name >= FEWEST_USES and names[full].count < _FULL_SHARE * names[surname].count


def _is_by_chance(name: Name, names: Mapping[Name, Uses]) -> bool:
    """Two people's names can stand side by side, as in « parler à Luc de Rose »."""
    if name.title or not name.words[1:] or names[name].count > 1:
        return False
    is_full_name = is_first_name(name.words[0]) and not is_first_name(name.words[-1])
    return not is_full_name or bool(names[name].like_a_thing)


def _gender(name: Name, names: Mapping[Name, Uses]) -> str:
    """By its title or its first name, or else by the pronouns that follow it."""
    pronouns = names[name].pronouns
    if name.words[1:]:
        pronouns = pronouns + names.get(Name(name.words[:1]), Uses()).pronouns
    gender, count = max(pronouns.items(), key=lambda item: item[1], default=("", 0))
    is_clear = count > 1 and count >= _CLEAR_MAJORITY * pronouns.total()
    return name.likely_gender or (gender if is_clear else "")


def _is_a_character(group: list[Uses]) -> bool:
    return _count(group) >= FEWEST_USES and not _is_a_thing(group)


def _is_a_thing(group: list[Uses]) -> bool:
    return sum(uses.like_a_thing for uses in group) >= _MOST_LIKE_A_THING * _count(group)


def _count(group: list[Uses]) -> int:
    return sum(uses.count for uses in group)


def _rows(group: list[Uses]) -> list[ProposedRow]:
    rows = (row for uses in group for row in uses.rows.values())
    return sorted(rows, key=lambda row: -row.count)
