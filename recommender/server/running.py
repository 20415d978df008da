"""Running the application under waitress, until SIGTERM or Ctrl-C."""

from __future__ import annotations

import errno
import gc
import ipaddress
import logging
import signal
import socket
import sys
from collections.abc import Callable

from flask import Flask
from waitress.server import create_server
from waitress.utilities import RequestEntityTooLarge

from glozz_io.errors import MaillonError, UsageError
from glozz_io.limits import MEGABYTE
from recommender.server.work_queue import LONGEST_QUEUE

_SPARE_THREADS = 8


class _Redacting(logging.Formatter):
    """Waitress logs the path of a request that goes wrong."""

    def __init__(self, secret: str | None) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s")
        self.secret = secret

    def format(self, record: logging.LogRecord) -> str:
        line = super().format(record)
        return line.replace(self.secret, "<secret>") if self.secret else line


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


def run(
    app: Flask, listener: socket.socket, secret: str | None, say: Callable[[str], None]
) -> None:
    from recommender.server.routes import too_large

    service = app.extensions["maillon"]
    handler = logging.StreamHandler()
    handler.setFormatter(_Redacting(secret))
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    # Waitress refuses from the headers alone, and has no setting for what it then says.
    RequestEntityTooLarge.reason = too_large(service.limits)
    server = create_server(
        app,
        sockets=[listener],
        threads=LONGEST_QUEUE + _SPARE_THREADS,
        max_request_body_size=service.limits.megabytes * MEGABYTE + 1,
        inbuf_overflow=32 * MEGABYTE,
        recv_bytes=MEGABYTE,
        ident="maillon",
    )
    host, port = listener.getsockname()[:2]
    root = f"http://{f'[{host}]' if ':' in host else host}:{port}/{'<secret>/' if secret else ''}"
    say(f"Maillon is ready at {root}\nIn INCEpTION, the remote URL is {root}chains")
    if service.learner:
        say(f"Corrections are kept in {service.store.folder}")
    gc.freeze()  # or each full collection would walk through every library, in mid-request
    # On SystemExit, waitress lets the requests in progress finish.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    try:
        server.run()
    finally:
        service.close()
