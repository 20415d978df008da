"""Made-up workbooks and e-books."""

import io

import openpyxl


def said(document):
    return [(u.speaker, document.text[u.start : u.end]) for u in document.utterances]


def workbook(rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()
