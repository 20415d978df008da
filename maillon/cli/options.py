"""Options that several commands share."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from glozz_io import Limits
from glozz_io.disk.source import Options
from glozz_io.files.casts import read_cast
from glozz_io.files.registry import READABLE, WRITABLE
from glozz_io.files.schemes import read_scheme
from maillon.batch.inputs import Batch

Inputs = Annotated[
    list[Path], typer.Argument(metavar="INPUT...", help="Files, folders, or - for standard input.")
]
OutputPath = Annotated[
    Path | None,
    typer.Option("--output", "-o", help="A file with a format's extension, or else a folder."),
]
ModelOutput = Annotated[Path, typer.Option("--output", "-o", help="The model folder to write.")]
To = Annotated[str | None, typer.Option("--to", metavar="FORMAT", help=f"{', '.join(WRITABLE)}.")]
Strict = Annotated[bool, typer.Option("--strict", help="Refuse to leave anything out.")]
NoPlugin = Annotated[
    bool, typer.Option("--no-plugin", help="In INCEpTION, let each person choose an editor.")
]
Overwrite = Annotated[
    bool,
    typer.Option("--overwrite", help="Replace a file that Maillon would keep, and leave a copy."),
]
ModelFolder = Annotated[
    Path | None,
    typer.Option(
        "--model",
        metavar="MODEL",
        help="ancor (speech), democrat (writing), characters (stories), or a model's folder. "
        "Add -large to a name for a better and slower one, which fetches 2.2 GB once.",
        show_default="the one that fits",
    ),
]
ChainSpeakers = Annotated[
    bool,
    typer.Option("--chain-speakers", help="Chain each speaker's je with the other's tu or vous."),
]
DataFolder = Annotated[
    Path | None,
    typer.Option(
        "--data-dir",
        metavar="DIR",
        help="Corrections, learned models, and what stays out of projects.",
        show_default="the system's folder for application data",
    ),
]
NoModel = Annotated[bool, typer.Option("--no-model", help="Do without the model's opinion.")]
Url = Annotated[str, typer.Option(help="Where INCEpTION finds Maillon.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32, help="For every random choice.")]


def _limit(flag: str, help: str) -> Any:
    return typer.Option(flag, min=1, help=help, rich_help_panel="Limits")


MaxWords = Annotated[int, _limit("--max-words", "Words in a document.")]
MaxMegabytes = Annotated[int, _limit("--max-mb", "Size of a file or request.")]
MaxUnpacked = Annotated[int, _limit("--max-unpacked-mb", "Size of a ZIP once unpacked.")]
MaxDepth = Annotated[int, _limit("--max-depth", "Nesting of XML.")]
From = Annotated[
    str | None,
    typer.Option("--from", metavar="FORMAT", help=f"Instead of guessing: {', '.join(READABLE)}."),
]
LayerName = Annotated[
    str | None,
    typer.Option(
        "--layer",
        metavar="NAME[:FEATURE]",
        help="In INCEpTION's files, the mention layer and its entity feature.",
    ),
]
Annotator = Annotated[
    str | None,
    typer.Option("--annotator", metavar="NAME", help="In an export, take this annotator's work."),
]

Tiers = Annotated[
    list[str] | None,
    typer.Option(
        "--tier", metavar="NAME", help="A tier of speech, or a table's column of words. Repeat it."
    ),
]
MentionTypes = Annotated[
    list[str] | None,
    typer.Option(
        "--mention-type", metavar="NAME", help="In Glozz or TXM, the mentions' unit type."
    ),
]
Unwrap = Annotated[
    bool | None,
    typer.Option("--unwrap/--no-unwrap", help="Join a text's lines.", show_default="if wrapped"),
]
Originals = Annotated[
    list[Path] | None,
    typer.Option("--originals", metavar="INPUT", help="For an export, its project's source files."),
]
NoSpeakers = Annotated[bool, typer.Option("--no-speakers", help='Take no "Name:" as a speaker.')]


SchemeFile = Annotated[
    Path | None,
    typer.Option(
        "--scheme",
        metavar="FILE",
        help="The campaign's types, features and relations, in TOML or as Glozz's .aam.",
        show_default="the documents', or else the model's",
    ),
]
CastFile = Annotated[
    Path | None,
    typer.Option(
        "--cast",
        metavar="CSV",
        help='Which wording is which character. "maillon cast" proposes that table.',
        show_default="the documents', or else the one that Maillon finds",
    ),
]


def _reading_options(
    scheme: SchemeFile = None,
    cast: CastFile = None,
    from_: From = None,
    layer: LayerName = None,
    annotator: Annotator = None,
    tiers: Tiers = None,
    mention_types: MentionTypes = None,
    unwrap: Unwrap = None,
    no_speakers: NoSpeakers = False,
    originals: Originals = None,
    data_dir: DataFolder = None,
    max_words: MaxWords = Limits.words,
    max_mb: MaxMegabytes = Limits.megabytes,
    max_unpacked_mb: MaxUnpacked = Limits.unpacked_megabytes,
    max_depth: MaxDepth = Limits.depth,
) -> Options:
    limits = Limits(max_words, max_mb, max_unpacked_mb, max_depth)
    choices = tuple(tiers or ()), tuple(mention_types or ()), unwrap, not no_speakers
    return Options(
        from_,
        layer,
        limits,
        annotator,
        *choices,
        originals=tuple(originals or ()),
        data_folder=data_dir,
        scheme=read_scheme(scheme) if scheme else None,
        cast=tuple(read_cast(cast)) if cast else None,
    )


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the options of reading, which it receives as its first argument."""
    shared = inspect.signature(_reading_options, eval_str=True).parameters
    own = list(inspect.signature(command, eval_str=True).parameters.values())[1:]

    @wraps(command)
    def with_options(**values: Any) -> None:
        options = _reading_options(**{name: values.pop(name) for name in shared})
        command(replace(options, output=values.get("output")), **values)

    parameters = [*own, *shared.values()]
    with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_options.__annotations__ = {p.name: p.annotation for p in parameters}
    return with_options


def finish(*batches: Batch) -> None:
    if any(batch.failures for batch in batches):
        raise typer.Exit(1)
