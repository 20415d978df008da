"""Reading a Word document as the plain text that it shows."""

from __future__ import annotations

import io
import zipfile
import zlib
from typing import Any

from lxml import etree

from glozz_io.disk.archive import Archive
from glozz_io.disk.source import Source
from glozz_io.document import Document
from glozz_io.formats import plain_text

_LONGEST_NAME = 40
_DAMAGE = (zipfile.BadZipFile, zlib.error, etree.XMLSyntaxError, KeyError, ValueError, EOFError)


def read(source: Source) -> list[Document]:
    import docx

    archive = Archive(source)  # which applies the limits
    for path in archive.paths:
        if path.suffix in (".xml", ".rels"):
            archive.open(path).xml()
    try:
        body = docx.Document(io.BytesIO(source.data)).element.body
    except _DAMAGE as error:
        message = f"is not a whole Word document ({error}). Save it again as .docx."
        raise source.error(None, message) from error
    if body.xpath(".//w:footnoteReference | .//w:endnoteReference | .//w:txbxContent"):
        source.leave_out(None, "its footnotes and text boxes are left out")
    blocks = body.xpath("(.//w:p | .//w:tr)[not(ancestor::w:tr or ancestor::w:txbxContent)]")
    text = "\n".join(_row(block) if block.tag.endswith("}tr") else _text(block) for block in blocks)
    if not text.strip():
        raise source.error(None, "holds no text. Is this the right file?")
    return [plain_text.document_of(text, source)]


def _text(block: Any) -> str:
    """With tracked changes accepted."""
    runs = block.xpath(".//w:r[not(ancestor::w:txbxContent or ancestor::w:moveFrom)]")
    return "".join(run.text for run in runs)


def _row(row: Any) -> str:
    """Transcripts are often tables, with the time and the speaker before what is said."""
    cells = ["\n".join(map(_text, cell.xpath(".//w:p"))).strip() for cell in row.xpath("./w:tc")]
    *before, said = [cell for cell in cells if cell] or [""]
    if before and len(prefix := " ".join(before)) <= _LONGEST_NAME:
        return f"{prefix.rstrip(' :')} : {said}"
    return "\n".join([*before, said])
