"""Reading plain text, with or without "Name:" before each turn."""

from __future__ import annotations

from glozz_io.document import Document, unannotated
from glozz_io.files.source import Source
from glozz_io.text.segmentation import segmented


def read(source: Source) -> list[Document]:
    text = "\n".join(source.lines())
    source.options.limits.check_words(source.name, text)
    document = segmented(source.stem, text)
    document.annotated = unannotated()
    return [document]
