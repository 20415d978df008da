"""The simulated annotator in a running INCEpTION, at two gestures a second, on one interview.

It keeps that pace whatever is still being saved. CONTRIBUTING.md says how to name the INCEpTION,
which must have the plugin. Give an id of ANCOR dev, or else the shortest long interview is taken.
"""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import median

from common import read, serving
from editor_page import SCREEN, reviewing
from playwright.sync_api import Frame, sync_playwright
from simulated_annotator import Annotator, chain_by_place, partition, report

import glozz_io
from glozz_io import Document
from glozz_io.document import unannotated
from maillon.batch.new_project import NewProject, write_project
from model.inference.settings import Settings

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
from browser import Inception

PERIOD = 0.5
_STOPWATCH = """() => {
  window.delays = [];
  const time = async ({timeStamp}) => {
    do await new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)));
    while (editor.isWaiting || !editor.session.isFresh);
    delays.push(performance.now() - timeStamp);
  };
  for (const kind of ["keydown", "mouseup"]) addEventListener(kind, time, true);
}"""

_REQUEST_COUNTER = """() => {
  window.requests = {};
  const { send } = XMLHttpRequest.prototype;
  XMLHttpRequest.prototype.send = function (body) {
    const kind = new URLSearchParams(body).get("action") ?? "panel";
    requests[kind] = (requests[kind] ?? 0) + 1;
    return send.call(this, body);
  };
}"""


class Pace:
    def __init__(self, frame: Frame) -> None:
        self.frame, self.last, self.most_waiting = frame, time.monotonic(), 0

    def wait(self) -> None:
        waiting = self.frame.evaluate("editor.session.saving.count")
        self.most_waiting = max(self.most_waiting, waiting)
        time.sleep(max(0.1, self.last + PERIOD - time.monotonic()))
        self.last = time.monotonic()


@contextmanager
def imported(gold: Document) -> Iterator[Inception]:
    """A new project with this text and no annotation, and a server that suggests for it."""
    bare = replace(gold, mentions=[], chains=[], relations=[], annotated=unannotated(), source={})
    with (
        tempfile.TemporaryDirectory() as folder,
        sync_playwright() as playwright,
        serving("--learn-after", "1e9") as server,
    ):
        path, url = Path(folder, f"pace-{time.time_ns()}.zip"), f"http://127.0.0.1:{server.port}"
        write_project([bare], NewProject(path, url, Settings(), Path(folder)), [])
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport=SCREEN)
        page.set_default_timeout(90_000)
        page.on("pageerror", lambda error: print(f"The page failed: {error.stack}"))
        inception = Inception(page, os.environ["MAILLON_INCEPTION_URL"])
        inception.log_in("admin", os.environ["MAILLON_INCEPTION_PASSWORD"])
        inception.import_project(path)
        yield inception


def exported(inception: Inception) -> Document:
    inception.finish()
    with tempfile.TemporaryDirectory() as folder:
        inception.export(Path(folder, "export.zip"))
        (document,) = glozz_io.read(Path(folder, "export.zip"), on_diagnostic=lambda _: None)
    return document


def mentions_in(gold: Document) -> int:
    return sum(chain is not None for chain in chain_by_place(gold).values())


def in_review(gold: Document) -> int:
    """The gestures there, where the annotator waits for the suggestions to follow each one."""
    with reviewing([gold]) as review:
        review.open(gold)
        annotator = Annotator(review.page.main_frame, gold, review.wait)
        annotator.work()
    report("In review", annotator.gestures, mentions_in(gold))
    return annotator.gestures.total()


def in_inception(inception: Inception, gold: Document) -> int:
    frame = inception.open_in_plugin(gold.id)
    frame.evaluate(_STOPWATCH)
    inception.page.evaluate(_REQUEST_COUNTER)
    pace, began = Pace(frame), time.monotonic()
    annotator = Annotator(frame, gold, pace.wait)
    annotator.work()
    worked = time.monotonic() - began
    inception.wait_until_saved()
    saved, on_screen = time.monotonic() - began, partition(annotator.on_screen())
    requests, delays = Counter(inception.page.evaluate("requests")), frame.evaluate("delays")
    mentions = mentions_in(gold)
    report("In INCEpTION", annotator.gestures, mentions)
    print(f"A gesture is on screen after {median(delays):.0f} ms, and at most {max(delays):.0f}")
    print(
        f"Work: {worked:.0f} s. Saved after {saved:.1f} s, which is {saved / worked:.2f} times "
        f"that. At most {pace.most_waiting} gestures waited"
    )
    kinds = ", ".join(f"{kind} {count / mentions:.2f}" for kind, count in requests.most_common())
    print(f"Requests for each mention: {requests.total() / mentions:.2f} ({kinds})")
    print(f"Errors on INCEpTION's page: {inception.errors}")
    print(f"The screen is the gold: {on_screen == partition(annotator.gold)}")
    is_exported = partition(chain_by_place(exported(inception))) == on_screen
    print(f"The export is the screen: {is_exported}")
    return annotator.gestures.total()


def interview() -> Document:
    long = [document for document in read("ancor-tei/dev") if len(document.tokens) > 2000]
    named = [document for document in long if document.id in sys.argv[1:]]
    return min(named or long, key=lambda document: len(document.tokens))


def main() -> None:
    gold = interview()
    with imported(gold) as inception:
        gestures = in_inception(inception, gold)
    print(f"That is {gestures / in_review(gold):.2f} times as many in INCEpTION")


if __name__ == "__main__":
    main()
