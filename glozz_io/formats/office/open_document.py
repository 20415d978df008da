"""Reading OpenDocument text, with its tracked changes accepted, and without its hidden text."""

from __future__ import annotations

import re
from collections.abc import Iterator

from glozz_io.disk.safe_xml import Element, local_name
from glozz_io.disk.source import Source
from glozz_io.document import Document
from glozz_io.formats.office.pages import Pages, value_of
from glozz_io.messages import N_

_SIGNS = {"s": " ", "tab": "\t", "line-break": "\n"}
_NOT_TEXT = frozenset(
    "tracked-changes annotation hidden-text hidden-paragraph ruby-text title desc "
    "table-of-content-source".split()
)
_ASIDES = frozenset(["note", "text-box"])
_INDENTATION = re.compile(r"[ \t\r\n]+")


def read(source: Source) -> list[Document]:
    pages = _OpenPages(source)
    root = pages.part("content.xml")
    if root is None or (body := root.find("{*}body/{*}text")) is None:
        raise source.error(None, N_("is not a whole OpenDocument text. Save it again as .odt."))
    pages.read_styles([part for part in (root, pages.part("styles.xml")) if part is not None])
    return [pages.document(body)]


class _OpenPages(Pages):
    paragraphs, table, row, cell = ("p", "h"), "table", "table-row", "table-cell"

    def read_styles(self, parts: list[Element]) -> None:
        styles = [style for part in parts for style in part.iterfind("{*}*/{*}style")]
        hiding = (s for s in styles if value_of(s.find("{*}text-properties"), "display") == "none")
        self._hidden = {value_of(style, "name") for style in hiding} - {None}
        heirs = (s for s in styles if value_of(s, "parent-style-name") in self._hidden)
        self._hidden |= {value_of(style, "name") for style in heirs} - {None}

    def text_of(self, paragraph: Element) -> str:
        return "".join(self._said(paragraph)) + "\n"

    def is_unseen(self, element: Element) -> bool:
        self.has_asides |= local_name(element) in _ASIDES
        is_hidden = value_of(element, "style-name") in self._hidden
        is_hidden |= local_name(element) == "section" and value_of(element, "display") == "none"
        return is_hidden or local_name(element) in _NOT_TEXT or local_name(element) in _ASIDES

    def _said(self, parent: Element) -> Iterator[str]:
        yield _INDENTATION.sub(" ", parent.text or "")
        for child in parent:
            if (name := local_name(child)) in _SIGNS:
                yield _SIGNS[name]
            elif name and not self.is_unseen(child):
                yield from self._said(child)
            yield _INDENTATION.sub(" ", child.tail or "")
