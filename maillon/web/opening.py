"""All that the editor needs to show a document, before any suggestion."""

from __future__ import annotations

from glozz_io import Document
from glozz_io.document import Scheme
from glozz_io.editing.turns import turns_of
from glozz_io.files.titles import writable_titles
from glozz_io.pages.layout import editor_constants
from glozz_io.scheme.bookkeeping import EXPLETIVE, NEW, is_bookkeeping
from glozz_io.scheme.usage import MOST_VALUES
from glozz_io.text.tokeniser import hyphens_apart
from glozz_io.text.whole_words import word_spans
from maillon.corpus.corpus import Entry
from maillon.corpus.document_file import State
from maillon.corpus.summaries import text_key
from maillon.web.tables import Tables


def opening(entry: Entry, state: State, tables: Tables, scheme: Scheme) -> dict[str, object]:
    text = state.document.text
    words = word_spans(text, state.document.tokens)
    turns, units = turns_of(state.document), state.passages.units
    declared = state.document.scheme
    return {
        "id": entry.id,
        "text_hash": text_key(entry.file.path, state.document),
        "layout_hash": state.passages.key,
        "turns": [(*units.spans_to_units([(t.start, t.end)])[0], t.speaker) for t in turns],
        "has_source_changed": entry.input_differs,
        "layout": state.passages.layout,
        "words": units.spans_to_units(hyphens_apart(text, words)),
        "work": tables.whole(),
        "values": _values(state.document, scheme),
        "is_scheme_declared": declared is not None,
        "is_expletive_a_value": not declared or EXPLETIVE in declared.features.get("DEF", ()),
        **editor_constants(),
        "relations": (declared or scheme).relations,
        "formats": list(writable_titles().items()),
        "has_recording": entry.recording is not None,
    }


def _values(document: Document, scheme: Scheme) -> dict[str, list[str]]:
    """For the type and each feature: a declared scheme's values, or else the document's too."""
    scheme = document.scheme or scheme
    values = {"type": scheme.types} | scheme.features
    values = {name: [x for x in listed if x != EXPLETIVE] for name, listed in values.items()}
    is_free = {name for name, listed in scheme.features.items() if not listed}
    for mention in () if document.scheme else document.mentions:
        for name, value in mention.values().items():
            if name not in is_free and not is_bookkeeping(name, scheme):
                listed = values.setdefault(name, [])
                listed += [value] * (
                    value not in (*listed, EXPLETIVE) and len(listed) < MOST_VALUES
                )
    return {name: listed for name, listed in values.items() if name != NEW}
