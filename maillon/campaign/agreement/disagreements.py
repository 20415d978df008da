"""The disagreements that `agree` counts, each in its text, with what each annotator chose."""

from __future__ import annotations

import re
from bisect import bisect_right
from dataclasses import dataclass
from urllib.parse import urlencode

from glozz_io import Document
from glozz_io.comparison.versions import in_context
from glozz_io.document import Span
from glozz_io.messages import _, pgettext

MISSING, BOUNDARY, LINK, FEATURE, RELATION = KINDS = (
    "missing",
    "boundary",
    "link",
    "feature",
    "relation",
)
_CONTEXT = 110
"""In letters, on each side."""
Pair = tuple[str, str]


@dataclass(frozen=True)
class Choice:
    """What one annotator has, where the other has something else."""

    span: Span | None = None
    """The mention, or its antecedent."""
    values: tuple[str, ...] = ()


@dataclass(frozen=True)
class Disagreement:
    """Between two annotators, on one mention."""

    kind: str
    span: Span
    choices: tuple[Choice, Choice]


@dataclass(frozen=True)
class Located:
    """A disagreement, as a page shows it."""

    document: Document
    pair: Pair
    disagreement: Disagreement

    @property
    def title(self) -> str:
        return kind_titles()[self.disagreement.kind]

    @property
    def filters(self) -> dict[str, str]:
        """It is among the examples of each count whose `query` has only some of these."""
        first, second = self.pair
        kind = self.disagreement.kind
        return {"kind": kind, "document": self.document.id, "first": first, "second": second}

    @property
    def speaker(self) -> str:
        turns = self.document.utterances
        rank = bisect_right(turns, self.disagreement.span[0], key=lambda turn: turn.start)
        return (turns[rank - 1].speaker if rank else None) or ""

    @property
    def context(self) -> tuple[str, str, str]:
        """The words before it, its own, and those after it."""
        text, (start, end) = self.document.text, self.disagreement.span
        before, after = text[max(0, start - _CONTEXT) : start], text[end : end + _CONTEXT]
        if start > _CONTEXT:
            before = re.sub(r"\A\S*", "…", before)
        if end + _CONTEXT < len(text):
            after = re.sub(r"\S*\Z", "…", after.rstrip(), count=1)
        return _on_one_line(before.lstrip()), text[start:end], _on_one_line(after.rstrip())

    @property
    def choices(self) -> list[tuple[str, str]]:
        return list(zip(self.pair, map(self._in_words, self.disagreement.choices), strict=True))

    def _in_words(self, choice: Choice) -> str:
        text, kind = self.document.text, self.disagreement.kind
        if kind == MISSING:
            return _("a mention") if choice.span else _("no mention")
        if kind == BOUNDARY and choice.span:
            return f"« {text[slice(*choice.span)]} »"
        if kind == LINK and choice.span:
            return _("its antecedent is {antecedent}", antecedent=in_context(text, choice.span))
        if kind == LINK:
            return _("it has no antecedent")
        return ", ".join(choice.values) or pgettext("relation", "none")


def kind_titles() -> dict[str, str]:
    return {
        MISSING: pgettext("disagreement", "missing"),
        BOUNDARY: pgettext("disagreement", "boundary"),
        LINK: pgettext("disagreement", "link"),
        FEATURE: pgettext("disagreement", "feature"),
        RELATION: pgettext("disagreement", "relation"),
    }


def query(kind: str, document: str | None = None, pair: Pair | None = None) -> str:
    """For the address of the disagreements behind one count."""
    first, second = pair or (None, None)
    filters = {"kind": kind, "document": document, "first": first, "second": second}
    return urlencode({name: value for name, value in filters.items() if value is not None})


def _on_one_line(text: str) -> str:
    return re.sub(r"\s*\n\s*", " / ", text)
