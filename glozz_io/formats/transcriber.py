"""Reading Transcriber's .trs, and ANCOR's integrated XML, which wraps one."""

from __future__ import annotations

import re

from lxml import etree

from glozz_io.disk.safe_xml import Element
from glozz_io.disk.source import Source
from glozz_io.document import Document, unannotated
from glozz_io.formats.glozz.items import ItemReader, parse_items
from glozz_io.formats.speech.transcriber_markup import Transcript
from glozz_io.messages import N_
from glozz_io.text.segmentation import segmented


def read_trs(source: Source) -> list[Document]:
    markup = _one_line(_transcription(source.xml(), source))
    transcript = Transcript.of(markup)
    source.options.limits.check_words(source.name, transcript.text)
    document = segmented(source.stem, transcript.text, transcript.utterances)
    document.annotated = unannotated()
    document.source["markup"] = {"text": markup}
    return [document]


def read_integrated(source: Source) -> list[Document]:
    root = source.xml()
    transcript = Transcript.of(_one_line(_transcription(root, source)))
    source.options.limits.check_words(source.name, transcript.text)
    document = segmented(source.stem, transcript.text, transcript.utterances)
    annotations = root.find("annotations")
    if annotations is None:
        document.annotated = unannotated()
    else:
        reader = ItemReader(document, transcript, source, transcript.anchors, are_exact=False)
        reader.read(parse_items(annotations))
    return [document]


def _transcription(root: Element, source: Source) -> Element:
    for transcription in root.iter("Trans"):
        return transcription
    raise source.error(
        root.sourceline, N_("there is no <Trans> element. Is this a Transcriber file?")
    )


def _one_line(transcription: Element) -> str:
    """As ANCOR's .ac files have it: Glozz does not expect line breaks in a text."""
    markup = etree.tostring(transcription, encoding="unicode", with_tail=False)
    markup = re.sub(r"\s*\n\s*", " ", markup.replace("&#13;", " "))
    return '<?xml version="1.0" encoding="UTF-8"?>' + markup
