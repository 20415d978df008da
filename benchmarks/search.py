"""What a search costs, in processor time, against `stats --no-model` on all of ANCOR.

Then what it costs on ten copies: of all ANCOR for the command, and of dev for the pages.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from statistics import median

from common import MAILLON, corpus
from flask.testing import FlaskClient

from glozz_io.disk.source import Options
from maillon.corpus.library import Library, Location
from maillon.web.routes import application
from maillon.web.served import Served
from recommender.server.running import collect_seldom
from recommender.settings import ServerSettings

Measure = Callable[[Path], dict[str, float]]
RUNS = 5
COMMANDS = {
    "il y a": ["--words", "il y a"],
    "on, as a table": ["--words", "on", "-o", "hits.csv"],
    "by the antecedent": ["--where", "type=PR", "--where", "antecedent.GENRE=F"],
    "by speaker": ["--where", "EN=LOC", "--group", "speaker"],
}
PAGES = {
    "on": "/search/?words=on",
    "by the antecedent": "/search/?where=type%3DPR&where=antecedent.GENRE%3DF&group=person",
    "all mentions, sorted": "/search/?sort=text",
    "a table of all mentions": "/table/?rows=DEF&columns=relation_type",
}


def command(home: Path, *arguments: str) -> float:
    before = os.times()
    words = [MAILLON, *arguments, "in", "--data-dir", "data"]
    subprocess.run(words, cwd=home, capture_output=True, check=True)
    return sum(os.times()[2:4]) - sum(before[2:4])


def page(client: FlaskClient, address: str) -> float:
    start = time.process_time()
    while (status := client.get(address).status_code) == 202:
        pass
    assert status == 200
    return time.process_time() - start


def usual(run: Callable[[], float]) -> float:
    return median(run() for _ in range(RUNS))


@contextmanager
def copies_of(name: str, count: int) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        for number in range(count):
            shutil.copytree(corpus(name), Path(folder, "in", str(number)))
        yield Path(folder)


def commands(home: Path) -> dict[str, float]:
    times = {"find, the first time": command(home, "find", "--words", "gare")}
    for name, arguments in COMMANDS.items():
        times[f"find: {name}"] = usual(partial(command, home, "find", *arguments))
    return times


def pages(home: Path) -> dict[str, float]:
    options = Options(data_folder=home / "data")
    settings = ServerSettings(data_dir=home / "data", learning=False)
    location = Location(home / "out", (home / "in",), options)
    with closing(Served(location, Library(options), settings, application)) as served:
        client = served.app.test_client()
        collect_seldom()
        times = {"page, the first time": page(client, "/search/?words=gare")}
        while client.post("/search/prepare").json["unread"]:
            pass
        for name, address in PAGES.items():
            times[f"page: {name}"] = usual(partial(page, client, address))
    return times


def report_growth(name: str, once: dict[str, float], measure: Measure) -> None:
    with copies_of(name, 10) as home:
        for what, seconds in measure(home).items():
            print(f"{name} ten times, {what}: {seconds / once[what]:.1f} times as long", flush=True)


def main() -> None:
    with copies_of("ancor-tei", 1) as home:
        by_command = commands(home)
        stats = median(command(home, "stats", "--no-model") for _ in range(3))
        print(f"stats --no-model: {stats:.2f} s")
        for name, seconds in (by_command | pages(home)).items():
            print(f"{name}: {seconds:.2f} s, or 1/{stats / seconds:.1f} of that", flush=True)
    report_growth("ancor-tei", by_command, commands)
    with copies_of("ancor-tei/dev", 1) as home:
        by_page = pages(home)
    report_growth("ancor-tei/dev", by_page, pages)


if __name__ == "__main__":
    main()
