"""`maillon scheme`, and the scheme that a campaign follows."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from pathlib import Path

from glozz_io import Document, MaillonError, UsageError
from glozz_io.disk.guard import Guard
from glozz_io.disk.source import Options
from glozz_io.document import Scheme
from glozz_io.files.schemes import SUFFIXES, read_scheme
from glozz_io.files.writing import Output
from glozz_io.scheme.declaration import to_toml
from glozz_io.scheme.usage import Usage, scheme_of_labels
from maillon.batch.inputs import Batch, say


def scheme_of_model(model: Path | str) -> Scheme:
    from model.shipped import locate, small_of
    from model.storage import labels_of

    return scheme_of_labels(labels_of(small_of(locate(model))))


def write_scheme(paths: list[Path], options: Options, output: Output) -> bool:
    """Returns whether every input was read."""
    from model.shipped import is_model

    whole = [path for path in paths if path.suffix.lower() in SUFFIXES or is_model(path)]
    if whole and paths[1:]:
        raise UsageError(f"{whole[0]}: has a scheme of its own. Give it alone, or give documents.")
    batch = Batch([] if whole else paths, options)
    if whole:
        scheme = scheme_of_model(whole[0]) if is_model(whole[0]) else read_scheme(whole[0])
    else:
        scheme = _of_documents(batch.documents(), batch)
    if output.path:
        guard = Guard([*whole, *batch.inputs.protected], output.overwrite)
        guard.write({output.path: to_toml(scheme).encode()})
        say(f"Wrote {output.path}. Edit it as you need, and give it with --scheme.")
    else:
        sys.stdout.buffer.write(to_toml(scheme).encode())
    return not batch.failures


def _of_documents(documents: Iterable[Document], batch: Batch) -> Scheme:
    from model.choice import choose_model

    usage = Usage()
    fitting = choose_model(usage.counting(documents))
    if not usage.documents:
        raise MaillonError(f"{batch.paths[0]}: no document was read. Check the path.")
    if not usage.values:
        say(f"note: the documents have no types or features, so these are those of {fitting}")
    return usage.scheme(scheme_of_model(fitting))
