"""Reading TEI whose text is not cut into <w> elements: an edition, a play, or teicorpo's."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from glozz_io.disk.safe_xml import Element, local_name
from glozz_io.disk.source import Source
from glozz_io.document import Document, Utterance
from glozz_io.formats.speech.cues import Cue, as_sentences, document_of
from glozz_io.formats.tei.edition_text import Reading, Run
from glozz_io.formats.tei.urs import Turns, chosen_form, identifier, pointers
from glozz_io.messages import N_
from glozz_io.text.marks import without_marks
from glozz_io.text.tokeniser import tokenise

_OUTSIDE = N_("text outside any paragraph or turn is left out")


@dataclass
class Untokenised:
    document: Document
    runs: list[Run]
    """Those of the tree that its text has, in order. Only white space differs."""


def is_untokenised(reading: Reading, loose: list[str]) -> bool:
    """Whether most of what is said stands outside <w> elements, or these are not one reading."""
    words = sum(1 for word in reading.body.iter("{*}w"))
    return sum(len(text.split()) for text in loose) > words or not words or _is_edited(reading)


def _is_edited(reading: Reading) -> bool:
    """Annotations that point at its <w> elements need them all."""
    body = reading.body
    if reading.is_spoken:
        return False
    has_cuts = any(True for cut in body.iterfind(".//{*}w/{*}lb"))
    others = (*body.iter("{*}note", "{*}del", "{*}fw"), *_other_forms(body))
    if not has_cuts and all(other.find(".//{*}w") is None for other in others):
        return False
    spans = body.getroottree().iterfind("{*}standOff//{*}span")
    ends = {end for span in spans for name in ("from", "target") for end in pointers(span, name)}
    return ends.isdisjoint(map(identifier, body.iter("{*}w")))


def loose_text(element: Element, reading: Reading) -> Iterator[str]:
    """What is said outside its <w> elements."""
    texts = [element.text]
    for child in element:
        name = local_name(child)
        if name and name not in ("w", "pc") and not reading.is_unsaid(child):
            yield from loose_text(child, reading)
        texts.append(child.tail)
    yield from (text for text in texts if text and tokenise(without_marks(text)))


def read_untokenised(root: Element, source: Source) -> Untokenised:
    reading = Reading(body := root.findall("{*}text")[0])
    turns, cues, runs = Turns(root, body), [], []
    for block in reading.blocks(body):
        turns.describe(turn := Utterance(0, 0), block)
        for passage in reading.passages(block):
            text, kept = passage.mended()
            speaker = None if passage.is_direction else turn.speaker
            is_verse = local_name(block) == "l" and not passage.is_direction
            if text.strip():
                cue = Cue(text, speaker, turn.start_time, turn.end_time)
                cues.append((block.getparent() if is_verse else None, cue))
                runs += kept
    for stray in [body] * bool((body.text or "").strip()) + reading.strays:
        source.leave_out(stray.sourceline, _OUTSIDE)
    _report_asides(reading, source)
    _report_variants(body, source)
    return Untokenised(document_of(_with_verse_joined(cues), source), runs)


def _words_of(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


def _report_asides(reading: Reading, source: Source) -> None:
    for aside in reading.body.iter("{*}note", "{*}del", "{*}surplus", "{*}div"):
        # teicorpo keeps a section's date and times as notes, in a <head> that has no words.
        is_metadata = aside.xpath("parent::*[local-name()='head'][not(normalize-space(text()))]")
        if reading.is_unsaid(aside) and not is_metadata and (words := _words_of(aside)):
            message = N_(
                'notes and deleted words are left out, such as "{words}"', words=words[:30]
            )
            source.leave_out(aside.sourceline, message)
            return


def _other_forms(body: Element) -> Iterator[Element]:
    for offer in body.iter("{*}app", "{*}choice"):
        chosen = chosen_form(offer)
        taken = {chosen, *chosen.iterancestors()} if "from" not in offer.attrib else ()
        yield from (form for form in offer.iterchildren("*") if form not in taken)


def _report_variants(body: Element, source: Source) -> None:
    if variants := list(filter(None, map(_words_of, _other_forms(body)))):
        message = N_(
            'took one reading. Variants and their notes are left out ({count}), such as "{words}"',
            count=len(variants),
            words=variants[0][:30],
        )
        source.note(message)


def _with_verse_joined(cues: list[tuple[Element | None, Cue]]) -> Iterator[Cue]:
    """Up to the end of a sentence, within a stanza or a speech. Each verse comes with that."""
    for stanza, run in groupby(cues, key=lambda pair: pair[0]):
        own = [replace(cue, text=cue.text.strip()) for parent, cue in run]
        yield from own if stanza is None else as_sentences(own)
