"""A search as the address of a page, and back."""

from __future__ import annotations

from dataclasses import dataclass, replace
from urllib.parse import urlencode

from flask import url_for
from werkzeug.datastructures import MultiDict

from maillon.concordance.query import Condition, Query


@dataclass(frozen=True)
class Address:
    """The query, and how its hits are shown."""

    query: Query
    sort: str = ""
    group: str = ""
    code: str = ""
    """The feature that the keys set."""
    values: str = ""
    """Those of the keys, if they are not the scheme's."""

    @classmethod
    def of(cls, fields: MultiDict[str, str]) -> Address:
        """The form has a column, a sign and a value where the address has one `where`."""
        query = Query.parse(fields.get("words", ""), fields.getlist("where"))
        rows = zip(*map(fields.getlist, ("column", "sign", "is")), strict=False)
        typed = (Condition.parse("".join(row)) for row in rows if row[0])
        view = (fields.get(name, "").strip() for name in ("sort", "group", "code", "values"))
        return cls(query.narrowed(*typed), *view)

    @property
    def columns(self) -> list[str]:
        return [*self.query.columns, self.sort.removeprefix("-"), self.group]

    def narrowed(self, *conditions: Condition) -> Address:
        return replace(self, query=self.query.narrowed(*conditions))

    @property
    def view(self) -> list[tuple[str, str]]:
        """The fields that a new query keeps."""
        return replace(self, query=Query()).fields()

    def bare(self) -> Address:
        return Address(self.query)

    def without(self, rank: int) -> Address:
        conditions = self.query.conditions[:rank] + self.query.conditions[rank + 1 :]
        return replace(self, query=replace(self.query, conditions=conditions))

    def fields(self, **changes: object) -> list[tuple[str, str]]:
        """An empty one is left out."""
        view = {"sort": self.sort, "group": self.group, "code": self.code, "values": self.values}
        fields = [("words", self.query.words), *(("where", c) for c in self.query.conditions)]
        return [(name, str(value)) for name, value in (*fields, *(view | changes).items()) if value]

    def url(self, endpoint: str = "search.page", **changes: object) -> str:
        query = urlencode(self.fields(**changes))
        return url_for(endpoint) + f"?{query}" * bool(query)
