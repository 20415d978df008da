"""`maillon publish`: the files are made in memory and searched for names, and only then written."""

from __future__ import annotations

import hashlib
import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from urllib.parse import unquote

from glozz_io import Document, FormatError, MaillonError, UsageError
from glozz_io.disk.guard import LEDGER, Guard
from glozz_io.disk.source import Source
from glozz_io.files.document_ids import assign_ids
from glozz_io.files.writing import Destination, Output
from glozz_io.formats.omissions import summary
from glozz_io.formats.tei import p5
from glozz_io.formats.tei.elements import Description
from glozz_io.scheme.declaration import shipped_scheme, to_toml
from glozz_io.scheme.usage import scheme_of
from glozz_io.text.plurals import counted
from maillon.batch.inputs import Batch, say
from maillon.publishing.name_list import CAVEAT
from maillon.publishing.pseudonyms import pseudonymised
from maillon.publishing.readme import CHECKSUMS, SCHEME_FILE, readme
from maillon.publishing.replacements import Replacements

_README = "README.md"


def publish(batch: Batch, output: Output, table: Path | None, about: Description) -> None:
    destination = Destination(output, batch.inputs.protected)
    if not (output.path and destination.is_folder):
        raise UsageError(f"{output.path}: a published corpus is a folder. Give -o one.")
    names = Replacements.read(Source.open(table, batch.options)) if table else Replacements({})
    originals = list(batch.distinct_documents())
    if batch.failures or not originals:
        raise MaillonError(f"{output.path}: not written, since not every input could be read.")
    documents = [pseudonymised(document, names) for document in originals]
    assign_ids(documents, Path())
    about = replace(about, title=names.of_value(about.title or output.path.resolve().name))
    files: dict[str, bytes] = {}
    for document in documents:
        if destination.name == "tei-p5":
            document.source = {p5.CORPUS: asdict(about)}
        own = destination.files_of(document)
        _refuse_names(names, document, own, destination)
        files |= own
    scheme = scheme_of(documents)
    files[_README] = readme(about, documents, scheme, destination.name, bool(names.table)).encode()
    files[SCHEME_FILE] = to_toml(scheme).encode()
    sums = (f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in sorted(files))
    files[CHECKSUMS] = "".join(sums).encode()
    outdated = _outdated(output.path, files, batch)
    destination.guard.write({output.path / name: content for name, content in files.items()})
    for path in outdated:
        path.unlink()
    say(f"{output.path}: {counted(len(documents), 'document')}, with {_README} and {CHECKSUMS}.")
    if destination.losses:
        say(f"note: left out of {destination.name}: {summary(destination.losses)}")
    if not (about.authors and about.licence):
        say(f"note: for {_README} to be whole, give --title, --author and --licence")
    for line in _remarks(names, originals, documents):
        say(line)


def _refuse_names(
    names: Replacements, document: Document, files: dict[str, bytes], destination: Destination
) -> None:
    """A format may have a word of its own, such as "text" or "person", that is somebody's name."""
    hits = [(document.id, hit.name) for hit in names.hits(document.text, is_prose=True)]
    hits += [(file, name) for file, data in files.items() for name in _names_in(file, data, names)]
    if hits:
        blank = Destination(Output(destination.path, destination.name)).files_of(_blanked(document))
        usual = {name for file, data in blank.items() for name in _names_in("", data, names)}
        for file, name in hits:
            if name not in usual or file == document.id:
                raise FormatError(
                    f'{file}: would still hold "{name}", so nothing was written. If it is cut by '
                    "the end of a line, give each of its words a row in the table of names. If it "
                    "is a type or a feature's name, rename that."
                )


def _names_in(file: str, content: bytes, names: Replacements) -> set[str]:
    text = unquote(html.unescape(f"{file} {content.decode(errors='replace')}"))
    return {hit.name for hit in names.hits(text, is_prose=True) if hit.name[2:]}


def _blanked(document: Document) -> Document:
    """With the same markup, and no word of its own."""

    def blank(values: dict[str, str]) -> dict[str, str]:
        usual = shipped_scheme().features
        return {k: x for k, x in values.items() if x in usual.get(k, ())}

    return replace(
        document,
        id="x",
        text=re.sub(r"\w", "x", document.text),
        utterances=[replace(u, speaker=u.speaker and "x") for u in document.utterances],
        mentions=[
            replace(m, type=m.type and "N", entity=m.entity and "x", features=blank(m.features))
            for m in document.mentions
        ],
        relations=[replace(link, features={}) for link in document.relations],
        scheme=None,
    )


def _outdated(folder: Path, files: dict[str, bytes], batch: Batch) -> list[Path]:
    """What an earlier run left could hold the names. Anything else would be handed out too."""
    others = [p for p in folder.glob("*") if p.name not in files and p.name != LEDGER]
    guard = Guard(batch.inputs.protected)
    for path in others:
        if not ((folder / CHECKSUMS).is_file() and guard.is_unchanged(path)):
            raise FormatError(
                f"{path}: is no part of the corpus, and would be handed out with it. "
                "Move it, or give -o a new folder."
            )
    return others


def _remarks(
    names: Replacements, originals: list[Document], documents: list[Document]
) -> Iterator[str]:
    if not names.table:
        yield 'warning: no name was replaced. "maillon names" lists them, for --names.'
        return
    seen = Counter(hit.name for d in originals for hit in names.hits(f"{d.id} {d.text}"))
    speakers = {u.speaker.casefold() for d in originals for u in d.utterances if u.speaker}
    if unseen := [
        name for name in names.table if not seen[name] and name.casefold() not in speakers
    ]:
        yield f"warning: in no text, so check their spelling: {', '.join(unseen)}"
    parts = names.with_parts("")
    if left := {hit.name for d in documents for hit in parts.hits(d.text, is_prose=True)}:
        yield f"warning: parts of longer names still stand alone: {', '.join(sorted(left))}"
    yield f"The files were searched for each of the {len(names.table):,} names, and hold none."
    yield CAVEAT
