"""`maillon cast`."""

from __future__ import annotations

from pathlib import Path

from glozz_io import MaillonError, UsageError
from glozz_io.cast.proposal import FEWEST_USES, propose_cast
from glozz_io.disk.guard import Guard
from glozz_io.files.casts import cast_table
from glozz_io.text.plurals import counted
from maillon.batch.inputs import Batch, say


def write_cast(batch: Batch, path: Path, overwrite: bool) -> None:
    if path.suffix.lower() != ".csv":
        raise UsageError(f"{path}: a cast is a CSV file. Give -o a name that ends in .csv.")
    guard = Guard(batch.inputs.protected, overwrite)
    guard.check(path)
    rows = propose_cast(batch.distinct_documents(), batch.options.cast)
    if not batch.file_of:
        raise MaillonError(f"{path}: not written, since no document could be read.")
    guard.write({path: cast_table(rows)})
    characters = counted(len({row.character for row in rows} - {""}), "character")
    say(f"{path}: {characters}, under {counted(len(rows), 'wording')}.")
    if not rows:
        say(f"No person's name comes {FEWEST_USES} times with a capital. Add your own rows.")
    say("Give one character to the wordings of one person, then use the table with --cast.")
