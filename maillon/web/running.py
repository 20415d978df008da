"""Running a review on loopback, until Ctrl-C."""

from __future__ import annotations

import logging
import signal
import socket
import sys
from collections.abc import Callable

from waitress.server import create_server

from glozz_io import MaillonError
from glozz_io.limits import MEGABYTE
from maillon.corpus.library import Library, Location
from maillon.web.corpora import Corpora
from maillon.web.routes import application
from maillon.web.served import Served
from recommender.server.running import bind, collect_seldom
from recommender.settings import ServerSettings

HOST, USUAL_PORT = "127.0.0.1", 5051
_HEARD_OUT = 4
"""A browser shows our refusal of an upload only once it has sent it all: up to this many limits."""


class Review:
    """Opens the corpus that is named when it is made, and answers once it is run."""

    def __init__(
        self,
        library: Library,
        location: Location | None,
        settings: ServerSettings,
        port: int | None,
        overwrite: bool,
    ) -> None:
        self._listener = _listener(port)
        logging.basicConfig(format="%(asctime)s %(message)s", level=logging.WARNING)
        logging.getLogger("maillon").setLevel(logging.INFO)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self.first: Served | None = None
        if location:
            self.first = Served(location, library, settings, application, overwrite)
            if settings.learning:  # or else nothing of it is to be stored
                library.remember(location)
        self.address = f"http://{HOST}:{self._listener.getsockname()[1]}/"
        self._corpora = Corpora(library, settings, self.first)
        self._waitress = create_server(
            self._corpora,
            sockets=[self._listener],
            threads=12,
            ident="maillon",
            max_request_body_size=_HEARD_OUT * settings.limits.megabytes * MEGABYTE,
        )

    def run(self, on_ready: Callable[[], None]) -> None:
        collect_seldom()
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        try:
            on_ready()
            self._waitress.run()
        finally:
            self._corpora.close()


def _listener(port: int | None) -> socket.socket:
    """The same port each time lets a page that stayed open go on after a restart."""
    try:
        return bind(HOST, USUAL_PORT if port is None else port, is_guarded=False)
    except MaillonError:
        if port is not None:
            raise
        return bind(HOST, 0, is_guarded=False)
