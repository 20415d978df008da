"""The ranges by which lengths and distances are counted."""

from __future__ import annotations

from bisect import bisect_right
from typing import NamedTuple

from glozz_io.messages import _

_LOWEST = (0, 1, 2, 3, 4, 5, 10, 20, 50, 100, 500)


class Bin(NamedTuple):
    """Both of its ends are in it."""

    lowest: int
    highest: int | None

    @classmethod
    def of(cls, number: int) -> Bin:
        after = bisect_right(_LOWEST, number)
        return cls(_LOWEST[after - 1], _LOWEST[after] - 1 if after < len(_LOWEST) else None)

    @property
    def name(self) -> str:
        if self.highest is None:
            return _("{lowest} or more", lowest=self.lowest)
        if self.highest == self.lowest:
            return str(self.lowest)
        return _("{lowest} to {highest}", lowest=self.lowest, highest=self.highest)
