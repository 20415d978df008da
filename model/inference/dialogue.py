"""Who speaks each turn of a story's dialogue, and so whom its « je » and « vous » mean."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from glozz_io.document import NOMINAL
from model.inference.speaker_chains import FAMILIAR, ONESELF, POLITE
from model.inputs.view import View
from model.syntax.labels import Role, Tag
from model.syntax.phrases import Phrase

TAGGED, INTRODUCED, ALTERNATING = 2.0, 1.0, 0.5
"""What each kind of evidence adds to a mention's links, whose probabilities add up to 1."""
_BEFORE_A_TAG = frozenset([",", "!", "?", "...", '"'])
_CLITICS = frozenset("s' se lui leur me m'".split())
_NOT_FINITE = "ant", "er", "ez", "é", "ée"
_LONGEST_INTRODUCTION = 40
_WORDS_BETWEEN_TURNS = 2


class Attribution(NamedTuple):
    """A pronoun probably means the same person as another mention, which may come after it."""

    pronoun: int
    person: int
    weight: float


@dataclass
class _Turn:
    """The positions of its mentions."""

    speaker: int | None = None
    weight: float = INTRODUCED
    oneself: list[int] = field(default_factory=list)
    hearer: list[int] = field(default_factory=list)


def attributions(
    view: View, tags: Sequence[Tag], phrases: Sequence[Phrase]
) -> Iterator[Attribution]:
    turns = _turns(view, tags, phrases)
    if not turns:
        return
    replies = _replies(view)
    for rank, turn in turns.items():
        answered = turns.get(rank - 1, _Turn()).speaker if rank in replies else None
        speaker, weight = turn.speaker, turn.weight
        if speaker is None and {rank, rank - 1} <= replies:
            speaker, weight = turns.get(rank - 2, _Turn()).speaker, ALTERNATING
        if speaker is not None:
            yield from (Attribution(pronoun, speaker, weight) for pronoun in turn.oneself)
        if answered is not None:
            yield from (Attribution(pronoun, answered, ALTERNATING) for pronoun in turn.hearer)


def speaker_ties(
    found: Sequence[Attribution], bearers: Mapping[int, str]
) -> Iterator[tuple[int, tuple[int, float]]]:
    """Each pronoun with an antecedent. A name that comes later acts through its last bearer."""
    places: defaultdict[str, list[int]] = defaultdict(list)
    for position, character in bearers.items() if found else ():
        places[character].append(position)
    for pronoun, person, weight in found:
        if person < pronoun:
            yield pronoun, (person, weight)
        elif person in bearers and (count := bisect_left(places[bearers[person]], pronoun)):
            yield pronoun, (places[bearers[person]][count - 1], weight)


def _turns(view: View, tags: Sequence[Tag], phrases: Sequence[Phrase]) -> dict[int, _Turn]:
    """By their ranks in the view."""
    turns: dict[int, _Turn] = {}
    subject = None
    for position, phrase in enumerate(phrases):
        if rank := _tagged_speech(view, tags, phrase):
            turn = turns.setdefault(rank, _Turn())
            if turn.weight != TAGGED:
                turn.speaker, turn.weight = position, TAGGED
        if rank := view.speeches[phrase.words[0]]:
            if rank not in turns:
                is_introduced = subject is not None and _introduces(view, phrases[subject], rank)
                turns[rank] = _Turn(subject if is_introduced else None)
            if phrase.category not in NOMINAL and phrase.form in ONESELF:
                turns[rank].oneself.append(position)
            elif phrase.category not in NOMINAL and phrase.form in FAMILIAR | POLITE:
                turns[rank].hearer.append(position)
        if phrase.role is Role.SUBJECT and phrase.form not in ("qui", "on"):
            subject = position
    return turns


def _tagged_speech(view: View, tags: Sequence[Tag], phrase: Phrase) -> int:
    """The speech whose speaker it is, as in « , dit Rose » or « ! s'écria-t-il ». Or else 0."""
    words, (first, last) = view.words, phrase.words
    is_third_person = phrase.category in NOMINAL or phrase.form in ("il", "elle")
    if first < 3 or not is_third_person or not (phrase.role is Role.SUBJECT or phrase.name):
        return 0
    verb = first - 1 - (words[first - 1].strip("-") == "t" or words[first - 1].endswith("ment"))
    if tags[verb] is not Tag.VERB or not words[verb].islower() or words[verb].endswith(_NOT_FINITE):
        return 0
    mark = verb - 1 - (words[verb - 1] in _CLITICS)
    is_question = words[last + 1 : last + 2] == ["?"]
    if mark < 1 or words[mark] not in _BEFORE_A_TAG or is_question:
        return 0
    return view.speeches[mark] or view.speeches[mark - 1]


def _introduces(view: View, subject: Phrase, rank: int) -> bool:
    """As « Rose » does in « Rose se leva et dit : »."""
    for word in range(subject.head + 1, min(len(view), subject.head + _LONGEST_INTRODUCTION)):
        if view.speeches[word] == rank:
            is_one_sentence = view.sentences[word - 1] == view.sentences[subject.head]
            return is_one_sentence and view.words[word - 1] == ":"
    return False


def _replies(view: View) -> set[int]:
    """The turns that follow the one before with no narration between."""
    replies, latest = set(), (0, 0)
    for word, rank in enumerate(view.speeches):
        if rank:
            if rank == latest[0] + 1 > 1 and word - latest[1] <= _WORDS_BETWEEN_TURNS:
                replies.add(rank)
            latest = rank, word
    return replies
