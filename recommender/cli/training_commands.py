"""The commands that write a model."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

import model
from glozz_io.text.plurals import counted
from glozz_io.files.source import Options
from recommender.batch.inputs import Batch, say
from recommender.cli.options import Inputs, ModelFolder, ModelOutput, Seed, finish, reads_files
from recommender.cli.tables import retraining_table
from recommender.learning.stored_projects import is_data_folder, project_documents


@reads_files
def train(
    options: Options,
    inputs: Inputs,
    dev: Annotated[
        list[Path], typer.Option(help="Annotated documents that choose the best epoch.")
    ],
    output: ModelOutput,
    preset: Annotated[str, typer.Option(help="default, or paper for Grobol (2019).")] = "default",
    encoder: Annotated[
        str | None, typer.Option(help="A Hugging Face name, or a local folder.")
    ] = None,
    layers: Annotated[
        int | None, typer.Option(min=1, help="How many of its layers.", show_default="6")
    ] = None,
    vectors: Annotated[
        Path | None, typer.Option(help="For the paper preset: fastText .bin or .vec.")
    ] = None,
    epochs: Annotated[
        int | None, typer.Option(min=1, help="At most.", show_default="4; paper: 10")
    ] = None,
    max_minutes: Annotated[
        float | None, typer.Option(min=0.01, help="Stop after this much training.")
    ] = None,
    seed: Seed = 0,
    device: Annotated[str, typer.Option(help="cpu or cuda.")] = "cpu",
) -> None:
    """Train a new model. After an interruption, the same command resumes."""
    batches = Batch(inputs, options), Batch(dev, options)
    model.train(
        batches[0].annotated_documents(),
        batches[1].annotated_documents(),
        output,
        preset=preset,
        seed=seed,
        epochs=epochs,
        encoder=encoder,
        layers=layers,
        vectors=vectors,
        device=device,
        max_minutes=max_minutes,
    )
    say(f"Wrote {output}. Use it with --model {output}")
    finish(*batches)


@reads_files
def retrain(
    options: Options,
    corrected: Inputs,
    output: ModelOutput,
    base: ModelFolder = None,
    full: Annotated[bool, typer.Option("--full", help="Tune the whole encoder. Slower.")] = False,
    force: Annotated[
        bool, typer.Option("--force", help="Write the model even if it is no better.")
    ] = False,
    project: Annotated[
        str | None, typer.Option(help="In a server's data folder, the project.")
    ] = None,
    seed: Seed = 0,
) -> None:
    """Improve a model on corrected files, an INCEpTION export, or a server's data folder."""
    batch = Batch([path for path in corrected if not is_data_folder(path)], options)
    documents = list(batch.documents())
    for folder in filter(is_data_folder, corrected):
        documents += project_documents(
            folder, project, lambda remark: say(f"warning: {remark}"), options.annotator
        )
    if batch.failures and not documents:
        raise typer.Exit(1)
    result = model.retrain(documents, output, model=base, full=full, force=force, seed=seed)
    if unused := len(documents) - len(result.learned) - len(result.held_out):
        say(f"note: {counted(unused, 'document')} left out, as copies or for too few annotations")
    if result.after:
        print(retraining_table(result))
    if not result.improved:
        say(f"Not an improvement: {result.reason}.")
    if not result.saved:
        say("No model was written. Correct more documents, or add --force to write it anyway.")
        raise typer.Exit(1)
    say(f"Wrote {output}. Use it with --model {output}")
    finish(batch)
