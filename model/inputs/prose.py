"""Sentences and direct speech, as far as a text's punctuation shows them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

NARRATION = 0
LONGEST_QUOTATION = 1500
"""In words. A quotation mark that is never closed must not turn a whole book into speech."""
USUAL_TURN = 30
"""Where no paragraph ends it, what a dash opened ends with the first sentence past these words."""
SENTENCE_ENDS = frozenset([".", "!", "?", "...", "...."])
DASHES = frozenset(["-", "--", "–", "—", "―"])
_TITLES = frozenset("M MM Mme Mlle Mgr Dr St Ste cf p art".split())
NO_NAMES = frozenset(
    "mm mme mlle mgr dr monsieur madame mademoiselle messieurs je j' tu il elle on nous vous ils "
    "elles moi toi lui eux c' ça cela ceci qui que qu'".split()
)
_SENTENCES_IN_A_PARAGRAPH = 1.5


def sentences(words: Sequence[str], utterances: Sequence[int]) -> list[int]:
    """For each word, the rank of its sentence. An utterance is one or more."""
    ranks, rank = [], -1
    for n, word in enumerate(words):
        if n == 0 or utterances[n] != utterances[n - 1]:
            rank += 1
        elif words[n - 1] in SENTENCE_ENDS and (word[0].isupper() or word in DASHES or word == '"'):
            rank += n < 2 or not _is_abbreviated(words[n - 2])
        ranks.append(rank)
    return ranks


def speeches(words: Sequence[str], typed: Sequence[str], utterances: Sequence[int]) -> list[int]:
    """For each word, the rank from 1 of the quotation or dash's turn that it stands in.

    `typed` has the first character of each word in the text, where « and » still differ.
    """
    ranks = sentences(words, utterances)
    has_paragraphs = bool(words) and ranks[-1] + 1 > _SENTENCES_IN_A_PARAGRAPH * (
        utterances[-1] + 1
    )
    found, count, began, opener = [], 0, 0, ""
    for n, word in enumerate(words):
        starts_sentence = n == 0 or ranks[n] != ranks[n - 1]
        if opener == '"':
            is_over = n - began > LONGEST_QUOTATION
        elif has_paragraphs:
            is_over = utterances[n] != utterances[began] or n - began > 10 * USUAL_TURN
        else:
            is_over = n - began > USUAL_TURN
        if is_over and starts_sentence:
            opener = ""
        if word == '"' and (typed[n] in "»”" or (typed[n] == '"' and opener == '"')):
            opener = ""
        elif word == '"':
            count, began, opener = count + (opener != '"'), n, '"'
        elif word in DASHES and (starts_sentence or words[n - 1] in (":", '"')):
            count += not opener or began < n - 1
            began, opener = n, opener or "-"
        found.append(count if opener else NARRATION)
    return found


class Turns(NamedTuple):
    """Stretches that one voice says. In narration, each sentence is one."""

    ranks: list[int]
    """For each word."""
    replies: set[int]
    """The turns in which another voice answers the turn before."""


def turns(
    words: Sequence[str],
    speakers: Sequence[int],
    speeches: Sequence[int],
    utterances: Sequence[int],
) -> Turns:
    """Without speakers, a turn ends with its line at the latest, since narration may follow."""
    found, rank, before, had_dash = Turns([], set()), -1, (0, NARRATION, -1), False
    ranks = sentences(words, utterances)
    for n, (speaker, speech) in enumerate(zip(speakers, speeches, strict=True)):
        voice = speaker, speech, 0 if speaker else utterances[n] if speech else ranks[n]
        if voice != before:
            rank += 1
            has_dash = words[n] in DASHES and (n == 0 or ranks[n] != ranks[n - 1])
            if (has_dash and had_dash) or (speaker and before[0] not in (0, speaker)):
                found.replies.add(rank)
            had_dash = has_dash
        found.ranks.append(rank)
        before = voice
    return found


def _is_abbreviated(word: str) -> bool:
    return word in _TITLES or (len(word) == 1 and word.isupper())
