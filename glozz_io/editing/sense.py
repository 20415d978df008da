"""Refusing an edit that makes no sense. What was already so in the document may stay."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from glozz_io.document import COREFERENCE_TYPES, Document, Mention, Relation, Scheme, Span
from glozz_io.editing.records import Records
from glozz_io.errors import EditError
from glozz_io.scheme.bookkeeping import is_bookkeeping

_NO_VALUE = "", "UNK", "NULL"


def check_spans(document: Document, spans: list[Span]) -> None:
    is_inside = all(0 <= start < end <= len(document.text) for start, end in spans)
    is_ordered = all(before[1] <= after[0] for before, after in pairwise(spans))
    if not (spans and is_inside and is_ordered):
        raise EditError(
            f"{document.id}: {spans} is no place in a text of {len(document.text)} characters. "
            "Give the pieces in order, each with its start before its end."
        )


def check(document: Document, before: Records, after: Records) -> None:
    """`document` has the text and the scheme as they are after the edit."""
    for name, mention in after.mentions.items():
        if mention is not (old := before.mentions.get(name)):
            check_spans(document, mention.spans)
            if document.scheme:
                check_values(document, document.scheme, old, mention)
    for name, link in after.relations.items():
        if link.type not in COREFERENCE_TYPES:
            _check_link(document, link, before.relations.get(name), before, after)


def misfits(scheme: Scheme, values: dict[str, str]) -> dict[str, str]:
    """Those of a mention's values, by feature or under "type", that the scheme does not have."""
    lists = scheme.features | {"type": scheme.types}
    return {
        name: value
        for name, value in values.items()
        if value not in _NO_VALUE
        and not is_bookkeeping(name, scheme)
        and (name not in lists or (lists[name] and value not in lists[name]))
    }


def outside_scheme(document: Document, scheme: Scheme) -> Iterator[tuple[Mention, str, str]]:
    """Each misfit: a mention, and a feature with its value, or "relation" with its type."""
    mentions = {mention.id: mention for mention in document.mentions}
    for mention in document.mentions:
        yield from ((mention, *item) for item in misfits(scheme, mention.values()).items())
    known = {*COREFERENCE_TYPES, *scheme.relations.links}
    for link in document.relations:
        if link.type not in known and link.source in mentions:
            yield mentions[link.source], "relation", link.type


def check_values(document: Document, scheme: Scheme, old: Mention | None, new: Mention) -> None:
    known = old.values() if old else {}
    changed = {name: value for name, value in new.values().items() if known.get(name) != value}
    for name, value in misfits(scheme, changed).items():
        listed = scheme.types if name == "type" else scheme.features.get(name)
        remedy = f"Choose among {', '.join(listed)}, or add it" if listed else "Add it"
        raise EditError(
            f"{_place_of(document, new)}: the scheme has no {name} « {value} ». "
            f"{remedy} to the scheme."
        )


def _check_link(
    document: Document, link: Relation, old: Relation | None, before: Records, after: Records
) -> None:
    is_new = old is None or (old.source, old.target) != (link.source, link.target)
    for end in (link.source, link.target):
        if end not in after.mentions:
            raise EditError(f'{document.id}: a link names "{end}", which is no mention. Mark it.')
        was_expletive = not is_new and not before.mentions[end].referring
        if not after.mentions[end].referring and not was_expletive:
            raise EditError(
                f"{_place_of(document, after.mentions[end])}: an expletive refers to nothing, so "
                "it can have no link. Remove the link, or give the mention an entity."
            )
    place = _place_of(document, after.mentions[link.source])
    if is_new and link.source == link.target:
        raise EditError(f"{place}: a link cannot lead to its own mention. Choose another end.")
    is_retyped = old is None or old.type != link.type
    if is_retyped and document.scheme and link.type not in document.scheme.relations.links:
        raise EditError(f"{place}: the scheme has no link « {link.type} ». Add it to the scheme.")


def _place_of(document: Document, mention: Mention) -> str:
    return f"{document.id}: « {document.text_of(mention)} » at {mention.start}"
