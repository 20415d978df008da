"""Colours for chains, such that those which lie near each other can be told apart."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping
from functools import cache

from glozz_io.cast.casting import character_by_entity
from glozz_io.cast.rows import Cast
from glozz_io.document import Document

# Light enough for black text, never grey, and ordered so that close numbers differ most.
PALETTE = [
    "#" + "".join(2 * digit for digit in colour)
    for colour in (
        "ee6 e88 3c9 e93 7bc e6b beb aaf 8b4 b89 fdb 1a9 1fc c86 fbf 9ef fb7 0b6 f68 0bf be8 eaa "
        "b8f 996 0dc ec5 bad e85 cc9 0ab f8b 6d7 49f a91 1df fbd 4a7 eea 79c fa8 9dc f9f bc6 f66 "
        "bcf 8f9 b95 a8c 2ff 8a8"
    ).split()
]
DISTINCT = 25
"""The distance in CIELAB from which two small boxes clearly differ."""
NEAR_CHARACTERS = 150
LONGEST_APART = 20
"""On a page, that many of the longest chains never share a colour."""
KEPT_FOR_CHARACTERS = 16
"""With a cast, no other chain takes the colour of these first ones, even where they are absent."""


def character_colour(number: int) -> str:
    """From its place in the cast, so that it is the same in every document."""
    return PALETTE[(number - 1) % len(PALETTE)]


def chain_colours(document: Document, preferred: Mapping[int, str] = {}) -> dict[int, str]:
    """By each chain's position in `document.chains`. Characters come first, then the longest.

    A character has its own colour. Another chain keeps its `preferred` one unless that looks like
    a neighbour's. It then takes the one that is furthest from those of its neighbours.
    """
    in_stretch: defaultdict[int, set[str]] = defaultdict(set)
    colours: dict[int, str] = {}
    characters = character_by_entity(document, document.cast) if document.cast else {}
    numbers = Cast(document.cast).numbers
    free = PALETTE[KEPT_FOR_CHARACTERS:] if numbers else PALETTE
    ranked = sorted(document.entities, key=lambda e: (e.id not in characters, -len(e.mentions)))
    for entity in ranked:
        stretches = {mention.start // NEAR_CHARACTERS for mention in entity.mentions}
        near = {c for n in stretches for step in (-1, 0, 1) for c in in_stretch[n + step]}
        if not preferred and len(colours) < LONGEST_APART:
            near |= set(colours.values())
        colour = preferred.get(entity.number, free[len(colours) % len(free)])
        if entity.id in characters:
            colour = character_colour(numbers[characters[entity.id]])
        elif _clearance(colour, near) < DISTINCT:
            colour = max(free, key=lambda candidate: _clearance(candidate, near))
        colours[entity.number] = colour
        for stretch in stretches:
            in_stretch[stretch].add(colour)
    return colours


@cache
def distance(first: str, second: str) -> float:
    return math.dist(cielab(first), cielab(second))


def _clearance(colour: str, others: set[str]) -> float:
    return min((distance(colour, other) for other in others), default=math.inf)


def cielab(colour: str) -> tuple[float, float, float]:
    """From sRGB. The formulas for very dark colours are left out."""
    r, g, b = (((byte / 255 + 0.055) / 1.055) ** 2.4 for byte in bytes.fromhex(colour[1:]))
    x = math.cbrt((0.4124 * r + 0.3576 * g + 0.1805 * b) / 0.9505)
    y = math.cbrt(0.2126 * r + 0.7152 * g + 0.0722 * b)
    z = math.cbrt((0.0193 * r + 0.1192 * g + 0.9505 * b) / 1.089)
    return 116 * y - 16, 500 * (x - y), 200 * (y - z)
