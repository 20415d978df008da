"""A document's rows in the tables of mentions, of chains and of documents."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator

from glozz_io.document import Document, Mention
from glozz_io.formats.omissions import Aspect, WrittenFiles, losses_of
from glozz_io.formats.tables.csv_files import Cell, csv_bytes
from glozz_io.scheme.ancor import MENTION_FEATURES
from glozz_io.scheme.entity_labels import chain_labels
from glozz_io.scheme.relations import is_pronoun, main_stem
from glozz_io.text.segmentation import WordIndex, segmented

MENTION_COLUMNS = [
    *"document id speaker time left text right entity rank chain_length type".split(),
    *MENTION_FEATURES,
    *"other_features antecedent distance_in_words distance_in_mentions start end".split(),
    *"doubtful predicted model".split(),
]
CHAIN_COLUMNS = (
    "document entity length extent_in_words first_mention pronoun_share stability".split()
)
DOCUMENT_COLUMNS = (
    "document words speakers mentions chains singletons expletives longest_chain".split()
)
FEATURE_SEPARATOR = " | "
_CONTEXT = 60
_KEPT = {
    Aspect.SPEAKERS,
    Aspect.TIMING,
    Aspect.TYPES,
    Aspect.FEATURES,
    Aspect.DISCONTINUOUS,
    Aspect.LABELS,
}


def write(document: Document) -> WrittenFiles:
    table = csv_bytes(MENTION_COLUMNS, Tables(document).mentions())
    return WrittenFiles({".csv": table}, losses_of(document, _KEPT))


class Tables:
    """One document's rows."""

    def __init__(self, document: Document) -> None:
        self.document, self.labels = document, chain_labels(document)
        self.words = WordIndex(document.tokens or segmented("", document.text).tokens)
        self.chains = [entity.mentions for entity in document.entities]

    def mentions(self) -> Iterator[list[Cell]]:
        document, text = self.document, self.document.text.replace("\n", " ")
        referring = [mention for mention in document.mentions if mention.referring]
        order = {mention.id: rank for rank, mention in enumerate(referring)}
        places = {m.id: (chain, rank) for chain in self.chains for rank, m in enumerate(chain)}
        starts = [utterance.start for utterance in document.utterances]
        for mention in referring:
            chain, rank = places[mention.id]
            turn = (
                document.utterances[max(0, bisect_right(starts, mention.start) - 1)]
                if starts
                else None
            )
            before, features = chain[rank - 1] if rank else None, mention.features
            others = (f"{k}={x}" for k, x in features.items() if k not in MENTION_FEATURES)
            yield [
                *(document.id, mention.id),
                *((turn.speaker, turn.start_time) if turn else (None, None)),
                text[max(0, mention.start - _CONTEXT) : mention.start].strip(),
                self._text(mention),
                text[mention.end : mention.end + _CONTEXT].strip(),
                None if mention.chain_unknown else self.labels[mention.id],
                *(rank + 1, len(chain), mention.type),
                *map(features.get, MENTION_FEATURES),
                FEATURE_SEPARATOR.join(others),
                before.id if before else None,
                max(0, self._span(mention).start - self._span(before).stop) if before else None,
                order[mention.id] - order[before.id] if before else None,
                *(mention.start, mention.end, int(mention.doubtful)),
                " ".join(mention.still_predicted()),
                document.model if mention.score is not None or mention.still_predicted() else None,
            ]

    def chain_rows(self) -> Iterator[list[Cell]]:
        """Stability is 1 if all of a chain's nouns have one main word, and 0 if no two do."""
        for chain in (chain for chain in self.chains if chain[1:]):
            nouns = [mention for mention in chain if not is_pronoun(self.document, mention)]
            heads = {main_stem(self.document, noun) for noun in nouns}
            yield [
                *(self.document.id, self.labels[chain[0].id], len(chain)),
                max(self._span(mention).stop for mention in chain) - self._span(chain[0]).start,
                self._text(chain[0]),
                1 - len(nouns) / len(chain),
                (len(nouns) - len(heads)) / (len(nouns) - 1) if nouns[1:] else None,
            ]

    def totals(self) -> list[int]:
        """The document's row, after its name."""
        lengths, document = list(map(len, self.chains)), self.document
        return [
            len(self.words.starts),
            len({utterance.speaker for utterance in document.utterances} - {None}),
            *(sum(lengths), len(lengths) - lengths.count(1), lengths.count(1)),
            len(document.mentions) - sum(lengths),
            max(lengths, default=0),
        ]

    def _text(self, mention: Mention) -> str:
        return self.document.text_of(mention).replace("\n", " ")

    def _span(self, mention: Mention) -> range:
        return self.words.touched((mention.start, mention.end))
