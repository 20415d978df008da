"""Where each character appears, and who shares a paragraph with whom."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import combinations

from glozz_io import Document, Mention
from glozz_io.cast.rows import Cast
from glozz_io.chains.relations import is_pronoun
from glozz_io.formats.tables.csv_files import Row
from glozz_io.formats.tables.rows import FEATURE_SEPARATOR
from glozz_io.text.ordering import natural_order
from glozz_io.text.segmentation import WordIndex, with_tokens
from glozz_io.text.structure import Structure
from maillon.campaign.statistics.identities import Identities

CHARACTER_COLUMNS = (
    "character origin names wordings mentions by_name pronouns documents paragraphs first_document "
    "first_paragraph first_start last_document last_paragraph last_start Id"
).split()
"""Gephi takes a table with the column Id for one of nodes, unless it has a column Source."""
NETWORK_COLUMNS = "Source Target Type Weight".split()
_MOST_WORDINGS = 20


@dataclass(frozen=True)
class Appearance:
    """One mention's place."""

    document: str
    paragraph: int
    start: int
    word: int
    """Counted through all the documents."""


@dataclass
class Character:
    """One person's mentions, in all the documents."""

    name: str
    number: int
    appearances: list[Appearance] = field(default_factory=list)
    names: Counter[str] = field(default_factory=Counter)
    wordings: Counter[str] = field(default_factory=Counter)
    """Those that are neither in the cast nor pronouns."""

    @property
    def paragraphs(self) -> set[tuple[str, int]]:
        return {(place.document, place.paragraph) for place in self.appearances}


class Characters:
    """Documents follow each other in the order of their ids, where 2 comes before 10."""

    def __init__(self, documents: list[Document], identities: Identities) -> None:
        """The documents have only the mentions that are to be counted."""
        self.identities = identities
        self.words: dict[str, int] = {}
        """By document, in order."""
        self.without_paragraphs: list[str] = []
        """The documents in which runs of sentences stand for some paragraphs."""
        self._cast = Cast(identities.rows)
        self._by_name: dict[str, Character] = {}
        for document in sorted(documents, key=lambda document: natural_order(document.id)):
            self._add(document)
        self.ranked = sorted(self._by_name.values(), key=lambda own: -len(own.appearances))
        self.shared_paragraphs = self._shared_paragraphs()

    def rows(self) -> Iterator[Row]:
        for own in self.ranked:
            row: Row = {
                "character": own.name,
                "origin": self.identities.origin_of(own.name),
                "names": _listed(own.names.most_common()),
                "wordings": _listed(own.wordings.most_common(_MOST_WORDINGS)),
                "mentions": len(own.appearances),
                "by_name": own.names.total(),
                "pronouns": len(own.appearances) - own.names.total() - own.wordings.total(),
                "documents": len({place.document for place in own.appearances}),
                "paragraphs": len(own.paragraphs),
                "Id": own.name,
            }
            for end, place in (("first", own.appearances[0]), ("last", own.appearances[-1])):
                row[f"{end}_document"] = place.document
                row[f"{end}_paragraph"] = place.paragraph
                row[f"{end}_start"] = place.start
            yield row

    def network_rows(self) -> Iterator[Row]:
        for (one, other), count in self.shared_paragraphs.most_common():
            yield {"Source": one, "Target": other, "Type": "Undirected", "Weight": count}

    def _add(self, document: Document) -> None:
        words, before = WordIndex(with_tokens(document).tokens), sum(self.words.values())
        self.words[document.id] = len(words.starts)
        names = self.identities.by_mention[document.id]
        mentions = [m for m in document.mentions if m.id in names and not m.chain_unknown]
        if not mentions:
            return
        paragraphs, has_runs = Structure(document).meeting_places()
        self.without_paragraphs += [document.id] * has_runs
        for mention in mentions:
            name, start = names[mention.id], mention.start
            own = self._by_name.setdefault(name, Character(name, self.identities.numbers[name]))
            paragraph = max(1, bisect_right(paragraphs, start))
            word = before + max(0, bisect_right(words.starts, start) - 1)
            own.appearances.append(Appearance(document.id, paragraph, start, word))
            self._count_wording(own, document, mention)

    def _count_wording(self, own: Character, document: Document, mention: Mention) -> None:
        words = " ".join(document.text_of(mention).split())
        row = self._cast.row_of(words)
        if row and row.character == own.name:
            own.names[row.wording] += 1
        elif not is_pronoun(document, mention):
            own.wordings[words] += 1

    def _shared_paragraphs(self) -> Counter[tuple[str, str]]:
        """By pair, with the more often mentioned first."""
        present: defaultdict[tuple[str, int], list[str]] = defaultdict(list)
        for own in self.ranked:
            for paragraph in sorted(own.paragraphs):
                present[paragraph].append(own.name)
        return Counter(pair for names in present.values() for pair in combinations(names, 2))


def _listed(counts: list[tuple[str, int]]) -> str:
    return FEATURE_SEPARATOR.join(f"{words} ({count})" for words, count in counts)
