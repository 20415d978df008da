"""The commands that write a model."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from glozz_io.disk.source import Options
from maillon.cli.new_models import named_batches, retrain_from_files, train_from_files
from maillon.cli.options import (
    Inputs,
    ModelFolder,
    ModelOutput,
    Overwrite,
    Seed,
    finish,
    reads_files,
)


@reads_files
def train(
    options: Options,
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="INPUT...",
            help="Files or folders. As NAME=INPUT, each name gets a model, all on one trunk.",
        ),
    ],
    dev: Annotated[
        list[Path], typer.Option(help="Annotated documents that choose the best epoch.")
    ],
    output: ModelOutput,
    preset: Annotated[
        str, typer.Option(help="default, large, or paper for Grobol (2019).")
    ] = "default",
    encoder: Annotated[
        str | None, typer.Option(help="A Hugging Face name, or a local folder.")
    ] = None,
    layers: Annotated[
        int | None,
        typer.Option(min=1, help="How many of its layers.", show_default="6, or as --model"),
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
    model: Annotated[
        Path | None, typer.Option(help="Take over this model's lower layers and heads.")
    ] = None,
    rank: Annotated[
        int | None,
        typer.Option(min=1, max=512, help="Tune by changes of this rank, such as 32. Faster."),
    ] = None,
    frozen: Annotated[
        int | None,
        typer.Option(
            min=1, help="For the large preset: layers that do not learn.", show_default="all but 8"
        ),
    ] = None,
    seed: Seed = 0,
    device: Annotated[str, typer.Option(help="cpu or cuda.")] = "cpu",
    overwrite: Overwrite = False,
) -> None:
    """Train a new model. After an interruption, the same command resumes."""
    corpora, judges = named_batches(inputs, options), named_batches(dev, options)
    train_from_files(
        corpora,
        judges,
        output,
        preset=preset,
        seed=seed,
        epochs=epochs,
        encoder=encoder,
        layers=layers,
        vectors=vectors,
        device=device,
        max_minutes=max_minutes,
        model=model,
        rank=rank,
        frozen=frozen,
        overwrite=overwrite,
    )
    finish(*corpora.values(), *judges.values())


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
        str | None, typer.Option(help="In a server's data folder, the project's name.")
    ] = None,
    seed: Seed = 0,
    overwrite: Overwrite = False,
) -> None:
    """Improve a model on corrected files, an INCEpTION export, or a server's data folder.

    Without --model, it starts from the shipped model that fits the corrections best.
    """
    settings = {"model": base, "full": full, "force": force, "seed": seed, "overwrite": overwrite}
    raise typer.Exit(
        0 if retrain_from_files(corrected, options, output, project, **settings) else 1
    )
