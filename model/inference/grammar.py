"""The links that French grammar forbids, and a few that it calls for.

A rule yields pairs of positions among a text's mentions, the earlier first. It reads only the
parse, and never a mention after the later of the two. docs/model-card.md says how seldom the
corpora break each one. A model whose corpus breaks one often does without it.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain

from glozz_io.cast.names import Name
from glozz_io.document import NOMINAL
from model.inference.decoding import Links
from model.inference.dialogue import Attribution, attributions, speaker_ties
from model.inference.speaker_chains import FAMILIAR, ONESELF, POLITE
from model.inputs.view import View
from model.syntax.labels import Role, Tag
from model.syntax.phrases import OBJECTS, Phrase

Pairs = Iterator[tuple[int, int]]
Rule = Callable[[View, Sequence[Phrase]], Pairs]

NEAR_WORDS = 40
RECENT_NAMES = 20
VOTERS, FEWEST_VOTERS = 7, 2
_PERSONS = dict.fromkeys(ONESELF, 1) | dict.fromkeys(FAMILIAR | POLITE, 2)
_NUMBERED = _PERSONS | dict.fromkeys(("nous", "on"), 4)
_OTHER_GENDER = {"il": "F", "elle": "M"}
_OTHERS = frozenset(["autre", "autres"])
_CONTRASTS = [
    "premier,première second,seconde,deuxième troisième quatrième cinquième",
    "aîné,aînée cadet,cadette benjamin,benjamine",
    "gauche droit,droite",
    "petit,petite grand,grande",
    "ancien,ancienne,vieux,vieil,vieille nouveau,nouvel,nouvelle,jeune",
    "blanc,blanche noir,noire rouge bleu,bleue vert,verte jaune gris,grise brun,brune blond,blonde",
    "deux trois quatre cinq six sept huit neuf dix",
]
"""In each line, what is one of these is none of the others."""
_MODIFIERS = {
    word: (number, rank)
    for number, line in enumerate(_CONTRASTS)
    for rank, group in enumerate(line.split())
    for word in group.split(",")
}
"""For each of those words, its line and its group there."""


def subject_and_object(view: View, phrases: Sequence[Phrase]) -> Pairs:
    """« Elle l'a remercié » is of two people, as is « Anne parle avec sa sœur »."""
    for earlier, later in _of_one_verb(phrases):
        one, other = phrases[earlier], phrases[later]
        if not (other.is_predicative or _is_reflexive(view, one, other)):
            yield earlier, later


def persons_in_a_turn(view: View, phrases: Sequence[Phrase]) -> Pairs:
    """In one breath, « je » is not « tu »."""
    latest: dict[tuple[int, int], int] = {}
    for position, person, turn in _speech_persons(view, phrases):
        if (other := latest.get((turn, 3 - person))) is not None:
            yield other, position
        latest[turn, person] = position


def persons_across_turns(view: View, phrases: Sequence[Phrase]) -> Pairs:
    """The « je » of a reply is not the « je » that it answers, nor is its « tu » that « tu »."""
    return _across_turns(view, phrases, swapped=False)


def other_names(view: View, phrases: Sequence[Phrase]) -> Pairs:
    """M. Durand is not M. Dupont, anywhere."""
    for earlier, later, one, other in _recent_names(phrases):
        if one.cannot_be(other):
            yield earlier, later


def names_side_by_side(view: View, phrases: Sequence[Phrase]) -> Pairs:
    """Nobody has two names in a few lines of narration: « Lyon a voté. Lille votera. »"""
    for earlier, later, one, other in _recent_names(phrases):
        first, second = phrases[earlier], phrases[later]
        is_near = second.head - first.head <= NEAR_WORDS
        is_one_voice = view.speeches[first.head] == view.speeches[second.head]
        is_alike = one.gender == other.gender and set(one.words).isdisjoint(other.words)
        is_said_of_it = Role.APPOSITION in (first.role, second.role) or second.role is Role.OTHER
        if is_near and is_one_voice and is_alike and not is_said_of_it:
            yield earlier, later


def contrasts(view: View, phrases: Sequence[Phrase]) -> Pairs:
    """« Un autre soldat » is not the last one, nor is « la voiture bleue » the red one."""
    latest: dict[str, int] = {}
    for position, phrase in enumerate(phrases):
        if phrase.category not in NOMINAL:
            continue
        earlier = latest.get(stem := phrase.stem)
        latest[stem] = position
        if earlier is not None and phrase.modifiers and _contrast(phrases[earlier], phrase):
            yield earlier, position


def own_complement(view: View, phrases: Sequence[Phrase]) -> Pairs:
    """« Le fils du maire » is not the mayor, nor is « sa fille » its possessor."""
    around: list[int] = []
    for position, phrase in enumerate(phrases):
        while around and phrases[around[-1]].words[1] < phrase.words[1]:
            around.pop()
        if around and (phrase.role is Role.NOUN_COMPLEMENT or phrase.category == "possessive"):
            outer = phrases[around[-1]]
            if phrase.governor == outer.root and phrase.head != outer.head:
                yield around[-1], position
        around.append(position)


def reflexives(view: View, phrases: Sequence[Phrase]) -> Pairs:
    """In « elle s'assied », both pronouns are one person."""
    subjects: dict[int, int] = {}
    for position, phrase in enumerate(phrases):
        if phrase.role is Role.SUBJECT:
            subjects[phrase.governor] = position
        elif phrase.form in ("se", "s'") and phrase.governor in subjects:
            yield subjects[phrase.governor], position


def swapped_persons(view: View, phrases: Sequence[Phrase]) -> Pairs:
    """The « tu » of a reply is the « je » that it answers, and the other way round."""
    return _across_turns(view, phrases, swapped=True)


def names_in_apposition(view: View, phrases: Sequence[Phrase]) -> Pairs:
    """After « le ministre, Hugo Ferrand, », « Ferrand » is the minister."""
    taken_up = set()
    for earlier, later, one, other in _recent_names(phrases):
        first, second = phrases[earlier], phrases[later]
        is_apposed = first.category in NOMINAL and first.category != "name"
        # « Les Ferrand » and « Léa Ferrand » are other people.
        is_bare_name = second.category == "name" and not second.modifiers
        is_part = one.can_be(other) and set(other.words) <= set(one.words)
        if is_apposed and is_bare_name and is_part and earlier not in taken_up:
            taken_up.add(earlier)
            yield earlier, later


def frequent_names(view: View, phrases: Sequence[Phrase]) -> Pairs:
    """A name that keeps coming is one character's, so its last bearers vote."""
    bearers: defaultdict[Name, deque[int]] = defaultdict(lambda: deque(maxlen=VOTERS))
    for position, phrase in enumerate(phrases):
        if phrase.name and phrase.category == "name":
            if len(voters := bearers[phrase.name]) >= FEWEST_VOTERS:
                yield from ((voter, position) for voter in voters)
            voters.append(position)


FORBIDDING: list[Rule] = [
    subject_and_object,
    persons_in_a_turn,
    persons_across_turns,
    other_names,
    names_side_by_side,
    contrasts,
    own_complement,
]
TYING: dict[Rule, float] = {
    reflexives: 2.0,
    swapped_persons: 1.0,
    names_in_apposition: 1.0,
    frequent_names: 1.0,
}
"""Each with what it adds to a mention's links, whose own probabilities add up to 1."""


@dataclass
class Constraints:
    """What the rules say of a text's mentions, by position."""

    disjoint: defaultdict[int, list[int]] = field(default_factory=lambda: defaultdict(list))
    """The earlier mentions whose entities it cannot join."""
    ties: defaultdict[int, list[tuple[int, float]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    speakers: list[Attribution] = field(default_factory=list)
    genders: dict[int, str] = field(default_factory=dict)
    """Of the names that show one."""
    pronouns: dict[int, str] = field(default_factory=dict)
    """For each « il » and « elle », the gender of the names that it cannot take up."""

    @classmethod
    def of(
        cls, view: View, tags: Sequence[Tag], phrases: Sequence[Phrase], overruled: Collection[str]
    ) -> Constraints:
        found = cls()
        for position, phrase in enumerate(phrases):
            if phrase.form in _OTHER_GENDER:
                found.pronouns[position] = _OTHER_GENDER[phrase.form]
            elif phrase.gender:
                found.genders[position] = phrase.gender
        if swapped_persons.__name__ not in overruled:  # or else its corpus chains no speaker
            found.speakers = list(attributions(view, tags, phrases))
        for rule in (rule for rule in FORBIDDING if rule.__name__ not in overruled):
            for earlier, later in rule(view, phrases):
                found.disjoint[later].append(earlier)
        for rule in (rule for rule in TYING if rule.__name__ not in overruled):
            tied: defaultdict[int, list[int]] = defaultdict(list)
            for earlier, later in rule(view, phrases):
                tied[later].append(earlier)
            for later, listed in tied.items():
                found.ties[later] += [(earlier, TYING[rule] / len(listed)) for earlier in listed]
        return found

    def added_to(self, links: Sequence[Links], bearers: Mapping[int, str] = {}) -> list[Links]:
        """`bearers` has the character of each mention that the cast knows."""
        result = list(links)
        for position, gender in self.pronouns.items() if self.genders else ():
            link = links[position]
            agreeing = [(n, p) for n, p in link.antecedents if self.genders.get(n) != gender]
            result[position] = Links(link.new, agreeing)
        spoken = ((n, [tie]) for n, tie in speaker_ties(self.speakers, bearers))
        for position, ties in chain(self.ties.items(), spoken):
            result[position] = Links(links[position].new, [*result[position].antecedents, *ties])
        return result


def _of_one_verb(phrases: Sequence[Phrase]) -> Pairs:
    """A subject with each object, and with each oblique that is a noun."""
    arguments: defaultdict[int, list[int]] = defaultdict(list)
    for position, phrase in enumerate(phrases):
        is_oblique = phrase.role is Role.OBLIQUE and phrase.category in NOMINAL
        if phrase.role is Role.SUBJECT or phrase.role in OBJECTS or is_oblique:
            for earlier in arguments[phrase.predicate]:
                other = phrases[earlier]
                if (other.role is Role.SUBJECT) != (phrase.role is Role.SUBJECT):
                    yield earlier, position
            arguments[phrase.predicate].append(position)


def _is_reflexive(view: View, one: Phrase, other: Phrase) -> bool:
    forms = one.form, other.form
    has_same_person = _NUMBERED.get(forms[0], 0) == _NUMBERED.get(forms[1])
    # A verb that stands for its subject does not show here which person that is.
    may_have = "zero-subject" in (one.category, other.category) and not _NUMBERED.keys().isdisjoint(
        forms
    )
    following = (word.lower() for p in (one, other) for word in view.words[p.head : p.head + 2])
    return (
        has_same_person
        or may_have
        or any(
            word in ("se", "s'", "soi") or word.endswith(("même", "mêmes"))
            for word in (*forms, *following)
        )
    )


def _speech_persons(view: View, phrases: Sequence[Phrase]) -> Iterator[tuple[int, int, int]]:
    """Each mention of the speaker or the hearer: its position, 1 or 2, and its turn."""
    turns = view.turns.ranks
    for position, phrase in enumerate(phrases):
        if phrase.form in _PERSONS and phrase.category not in NOMINAL:
            yield position, _PERSONS[phrase.form], turns[phrase.head]


def _across_turns(view: View, phrases: Sequence[Phrase], swapped: bool) -> Pairs:
    latest: dict[tuple[int, int], int] = {}
    for position, person, turn in _speech_persons(view, phrases):
        before = latest.get((turn - 1, 3 - person if swapped else person))
        if before is not None and turn in view.turns.replies and (turn, person) not in latest:
            yield before, position
        latest[turn, person] = position


def _recent_names(phrases: Sequence[Phrase]) -> Iterator[tuple[int, int, Name, Name]]:
    """Each mention that has a name, after the last bearer of each of the latest names."""
    latest: dict[Name, int] = {}
    for position, phrase in enumerate(phrases):
        if name := phrase.name:
            for other, earlier in latest.items():
                if phrases[earlier].words[1] < phrase.words[0]:
                    yield earlier, position, other, name
            if (
                name in latest
                and phrases[latest[name]].words[1] >= phrase.words[1]
                and phrase.category != "name"
            ):
                continue  # in « le maire de Brest, Luc Roy », the whole phrase has the name
            latest.pop(name, None)
            latest[name] = position
            if len(latest) > RECENT_NAMES:
                del latest[next(iter(latest))]


def _contrast(earlier: Phrase, later: Phrase) -> bool:
    if earlier.words[1] >= later.words[0]:
        return False
    if later.modifiers & _OTHERS and not earlier.modifiers & _OTHERS:
        return True
    senses = [
        {_MODIFIERS[word] for word in phrase.modifiers if word in _MODIFIERS}
        for phrase in (earlier, later)
    ]
    lines = {line for line, _ in senses[0]} & {line for line, _ in senses[1]}
    return bool(lines) and senses[0].isdisjoint(senses[1])
