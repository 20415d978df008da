"""TEI that the standard schema, `tei_all`, accepts. Its body is the text, space for space."""

from __future__ import annotations

from collections.abc import Iterator

from lxml import etree

from glozz_io.disk import safe_xml
from glozz_io.disk.safe_xml import Element, local_name, xml_safe
from glozz_io.disk.source import Source
from glozz_io.document import Document, Span, Utterance
from glozz_io.formats.omissions import WrittenFiles, losses_of
from glozz_io.formats.payloads import payload_of
from glozz_io.formats.tei import edition
from glozz_io.formats.tei.elements import (
    Description,
    add,
    add_header,
    add_people,
    new_root,
    spelt_seconds,
)
from glozz_io.formats.tei.standoff_writer import StandoffWriter, StoredTei
from glozz_io.formats.tei.urs import Turns, identifier
from glozz_io.formats.work.record import record_of
from glozz_io.messages import N_
from glozz_io.text.segmentation import WordIndex, with_tokens, words_by_utterance

CORPUS = "corpus"
"""In a document's `source`: the `Description` of the corpus that it is published in."""
_XML = "{http://www.w3.org/XML/1998/namespace}"
_AS_TYPED = "text-as-typed"
_OUTSIDE = "outside"
"""The type of a block that is no utterance: a speaker's name, or a book's licence."""


def write(document: Document) -> WrittenFiles:
    if written := edition.write(document, ".xml"):
        return written
    losses = losses_of(document, edition.KEPT, (CORPUS,))
    if forbidden := len(safe_xml.FORBIDDEN.findall(document.text)):
        losses[N_("control characters")] = forbidden
    root = new_root(is_standard=True)
    header = add_header(root, document.id, payload_of(document, CORPUS, Description))
    people = add_people(header, document)
    text = add(root, "text", type=_AS_TYPED)
    text.set(_XML + "lang", "fr")
    words = _Body(document.text, add(text, "body"), people).write(with_tokens(document))
    record = record_of(document)
    if document.mentions or record:
        StandoffWriter(document, StoredTei(), root, WordIndex(words), losses, True).write(record)
    root.text = "\n"
    for part in root:
        part.tail = "\n"
        if part is not text:
            etree.indent(part)
    return WrittenFiles({".xml": safe_xml.serialise(root, pretty=False)}, losses)


def is_as_typed(text: Element) -> bool:
    return text.get("type") == _AS_TYPED


def read_as_typed(root: Element, source: Source) -> tuple[Document, dict[str, Span]]:
    """The text, and the span of each word by its id."""
    text = root.findall("{*}text")[0]
    turns, parts, words, length = Turns(root, text), [], {}, 0
    document = Document(source.stem, "")
    starts: dict[Element, int] = {}
    for body in text.iterfind("{*}body"):
        for event, element in etree.iterwalk(body, ("start", "end", "comment", "pi")):
            if event == "start":
                starts[element] = length
            elif local_name(element) in ("w", "pc") and starts[element] < length:
                document.tokens.append((starts[element], length))
                words[identifier(element)] = document.tokens[-1]
            elif local_name(element) in ("u", "p"):
                document.utterances.append(utterance := Utterance(starts[element], length))
                turns.describe(utterance, element)
            is_last = event != "start" and element is body
            parts.append((element.text if event == "start" else not is_last and element.tail) or "")
            length += len(parts[-1])
    document.text = "".join(parts)
    return document, words


class _Body:
    """Writes the text from left to right."""

    def __init__(self, text: str, element: Element, people: dict[str, str]) -> None:
        self.text, self.element, self.people = text, element, people
        self.position = 0
        element.set(_XML + "space", "preserve")

    def write(self, document: Document) -> list[Span]:
        """Returns its words."""
        said = words_by_utterance(document)
        self._write_times([utterance for utterance, _ in said])
        has_sections = any(utterance.section is not None for utterance, _ in said)
        parent, section = self.element, None
        for number, (utterance, words) in enumerate(said):
            if has_sections and (not number or utterance.section != section):
                parent, section = add(self.element, "div", type="section"), utterance.section
            self._write_outside(parent, min(utterance.start, words[0][0]))
            self._write_utterance(parent, f"u.{number}", utterance, words)
        self._write_outside(parent, len(self.text))
        if not said and not len(parent):
            add(parent, "ab", type=_OUTSIDE)
        return [word for _, words in said for word in words]

    def _write_times(self, utterances: list[Utterance]) -> None:
        times = {name: x for n, u in enumerate(utterances) for name, x in _times(f"u.{n}", u)}
        if times:
            timeline = add(self.element, "timeline", unit="s", origin="#t.0")
            add(timeline, "when", id="t.0", absolute="00:00:00")
            for name, time in times.items():
                add(timeline, "when", id=name, interval=spelt_seconds(time), since="#t.0")

    def _write_utterance(
        self, parent: Element, name: str, utterance: Utterance, words: list[Span]
    ) -> None:
        edges = {key.removeprefix(name): f"#{key}" for key, _ in _times(name, utterance)}
        who = self.people.get(utterance.speaker or "")
        block = add(parent, "u" if who or edges else "p", id=name, who=who, **edges)
        for rank, (start, end) in enumerate(words):
            self._write_up_to(block, start)
            form = xml_safe(self.text[start:end])
            tag = "w" if any(map(str.isalnum, form)) else "pc"
            add(block, tag, form if form.strip() else "\ufffd" * len(form), id=f"{name}.w{rank}")
            self.position = end
        self._write_up_to(block, utterance.end)

    def _write_outside(self, parent: Element, end: int) -> None:
        if xml_safe(self.text[self.position : end]).strip(" \t\r\n"):
            parent = add(parent, "ab", type=_OUTSIDE)
        self._write_up_to(parent, end)

    def _write_up_to(self, parent: Element, end: int) -> None:
        between = xml_safe(self.text[self.position : end]) or None
        if (last := next(parent.iterchildren(reversed=True), None)) is None:
            parent.text = between
        else:
            last.tail = between
        self.position = max(self.position, end)


def _times(name: str, utterance: Utterance) -> Iterator[tuple[str, float]]:
    for edge, time in (("start", utterance.start_time), ("end", utterance.end_time)):
        if time is not None and time >= 0:
            yield name + edge, time
