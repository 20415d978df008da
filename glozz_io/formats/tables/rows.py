"""A document's rows in the tables of mentions, of chains and of documents."""

from __future__ import annotations

import zlib
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

from glozz_io.cast.casting import character_by_entity
from glozz_io.chains.labels import chain_labels
from glozz_io.chains.relations import (
    is_pronoun,
    main_stem,
    main_word_of,
    relation_type_by_mention,
)
from glozz_io.document import (
    COREFERENCE_TYPES,
    Coverage,
    Document,
    Entity,
    Mention,
    Relation,
    Scheme,
    is_within,
)
from glozz_io.editing.authorship import MODEL, PERSON, is_predicted, worked_part, worked_stretches
from glozz_io.formats.omissions import Aspect, WrittenFiles, losses_of
from glozz_io.formats.tables.csv_files import Cell, Row, csv_bytes
from glozz_io.scheme.usage import scheme_of
from glozz_io.text.coverage import worked_words
from glozz_io.text.segmentation import WordIndex, with_tokens
from glozz_io.text.structure import Structure

_BEFORE_FEATURES = (
    "document id speaker time left text right entity character rank chain_length type"
).split()
SYNTAX_COLUMNS = "main_word", "category", "function", "dislocated"
_AFTER_FEATURES = [
    *"other_features antecedent distance_in_words distance_in_mentions start end".split(),
    *"doubtful predicted model".split(),
    *"main_word category function".split(),
    *"distance_in_sentences distance_in_paragraphs links checksum".split(),
    *"suggested chain_suggested worked_through dislocated relation_type link_type".split(),
]
FIXED_COLUMNS = *_BEFORE_FEATURES, *_AFTER_FEATURES
CHAIN_COLUMNS = (
    "document entity character length extent_in_words first_mention pronoun_share stability "
    "categories"
).split()
DELETE = "delete"
"""A column to add. A yes in it removes the row's mention."""
FEATURE_SEPARATOR = " | "
MARK_SEPARATOR = "_"
_CONTEXT = 60
_KEPT = {
    Aspect.DOUBTS,
    Aspect.SPEAKERS,
    Aspect.TIMING,
    Aspect.TYPES,
    Aspect.FEATURES,
    Aspect.DISCONTINUOUS,
    Aspect.LABELS,
    Aspect.SUGGESTIONS,
    Aspect.MODEL,
    Aspect.CAST,
}


def write(document: Document) -> WrittenFiles:
    scheme = scheme_of([document])
    table = csv_bytes(mention_columns(scheme), Tables(document).mentions(scheme))
    return WrittenFiles({".csv": table}, losses_of(document, _KEPT))


def mention_columns(scheme: Scheme) -> list[str]:
    return [*_BEFORE_FEATURES, *feature_columns(scheme), *_AFTER_FEATURES]


def feature_columns(scheme: Scheme) -> dict[str, str]:
    """By column, its feature. One that has the name of another column says that it is a feature."""
    return {
        f"feature_{name}" if name.casefold() in (*FIXED_COLUMNS, DELETE) else name: name
        for name in scheme.features
    }


class Tables:
    """One document's rows, each by column.

    Every mention has a row. Totals and chains are those of a person's work on the stretches that
    were worked through, or else those of the model that annotated the document.
    """

    def __init__(self, document: Document, characters: Mapping[str, str] | None = None) -> None:
        """`characters` goes by the ids of mentions. Without it, the document's cast decides."""
        self.document = document
        self._characters = _characters_of(document) if characters is None else characters
        self._labels = chain_labels(document)
        self._relation_types = relation_type_by_mention(document)
        self._words = WordIndex(with_tokens(document).tokens)
        self._stretches = worked_stretches(document)
        self.annotated_by = _annotated_by(document)

    def mentions(self, scheme: Scheme) -> Iterator[Row]:
        document, columns = self.document, feature_columns(scheme)
        starts = [turn.start for turn in document.utterances]
        measures = self._measures(self.counted())
        if len(measures) < sum(mention.referring for mention in document.mentions):
            measures = self._measures(document) | measures
        for mention in (mention for mention in document.mentions if mention.referring):
            row = self._own_cells(mention, columns) | measures[mention.id]
            if starts:
                turn = document.utterances[max(0, bisect_right(starts, mention.start) - 1)]
                row |= {"speaker": turn.speaker, "time": turn.start_time}
            yield row

    def chain_rows(self) -> Iterator[Row]:
        return (self._chain_row(e) for e in self.counted().entities if e.mentions[1:])

    def totals(self) -> dict[str, int]:
        counted = self.counted()
        entities = counted.entities
        lengths = [len(entity.mentions) for entity in entities]
        return {
            "words": len(self._words.starts),
            "speakers": len({utterance.speaker for utterance in counted.utterances} - {None}),
            "mentions": sum(lengths),
            "chains": len(lengths) - lengths.count(1),
            "singletons": sum(not e.mentions[1:] and self._is_chained(e.first) for e in entities),
            "expletives": len(counted.mentions) - sum(lengths),
            "longest_chain": max(lengths, default=0),
            "chained_mentions": sum(lengths) - lengths.count(1),
            "links": sum(link.type not in COREFERENCE_TYPES for link in counted.relations),
        }

    def progress(self) -> dict[str, int]:
        """How far the work has got, in all of the document."""
        referring = [mention for mention in self.document.mentions if mention.referring]
        suggested = sum(mention.suggested for mention in referring)
        worked = replace(self.document, annotated=Coverage(ranges=self._stretches))
        return {
            "worked_words": worked_words(worked),
            "confirmed_mentions": len(referring) - suggested,
            "suggested_mentions": suggested,
        }

    def counted(self) -> Document:
        return self.document if self.annotated_by == MODEL else worked_part(self.document)

    def _measures(self, document: Document) -> dict[str, Row]:
        """By the id of each referring mention, its links and its place in its chain."""
        referring = (mention for mention in document.mentions if mention.referring)
        order = {mention.id: rank for rank, mention in enumerate(referring)}
        structure = Structure(document)
        links: defaultdict[str, list[Relation]] = defaultdict(list)
        for link in document.relations:
            if link.type not in COREFERENCE_TYPES:
                links[link.source].append(link)
        rows: dict[str, Row] = {}
        for chain in (entity.mentions for entity in document.entities):
            for rank, mention in enumerate(chain, 1):
                own = links[mention.id]
                rows[mention.id] = {
                    "links": FEATURE_SEPARATOR.join(f"{link.type} {link.target}" for link in own),
                    "link_type": FEATURE_SEPARATOR.join(sorted({link.type for link in own})),
                }
                if self._is_chained(mention):
                    rows[mention.id] |= {"rank": rank, "chain_length": len(chain)}
            for before, mention in pairwise(chain):
                ends = before.start, mention.start
                words_between = self._span(mention).start - self._span(before).stop
                rows[mention.id] |= {
                    "antecedent": before.id,
                    "relation_type": self._relation_types.get(mention.id),
                    "distance_in_words": max(0, words_between),
                    "distance_in_mentions": order[mention.id] - order[before.id],
                    "distance_in_sentences": structure.sentences_between(*ends),
                    "distance_in_paragraphs": structure.paragraphs_between(*ends),
                }
        return rows

    def _is_chained(self, mention: Mention) -> bool:
        """A mention whose entity nobody has chosen is not known to be a singleton."""
        return self.document.annotated.chains and not mention.chain_unknown

    def _checksum(self, mention: Mention) -> str:
        """Of what a table can edit. The letter keeps a spreadsheet from taking it for a number."""
        editable = self._labels[mention.id], sorted(mention.values().items()), mention.doubtful
        mark = character_mark(self._character(mention) or "")
        return f"x{zlib.crc32(ascii(editable).encode()):08x}{mark}"

    def _character(self, mention: Mention) -> str | None:
        return None if mention.chain_unknown else self._characters.get(mention.id)

    def _own_cells(self, mention: Mention, columns: dict[str, str]) -> dict[str, Cell]:
        document, features, predicted = self.document, mention.features, mention.still_predicted()
        others = (f"{name}={x}" for name, x in features.items() if name not in columns.values())
        return {
            "document": document.id,
            "id": mention.id,
            "left": left_of(document.text, mention.start),
            "text": one_line(document.text_of(mention)),
            "right": right_of(document.text, mention.end),
            "entity": None if mention.chain_unknown else self._labels[mention.id],
            "character": self._character(mention),
            "type": mention.type,
            **{column: features.get(name) for column, name in columns.items()},
            "other_features": FEATURE_SEPARATOR.join(others),
            "start": mention.start,
            "end": mention.end,
            "doubtful": int(mention.doubtful),
            "predicted": " ".join(predicted),
            "model": document.model if mention.has_a_models_chain or predicted else None,
            "main_word": main_word_of(document, mention),
            "category": mention.category,
            "function": mention.function,
            "dislocated": None if mention.dislocated is None else int(mention.dislocated),
            "checksum": self._checksum(mention),
            "suggested": int(mention.suggested),
            "chain_suggested": int(mention.has_a_models_chain),
            "worked_through": int(is_within(mention.spans[0], self._stretches)),
        }

    def _chain_row(self, entity: Entity) -> Row:
        """Stability is 1 if all of a chain's nouns have one main word, and 0 if no two do."""
        chain = entity.mentions
        nouns = [mention for mention in chain if not is_pronoun(self.document, mention)]
        heads = {main_stem(self.document, noun) for noun in nouns}
        last_word = max(self._span(mention).stop for mention in chain)
        categories = [mention.category for mention in chain if mention.category]
        return {
            "document": self.document.id,
            "entity": self._labels[entity.first.id],
            "character": self._character(entity.first),
            "length": len(chain),
            "extent_in_words": last_word - self._span(entity.first).start,
            "first_mention": one_line(self.document.text_of(entity.first)),
            "pronoun_share": 1 - len(nouns) / len(chain),
            "stability": (len(nouns) - len(heads)) / (len(nouns) - 1) if nouns[1:] else None,
            "categories": " ".join(categories) if len(categories) == len(chain) else None,
        }

    def _span(self, mention: Mention) -> range:
        return self._words.touched((mention.start, mention.end))


def character_mark(character: str) -> str:
    """The end of a row's checksum. It shows an edit, whichever cast the table was made with."""
    plain = " ".join(character.split())
    return f"{MARK_SEPARATOR}{zlib.crc32(ascii(plain).encode()) % 4096:03x}" if plain else ""


def _characters_of(document: Document) -> dict[str, str]:
    characters = character_by_entity(document, document.cast) if document.cast else {}
    entities = (entity for entity in document.entities if entity.id in characters)
    return {mention.id: characters[entity.id] for entity in entities for mention in entity.mentions}


def _annotated_by(document: Document) -> str | None:
    """A model's, too, if it chose every chain of a person's mentions."""
    chained = [mention for mention in document.mentions if mention.referring]
    if chained and all(mention.has_a_models_chain for mention in chained):
        return MODEL
    if worked_stretches(document) != []:
        return PERSON
    return MODEL if is_predicted(document) else None


def left_of(text: str, start: int) -> str:
    return one_line(text[max(0, start - _CONTEXT) : start])


def right_of(text: str, end: int) -> str:
    return one_line(text[end : end + _CONTEXT])


def one_line(text: str) -> str:
    return text.replace("\n", " ").strip()
