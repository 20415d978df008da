"""The errors that a user's mistake can raise, and the warnings that a repair leaves."""

from __future__ import annotations

from dataclasses import dataclass


class MaillonError(Exception):
    """Something that the user can put right. The message gives place, cause and remedy."""


class FormatError(MaillonError):
    """A file cannot be read, or a document cannot be written as asked."""


class UsageError(MaillonError):
    """The options of a command or function contradict each other."""


class EditError(MaillonError):
    """A change to a document makes no sense, or no longer fits it."""


@dataclass(frozen=True)
class Diagnostic:
    """A defect of a file that did not stop it from being read."""

    file: str
    line: int | None
    message: str
    is_defect: bool = True
    """False for a mere notice, such as which version of a document was taken."""
    is_loss: bool = False
    """The file has text or annotations that were not taken, which `--strict` refuses."""

    def __str__(self) -> str:
        return f"{place(self.file, self.line)}: {self.message}"


def place(file: str, line: int | None) -> str:
    return f"{file}:{line}" if line else file
