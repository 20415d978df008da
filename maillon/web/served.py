"""A corpus while it is being served. It is opened anew when its files or its scheme change."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import replace
from wsgiref.types import StartResponse, WSGIEnvironment

from flask import Flask

from glozz_io.document import Scheme
from glozz_io.files.writing import Output
from maillon.batch.inputs import Batch, say
from maillon.corpus.corpus import Corpus
from maillon.corpus.library import Library, Location
from maillon.corpus.pace import Pace
from maillon.web.assistant import PageAssistant
from recommender.settings import ServerSettings


class Served:
    """A WSGI application. Requests wait while it is being opened anew."""

    corpus: Corpus
    assistant: PageAssistant
    pace: Pace
    app: Flask

    def __init__(
        self,
        location: Location,
        library: Library,
        settings: ServerSettings,
        application: Callable[[Served], Flask],
        overwrite: bool = False,
    ) -> None:
        self.location = location
        self.library = library
        self.settings = settings
        self.refusals: list[str] = []
        """Of the files that were dropped last."""
        self._application = application
        self._opened = ExitStack()
        self._gate = threading.Condition()
        self._answering: set[int] = set()
        self._is_reopening = False
        self._open(location, overwrite)

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        with self._gate:
            self._gate.wait_for(lambda: not self._is_reopening)
            self._answering.add(threading.get_ident())
        try:
            return self.app(environ, start)
        finally:
            self._leave()

    def reopen(
        self, change: AbstractContextManager[object] | None = None, scheme: Scheme | None = None
    ) -> None:
        """With that change of its files, which is undone if the corpus then fails to open."""
        options = replace(self.location.options, scheme=None, cast=None)
        plain = replace(self.location, options=options)
        with self._alone():
            self.close()
            try:
                with change or nullcontext():
                    self._open(replace(plain, options=replace(options, scheme=scheme)))
            except Exception:
                self._open(plain)
                raise

    def close(self) -> None:
        self._opened.close()

    def _open(self, location: Location, overwrite: bool = False) -> None:
        batch = Batch(location.to_read(), replace(location.options, output=location.folder))
        corpus = Corpus(batch, Output(location.folder, "json", overwrite=overwrite))
        with ExitStack() as opened:
            opened.callback(corpus.close)
            try:
                corpus.open()
            finally:
                for note in corpus.notes:
                    say(f"note: {note}")
            assistant = PageAssistant(corpus, self.settings)
            opened.callback(assistant.close)
            self.corpus, self.assistant, self.pace = corpus, assistant, Pace(corpus.record)
            opened.callback(self.pace.write)
            self.app = self._application(self)
            self._opened = opened.pop_all()
        if any(entry.is_story for entry in corpus.entries.values()):
            # While she chooses a document, so that it need not wait for the names of all.
            threading.Thread(target=corpus.cast.with_found, daemon=True).start()

    @contextmanager
    def _alone(self) -> Iterator[None]:
        self._leave()
        with self._gate:
            self._gate.wait_for(lambda: not self._is_reopening)
            self._is_reopening = True
            self._gate.wait_for(lambda: not self._answering)
        try:
            yield
        finally:
            with self._gate:
                self._is_reopening = False
                self._answering.add(threading.get_ident())
                self._gate.notify_all()

    def _leave(self) -> None:
        with self._gate:
            self._answering.discard(threading.get_ident())
            self._gate.notify_all()
