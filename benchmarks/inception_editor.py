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
from dataclasses import replace
from pathlib import Path

from common import read, serving
from editor_page import SCREEN
from playwright.sync_api import Frame, sync_playwright
from simulated_annotator import Annotator, chain_by_place, partition, report

import glozz_io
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


class Pace:
    def __init__(self, frame: Frame) -> None:
        self.frame, self.last, self.most_waiting = frame, time.monotonic(), 0

    def wait(self) -> None:
        waiting = self.frame.evaluate("editor.session.saving.count")
        self.most_waiting = max(self.most_waiting, waiting)
        time.sleep(max(0.1, self.last + PERIOD - time.monotonic()))
        self.last = time.monotonic()


def main() -> None:
    long = [document for document in read("ancor-tei/dev") if len(document.tokens) > 2000]
    named = [document for document in long if document.id in sys.argv[1:]]
    gold = min(named or long, key=lambda document: len(document.tokens))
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
        frame = inception.open_in_plugin(gold.id)
        frame.evaluate(_STOPWATCH)
        pace, began = Pace(frame), time.monotonic()
        annotator = Annotator(frame, gold, pace.wait)
        annotator.work()
        worked, delays = time.monotonic() - began, sorted(frame.evaluate("delays"))
        inception.wait_until_saved()
        saved, on_screen = time.monotonic() - began, partition(annotator.on_screen())
        print(f"Errors on INCEpTION's page: {inception.errors}")
        inception.finish()
        inception.export(Path(folder, "export.zip"))
        (exported,) = glozz_io.read(Path(folder, "export.zip"))
    report(gold.id, annotator.gestures, sum(c is not None for c in annotator.gold.values()))
    print(f"The screen is the gold: {on_screen == partition(annotator.gold)}")
    print(f"The export is the screen: {partition(chain_by_place(exported)) == on_screen}")
    median, longest = delays[len(delays) // 2], delays[-1]
    print(f"A gesture is on screen after {median:.0f} ms, and at most {longest:.0f}")
    print(f"Work: {worked:.0f} s. Saved after {saved:.0f} s. At most {pace.most_waiting} waited")


if __name__ == "__main__":
    main()
