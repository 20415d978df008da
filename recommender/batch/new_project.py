"""`maillon project`: from documents to a ZIP that INCEpTION imports."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import urlsplit

from glozz_io import Document, MaillonError, UsageError
from glozz_io.files.writing import Guard
from glozz_io.formats.inception import example
from glozz_io.formats.inception.project import project_zip
from glozz_io.scheme.blind import is_blind, make_blind
from glozz_io.text.plurals import counted
from recommender.batch.inputs import Batch, say


def make_project(
    batch: Batch,
    output: Path,
    url: str,
    pre_annotate: bool,
    model: Path | None,
    blind: float = 0,
    chain_speakers: bool = False,
) -> None:
    address, guard = recommender_url(url), Guard(batch.inputs.protected)
    if output.suffix.lower() != ".zip":
        raise UsageError(
            f"{output}: INCEpTION imports a ZIP file. Give -o a name that ends in .zip."
        )
    guard.check(output)
    make_blind(documents := list(batch.documents()), blind)
    if blind:
        names = ", ".join(document.id for document in documents if is_blind(document))
        say(f"Blind, with no suggestion: {names or 'none, since all have annotations'}.")
    if pre_annotate:
        documents = list(_pre_annotated(documents, model, chain_speakers))
    if not documents:
        raise MaillonError(f"{output}: not written, since no document could be read.")
    guard.write({output: project_zip(documents, output.stem, address)})
    annotated = sum(bool(document.mentions) for document in documents)
    say(f"{output}: {counted(len(documents), 'document')}, {annotated} of them with annotations.")
    if doubts := sum(mention.doubtful for document in documents for mention in document.mentions):
        say(f"Doubtful mentions, shown in dark red: {doubts:,}.")
    if not annotated:
        say(f"note: added {example.FILE_NAME}, so that INCEpTION has something to train on")
    # Suggestions come from the server, which knows nothing of this command's options.
    serve = "maillon serve" + (f" --model {model}" if model else "")
    serve += " --chain-speakers" if chain_speakers else ""
    say(f'Import it on INCEpTION\'s Projects page, and keep "{serve}" running.')


def recommender_url(url: str) -> str:
    """The /chains address, from the server's own or from any of its routes."""
    try:
        parts = urlsplit(url)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.netloc or parts.query or parts.fragment:
        raise UsageError("--url is where INCEpTION finds Maillon, such as http://127.0.0.1:5050.")
    root = (
        url.rstrip("/").removesuffix("/predict").removesuffix("/chains").removesuffix("/mentions")
    )
    return f"{root}/chains"


def _pre_annotated(
    documents: Iterable[Document], folder: Path | None, chain_speakers: bool
) -> Iterator[Document]:
    from model.api import load
    from recommender.batch.annotating import note_lack_of_speakers

    model = load(folder)
    for document in documents:
        if is_blind(document):
            yield document
        elif document.mentions and document.annotated.chains:
            say(f"note: {document.id}: already annotated, so its own annotations are kept")
            yield document
        else:
            if chain_speakers:
                note_lack_of_speakers(document)
            yield model.annotate(document, bool(document.mentions), chain_speakers=chain_speakers)
