"""The formats by the names of the tools that open them, for a page's menus."""

from __future__ import annotations

from glozz_io.files.registry import WRITABLE
from glozz_io.messages import _


def writable_titles() -> dict[str, str]:
    """By the name that `--to` takes. The first holds everything."""
    titles = {
        "json": _("Maillon, with all of your work (.json)"),
        "csv": _("Excel, LibreOffice or R: a table of mentions (.csv)"),
        "eaf": "ELAN (.eaf)",
        "glozz": _("Glozz or Analec (.aa, .ac)"),
        "xmi": "INCEpTION (.xmi)",
        "txm": "TXM (.xml)",
        "tei-p5": _("Standard TEI, for an archive (.xml)"),
        "tei": _("ANCOR’s TEI (.tei)"),
        "conllu": _("Grew-match or Udapi: CorefUD (.conllu)"),
        "conll": _("The CoNLL-2012 scorer (.conll)"),
        "html": _("Any browser: a page to read (.html)"),
        "cofr": _("coFR, a coreference resolver (.jsonlines)"),
        "jsonl": _("Your own programs: one document on each line (.jsonl)"),
    }
    return titles | {name: name for name in WRITABLE if name not in titles}
