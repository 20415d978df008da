"""`maillon train` and `maillon retrain`: reading the documents, and saying what came of them."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import model
from glozz_io.toolkit import Options, counted
from recommender.batch.inputs import Batch, say
from recommender.batch.tables import percent, print_table
from recommender.learning.data_folder import is_data_folder
from recommender.learning.stored_projects import project_documents


def train_from_files(documents: Batch, dev: Batch, output: Path, **recipe: Any) -> None:
    model.train(documents.annotated_documents(), dev.annotated_documents(), output, **recipe)
    say(f"Wrote {output}. Use it with --model {output}")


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
    if unused := len(documents) - len(result.learned) - len(result.held_out):
        say(f"note: {counted(unused, 'document')} left out, as copies or for lack of corrections")
    if result.after:
        learned, held_out = counted(len(result.learned), "document"), ", ".join(result.held_out)
        print(f"Learned from {learned} ({result.learned_words:,} words).")
        print(f"Held out {len(result.held_out)} ({result.held_out_words:,} words): {held_out}")
        rows = (
            [name, percent(result.before.get(name)), percent(x)] for name, x in result.after.items()
        )
        print_table(["", "Before", "After"], rows)
    if not result.improved:
        say(f"Not an improvement: {result.reason}.")
    if result.saved:
        say(f"Wrote {output}. Use it with --model {output}")
    else:
        say("No model was written. Correct more documents, or add --force to write it anyway.")
    return result.saved and not batch.failures
