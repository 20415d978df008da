"""Merging, checking and counting, with simulated annotators. Name parts to run only those."""

from __future__ import annotations

import subprocess
import sys
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

from common import MAILLON, corpus, read, seconds

import glozz_io
import model
from maillon.campaign.merging.merge import merge_versions
from maillon.campaign.slips import find_slips

sys.path.append(str(Path(__file__).parents[1] / "tests/support"))
from simulated import simulated_version


def merging() -> None:
    dev, random = read("ancor-tei/dev"), Random(0)
    team = {name: [simulated_version(d, random, 0.05, 0.07)[0] for d in dev] for name in "abc"}
    best = max(model.score(dev, versions).scores.conll for versions in team.values())
    print(f"The best simulated annotator: CoNLL {100 * best:.1f}")
    for title, loader in (("without the model", None), ("with it", cache(model.load))):
        merged = [
            merge_versions(dict(zip(team, versions, strict=True)), loader)
            for versions in zip(*team.values(), strict=True)
        ]
        print(
            f"Their merge, {title}: {100 * model.score(dev, merged).scores.conll:.1f}", flush=True
        )


def checking() -> None:
    """Without features: a moved mention would keep its NEW, which gives it away."""
    dev, random, loaded = read("ancor-tei/dev"), Random(0), model.load()
    count = sum(mention.referring for document in dev for mention in document.mentions)
    slips, moves, alarms = [], set(), 0
    for document in dev:
        alarms += len(find_slips(document, loaded))
        version, moved = simulated_version(document, random, 0, 0.02)
        version.mentions = [replace(mention, features={}) for mention in version.mentions]
        slips += find_slips(version, loaded)
        moves |= {(document.id, name) for name in moved}
    first = sorted(slips, key=lambda slip: -slip.weight)[: count // 10]
    found = sum((slip.document, slip.mention.id) in moves for slip in first)
    print(f"The first {len(first)} of {count} mentions hold {found} of {len(moves)} moves")
    print(f"Alarms on the untouched gold: {alarms}")


def speed() -> None:
    """Each annotator of `agree` and `merge` has all of train, so they read it twice."""

    def timed(*arguments: object) -> float:
        command = [MAILLON, *map(str, arguments)]
        return seconds(lambda: subprocess.run(command, capture_output=True, check=False))

    documents, random, times = read("ancor-tei/train"), Random(0), {}
    with tempfile.TemporaryDirectory() as folder:
        converting = timed("convert", corpus("ancor-tei/train"), "-o", Path(folder, "json"))
        for size, part in (("tenth", documents[::10]), ("all", documents)):
            a, b, out = (Path(folder, size, name) for name in ("a", "b", "out"))
            for path in (a, b):
                glozz_io.write([simulated_version(d, random, 0.05, 0.07)[0] for d in part], path)
            times[size] = {
                "agree": timed("agree", a, b),
                "merge": timed("merge", a, b, "-o", out / "m", "--no-model"),
                "stats": timed("stats", a, "-o", out / "s"),
                "check": timed("check", a, "--chains", "--no-model"),
                "words": sum(len(document.tokens) for document in part),
            }
    print(f"Converting train: {converting:.1f} s")
    for name, value in times["all"].items():
        share = "" if name == "words" else f"{value / converting:.1f} times converting, "
        print(f"{name}: {share}{value / times['tenth'][name]:.1f} times the smaller part")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (merging, checking, speed)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
