"""The formats by name, and which one a file is in."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

from glozz_io.disk.partners import partner_of
from glozz_io.disk.source import Source
from glozz_io.document import Document
from glozz_io.errors import UsageError
from glozz_io.files.foreign import what_it_is
from glozz_io.formats import brat, html_page, plain_text, sacr, transcriber, word
from glozz_io.formats.conll import conll2012, conllu_reader, conllu_writer
from glozz_io.formats.elan import reader as elan_reader
from glozz_io.formats.elan import writer as elan_writer
from glozz_io.formats.glozz import reader as glozz_reader
from glozz_io.formats.glozz import writer as glozz_writer
from glozz_io.formats.inception import reader as cas_reader
from glozz_io.formats.inception import writer as xmi_writer
from glozz_io.formats.maillon_json import json_files
from glozz_io.formats.omissions import WrittenFiles
from glozz_io.formats.speech import chat, praat, subtitles
from glozz_io.formats.tables import csv_files, rows
from glozz_io.formats.tei import reader as tei_reader
from glozz_io.formats.tei import writer as tei_writer
from glozz_io.formats.txm import reader as txm
from glozz_io.formats.txm import writer as txm_writer

ZIP = "inception"


@dataclass(frozen=True)
class Format:
    """A format's extensions, and its reader and writer where it has them."""

    extensions: tuple[str, ...]
    read: Callable[[Source], list[Document]] | None = None
    write: Callable[[Document], WrittenFiles] | None = None
    join: Callable[[list[bytes]], bytes] | None = None
    """Puts several documents in one file, where the format allows it."""


FORMATS = {
    "json": Format((".json", ".jsonl"), json_files.read, json_files.write, json_files.join),
    "glozz": Format((".aa", ".ac"), glozz_reader.read, glozz_writer.write),
    "tei": Format((".tei", ".xml"), tei_reader.read, tei_writer.write),
    "xmi": Format((".xmi",), cas_reader.read_xmi, xmi_writer.write),
    "conll": Format((".conll", ".key", ".response"), conll2012.read, conll2012.write, b"".join),
    "conllu": Format((".conllu", ".orfeo"), conllu_reader.read, conllu_writer.write, b"".join),
    "html": Format((".html", ".htm"), None, html_page.write),
    "csv": Format((".csv",), None, rows.write, csv_files.join),
    "integrated": Format((), transcriber.read_integrated),
    "txm": Format((".xml", ".urs"), txm.read, txm_writer.write),
    "eaf": Format((".eaf",), elan_reader.read, elan_writer.write),
    "chat": Format((".cha",), chat.read),
    "textgrid": Format((".textgrid",), praat.read),
    "subtitles": Format((".srt", ".vtt"), subtitles.read),
    "whisper": Format((), subtitles.read_whisper),
    "docx": Format((".docx",), word.read),
    "sacr": Format((".sacr",), sacr.read),
    "brat": Format((".ann",), brat.read),
    "trs": Format((".trs",), transcriber.read_trs),
    "tsv": Format((".tsv",), cas_reader.read_tsv),
    "cas-json": Format((), cas_reader.read_cas_json),
    "text": Format((".txt", ".text"), plain_text.read),
}
READABLE = [*(name for name, entry in FORMATS.items() if entry.read), ZIP]
WRITABLE = [name for name, entry in FORMATS.items() if entry.write]
_ROOT = re.compile(
    r"\s*(?:<\?.*?\?>\s*|<!--.*?-->\s*|<!DOCTYPE(?:[^>\[]|\[.*?\])*>\s*)*+<(?:[\w.-]+:)?([\w.-]+)",
    re.DOTALL,
)
_ROOTS = {"TEI": "tei", "ANCOR": "integrated", "Trans": "trs", "XMI": "xmi", "annotations": "glozz"}
_ROOTS |= {"ANNOTATION_DOCUMENT": "eaf"}
_SIGNS = (
    (re.compile(r'\A\s*File type = "ooTextFile'), "textgrid"),
    (re.compile(r"\A\s*@(UTF8|Begin)\b"), "chat"),
    (re.compile(r"\A\s*(WEBVTT|\d+\s+[\d:,.]+ --> )"), "subtitles"),
    (re.compile(r'\A(?!\s*[{\[]\s*["{]).*\{\w+:\w+="[^"]*"[, ]', re.DOTALL), "sacr"),
    (re.compile(r"\A\s*#FORMAT=WebAnno TSV"), "tsv"),
    (re.compile(r"^\s*#\s*begin document", re.MULTILINE), "conll"),
    (re.compile(r"^# (newdoc|global\.Entity|sent_id ?=)", re.MULTILINE), "conllu"),
    (re.compile(r'\A\s*\{\s*"%(TYPES|FEATURE_STRUCTURES|HEADER|VIEWS)"'), "cas-json"),
    (re.compile(r'\A[\s\[]*\{.*"format"\s*:\s*"maillon/', re.DOTALL), "json"),
    (re.compile(r'\A\s*\{\s*"(text|segments|language|task|duration)"\s*:'), "whisper"),
)
_CONLLU_ROW = re.compile(r"^1(\t[^\t\n]+){8}\t(_|[^\t\n]*=[^\t\n]*)\r?$", re.MULTILINE)


def known_format(name: str, choices: list[str], option: str) -> str:
    name = name.lower()
    if name not in choices:
        raise UsageError(f'"{name}" is no format for {option}. Choose from {", ".join(choices)}.')
    return name


def by_extension(suffix: str) -> str | None:
    if suffix.lower().endswith("_conll"):  # the shared task's .v4_gold_conll
        return "conll"
    return next(
        (name for name, entry in FORMATS.items() if suffix.lower() in entry.extensions), None
    )


def by_content(source: Source) -> str | None:
    if source.data.startswith(b"PK\3\4"):
        if b"word/document.xml" in source.data:
            return "docx"
        return "txm" if source.suffix == ".urs" or b"-urs.xml" in source.data else ZIP
    if source.suffix == ".ac":
        return "glozz"
    if source.suffix == ".txt" and source.path and partner_of(source.path):
        return "brat"
    head = source.head
    if root := _ROOT.match(head):
        is_txm = (
            "textometrie.org" in head or "annotationGrp" in head or "-urs." in source.name.lower()
        )
        return "txm" if root[1] == "TEI" and is_txm else _ROOTS.get(root[1])
    found = next((name for sign, name in _SIGNS if sign.search(head)), None)
    if found == "whisper" and b'"segments"' not in source.data.replace(b"\0", b""):
        return None
    return found or ("conllu" if _CONLLU_ROW.search(head) and source.suffix != ".conll" else None)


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
        None, f"not in a format that Maillon reads. If it is, give --from: {', '.join(READABLE)}."
    )
