"""A corpus in figures and in tables. A person's work and a model's are never counted together."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from statistics import fmean

from glozz_io import Document
from glozz_io.comparison.votes_in_words import open_disputes
from glozz_io.document import CastRow, without_annotations
from glozz_io.editing.authorship import MODEL, PERSON, holds_work
from glozz_io.formats.tables.csv_files import Row, csv_bytes
from glozz_io.formats.tables.rows import CHAIN_COLUMNS, Tables, mention_columns
from glozz_io.scheme.usage import scheme_of
from glozz_io.text.plurals import counted
from maillon.campaign.statistics.character_sections import character_sections
from maillon.campaign.statistics.characters import CHARACTER_COLUMNS, NETWORK_COLUMNS, Characters
from maillon.campaign.statistics.figure_page import figure_page
from maillon.campaign.statistics.groups import Groups
from maillon.campaign.statistics.identities import Identities
from maillon.campaign.statistics.metadata import SpeakerGroups

TOTALS = ("words", "mentions", "chains", "singletons", "expletives")
_PROGRESS = ("worked_words", "counted_words", "confirmed_mentions", "suggested_mentions")
_DISTANCES = ("words", "mentions", "sentences", "paragraphs")
_LONGEST_SEQUENCE = 3
_COLUMNS = {"chains": CHAIN_COLUMNS, "characters": CHARACTER_COLUMNS, "network": NETWORK_COLUMNS}
"""These tables are written even when they have no row."""


class CorpusFigures:
    """Those of a person's work, or of a model's if nobody has worked through any stretch."""

    def __init__(
        self,
        documents: list[Document],
        with_rows: bool,
        use_model: bool,
        cast: Sequence[CastRow] | None = None,
        of_speakers: SpeakerGroups | None = None,
        with_suggestions: bool = False,
    ) -> None:
        """`with_suggestions`, all counts, and is called a model's."""
        self._of_speakers = of_speakers or {}
        self.scheme = scheme_of(documents)
        identities = Identities(documents if with_rows else [], cast)
        # Before the parser, which would rename chains.
        tables = [Tables(own, identities.by_mention.get(own.id, {})) for own in documents]
        for own in tables:
            own.annotated_by = MODEL if with_suggestions and own.annotated_by else own.annotated_by
        by_model = [own.document.id for own in tables if own.annotated_by == MODEL]
        has_work = any(own.annotated_by == PERSON and holds_work(own.document) for own in tables)
        self.annotated_by = MODEL if by_model and not has_work else PERSON
        self.left_out = by_model if has_work else []
        """The documents that only a model annotated, if a person worked on others."""
        self.counts = {own.document.id: self._counts(own) for own in tables}
        self._authors = {own.document.id: own.annotated_by for own in tables}
        self.disputes = sum(len(open_disputes(document)) for document in documents)
        self._mentions: dict[str, list[Row]] = {}
        self._chains: list[Row] = []
        for own in tables if with_rows else ():
            if use_model:
                from model.engines.parsing import fill_in_syntax

                fill_in_syntax(own.document)
            self._mentions[own.document.id] = list(own.mentions(self.scheme))
            if own.annotated_by == self.annotated_by:
                self._chains += own.chain_rows()
        self.characters = Characters(
            list(map(self._counted, tables)) if with_rows else [], identities
        )

    def _counted(self, tables: Tables) -> Document:
        is_counted = tables.annotated_by == self.annotated_by
        return tables.counted() if is_counted else without_annotations(tables.document)

    def _counts(self, tables: Tables) -> dict[str, int]:
        totals, progress = tables.totals(), tables.progress()
        words = totals["words"] if self.annotated_by == MODEL else progress["worked_words"]
        counts = totals | {"counted_words": words}
        if tables.annotated_by != self.annotated_by:
            counts = {k: n if k in ("words", "speakers") else 0 for k, n in counts.items()}
        return counts | progress

    def totals(self, names: Collection[str]) -> dict[str, int]:
        sums = {key: sum(self.counts[n][key] for n in names) for key in (*TOTALS, *_PROGRESS)}
        return {"documents": len(names), **sums}

    def scope(self) -> str:
        """Whose work the figures count, and how much of the text, in words."""
        totals = self.totals(self.counts)
        words = f"{totals['counted_words']:,} of {counted(totals['words'], 'word')}"
        if self.annotated_by == MODEL:
            return (
                f"These figures are a model's, on {words}. Of its mentions, a person has marked "
                f"or confirmed {totals['confirmed_mentions']:,}, and "
                f"{totals['suggested_mentions']:,} are only suggested."
            )
        left_out = {
            "suggested mention": totals["suggested_mentions"],
            "confirmed mention": totals["confirmed_mentions"] - totals["mentions"],
        }
        scope = f"These figures count a person's work, on the {words} that were worked through."
        if parts := [counted(number, noun) for noun, number in left_out.items() if number]:
            scope += f" Left out, in the rest of the text: {' and '.join(parts)}."
        if self.left_out:
            scope += (
                f" Only a model annotated {counted(len(self.left_out), 'document')}, such as "
                f'"{self.left_out[0]}".'
            )
        if self.left_out or totals["suggested_mentions"]:
            scope += " --with-suggestions counts all."
        return scope

    def densities(self, names: Collection[str]) -> dict[str, float | None]:
        def rate(part: str, whole: str, scale: int = 1) -> float | None:
            above, below = (sum(self.counts[n][key] for n in names) for key in (part, whole))
            return scale * above / below if below else None

        return {
            "mentions_per_100_words": rate("mentions", "counted_words", 100),
            "chains_per_100_words": rate("chains", "counted_words", 100),
            "chained_mentions_per_100_words": rate("chained_mentions", "counted_words", 100),
            "links_per_100_mentions": rate("links", "mentions", 100),
            "mean_chain_length": rate("chained_mentions", "chains"),
        }

    def _counted_mentions(self, names: Collection[str]) -> list[Row]:
        rows = (row for n in names if self.counts[n]["counted_words"] for row in self._mentions[n])
        return [row for row in rows if row["worked_through"] or self.annotated_by == MODEL]

    def figures(self, names: Collection[str]) -> Row:
        """Of a group of documents."""
        found = {**self.totals(names), **self.densities(names)}
        return found | _distances_and_categories(self._counted_mentions(names))

    def sequences(self) -> Iterator[Row]:
        """How often categories follow each other in a chain, anywhere and at its start."""
        anywhere, opening = Counter[tuple[str, ...]](), Counter[tuple[str, ...]]()
        for row in self._chains:
            run = tuple(str(row["categories"] or "").split())
            for length in range(2, min(len(run), _LONGEST_SEQUENCE) + 1):
                anywhere.update(run[n : n + length] for n in range(len(run) - length + 1))
                opening[run[:length]] += 1
        for sequence, count in anywhere.most_common():
            yield {
                "sequence": " > ".join(sequence),
                "length": len(sequence),
                "count": count,
                "opening_a_chain": opening[sequence],
            }

    def group_rows(self, groups: Groups) -> list[Row]:
        rows: list[Row] = []
        for criterion, group_of in groups.items():
            for group in sorted(set(group_of.values())):
                names = [name for name in self.counts if group_of[name] == group]
                rows.append({"by": criterion, "group": group, **self.figures(names)})
        mentions = self._counted_mentions(self.counts) if self._of_speakers else []
        for criterion, of_speaker in self._of_speakers.items():
            said_by = [of_speaker.get((str(m["document"]), str(m["speaker"]))) for m in mentions]
            for group, speakers in sorted(Counter(of_speaker.values()).items()):
                own = [row for row, its in zip(mentions, said_by, strict=True) if its == group]
                sizes: Row = {"speakers": speakers, "mentions": len(own)}
                rows.append({"by": criterion, "group": group, **sizes})
                rows[-1] |= _distances_and_categories(own)
        return rows

    def files(self, groups: Groups) -> dict[str, bytes]:
        """The tables and their page, by name."""
        documents: list[Row] = [
            {"document": name, **counts, **self.densities([name])}
            | {"annotated_by": self._authors[name]}
            | {f"by_{criterion}": group_of[name] for criterion, group_of in groups.items()}
            for name, counts in self.counts.items()
        ]
        tables = {
            "chains": self._chains,
            "documents": documents,
            "sequences": list(self.sequences()),
            "groups": self.group_rows(groups),
            "characters": list(self.characters.rows()),
            "network": list(self.characters.network_rows()),
        }
        every_mention = chain(*self._mentions.values())
        files = {"mentions.csv": csv_bytes(mention_columns(self.scheme), every_mention)}
        for name, rows in tables.items():
            if columns := _COLUMNS.get(name) or list(dict.fromkeys(chain(*rows))):
                labelled = ({"annotated_by": self.annotated_by} | row for row in rows)
                others = [column for column in columns if column != "annotated_by"]
                files[f"{name}.csv"] = csv_bytes([*others, "annotated_by"], labelled)
        tables["mentions"] = self._counted_mentions(self.counts)
        characters = character_sections(self.characters, self.annotated_by)
        page = figure_page(self.scope(), self.figures(self.counts), self.scheme, tables, characters)
        return files | {"index.html": page}


def _distances_and_categories(rows: list[Row]) -> Row:
    found: Row = {}
    for unit in _DISTANCES:
        known = [x for row in rows if isinstance(x := row.get(f"distance_in_{unit}"), int)]
        found[f"mean_distance_in_{unit}"] = fmean(known) if known else None
    categories = Counter(str(row["category"]) for row in rows if row["category"])
    for category, count in sorted(categories.items()):
        found[f"percent_{category}"] = 100 * count / categories.total()
    return found
