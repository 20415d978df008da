"""Antecedents beyond the scorer's reach, found by their words, so that cost stays linear."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from model.arrays import Integers
from model.inputs.pair_features import NONE, Column

_FURTHEST_SENTENCE = 255
"""Within its reach, a scorer has seen few pairs that lie further apart."""


def distant_antecedents(
    rows: Integers, labelled: Collection[int], reach: int
) -> dict[int, list[int]]:
    """By position: the latest labelled and named mentions out of reach that are worded alike."""
    columns = [Column.CONTENT, Column.HEAD, Column.FIRST_NAME, Column.LAST_NAME]
    wordings = rows[:, columns].tolist()
    latest_labelled: dict[int, int] = {}
    latest_named: dict[int, int] = {}
    found = {}
    for leaving, wording in enumerate(wordings[reach + 1 :]):
        content, head, *names = wordings[leaving]
        keys = [content] if NONE in names else [content, *names]
        if leaving in labelled:
            latest_labelled |= dict.fromkeys([head, *keys], leaving)
        if NONE not in names:
            latest_named |= dict.fromkeys(keys, leaving)
        indexes = latest_labelled, latest_named
        if alike := {index[key] for index in indexes for key in wording if key in index}:
            found[leaving + reach + 1] = sorted(alike)
    return found


def at_edge_of_reach(
    mentions: Integers, antecedents: Integers, reach: int
) -> tuple[Integers, Integers]:
    """The pairs as if each antecedent stood at the edge of reach, where the scorer has learned."""
    mentions, antecedents = mentions.copy(), antecedents.copy()
    antecedents[:, Column.RANK] = edge = mentions[:, Column.RANK] - reach + 1
    for column in (Column.UTTERANCE, Column.SENTENCE):
        nearest = mentions[:, column] - _FURTHEST_SENTENCE
        antecedents[:, column] = np.maximum(antecedents[:, column], nearest)
    is_latest = mentions[:, Column.SAME_HEAD] < edge - 1
    is_latest &= mentions[:, Column.HEAD] == antecedents[:, Column.HEAD]
    mentions[:, Column.SAME_HEAD] = np.where(is_latest, edge, NONE)
    return mentions, antecedents
