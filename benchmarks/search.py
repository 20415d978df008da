"""What a search costs, in processor time, against `stats --no-model` on all of ANCOR.

`search.py 10` does it on ten copies of the corpus too, which takes about ten minutes.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from common import MAILLON, corpus
from flask.testing import FlaskClient

from glozz_io.disk.source import Options
from glozz_io.files.writing import Output
from maillon.batch.inputs import Batch
from maillon.corpus.corpus import Corpus
from maillon.web.assistant import PageAssistant
from maillon.web.routes import application
from recommender.server.running import collect_seldom
from recommender.settings import ServerSettings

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


def measure(home: Path, copies: int) -> dict[str, float]:
    for number in range(copies):
        shutil.copytree(corpus("ancor-tei"), home / "in" / str(number))
    times = {"find, the first time": command(home, "find", "--words", "gare")}
    if copies == 1:
        times["stats"] = median(command(home, "stats", "--no-model") for _ in range(3))
    for name, arguments in COMMANDS.items():
        times[f"find: {name}"] = usual(partial(command, home, "find", *arguments))
    batch = Batch([home / "in"], Options(data_folder=home / "data"), lambda _: None)
    folder = Corpus(batch, Output(home / "out", "json"))
    folder.open()
    settings = ServerSettings(data_dir=home / "data", learning=False)
    assistant = PageAssistant(folder, settings)
    client = application(folder, assistant, settings.limits).test_client()
    collect_seldom()
    times["page, the first time"] = page(client, "/search/?words=gare")
    while client.post("/search/prepare").json["unread"]:
        pass
    for name, address in PAGES.items():
        times[f"page: {name}"] = usual(partial(page, client, address))
    assistant.close()
    folder.close()
    return times


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        once = measure(Path(folder), 1)
    for name, seconds in once.items():
        print(f"{name}: {seconds:.2f} s; stats takes {once['stats'] / seconds:.1f} times as long")
    for copies in map(int, sys.argv[1:]):
        with tempfile.TemporaryDirectory() as folder:
            for name, seconds in measure(Path(folder), copies).items():
                print(f"{copies} copies, {name}: {seconds / once[name]:.1f} times as long")


if __name__ == "__main__":
    main()
