"""Retyping a text the ways that users type theirs, so that the model expects each."""

from __future__ import annotations

from dataclasses import replace
from random import Random

from glozz_io.text.tokeniser import tokenise
from model.inputs.view import View
from model.training.examples import Example

NO_SPEAKERS = 0.4
PUNCTUATED = 0.25
LINES_JOINED = 0.2
FULL_STOPS_IN_PROSE = 0.005
IN_PARAGRAPHS = 0.5
PARAGRAPH_ENDS = (0.0, 0.15, 0.3)
"""Chances that a sentence ends its paragraph. A text gets one of them."""
_PAUSES = frozenset("oui non bon ben alors euh hein enfin voilà donc quoi bonjour merci ah".split())
_OPENERS = frozenset("mais parce puis car donc alors hein enfin".split())


def retype(example: Example, random: Random) -> Example:
    is_prose = example.view.words.count(".") > FULL_STOPS_IN_PROSE * len(example.view)
    return (_retype_prose if is_prose else _retype_speech)(example, random)


def _retype_prose(example: Example, random: Random) -> Example:
    """At random: gather the sentences in paragraphs, and cut "dit-elle" as in raw text."""
    view = example.view
    if random.random() > IN_PARAGRAPHS:
        return example
    words, paragraphs, paragraph = list(view.words), [], -1
    chance = random.choice(PARAGRAPH_ENDS)
    for n, word in enumerate(view.words):
        if n == 0 or view.utterances[n] != view.utterances[n - 1]:
            is_turn = n == 0 or view.speeches[n] != view.speeches[n - 1]
            paragraph += n == 0 or random.random() < (chance**0.2 if is_turn else chance)
        elif word[0] == "-" and len(cut := tokenise(joined := words[n - 1] + word)) == 2:
            words[n - 1 : n + 1] = [joined[start:end] for start, end in cut]
        paragraphs.append(paragraph)
    return replace(example, view=replace(view, words=words, utterances=paragraphs))


def _retype_speech(example: Example, random: Random) -> Example:
    """At random: drop the speakers, add capitals and punctuation, run the lines together."""
    anonymous = random.random() < NO_SPEAKERS
    punctuated = random.random() < PUNCTUATED
    joined = random.random() < LINES_JOINED
    view = example.view
    inside = {word for target in example.targets for word in range(*target.words)}
    retyped = Example(View([], [], [], [], [], []), [], [])
    moved: list[int] = []

    def add(word: str, origin: int) -> None:
        retyped.view.words.append(word)
        retyped.view.starts.append(view.starts[origin])
        retyped.view.ends.append(view.ends[origin])
        retyped.view.utterances.append(0 if joined else view.utterances[origin])
        retyped.view.speakers.append(0 if anonymous or joined else view.speakers[origin])
        retyped.view.speeches.append(view.speeches[origin])
        retyped.worked.append(example.worked[origin])

    for utterance in view.utterance_ranges():
        opening = True
        for position in utterance:
            word = view.words[position]
            moved.append(len(retyped.view))
            add(word[:1].upper() + word[1:] if punctuated and opening else word, position)
            mark = None
            if punctuated and word[-1:].isalnum():
                following = view.words[position + 1] if position + 1 in utterance else None
                mark = _mark(word, following, position in inside, random)
            if mark:
                add(mark, position)
            opening = word == "?" or mark in (".", "!", "...")
    retyped.targets = [
        replace(target, words=(moved[target.words[0]], moved[target.words[1]]))
        for target in example.targets
    ]
    return retyped


def _mark(word: str, following: str | None, in_mention: bool, random: Random) -> str | None:
    if following is None:
        return random.choices([".", "...", "!", ","], [20, 1, 1, 1])[0]
    if not following[:1].isalnum():
        return None
    chance = 0.4 if word in _PAUSES or following in _OPENERS else 0.03
    if in_mention:
        return "," if random.random() < chance / 8 else None
    return random.choices([",", "."], [4, 1])[0] if random.random() < chance else None
