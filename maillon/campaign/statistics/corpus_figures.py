"""`maillon stats`: a corpus in figures and in tables."""

from __future__ import annotations

import itertools
import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from glozz_io import Document, MaillonError
from glozz_io.disk.guard import Guard
from glozz_io.document import Scheme
from glozz_io.files.writing import Output
from glozz_io.formats.tables.csv_files import Row, csv_bytes
from glozz_io.formats.tables.rows import CHAIN_COLUMNS, Tables, mention_columns
from glozz_io.scheme.usage import scheme_of
from maillon.batch.inputs import Batch, say
from maillon.batch.tables import print_section, print_table
from maillon.campaign.statistics.figure_page import contrasts, figure_page
from maillon.campaign.statistics.groups import Groups, groups_of

TOTALS = ("words", "mentions", "chains", "singletons", "expletives")
_DISTANCES = ("words", "mentions", "sentences", "paragraphs")
_LONGEST_SEQUENCE = 3


@dataclass
class Corpus:
    """The rows of its tables."""

    scheme: Scheme
    counts: dict[str, dict[str, int]] = field(default_factory=dict)
    """By document."""
    mentions: defaultdict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))
    chains: defaultdict[str, list[Row]] = field(default_factory=lambda: defaultdict(list))

    @classmethod
    def of(cls, documents: list[Document], with_rows: bool, use_model: bool = False) -> Corpus:
        corpus = cls(scheme_of(documents))
        for document in documents:
            tables = Tables(document)  # before the parser, so a chain has its name of elsewhere
            corpus.counts[document.id] = tables.totals()
            if with_rows and use_model:
                from model.engines.parsing import fill_in_syntax

                fill_in_syntax(document)
            if with_rows:
                corpus.mentions[document.id] += tables.mentions(corpus.scheme)
                corpus.chains[document.id] += tables.chain_rows()
        return corpus

    def totals(self, names: Collection[str]) -> dict[str, int]:
        sums = {total: sum(self.counts[name][total] for name in names) for total in TOTALS}
        return {"documents": len(names), **sums}

    def densities(self, names: Collection[str]) -> dict[str, float | None]:
        def rate(part: str, whole: str, scale: int = 1) -> float | None:
            above, below = (sum(self.counts[n][key] for n in names) for key in (part, whole))
            return scale * above / below if below else None

        chained, chains = (rate(key, "words", 100) for key in ("chained_mentions", "chains"))
        return {
            "mentions_per_100_words": rate("mentions", "words", 100),
            "chains_per_100_words": chains,
            "chained_mentions_per_100_words": chained,
            "links_per_100_mentions": rate("links", "mentions", 100),
            "mean_chain_length": rate("chained_mentions", "chains"),
        }

    def figures(self, names: Collection[str]) -> Row:
        """Of a group of documents."""
        found: Row = {**self.totals(names), **self.densities(names)}
        rows = [row for name in names for row in self.mentions[name]]
        for unit in _DISTANCES:
            known = [x for row in rows if isinstance(x := row.get(f"distance_in_{unit}"), int)]
            found[f"mean_distance_in_{unit}"] = fmean(known) if known else None
        categories = Counter(str(row["category"]) for row in rows if row["category"])
        for category, count in sorted(categories.items()):
            found[f"percent_{category}"] = 100 * count / categories.total()
        return found

    def sequences(self) -> Iterator[Row]:
        """How often categories follow each other in a chain, anywhere and at its start."""
        anywhere, opening = Counter[tuple[str, ...]](), Counter[tuple[str, ...]]()
        for row in (row for rows in self.chains.values() for row in rows):
            chain = tuple(str(row["categories"] or "").split())
            for length in range(2, min(len(chain), _LONGEST_SEQUENCE) + 1):
                anywhere.update(chain[n : n + length] for n in range(len(chain) - length + 1))
                opening[chain[:length]] += 1
        for sequence, count in anywhere.most_common():
            yield {
                "sequence": " > ".join(sequence),
                "length": len(sequence),
                "count": count,
                "opening_a_chain": opening[sequence],
            }


def report_figures(
    batch: Batch, output: Output, as_json: bool, criteria: Sequence[str], use_model: bool
) -> None:
    if not (documents := list(batch.distinct_documents())):
        raise MaillonError(f"{batch.paths[0]}: no document was read. Check the path.")
    groups = groups_of(batch, criteria)
    corpus = Corpus.of(documents, bool(output.path or groups), use_model)
    totals, by_group = corpus.totals(corpus.counts), list(_group_rows(corpus, groups))
    if as_json:
        densities = corpus.densities(corpus.counts)
        print(json.dumps(totals | ({"groups": by_group, **densities} if groups else {})))
    else:
        print_table(list(map(str.capitalize, totals)), [[f"{n:,}" for n in totals.values()]], 0)
        for section in contrasts(by_group):
            print_section(section)
    if output.path:
        files = _files(corpus, groups, by_group)
        guard = Guard(batch.inputs.protected, output.overwrite)
        guard.write({output.path / name: data for name, data in files.items()})
        say(f"Wrote {', '.join(files)} to {output.path}.")


def _group_rows(corpus: Corpus, groups: Groups) -> Iterator[Row]:
    for criterion, group_of in groups.items():
        for group in sorted(set(group_of.values())):
            names = [name for name in corpus.counts if group_of[name] == group]
            yield {"by": criterion, "group": group, **corpus.figures(names)}


def _files(corpus: Corpus, groups: Groups, by_group: list[Row]) -> dict[str, bytes]:
    documents: list[Row] = [
        {"document": name, **counts, **corpus.densities([name])}
        | {f"by_{criterion}": group_of[name] for criterion, group_of in groups.items()}
        for name, counts in corpus.counts.items()
    ]
    mentions, chains = ([*itertools.chain(*x.values())] for x in (corpus.mentions, corpus.chains))
    sequences = list(corpus.sequences())
    files = {
        "mentions.csv": csv_bytes(mention_columns(corpus.scheme), mentions),
        "chains.csv": csv_bytes(CHAIN_COLUMNS, chains),
        "documents.csv": csv_bytes(list(documents[0]), documents),
    }
    for name, rows in (("sequences.csv", sequences), ("groups.csv", by_group)):
        if rows:
            files[name] = csv_bytes(list(dict.fromkeys(itertools.chain(*rows))), rows)
    tables = {"mentions": mentions, "chains": chains, "documents": documents}
    tables |= {"sequences": sequences, "groups": by_group}
    return files | {"index.html": figure_page(corpus.figures(corpus.counts), corpus.scheme, tables)}
