"""A document's cast, as two values of its record.

Both are plain words, so that whoever replaces a name throughout a file replaces it there too.
"""

from __future__ import annotations

import json
from collections.abc import Mapping

import msgspec

from glozz_io.cast.faults import SeenRows, fault_of
from glozz_io.disk.source import Source
from glozz_io.document import CastRow, Document
from glozz_io.messages import N_
from glozz_io.privacy.seal import checksums, quoted_by_cast, without_values_quoting

_ROWS = "maillon_cast"
_QUOTED = "maillon_cast_words"
"""Those of the cast's words that the document had. One that has gone since was masked."""


def cast_values(document: Document) -> dict[str, str]:
    if not document.cast:
        return {}
    rows = json.dumps(msgspec.to_builtins(document.cast), ensure_ascii=False)
    quoted = " ".join(quoted_by_cast(document))
    return {_ROWS: rows} | ({_QUOTED: quoted} if quoted else {})


def take_cast(document: Document, record: Mapping[str, str], source: Source) -> None:
    if _ROWS not in record:
        return
    try:
        rows = msgspec.json.decode(record[_ROWS], type=list[CastRow])
    except (msgspec.DecodeError, RecursionError):
        rows = None
    if rows is None or any(map(fault_of, rows)) or SeenRows().contradiction(rows, ""):
        source.leave_out(
            None, N_("its cast, in {rows}, is damaged and left out. Give --cast", rows=_ROWS)
        )
        return
    document.cast = rows
    cleaned = without_values_quoting(document, checksums(record.get(_QUOTED, "")))
    if cleaned.cast != rows:
        source.note(
            N_(
                "the words of {document} have changed, so the rows of its cast that repeat the "
                "old ones are left out, with such labels and features",
                document=document.id,
            )
        )
        document.cast = cleaned.cast
        document.mentions = cleaned.mentions
        document.relations = cleaned.relations
        document.source = {}
