"""Running the application under waitress, until SIGTERM or Ctrl-C."""

from __future__ import annotations

import errno
import gc
import ipaddress
import logging
import signal
import socket
import sys
from typing import Any

from waitress.channel import HTTPChannel
from waitress.server import BaseWSGIServer, create_server
from waitress.task import ErrorTask
from waitress.utilities import RequestEntityTooLarge

from glozz_io import MaillonError, UsageError
from glozz_io.limits import MEGABYTE
from recommender.assistant.work_queue import LONGEST_QUEUE
from recommender.settings import ServerSettings

_SPARE_THREADS = 8
_MOST_CONNECTIONS = 500
"""Windows can watch no more than 512."""
_SILENT_SECONDS = 40
_OBJECTS_BETWEEN_COLLECTIONS = 50_000


class RedactingFormatter(logging.Formatter):
    """Waitress logs the path of a request that goes wrong."""

    def __init__(self, secret: str | None) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s")
        self.secret = secret

    def format(self, record: logging.LogRecord) -> str:
        # A name from a request must not start a line of its own.
        record.msg, record.args = " ".join(record.getMessage().splitlines()), None
        line = super().format(record)
        return line.replace(self.secret, "<secret>") if self.secret else line


def _channel_that_says(too_large: str) -> type[HTTPChannel]:
    """Waitress refuses a large request from its headers alone, and has no setting for its words."""

    class Refusal(ErrorTask):
        """Waitress's answer to a request that it will not pass on."""

        def execute(self) -> None:
            request: Any = self.request
            if isinstance(request.error, RequestEntityTooLarge):
                request.error = RequestEntityTooLarge(too_large)
            logging.getLogger("maillon").warning(
                "refused (%d): %s", request.error.code, request.error.body
            )
            super().execute()

    class Channel(HTTPChannel):
        """A client's connection."""

        error_task_class = Refusal

    return Channel


def collect_seldom() -> None:
    """A request makes thousands of short-lived tuples, and collecting would take a fifth of it."""
    gc.freeze()  # or each full collection would walk through every library too
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def bind(host: str, port: int, is_guarded: bool) -> socket.socket:
    """Take the port before the model loads, so that a clash shows at once."""
    try:
        options = socket.getaddrinfo(host or "0.0.0.0", port, type=socket.SOCK_STREAM)
        family, _, _, _, address = min(options, key=lambda option: option[0] != socket.AF_INET)
        if not is_guarded and not ipaddress.ip_address(address[0]).is_loopback:
            raise UsageError(
                f"--host {host} lets other machines read suggestions and send corrections. Add "
                "--secret, or --no-secret if something else protects this port."
            )
        return socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise MaillonError(
                f"{host}:{port}: this port is in use. Stop that program, or give another --port."
            ) from error
        raise MaillonError(
            f"{host}:{port}: cannot listen ({error}). Check --host and --port."
        ) from error


class Server:
    """Takes its port and loads its model when it is made, and answers once it is run."""

    def __init__(self, host: str, port: int, settings: ServerSettings) -> None:
        self._listener = bind(host, port, is_guarded=not settings.local_only)
        self._secret = secret = settings.secret
        handler = logging.StreamHandler()
        handler.setFormatter(RedactingFormatter(secret))
        logging.basicConfig(handlers=[handler], level=logging.WARNING)
        logging.getLogger("maillon").setLevel(logging.INFO)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        from recommender.server.routes import application, too_large

        app = application(settings)
        self._service = app.extensions["maillon"]
        self._waitress = server = create_server(
            app,
            sockets=[self._listener],
            threads=LONGEST_QUEUE + _SPARE_THREADS,
            connection_limit=_MOST_CONNECTIONS,
            channel_timeout=_SILENT_SECONDS,
            cleanup_interval=_SILENT_SECONDS // 4,
            asyncore_use_poll=True,
            clear_untrusted_proxy_headers=False,  # they only change the addresses that are shown
            max_request_body_size=settings.limits.megabytes * MEGABYTE + 1,
            inbuf_overflow=32 * MEGABYTE,
            recv_bytes=MEGABYTE,
            ident="maillon",
        )
        assert isinstance(server, BaseWSGIServer)
        server.channel_class = _channel_that_says(too_large(settings.limits))
        self._public_url = settings.public_url

    def run(self) -> None:
        from model.errors import NEEDS_TORCH
        from recommender.server.addresses import public_root

        service, (host, port) = self._service, self._listener.getsockname()[:2]
        root = f"http://{f'[{host}]' if ':' in host else host}:{port}/"
        root += f"{self._secret}/" if self._secret else ""
        remote = public_root(self._public_url, self._secret) if self._public_url else root
        collect_seldom()
        # On SystemExit, waitress lets the requests in progress finish.
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
        try:
            ready = f"Maillon is ready at {root}\nIn INCEpTION, the remote URL is {remote}chains"
            _say(ready.replace(f"/{self._secret}/", "/<secret>/") if self._secret else ready)
            if service.store and service.settings.learning:
                _say(f"Corrections are kept in {service.store.folder}")
                if not service.assistant.learner:
                    _say(f"note: they teach at once, but no model is trained here. {NEEDS_TORCH}")
            self._waitress.run()
        finally:
            service.close()


def _say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
