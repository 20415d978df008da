"""What the concordance's pages have in common: waiting for the index, and showing a hit."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import msgspec
from flask import abort, make_response, render_template

from glozz_io.document import Span
from glozz_io.errors import Diagnostic, MaillonError, place
from glozz_io.formats.tables.rows import one_line
from glozz_io.messages import _, translated
from maillon.concordance.bulk import Target
from maillon.concordance.columns import ANTECEDENT, MENTION, OWN, Columns, label_of, labels
from maillon.concordance.hits import Concordance, Hit
from maillon.web.concordance.searchable import Readiness, Searchable
from recommender.errors import RequestError

SECONDS_OF_WORK = 2.0
"""That a request gives to the model, and then to the index."""
_CONTEXT = 200
_OF_THE_SOURCE = "document", "person", "speaker"
_NOT_OF_AN_ANTECEDENT = "left", "right", "document", MENTION, "worked_through"


def ready(searchable: Searchable, columns: Sequence[str]) -> tuple[Concordance, Readiness]:
    """Until the index is whole, the answer is a page that waits for it."""
    readiness = searchable.ready(columns, SECONDS_OF_WORK)
    if readiness.concordance is None:
        page = render_template("concordance/waiting.html", readiness=readiness, needed=columns)
        abort(make_response(page, 202))
    return readiness.concordance, readiness


def in_words(trouble: MaillonError | Diagnostic) -> str:
    if isinstance(trouble, Diagnostic):
        return f"{place(trouble.file, trouble.line)}: {translated(trouble.message)}"
    return translated(trouble)


def choices_of(columns: Columns) -> list[tuple[str, list[tuple[str, str]]]]:
    """For a list of columns: its headings, and under each the columns with their labels."""
    first, rest = list(labels())[:2], list(labels())[2:]
    own = [*first, *columns.features, *(name for name in rest if name not in _OF_THE_SOURCE)]
    before = [name for name in (*own, "person") if name not in _NOT_OF_AN_ANTECEDENT]
    groups = {
        _("The mention"): own,
        _("Its document and speaker"): [*_OF_THE_SOURCE, *columns.metadata],
        _("Its antecedent"): [ANTECEDENT + name for name in before],
        _("Without the model’s values"): [OWN + name for name in columns.annotated],
    }
    return [(title, [(name, label_of(name)) for name in names]) for title, names in groups.items()]


class Tick(NamedTuple):
    """A hit, as a form sends it back."""

    document: str
    text: str
    """The text's checksum. The places mean nothing once it has been corrected."""
    target: Target

    @classmethod
    def of(cls, hit: Hit) -> Tick:
        target = Target(hit.span, str(hit.cell("id") or ""))
        return cls(hit.document.id, hit.document.checksum, target)

    @classmethod
    def parse(cls, sent: str) -> Tick:
        try:
            return msgspec.json.decode(sent, type=Tick)
        except msgspec.DecodeError as error:
            raise RequestError(_("This is no hit of a search. Reload the page.")) from error

    def __str__(self) -> str:
        return msgspec.json.encode(self).decode()


@dataclass(frozen=True)
class Excerpt:
    """Some words in their context. A bar stands between two lines."""

    left: str
    words: str
    right: str

    @classmethod
    def of(cls, text: str, span: Span) -> Excerpt:
        start, end = span
        left, right = text[max(0, start - _CONTEXT) : start], text[end : end + _CONTEXT]
        left = re.sub(r"^\S*\s+", "… ", left) if start > _CONTEXT else left.lstrip()
        right = re.sub(r"\s+\S*$", " …", right) if end + _CONTEXT < len(text) else right.rstrip()
        return cls(_barred(left), one_line(text[start:end]), _barred(right))


def _barred(context: str) -> str:
    return re.sub(r"\s*\n\s*", " | ", context)
