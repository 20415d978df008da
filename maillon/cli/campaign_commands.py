"""The commands for the end of a campaign."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from glozz_io.disk.source import Options
from glozz_io.files.writing import Output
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
def agree(
    options: Options,
    inputs: Versions,
    as_json: AsJson = False,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write it as a page.")] = None,
    model: ModelFolder = None,
    overwrite: Overwrite = False,
) -> None:
    """Measure agreement between annotators."""
    from maillon.campaign.reports import report_agreement
    from maillon.campaign.team import read_team

    report_agreement(
        team := read_team(inputs, options), model, as_json, Output(html, overwrite=overwrite)
    )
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
    from maillon.campaign.reports import write_merge
    from maillon.campaign.team import read_team

    team = read_team(inputs, options)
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
    no_model: NoModel = False,
    overwrite: Overwrite = False,
) -> None:
    """Count a corpus's mentions and chains, and write its tables."""
    from maillon.campaign.corpus_figures import report_figures

    report_figures(batch := Batch(inputs, options), output, as_json, overwrite, not no_model)
    finish(batch)
