"""The commands that print scores."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from glozz_io.disk.source import Options
from glozz_io.files.writing import Output
from maillon.batch.inputs import Batch
from maillon.cli.options import AsJson, Inputs, ModelFolder, Overwrite, finish, reads_files
from maillon.cli.score_reports import report_comparison, report_evaluation


@reads_files
def evaluate(
    options: Options, gold: Inputs, folder: ModelFolder = None, as_json: AsJson = False
) -> None:
    """Score a model on annotated documents."""
    batch = Batch(gold, options)
    report_evaluation(batch, folder, as_json)
    finish(batch)


@reads_files
def score(
    options: Options,
    key: Annotated[Path, typer.Argument(help="The reference: a file or a folder.")],
    response: Annotated[Path, typer.Argument(help="The annotation to score.")],
    as_json: AsJson = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Show the differences in a page.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Compare two annotations, in any formats."""
    batches = Batch([key], options), Batch([response], options)
    report_comparison(*batches, as_json, Output(html, overwrite=overwrite))
    finish(*batches)
