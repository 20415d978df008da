"""A file on its way in: its bytes, its neighbours, and the defects found in it."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from glozz_io.files import charset
from glozz_io.files import safe_xml
from glozz_io.errors import Diagnostic, FormatError, place
from glozz_io.limits import Limits


@dataclass(frozen=True)
class Options:
    format: str | None = None
    """The format of every input; None finds it from content and extension."""
    layer: str | None = None
    """In INCEpTION's formats, the span layer that holds the mentions: `name` or `name:feature`."""
    limits: Limits = field(default_factory=Limits)
    annotator: str | None = None
    """In an INCEpTION export, whose versions to take."""


@dataclass
class Source:
    name: str
    data: bytes
    path: Path | None = None
    options: Options = field(default_factory=Options)
    diagnostics: list[Diagnostic] = field(default_factory=list)

    @classmethod
    def open(cls, path: Path, options: Options) -> Source:
        try:
            options.limits.check_size(str(path), path.stat().st_size)
            with path.open("rb") as file:
                return cls(str(path), options.limits.read(str(path), file), path, options)
        except OSError as error:
            raise FormatError(
                f"{path}: {error.strerror}. Check the path and its rights."
            ) from error

    def open_partner(self, path: Path) -> Source:
        partner = Source.open(path, self.options)
        partner.diagnostics = self.diagnostics
        return partner

    @property
    def stem(self) -> str:
        return Path(self.name).stem

    @property
    def suffix(self) -> str:
        return Path(self.name).suffix.lower()

    @cached_property
    def decoded(self) -> tuple[str, str]:
        return charset.decode(self.data, self.name, lambda message: self.warn(None, message))

    @property
    def text(self) -> str:
        return self.decoded[0]

    @cached_property
    def head(self) -> str:
        """Enough of the beginning to tell the format, whatever is wrong further on."""
        start = self.data[:8192]
        return start.decode(charset.guess_encoding(start), "replace")

    def lines(self) -> list[str]:
        """Split at line ends only: `str.splitlines` also splits at characters of the text."""
        return self.text.replace("\r\n", "\n").replace("\r", "\n").split("\n")

    def xml(self, blanks: bool = True) -> safe_xml.Element:
        return safe_xml.parse(self.text, self.name, self.options.limits.depth, blanks)

    def warn(self, line: int | None, message: str) -> None:
        self.diagnostics.append(Diagnostic(self.name, line, message))

    def note(self, message: str) -> None:
        self.diagnostics.append(Diagnostic(self.name, None, message, is_defect=False))

    def error(self, line: int | None, message: str) -> FormatError:
        return FormatError(f"{place(self.name, line)}: {message}")
