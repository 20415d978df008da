"""What a file says of the work as a whole: a few named values, which each format finds room for."""

from __future__ import annotations

import re
from collections.abc import Mapping

from glozz_io.disk.source import Source
from glozz_io.document import Coverage, Document, Rejections, Span
from glozz_io.editing.authorship import has_suggestions
from glozz_io.editing.derived import relations_of
from glozz_io.formats import migrations
from glozz_io.formats.work.cast_values import cast_values, take_cast
from glozz_io.formats.work.letters import Letters
from glozz_io.formats.work.statuses import has_statuses, take_statuses
from glozz_io.messages import N_
from glozz_io.text.segmentation import trim

PREFIX = "maillon_"
UNIT = "WORK_RECORD"
"""In Glozz and TXM, the type of the unit that bears these values. In TEI, their id."""
FINISHED = PREFIX + "finished"
"""A person sets it to YES, to confirm all that they have left standing."""
_MODEL = PREFIX + "model"
_ANNOTATED = PREFIX + "annotated"
_WORKED = PREFIX + "worked"
_REJECTED = PREFIX + "rejected"
_LENGTHS = PREFIX + "lengths"
_NOTHING = "nothing"


def record_of(document: Document, held: list[Span] | None = None) -> dict[str, str]:
    """Empty if the mentions say it all. `held` is what the file has of the text, if not all."""
    stated, rejected = document.annotated, document.rejected.mentions
    is_annotated = bool(document.mentions)
    is_evident = stated == Coverage(is_annotated, is_annotated)
    if is_evident and not (
        has_suggestions(document) or document.model or rejected or document.cast
    ):
        return {}
    record = {_MODEL: document.model} if document.model else {}
    parts = {"mentions": stated.mentions, "chains": stated.chains}
    record[_ANNOTATED] = " ".join(part for part, is_done in parts.items() if is_done) or _NOTHING
    if stated.ranges == []:
        record[_WORKED] = _NOTHING
    if stated.ranges or rejected:
        letters = Letters(document, held)
        if stated.ranges:
            record[_WORKED] = letters.spelt(stated.ranges) or _NOTHING
        if rejected:
            record[_REJECTED] = " ".join(map(letters.spelt, rejected))
        record[_LENGTHS] = " ".join(map(str, letters.by_utterance))
    return record | cast_values(document)


def take_record(document: Document, record: Mapping[str, str], source: Source) -> None:
    """The last step of a reader. `record` may have other values of the file's too."""
    _take_work(document, record, source)
    take_cast(document, record, source)


def _take_work(document: Document, record: Mapping[str, str], source: Source) -> None:
    document.model = record.get(_MODEL) or None
    if _ANNOTATED not in record and not has_statuses(document):
        migrations.mark_exported_suggestions(document, source.head)
        return
    take_statuses(document)
    if _ANNOTATED in record:
        parts = record[_ANNOTATED].split()
        has_chains = any(len(chain) > 1 for chain in document.chains)
        document.annotated = Coverage("mentions" in parts, "chains" in parts or has_chains)
    if _WORKED in record or _REJECTED in record:
        _take_places(document, record, source)
    if record.get(FINISHED, "").strip().upper() == "YES":
        take_as_finished(document)


def take_as_finished(document: Document) -> None:
    """Whoever finishes a document agrees with the mentions and chains that they left standing."""
    for mention in document.mentions:
        mention.suggested = mention.chain_suggested = False
        mention.score = mention.chain_score = None
    document.relations = relations_of(document, completes=False, settled=())
    document.annotated = Coverage(ranges=[(0, len(document.text))])


def _take_places(document: Document, record: Mapping[str, str], source: Source) -> None:
    letters = Letters(document)
    lengths = [int(length) for length in re.findall(r"\d{1,9}", record.get(_LENGTHS, ""))]
    change = letters.change_since(lengths)
    if _WORKED in record:
        document.annotated.ranges = sorted(letters.spans(record[_WORKED], change))
    if change:
        source.warn(
            None,
            N_(
                "its words have changed since Maillon wrote it. Check which passages count as "
                "confirmed. Suggestions that were rejected may come again"
            ),
        )
        return
    marked = {tuple(mention.spans) for mention in document.mentions if not mention.suggested}
    rejected = []
    for spelt in record.get(_REJECTED, "").split():
        pieces = sorted(trim(document.text, *span) for span in letters.spans(spelt, change))
        if pieces and all(start < end for start, end in pieces) and tuple(pieces) not in marked:
            rejected.append(pieces)
    document.rejected = Rejections(rejected)
