"""Running a review on loopback, until Ctrl-C."""

from __future__ import annotations

import logging
import signal
import socket
import sys
import threading
from collections.abc import Callable

from waitress.server import create_server

from glozz_io import MaillonError
from maillon.corpus.corpus import Corpus
from maillon.web.assistant import PageAssistant
from maillon.web.routes import application
from recommender.server.running import bind, collect_seldom
from recommender.settings import ServerSettings

HOST, USUAL_PORT = "127.0.0.1", 5051


class Review:
    """Reads the documents and loads the model when it is made, and answers once it is run."""

    def __init__(self, corpus: Corpus, settings: ServerSettings, port: int | None) -> None:
        self._listener = _listener(port)
        logging.basicConfig(format="%(asctime)s %(message)s", level=logging.WARNING)
        logging.getLogger("maillon").setLevel(logging.INFO)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._corpus = corpus
        corpus.open()
        self._assistant = assistant = PageAssistant(corpus, settings)
        self.model = assistant.base
        self.address = f"http://{HOST}:{self._listener.getsockname()[1]}/"
        app = application(corpus, assistant, settings.limits)
        self._waitress = create_server(app, sockets=[self._listener], threads=12, ident="maillon")

    def run(self, on_ready: Callable[[], None]) -> None:
        collect_seldom()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        if any(entry.is_story for entry in self._corpus.entries.values()):
            # While she chooses a document, so that it need not wait for the names of all.
            threading.Thread(target=self._corpus.cast.with_found, daemon=True).start()
        try:
            on_ready()
            self._waitress.run()
        finally:
            self._assistant.close()
            self._corpus.close()


def _listener(port: int | None) -> socket.socket:
    """The same port each time lets a page that stayed open go on after a restart."""
    try:
        return bind(HOST, USUAL_PORT if port is None else port, is_guarded=False)
    except MaillonError:
        if port is not None:
            raise
        return bind(HOST, 0, is_guarded=False)
