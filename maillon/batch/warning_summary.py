"""One line for each kind of warning, since a corpus can have thousands of one."""

from __future__ import annotations

import re
from collections.abc import Iterator

from glozz_io import Diagnostic
from glozz_io.text.plurals import counted

_PARTICULARS = re.compile(r'"[^"]*"|\S*[0-9/]\S*|\S+\.\w+')


def first_of_each_kind(found: list[Diagnostic]) -> list[Diagnostic]:
    by_kind = {_PARTICULARS.sub("", own.message): own for own in reversed(found)}
    return list(reversed(by_kind.values()))


class WarningSummary:
    """Warnings are of one kind if they differ only in their names and numbers."""

    def __init__(self, remedy: str = "; maillon check lists them") -> None:
        self._remedy = remedy
        self._kinds: dict[str, list[Diagnostic]] = {}

    def add(self, warning: Diagnostic) -> None:
        self._kinds.setdefault(_PARTICULARS.sub("", warning.message), []).append(warning)

    def lines(self) -> Iterator[str]:
        for found in self._kinds.values():
            files = counted(len({warning.file for warning in found}), "file")
            more = f" ({len(found):,} of this kind, in {files}{self._remedy})"
            yield f"warning: {found[0]}{more if found[1:] else ''}"
