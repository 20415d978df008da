"""What a page shows around its text: menus, page numbers, notes and licences.

The names are the standards', and those of Wikisource and Project Gutenberg.
"""

from __future__ import annotations

import re

from glozz_io.disk.safe_xml import Element

_UNSEEN_TAGS = frozenset(
    "head script style noscript template svg math iframe object audio video button select "
    "textarea rt rp dialog del".split()
)
_NEVER_TEXT = frozenset(
    "x-ebookmaker-pageno x-ebookmaker-cover caption newpage "
    "pagenum pageno page-number pagebreak ws-pagenum pagination folio linenum lnum ws-noexport "
    "headertemplate footertemplate subheader ws-summary ws-data mw-editsection mw-jump-link "
    "printfooter catlinks sitesub contentsub licensecontainer licence license pg-header pg-footer "
    "pg-boilerplate transnote tnote toc page-list landmarks colophon copyright-page imprint "
    "uncopyright cover navigation navbox infobox breadcrumb sr-only visually-hidden".split()
)
_NOTE = re.compile(
    r"(?:foot|end|rear|side)notes?(?:-?(?:ref|call|backlink))?|noteref|fnanchor|references?"
    r"|mw-references-wrap|reflist|spip_notes?|notesbaspage"
)
_AROUND_TAGS = frozenset("footer aside form menu".split())
_AROUND = frozenset(
    "menu nav navbar sidebar banner contentinfo complementary search footer noprint "
    "comments share cookies".split()
)
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_CALL = re.compile(r"[\[(]?\s*(?:\d{1,4}|[a-zA-Z]|[*†‡↑↩\ufe0e]{1,3})\s*[\])]?\.?")


def names_of(element: Element) -> set[str]:
    """Its classes, its id and its roles."""
    keys = "class", "id", "role", "epub:type"
    said = " ".join(element.get(key, "") for key in keys).lower()
    return {name.removeprefix("doc-") for name in said.split()}


def is_unseen(element: Element) -> bool:
    is_hidden = "hidden" in element.attrib or _HIDDEN.search(element.get("style", ""))
    return element.tag in _UNSEEN_TAGS or bool(is_hidden)


def is_never_text(element: Element) -> bool:
    return element.tag in ("nav", "figcaption") or not _NEVER_TEXT.isdisjoint(names_of(element))


def is_note(element: Element) -> bool:
    return any(map(_NOTE.fullmatch, names_of(element)))


def is_call(element: Element) -> bool:
    """A figure or a star that leads to a note, or back from one."""
    parent, target = element.getparent(), element.get("href", "").partition("#")[2]
    if element.tag == "a":
        is_own_number = target in (element.get("id"), parent is not None and parent.get("id"))
        return bool(target) and not is_own_number and bool(_CALL.fullmatch(words_of(element)))
    return element.tag == "sup" and bool(re.fullmatch(r"[\[(]\d+[\])]", words_of(element)))


def may_be_around(element: Element) -> bool:
    """Such an element is the text itself if it holds most of the page."""
    if element.tag == "header" or "header" in names_of(element):
        is_inside = next(element.iterancestors("article", "section", "main"), None) is not None
        is_title = element.xpath("(.//h1 | .//h2 | .//h3) and not(.//a[@href])")
        return not (is_inside or is_title)
    return element.tag in _AROUND_TAGS or not _AROUND.isdisjoint(names_of(element))


def is_list_of_links(element: Element) -> bool:
    links = element.findall(".//a[@href]") if element.tag in ("ul", "ol", "dl", "table") else []
    return len(links) > 2 and 2 * sum(map(len, map(words_of, links))) > len(words_of(element))


def words_of(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())
