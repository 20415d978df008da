"""The commands that run a server, or that fit one out."""

from __future__ import annotations

import threading
import webbrowser
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from glozz_io import Limits, UsageError
from glozz_io.disk.source import Options
from glozz_io.text.plurals import counted
from maillon.batch.inputs import say
from maillon.cli.interruption import starting_up
from maillon.cli.options import (
    ChainSpeakers,
    DataFolder,
    MaxDepth,
    MaxMegabytes,
    MaxWords,
    ModelFolder,
    Overwrite,
    reads_files,
)
from recommender.settings import CACHE_MEGABYTES, PAUSE_SECONDS, READING_SECONDS, ServerSettings

NoLearning = Annotated[bool, typer.Option("--no-learning", help="Store and train nothing.")]
LearnAfter = Annotated[
    float, typer.Option(min=0, metavar="SECONDS", help="How long edits pause before learning.")
]


@reads_files
def review(
    options: Options,
    inputs: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[INPUT]...", help="Files or folders. Without any, your corpora."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The folder that keeps your work.")
    ] = None,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="0 takes any free one.", show_default="5051 if free"),
    ] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
    model: ModelFolder = None,
    chain_speakers: ChainSpeakers = False,
    no_learning: NoLearning = False,
    learn_after: LearnAfter = PAUSE_SECONDS,
    overwrite: Overwrite = False,
) -> None:
    """Annotate, search, count and publish in your browser. The same command resumes."""
    settings = ServerSettings(
        model=model,
        data_dir=options.data_folder,
        learning=not no_learning,
        learn_after=learn_after,
        limits=options.limits,
        chain_speakers=chain_speakers,
    )
    if inputs and not output:
        raise UsageError("Give -o the folder that is to keep your work on these inputs.")
    if not output and (options.scheme or options.cast is not None or overwrite):
        raise UsageError("--scheme, --cast and --overwrite are for one corpus. Give -o its folder.")
    with starting_up():
        from maillon.corpus.library import Library, Location
        from maillon.web.running import Review
        from model.choice import tally

        location = Location(output, tuple(inputs or ()), options) if output else None
        server = Review(Library(options), location, settings, port, overwrite)

    def announce() -> None:
        if first := server.first:
            count = len(first.corpus.entries)
            if not model:
                say(tally(Counter({first.assistant.base: count})))
            say(f"{output} keeps your work on {counted(count, 'document')}. Ctrl-C stops.")
        else:
            say("Leave this window open while you work. Ctrl-C stops.")
        say(f"Maillon is ready at {server.address}")
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()

    server.run(announce)
    if server.first and server.first.corpus.failures:
        raise typer.Exit(1)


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
    no_learning: NoLearning = False,
    per_annotator: Annotated[
        bool, typer.Option("--per-annotator", help="Learn a model for each annotator.")
    ] = False,
    learn_after: LearnAfter = PAUSE_SECONDS,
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


def plugin(
    inception_home: Annotated[
        Path,
        typer.Argument(metavar="INCEPTION_HOME", help="INCEpTION's folder, often ~/.inception."),
    ],
    overwrite: Overwrite = False,
) -> None:
    """Install Maillon's editor in an INCEpTION, or update it."""
    from recommender.inception.plugin import install, is_home

    folder = install(inception_home, overwrite)
    if not is_home(inception_home):
        say(f"warning: no INCEpTION has run in {inception_home} yet. Check that this is its home.")
    say(f"{folder}: the editor is installed. Restart INCEpTION, which reads it as it starts.")
