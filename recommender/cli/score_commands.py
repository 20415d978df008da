"""The commands that print scores."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated

import typer

import model
from glozz_io.errors import MaillonError
from glozz_io.pages.differences import differences_page
from glozz_io.files.source import Options
from glozz_io.files.writing import Guard
from recommender.batch.inputs import Batch, say
from recommender.cli.options import AsJson, Inputs, ModelFolder, finish, reads_files
from recommender.cli.tables import score_table


@reads_files
def evaluate(
    options: Options, gold: Inputs, folder: ModelFolder = None, as_json: AsJson = False
) -> None:
    """Score a model on annotated documents."""
    loaded, batch = model.load(folder), Batch(gold, options)
    result = model.evaluate(batch.annotated_documents(), loaded)
    if as_json:
        print(json.dumps(result.as_dict()))
    else:
        print(score_table("End to end", result.end_to_end))
        print("\n" + score_table("Gold mentions", result.gold_mentions, with_mentions=False))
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
) -> None:
    """Compare two annotations, in any formats."""
    batches = Batch([key], options), Batch([response], options)
    sides = [list(batch.documents()) for batch in batches]
    if any(batch.failures and not side for batch, side in zip(batches, sides, strict=True)):
        raise MaillonError("Nothing was scored, since one side could not be read.")
    result = model.score(*sides)
    for warning in result.warnings:
        say(f"warning: {warning}")
    print(json.dumps(result.as_dict()) if as_json else score_table("", result.scores))
    if html:
        summary = (
            f"Key: {key.name}. Response: {response.name}. CoNLL {100 * result.scores.conll:.1f}, "
            f"mention F1 {100 * result.scores['mentions'].f1:.1f}. Point at a mention for details."
        )
        guard = Guard(path for batch in batches for path in batch.inputs.protected)
        guard.write({html: differences_page(result.compared, summary).encode()})
    finish(*batches)
