"""The cost of converting: against a bare XML parse, and as documents grow."""

from __future__ import annotations

import resource
import subprocess
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from common import MAILLON, corpus, end_to_end, first_words, interviews
from lxml import etree

import glozz_io
from glozz_io import Document
from glozz_io.formats.maillon_json.serialisation import to_json

FORMATS = ("json", "glozz", "tei", "xmi", "conll", "conllu")
MEMORY_CAP, SECONDS_CAP = 2 << 30, 120


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def against_a_parse() -> None:
    paths = sorted(corpus("ancor-tei/train").glob("*.tei"))

    def parse() -> None:
        for path in paths:
            etree.parse(path)

    def convert() -> None:
        for path in paths:
            glozz_io.write(glozz_io.read(path, on_diagnostic=lambda _: None), folder)

    with tempfile.TemporaryDirectory() as folder:
        runs = [(cpu_seconds(parse), cpu_seconds(convert)) for _ in range(5)]
    floor, taken = map(median, zip(*runs, strict=True))
    print(f"etree.parse {floor:.2f} s; TEI to JSON {taken:.2f} s: {taken / floor:.2f} times")


def round_trip(document: Document, format: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        glozz_io.write(document, folder, format)
        to_json(glozz_io.read(folder, on_diagnostic=lambda _: None)[0])


def growth(short: Document) -> None:
    """Memory is Python's own allocations; the caps below also cover those of lxml."""
    sizes = short, end_to_end([short] * 10)
    for format in FORMATS:
        jobs = [partial(round_trip, document, format) for document in sizes]
        runs = [[cpu_seconds(job) for job in jobs] for _ in range(5)]
        times, peaks = [median(column) for column in zip(*runs, strict=True)], []
        for job in jobs:
            tracemalloc.start()
            job()
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
        slower, larger = times[1] / times[0], peaks[1] / peaks[0]
        print(f"{format}, ten times as long: time {slower:.1f}, memory {larger:.1f}")


def under_caps(short: Document) -> None:
    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP))
        resource.setrlimit(resource.RLIMIT_CPU, (SECONDS_CAP, SECONDS_CAP))

    bomb = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    hostile = {
        "words.txt": "mot " * 5_000_000,
        "deep.tei": "<TEI>" + "<a>" * 1_000_000,
        "bomb.tei": f'<!DOCTYPE TEI [<!ENTITY e0 "ha">{bomb}]><TEI><text><w>&e12;</w></text></TEI>',
        "deep.json": "[" * 1_000_000,
        "large.txt": "",
    }
    with tempfile.TemporaryDirectory() as name:
        folder, longest = Path(name), end_to_end([short] * (200_000 // len(short.text.split())))
        for format in FORMATS:
            glozz_io.write(longest, folder / format, format)
        for file, content in hostile.items():
            (folder / file).write_text(content)
        with (folder / "large.txt").open("wb") as large:
            large.truncate(300 << 20)
        for given in (*FORMATS, *hostile):
            command = [MAILLON, "convert", given, "-o", "out"]
            result = subprocess.run(
                command, cwd=folder, preexec_fn=cap, capture_output=True, text=True
            )
            said = result.stderr.splitlines()[-1][:110] if result.returncode else "converted"
            print(f"Under 2 GB and {SECONDS_CAP} s, {given}: exit {result.returncode}, {said}")


if __name__ == "__main__":
    against_a_parse()
    (interview,) = interviews(1)
    growth(first_words(interview, 2000))
    under_caps(interview)
