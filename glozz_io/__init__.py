"""One typed Document, and readers and writers for the formats of French coreference."""

from glozz_io.document import Coverage, Document, Mention, Relation, Utterance
from glozz_io.errors import Diagnostic, FormatError, MaillonError, UsageError
from glozz_io.files.reading import read
from glozz_io.files.writing import write
from glozz_io.limits import Limits

__all__ = [
    "Coverage",
    "Diagnostic",
    "Document",
    "FormatError",
    "Limits",
    "MaillonError",
    "Mention",
    "Relation",
    "UsageError",
    "Utterance",
    "read",
    "write",
]
