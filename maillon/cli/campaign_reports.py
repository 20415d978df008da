"""What `maillon agree`, `merge` and `stats` read, and what they print."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from glozz_io import Document, MaillonError, UsageError
from glozz_io.comparison.votes_in_words import with_notes_as_disputes
from glozz_io.disk.guard import Guard
from glozz_io.disk.source import Options, Source
from glozz_io.editing.authorship import holds_work, is_predicted
from glozz_io.files.writing import Destination, Output
from glozz_io.formats.inception.reader import CURATOR
from glozz_io.formats.tables.titles import plain
from glozz_io.pages.report import report_page
from glozz_io.text.plurals import counted
from maillon.batch.inputs import Batch, names_of, say, sole_author
from maillon.batch.new_project import NewProject, write_project
from maillon.batch.tables import print_paragraph, print_section, print_table
from maillon.campaign.agreement.blinding import model_bias
from maillon.campaign.agreement.figures import agreement
from maillon.campaign.agreement.tables import headline_of, sections_of
from maillon.campaign.agreement.versions import compared_versions, models_compared
from maillon.campaign.merging.merge import merge_versions, notes_of
from maillon.campaign.statistics.character_sections import character_scope
from maillon.campaign.statistics.corpus_figures import TOTALS, CorpusFigures
from maillon.campaign.statistics.figure_page import contrasts
from maillon.campaign.statistics.groups import (
    Groups,
    folder_of,
    groups_in_metadata,
)
from maillon.campaign.statistics.metadata import SpeakerGroups, read_metadata
from maillon.campaign.team import Team
from model.api import load
from model.choice import choose_model, tally
from model.shipped import FOLDERS, name_of

_FOLDER = "folder"


class TeamFiles:
    """One export, or a file or a folder for each annotator."""

    def __init__(self, paths: list[Path], options: Options) -> None:
        self.batches = [Batch([path], replace(options, every_annotator=True)) for path in paths]
        self.protected = [path for batch in self.batches for path in batch.inputs.protected]
        self.curated: dict[str, Document] = {}
        """The finished curations of an export. They are no annotator's version."""
        work = self._read(paths)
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
                f"{' and '.join(work)} have no text in common, and different texts cannot be "
                "compared or merged. Check the paths."
            )

    def _read(self, paths: list[Path]) -> dict[str, list[Document]]:
        sides = [list(batch.documents()) for batch in self.batches]
        # A folder is named after its annotator, and a file more often after its text.
        authors = [
            sole_author(own) * path.is_file() for path, own in zip(paths, sides, strict=True)
        ]
        work = defaultdict[str, list[Document]](list)
        for name, documents in zip(names_of(paths, authors), sides, strict=True):
            if len(paths) == 1 or any(document.annotator != CURATOR for document in documents):
                curations = {d.id: d for d in documents if d.annotator == CURATOR}
                if len(paths) == 1:
                    self.curated = curations
                elif curations:
                    say(f"note: {name}: its curation counts only if this export is given alone")
                documents = [document for document in documents if document.annotator != CURATOR]
            is_export = len({document.annotator for document in documents}) > 1 or len(paths) == 1
            for document in documents:
                work[(document.annotator if is_export else None) or name].append(document)
        return work


def report_agreement(files: TeamFiles, model: Path | None, as_json: bool, html: Output) -> None:
    models = models_compared(files.team)
    versions = compared_versions(files.team, models)
    result = agreement(files.team, versions)
    result |= {"models": models, "model_bias": model_bias(versions, model)}
    if not result["documents"]:
        say("warning: no two annotators have worked on the same stretch of a document yet")
    if as_json:
        print(json.dumps(result))
    else:
        print(headline_of(result))
        for section in (section for section in sections_of(result) if section.rows):
            print_section(section)
    if html.path:
        page = report_page("Agreement", headline_of(result), sections_of(result))
        Guard(files.protected, html.overwrite).write({html.path: page})


def write_merge(files: TeamFiles, output: Output, project: NewProject, use_model: bool) -> None:
    """If the output is a ZIP, it is that project for INCEpTION."""
    is_project = project.path.suffix.lower() == ".zip"
    destination = None if is_project else Destination(output, files.protected)
    if is_project:
        project.check(files.protected)
    versions = [document for own in files.team.documents.values() for document in own.values()]
    chosen = project.settings.model or FOLDERS[choose_model(versions)]
    if use_model and not is_project and not project.settings.model:
        say(tally(Counter({name_of(chosen): len(files.team.documents)})))
    has_work = any(map(holds_work, versions))
    if suggested := sum(mention.suggested for version in versions for mention in version.mentions):
        fate = "left out" if has_work else "nobody has worked on these documents; merged"
        say(f"note: {fate} {counted(suggested, 'suggestion')} that nobody has confirmed")
    documents = _merged(
        files, holds_work if has_work else is_predicted, chosen if use_model else None
    )
    if not documents:
        raise MaillonError(f"{output.path}: not written, since no document has annotations.")
    if destination is None:
        documents = list(map(with_notes_as_disputes, documents))
        write_project(documents, project, files.protected)
    else:
        written = files.batches[0].write_to(destination, documents)
        documents = [document for document in documents if document.id in written]
    if documents:
        mentions = [mention for document in documents for mention in document.mentions]
        referring = counted(sum(mention.referring for mention in mentions), "mention")
        doubts = counted(sum(mention.doubtful for mention in mentions), "doubt")
        say(f"{output.path}: {referring}, and {doubts} to settle.")


def _merged(
    files: TeamFiles, has_a_vote: Callable[[Document], bool], model: Path | None
) -> list[Document]:
    loader = cache(partial(load, model)) if model else None
    documents = []
    for name, given in files.team.documents.items():
        versions = {annotator: own for annotator, own in given.items() if has_a_vote(own)}
        if name in files.curated:
            say(f"note: {name}: its curation is finished, so that is taken instead of a vote")
            curated = files.curated[name]
            alike = {who: own for who, own in given.items() if own.text == curated.text}
            documents.append(
                replace(curated, annotator=None, notes=curated.notes or notes_of(alike))
            )
        elif not versions:
            say(f"note: {name}: left out, as nobody has worked on it")
        else:
            if len(versions) == 1:
                say(f"note: {name}: only {next(iter(versions))} has worked on it")
            merged = merge_versions(versions, loader, files.team.text_votes[name])
            documents.append(replace(merged, scheme=files.team.declared))
    return documents


def report_figures(
    batch: Batch,
    output: Output,
    as_json: bool,
    criteria: Sequence[str],
    use_model: bool,
    with_suggestions: bool,
) -> None:
    if not (documents := list(batch.distinct_documents())):
        if batch.failures:
            return
        raise MaillonError(f"{batch.paths[0]}: no document was read. Check the path.")
    groups, of_speakers = _groups(batch, documents, criteria)
    with_rows = bool(output.path or criteria)
    corpus = CorpusFigures(
        documents, with_rows, use_model, batch.options.cast, of_speakers, with_suggestions
    )
    if corpus.disputes:
        say(f"warning: {counted(corpus.disputes, 'dispute')} of a merge, not settled yet")
    totals, by_group = corpus.totals(corpus.counts), corpus.group_rows(groups)
    if as_json:
        result = {"annotated_by": corpus.annotated_by, **totals, **corpus.densities(corpus.counts)}
        print(json.dumps(result | ({"groups": by_group} if criteria else {})))
    else:
        shown = ["documents", *TOTALS]
        print_table(list(map(str.capitalize, shown)), [[f"{totals[key]:,}" for key in shown]], 0)
        print_paragraph(corpus.scope())
        for section in contrasts(by_group):
            print_section(section)
    if output.path:
        files = corpus.files(groups)
        guard = Guard(batch.inputs.protected, output.overwrite)
        guard.write({output.path / name: data for name, data in files.items()})
        say(character_scope(corpus.characters, corpus.annotated_by))
        say(f"Wrote {', '.join(files)} to {output.path}.")


def _groups(
    batch: Batch, documents: list[Document], criteria: Sequence[str]
) -> tuple[Groups, SpeakerGroups]:
    groups: Groups = {}
    of_speakers: SpeakerGroups = {}
    speakers = {d.id: {u.speaker for u in d.utterances if u.speaker} for d in documents}
    variables = groups_in_metadata(documents) if criteria else {}
    for criterion in criteria:
        if named := [name for name in variables if plain(name) == plain(criterion)]:
            groups |= {name: variables[name] for name in named}
        elif Path(criterion).is_file():
            table = Source.open(Path(criterion), batch.options)
            metadata = read_metadata(table, batch.file_of, speakers)
            groups |= metadata.groups_of_documents(speakers)
            of_speakers |= metadata.groups_of_speakers(speakers)
            for diagnostic in table.diagnostics:
                say(f"{'warning' if diagnostic.is_defect else 'note'}: {diagnostic}")
        elif criterion.removeprefix("sub").removesuffix("s") == _FOLDER:
            groups[_FOLDER] = {
                name: folder_of(file, batch.inputs.files.get(file, Path()))
                for name, file in batch.file_of.items()
            }
        else:
            choices = ", ".join(f'"{name}"' for name in (*variables, _FOLDER))
            raise UsageError(
                f"--by {criterion}: no such file or variable. Give {choices}, or a table with a "
                'column "document", and one for each criterion.'
            )
    return groups, of_speakers
