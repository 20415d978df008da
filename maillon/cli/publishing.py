"""What `maillon names` and `maillon publish` read, and what they print."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from glozz_io import MaillonError
from glozz_io.disk.guard import Guard
from glozz_io.disk.source import Source
from glozz_io.files.writing import Destination, Output
from glozz_io.formats.omissions import summary
from glozz_io.formats.tables.csv_files import csv_bytes
from glozz_io.formats.tei.elements import Description
from glozz_io.text.plurals import counted
from maillon.batch.inputs import Batch, say
from maillon.publishing.name_list import COLUMNS, name_rows, names_in
from maillon.publishing.name_table import read_names
from maillon.publishing.publication import publish
from maillon.publishing.readme import CHECKSUMS, README
from maillon.publishing.search import Search

_CAVEAT = (
    "A list of names can miss some: a name in lower case, a nickname, or what gives a person away "
    "without naming them, such as a job or an address. Read the texts before you hand them out."
)


def list_names(batch: Batch, output: Output, use_model: bool) -> None:
    assert output.path is not None
    guard = Guard(batch.inputs.protected, output.overwrite)
    guard.check(output.path)
    rows = name_rows(batch.distinct_documents(), partial(names_in, use_model=use_model))
    if not batch.file_of:
        raise MaillonError(f"{output.path}: not written, since no document could be read.")
    guard.write({output.path: csv_bytes(COLUMNS, rows)})
    say(f"{output.path}: {counted(len(rows), 'name')}. Give a replacement to each that must go.")
    say(_CAVEAT)


def publish_corpus(
    batch: Batch, output: Output, table: Path | None, about: Description, with_free_text: bool
) -> None:
    destination = Destination(output, batch.inputs.protected)
    names = read_names(Source.open(table, batch.options)) if table else {}
    documents = list(batch.distinct_documents())
    if batch.failures or not documents:
        raise MaillonError(f"{output.path}: not written, since not every input could be read.")
    done = publish(documents, destination, names, about, with_free_text)
    say(f"{output.path}: {counted(len(documents), 'document')}, with {README} and {CHECKSUMS}.")
    say(done.work_state)
    if done.fused_mentions:
        fused = counted(done.fused_mentions, "mention")
        say(f"warning: left out {fused} that a replacement put on the very words of another")
    if destination.losses:
        say(f"note: left out of {destination.name}: {summary(destination.losses)}")
    if features := ", ".join(done.features_left_out):
        say(f"note: free text is not published without --free-text: {features}")
    if variables := ", ".join(dict.fromkeys(name for d in documents for name in d.metadata)):
        say(f"note: the documents' metadata can name people, and is not published: {variables}")
    if not (about.authors and about.licence):
        say(f"note: for {README} to be whole, give --title, --author and --licence")
    if contacts := ", ".join(done.contacts):
        say(f"warning: no row replaces these addresses and telephone numbers: {contacts}")
    for line in (*_places(done.search), *_counts(names, done.search)):
        say(line)


def _places(search: Search) -> Iterator[str]:
    for (written, name), places in sorted(search.places_left.items()):
        yield f'"{written}" was taken for an ordinary word, and not for {name}. Check it:'
        yield from (f"  {place}" for place in places)
    if search.unsure_elisions:
        yield "The word before may not fit the new name. To change it, give both words one row:"
        yield from (f"  {place}" for place in search.unsure_elisions)


def _counts(names: dict[str, str], search: Search) -> Iterator[str]:
    to_go = [name for name, replacement in names.items() if name != replacement]
    if not to_go:
        yield 'warning: no name was replaced. "maillon names" lists them, for --names.'
        return
    for name, replacement in names.items():
        if name == replacement:
            yield f"  {name}: {search.left[name]:,} kept"
        else:
            left = f", {counted(search.left[name], 'ordinary word')} left" * bool(search.left[name])
            yield f"  {name} → {replacement}: {search.replaced[name]:,} replaced{left}"
    if unseen := [name for name in to_go if not search.replaced[name]]:
        yield f"warning: replaced nowhere, so check their spelling: {', '.join(unseen)}"
    yield f"All that was published was searched for the {counted(len(to_go), 'name')} to replace."
    yield _CAVEAT
