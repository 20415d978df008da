"""A scheme as a TOML file that a linguist edits."""

from __future__ import annotations

import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from dataclasses import fields
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from glozz_io.document import COREFERENCE_TYPES, RelationTypes, Scheme
from glozz_io.errors import FormatError, place
from glozz_io.messages import N_

SAME_ENTITY = re.compile(r"(same|m[eê]me)([ _-].*)?|identi\w*|ident|cor[eé]f\w*|=", re.IGNORECASE)
"""A link with such a name joins two chains, in INCEpTION and in Glozz."""
_SHIPPED = Path(__file__).with_name("ancor.toml")
_EXAMPLE = N_('"maillon scheme ancor" prints an example.')
_KEYS = {
    (): [field.name for field in fields(Scheme)],
    ("relations",): [field.name for field in fields(RelationTypes)],
}
"""By table."""
_TABLES = "features", "relations", "relation_features"
_Key = tuple[str, ...]
"""With the table that it is in."""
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
    except tomllib.TOMLDecodeError as error:
        raise FormatError(
            N_(
                '{file}: {error}. Put each value in straight quotes ("PER"), and so too a name '
                "that has an accent or a space. {example}",
                file=file,
                error=error,
                example=_EXAMPLE,
            )
        ) from error
    for key, fault in _faults(values):
        raise FormatError(
            N_("{place}: {cause}", place=place(file, _line_of(key, text)), cause=fault)
        )
    return msgspec.convert(values, Scheme)


def to_toml(scheme: Scheme) -> str:
    import tomlkit

    values = msgspec.to_builtins(scheme)
    features = scheme.features | scheme.relation_features
    parts = (
        f"# {comment}\n{tomlkit.dumps({key: values[key]})}"
        for key, comment in _COMMENTS.items()
        if values[key] or key in features or key not in ("bookkeeping", "relation_features")
    )
    return "\n".join(parts)


def fault_of(scheme: Scheme) -> str | None:
    """For one that does not come from a file."""
    return next((fault for _key, fault in _wrong_names(scheme)), None)


def unknown_keys(values: dict[str, Any]) -> Iterator[tuple[_Key, str]]:
    """Each with what to do about it."""
    for key, _ in _entries(values):
        table, name = key[:-1], key[-1]
        if table in _KEYS and name not in _KEYS[table]:
            choices = get_close_matches(name.lower(), _KEYS[table], 1) or _KEYS[table]
            remedy = _move(name) or f"Write {' or '.join(choices)}."
            yield (
                key,
                N_('"{name}" means nothing in that place. {remedy}', name=name, remedy=remedy),
            )


def _entries(values: dict[str, Any]) -> Iterator[tuple[_Key, Any]]:
    for name, value in values.items():
        if name in _TABLES and isinstance(value, dict):
            yield from (((name, key), inner) for key, inner in value.items())
        else:
            yield (name,), value


def _move(name: str) -> str | None:
    """The remedy for a key that belongs in another place."""
    if name in _TABLES:
        return N_("Write it as [{name}], on a line of its own.", name=name)
    if name in _KEYS[()]:
        return N_("Move it to the top of the file, above every [heading].")
    return N_("Move it under [relations].") if name in _KEYS["relations",] else None


def _faults(values: dict[str, Any]) -> Iterator[tuple[_Key, str]]:
    """Only the first counts, so each kind of check relies on those before it."""
    yield from unknown_keys(values)
    for key, value in _entries(values):
        if key[:-1] not in _KEYS and (meant := _taken_for_a_feature(key[-1], value, values)):
            yield (
                key,
                N_(
                    '"{meant}" would be a feature under [{key}]. {move}',
                    meant=meant,
                    key=key[0],
                    move=_move(meant),
                ),
            )
        try:
            msgspec.convert({key[0]: {key[1]: value} if key[1:] else value}, Scheme)
        except msgspec.ValidationError as error:
            cause = str(error).partition(" - at ")[0]
            yield (
                key,
                N_(
                    '"{key}" has the wrong kind of value ({cause}). {example}',
                    key=key[-1],
                    cause=cause,
                    example=_EXAMPLE,
                ),
            )
    yield from _wrong_names(msgspec.convert(values, Scheme))


def _taken_for_a_feature(name: str, value: Any, values: dict[str, Any]) -> str | None:
    """The scheme's own key that this is. A feature may share the name of one that is given too."""
    if not isinstance(value, list):
        return name if _move(name) else None
    relations = values.get("relations")
    if name in values or (isinstance(relations, dict) and name in relations):
        return None
    if name == "coreference":
        return name if value and set(map(str, value)) <= COREFERENCE_TYPES else None
    if name in ("types", "other"):
        return name
    return next(iter(get_close_matches(name, ["bookkeeping"], cutoff=0.8)), None)


def _wrong_names(scheme: Scheme) -> Iterator[tuple[_Key, str]]:
    for name in scheme.relations.coreference:
        if name not in COREFERENCE_TYPES:
            remedy = N_(
                "Choose from {coreference_types}, or move it to other.",
                coreference_types=", ".join(sorted(COREFERENCE_TYPES)),
            )
            yield (
                ("relations", "coreference"),
                N_('"{name}" is no type of coreference. {remedy}', name=name, remedy=remedy),
            )
    for kind, named in msgspec.to_builtins(scheme.relations).items():
        for name in [named] if isinstance(named, str) else named:
            if kind != "coreference" and (name in COREFERENCE_TYPES or SAME_ENTITY.fullmatch(name)):
                fault = N_(
                    'a relation called "{name}" would join two chains. Give it another name.',
                    name=name,
                )
                yield ("relations", kind), fault
    for name in scheme.features:
        if name.casefold() in ("", "type", "referring", "entity", "predicted", "mention_type"):
            fault = N_(
                'Maillon needs the name "{name}" for itself. Give that feature another.', name=name
            )
            yield ("features", name), fault
    lists: dict[_Key, list[str]] = {("types",): scheme.types}
    lists |= {("features", name): listed for name, listed in scheme.features.items()}
    for key, listed in lists.items():
        for value, times in Counter(listed).items():
            if not value.strip() or times > 1:
                yield (
                    key,
                    N_(
                        '{key} lists "{value}", which is empty or repeated. Remove it.',
                        key=key[-1],
                        value=value,
                    ),
                )


def _line_of(key: _Key, text: str) -> int | None:
    """No TOML library tells, so each statement is parsed alone, under its heading."""
    heading, first, lines = "", 0, text.split("\n")
    for last, line in enumerate(lines):
        is_heading = first == last and line.lstrip().startswith("[")
        if is_heading:
            heading = ""
        elif first < last and not re.search(r"\]|\"\"\"|'''", line):
            continue  # a value of several lines does not end here
        try:
            values = tomllib.loads("\n".join([heading, *lines[first : last + 1], ""]))
        except tomllib.TOMLDecodeError:
            continue
        if key in dict(_entries(values)):
            return first + 1
        heading, first = line if is_heading else heading, last + 1
    return None
