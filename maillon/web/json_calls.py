"""The bodies of the editor's calls, and of their replies."""

from __future__ import annotations

from typing import TypeVar

import msgspec
from flask import Response, request

from glozz_io.messages import N_
from recommender.errors import RequestError

Body = TypeVar("Body")


def json_body(kind: type[Body]) -> Body:
    try:
        return msgspec.json.decode(request.get_data() if request.is_json else b"", type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise RequestError(
            N_("This is not what the editor sends: {error}. Reload it.", error=error)
        ) from error


def json_reply(value: object) -> Response:
    return Response(msgspec.json.encode(value), mimetype="application/json")
