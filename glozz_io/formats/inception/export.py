"""Reading what INCEpTION exports: a project, zipped or not, or the ZIP of one document.

A project has `annotation/<document>/<annotator>.*` and `curation/<document>/`, in its secondary
format, and their states in `exportedproject*.json`. Of each document, Maillon takes the chosen
annotator's version, else the finished curation, else what its annotators finished, provided that
they agree.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce
from pathlib import PurePosixPath

import msgspec

from glozz_io.disk.archive import ZIP_SIGNATURE, Archive
from glozz_io.disk.source import Source
from glozz_io.document import Document
from glozz_io.editing.authorship import has_suggestions
from glozz_io.formats.inception import example
from glozz_io.formats.inception.reader import CURATOR, document_of, parse_cas
from glozz_io.messages import N_
from glozz_io.text.coverage import all_words, guessed_ranges, stopping_point, worked_words

SETTINGS_FILE = "exportedproject*.json"
_CAS_FORMATS = (".xmi", ".tsv", ".json")
_READABLE = (*_CAS_FORMATS, ".conll", ".conllu", ".zip")
_UNANNOTATED = "INITIAL_CAS"
_EXPORT_AGAIN = N_(
    'In INCEpTION, open Settings > Export, choose "UIMA CAS XMI (XML 1.0)" as the secondary '
    "format, and export again."
)
ReadOther = Callable[[Source], list[Document]]
"""Reads a version whose format is no CAS."""


class _ListedDocument(msgspec.Struct):
    """A document's own state, or with `user`, that of one annotator's version."""

    name: str
    user: str | None = None
    state: str | None = None


class _Settings(msgspec.Struct):
    """The part of the project's settings that says who has finished what."""

    source_documents: list[_ListedDocument] = []
    annotation_documents: list[_ListedDocument] = []


@dataclass(frozen=True)
class Copy:
    """One annotator's version of a document, or its curation."""

    document: str
    annotator: str
    is_finished: bool
    path: PurePosixPath


def is_export(paths: Iterable[PurePosixPath]) -> bool:
    """Whether a ZIP with these entries came out of INCEpTION, and not out of `maillon project`."""
    return any(
        path.name.lower() == "typesystem.xml"
        or _folder(path).startswith(("annotation", "curation"))
        for path in paths
    )


def read_export(source: Source, read_other: ReadOther) -> list[Document]:
    archive = Archive(source)
    if any(_is_version(path) for path in archive.paths):
        return ProjectExport(archive, read_other).chosen_documents()
    if any(path.suffix == ".ser" for path in archive.paths):
        others = {p.suffix for p in archive.paths if _folder(p) in ("annotation", "curation")}
        held = f"{', '.join(sorted(others))} files" if others else ".ser files"
        raise source.error(
            None,
            N_(
                "holds its annotations only as {held}, which Maillon cannot read. {export_again}",
                held=held,
                export_again=_EXPORT_AGAIN,
            ),
        )
    return _loose_documents(archive)


class ProjectExport:
    """The versions that a project's export holds. Each is read only when it is asked for."""

    def __init__(self, archive: Archive, read_other: ReadOther) -> None:
        self.archive, self.source, self._read_other = archive, archive.source, read_other
        self._sources = {path.name: path for path in archive.paths if path.parent.name == "source"}
        states = _states(archive)
        self.versions: dict[str, list[Copy]] = {
            name: [] for name, _ in sorted(states) if name != example.FILE_NAME
        }
        """By document. One that nobody has opened has none."""
        for path in sorted(filter(_is_version, archive.paths)):
            name, annotator = path.parent.name, self._annotator(path, states)
            if annotator == CURATOR:
                state = states.get((name, ""), "").removeprefix("CURATION_")
            else:
                state = states.get((name, annotator), "")
            if (
                annotator != _UNANNOTATED
                and state not in ("NEW", "IGNORE")
                and name != example.FILE_NAME
            ):
                version = Copy(name, annotator, state == "FINISHED", path)
                self.versions.setdefault(name, []).append(version)

    @property
    def annotators(self) -> list[str]:
        found = {version.annotator for listed in self.versions.values() for version in listed}
        return sorted(found - {CURATOR})

    def read(self, version: Copy) -> list[Document]:
        source = self._unzipped(version.path)
        if source.suffix in _CAS_FORMATS:
            imported = self._sources.get(version.document)
            is_ours = imported and imported.suffix == ".xmi"
            before = parse_cas(self.archive.open(imported)) if imported and is_ours else None
            documents = [document_of(parse_cas(source), source, before, version.is_finished)]
        else:
            documents = self._read_other(source)
        for document in documents:
            document.id = PurePosixPath(version.document).stem
            document.annotator = version.annotator
            if has_suggestions(document):
                continue
            if not version.is_finished and document.annotated.ranges is None:
                document.annotated.ranges = guessed_ranges(document)
            elif version.is_finished and worked_words(document) in (0, all_words(document)):
                # Where it could be taken for unfinished, say in so many words that it is not.
                whole = [(0, len(document.text))]
                document.annotated.ranges = None if stopping_point(document) is None else whole
        return documents

    def chosen_documents(self) -> list[Document]:
        asked, known = self.source.options.annotator, ", ".join(self.annotators) or "nobody"
        if self.source.options.every_annotator and not asked:
            versions = (v for listed in self.versions.values() for v in listed)
            wanted = (v for v in versions if v.annotator != CURATOR or v.is_finished)
            return [document for version in wanted for document in self.read(version)]
        chosen = [
            document
            for name, versions in self.versions.items()
            for document in (
                self._of(asked, name, versions) if asked else self._best(name, versions)
            )
        ]
        if chosen:
            return chosen
        if asked:
            message = N_(
                'holds no work of "{asked}". Give --annotator one of these: {known}.',
                asked=asked,
                known=known,
            )
        else:
            message = N_(
                "no document is curated or finished. Finish some in INCEpTION and export "
                "again, or take unfinished work with --annotator. It holds work of {known}.",
                known=known,
            )
        raise self.source.error(None, message)

    def _of(self, annotator: str, name: str, versions: list[Copy]) -> list[Document]:
        for version in versions:
            if version.annotator == annotator:
                if not version.is_finished:
                    self.source.note(
                        N_(
                            "{name}: {annotator} has not finished it",
                            name=name,
                            annotator=annotator,
                        )
                    )
                return self.read(version)
        if annotator in self.annotators:
            self.source.note(
                N_(
                    "{name}: left out, since {annotator} has not worked on it",
                    name=name,
                    annotator=annotator,
                )
            )
        return []

    def _best(self, name: str, versions: list[Copy]) -> list[Document]:
        note = self.source.note
        for curation in (version for version in versions if version.annotator == CURATOR):
            if curation.is_finished:
                note(N_("{name}: took the curated version", name=name))
                return self.read(curation)
            note(N_("{name}: its curation is not finished, and is left out", name=name))
        finished = [version for version in versions if version.is_finished]
        if not finished:
            note(N_("{name}: left out, since it is neither curated nor finished", name=name))
            return []
        read = {version.annotator: self.read(version) for version in finished}
        worked = {
            annotator: documents
            for annotator, documents in read.items()
            if not all(map(has_suggestions, documents))
        }
        if not worked:
            note(
                N_(
                    "{name}: nobody has changed its pre-annotation, so it counts as not annotated",
                    name=name,
                )
            )
            return next(iter(read.values()))
        first, *others = worked.values()
        if any(list(map(_substance, own)) != list(map(_substance, first)) for own in others):
            raise self.source.error(
                None,
                N_(
                    "{name} was finished by {worked}, whose versions differ, and has no finished "
                    "curation. Take one person's work with --annotator NAME, or make one version "
                    'from all with "maillon merge".',
                    name=name,
                    worked=_one_and_another(worked),
                ),
            )
        note(
            N_(
                "{name}: took the finished version of {worked}",
                name=name,
                worked=_one_and_another(worked),
            )
        )
        return first

    def _annotator(self, path: PurePosixPath, states: dict[tuple[str, str], str]) -> str:
        """Older releases give a version's ZIP a random name, and name the file inside it."""
        if _folder(path) == "curation":
            return CURATOR
        is_known = path.stem == _UNANNOTATED or (path.parent.name, path.stem) in states
        return path.stem if is_known else self._unzipped(path).stem

    def _unzipped(self, path: PurePosixPath) -> Source:
        source = self.archive.open(path)
        if not source.data.startswith(ZIP_SIGNATURE):
            return source
        inner = Archive(source, self.archive)
        for found in inner.paths:
            if found.suffix.lower() in _READABLE and found.suffix.lower() != ".zip":
                return inner.open(found)
        raise source.error(None, N_("holds no XMI. {export_again}", export_again=_EXPORT_AGAIN))


def _substance(document: Document) -> tuple[object, ...]:
    """All that its annotations say, whatever the chains are called."""
    places = {mention.id: tuple(mention.spans) for mention in document.mentions}
    return (
        {(places[m.id], m.referring, frozenset(m.values().items())) for m in document.mentions},
        {frozenset(map(places.get, chain)) for chain in document.chains},
        {(r.type, places.get(r.source), places.get(r.target)) for r in document.relations},
    )


def _folder(path: PurePosixPath) -> str:
    return path.parent.parent.name


def _is_version(path: PurePosixPath) -> bool:
    return _folder(path) in ("annotation", "curation") and path.suffix.lower() in _READABLE


def _states(archive: Archive) -> dict[tuple[str, str], str]:
    """By document and annotator; the document's own state is under the empty name."""
    path = next((path for path in archive.paths if path.match(SETTINGS_FILE)), None)
    if path is None and all(_folder(path) == "curation" for path in archive.paths):
        # "Export curated documents" holds the finished curations, and nothing else.
        return {(path.parent.name, ""): "CURATION_FINISHED" for path in archive.paths}
    if path is None:
        raise archive.source.error(
            None, N_("has no exportedproject.json. Export the whole project.")
        )
    file = archive.open(path)
    try:
        settings = msgspec.json.decode(file.text, type=_Settings)
    except (msgspec.DecodeError, RecursionError) as error:
        raise file.error(
            None, N_("is not as INCEpTION writes it ({error}). Export again.", error=error)
        ) from error
    listed = [*settings.source_documents, *settings.annotation_documents]
    return {(entry.name, entry.user or ""): entry.state or "" for entry in listed}


def _loose_documents(archive: Archive) -> list[Document]:
    """One document's ZIP, or a project that has not been through INCEpTION yet."""
    source = archive.source
    paths = [p for p in archive.paths if p.suffix.lower() == ".xmi" and p.name != example.FILE_NAME]
    if not paths:
        raise source.error(
            None, N_("is no INCEpTION export. Unpack it, and give the folder instead.")
        )
    documents = [document_of(parse_cas(file), file) for file in map(archive.open, paths)]
    if len(paths) == 1 and source.path and is_export(archive.paths):
        owner, asked = paths[0].stem, source.options.annotator  # the file inside bears that name
        if asked and asked != owner:
            raise source.error(
                None,
                N_(
                    'holds the work of "{owner}". Leave out --annotator {asked}.',
                    owner=owner,
                    asked=asked,
                ),
            )
        documents[0].id = source.stem.removesuffix(".xmi")
    return documents


def _one_and_another(names: Iterable[str]) -> str:
    return reduce(lambda one, other: N_("{one} and {other}", one=one, other=other), names)
