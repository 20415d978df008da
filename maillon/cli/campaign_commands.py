"""The commands of a campaign: its scheme, and all that comes after the annotating."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from glozz_io.disk.source import Options
from glozz_io.files.writing import Output
from glozz_io.formats.tei.elements import Description
from maillon.batch.inputs import Batch
from maillon.batch.new_project import NewProject
from maillon.cli.options import (
    AsJson,
    Inputs,
    ModelFolder,
    NoModel,
    NoPlugin,
    Overwrite,
    To,
    Url,
    finish,
    reads_files,
)
from model.inference.settings import Settings

Versions = Annotated[
    list[Path],
    typer.Argument(metavar="INPUT...", help="One export, or a file or folder for each annotator."),
]


@reads_files
def scheme(
    options: Options,
    inputs: Annotated[
        list[Path],
        typer.Argument(metavar="INPUT...", help="Annotated documents, a model, or a Glozz .aam."),
    ],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="The TOML file to write.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write the types, features and relations that these follow, as a file to edit."""
    from maillon.batch.schemes import write_scheme

    raise typer.Exit(0 if write_scheme(inputs, options, Output(output, overwrite=overwrite)) else 1)


@reads_files
def agree(
    options: Options,
    inputs: Versions,
    as_json: AsJson = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write it as a page.")] = None,
    model: ModelFolder = None,
    overwrite: Overwrite = False,
) -> None:
    """Measure agreement between annotators."""
    from maillon.campaign.team_files import TeamFiles
    from maillon.cli.campaign_reports import report_agreement

    team = TeamFiles(inputs, options)
    report_agreement(team, model, as_json, Output(html, overwrite=overwrite))
    finish(*team.batches)


@reads_files
def merge(
    options: Options,
    inputs: Versions,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A file, a folder, or a .zip for INCEpTION.")
    ],
    to: To = None,
    url: Url = "http://127.0.0.1:5050",
    model: ModelFolder = None,
    no_model: NoModel = False,
    no_plugin: NoPlugin = False,
    overwrite: Overwrite = False,
) -> None:
    """Make one annotation from several, and mark what was not unanimous."""
    from maillon.campaign.team_files import TeamFiles
    from maillon.cli.campaign_reports import write_merge

    team = TeamFiles(inputs, options)
    project = NewProject(
        output, url, Settings(model), options.data_folder, overwrite, selects_editor=not no_plugin
    )
    write_merge(team, Output(output, to, overwrite=overwrite), project, not no_model)
    finish(*team.batches)


@reads_files
def stats(
    options: Options,
    inputs: Inputs,
    as_json: AsJson = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="DIR", help="For tables and plots.")
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="folder|CSV", help="Contrast subfolders, or a table's columns."),
    ] = None,
    with_suggestions: Annotated[
        bool, typer.Option("--with-suggestions", help="Count what nobody has confirmed too.")
    ] = False,
    no_model: NoModel = False,
    overwrite: Overwrite = False,
) -> None:
    """Count a corpus's mentions and chains, and write its tables."""
    from maillon.cli.campaign_reports import report_figures

    batch = Batch(inputs, options)
    report_figures(
        batch,
        Output(output, overwrite=overwrite),
        as_json,
        by or (),
        not no_model,
        with_suggestions,
    )
    finish(batch)


@reads_files
def names(
    options: Options,
    inputs: Inputs,
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The CSV file to write.")
    ],
    no_model: NoModel = False,
    overwrite: Overwrite = False,
) -> None:
    """List names, speakers and addresses, in a table where you give their replacements."""
    from maillon.cli.publishing import list_names

    list_names(batch := Batch(inputs, options), Output(output, overwrite=overwrite), not no_model)
    finish(batch)


@reads_files
def publish(
    options: Options,
    inputs: Inputs,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="A new folder.")],
    to: To = "tei-p5",
    names: Annotated[
        Path | None, typer.Option(metavar="CSV", help='The table of "maillon names", filled in.')
    ] = None,
    title: Annotated[str, typer.Option(show_default="the folder's name")] = "",
    authors: Annotated[
        list[str] | None, typer.Option("--author", metavar="NAME", help="Repeat it.")
    ] = None,
    licence: Annotated[
        str, typer.Option("--licence", "--license", help='Such as "CC BY-SA 4.0".')
    ] = "",
    free_text: Annotated[
        bool, typer.Option("--free-text", help="Publish free-text features too, such as notes.")
    ] = False,
    overwrite: Overwrite = False,
) -> None:
    """Write a corpus to hand out: names replaced, nothing hidden, a README and checksums."""
    from maillon.cli.publishing import publish_corpus

    about = Description(title, tuple(authors or ()), licence)
    folder = Output(output, to, overwrite=overwrite)
    publish_corpus(Batch(inputs, options), folder, names, about, free_text)
