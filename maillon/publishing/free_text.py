"""Leaving out the features in which annotators write what they like, such as notes."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from glozz_io import Document, Mention, Relation
from glozz_io.scheme.bookkeeping import is_bookkeeping
from glozz_io.scheme.declaration import shipped_scheme
from glozz_io.scheme.usage import MOST_VALUES

_MEASURE = re.compile(r"-?\d{1,6}(?:[.,]\d+)?")
"""Such as a distance in words. It is too short to be a telephone number."""


def without_free_text(documents: list[Document]) -> tuple[list[Document], list[str]]:
    """Copies without those features, and the features' names."""
    scheme = next((document.scheme for document in documents if document.scheme), shipped_scheme())
    of_mentions = _free((m for own in documents for m in own.mentions), scheme.features)
    of_links = _free((r for own in documents for r in own.relations), scheme.relation_features)

    def cleaned(document: Document) -> Document:
        mentions = [
            replace(
                mention,
                features=_without(mention.features, of_mentions),
                predicted=_without(mention.predicted, of_mentions),
            )
            for mention in document.mentions
        ]
        links = [replace(r, features=_without(r.features, of_links)) for r in document.relations]
        return replace(document, mentions=mentions, relations=links)

    return list(map(cleaned, documents)), sorted(of_mentions | of_links)


def _without(values: dict[str, str], features: set[str]) -> dict[str, str]:
    return {name: value for name, value in values.items() if name not in features}


def _free(items: Iterable[Mention | Relation], declared: dict[str, list[str]]) -> set[str]:
    """A scheme lists no values for such a feature. Without a scheme, its values tell."""
    values: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for item in items:
        for name, value in item.features.items():
            values[name][value] += 1

    def is_free(name: str) -> bool:
        if name in declared:
            return not declared[name]
        counts = values[name]
        if all(map(_MEASURE.fullmatch, counts)):
            return is_bookkeeping(name)
        longest = max(len(value.split()) for value in counts)
        is_list = longest <= 1 or (longest <= 3 and len(counts) < counts.total())
        return is_bookkeeping(name) or len(counts) > MOST_VALUES or not is_list

    return set(filter(is_free, values))
