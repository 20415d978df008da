"""`maillon publish`: the corpus is made in memory and searched for names, and only then written."""

from __future__ import annotations

import hashlib
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from glozz_io import Document, FormatError, UsageError
from glozz_io.cast.rows import joined
from glozz_io.disk.guard import LEDGER, Guard
from glozz_io.files.casts import CHARACTER, WORDING
from glozz_io.files.document_ids import assign_ids
from glozz_io.files.writing import Destination, is_json_with_work
from glozz_io.formats.omissions import Aspect
from glozz_io.formats.tables.csv_files import csv_bytes
from glozz_io.formats.tei import p5
from glozz_io.formats.tei.elements import Description
from glozz_io.scheme.declaration import to_toml
from glozz_io.scheme.usage import scheme_of
from maillon.publishing.cast import PublicCast
from maillon.publishing.free_text import without_free_text
from maillon.publishing.pseudonyms import pseudonymised
from maillon.publishing.readme import CAST_FILE, CHECKSUMS, README, SCHEME_FILE, readme, work_state
from maillon.publishing.search import Search
from maillon.publishing.spelling import EMAIL, TELEPHONE


@dataclass
class Publication:
    """What a run did."""

    search: Search
    """With the count of each row of the table of names, and the places to look at."""
    work_state: str
    fused_mentions: int
    """Those that went, since a replacement put them on the words of another."""
    features_left_out: list[str]
    contacts: list[str]
    """The e-mail addresses and telephone numbers that were published as they were."""


def publish(
    originals: list[Document],
    destination: Destination,
    names: dict[str, str],
    about: Description,
    with_free_text: bool = False,
) -> Publication:
    """Raises, and writes nothing, unless every place that may be a listed name is settled."""
    folder = destination.path
    if not (folder and destination.is_folder):
        raise UsageError(f"{folder}: a published corpus is a folder. Give -o one.")
    _refuse_work_folder(folder)
    documents, left_out = (originals, []) if with_free_text else without_free_text(originals)
    search = Search(names, originals)
    cast = PublicCast(documents, search)
    documents = [pseudonymised(document, search, cast) for document in documents]
    assign_ids(documents, Path())
    search.begin(Document(README, ""))
    if about.title:
        about = replace(about, title=search.value("title", about.title))
    else:
        about = replace(about, title=search.identifier(folder.resolve().name, "its title"))
    search.refuse_doubts()
    for document in documents:
        search.refuse_leftovers(document.id, document)
    search.refuse_leftovers(README, about)

    state = work_state(originals, documents)
    files = _files(documents, destination, about)
    if destination.losses.keys() & {Aspect.SUGGESTIONS.value, Aspect.COVERAGE.value}:
        state += f" Files in {destination.name} cannot show what is unfinished or only suggested."
    scheme = scheme_of(documents)
    is_replaced = any(search.replaced.values())
    files[README] = readme(about, documents, state, scheme, destination.name, is_replaced).encode()
    files[SCHEME_FILE] = to_toml(scheme).encode()
    if rows := joined(row for document in documents for row in document.cast):
        if CAST_FILE in map(str.casefold, files):
            raise FormatError(
                f'{folder}: the document "cast" has the name of {CAST_FILE}. Rename it.'
            )
        cells = ({WORDING: row.wording, CHARACTER: row.character} for row in rows)
        files[CAST_FILE] = csv_bytes((WORDING, CHARACTER), cells)
    sums = (f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in sorted(files))
    files[CHECKSUMS] = "".join(sums).encode()
    outdated = _outdated(folder, files, destination.guard)
    destination.guard.write({folder / name: content for name, content in files.items()})
    for path in outdated:
        path.unlink()
    contacts = _contacts(originals) & _contacts(documents)
    fused = sum(len(own.mentions) for own in originals) - sum(len(d.mentions) for d in documents)
    return Publication(search, state, fused, left_out, sorted(contacts))


def _refuse_work_folder(folder: Path) -> None:
    if not (folder / CHECKSUMS).is_file():
        for path in filter(is_json_with_work, sorted(folder.glob("*.json"))):
            raise FormatError(
                f"{folder}: is an annotator's work folder, since {path.name} holds a person's "
                "annotations. Nothing was written. Give -o a new folder."
            )


def _files(
    documents: list[Document], destination: Destination, about: Description
) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for document in documents:
        if destination.name == "tei-p5":
            document.source = {p5.CORPUS: asdict(about)}
        files |= destination.files_of(document)
    return files


def _contacts(documents: list[Document]) -> set[str]:
    texts = "\0".join(document.text for document in documents)
    return {*EMAIL.findall(texts), *TELEPHONE.findall(texts)}


def _outdated(folder: Path, files: dict[str, bytes], guard: Guard) -> list[Path]:
    """What an earlier run left could hold the names. Anything else would be handed out too."""
    others = [p for p in folder.glob("*") if p.name not in files and p.name != LEDGER]
    for path in others:
        if not ((folder / CHECKSUMS).is_file() and guard.is_unchanged(path)):
            raise FormatError(
                f"{path}: is no part of the corpus, and would be handed out with it. "
                "Move it, or give -o a new folder."
            )
    return others
