"""Reading an e-book: the pages of its spine, in order, as one document."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from pathlib import PurePosixPath
from urllib.parse import unquote

from glozz_io.disk.archive import Archive
from glozz_io.disk.safe_xml import Element
from glozz_io.disk.source import Source
from glozz_io.document import Document
from glozz_io.formats.web.page import Page, book_of
from glozz_io.messages import N_

CONTAINER = "META-INF/container.xml"
_AROUND_THE_BOOK = "cover", "toc", "copyright-page", "colophon", "notes", "index"
_ADDED_BY_WIKISOURCE = "title", "about"


def read(source: Source) -> list[Document]:
    book = _Book(source)
    return [book_of((Page(book.open(path)) for path in book.pages()), source)]


class _Book:
    def __init__(self, source: Source) -> None:
        self.source, self.archive = source, Archive(source)
        self._paths = {str(path): path for path in self.archive.paths}
        listed = self.open(CONTAINER).xml().find(".//{*}rootfile")
        package = "content.opf" if listed is None else listed.get("full-path", "")
        self._folder, self._package = posixpath.dirname(package), self.open(package).xml()

    def open(self, path: str) -> Source:
        if path not in self._paths:
            message = N_('is not a whole e-book: it lacks "{part}". Download it again.', part=path)
            raise self.source.error(None, message)
        return self.archive.open(self._paths[path])

    def pages(self) -> Iterator[str]:
        items = {item.get("id"): item for item in self._package.iter("{*}item")}
        passed, locked = self._around_the_book(), self._locked()
        for entry in self._package.iter("{*}itemref"):
            item = items.get(entry.get("idref"))
            path = entry.get("idref", "") if item is None else self._path_of(item)
            if path in locked:
                raise self.source.error(None, N_("is locked by DRM. Give a copy that has none."))
            if path in passed or (item is not None and not _is_text(item)):
                continue
            passed.add(path)
            if entry.get("linear") == "no":
                message = N_('"{part}" is outside the order of reading, and left out', part=path)
                self.source.note(message)
            else:
                yield path

    def _path_of(self, element: Element) -> str:
        return posixpath.normpath(posixpath.join(self._folder, unquote(element.get("href", ""))))

    def _around_the_book(self) -> set[str]:
        """A reference into the middle of a page names no path, so that page stays."""
        references = self._package.iter("{*}reference")
        paths = {self._path_of(x) for x in references if x.get("type") in _AROUND_THE_BOOK}
        about = (text for x in self._package.iter("{*}metadata") for text in x.itertext())
        if any("wikisource" in text.lower() for text in about):
            paths |= {x for x in self._paths if PurePosixPath(x).stem in _ADDED_BY_WIKISOURCE}
        return paths

    def _locked(self) -> set[str]:
        """Free books list their fonts there."""
        if "META-INF/encryption.xml" not in self._paths:
            return set()
        references = self.open("META-INF/encryption.xml").xml().iter("{*}CipherReference")
        return {unquote(reference.get("URI", "")) for reference in references}


def _is_text(item: Element) -> bool:
    is_picture = item.get("media-type", "").startswith("image/")
    return not is_picture and "nav" not in item.get("properties", "").split()
