"""Choosing which documents of a corpus are to be done without the model's help."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from glozz_io import Document
from glozz_io.privacy.blind import BLIND, blind_choice
from maillon.corpus.corpus import Corpus, Entry


def apply_blind_share(corpus: Corpus) -> None:
    """A document that she has opened, or that holds work, stays as it is."""
    record, entries = corpus.record.read(), corpus.entries.values()
    free = {e.id: e for e in entries if e.id not in record.seen and _is_bare(corpus, e)}
    settled = sum(entry.is_blind for entry in entries if entry.id not in free)
    chosen = blind_choice(free, record.blind_share, len(entries), settled)
    for entry in free.values():
        if entry.is_blind != (entry.id in chosen):
            corpus.rewrite(entry, partial(_marked, is_blind=entry.id in chosen))
            entry.is_blind = entry.id in chosen
    corpus.cast.forget_found()


def _is_bare(corpus: Corpus, entry: Entry) -> bool:
    summary = corpus.summaries.of_file(entry.file.path)
    return summary is not None and not (summary.holds_work or summary.is_predicted)


def _marked(document: Document, is_blind: bool) -> Document:
    source = {key: value for key, value in document.source.items() if key != BLIND}
    return replace(document, source=source | ({BLIND: {}} if is_blind else {}))
