"""Reading UIMA CAS JSON, in which `%ID` is a structure's id and `@name` a reference."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

import msgspec

from glozz_io.disk.source import Source
from glozz_io.formats.inception.cas.structures import ID, Cas, PlainStructure
from glozz_io.messages import N_

_RESERVED = {"%ID": ID, "%ELEMENTS": "elements"}


class _File(msgspec.Struct):
    """The part of the file that holds annotations. Its type system is not needed."""

    structures: list[dict[str, Any]] = msgspec.field(name="%FEATURE_STRUCTURES")


def parse_cas_json(source: Source) -> Cas:
    try:
        file = msgspec.json.decode(source.json(), type=_File)
    except (msgspec.DecodeError, RecursionError) as error:
        raise source.error(
            None,
            N_(
                'not whole UIMA CAS JSON ({error}). Export it again as "UIMA CAS JSON 0.4.0".',
                error=error,
            ),
        ) from error
    by_type: defaultdict[str, list[PlainStructure]] = defaultdict(list)
    for structure in file.structures:
        kind = str(structure.pop("%TYPE", "uima.cas.TOP"))
        values = {
            _RESERVED.get(name, name.lstrip("@#")): _as_in_xmi(value)
            for name, value in structure.items()
            if value is not None
        }
        by_type[kind].append(PlainStructure(values))
    return Cas(source.name, by_type, source.options.limits)


def _as_in_xmi(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
