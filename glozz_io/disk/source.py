"""A file on its way in: its bytes, its neighbours, and the defects found in it."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from glozz_io.disk import safe_xml
from glozz_io.document import CastRow, Scheme
from glozz_io.errors import Diagnostic, FormatError, place
from glozz_io.limits import CHECKED_ON_ARRIVAL, Limits
from glozz_io.messages import N_

_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252".split()
_NOT_WINDOWS_1252 = re.compile(rb"[\xc2\xc3\xc5][\x80-\xbf]|\xe2\x80[\x80-\xbf]|[a-z][\x82\x8e]")
"""A letter or sign in UTF-8, or the "é" of DOS or an old Mac."""
_HEAD = 8192


def decode(data: bytes, name: str) -> str:
    """Valid UTF-8 is UTF-8, even against a declaration, which often survives a new encoding."""
    import chardet

    found = chardet.detect(
        data, include_encodings=_ENCODINGS, max_bytes=len(data) + 1, compat_names=False
    )
    encoding = found["encoding"] or "cp1252"  # it takes CHAT's time marks for binary data
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text:
        raise FormatError(
            N_(
                "{name}: holds binary data, mixed encodings, or text in neither Unicode nor "
                "Windows-1252. Save it as plain text, in UTF-8.",
                name=name,
            )
        )
    if encoding == "cp1252" and (stray := _NOT_WINDOWS_1252.search(data)):
        line = data.count(b"\n", 0, stray.start()) + 1
        raise FormatError(
            N_(
                "{name}: has mixed encodings, or an old one, so that some accents would be "
                "garbled: it is not all UTF-8, and line {line} is not Windows-1252. Open it in a "
                "text editor, mend its accents, and save it in UTF-8.",
                name=name,
                line=line,
            )
        )
    return text.removeprefix("\ufeff")


@dataclass(frozen=True)
class Options:
    """How inputs are to be read."""

    format: str | None = None
    """The format of every input; None finds it from content and extension."""
    layer: str | None = None
    """In INCEpTION's formats, the span layer that holds the mentions: `name` or `name:feature`."""
    limits: Limits = field(default_factory=Limits)
    annotator: str | None = None
    """In an INCEpTION export, whose versions to take."""
    tiers: tuple[str, ...] = ()
    """Those that hold speech, or a table's columns of words. Without any, they are found."""
    mention_types: tuple[str, ...] = ()
    """In Glozz and TXM, the types of the units that are mentions."""
    unwrap: bool | None = None
    """In plain text, whether only a blank line or a new speaker ends an utterance. None looks."""
    speakers: bool = True
    """In plain text, whether a name and a colon can make a speaker."""
    every_annotator: bool = False
    """In an INCEpTION export, whether to take all annotators' versions, finished or not."""
    originals: tuple[Path, ...] = ()
    """For an export, the files that its project was made from."""
    data_folder: Path | None = None
    """Where what stayed out of a project is kept. None is the usual place."""
    scheme: Scheme | None = None
    """Declared for every input, whatever they say themselves."""
    cast: tuple[CastRow, ...] | None = None
    """Likewise."""
    output: Path | None = None
    """Where the command writes. That folder is no input, even inside one."""
    only_texts: bool = False
    """Whether the annotations are not wanted, so that those of a JSON need not fit its text."""


@dataclass
class Source:
    """The bytes of one file, with the diagnostics that reading them has left so far."""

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
            locked = N_(" If a program has it open, close it.") * isinstance(error, PermissionError)
            message = N_(
                "{path}: {cause}. Check the path and its rights.{locked}",
                path=path,
                cause=error,
                locked=locked,
            )
            raise FormatError(message) from error

    @classmethod
    def kept(
        cls, name: str, limits: Limits = CHECKED_ON_ARRIVAL, tiers: tuple[str, ...] = ()
    ) -> Source:
        """What a document holds of its own file, or is about to write."""
        return cls(name, b"", None, Options(limits=limits, tiers=tiers))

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
    def text(self) -> str:
        return decode(self.data, self.name)

    @cached_property
    def head(self) -> str:
        """Enough of the beginning to find a format's signs, which are ASCII in any encoding."""
        return self.data[:_HEAD].replace(b"\0", b"").decode("ascii", "ignore")

    def lines(self) -> list[str]:
        """Split at line ends only: `str.splitlines` also splits at characters of the text."""
        self.options.limits.check_parts(
            self.name, self.data.count(b"\n") + self.data.count(b"\r") // 2
        )
        return self.text.replace("\r\n", "\n").replace("\r", "\n").split("\n")

    def xml(self, blanks: bool = True) -> safe_xml.Element:
        self.options.limits.check_markup(self.name, self.data)
        return safe_xml.parse(self.text, self.name, self.options.limits.depth, blanks)

    def json(self) -> str:
        """Its text, if there is memory for its values."""
        self.options.limits.check_json(self.name, self.data)
        return self.text

    def check_one_text(self) -> None:
        """For a file that is read whole, before it is cut into words or cells."""
        self.options.limits.check_parts(self.name, sum(map(self.data.count, b" \t{")))

    def warn(self, line: int | None, message: str) -> None:
        self.diagnostics.append(Diagnostic(self.name, line, message))

    def leave_out(self, line: int | None, message: str) -> None:
        self.diagnostics.append(Diagnostic(self.name, line, message, is_loss=True))

    def note(self, message: str) -> None:
        self.diagnostics.append(Diagnostic(self.name, None, message, is_defect=False))

    def error(self, line: int | None, message: str) -> FormatError:
        return FormatError(N_("{place}: {cause}", place=place(self.name, line), cause=message))
