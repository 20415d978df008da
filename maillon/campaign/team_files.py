"""Reading the files of a campaign's annotators, to compare or merge their work."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from glozz_io import Document, MaillonError, UsageError
from glozz_io.disk.source import Options
from glozz_io.formats.inception.reader import CURATOR
from glozz_io.messages import N_
from maillon.batch.inputs import Batch, names_of, say, sole_author
from maillon.campaign.merging.merge import merge_versions, notes_of
from maillon.campaign.team import Team
from model.api import load
from model.choice import choose_model
from model.shipped import FOLDERS


class TeamFiles:
    """One export, or a file or a folder for each annotator."""

    def __init__(self, paths: list[Path], options: Options, names: list[str] | None = None) -> None:
        """Without `names`, the files say who made them."""
        self.batches = [Batch([path], replace(options, every_annotator=True)) for path in paths]
        self.protected = [path for batch in self.batches for path in batch.inputs.protected]
        self.curated: dict[str, Document] = {}
        """The finished curations of an export. They are no annotator's version."""
        self.unused_curations: list[str] = []
        """The names of the exports that have one, but were not given alone."""
        work = self._read(paths, names)
        if len(work) < 2:
            raise UsageError(
                f"{paths[0]}: has the work of {', '.join(work) or 'nobody'} only. Give an export "
                "with several annotators, or one file or folder for each."
            )
        self.team = Team(work, by_name=len(paths) == 1)
        for warning in self.team.warnings:
            say(f"warning: {warning}")
        has_one_each = len(paths) > 1 and all(len(own) == 1 for own in work.values())
        if has_one_each and len(self.team.documents) == len(work):
            raise MaillonError(
                N_(
                    "{first} and {last} have no text in common, and different texts cannot be "
                    "compared or merged. Check the paths.",
                    first=" and ".join(list(work)[:-1]),
                    last=list(work)[-1],
                )
            )

    def versions(self) -> list[Document]:
        return [document for own in self.team.documents.values() for document in own.values()]

    def fitting_model(self) -> Path:
        return FOLDERS[choose_model(self.versions())]

    def merged(self, has_a_vote: Callable[[Document], bool], model: Path | None) -> list[Document]:
        """`model` breaks the ties."""
        loader = cache(partial(load, model)) if model else None
        documents = []
        for name, given in self.team.documents.items():
            versions = {annotator: own for annotator, own in given.items() if has_a_vote(own)}
            if name in self.curated:
                say(f"note: {name}: its curation is finished, so that is taken instead of a vote")
                curated = self.curated[name]
                alike = {who: own for who, own in given.items() if own.text == curated.text}
                documents.append(
                    replace(curated, annotator=None, notes=curated.notes or notes_of(alike))
                )
            elif not versions:
                say(f"note: {name}: left out, as nobody has worked on it")
            else:
                if len(versions) == 1:
                    say(f"note: {name}: only {next(iter(versions))} has worked on it")
                merged = merge_versions(versions, loader, self.team.text_votes[name])
                documents.append(replace(merged, scheme=self.team.declared))
        return documents

    def _read(self, paths: list[Path], names: list[str] | None) -> dict[str, list[Document]]:
        sides = [list(batch.documents()) for batch in self.batches]
        # A folder is named after its annotator, and a file more often after its text.
        authors = [
            sole_author(own) * path.is_file() for path, own in zip(paths, sides, strict=True)
        ]
        work = defaultdict[str, list[Document]](list)
        for name, documents in zip(names or names_of(paths, authors), sides, strict=True):
            if len(paths) == 1 or any(document.annotator != CURATOR for document in documents):
                curations = {d.id: d for d in documents if d.annotator == CURATOR}
                if len(paths) == 1:
                    self.curated = curations
                elif curations:
                    self.unused_curations.append(name)
                    say(f"note: {name}: its curation counts only if this export is given alone")
                documents = [document for document in documents if document.annotator != CURATOR]
            is_export = len({document.annotator for document in documents}) > 1 or len(paths) == 1
            for document in documents:
                work[(document.annotator if is_export else None) or name].append(document)
        return work
