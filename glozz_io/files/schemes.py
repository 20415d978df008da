"""Reading a scheme from its own file, or from Glozz's annotation model."""

from __future__ import annotations

from pathlib import Path

from glozz_io.disk.source import Options, Source
from glozz_io.document import Scheme
from glozz_io.formats.glozz.annotation_model import read_annotation_model
from glozz_io.scheme.declaration import from_toml

SUFFIXES = ".toml", ".aam"


def read_scheme(path: Path) -> Scheme:
    return scheme_in(Source.open(path, Options()))


def scheme_in(source: Source) -> Scheme:
    if source.suffix == ".aam":
        return read_annotation_model(source)
    return from_toml("\n".join(source.lines()), source.name)
