"""A scheme's features on the mention layer, where a name has to be a plain identifier."""

from __future__ import annotations

import re

from glozz_io.document import VOTES
from glozz_io.formats.inception import layers
from glozz_io.scheme.declaration import shipped_scheme

OURS = layers.ENTITY, layers.DOUBT, VOTES, layers.MENTION_TYPE, layers.RELATION_TYPE
_TAKEN = {name.lower() for name in (*OURS, "begin", "end", "sofa", "first", "next", "type")}
_TAKEN |= {layers.SOURCE.lower(), layers.TARGET.lower(), "address", "self", "id", "role", "target"}
_PLAIN = re.compile(r"(?!.*_(score|auto_accept|correction)|inception_)[A-Za-z][A-Za-z0-9_]*")
_SPELT = re.compile(r"hex((?:[0-9a-f]{2}){2,})")


def on_layer(feature: str) -> str:
    """Annotators see the real name, which is the field's title."""
    is_plain = _PLAIN.fullmatch(feature) and not _SPELT.fullmatch(feature)
    if is_plain and feature.lower() not in _TAKEN:
        return feature
    return "hex" + f"{feature}.".encode().hex()


def from_layer(name: str) -> str:
    if spelt := _SPELT.fullmatch(name):
        return bytes.fromhex(spelt[1]).decode(errors="replace").removesuffix(".")
    return name


def from_any_layer(name: str) -> str:
    """People who make their own layer write the usual features in lower case too."""
    return name.upper() if name.upper() in shipped_scheme().features else from_layer(name)
