"""Reading a Glozz pair: the text in an .ac file, and the annotations in an .aa file."""

from __future__ import annotations

import base64
import codecs
import unicodedata

from glozz_io.disk.partners import glozz_partner
from glozz_io.disk.source import Source
from glozz_io.document import Document, Span, Utterance, unannotated
from glozz_io.formats.glozz.items import (
    LINE_END,
    Item,
    ItemReader,
    corpus_hash,
    mention_types,
    parse_items,
    said_span,
)
from glozz_io.formats.speech.transcriber_markup import Transcript
from glozz_io.formats.work.record import UNIT, take_record
from glozz_io.messages import N_
from glozz_io.text.offsets import Utf16
from glozz_io.text.segmentation import segmented

Items = list[tuple[Item, int | None]]
FEWEST_MISFITS = 2


def read(source: Source) -> list[Document]:
    is_text = source.suffix == ".ac"
    partner = glozz_partner(source.path, ".aa" if is_text else ".ac") if source.path else None
    if partner is None and not is_text:
        raise source.error(
            None,
            N_(
                "its partner file {stem}.ac is missing. Put it in the same folder, or in "
                "ac_fichiers beside aa_fichiers.",
                stem=source.stem,
            ),
        )
    if partner is None:
        source.warn(
            None, N_("its partner file {stem}.aa is missing; read as unannotated", stem=source.stem)
        )
        document = _text_of(source, source.text, source.data, Transcript.of(source.text), [])
        document.annotated = unannotated()
        return [document]
    other = source.open_partner(partner)
    return [_read_pair(source, other) if is_text else _read_pair(other, source)]


def _read_pair(ac: Source, aa: Source) -> Document:
    root = aa.xml()
    if root.tag != "annotations":
        raise aa.error(
            root.sourceline, N_("the root is not <annotations>. Is this a Glozz .aa file?")
        )
    parsed = parse_items(root)
    items = [(item, line) for item, line in parsed if item.type != UNIT]
    record = next((item.features for item, _ in parsed if item.type == UNIT), {})
    header = root.find("metadata")
    stated = None if header is None else header.get("corpusHashcode")
    markup, data = _as_annotated(ac, stated)
    units, transcript = Utf16(markup), Transcript.of(markup)
    for item, line in items:
        if item.offsets and max(item.offsets) > units.length:
            cause = N_(
                'unit "{item}" ends at {end}, but {name} has {length} characters',
                item=item.id,
                end=max(item.offsets),
                name=ac.name,
                length=units.length,
            )
            if item.type != "paragraph":
                raise aa.error(line, N_("{cause}. Is this the right .ac file?", cause=cause))
            aa.warn(line, cause)
    if header is not None and stated and stated != (actual := corpus_hash(data)):
        aa.warn(
            header.sourceline,
            N_(
                "wrong hash: corpusHashcode is {stated}, but {name} gives {actual}. If the text "
                "was edited after it was annotated, spans may be off",
                stated=stated,
                name=ac.name,
                actual=actual,
            ),
        )
    places = _places(items, units)
    if stated != corpus_hash(data):
        kinds = (*mention_types([item for item, _ in items], aa), "NULL")
        marked = [places[i.id] for i, _ in items if i.type in kinds and i.id in places]
        _require_fit(ac, aa, transcript, marked)
    paragraphs = [places[i.id] for i, _ in items if i.type == "paragraph" and i.id in places]
    if not transcript.utterances:
        transcript.breaks = {start for start, _ in paragraphs if start}
    breaks = [places[i.id][1] - 1 for i, _ in items if i.features == LINE_END and i.id in places]
    if breaks and transcript.text == markup:
        letters = list(markup)
        for place in breaks:
            letters[place] = letters[place].replace(" ", "\n")
        transcript.text = "".join(letters)
    document = _text_of(ac, markup, data, transcript, paragraphs)
    payload = ItemReader(document, transcript, aa, places).read(items)
    document.source["glozz"] = payload
    if not document.mentions:
        document.annotated = unannotated()
    take_record(document, record, aa)
    return document


def _places(items: Items, units: Utf16) -> dict[str, Span]:
    return {
        item.id: (units.to_points(item.offsets[0]), units.to_points(item.offsets[1]))
        for item, _ in items
        if len(item.offsets) == 2
    }


def _as_annotated(ac: Source, stated: str | None) -> tuple[str, bytes]:
    """The text that the offsets count. Only the hash can show that it was once spelt otherwise."""
    unix = ac.text.replace("\r\n", "\n").replace("\r", "\n")
    if stated == corpus_hash(ac.data) and ac.data.startswith(codecs.BOM_UTF8):
        return "\ufeff" + ac.text, ac.data  # Java counts the mark
    for earlier in (ac.text, unix, unix.replace("\n", "\r\n"), unicodedata.normalize("NFC", unix)):
        if stated and stated != corpus_hash(ac.data) and stated == corpus_hash(earlier.encode()):
            ac.warn(None, N_("was saved again since it was annotated; read as it was before"))
            return earlier, earlier.encode()
    return ac.text, ac.data


def _require_fit(ac: Source, aa: Source, transcript: Transcript, spans: list[Span]) -> None:
    """Real files have a slip of the mouse here and there. A shifted text has them all over."""
    misfits = sum(said_span(transcript, span)[1] is not None for span in spans)
    if misfits >= FEWEST_MISFITS and 2 * misfits > len(spans):
        raise aa.error(
            None,
            N_(
                "{misfits} of its {count} units do not fall on the words of {name}. That file "
                "was probably saved again since it was annotated, with other line ends or "
                "accents. Use the copy that Glozz worked on.",
                misfits=misfits,
                count=len(spans),
                name=ac.name,
            ),
        )


def _text_of(
    ac: Source, markup: str, data: bytes, transcript: Transcript, paragraphs: list[Span]
) -> Document:
    if not markup.strip():
        raise ac.error(None, N_("is empty. Copy or export it again."))
    ac.options.limits.check_words(ac.name, transcript.text)
    utterances = transcript.utterances
    if not utterances and "\n" not in transcript.text.strip():
        utterances = _paragraph_utterances(transcript, paragraphs)
    document = segmented(ac.stem, transcript.text, utterances)
    if markup not in (document.text, document.text.replace("\n", " ")) or data != markup.encode():
        document.source["markup"] = {"text": markup}
    if data != markup.encode():
        document.source["markup"]["bytes"] = base64.b64encode(data).decode()
    return document


def _paragraph_utterances(transcript: Transcript, paragraphs: list[Span]) -> list[Utterance]:
    """Glozz keeps plain text on one line, and marks its paragraphs with units."""
    starts = sorted({span[0] for place in paragraphs if (span := transcript.to_text(place))})
    if len(starts) < 2:
        return []
    text = transcript.text
    starts[0] = len(text) - len(text.lstrip())
    ends = [*starts[1:], len(text)]
    return [Utterance(a, a + len(text[a:b].rstrip())) for a, b in zip(starts, ends, strict=True)]
