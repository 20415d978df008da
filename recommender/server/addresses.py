"""Who may call the server, and by which address they reach it."""

from __future__ import annotations

import hmac
import ipaddress
import logging
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING
from urllib.parse import SplitResult, urlsplit

from flask import Request, Response
from werkzeug.exceptions import Forbidden

from glozz_io import UsageError
from glozz_io.messages import N_

if TYPE_CHECKING:
    from _typeshed.wsgi import StartResponse, WSGIApplication, WSGIEnvironment

NO_SUCH_ADDRESS = (
    "No such address. INCEpTION's remote URL ends in /chains or /mentions, after the secret if "
    "there is one."
)
_LOCAL_NAME = re.compile(r"(.+\.)?localhost\.?|host\.(docker|containers)\.internal")
"""Names that no web site can have. The last ones are what a container calls its host."""


def check_secret(secret: str | None) -> None:
    if secret is not None and not re.fullmatch(r"[A-Za-z0-9_~-][A-Za-z0-9._~-]*", secret):
        raise UsageError("The secret goes in a URL: use only letters, digits and - _ . ~ in it.")


def public_root(url: str, secret: str | None) -> str:
    """The page's address, with a final slash. The secret is added if the URL lacks it."""
    parts = _split(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.fragment:
        raise UsageError(
            "--public-url is the proxy's address, such as https://example.org/maillon."
        )
    root = url.rstrip("/")
    return f"{root}/{secret}/" if secret and not root.endswith(f"/{secret}") else f"{root}/"


def refuse_foreign_host(request: Request, root: str | None) -> None:
    """A web site can point its own name at 127.0.0.1, and so read what a local server answers."""
    host = request.environ["werkzeug.proxy_fix.orig"]["HTTP_HOST"] or "localhost"
    if not (is_local(host) or (root and _split(f"//{host}").hostname == _split(root).hostname)):
        raise Forbidden(
            "This server has no secret, so it answers only to this machine's own names. "
            "Behind a proxy, start it with --public-url, and with --secret."
        )


def is_local(host: str) -> bool:
    name = _split(f"//{host}").hostname or ""
    return bool(_LOCAL_NAME.fullmatch(name)) or _is_loopback(name)


def refuse_other_sites(request: Request, root: str) -> None:
    """Any page in a browser can post to this machine's loopback address."""
    origin = request.headers.get("Origin")
    if (
        request.method != "POST"
        or not origin
        or request.headers.get("Sec-Fetch-Site") == "same-origin"
    ):
        return
    if _split(origin).netloc not in {request.host, _split(root).netloc} - {""}:
        raise Forbidden(N_("A page of another site sent this request. Use Maillon's own page."))


def under_secret(application: WSGIApplication, secret: str) -> WSGIApplication:
    """The secret moves out of the path before Flask sees it, so no log line can hold it."""

    def guarded(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        offered, _, rest = environ.get("PATH_INFO", "").removeprefix("/").partition("/")
        if not hmac.compare_digest(offered.encode(), secret.encode()):
            logging.getLogger("maillon").warning("refused (404): the address lacks the secret")
            return Response(f"{NO_SUCH_ADDRESS}\n", 404, mimetype="text/plain")(environ, start)
        environ["SCRIPT_NAME"] = f"{environ.get('SCRIPT_NAME', '')}/{secret}"
        environ["PATH_INFO"] = f"/{rest}"
        return application(environ, start)

    return guarded


def _split(url: str) -> SplitResult:
    try:
        return urlsplit(url)
    except ValueError:
        return urlsplit("")


def _is_loopback(name: str) -> bool:
    try:
        return ipaddress.ip_address(name).is_loopback
    except ValueError:
        return False
