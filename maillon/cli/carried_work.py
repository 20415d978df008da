"""`convert --onto`: carrying work onto corrected texts, and listing what could not be placed."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from glozz_io import Document, FormatError, MaillonError
from glozz_io.document import COREFERENCE_TYPES
from glozz_io.editing.correcting import Disturbed
from glozz_io.editing.transfer import Carried, carry_work
from glozz_io.files.mending import keeping_markup
from glozz_io.files.writing import Output
from glozz_io.text.pairing import pair_by_text
from glozz_io.text.plurals import counted
from maillon.batch.inputs import Batch, say

_REASONS = {
    "cut": "its first or last word has gone, or a new turn cuts it",
    "reworded": "its words are other ones",
    "unsure": "it may belong on other words",
}


def write_onto(batch: Batch, paths: list[Path], output: Output) -> None:
    """The options that choose among annotations concern the work alone."""
    texts = Batch(
        paths, replace(batch.options, format=None, layer=None, annotator=None, only_texts=True)
    )
    batch.inputs.protected += texts.inputs.protected
    corrected = list(texts.documents())
    batch.failures += texts.failures
    if texts.failures and not corrected:
        return
    counts: dict[str, Counter[str]] = {}

    def carried_documents(documents: Iterator[Document]) -> Iterator[Document]:
        works = list(documents)
        partners = _partners(works, corrected)
        if not works:
            return
        if not partners:
            raise MaillonError(
                f"{paths[0]}: has no version of a text in {batch.paths[0]}, so nothing was "
                "written. Check the paths, and --tier for ELAN or Praat."
            )
        for rank in sorted(set(range(len(corrected))) - set(partners.values())):
            say(f"note: {corrected[rank].id}: no work is on this text, so it is left out")
        for rank, work in enumerate(works):
            if rank not in partners:
                say(f"warning: {work.id}: --onto has no version of its text, so it stays as it is")
                yield work
                continue
            carried = carry_work(work, corrected[partners[rank]])
            counts[work.id] = own = _report(work, carried)
            if output.strict and own["lost"]:
                lost = counted(own["lost"], "mention")
                remedy = "Leave out --strict to carry the rest."
                batch.fail(FormatError(f"{work.id}: {lost} could not be placed. {remedy}"))
            else:
                yield keeping_markup(work, carried.edited).document

    if written := batch.write(output, carried_documents) & counts.keys():
        total = sum((counts[name] for name in written), Counter[str]())
        say(
            f"{counted(len(written), 'text')} with {counted(total['differences'], 'difference')}: "
            f"{counted(total['placed'], 'mention')} placed, of which {total['doubtful']:,} "
            f"to check; {total['lost']:,} could not be placed."
        )


def _partners(works: list[Document], corrected: list[Document]) -> dict[int, int]:
    """Several people may have worked on one text, or on their own corrections of it."""
    partners: dict[int, int] = {}
    while left := [rank for rank in range(len(works)) if rank not in partners]:
        if not (found := pair_by_text([works[rank] for rank in left], corrected)):
            break
        partners |= {left[position]: partner for position, partner in found.items()}
    return partners


def _report(work: Document, carried: Carried) -> Counter[str]:
    placed = {mention.id: mention for mention in carried.document.mentions}
    for item in carried.disturbed:
        mention = placed.get(item.mention.id)
        now = carried.document.text_of(mention) if mention else ""
        say(f"warning: {work.id}: {_sentence(item, now, carried.document.text)}")
    kept = {link.id for link in carried.document.relations}
    words = {mention.id: work.text_of(mention) for mention in work.mentions}
    for link in work.relations:
        if link.id not in kept and link.type not in COREFERENCE_TYPES:
            ends = f"from « {words.get(link.source)} » to « {words.get(link.target)} »"
            say(f"warning: {work.id}: could not place the link {link.type} {ends}")
    lost = len(work.mentions) - len(placed)
    return Counter(
        differences=len(carried.differences),
        placed=len(placed),
        doubtful=len(carried.disturbed) - lost,
        lost=lost,
    )


def _sentence(item: Disturbed, now: str, text: str) -> str:
    start, end = item.place
    around = " ".join(text[max(0, start - 30) : end + 30].split())
    mention = f"« {item.words} » ({item.mention.id})"
    if item.fate == "lost":
        return f"could not place {mention}: its words have gone from « …{around}… »"
    return f"check {mention}, now « {now} » in « …{around}… »: {_REASONS[item.fate]}"
