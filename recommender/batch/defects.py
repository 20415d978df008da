"""`maillon check`: listing what is wrong with a corpus."""

from __future__ import annotations

from pathlib import Path

from glozz_io import Diagnostic, MaillonError
from glozz_io.toolkit import Options
from recommender.batch.inputs import Batch, say


def list_defects(paths: list[Path], options: Options) -> int:
    """Prints each defect, and returns how many there are."""
    defects = []

    def report(found: Diagnostic | MaillonError) -> None:
        if isinstance(found, Diagnostic) and not found.is_defect:
            say(f"note: {found}")
        else:
            defects.append(found)
            print(found)

    documents = sum(1 for _ in Batch(paths, options, report, report).documents())
    say(f"Documents read: {documents}. Defects: {len(defects)}.")
    return len(defects)
