"""How texts and sketches lie in the database."""

from __future__ import annotations

import zlib

import msgspec

from glozz_io.text.resemblance import Sketch, sketch_of


def pack(text: str) -> bytes:
    return zlib.compress(text.encode("utf-8", "surrogatepass"), 1)


def unpack(blob: object) -> str | None:
    """None if it is damaged, which zlib's own checksum tells."""
    try:
        data = zlib.decompress(blob) if isinstance(blob, bytes) else None
        return None if data is None else data.decode("utf-8", "surrogatepass")
    except (zlib.error, UnicodeDecodeError):
        return None


def packed_sketch(text: str) -> bytes:
    return msgspec.msgpack.encode(sketch_of(text))


def unpacked_sketch(blob: bytes) -> Sketch:
    return msgspec.msgpack.decode(blob, type=frozenset[int])
