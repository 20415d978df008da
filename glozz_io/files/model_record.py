"""Which model predicted an XML file. It stands in a comment, which no other program minds."""

from __future__ import annotations

import re
from urllib.parse import quote, unquote

_COMMENT = re.compile(r"\A\s*<\?xml[^>]*>\s*<!-- Predicted by Maillon's model (\S+) -->")


def with_model(content: bytes, model: str) -> bytes:
    if not content.startswith(b"<?xml"):
        return content
    name = quote(model).replace("--", "-%2D")
    return content.replace(b"?>", f"?>\n<!-- Predicted by Maillon's model {name} -->".encode(), 1)


def recorded_model(head: str) -> str | None:
    found = _COMMENT.match(head)
    return unquote(found[1]) if found else None
