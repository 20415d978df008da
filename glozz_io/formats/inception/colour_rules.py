"""The rules by which INCEpTION colours a mention. Each matches the whole label on screen."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from string import ascii_lowercase

from glozz_io.cast.rows import joined
from glozz_io.chains.labels import chain_labels
from glozz_io.document import Document
from glozz_io.formats.inception.layers import DOUBT_MARK
from glozz_io.pages.colours import PALETTE, chain_colours, character_colour

DOUBT_COLOUR, UNLABELLED_COLOUR = "#9b1111", "#ffffff"
LONGEST_EXCEPTIONS = 40_000
"""In characters. INCEpTION keeps a layer's settings in a column of 64,000."""
Rule = tuple[str, str]
"""A regular expression, and a colour. The first rule that matches decides."""


def mention_rules(documents: Sequence[Document]) -> list[Rule]:
    doubt = rf"(.*\|)? *{re.escape(DOUBT_MARK)}", DOUBT_COLOUR
    return [doubt, ("", UNLABELLED_COLOUR), *_exceptions(documents), *_by_number(), *_by_initial()]


def _by_number() -> list[Rule]:
    """A label's number is a place in the text. Modulo fifty, it picks the colour."""
    rules = []
    for number, colour in enumerate(PALETTE):
        tens, units = divmod(number, 10)
        before = f".*[{tens}{tens + 5}]" if tens else "(.*[^1-46-9])?"
        rules.append((f"{before}{units}", colour))
    return rules


def _by_initial() -> list[Rule]:
    return [(f"(?i){letter}.*", PALETTE[n]) for n, letter in enumerate(ascii_lowercase)]


def _exceptions(documents: Sequence[Document]) -> list[Rule]:
    """Characters, and known chains whose number would give them a neighbour's colour."""
    changed: list[tuple[float, str, str]] = [
        (math.inf, row.character, character_colour(row.number))
        for row in joined(row for document in documents for row in document.cast)
        if row.character and row.character.isprintable()
    ]
    for document in documents:
        by_mention = chain_labels(document)
        labels = [by_mention[chain[0]] for chain in document.chains]
        numbers = {n: re.search(r"[0-9]{1,2}$", label) for n, label in enumerate(labels)}
        usual = {n: PALETTE[int(found[0]) % len(PALETTE)] for n, found in numbers.items() if found}
        changed += [
            (len(document.chains[n]), labels[n], colour)
            for n, colour in chain_colours(document, usual).items()
            if colour != usual.get(n) and labels[n].isprintable()
        ]
    patterns: defaultdict[str, list[str]] = defaultdict(list)
    seen, room = set(), LONGEST_EXCEPTIONS
    for _, label, colour in sorted(changed, reverse=True):
        pattern = re.escape(label).replace("\\ ", " ").replace("\\#", "#")
        if label not in seen and (room := room - len(ascii(pattern))) > 0:
            seen.add(label)
            patterns[colour].append(pattern)
    return [("|".join(listed), colour) for colour, listed in patterns.items()]
