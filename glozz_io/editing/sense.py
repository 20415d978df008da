"""Refusing an edit that makes no sense. What was already so in the document may stay."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise

from glozz_io.document import COREFERENCE_TYPES, Document, Mention, Relation, Scheme, Span
from glozz_io.editing.records import Records
from glozz_io.errors import EditError
from glozz_io.messages import N_
from glozz_io.scheme.bookkeeping import is_bookkeeping

_NO_VALUE = "", "UNK", "NULL"


def check_spans(document: Document, spans: list[Span]) -> None:
    is_inside = all(0 <= start < end <= len(document.text) for start, end in spans)
    is_ordered = all(before[1] <= after[0] for before, after in pairwise(spans))
    if not (spans and is_inside and is_ordered):
        raise EditError(
            N_(
                "{document}: {spans} is no place in a text of {count} characters. Give the "
                "pieces in order, each with its start before its end.",
                document=document.id,
                spans=spans,
                count=len(document.text),
            )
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
        remedy = (
            N_("Choose among {values}, or add it to the scheme.", values=", ".join(listed))
            if listed
            else N_("Add it to the scheme.")
        )
        raise EditError(
            N_(
                "{place}: the scheme has no {name} « {value} ». {remedy}",
                place=_place_of(document, new),
                name=name,
                value=value,
                remedy=remedy,
            )
        )


def _check_link(
    document: Document, link: Relation, old: Relation | None, before: Records, after: Records
) -> None:
    is_new = old is None or (old.source, old.target) != (link.source, link.target)
    for end in (link.source, link.target):
        if end not in after.mentions:
            raise EditError(
                N_(
                    '{document}: a link names "{end}", which is no mention. Mark it.',
                    document=document.id,
                    end=end,
                )
            )
        was_expletive = not is_new and not before.mentions[end].referring
        if not after.mentions[end].referring and not was_expletive:
            raise EditError(
                N_(
                    "{place}: an expletive refers to nothing, so it can have no link. Remove the "
                    "link, or give the mention an entity.",
                    place=_place_of(document, after.mentions[end]),
                )
            )
    place = _place_of(document, after.mentions[link.source])
    if is_new and link.source == link.target:
        raise EditError(
            N_("{place}: a link cannot lead to its own mention. Choose another end.", place=place)
        )
    is_retyped = old is None or old.type != link.type
    if is_retyped and document.scheme and link.type not in document.scheme.relations.links:
        raise EditError(
            N_(
                "{place}: the scheme has no link « {type} ». Add it to the scheme.",
                place=place,
                type=link.type,
            )
        )


def _place_of(document: Document, mention: Mention) -> str:
    return N_(
        "{document}: « {words} » at {start}",
        document=document.id,
        words=document.text_of(mention),
        start=mention.start,
    )
