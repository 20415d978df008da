"""Every reader on made-up files: how its time grows, and whether it refuses what is too long.

Name formats to measure only those.
"""

from __future__ import annotations

import io
import json
import resource
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import openpyxl
from common import MAILLON
from conversion import cpu_seconds

import glozz_io
from glozz_io import Document, Limits, Mention
from glozz_io.document import Utterance, set_chains
from glozz_io.text.segmentation import with_tokens

MEMORY_CAP, SECONDS_CAP = 2 << 30, 60
WORDS = "elle a vu le puits du jardin hier au soir".split()
SAID = " ".join(WORDS)
SHORT, LONG, TOO_LONG = 1_000, 10_000, 25_000
"""In turns of ten words."""
HUGE = 200 << 20
"""In bytes: under the limit on size, so that the reader itself must refuse it."""
Maker = Callable[[Path, int], Path]


def clock(turn: int) -> str:
    return f"{turn // 3600:02}:{turn // 60 % 60:02}:{turn % 60:02}"


def text(
    name: str, head: str, turn: Callable[[int], str], tail: str = "", inside: str = ""
) -> Maker:
    def make(folder: Path, turns: int) -> Path:
        content = head.replace("TURNS", str(turns)) + "".join(map(turn, range(turns))) + tail
        if not inside:
            (folder / name).write_text(content, "utf-8")
            return folder / name
        with zipfile.ZipFile(folder / name, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(inside, content)
            archive.writestr("_rels/.rels", f'<R><R Type="/officeDocument" Target="{inside}"/></R>')
        return folder / name

    return make


def written(format: str) -> Maker:
    """By Maillon, with a mention in each turn."""

    def make(folder: Path, turns: int) -> Path:
        step = len(SAID) + 1
        document = Document("d", "\n".join([SAID] * turns))
        for n in range(turns):
            document.utterances.append(
                Utterance(n * step, (n + 1) * step - 1, "AB"[n % 2], n, n + 1)
            )
            document.mentions.append(Mention(f"m{n}", [(n * step, n * step + 4)]))
        set_chains(document, [[f"m{n}", f"m{n + 1}"] for n in range(0, turns, 2)])
        glozz_io.write(with_tokens(document), folder / "d", format)
        return folder / "d"

    return make


def cue(n: int) -> str:
    return f"{n + 1}\n{clock(n)}.000 --> {clock(n + 1)}.000\n{'AB'[n % 2]}: {SAID} {n}\n\n"


def packed(name: str, others: dict[str, str], inside: str, part: Maker) -> Maker:
    def make(folder: Path, turns: int) -> Path:
        with zipfile.ZipFile(folder / name, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(part(folder, turns), inside)
            for path in others.keys() - {inside}:
                archive.writestr(path, others[path])
        return folder / name

    return make


def empty_workbook() -> dict[str, str]:
    openpyxl.Workbook().save(file := io.BytesIO())
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def doccano(folder: Path, turns: int) -> Path:
    starts = range(0, turns * (len(SAID) + 1), len(SAID) + 1)
    spans = [{"id": n, "start_offset": x, "end_offset": x + 4} for n, x in enumerate(starts)]
    links = [{"from_id": n, "to_id": n - 1, "type": "coref"} for n in range(1, turns, 2)]
    line = json.dumps({"text": f"{SAID}\n" * turns, "entities": spans, "relations": links})
    (folder / "t.jsonl").write_text(line, "utf-8")
    return folder / "t.jsonl"


CUT = SAID.replace("jardin", "jar-\ndin")
CELL = '<c t="inlineStr"><is><t>{}</t></is></c>'
EMPTY_WORKBOOK = empty_workbook()
EMPTY_BOOK = {
    "META-INF/container.xml": '<container><rootfile full-path="b.opf"/></container>',
    "b.opf": '<package><item id="a" href="a.html"/><itemref idref="a"/></package>',
}
WEB_PAGE = text("t.html", "<html><body>", lambda n: f'<p>{SAID}<i class="pagenum">{n}</i></p>')
MADE_UP: dict[str, Maker] = {
    "text": text("t.txt", "", lambda n: f"{'AB'[n % 2]} {clock(n)}\n{SAID}\n"),
    "srt": text("t.srt", "", cue),
    "vtt": text("t.vtt", "WEBVTT\n\n", cue),
    "chat": text("t.cha", "@UTF8\n@Begin\n", lambda n: f"*{'AB'[n % 2]}:\t{SAID} .\n", "@End\n"),
    "textgrid": text(
        "t.TextGrid",
        'File type = "ooTextFile"\nObject class = "TextGrid"\n0 9e9 <exists> 1\n'
        '"IntervalTier" "A" 0 9e9 TURNS\n',
        lambda n: f'{n} {n + 1} "{SAID}"\n',
    ),
    "whisper": text(
        "t.json",
        '{"segments": [',
        lambda n: json.dumps({"start": n, "end": n + 1, "text": SAID}) + ",",
        '{"start": 0, "end": 1, "text": ""}]}',
    ),
    "docx": text(
        "t.docx",
        '<w:document xmlns:w="w"><w:body>',
        lambda n: f"<w:p><w:r><w:t>{SAID}</w:t></w:r></w:p>",
        "</w:body></w:document>",
        "word/document.xml",
    ),
    "odt": text(
        "t.odt", "<d><body><text>", lambda n: f"<p>{SAID}</p>", "</text></body></d>", "content.xml"
    ),
    "sacr": text("t.sacr", "", lambda n: f"{{e{n // 2} il}} {SAID}\n\n"),
    "trs": text(
        "t.trs",
        "<Trans><Section>",
        lambda n: f'<Turn speaker="A" startTime="{n}">{SAID}</Turn>',
        "</Section></Trans>",
    ),
    "play": text(
        "t.xml",
        "<TEI><text>",
        lambda n: f"<sp><speaker>A</speaker><l>{SAID}</l></sp>",
        "</text></TEI>",
    ),
    "edition": text(
        "t.xml",
        "<TEI><text>",
        lambda n: f"<p><app><lem>{CUT}</lem><rdg>rien</rdg></app></p>".replace("\n", "<lb/>"),
        "</text></TEI>",
    ),
    "scan": text("t.txt", "", lambda n: f"{CUT}, élu·e\n" + f"\n— {n // 20} —\n\n" * (n % 20 == 0)),
    "whatsapp": text("t.txt", "", lambda n: f"01/02/2024, 10:11 - {'AB'[n % 2]}: {SAID}\n"),
    "csv": text("t.csv", "début;locuteur;texte\n", lambda n: f"{n};{'AB'[n % 2]};{SAID} {n}\n"),
    "elan tabs": text(
        "t.txt", "", lambda n: f"{'AB'[n % 2]}\t\t{clock(n)}\t{clock(n + 1)}\t{SAID} {n}\n"
    ),
    "xlsx": packed(
        "t.xlsx",
        EMPTY_WORKBOOK,
        "xl/worksheets/sheet1.xml",
        text(
            "sheet",
            '<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">'
            "<sheetData>",
            lambda n: f"<row>{CELL.format('AB'[n % 2])}{CELL.format(f'{SAID} {n}')}</row>",
            "</sheetData></worksheet>",
        ),
    ),
    "html": WEB_PAGE,
    "epub": packed("t.epub", EMPTY_BOOK, "a.html", WEB_PAGE),
    "doccano": doccano,
}
COLLECTIONS = {
    "survey": text("t.csv", "id;âge;réponse\n", lambda n: f"E{n};{n % 60};{SAID} {n}.\n"),
    "iramuteq": text("t.txt", "", lambda n: f"**** *n_{n} *âge_{n % 60}\n{SAID}.\n"),
}
"""They give a document for each turn, so no document is too long."""
ODD = {
    "one line": text("t.txt", "", lambda _: SAID + " "),
    "one cue": text("t.srt", "1\n00:00:00,000 --> 00:00:01,000\n", lambda _: SAID + " "),
    "one tier": text("t.cha", "@Begin\n*A:\t", lambda _: SAID + " ", "\n@End\n"),
    "one cell": text(
        "t.odt",
        "<d><body><text><p>",
        lambda _: f"<s/>{SAID}",
        "</p></text></body></d>",
        "content.xml",
    ),
    "bare xmi": text("t.xmi", "<XMI>", lambda _: '<a b=""/>' * 10, "</XMI>"),
    "bare json": text("t.json", '{"format": "maillon/1", "x": [', lambda _: "{}," * 10, "0]}"),
    "bare jsonl": text("t.jsonl", '{"text": "", "x": [', lambda _: "[]," * 10, "0]}"),
    "bare cofr": text("t.jsonlines", '{"sentences": [', lambda _: '["a"],' * 10, "[]]}"),
    "bare conll": text("t.conll", "#begin document (d); part 0\n", lambda _: "d 0 0 a -\n" * 10),
    "bare conllu": text("t.conllu", "", lambda _: "1\ta\t_\t_\t_\t_\t0\t_\t_\t_\n\n" * 10),
    "bare tsv": text(
        "t.tsv",
        "#FORMAT=WebAnno TSV 3.3\n\n",
        lambda n: f"\n#Text={SAID}\n{n + 1}-1\t{50 * n}-{50 * n + 41}\t{SAID}\t\n",
    ),
}
"""Shapes that take much memory for their size."""
WRITTEN = {
    name: written(name)
    for name in "eaf json jsonl cofr tei tei-p5 txm glozz xmi conll conllu".split()
}


def growth(make: Maker) -> float:
    with tempfile.TemporaryDirectory() as short, tempfile.TemporaryDirectory() as long:
        read = partial(glozz_io.read, on_diagnostic=lambda _: None)
        jobs = partial(read, make(Path(short), SHORT)), partial(read, make(Path(long), LONG))
        runs = [[cpu_seconds(job) for job in jobs] for _ in range(3)]
    least = [min(column) for column in zip(*runs, strict=True)]
    return least[1] / least[0]


def refusal(path: Path) -> str:
    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS_CAP, SECONDS_CAP))

    start = time.monotonic()
    command = [MAILLON, "convert", str(path), "--to", "json"]
    result = subprocess.run(command, preexec_fn=cap, capture_output=True, text=True)
    is_refused = "Split " in result.stderr and "Traceback" not in result.stderr
    outcome = "refused" if is_refused else f"NOT REFUSED ({result.stderr[-120:].strip()})"
    return f"{outcome} in {time.monotonic() - start:.0f} s"


def unpacked_size(path: Path) -> int:
    if zipfile.is_zipfile(path):
        return max(entry.file_size for entry in zipfile.ZipFile(path).infolist())
    return path.stat().st_size


def report(name: str, make: Maker) -> None:
    figures = [f"ten times the words take {growth(make):.1f} times as long"]
    if name not in COLLECTIONS:
        with tempfile.TemporaryDirectory() as folder:
            path = make(Path(folder), TOO_LONG)
            figures.append(f"{TOO_LONG * len(WORDS):,} words {refusal(path)}")
    print(f"{name}: {'; '.join(figures)}", flush=True)


def report_huge(name: str, make: Maker) -> None:
    with tempfile.TemporaryDirectory() as folder:
        turns = TOO_LONG * HUGE // unpacked_size(make(Path(folder), TOO_LONG))
        print(f"{name}: {HUGE >> 20} MB {refusal(make(Path(folder), turns))}", flush=True)


if __name__ == "__main__":
    assert TOO_LONG * len(WORDS) > Limits.words
    ordinary = MADE_UP | COLLECTIONS
    for measure, makers in ((report, ordinary | WRITTEN), (report_huge, ordinary | ODD)):
        for name, make in makers.items():
            if name in sys.argv[1:] or not sys.argv[1:]:
                measure(name, make)
