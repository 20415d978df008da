"""A document's `source` key, where a reader keeps what only its own format can express.

Users can edit it in a JSON file, so a writer checks it before it relies on it.
"""

from __future__ import annotations

from typing import TypeVar

import msgspec

from glozz_io.document import Document, Utterance
from glozz_io.errors import FormatError
from glozz_io.messages import N_

Payload = TypeVar("Payload")


class Unmendable(Exception):
    """The original's markup cannot say what its document now does."""


def payload_of(document: Document, name: str, kind: type[Payload]) -> Payload | None:
    try:
        return msgspec.convert(document.source[name], kind) if name in document.source else None
    except msgspec.ValidationError as error:
        raise edited_payload(document, f"under {name}: {error}") from error


def edited_payload(document: Document, cause: str) -> FormatError:
    return FormatError(
        N_(
            '{document}: its "source" key is not as Maillon wrote it ({cause}). Convert the '
            "original again, or remove that key.",
            document=document.id,
            cause=cause,
        )
    )


def same_times(stored: list[Utterance], document: Document) -> bool:
    """If not, writing the source again would undo an edit."""
    before, now = (
        [(u.start_time, u.end_time) for u in side] for side in (stored, document.utterances)
    )
    return before == now
