"""Made-up workbooks and e-books."""

import io
from urllib.parse import quote

import openpyxl


def said(document):
    return [(u.speaker, document.text[u.start : u.end]) for u in document.utterances]


def workbook(rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


def ebook_files(pages, spine=None, more=""):
    """`pages` has the body of each, by name. The spine lists them all, unless it is given."""
    items = "".join(f'<item id="{n}" href="{quote(n)}.xhtml"/>' for n in sorted(pages))
    spine = spine or "".join(f'<itemref idref="{name}"/>' for name in pages)
    head = '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><head><title/></head>'
    return {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": '<container><rootfile full-path="O/b.opf"/></container>',
        "O/b.opf": f"<package><manifest>{items}</manifest><spine>{spine}</spine>{more}</package>",
        **{f"O/{name}.xhtml": f"{head}<body>{body}</body></html>" for name, body in pages.items()},
    }
