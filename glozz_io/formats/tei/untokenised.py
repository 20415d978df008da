"""Reading TEI whose text is not cut into <w> elements, such as teicorpo's."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from glozz_io.disk.safe_xml import Element, local_name
from glozz_io.disk.source import Source
from glozz_io.document import Document, Utterance
from glozz_io.formats.speech.cues import Cue, as_sentences, document_of
from glozz_io.formats.tei.urs import BLOCKS, Turns, chosen_form
from glozz_io.text.marks import without_marks
from glozz_io.text.tokeniser import tokenise

_NOT_SAID = {"desc", "note", "incident", "vocal", "kinesic", "spanGrp", "timeline", "speaker", "fs"}
_NOT_SAID |= {"del", "fw"}
_INSIDE_WORDS = {"hi", "c", "add", "supplied", "unclear", "choice", "corr", "expan", "reg", "rs"}
_INSIDE_WORDS |= {"role", "name", "persName", "placeName", "orgName"}
_INSIDE_WORDS |= {"sic", "abbr", "orig", "ex", "am", "g", "del", "subst", "app"}
_BLOCKS = {*BLOCKS, "item", "cell", "castItem", "stage"}
_OUTSIDE = "text outside any paragraph or turn is left out"


def is_untokenised(body: Element, loose: list[str]) -> bool:
    """Whether most of what is said stands outside <w> elements."""
    words = sum(1 for _ in body.iter("{*}w"))
    return sum(len(text.split()) for text in loose) > words or not words


def loose_text(element: Element) -> Iterator[str]:
    """What is said outside its <w> elements."""
    texts = [element.text]
    for child in element:
        name = local_name(child)
        if name and name not in ("w", "pc") and not _is_unsaid(child):
            yield from loose_text(child)
        texts.append(child.tail)
    yield from (text for text in texts if text and tokenise(without_marks(text)))


def read_untokenised(root: Element, body: Element, source: Source) -> Document:
    turns, cues = Turns(root, body), []
    for block in _outermost_blocks(body, source):
        turns.describe(turn := Utterance(0, 0), block)
        for is_direction, words in groupby(_said(block), key=lambda piece: piece[0]):
            speaker = None if is_direction else turn.speaker
            cue = Cue("".join(word for _, word in words), speaker, turn.start_time, turn.end_time)
            is_verse = local_name(block) == "l" and not is_direction
            if cue.text.strip():
                cues.append((block.getparent() if is_verse else None, cue))
    _report_asides(body, source)
    if root.find("{*}standOff") is not None or body.xpath(".//*[local-name()='rs' or @corresp]"):
        source.leave_out(None, "its <rs>, @corresp or stand-off annotations are left out")
    document = document_of(_with_verse_joined(cues), source)
    document.source["tei"] = {}  # its header and markup are not kept, and writers say so
    return document


def _is_unsaid(element: Element) -> bool:
    """In a transcript, <del> marks a false start or a repetition, which was said all the same."""
    name = local_name(element)
    is_spoken = name == "del" and next(element.iterancestors("{*}u"), None) is not None
    return name in _NOT_SAID and not is_spoken


def _report_asides(body: Element, source: Source) -> None:
    if (body.text or "").strip():
        source.leave_out(body.sourceline, _OUTSIDE)
    for aside in body.iter("{*}note", "{*}del"):
        # teicorpo keeps a section's date and times as notes, in a <head> that has no words.
        is_metadata = aside.xpath("parent::*[local-name()='head'][not(normalize-space(text()))]")
        words = " ".join("".join(aside.itertext()).split())
        if words and _is_unsaid(aside) and not is_metadata:
            message = f'notes and deleted words are left out, such as "{words[:30]}"'
            source.leave_out(aside.sourceline, message)
            return


def _with_verse_joined(cues: list[tuple[Element | None, Cue]]) -> Iterator[Cue]:
    """Up to the end of a sentence, within a stanza or a speech. Each verse comes with that."""
    for stanza, run in groupby(cues, key=lambda pair: pair[0]):
        own = [replace(cue, text=cue.text.strip()) for _, cue in run]
        yield from own if stanza is None else as_sentences(own)


def _outermost_blocks(element: Element, source: Source) -> Iterator[Element]:
    for child in element.iterchildren("*"):
        form = chosen_form(child)
        if _is_unsaid(form):
            pass
        elif local_name(form) in _BLOCKS or (form.text or "").strip():
            yield form
        else:
            yield from _outermost_blocks(form, source)
        if (child.tail or "").strip():
            source.leave_out(child.sourceline, _OUTSIDE)


def _said(element: Element, is_direction: bool = False) -> Iterator[tuple[bool, str]]:
    """Each piece of its text, and whether that is a stage direction."""
    is_direction |= local_name(element) == "stage"
    yield is_direction, element.text or ""
    for child in element:
        name = local_name(child)
        gap = "" if not name or name in _INSIDE_WORDS or child.get("break") == "no" else " "
        yield is_direction, gap
        if name and not _is_unsaid(child):
            yield from _said(chosen_form(child), is_direction)
        tail = child.tail or ""
        yield is_direction, tail if tail[:1] in ",." else gap + tail
