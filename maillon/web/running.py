"""Running a review on loopback, until Ctrl-C."""

from __future__ import annotations

import logging
import signal
import socket
import sys
import threading
import webbrowser
from collections import Counter

from waitress.server import create_server

from glozz_io import MaillonError
from glozz_io.files.writing import Output
from glozz_io.text.plurals import counted
from maillon.batch.inputs import Batch, say
from maillon.corpus.corpus import Folder
from maillon.web.assistant import Assistant
from maillon.web.routes import application
from model.choice import choose_model, tally
from recommender.server.running import bind, collect_seldom
from recommender.settings import ServerSettings

HOST, USUAL_PORT = "127.0.0.1", 5051


class Review:
    """Reads the documents and loads the model when it is made, and answers once it is run."""

    def __init__(
        self, batch: Batch, output: Output, settings: ServerSettings, port: int | None
    ) -> None:
        self._listener = _listener(port)
        logging.basicConfig(format="%(asctime)s %(message)s", level=logging.WARNING)
        logging.getLogger("maillon").setLevel(logging.INFO)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._folder = folder = Folder(batch, output)
        self._assistant = assistant = Assistant(folder, settings, choose_model(folder.open()))
        if not settings.model:
            say(tally(Counter({assistant.base: len(folder.entries)})))
        app = application(folder, assistant, settings.limits)
        self._waitress = create_server(app, sockets=[self._listener], threads=12, ident="maillon")

    def run(self, opens_browser: bool) -> None:
        address = f"http://{HOST}:{self._listener.getsockname()[1]}/"
        collect_seldom()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        try:
            documents = counted(len(self._folder.entries), "document")
            say(f"{self._folder.path} keeps your work on {documents}. Ctrl-C stops.")
            say(f"Maillon is ready at {address}")
            if opens_browser:
                threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
            self._waitress.run()
        finally:
            self._assistant.close()
            self._folder.close()


def _listener(port: int | None) -> socket.socket:
    """The same port each time lets a page that stayed open go on after a restart."""
    try:
        return bind(HOST, USUAL_PORT if port is None else port, is_guarded=False)
    except MaillonError:
        if port is not None:
            raise
        return bind(HOST, 0, is_guarded=False)
