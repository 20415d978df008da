"""Applying an edited table of mentions to the documents that it came from."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path

from glozz_io.document import Document, Mention, set_chains
from glozz_io.files.source import Options, Source
from glozz_io.formats.tables.csv_files import csv_rows
from glozz_io.scheme.ancor import MENTION_FEATURES, new_value
from glozz_io.scheme.entity_labels import chain_labels
from glozz_io.scheme.relations import complete_relations

_NEEDED = ("document", "id", "entity")


class TableOfEdits:
    """Mentions with the same `entity` become one chain. A mention without a row stays as it is."""

    def __init__(self, path: Path, options: Options) -> None:
        self.source = Source.open(path, options)
        self.unused: defaultdict[str, list[tuple[int, dict[str, str]]]] = defaultdict(list)
        """The rows that have yet to be applied, by document."""
        for line, row in csv_rows(self.source):
            if missing := [name for name in _NEEDED if name not in row]:
                message = f'has no column "{missing[0]}". Start from the file that "stats" writes.'
                raise self.source.error(1, message)
            if any(row.values()):
                self.unused[row["document"]].append((line, row))

    def apply(self, document: Document) -> Document:
        # A spreadsheet turns the name 007 into 7.
        rows = self.unused.pop(document.id, None) or self.unused.pop(document.id.lstrip("0"), [])
        mentions = {mention.id: mention for mention in document.mentions if mention.referring}
        labels, firsts = chain_labels(document), {chain[0] for chain in document.chains}
        entities = {n: "" if mentions[n].chain_unknown else label for n, label in labels.items()}
        before = dict(entities)
        for line, row in rows:
            mention = mentions.get(row["id"])
            if mention is None or row.get("start", "") not in ("", str(mention.start)):
                raise self.source.error(
                    line,
                    f'{document.id} has no mention "{row["id"]}" at that place. Give the documents '
                    "that the table was made from.",
                )
            entities[mention.id] = row["entity"]
            _set_features(mention, row)
        if entities == before:
            return document
        chains: defaultdict[object, list[str]] = defaultdict(list)
        names = {mention.entity for mention in document.mentions}
        made_up = set(before.values()) - names
        for name, label in entities.items():
            mentions[name].chain_unknown &= not label
            mentions[name].entity = label if label and label not in made_up else None
            chains[label or (name,)].append(name)
        set_chains(document, chains.values())
        now_first = {chain[0] for chain in document.chains}
        for mention in (mentions[n] for n in firsts ^ now_first if "NEW" in mentions[n].features):
            mention.features["NEW"] = new_value(mention.id in now_first, mention.type)
        document.relations = complete_relations(document)
        return document


def _set_features(mention: Mention, row: dict[str, str]) -> None:
    mention.type = row.get("type", mention.type) or None
    for name in row.keys() & MENTION_FEATURES:
        if row[name]:
            mention.features[name] = row[name]
        elif mention.features.get(name):
            del mention.features[name]
