"""What is searched for. The command and the page's address both spell one of these."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache

from glozz_io.errors import UsageError
from glozz_io.formats.tables.csv_files import Cell
from glozz_io.messages import _
from maillon.concordance.columns import label_of, label_of_value
from maillon.concordance.wording import alternatives, text_of, value_matcher

_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
SIGNS = "=", "!=", *_COMPARISONS
_CONDITION = re.compile(r"\s*(.+?)\s*(!=|<=|>=|=|<|>)(.*)", re.DOTALL)
_NUMBER = re.compile(r"-?\d+([.,]\d+)?")


@dataclass(frozen=True)
class Condition:
    """On one column of a hit."""

    column: str
    sign: str
    value: str

    def __post_init__(self) -> None:
        if self.sign in _COMPARISONS and number_in(self.value) is None:
            raise UsageError(_("{condition}: only a number can follow this sign.", condition=self))

    def __str__(self) -> str:
        return f"{self.column}{self.sign}{self.value}"

    @classmethod
    def parse(cls, typed: str) -> Condition:
        if not (found := _CONDITION.fullmatch(typed)):
            raise UsageError(
                _("“{typed}” is no condition. Write COLUMN=VALUE, as in type=PR.", typed=typed)
            )
        return cls(found[1], found[2], found[3].strip())

    def test(self) -> Callable[[Cell], bool]:
        """It remembers its answers, since a column has few values."""
        if self.sign in _COMPARISONS:
            compare, limit = _COMPARISONS[self.sign], number_in(self.value)
            assert limit is not None
            return cache(lambda cell: (own := number_in(cell)) is not None and compare(own, limit))
        matches, is_wanted = value_matcher(self.value), self.sign == "="
        return cache(lambda cell: matches(cell) == is_wanted)

    def clause(self) -> str:
        column, value = label_of(self.column), self.value
        if self.sign in _COMPARISONS:
            return {
                "<": _("{column} is below {value}", column=column, value=value),
                "<=": _("{column} is at most {value}", column=column, value=value),
                ">": _("{column} is above {value}", column=column, value=value),
                ">=": _("{column} is at least {value}", column=column, value=value),
            }[self.sign]
        if value in ("", "*"):
            if (self.sign == "=") == (value == ""):
                return _("{column} is empty", column=column)
            return _("{column} is not empty", column=column)
        values = ("…".join(parts).strip() for parts in alternatives(value))
        first, *others = (_quoted(label_of_value(self.column, own)) for own in values)
        for other in others:
            first = _("{one} or {other}", one=first, other=other)
        if self.sign == "=":
            return _("{column} is {value}", column=column, value=first)
        return _("{column} is not {value}", column=column, value=first)


@dataclass(frozen=True)
class Query:
    """With words, a hit is an occurrence of them. Without, it is a mention."""

    words: str = ""
    conditions: tuple[Condition, ...] = ()

    @classmethod
    def parse(cls, words: str, conditions: Iterable[str]) -> Query:
        return cls(" ".join(words.split()), tuple(map(Condition.parse, conditions)))

    @property
    def columns(self) -> list[str]:
        return [condition.column for condition in self.conditions]

    def narrowed(self, *conditions: Condition) -> Query:
        return replace(self, conditions=tuple(dict.fromkeys((*self.conditions, *conditions))))

    def sentence(self) -> str:
        words = _quoted(self.words)
        if not self.conditions:
            return _("Occurrences of {words}", words=words) if self.words else _("All mentions")
        clauses, *others = (condition.clause() for condition in self.conditions)
        for other in others:
            clauses = _("{one}, and {other}", one=clauses, other=other)
        if self.words:
            return _("Occurrences of {words} where {clauses}", words=words, clauses=clauses)
        return _("Mentions where {clauses}", clauses=clauses)


def number_in(cell: Cell) -> float | None:
    if isinstance(cell, int | float):
        return cell
    text = text_of(cell).strip()
    return float(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def _quoted(words: str) -> str:
    return _("“{words}”", words=words)
