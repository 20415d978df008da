"""`maillon names`: a table of a corpus's proper names and speakers, for a person to fill in."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from textwrap import shorten

from glozz_io import Document, MaillonError
from glozz_io.disk.guard import Guard
from glozz_io.document import Span
from glozz_io.files.writing import Output
from glozz_io.formats.tables.csv_files import Row, csv_bytes
from glozz_io.scheme.relations import TITLES, is_full_word
from glozz_io.scheme.versions import in_context
from glozz_io.text.plurals import counted
from glozz_io.text.segmentation import with_tokens
from maillon.batch.inputs import Batch, say
from model.engines.parsing import proper_names
from model.inputs.view import View

COLUMNS = ["name", "replacement", "kind", "count", "turns", "documents", "contexts"]
CAVEAT = (
    "A list of names can miss some: a name in lower case, a nickname, or what gives a person away "
    "without naming them, such as a job or an address. Read the texts before you hand them out."
)
_CONTEXTS = 3


@dataclass
class _Name:
    """Where one name was seen."""

    count: int = 0
    turns: int = 0
    documents: Counter[str] = field(default_factory=Counter)
    contexts: list[str] = field(default_factory=list)

    def add(self, document: Document, span: Span) -> None:
        self.documents[document.id] += 1
        if len(self.contexts) < _CONTEXTS:
            self.contexts.append(in_context(document.text, span))

    def row(self, name: str) -> Row:
        kinds = ["speaker"] * bool(self.turns) + ["name"] * bool(self.count)
        return {
            "name": name,
            "kind": ", ".join(kinds),
            "count": self.count,
            "turns": self.turns,
            "documents": len(self.documents),
            "contexts": " | ".join(self.contexts),
        }


def write_names(batch: Batch, output: Output, use_model: bool) -> None:
    assert output.path is not None
    guard = Guard(batch.inputs.protected, output.overwrite)
    guard.check(output.path)
    names: defaultdict[str, _Name] = defaultdict(_Name)
    for document in batch.distinct_documents():
        for span in _names_in(document, use_model):
            found = names[" ".join(document.text[slice(*span)].split())]
            found.count += 1
            found.add(document, span)
        for turn in (turn for turn in with_tokens(document).utterances if turn.speaker):
            found = names[str(turn.speaker)]
            found.turns += 1
            first_words = shorten(document.text[turn.start : turn.end], 40, placeholder="")
            found.add(document, (turn.start, turn.start + len(first_words)))
    if not batch.file_of:
        raise MaillonError(f"{output.path}: not written, since no document could be read.")
    ranked = sorted(names.items(), key=lambda item: (not item[1].turns, -item[1].count, item[0]))
    guard.write({output.path: csv_bytes(COLUMNS, (found.row(name) for name, found in ranked))})
    say(f"{output.path}: {counted(len(names), 'name')}. Give a replacement to each that must go.")
    say(CAVEAT)


def _names_in(document: Document, use_model: bool) -> Iterator[Span]:
    """Runs of words with a capital. At the start of a sentence, the capital alone says nothing."""
    view = View.of(document)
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

    run: list[int] = []
    for place in [*filter(is_name, range(len(view))), -1]:
        if run and not (place == run[-1] + 1 and sentences[place] == sentences[run[-1]]):
            yield view.character_span((run[0], run[-1]))
            run = []
        run.append(place)
