"""`maillon review` in Chromium, for the benchmarks of the editor."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from common import serving
from playwright.sync_api import Page, sync_playwright

import glozz_io
from glozz_io import Document
from glozz_io.document import unannotated

SCREEN = {"width": 1366, "height": 768}


@dataclass
class Review:
    page: Page
    address: str
    folder: Path

    def open(self, document: Document) -> None:
        self.page.goto(f"{self.address}documents/{document.id}/")
        self.page.wait_for_function("() => window.editor?.session.isReading === false")
        self.wait()

    def wait(self) -> None:
        """Until all is saved, and the suggestions have followed."""
        self.page.wait_for_function("() => document.body.ariaBusy === 'false'", polling=10)


@contextmanager
def reviewing(documents: list[Document], *options: str) -> Iterator[Review]:
    """They go in without their annotations. Nothing is learned."""
    nothing = {"mentions": [], "chains": [], "relations": [], "annotated": unannotated()}
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        texts, work = Path(folder, "texts"), Path(folder, "work")
        glozz_io.write([replace(document, source={}, **nothing) for document in documents], texts)
        arguments = str(texts), "-o", str(work), "--no-browser", "--no-learning", *options
        with serving(*arguments, name="review") as server:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport=SCREEN)
            page.set_default_timeout(600_000)
            page.on("pageerror", lambda error: print(f"The page failed: {error.stack}"))
            yield Review(page, f"http://127.0.0.1:{server.port}/", work)
