"""Going through many inputs: one that fails is reported, and the others are still done."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

from glozz_io import Diagnostic, Document, FormatError, MaillonError
from glozz_io.cast.faults import SeenRows
from glozz_io.cast.recurring import recurring_cast
from glozz_io.cast.rows import rows_for
from glozz_io.disk.guard import short_hash
from glozz_io.disk.source import Options
from glozz_io.document import Scheme
from glozz_io.files.discovery import STANDARD_INPUT, discover
from glozz_io.files.document_ids import folded
from glozz_io.files.reading import LoadedFile, load_all
from glozz_io.files.registry import READABLE, known_format
from glozz_io.files.writing import Destination, Output
from glozz_io.formats.omissions import summary
from glozz_io.messages import N_
from maillon.batch.selection import Selection
from maillon.batch.warning_summary import WarningSummary, first_of_each_kind

File = TypeVar("File")
SECONDS_BETWEEN_LOG_LINES = 30


def say(message: object) -> None:
    print(message, file=sys.stderr, flush=True)


def content_key(document: Document) -> str:
    """The same for two copies of a text, unless only one is annotated."""
    return short_hash(f"{bool(document.mentions)} {document.text}".encode(errors="replace"))


def sole_author(documents: Iterable[Document]) -> str:
    """Empty unless they all name the same person."""
    names = {document.annotator or document.author or "" for document in documents}
    return names.pop() if len(names) == 1 else ""


def names_of(paths: list[Path], authors: list[str]) -> list[str]:
    """A different name for whoever annotated each of these files or folders."""
    stems = [path.absolute().stem for path in paths]
    signed = [author or stem for author, stem in zip(authors, stems, strict=True)]
    for names in (signed, stems, [path.absolute().parent.name for path in paths]):
        if len(set(names)) == len(names):
            return names
    return [f"{stem}-{rank}" for rank, stem in enumerate(stems, 1)]


@dataclass
class Batch:
    """A command's inputs. It lists those that failed, for the exit code."""

    paths: list[Path]
    options: Options
    on_diagnostic: Callable[[Diagnostic], None] | None = None
    """Without it, notes are printed as they come, and warnings by kind at the end."""
    on_error: Callable[[MaillonError], None] = lambda error: say(f"error: {error}")
    failures: list[MaillonError] = field(default_factory=list, init=False)

    def __post_init__(self) -> None:
        if self.options.format:
            known_format(self.options.format, READABLE, "--from")
        self.inputs = discover(self.paths, self.options.output)
        self._piped: list[LoadedFile] = []
        self._first_scheme: tuple[str, Scheme] | None = None
        self._cast_rows = SeenRows()
        self.file_of: dict[str, Path] = {}
        """By id, where each of the distinct documents so far came from."""
        self.diagnostics: dict[Path, list[Diagnostic]] = {}
        """The first of each kind, for each file that was read."""
        self.counts: dict[Path, int] = {}
        """How many documents each file has."""
        self._owners: dict[str, tuple[str, str]] = {}
        self._passed_over: set[Path] = set()
        self.inputs.protected += discover(self.options.originals).protected

    def pass_over(self, file: Path, contents: dict[str, str]) -> None:
        """A file that need not be read again, with the `content_key` of each of its documents."""
        self._passed_over.add(file)
        for name, content in contents.items():
            self._owners[folded(name)] = str(file), content
            self.file_of[name] = file

    def documents(self) -> Iterator[Document]:
        for loaded in self._files(strict=False):
            yield from loaded.documents

    def distinct_documents(self, strict: bool = False) -> Iterator[Document]:
        """For outputs that go by id. With `strict`, a file that is not taken whole is refused."""
        owners = dict(self._owners)
        for loaded in self._files(strict):
            for document in loaded.documents:
                content = content_key(document)
                if (key := folded(document.id)) not in owners:
                    owners[key] = loaded.name, content
                    self.file_of[document.id] = Path(loaded.name)
                    yield document
                elif owners[key][1] == content and not document.mentions:
                    say(f"note: {loaded.name}: skipped, as a copy of {owners[key][0]}")
                else:
                    self.fail(same_id(loaded.name, document.id, owners[key][0]))

    def look_ahead(self) -> Iterator[Document]:
        """A first reading, which leaves every remark and failure to the one that follows."""
        if STANDARD_INPUT in self.inputs.files:  # it cannot be read twice
            self._piped = list(self._loaded())
        for loaded in with_progress(self._loaded(), len(self.inputs.files)):
            yield from loaded.documents

    def _loaded(self) -> Iterator[LoadedFile]:
        return iter(self._piped) if self._piped else load_all(self._to_read(), self.options)

    def _to_read(self) -> dict[Path, Path]:
        files = self.inputs.files.items()
        return {file: folder for file, folder in files if file not in self._passed_over}

    def _files(self, strict: bool) -> Iterator[LoadedFile]:
        warnings = WarningSummary()

        def collect(found: Diagnostic) -> None:
            if found.is_defect:
                warnings.add(found)
            else:
                say(f"note: {found}")

        report, files = self.on_diagnostic or collect, self._to_read()
        for note in self.inputs.notes:
            report(note)
        for error in self.inputs.errors:
            self.fail(error)
        try:
            for loaded in with_progress(self._loaded(), len(files)):
                if loss := next((d for d in loaded.diagnostics if strict and d.is_loss), None):
                    self.fail(
                        FormatError(N_("{loss}. Leave out --strict to take the rest.", loss=loss))
                    )
                    continue
                others = *self._other_schemes(loaded), *self._other_casts(loaded)
                for diagnostic in (*loaded.diagnostics, *others):
                    report(diagnostic)
                self.diagnostics[Path(loaded.name)] = first_of_each_kind(loaded.diagnostics)
                self.counts[Path(loaded.name)] = len(loaded.documents)
                if loaded.error:
                    self.fail(loaded.error)
                yield loaded
        finally:
            for line in warnings.lines():
                say(line)

    def _other_schemes(self, loaded: LoadedFile) -> Iterator[Diagnostic]:
        for scheme in filter(None, (document.scheme for document in loaded.documents)):
            self._first_scheme = name, first = self._first_scheme or (loaded.name, scheme)
            if scheme != first:
                remedy = N_("Give --scheme to apply one to all")
                yield Diagnostic(
                    loaded.name,
                    None,
                    N_("its scheme is not that of {name}. {remedy}", name=name, remedy=remedy),
                )

    def _other_casts(self, loaded: LoadedFile) -> Iterator[Diagnostic]:
        rows = (row for document in loaded.documents for row in document.cast)
        if found := self._cast_rows.contradiction(rows, loaded.name):
            message = N_(
                "its cast contradicts another: {found}. Give --cast to apply one to all",
                found=found,
            )
            yield Diagnostic(loaded.name, None, message)

    def annotated_documents(self) -> Iterator[Document]:
        """Raises at the end if there was none."""
        count = 0
        for document in self.documents():
            if document.annotated.mentions:
                count += 1
                if not document.annotated.chains:
                    say(f"warning: {document.id}: has mentions, but no chains")
                yield document
            else:
                say(f"warning: {document.id}: has no annotations, and is left out")
        if not count:
            raise MaillonError(
                N_("{paths}: no annotated document was read. Check the path.", paths=self.paths[0])
            )

    def fail(self, error: MaillonError) -> None:
        self.failures.append(error)
        self.on_error(error)

    def write(
        self,
        output: Output,
        change: Callable[[Iterator[Document]], Iterable[Document]] = iter,
        selection: Selection | None = None,
        table: Path | None = None,
    ) -> set[str]:
        """`table` is one whose edits `change` applies. Returns the ids of what was written."""
        tables = [table] if table else []
        destination = Destination(output, [*self.inputs.protected, *tables])
        found = []
        if destination.name == "html" and destination.is_folder and self.options.cast is None:
            found = recurring_cast(self.look_ahead())
        documents = self.distinct_documents(output.strict)
        if selection:
            documents = selection.apply(documents, destination)
        changed = change(documents)
        if found:
            changed = (replace(document, cast=rows_for(document, found)) for document in changed)
        written = self.write_to(destination, changed, selection, tables)
        if selection and selection.skipped:
            say(f"note: {output.path}: already had {selection.skipped} of the documents; skipped")
        return written

    def write_to(
        self,
        destination: Destination,
        documents: Iterable[Document],
        selection: Selection | None = None,
        tables: Iterable[Path] = (),
    ) -> set[str]:
        """Returns the ids of those that it wrote."""
        written = set()
        for document in documents:
            origin = selection.origins[document.id] if selection else None
            made_from = [self.file_of[document.id], *tables] if self.file_of else []
            try:
                destination.add(document, origin, made_from)
                written.add(document.id)
            except FormatError as error:
                self.fail(error)
        destination.close()
        for copy in destination.guard.copies:
            say(f"note: {copy}: keeps the file that was replaced")
        if destination.losses:
            say(f"note: left out of {destination.name}: {summary(destination.losses)}")
        return written


def same_id(file: str, name: str, other_file: str) -> FormatError:
    return FormatError(
        N_(
            '{file}: its id, "{name}", is also that of {other_file}. Rename one, or put each in '
            "a subfolder of its own and give the folder above.",
            file=file,
            name=name,
            other_file=other_file,
        )
    )


def with_progress(files: Iterable[File], total: int) -> Iterator[File]:
    if total < 2 or not sys.stderr.isatty():
        said = time.monotonic()
        for number, loaded in enumerate(files, 1):
            yield loaded
            if total > 1 and time.monotonic() - said > SECONDS_BETWEEN_LOG_LINES:
                say(f"Files: {number} of {total}")
                said = time.monotonic()
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        yield from progress.track(files, total, description="Files")
