"""The list of a person's corpora, "New corpus", and the way from an address to its corpus."""

from __future__ import annotations

import shutil
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask, Request, redirect, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import NotFound

from glozz_io.messages import _
from maillon.corpus.dropping import SOURCES, dropped
from maillon.corpus.library import Library, Location
from maillon.corpus.summaries import Summaries
from maillon.web import practice
from maillon.web.routes import application
from maillon.web.served import Served
from maillon.web.site import CORPORA, address_of, linkable, new_site, uploads
from recommender.settings import ServerSettings


@dataclass
class _Listed:
    """A row of the list."""

    name: str
    address: str
    folder: Path | None
    """If it lies outside the library."""
    documents: int
    progress: tuple[int, int]
    modified: float


class Corpora:
    """The WSGI application of a review. The corpus that its command names is at the root."""

    def __init__(self, library: Library, settings: ServerSettings, first: Served | None) -> None:
        self._library = library
        self._settings = settings
        self._first = first
        self._served: dict[str, Served] = {}
        self._opening = threading.Lock()
        self.app = self._application()

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        path = Request(environ, populate_request=False).path
        if not f"{path}/".startswith(CORPORA):
            return (self._first or self.app)(environ, start)
        key, slash, rest = path.removeprefix(CORPORA).partition("/")
        if not (slash and key in self._served):
            return self.app(environ, start)
        # Links begin with the script's name as it is, so it has to be quoted already.
        inner = f"/{rest}".encode().decode("latin-1")
        environ = environ | {"SCRIPT_NAME": address_of(key).rstrip("/"), "PATH_INFO": inner}
        return self._served[key](environ, start)

    def close(self) -> None:
        for served in filter(None, [self._first, *self._served.values()]):
            served.close()

    def _application(self) -> Flask:
        app = new_site(self._library.options.limits)
        methods = ["GET", "POST"]
        app.add_url_rule("/", "root", linkable(lambda: redirect(CORPORA)))
        app.add_url_rule(CORPORA, "list", linkable(lambda: self._page()))
        app.add_url_rule(CORPORA, "new", self._create, methods=["POST"])
        app.add_url_rule(f"{CORPORA}<key>/", "open", self._open_on_demand, methods=methods)
        app.add_url_rule(f"{CORPORA}<key>/<path:page>", "open", methods=methods)
        return app

    def _page(self, refusals: Iterable[str] = ()) -> str:
        rows = [self._row(key, location) for key, location in self._library.locations().items()]
        if self._first and all(row.address != "/" for row in rows):
            rows.append(self._row("", self._first.location))
        rows.sort(key=lambda row: -row.modified)
        return render_template(
            "corpora.html", rows=rows, refusals=refusals, folder=self._library.folder
        )

    def _row(self, key: str, location: Location) -> _Listed:
        folder = location.folder.resolve()
        files = list(folder.glob("[!.]*.json"))
        found = map(Summaries(folder, location.options).of_file, files)
        progress = [summary.standing.progress for summary in found if summary]
        return _Listed(
            folder.name,
            "/" if self._is_first(location) else address_of(key),
            None if folder.parent == self._library.folder.resolve() else folder,
            len(progress),
            (sum(done for done, _ in progress), sum(total for _, total in progress)),
            max(path.stat().st_mtime for path in [folder, *files][bool(files) :]),
        )

    def _is_first(self, location: Location) -> bool:
        first = self._first
        return first is not None and first.location.folder.resolve() == location.folder.resolve()

    def _create(self) -> ResponseReturnValue:
        if "practice" in request.form:
            key = practice.new_corpus(self._library).name
            return redirect(f"{address_of(key)}documents/{practice.DOCUMENT}/", 303)
        with dropped(uploads(), self._library.options, self._library.folder) as drop:
            drop.read({}, Path())
            if not drop.documents:
                return self._page(drop.refusals or [_("Choose or drop at least one text.")]), 400
            folder = self._library.new_folder(request.form.get("name", "").strip() or _("Corpus"))
            try:
                with (
                    drop.moving(drop.accepted, folder / SOURCES),
                    drop.moving(drop.about_the_corpus, folder),
                ):
                    self.served(folder.name).refusals = drop.refusals
            except Exception:
                shutil.rmtree(folder)
                raise
        return redirect(f"{address_of(folder.name)}files", 303)

    def _open_on_demand(self, key: str, page: str = "") -> ResponseReturnValue:
        """The same request then comes again, and goes to that corpus."""
        location = self._library.locations().get(key)
        root = "/" if location and self._is_first(location) else address_of(key)
        if root != "/":
            self.served(key)
        query = request.query_string.decode(errors="replace")
        return redirect(root + quote(page.lstrip("/")) + f"?{query}" * bool(query), 307)

    def served(self, key: str) -> Served:
        """It is opened when it is first asked for, and stays so."""
        with self._opening:
            if key not in self._served:
                if (location := self._library.locations().get(key)) is None:
                    raise NotFound(_("There is no such corpus. Go back to the list."))
                self._served[key] = Served(location, self._library, self._settings, application)
            return self._served[key]
