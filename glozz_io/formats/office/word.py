"""Reading a Word document, with its tracked changes accepted, and without its hidden text."""

from __future__ import annotations

from collections.abc import Iterator
from posixpath import dirname

from glozz_io.disk.safe_xml import Element, local_name
from glozz_io.disk.source import Source
from glozz_io.document import Document
from glozz_io.formats.office.pages import Pages, value_of
from glozz_io.messages import N_

_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NOT_TEXT = frozenset("del moveFrom pPr rPr sdtPr Fallback rt".split())
_ASIDES = frozenset("footnoteReference endnoteReference txbxContent".split())
_OFF = "0", "false", "off"


def read(source: Source) -> list[Document]:
    pages = _WordPages(source)
    relations = pages.part("_rels/.rels")
    listed = () if relations is None else relations.iterchildren("*")
    main = [x.get("Target", "") for x in listed if x.get("Type", "").endswith("/officeDocument")]
    root = pages.part(main[0]) if main else None
    if root is None or (body := root.find("{*}body")) is None:
        raise source.error(None, N_("is not a whole Word document. Save it again as .docx."))
    pages.read_styles(pages.part(f"{dirname(main[0])}/styles.xml"))
    return [pages.document(body)]


class _WordPages(Pages):
    paragraphs, table, row, cell = ("p",), "tbl", "tr", "tc"

    def read_styles(self, root: Element | None) -> None:
        every = [] if root is None else root.findall("{*}style")
        self._styles = {value_of(style, "styleId"): style for style in every}

    def text_of(self, paragraph: Element) -> str:
        is_hidden = self._hides(value_of(paragraph.find("{*}pPr/{*}pStyle"), "val"))
        mark = paragraph.find("{*}pPr/{*}rPr")
        is_deleted = mark is not None and any(local_name(x) in ("del", "moveFrom") for x in mark)
        is_joined = is_deleted or self._is_hidden(mark, is_hidden)
        return "".join(self._said(paragraph, is_hidden)) + "\n" * (not is_joined)

    def is_unseen(self, element: Element) -> bool:
        name = local_name(element)
        is_prompt = name == "sdt" and element.find("{*}sdtPr/{*}showingPlcHdr") is not None
        is_deleted_row = name == "tr" and element.find("{*}trPr/{*}del") is not None
        return name in _NOT_TEXT or is_prompt or is_deleted_row

    def _said(self, parent: Element, is_hidden: bool) -> Iterator[str]:
        for child in parent.iterchildren("*"):
            name = local_name(child)
            if name in _ASIDES:
                self.has_asides = True
            elif name == "t" or name in _SIGNS:
                yield _SIGNS.get(name) or child.text or ""
            elif name != "r" or not self._is_hidden(child.find("{*}rPr"), is_hidden):
                yield from () if self.is_unseen(child) else self._said(child, is_hidden)

    def _is_hidden(self, looks: Element | None, by_paragraph: bool) -> bool:
        if looks is None:
            return by_paragraph
        if (vanish := looks.find("{*}vanish")) is not None:
            return value_of(vanish, "val") not in _OFF
        return by_paragraph or self._hides(value_of(looks.find("{*}rStyle"), "val"))

    def _hides(self, name: str | None) -> bool:
        """Whether this style does, or the one that it is based on."""
        seen = set()
        while name and name not in seen and (style := self._styles.get(name)) is not None:
            if (vanish := style.find("{*}rPr/{*}vanish")) is not None:
                return value_of(vanish, "val") not in _OFF
            seen.add(name)
            name = value_of(style.find("{*}basedOn"), "val")
        return False
