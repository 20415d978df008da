"""`maillon names`: a table of a corpus's proper names and speakers, for a person to fill in."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import groupby
from textwrap import shorten

from glozz_io import Document
from glozz_io.chains.labels import is_made_label
from glozz_io.chains.relations import TITLES, is_full_word
from glozz_io.comparison.versions import in_context
from glozz_io.document import Span
from glozz_io.formats.tables.csv_files import Row
from glozz_io.text.segmentation import with_tokens
from maillon.publishing.name_table import KINDS
from maillon.publishing.spelling import EMAIL, PIECE, TELEPHONE, letters
from model.engines.parsing import proper_names
from model.inputs.prose import NO_NAMES
from model.inputs.view import View

COLUMNS = ["name", "replacement", "kind", "count", "turns", "documents", "contexts"]
_CONTEXTS = 3
_SERIAL = re.compile(r"(?<![^\W_])(?=[a-f]*\d)[\da-f-]{8,}(?![^\W_])", re.IGNORECASE)
"""An id that a program drew at random."""


@dataclass
class _Name:
    """Where one name was seen."""

    kinds: Counter[str] = field(default_factory=Counter)
    documents: set[str] = field(default_factory=set)
    contexts: list[str] = field(default_factory=list)

    def row(self, name: str) -> Row:
        return {
            "name": name,
            "kind": ", ".join(kind for kind in KINDS if self.kinds[kind]),
            "count": self.kinds.total() - self.kinds["speaker"],
            "turns": self.kinds["speaker"],
            "documents": len(self.documents),
            "contexts": " | ".join(self.contexts),
        }


def name_rows(documents: Iterable[Document], find: Callable[[Document], list[Span]]) -> list[Row]:
    """Speakers first, then the commonest names. `find` gives a document's `names_in`."""
    names: defaultdict[str, _Name] = defaultdict(_Name)
    common_words = set(NO_NAMES)
    for document in map(with_tokens, documents):
        common_words.update(filter(str.islower, PIECE.findall(document.text)))
        for name, kind, context in _sightings(document, find(document)):
            found = names[" ".join(name.split())]
            found.kinds[kind] += 1
            found.documents.add(document.id)
            if len(found.contexts) < _CONTEXTS:
                found.contexts.append(context)
    listed = [name for name in names if not name.islower()]
    known = set(map(letters, [*listed, *common_words]))

    def is_worth_a_row(name: str) -> bool:
        """A word in lower case that only an id or a label has may be a name."""
        is_beside_the_text = names[name].kinds.keys() <= {"id", "label", "cast"}
        return not (is_beside_the_text and name.islower() and letters(name) in known)

    ranked = sorted(
        filter(is_worth_a_row, names),
        key=lambda name: (not names[name].kinds["speaker"], -names[name].kinds.total(), name),
    )
    return [names[name].row(name) for name in ranked]


def _sightings(document: Document, found: list[Span]) -> Iterator[tuple[str, str, str]]:
    """Each name, with its kind and its context."""
    text = document.text
    for start, end in found:
        yield text[start:end], "name", in_context(text, (start, end))
    for turn in document.utterances:
        if turn.speaker:
            first_words = shorten(text[turn.start : turn.end], 40, placeholder="")
            context = in_context(text, (turn.start, turn.start + len(first_words)))
            yield turn.speaker, "speaker", context
    yield from _contacts(text)
    words = set(PIECE.findall(text))
    for value, kind in dict.fromkeys(_values(document)):
        if kind != "id":
            yield from _contacts(value)
        for name in _names_in_value(EMAIL.sub("", value), kind):
            # Some features, such as ANCOR's CONTENT, quote the text.
            if kind != "feature" or not words.issuperset(name.split()):
                yield name, kind, f"{kind}: {value}"


def _contacts(text: str) -> Iterator[tuple[str, str, str]]:
    for found in EMAIL.finditer(text):
        yield found[0], "e-mail", in_context(text, found.span())
    for found in TELEPHONE.finditer(text):
        # A spreadsheet would take bare digits for a number, and drop the first zero.
        spaced = " ".join(re.findall("..?", found[0])) if found[0].isdigit() else found[0]
        yield spaced, "telephone", in_context(text, found.span())


def _values(document: Document) -> Iterator[tuple[str, str]]:
    """What a document says beside its text, with the kind of each."""
    yield document.id, "id"
    for mention in document.mentions:
        if mention.entity and not is_made_label(mention.entity):
            yield mention.entity, "label"
    yield from ((cell, "cast") for row in document.cast for cell in (row.wording, row.character))
    features = [*document.scheme.features.items()] if document.scheme else []
    for items in (document.mentions, document.relations):
        for item in items:
            yield _SERIAL.sub("", item.id), "id"
            features += [(name, [value]) for name, value in item.features.items()]
    for name, values in features:
        # A value in capitals is a tag, such as PERS. A feature's name may well begin with one.
        yield from ((value, "feature") for value in values if not value.isupper() or " " in value)
        yield name.partition(" ")[2], "feature"


def _names_in_value(value: str, kind: str) -> Iterator[str]:
    """Runs of words with a capital, and in an id, a label or a cast each other word too."""

    def is_telling(word: str) -> bool:
        return bool(word[2:]) and word.isalpha() and word.lower() not in TITLES | NO_NAMES

    for phrase in re.split(r"[.,;:!?()]", value):
        for has_capital, run in groupby(PIECE.findall(phrase), key=lambda word: word[0].isupper()):
            words = list(filter(is_telling, run))
            if has_capital and words and " ".join(words) in phrase:
                yield " ".join(words)
            elif has_capital or kind != "feature":
                yield from words


def names_in(document: Document, use_model: bool) -> list[Span]:
    """Runs of words with a capital. At the start of a sentence, the capital alone says nothing."""
    view = View.of(with_tokens(document))
    parsed = proper_names(view) if use_model else set()
    words, sentences = view.words, view.sentences

    def is_name(place: int) -> bool:
        word = words[place]
        if not word[0].isupper() or word.lower().rstrip(".") in TITLES or not word[1:]:
            return False
        if place in parsed or (place and words[place - 1].lower() in TITLES):
            return True
        is_inside = place and sentences[place] == sentences[place - 1]
        if is_inside and (words[place - 1][0].isalnum() or words[place - 1] == ","):
            return is_full_word(word)
        return not use_model and is_full_word(word) and word.lower() not in view.common_words

    spans, run = [], list[int]()
    for place in [*filter(is_name, range(len(view))), -1]:
        if run and not (place == run[-1] + 1 and sentences[place] == sentences[run[-1]]):
            spans.append(view.character_span((run[0], run[-1])))
            run = []
        run.append(place)
    return spans
