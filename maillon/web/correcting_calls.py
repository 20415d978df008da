"""The editor's calls that change the text, and what it is told of them, in UTF-16 units."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from flask import Blueprint, Response
from msgspec import Struct

from glozz_io import Document, Limits
from glozz_io.document import Span
from glozz_io.editing.correcting import Disturbed, Fate
from glozz_io.editing.turns import Rewriting
from glozz_io.text.context import words_around
from glozz_io.text.differences import Difference, DifferenceKind, differences_of
from glozz_io.text.offsets import Utf16
from maillon.corpus.corpus import Corpus, Entry
from maillon.web.assistant import PageAssistant
from maillon.web.correcting import Choice, Corrected, Corrections
from maillon.web.json_calls import json_body, json_reply

_CONTEXT = 40
"""In characters, on each side of a difference."""


class _Rewritings(Struct):
    """What a person has typed."""

    rewritings: list[Rewriting]


class _Travel(Struct):
    """A correction to undo, or to do again."""

    id: str
    undoes: bool


class _Disturbed(Struct):
    """A person's mention that has lost its words, or should be checked."""

    id: str
    fate: Fate
    old: str
    new: str
    place: Span


class _Difference(Struct):
    """With the words around it in the new text."""

    kind: DifferenceKind
    before: str
    old: str
    new: str
    after: str


def calls(
    corpus: Corpus,
    assistant: PageAssistant,
    limits: Limits,
    entry_of: Callable[[str], Entry],
    opening_of: Callable[[Entry], object],
) -> Blueprint:
    blueprint = Blueprint("correcting", __name__, url_prefix="/documents/<name>")
    corrections = Corrections(corpus, limits)

    def reply(name: str, correct: Callable[[Entry], Corrected]) -> Response:
        with corpus.cast.lock:
            entry = entry_of(name)
            done = correct(entry)
            answer, moved = assistant.carry_over(entry, done.before, done.after, done.change)
            before, after, units = (
                done.before.document,
                done.after.document,
                done.after.passages.units,
            )
            return json_reply(
                {
                    "id": done.id,
                    "opening": opening_of(entry),
                    "answer": answer,
                    "moved": moved,
                    "disturbed": _disturbed(done.disturbed, after, units),
                    "renamed": _renamed(before, after),
                    "copy": done.copy,
                }
            )

    @blueprint.post("/rewritings")
    def rewrite(name: str) -> Response:
        sent = json_body(_Rewritings)
        return reply(name, lambda entry: corrections.rewrite(entry, sent.rewritings))

    @blueprint.post("/reading")
    def settle(name: str) -> Response:
        sent = json_body(Choice)
        return reply(name, lambda entry: corrections.settle(entry, sent))

    @blueprint.post("/travel")
    def travel(name: str) -> Response:
        sent = json_body(_Travel)
        return reply(name, lambda entry: corrections.travel(entry, sent.id, sent.undoes))

    @blueprint.get("/source")
    def source(name: str) -> Response:
        carried = corrections.carried(entry_of(name))
        document = carried.document
        differences = differences_of(carried.alignment, is_same_format=True)
        return json_reply(
            {
                "differences": [_in_context(one, document.text) for one in differences],
                "disturbed": _disturbed(carried.disturbed, document, Utf16(document.text)),
                "mentions": sum(not mention.suggested for mention in document.mentions),
            }
        )

    @blueprint.post("/source-taken")
    def take_source(name: str) -> Response:
        return reply(name, corrections.carry)

    @blueprint.post("/source-declined")
    def decline_source(name: str) -> Response:
        with corpus.cast.lock:
            corrections.settle_source(entry_of(name))
        return json_reply({})

    return blueprint


def _disturbed(found: Sequence[Disturbed], after: Document, units: Utf16) -> list[_Disturbed]:
    words = {mention.id: after.text_of(mention) for mention in after.mentions} if found else {}
    return [
        _Disturbed(
            one.mention.id,
            one.fate,
            one.words,
            words.get(one.mention.id, ""),
            units.spans_to_units([one.place])[0],
        )
        for one in found
        if not one.mention.suggested
    ]


def _renamed(before: Document, after: Document) -> list[tuple[str, str]]:
    """The names of entities that quoted a word which has gone."""
    if not any(mention.entity for mention in before.mentions):
        return []
    now = {entity.id: entity.name or "" for entity in after.entities}
    named = ((entity.name, now.get(entity.id)) for entity in before.entities)
    return [(old, new) for old, new in named if old and new is not None and new != old]


def _in_context(difference: Difference, text: str) -> _Difference:
    start, end = difference.new_place
    if difference.kind in ("speaker", "times"):
        before, after = "", text[start:end][: 2 * _CONTEXT]
    else:
        before, after = words_around(text, difference.new_place, _CONTEXT)
    return _Difference(difference.kind, before, difference.old, difference.new, after)
