"""Carrying work onto a text in which one word in twenty is misspelt, added or removed."""

from __future__ import annotations

import random
import sys
import time
from collections import Counter
from dataclasses import replace
from statistics import median

from common import end_to_end, read

from glozz_io import Document
from glozz_io.editing.transfer import carry_work
from glozz_io.text.segmentation import segmented, trim
from glozz_io.text.text_change import Replacement, TextChange

SHARE = 1 / 20
SEEDS = 1, 2, 3
LETTERS = "abcdefghijlmnopqrstuvéè"


def misspelt(word: str, chance: random.Random) -> str:
    at = chance.randrange(len(word))
    before, after, letter = word[:at], word[at + 1 :], chance.choice(LETTERS)
    swapped = before + after[:1] + word[at] + after[1:]
    slips = [before + letter + after, before + letter + word[at:], before + after, swapped]
    return chance.choice([slip for slip in slips if slip not in ("", word)])


def slips_in(document: Document, chance: random.Random) -> TextChange:
    """An added word is one of the document's own, so it can be mistaken for its neighbour."""
    text = document.text
    words = [token for token in document.tokens if text[slice(*token)].isalpha()]
    count = round(SHARE * len(document.tokens))
    slips = []
    for start, end in chance.sample(words, min(count, len(words))):
        added = f"{text[slice(*chance.choice(words))]} "
        kinds = (
            (start, end, misspelt(text[start:end], chance)),
            (start, start, added),
            (start, end, ""),
        )
        slips.append(Replacement(*chance.choice(kinds)))
    return TextChange(slips)


def corrected(document: Document, change: TextChange) -> Document:
    """As a file that was corrected elsewhere would be read: with no trace of the change."""
    text, turns = change.apply(document.text), []
    for turn in document.utterances:
        start, end = change.carry((turn.start, turn.end))
        start = text.rfind("\n", 0, start) + 1
        if text[start:end].strip():
            turns.append(replace(turn, start=start, end=end))
    return segmented(document.id, text, turns)


def outcomes(document: Document, chance: random.Random) -> Counter[str]:
    change = slips_in(document, chance)
    target = corrected(document, change)
    carried = carry_work(document, target)
    places = {mention.id: mention.spans for mention in carried.document.mentions}
    listed = {item.mention.id for item in carried.disturbed}
    counts: Counter[str] = Counter()
    for mention in document.mentions:
        touching = [slip for span in mention.spans for slip in change.touching(span)]
        words = "remain" if all(slip.words for slip in touching) else "partly gone"
        pieces = (trim(target.text, *change.carry(span)) for span in mention.spans)
        right = [(start, end) for start, end in pieces if start < end]
        found = places.get(mention.id, [])
        fate = "right" if found == right else "misplaced" if found else "not placed"
        told = "listed" if mention.id in listed else "silent"
        counts[f"{words if right else 'gone'}, {fate}, {told}"] += 1
    return counts


def accuracy(documents: list[Document], seed: int) -> None:
    chance = random.Random(seed)
    counts = sum((outcomes(document, chance) for document in documents), Counter[str]())
    remain = sum(count for name, count in counts.items() if name.startswith("remain"))
    right = counts["remain, right, silent"] + counts["remain, right, listed"]
    print(f"Seed {seed}: {right / remain:.2%} of {remain:,} mentions whose words remain are right")
    for name, count in sorted(counts.items()):
        print(f"  {name}: {count}")


def growth(documents: list[Document]) -> None:
    """The worst case too: a text that repeats itself has no run of words to go by."""
    longest = max(documents, key=lambda document: len(document.tokens))
    series = {
        "documents end to end": [longest, end_to_end(documents)],
        "one document, repeated": [longest, end_to_end([longest] * 10)],
    }
    for title, sizes in series.items():
        costs = [seconds_for(document) / len(document.tokens) for document in sizes]
        words = " and ".join(f"{len(document.tokens):,}" for document in sizes)
        print(f"{title}, {words} words: {costs[1] / costs[0]:.2f} times as long for each word")
        print(f"  {1 / costs[1]:,.0f} words a second")


def seconds_for(document: Document) -> float:
    target, times = corrected(document, slips_in(document, random.Random(0))), []
    for _ in range(3):
        start = time.process_time()
        carry_work(document, target)
        times.append(time.process_time() - start)
    return median(times)


if __name__ == "__main__":
    dev = read("ancor-tei/dev")
    for seed in map(int, sys.argv[1:]) if sys.argv[1:] else SEEDS:
        accuracy(dev, seed)
    growth(dev)
