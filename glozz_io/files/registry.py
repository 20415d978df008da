"""The formats by name, and which one a file is in."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from glozz_io.disk.foreign import what_it_is
from glozz_io.disk.partners import brat_partner, glozz_pair, txm_partner
from glozz_io.disk.source import Source
from glozz_io.document import Document
from glozz_io.errors import UsageError
from glozz_io.files.signs import Sign, is_zip, text_with, xml_root, zip_with
from glozz_io.formats import brat, cofr, html_page, iramuteq, plain_text, sacr, transcriber
from glozz_io.formats.conll import conll2012, conllu_reader, conllu_writer
from glozz_io.formats.elan import reader as elan_reader
from glozz_io.formats.elan import writer as elan_writer
from glozz_io.formats.glozz import reader as glozz_reader
from glozz_io.formats.glozz import writer as glozz_writer
from glozz_io.formats.inception import reader as cas_reader
from glozz_io.formats.inception import writer as xmi_writer
from glozz_io.formats.maillon_json import json_files
from glozz_io.formats.office import open_document, word
from glozz_io.formats.omissions import WrittenFiles
from glozz_io.formats.speech import chat, praat, subtitles, whisper
from glozz_io.formats.tables import csv_files, rows
from glozz_io.formats.tables import reader as table_reader
from glozz_io.formats.tei import p5
from glozz_io.formats.tei import reader as tei_reader
from glozz_io.formats.tei import writer as tei_writer
from glozz_io.formats.txm import reader as txm
from glozz_io.formats.txm import writer as txm_writer
from glozz_io.formats.web import epub, page
from glozz_io.messages import N_

ZIP = "inception"


@dataclass(frozen=True)
class Format:
    """All that is known of a format: its reader and writer, how to know it, and its other file."""

    extensions: tuple[str, ...]
    read: Callable[[Source], list[Document]] | None = None
    write: Callable[[Document], WrittenFiles] | None = None
    join: Callable[[list[bytes]], bytes] | None = None
    """Puts several documents in one file, where the format allows it."""
    signs: tuple[Sign, ...] = ()
    """Any of them shows it. The first format that a file shows is taken."""
    partner: Callable[[Path], Path | None] | None = None
    """For a document in two files: from either of them, the other."""
    is_report: bool = False
    """What it writes only shows the work, and cannot be read back."""


def _is_glozz_text(source: Source) -> bool:
    return source.suffix == ".ac"


def _is_brat_text(source: Source) -> bool:
    return source.suffix == ".txt" and bool(source.path and brat_partner(source.path))


def _has_conllu_row(source: Source) -> bool:
    row = r"(?m)^1(\t[^\t\n]+){8}\t(_|[^\t\n]*=[^\t\n]*)\r?$"
    return source.suffix != ".conll" and text_with(row)(source)


def _is_table(source: Source) -> bool:
    if source.suffix in _PLAIN and not is_zip(source):
        return table_reader.is_table_in_text(source)
    return source.suffix == ".tsv"


_PLAIN = "", ".txt", ".text"
_JSON_KEY = r'(?s)\A[\s\[]*\{.*"%s"\s*:\s*%s'
FORMATS = {
    "glozz": Format(
        (".aa", ".ac"),
        glozz_reader.read,
        glozz_writer.write,
        signs=(xml_root("annotations"), _is_glozz_text),
        partner=glozz_pair,
    ),
    "brat": Format((".ann",), brat.read, signs=(_is_brat_text,), partner=brat_partner),
    "txm": Format(
        (".xml", ".urs"),
        txm.read,
        txm_writer.write,
        signs=(
            xml_root("TEI", "textometrie.org", "annotationGrp", "-urs."),
            zip_with("-urs.xml"),
            lambda source: is_zip(source) and source.suffix == ".urs",
        ),
        partner=txm_partner,
    ),
    "tei": Format(
        (".tei", ".xml"),
        tei_reader.read,
        tei_writer.write,
        signs=(xml_root("TEI"), xml_root("teiCorpus")),
    ),
    "tei-p5": Format((".xml",), tei_reader.read, p5.write),
    "xmi": Format((".xmi",), cas_reader.read_xmi, xmi_writer.write, signs=(xml_root("XMI"),)),
    "integrated": Format((), transcriber.read_integrated, signs=(xml_root("ANCOR"),)),
    "trs": Format((".trs",), transcriber.read_trs, signs=(xml_root("Trans"),)),
    "eaf": Format(
        (".eaf",), elan_reader.read, elan_writer.write, signs=(xml_root("ANNOTATION_DOCUMENT"),)
    ),
    "docx": Format((".docx",), word.read, signs=(zip_with("word/document"),)),
    "odt": Format((".odt",), open_document.read, signs=(zip_with("content.xml"),)),
    "xlsx": Format((".xlsx", ".xlsm"), table_reader.read, signs=(zip_with("xl/workbook."),)),
    "epub": Format((".epub",), epub.read, signs=(zip_with(epub.CONTAINER),)),
    "html": Format(
        (".html", ".htm", ".xhtml"),
        page.read,
        html_page.write,
        signs=(page.is_html,),
        is_report=True,
    ),
    "textgrid": Format(
        (".textgrid",), praat.read, signs=(text_with(r'\A\s*File type = "ooTextFile'),)
    ),
    "chat": Format((".cha",), chat.read, signs=(text_with(r"\A\s*@(UTF8|Begin)\b"),)),
    "subtitles": Format(
        (".srt", ".vtt"), subtitles.read, signs=(text_with(r"\A\s*(WEBVTT|\d+\s+[\d:,.]+ --> )"),)
    ),
    "sacr": Format(
        (".sacr",),
        sacr.read,
        signs=(text_with(r'(?s)\A(?!\s*[{\[]\s*["{]).*\{\w+:\w+="[^"]*"[, ]'),),
    ),
    "tsv": Format(
        (".tsv",), cas_reader.read_tsv, signs=(text_with(r"\A\s*#FORMAT=WebAnno TSV|\n#Text="),)
    ),
    "conll": Format(
        (".conll", ".key", ".response"),
        conll2012.read,
        conll2012.write,
        b"".join,
        (text_with(r"(?m)^\s*#\s*begin document"),),
    ),
    "conllu": Format(
        (".conllu", ".orfeo"),
        conllu_reader.read,
        conllu_writer.write,
        b"".join,
        (text_with(r"(?m)^# (newdoc|global\.Entity|sent_id ?=)"), _has_conllu_row),
    ),
    "cas-json": Format(
        (),
        cas_reader.read_cas_json,
        signs=(text_with(r'\A\s*\{\s*"%(TYPES|FEATURE_STRUCTURES|HEADER|VIEWS)"'),),
    ),
    "json": Format(
        (".json",),
        json_files.read,
        json_files.write,
        json_files.join,
        (text_with(_JSON_KEY % ("format", '"maillon/')),),
    ),
    "whisper": Format(
        (),
        whisper.read,
        signs=(
            text_with(r'\A\s*\{\s*"(text|segments|language|task|duration)"\s*:', b'"segments"'),
            text_with(_JSON_KEY % ("transcription", r"\[")),
        ),
    ),
    "cofr": Format(
        (".jsonlines",),
        cofr.read,
        cofr.write,
        b"".join,
        (text_with(_JSON_KEY % ("(sentences|clusters)", r"\[\s*\[")),),
    ),
    "jsonl": Format(
        (".jsonl", ".ndjson"),
        json_files.read,
        json_files.write_line,
        b"".join,
        (text_with(_JSON_KEY % ("(text|data)", '"')),),
    ),
    "iramuteq": Format((), iramuteq.read, signs=(text_with(iramuteq.SIGN),)),
    "csv": Format(
        (".csv", ".tab"),
        table_reader.read,
        rows.write,
        csv_files.join,
        (_is_table,),
        is_report=True,
    ),
    "text": Format((".txt", ".text"), plain_text.read),
}
READABLE = sorted([*(name for name, entry in FORMATS.items() if entry.read), ZIP])
WRITABLE = sorted(
    (name for name, entry in FORMATS.items() if entry.write),
    key=lambda name: (name != "json", name),
)


def partner_of(path: Path) -> Path | None:
    own = (entry.partner for entry in FORMATS.values() if entry.partner)
    return next(filter(None, (partner(path) for partner in own)), None)


def known_format(name: str, choices: list[str], option: str) -> str:
    name = name.lower()
    if name not in choices:
        raise UsageError(
            N_(
                '"{name}" is no format for {option}. Choose from {choices}.',
                name=name,
                option=option,
                choices=", ".join(choices),
            )
        )
    return name


def by_extension(suffix: str) -> str | None:
    if suffix.lower().endswith("_conll"):  # the shared task's .v4_gold_conll
        return "conll"
    if suffix.lower() == ".xml":  # which several formats have
        return "tei"
    return next(
        (name for name, entry in FORMATS.items() if suffix.lower() in entry.extensions), None
    )


def by_content(source: Source) -> str | None:
    shown = (name for name, entry in FORMATS.items() if any(sign(source) for sign in entry.signs))
    return next(shown, ZIP if is_zip(source) else None)


def detect(source: Source) -> str:
    """Content decides, then the extension. Input without either is plain text."""
    if source.options.format:
        return known_format(source.options.format, READABLE, "--from")
    if description := what_it_is(source.data):
        raise source.error(None, description)
    name = by_content(source) or (None if source.suffix == ".xml" else by_extension(source.suffix))
    if name in READABLE:
        return name
    is_markup = source.head.lstrip().startswith("<")
    if source.suffix == ".xml" or (is_markup and name is None):
        source.xml()  # a truncated file gets the more precise message
    elif source.suffix in ("", ".md") and not is_markup:
        return "json" if re.match(r'[\s\[]*\{\s*"', source.head) else "text"
    raise source.error(
        None,
        N_(
            "not in a format that Maillon reads. If it is, give --from: {readable}.",
            readable=", ".join(READABLE),
        ),
    )
