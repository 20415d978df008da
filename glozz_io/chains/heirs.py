"""Which chain of a corrected document carries on which earlier one."""

from __future__ import annotations

from collections import Counter


def heirs(shared: Counter[tuple[str, int]]) -> dict[str, int]:
    """One to one, from how many mentions each earlier chain shares with each present one."""
    heir_of: dict[str, int] = {}
    taken = set()
    for (earlier, present), _ in shared.most_common():
        if earlier not in heir_of and present not in taken:
            heir_of[earlier] = present
            taken.add(present)
    return heir_of
