"""This checkout's speed against that of another, whose folder is the argument. They take turns."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from common import command_of, edits, environment, interviews, read, request, seconds, serving, xmi

import glozz_io
from glozz_io import Document

ROUNDS = 3


def annotating(folder: Path, checkout: Path | None) -> float:
    with tempfile.TemporaryDirectory() as output:
        command = [*command_of(checkout), "annotate", folder, "-o", output]
        options = {"env": environment(checkout), "check": True, "capture_output": True}
        return seconds(lambda: subprocess.run(command, **options))


def helping(checkout: Path | None) -> float:
    options = {"env": environment(checkout), "check": True, "capture_output": True}
    return seconds(lambda: subprocess.run([*command_of(checkout), "--help"], **options))


def main() -> None:
    checkouts = (None, Path(sys.argv[1]).absolute())
    times: defaultdict[str, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    for turn in range(6 * ROUNDS):
        times["--help"][turn % 2].append(helping(checkouts[turn % 2]))
    corpora = {
        "One sentence": [Document("one", "la gare est loin mais elle est facile à trouver")],
        "A quarter of dev": read("ancor-tei/dev")[::4],
    }
    for name, documents in corpora.items():
        with tempfile.TemporaryDirectory() as folder:
            glozz_io.write(documents, folder)
            for turn in range(2 * ROUNDS):
                times[name][turn % 2].append(annotating(Path(folder), checkouts[turn % 2]))
    with (
        serving("--no-learning") as ours,
        serving("--no-learning", checkout=checkouts[1]) as theirs,
    ):
        for document in interviews(ROUNDS):
            for side, server in enumerate((ours, theirs)):
                body = request({document.id: xmi(document)})
                times["First request"][side].append(server.timed("predict", body))
            for body in edits(document):
                for side, server in enumerate((ours, theirs)):
                    times["After an edit"][side].append(server.timed("predict", body))
    for name, sides in times.items():
        this, other = map(median, sides)
        print(f"{name}: {this:.3f} s against {other:.3f} s, {this / other:.2f} times")


if __name__ == "__main__":
    main()
