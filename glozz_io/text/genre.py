"""Telling a transcript of speech from a written text.

Speakers or times settle it, except in a play. Otherwise, a text is speech if it has next to no
punctuation, or if it is full of the words that people say and do not write.
"""

from __future__ import annotations

import re

from glozz_io.document import Document, Utterance
from glozz_io.text.boilerplate import body_of
from glozz_io.text.segmentation import utterances_of
from glozz_io.text.tokeniser import normalise
from glozz_io.text.whole_words import mended
from glozz_io.text.wrapping import is_punctuated

_SAMPLE_CHARACTERS = 30_000
_WORD = re.compile(r"\w+")
_FILLERS = re.compile(r"\b(?:euh|heu|e(?= )|hein|ben|bah|ouais|hm+|hum|mh+|mm+h?|ok|d'accord)\b")
_SPOKEN_WORDS = re.compile(
    r"\b(?:ça|c'est|oui|voilà|donc|alors|enfin|quoi|bon|bonjour|merci|au revoir|y a|parce que"
    r"|est-ce que?|en fait|du coup|genre|truc)\b"
)
_FILLER_WEIGHT = 3
_SPOKEN_SHARE = 0.04
_FEWEST_SPOKEN = 3
_LONGEST_ANSWER = 100
"""In words. A survey's answers are typed in haste, and should all get one model."""


def is_speech(document: Document) -> bool:
    utterances = document.utterances or utterances_of(document.text)
    turns = sum(bool(u.speaker) or u.start_time is not None for u in utterances)
    if 2 * turns > len(utterances) and not _is_play(document.text, utterances):
        return True
    text = normalise(mended(document.text[slice(*body_of(document.text))][:_SAMPLE_CHARACTERS]))
    words = len(_WORD.findall(text))
    if document.metadata and words < _LONGEST_ANSWER:
        return bool(re.search(r"\beuh\b", text, re.IGNORECASE))
    if not is_punctuated(text):
        return True
    text = text.lower()
    spoken = _FILLER_WEIGHT * len(_FILLERS.findall(text)) + len(_SPOKEN_WORDS.findall(text))
    return spoken >= max(_FEWEST_SPOKEN, _SPOKEN_SHARE * words)


def _is_play(text: str, utterances: list[Utterance]) -> bool:
    """Its speakers stand in the text in capitals, with no colon and no time."""
    ends = [0, *(utterance.end for utterance in utterances)]
    headings = [text[end : u.start].strip() for end, u in zip(ends, utterances, strict=False)]
    named = [heading for heading in headings if heading]
    return bool(named) and all(x[:3].isupper() and not re.search(r"[:\d]", x) for x in named)
