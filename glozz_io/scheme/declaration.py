"""A scheme as a TOML file that a linguist edits."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from dataclasses import fields
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from glozz_io.document import COREFERENCE_TYPES, RelationTypes, Scheme
from glozz_io.errors import FormatError

SAME_ENTITY = re.compile(r"(same|m[eê]me)([ _-].*)?|identi\w*|ident|cor[eé]f\w*|=", re.IGNORECASE)
"""A link with such a name joins two chains, in INCEpTION and in Glozz."""
_SHIPPED = Path(__file__).with_name("ancor.toml")
_EXAMPLE = '"maillon scheme ancor" prints an example.'
_COMMENTS = {
    "types": "The types that a mention can have.",
    "chain_speakers": "Whether each speaker's « je » is one chain, which the other's « tu » joins.",
    "bookkeeping": "Features that are kept, but neither learned nor compared.",
    "features": "Each feature of a mention, with its values. One without values is free text.",
    "relations": "A kind of relation that has no name here is not offered.",
    "relation_features": "The features of a relation, in Glozz.",
}


@cache
def shipped_scheme() -> Scheme:
    """The one that applies where nothing says otherwise. Do not change it."""
    return from_toml(_SHIPPED.read_text("utf-8"), str(_SHIPPED))


def from_toml(text: str, file: str) -> Scheme:
    try:
        values = tomllib.loads(text)
        scheme = msgspec.convert(values, Scheme)
    except tomllib.TOMLDecodeError as error:
        raise FormatError(
            f'{file}: {error}. Put each value in straight quotes ("PER"), and so too a name that '
            f"has an accent or a space. {_EXAMPLE}"
        ) from error
    except msgspec.ValidationError as error:
        raise FormatError(f"{file}: {error}. {_EXAMPLE}") from error
    for fault in (*_unknown_keys(values), *_faults(scheme)):
        raise FormatError(f"{file}: {fault}")
    return scheme


def to_toml(scheme: Scheme) -> str:
    import tomlkit

    values = msgspec.to_builtins(scheme)
    parts = (
        f"# {comment}\n{tomlkit.dumps({key: values[key]})}"
        for key, comment in _COMMENTS.items()
        if values[key] or key not in ("bookkeeping", "relation_features")
    )
    return "\n".join(parts)


def _unknown_keys(values: dict[str, Any]) -> Iterator[str]:
    for table, kind in ((values, Scheme), (values.get("relations", {}), RelationTypes)):
        known = [field.name for field in fields(kind)]
        for key in sorted(table.keys() - known):
            choices = get_close_matches(key, known, 1) or known
            yield f'"{key}" means nothing in that place. Write {" or ".join(choices)}.'


def _faults(scheme: Scheme) -> Iterator[str]:
    for name in scheme.relations.coreference:
        if name not in COREFERENCE_TYPES:
            known = ", ".join(sorted(COREFERENCE_TYPES))
            yield f'"{name}" is no type of coreference. Choose from {known}, or move it to other.'
    for name in scheme.relations.links:
        if name in COREFERENCE_TYPES or SAME_ENTITY.fullmatch(name):
            yield f'a relation called "{name}" would join two chains. Give it another name.'
    for name in scheme.features:
        if name.casefold() in ("", "type", "referring", "entity", "predicted", "mention_type"):
            yield f'Maillon needs the name "{name}" for itself. Give that feature another.'
    for name, listed in (("types", scheme.types), *scheme.features.items()):
        for value in listed:
            if not value.strip() or listed.count(value) > 1:
                yield f'{name} lists "{value}", which is empty or repeated. Remove it.'
