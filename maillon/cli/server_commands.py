"""The command that runs a server."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from glozz_io import Limits
from maillon.cli.interruption import starting_up
from maillon.cli.options import (
    ChainSpeakers,
    DataFolder,
    MaxDepth,
    MaxMegabytes,
    MaxWords,
    ModelFolder,
)
from recommender.settings import CACHE_MEGABYTES, PAUSE_SECONDS, READING_SECONDS, ServerSettings


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 5050,
    model: ModelFolder = None,
    data_dir: DataFolder = None,
    secret: Annotated[
        str | None,
        typer.Option(envvar="MAILLON_SECRET", help="Put every route under this segment."),
    ] = None,
    no_secret: Annotated[
        bool, typer.Option("--no-secret", help="Allow any --host without a secret.")
    ] = False,
    no_learning: Annotated[
        bool, typer.Option("--no-learning", help="Store and train nothing.")
    ] = False,
    per_annotator: Annotated[
        bool, typer.Option("--per-annotator", help="Learn a model for each annotator.")
    ] = False,
    learn_after: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="How long edits pause before learning.")
    ] = PAUSE_SECONDS,
    reading_seconds: Annotated[
        float,
        typer.Option(min=0, help="After this long, answer with what has been read of a text."),
    ] = READING_SECONDS,
    prepare: Annotated[
        list[Path] | None,
        typer.Option(metavar="INPUT", help="Read these documents ahead of the annotators."),
    ] = None,
    cache_mb: Annotated[
        int, typer.Option(min=0, help="Disk space for what has been read.")
    ] = CACHE_MEGABYTES,
    public_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The address behind a proxy.")
    ] = None,
    chain_speakers: ChainSpeakers = False,
    max_words: MaxWords = Limits.words,
    max_mb: MaxMegabytes = Limits.megabytes,
    max_depth: MaxDepth = Limits.depth,
) -> None:
    """Run the recommender endpoint for INCEpTION."""
    settings = ServerSettings(
        local_only=not (secret or no_secret),
        model=model,
        data_dir=data_dir,
        prepare=prepare or (),
        cache_megabytes=cache_mb,
        public_url=public_url,
        secret=secret,
        learning=not no_learning,
        per_annotator=per_annotator,
        learn_after=learn_after,
        limits=Limits(max_words, max_mb, depth=max_depth),
        reading_seconds=reading_seconds,
        chain_speakers=chain_speakers,
    )
    with starting_up():
        from recommender.server.running import Server

        server = Server(host, port, settings)
    server.run()
