"""Reading HTML: a paragraph on each line, and a section for each chapter."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate, groupby

from lxml import etree

from glozz_io.disk.safe_xml import Element, xml_safe
from glozz_io.disk.source import Source
from glozz_io.document import Document
from glozz_io.formats import plain_text
from glozz_io.formats.web import furniture
from glozz_io.messages import N_
from glozz_io.text.boilerplate import body_of
from glozz_io.text.turns.headings import Layout, heading_of
from glozz_io.text.turns.names import Likeness

_START = re.compile(r"(?is)\s*(?:<\?.*?\?>\s*|<!--.*?-->\s*)*+<(?:!doctype\s+)?html\b")
_OUR_OWN = re.compile(r'<meta name="referrer" content="same-origin">\s*<title>.*</title>\s*<style>')
_SELF_CLOSED = re.compile(r"<(?!br\b)(\w++)(\s[^<>]*+(?<=/)|/)>", re.IGNORECASE)
"""XHTML closes any element so, which HTML would leave open."""
_HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())
_BLOCKS = _HEADINGS | frozenset(
    "p div section article main header footer aside blockquote pre li dd dt ul ol dl table tr td "
    "th caption figure hr center address form body".split()
)
_VERSE = re.compile(r"verse|vers|line|i\d+|indent\d+")
_MAIN = (
    "//*[@id='mw-content-text']",
    "//main | //*[@role='main']",
    "//article[not(ancestor::article)]",
)
_APPARATUS_TITLE = re.compile(
    r"(?i)(?:(?:foot)?notes?|table(?: des matières)?|sommaire|contents)\W*"
)
_SPACES = re.compile(r"[ \t\r\n\f]+")
_LINE_END = re.compile(r"[.?!…:][\s»\"”)]*$")
_BREAK = "\x01"
_LINKED_SHARE = 0.9


@dataclass
class Paragraph:
    text: str
    is_heading: bool = False


def is_html(source: Source) -> bool:
    return bool(_START.match(source.head))


def is_our_own(source: Source) -> bool:
    return bool(_OUR_OWN.search(source.head))


def read(source: Source) -> list[Document]:
    if is_our_own(source):
        message = N_("is a page that Maillon wrote, and no document. Give the JSON that it shows.")
        raise source.error(None, message)
    return [book_of([Page(source)], source)]


def book_of(pages: Iterable[Page], source: Source) -> Document:
    paragraphs: list[tuple[int, str]] = []
    chapter = words = 0
    has_notes, left_out = False, ""
    for page in pages:
        has_notes |= page.has_notes
        left_out = max(left_out, page.longest_left_out, key=len)
        chapter += 1
        is_in_title = True
        for paragraph in page.paragraphs:
            chapter += paragraph.is_heading and not is_in_title
            is_in_title = paragraph.is_heading
            paragraphs.append((chapter, paragraph.text))
            words += len(paragraph.text.split())
        source.options.limits.check_count(source.name, words // 2)
    by_chapter = groupby(_without_licence(paragraphs), key=lambda paragraph: paragraph[0])
    chapters = ["\n".join(text for _, text in own) for _, own in by_chapter]
    if not chapters:
        message = N_("holds no text. If a script or a picture shows it, copy it into a .txt file.")
        raise source.error(None, message)
    if left_out:
        message = N_(
            'what stands around its text is left out, such as "{words}"', words=left_out[:30]
        )
        source.note(message)
    if has_notes:
        source.leave_out(None, N_("its footnotes are left out"))
    return plain_text.document_in_sections(chapters, source)


def _without_licence(paragraphs: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """Project Gutenberg's older pages mark theirs only by a line of stars."""
    start, end = body_of("".join(f"{text}\n\n" for _, text in paragraphs))
    places = accumulate((len(text) + 2 for _, text in paragraphs), initial=0)
    return [
        (chapter, kept)
        for (chapter, text), at in zip(paragraphs, places, strict=False)
        if (kept := text[max(0, start - at) : max(0, end - at)].strip())
    ]


@dataclass
class _Line:
    """The paragraph that is being read."""

    pieces: list[str] = field(default_factory=list)
    has_words: bool = False
    linked: int = 0
    is_note: bool = False


class Page:
    """The paragraphs of one file."""

    def __init__(self, source: Source) -> None:
        self.paragraphs: list[Paragraph] = []
        self.has_notes = False
        self.longest_left_out = ""
        self._line = _Line()
        self._open = dict.fromkeys(("heading", "pre", "link"), 0)
        main = _main_part(_parsed(source))
        self._length = len(furniture.words_of(main))
        walk = etree.iterwalk(main, ("start", "end"))
        skipped = None
        for event, element in walk:
            if event == "start" and self._is_left_out(element):
                skipped = element
                walk.skip_subtree()
                continue
            if element is not skipped or element.tag in _BLOCKS:
                self._pass(element, step=0 if element is skipped else 1 if event == "start" else -1)
            if event == "start" or element is not main:
                self._add((element.text if event == "start" else element.tail) or "")
        self._end_paragraph()

    def _is_left_out(self, element: Element) -> bool:
        if furniture.is_unseen(element):
            return True
        is_first = not self._line.has_words
        is_call = furniture.is_call(element) and not (is_first and self._open["heading"])
        if is_call or furniture.is_note(element):
            self.has_notes = True
            self._line.is_note |= is_call and is_first
            return True
        is_around = furniture.is_never_text(element) or furniture.is_list_of_links(element)
        if not is_around and furniture.may_be_around(element):
            is_around = 2 * len(furniture.words_of(element)) < self._length
        if is_around:
            self.longest_left_out = max(self.longest_left_out, furniture.words_of(element), key=len)
        return is_around

    def _pass(self, element: Element, step: int) -> None:
        """Over its start, with a step of 1, or over its end."""
        if element.tag == "br" or (element.tag in _BLOCKS and _is_verse(element)):
            self._line.pieces.append(_BREAK)
        elif element.tag in _BLOCKS:
            self._end_paragraph()
        elif (
            element.tag == "img" and step == 1 and re.fullmatch("[A-ZÀ-Ý]", element.get("alt", ""))
        ):
            self._add(element.get("alt", ""))  # an ornate first letter
        self._open["heading"] += step * (element.tag in _HEADINGS)
        self._open["pre"] += step * (element.tag == "pre")
        self._open["link"] += step * (element.tag == "a" and "href" in element.attrib)

    def _add(self, text: str) -> None:
        self._line.pieces.append(xml_safe(text))
        self._line.has_words |= any(map(str.isalpha, text))
        if self._open["link"]:
            self._line.linked += sum(map(str.isalnum, text))

    def _end_paragraph(self) -> None:
        line, self._line = self._line, _Line()
        text, is_heading = "".join(line.pieces), bool(self._open["heading"])
        if self._open["pre"]:
            text = text.replace(_BREAK, "\n").replace("\r", "").strip()
        else:
            text = _with_verses_joined(_SPACES.sub(" ", text).split(_BREAK))
        letters = sum(map(str.isalnum, text))
        is_menu = not is_heading and line.linked >= _LINKED_SHARE * letters
        is_apparatus = line.is_note or (is_heading and _APPARATUS_TITLE.fullmatch(text))
        if letters and not is_menu and not is_apparatus:
            self.paragraphs.append(Paragraph(text, is_heading))


def _parsed(source: Source) -> Element:
    limits = source.options.limits
    limits.check_markup(source.name, source.data)
    parser = etree.HTMLParser(
        encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True, huge_tree=True
    )
    html = _SELF_CLOSED.sub(lambda tag: f"{tag[0][:-2]}></{tag[1]}>", source.text)
    root = etree.fromstring(f"<html>{html}".encode("utf-8", "replace"), parser)
    is_cut_short = any("depth" in error.message for error in parser.error_log)
    if is_cut_short or root.xpath("*/" * (limits.depth - 1) + "*"):
        message = N_(
            "is nested deeper than the limit of {depth}. Raise it with --max-depth.",
            depth=limits.depth,
        )
        raise source.error(None, message)
    return root


def _main_part(root: Element) -> Element:
    """The part that says that it is the text, if only one does."""
    for path in _MAIN:
        found = root.xpath(path)
        if isinstance(found, list) and len(found) == 1 and isinstance(found[0], etree._Element):
            is_surely = path != _MAIN[-1]
            if is_surely or 2 * len(furniture.words_of(found[0])) > _paragraphs_length(root):
                return found[0]
    return root


def _paragraphs_length(root: Element) -> int:
    return sum(len(furniture.words_of(paragraph)) for paragraph in root.iter("p"))


def _is_verse(element: Element) -> bool:
    return any(map(_VERSE.fullmatch, element.get("class", "").split()))


def _with_verses_joined(lines: list[str]) -> str:
    """A line break inside a sentence is a space, so that a mention can cross it."""
    pieces: list[str] = []
    for line in filter(None, map(str.strip, lines)):
        if pieces:
            is_apart = _LINE_END.search(pieces[-1][-12:]) or _is_a_name(pieces[-1])
            pieces.append("\n" if is_apart or _opens_a_turn(line) else " ")
        pieces.append(line)
    return "".join(pieces)


def _is_a_name(line: str) -> bool:
    heading = heading_of(line)
    return heading is not None and heading.stop == len(line) and heading.likeness >= Likeness.PROPER


def _opens_a_turn(line: str) -> bool:
    heading = heading_of(line)
    is_named = heading and heading.layout is not Layout.ALONE and heading.likeness >= Likeness.SHORT
    return bool(is_named) or line[0] in "-–—" or _is_a_name(line)
