"""`--chain-speakers`: the first- and second-person pronouns of a dialogue, by whom they mean."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterator, Sequence

from model.inference.decoding import Links
from model.inputs.prose import NARRATION
from model.inputs.view import View, WordSpan

ONESELF = frozenset("je j' j me m' moi moi-même mon ma mes".split())
FAMILIAR = frozenset("tu te t' toi toi-même ton ta tes".split())
POLITE = frozenset("vous vous-même votre vos".split())
_SEVERAL = frozenset("autres deux trois tous toutes mêmes -mêmes".split())
MINOR_SPEAKER_SHARE = 0.02
"""Whoever says less than this share of the words makes no third party to a dialogue."""
VOTERS = 7
"""A pronoun follows that many earlier ones, so that one labelled otherwise does not divert it."""


def speaker_links(
    view: View, spans: Sequence[WordSpan], passed_over: Collection[int]
) -> dict[int, Links]:
    """By position, links that tie each such pronoun to the earlier ones for the same person."""
    earlier: defaultdict[int, deque[int]] = defaultdict(lambda: deque(maxlen=VOTERS))
    links = {}
    for position, person in persons_meant(view, spans):
        voters = earlier[person]
        links[position] = Links(float(not voters), [(n, 1 / len(voters)) for n in voters])
        if position not in passed_over:
            voters.appendleft(position)
    return links


def persons_meant(view: View, spans: Sequence[WordSpan]) -> Iterator[tuple[int, int]]:
    """The mentions that mean one of the speakers, each with that speaker."""
    addressees = _addressees(view)
    familiarity, openings = Counter[int](), dict[int, int]()
    for word, speaker, utterance, speech in zip(
        view.words, view.speakers, view.utterances, view.speeches, strict=True
    ):
        familiarity[speaker] += (word.lower() in ("tu", "toi")) - (word.lower() == "vous")
        openings.setdefault(utterance, speech)
    for position, (first, last) in enumerate(spans):
        speaker = view.speakers[first]
        is_quoted = view.speeches[first] not in (NARRATION, openings[view.utterances[first]])
        if last > first + 1 or not speaker or is_quoted:
            continue
        form = "".join(view.words[first : last + 1]).lower().removeprefix("-")
        if form in ONESELF:
            yield position, speaker
        elif speaker in addressees and (
            form in FAMILIAR
            # From someone who says "tu", "vous" means more than one person.
            or (form in POLITE and familiarity[speaker] <= 0 and not _is_plural_address(view, last))
        ):
            yield position, addressees[speaker]


def _addressees(view: View) -> dict[int, int]:
    """In a dialogue of two, whom each one speaks to."""
    said = Counter(filter(None, view.speakers)).most_common()
    if len(said) < 2 or any(words >= MINOR_SPEAKER_SHARE * len(view) for _, words in said[2:]):
        return {}
    (one, _), (other, _) = said[:2]
    return {one: other, other: one}


def _is_plural_address(view: View, position: int) -> bool:
    word, *following = (word.lower() for word in view.words[position : position + 3])
    if following[:1] in (["les"], ["êtes"]):
        following = following[1:]
    return word.endswith("vous") and bool(following) and following[0] in _SEVERAL
