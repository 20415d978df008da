"""The commands that read documents and write documents."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from glozz_io import UsageError
from glozz_io.disk.source import Options
from glozz_io.files.writing import Output
from maillon.batch.casts import write_cast
from maillon.batch.inputs import Batch
from maillon.batch.new_project import NewProject, make_project
from maillon.batch.selection import Selection
from maillon.cli.carried_work import write_onto
from maillon.cli.defects import list_defects
from maillon.cli.edited_table import write_with_edits
from maillon.cli.options import (
    ChainSpeakers,
    Inputs,
    ModelFolder,
    NoModel,
    NoPlugin,
    OutputPath,
    Overwrite,
    Strict,
    To,
    Url,
    finish,
    reads_files,
)
from model.inference.settings import Keep, Settings


@reads_files
def annotate(
    options: Options,
    inputs: Inputs,
    output: OutputPath = None,
    to: To = None,
    model: ModelFolder = None,
    complete: Annotated[
        bool,
        typer.Option("--complete", help="Keep a person's work, learn from it, suggest the rest."),
    ] = False,
    keep_mentions: Annotated[
        bool,
        typer.Option("--keep-mentions", help="Keep the input's mentions; predict chains only."),
    ] = False,
    keep_chains: Annotated[
        bool,
        typer.Option("--keep-chains", help="Keep mentions and chains; fill in empty features."),
    ] = False,
    bridging: Annotated[
        bool, typer.Option("--bridging", help="Add the likeliest bridging links, as doubtful.")
    ] = False,
    chain_speakers: ChainSpeakers = False,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, max=256, help="Processes.", show_default="enough for every core"),
    ] = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Skip what is done, and has not changed since.")
    ] = False,
    shard: Annotated[
        str | None, typer.Option(metavar="I/N", help="Do only the Ith of N parts, from 1.")
    ] = None,
    strict: Strict = False,
    overwrite: Overwrite = False,
) -> None:
    """Predict mentions and chains."""
    from maillon.batch.annotating import annotate_all, method_of
    from model.assisting.examples import examples_among

    if keep_chains and chain_speakers:
        raise UsageError("--chain-speakers changes chains, which --keep-chains keeps. Choose one.")
    settings = Settings(
        model, Keep.of(keep_mentions, keep_chains, complete), chain_speakers, bridging
    )
    selection, batch = Selection.parse(shard, resume, method_of(settings)), Batch(inputs, options)
    examples = None
    if complete:
        examples = examples_among(batch.look_ahead())
        selection.method += f" completed after {[example.key for example in examples]}"
    change = partial(annotate_all, settings=settings, jobs=jobs, examples=examples)
    batch.write(Output(output, to, strict, overwrite), change, selection)
    finish(batch)


@reads_files
def convert(
    options: Options,
    inputs: Inputs,
    output: OutputPath = None,
    to: To = None,
    strict: Strict = False,
    overwrite: Overwrite = False,
    apply: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Take the edits made in a mentions.csv.")
    ] = None,
    onto: Annotated[
        list[Path] | None,
        typer.Option(metavar="INPUT", help="Carry the annotations onto these corrected texts."),
    ] = None,
) -> None:
    """Convert between formats. Loads no model."""
    if apply and onto:
        raise UsageError("--apply names places that --onto moves. Apply the table first.")
    batch = Batch(inputs, options)
    if onto:
        write_onto(batch, onto, Output(output, to, strict, overwrite))
    elif apply:
        write_with_edits(batch, apply, Output(output, to, strict, overwrite))
    else:
        batch.write(Output(output, to, strict, overwrite))
    finish(batch)


@reads_files
def check(
    options: Options,
    inputs: Inputs,
    chains: Annotated[
        bool, typer.Option("--chains", help="Also list unlikely chains, the likeliest slip first.")
    ] = False,
    model: ModelFolder = None,
    no_model: NoModel = False,
) -> None:
    """List each defect of a corpus, with file and line. Exits with 1 if there is any."""
    raise typer.Exit(1 if list_defects(inputs, options, chains, model, not no_model) else 0)


@reads_files
def cast(
    options: Options,
    inputs: Inputs,
    output: Annotated[Path, typer.Option("--output", "-o", help="The CSV file to write.")],
    overwrite: Overwrite = False,
) -> None:
    """Propose a cast from the frequent names, as a table to edit and to give as --cast."""
    batch = Batch(inputs, options)
    write_cast(batch, output, overwrite)
    finish(batch)


@reads_files
def project(
    options: Options,
    inputs: Inputs,
    output: Annotated[Path, typer.Option("--output", "-o", help="The ZIP file to write.")],
    url: Url = "http://127.0.0.1:5050",
    pre_annotate: Annotated[
        bool,
        typer.Option("--pre-annotate", help="Fill in the model's annotations, to be corrected."),
    ] = False,
    model: ModelFolder = None,
    blind: Annotated[
        float,
        typer.Option(min=0, max=1, metavar="SHARE", help="Keep that share free of suggestions."),
    ] = 0,
    chain_speakers: ChainSpeakers = False,
    no_plugin: NoPlugin = False,
    overwrite: Overwrite = False,
) -> None:
    """Make an INCEpTION project, ready to import."""
    batch = Batch(inputs, options)
    settings = Settings(model, chain_speakers=chain_speakers)
    asked = NewProject(
        output, url, settings, options.data_folder, overwrite, pre_annotate, blind, not no_plugin
    )
    make_project(batch, asked)
    finish(batch)
