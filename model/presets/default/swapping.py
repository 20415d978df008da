"""New sentences for the detector, made by swapping mentions that begin with the same word."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from glozz_io.document import span_order
from model.heads.head import Target
from model.inputs.view import View, WordSpan
from model.training.examples import Example

SWAPPED_SHARE = 0.7
LONGEST_PHRASE = 12


@dataclass(frozen=True)
class Phrase:
    """A mention's words, which can take the place of another's."""

    words: list[str]
    mentions: list[WordSpan]
    """Itself and those inside it, counted from its first word."""


def phrases_by_first_word(examples: Iterable[Example]) -> dict[str, list[Phrase]]:
    phrases: dict[str, list[Phrase]] = {}
    for example in examples:
        spans = sorted(target.words for target in example.targets)
        for first, last in spans:
            if 0 < last - first < LONGEST_PHRASE and all(example.worked[first : last + 1]):
                begun = spans[bisect_left(spans, (first,)) : bisect_left(spans, (last + 1,))]
                inside = [(a - first, b - first) for a, b in begun if b <= last]
                words = example.view.words[first : last + 1]
                phrases.setdefault(words[0].lower(), []).append(Phrase(words, inside))
    return phrases


def swap_mentions(example: Example, phrases: dict[str, list[Phrase]], random: Random) -> Example:
    """The result teaches where mentions are, and nothing of their chains or labels."""
    view, spans = example.view, [target.words for target in example.targets]
    furthest = dict(sorted(spans))  # from a first word, the last of its longest mention
    words: list[str] = []
    origins: list[int] = []
    mentions: set[WordSpan] = set()
    openings: dict[int, int] = {}
    closings: dict[int, int] = {}
    position = 0
    while position < len(view):
        word, start, last = view.words[position], len(words), furthest.get(position, position)
        if last > position and word.lower() in phrases and random.random() < SWAPPED_SHARE:
            phrase = random.choice(phrases[word.lower()])
            words += [word, *phrase.words[1:]]
            mentions |= {(start + a, start + b) for a, b in phrase.mentions}
        else:
            words.append(word)
            openings[position], last = start, position
        origins += [position] * (len(words) - start)
        closings[last], position = len(words) - 1, last + 1
    mentions |= {(openings[a], closings[b]) for a, b in spans if a in openings and b in closings}
    columns = (view.starts, view.ends, view.utterances, view.speakers, view.speeches)
    return Example(
        View(words, *([column[n] for n in origins] for column in columns)),
        [Target(span, None, {}) for span in sorted(mentions, key=span_order)],
        [example.worked[n] for n in origins],
    )
