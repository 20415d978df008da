"""`maillon train` and `maillon retrain`: reading the documents, and saying what came of them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import model
from glozz_io import Document, MaillonError
from glozz_io.disk.source import Options
from glozz_io.editing.authorship import WHAT_COUNTS, has_worked_stretch
from glozz_io.text.plurals import counted
from maillon.batch.inputs import Batch, say
from maillon.batch.tables import percent, print_table
from recommender.learning.stored_projects import project_documents
from recommender.store.data_folder import is_data_folder

if TYPE_CHECKING:
    from model.retraining.verdict import FeatureScore


def named_batches(paths: list[Path], options: Options) -> dict[str, Batch]:
    """Inputs by the name that NAME=INPUT gives them. A file with a = in its name has none."""
    named: dict[str, list[Path]] = {}
    for path in paths:
        match = None if path.exists() else re.fullmatch(r"([\w-]+)=(.+)", str(path))
        name, place = (match[1], Path(match[2]).expanduser()) if match else ("", path)
        named.setdefault(name, []).append(place)
    return {name: Batch(places, options) for name, places in named.items()}


def train_from_files(
    corpora: dict[str, Batch], dev: dict[str, Batch], output: Path, **recipe: Any
) -> None:
    learned, judges = (
        {name: _worked_documents(batch) for name, batch in side.items()} for side in (corpora, dev)
    )
    model.train(learned, judges, output, **recipe)
    for name in corpora:
        say(f"Wrote {output / name}. Use it with --model {output / name}")


def _worked_documents(batch: Batch) -> Iterator[Document]:
    for document in batch.annotated_documents():
        if has_worked_stretch(document):
            yield document
        else:
            say(f"warning: {document.id}: nobody has worked through any of it, so it is left out")


def retrain_from_files(
    paths: list[Path], options: Options, output: Path, project: str | None, **settings: Any
) -> bool:
    """A path may also be a server's data folder. Returns whether all went well."""
    batch = Batch([path for path in paths if not is_data_folder(path)], options)
    documents = list(batch.documents())
    for folder in filter(is_data_folder, paths):
        documents += project_documents(
            folder, project, lambda remark: say(f"warning: {remark}"), options.annotator
        )
    if batch.failures and not documents:
        return False
    result = model.retrain(documents, output, **settings)
    if not result.learned:
        raise MaillonError(f"{output}: not written, since there is nothing to learn. {WHAT_COUNTS}")
    whole = [name for name in result.held_out if name not in result.learned]
    if unused := len(documents) - len(result.learned) - len(whole):
        say(f"note: {counted(unused, 'document')} left out, as copies or for lack of corrections")
    if result.after:
        learned, held_out = counted(len(result.learned), "document"), ", ".join(result.held_out)
        print(f"Learned from {learned} ({result.learned_words:,} words), on top of {result.start}.")
        what = f"{'' if whole == result.held_out else 'stretches of '}{len(result.held_out)}"
        print(f"Held out {what} ({result.held_out_words:,} words): {held_out}")
        columns = {
            "Before": result.before,
            result.start: result.start_scores,
            "After": result.after,
        }
        columns = {title: scores for title, scores in columns.items() if scores}
        rows = ([name, *(percent(c.get(name)) for c in columns.values())] for name in result.after)
        print_table(["", *columns], rows)
    if result.features:
        header = ["Feature", "Commonest value", "Always that", "Model", "Suggested"]
        print_table(header, (_feature_row(*item) for item in result.features.items()), 2)
    if not result.improved:
        say(f"Not an improvement: {result.reason}.")
    if result.saved:
        say(f"Wrote {output}. Use it with --model {output}")
    else:
        say("No model was written. Correct more documents, or add --force to write it anyway.")
    return result.saved and not batch.failures


def _feature_row(name: str, score: FeatureScore) -> list[str]:
    verdict = "yes" if score.suggested else "no"
    return [name, score.commonest, percent(score.baseline), percent(score.accuracy), verdict]
