"""What `maillon agree`, `merge` and `stats` read, and what they print."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from glozz_io import Document, MaillonError, UsageError
from glozz_io.comparison.votes_in_words import with_notes_as_disputes
from glozz_io.disk.guard import Guard
from glozz_io.disk.source import Source
from glozz_io.editing.authorship import holds_work, is_predicted
from glozz_io.files.writing import Destination, Output
from glozz_io.formats.tables.titles import plain
from glozz_io.text.plurals import counted
from maillon.batch.inputs import Batch, say
from maillon.batch.new_project import NewProject, write_project
from maillon.batch.tables import print_paragraph, print_section, print_table
from maillon.campaign.agreement.report import Agreement
from maillon.campaign.agreement.tables import headline_of, sections_of, warnings_of
from maillon.campaign.statistics.character_sections import character_scope
from maillon.campaign.statistics.corpus_figures import TOTALS, CorpusFigures
from maillon.campaign.statistics.figure_page import contrasts
from maillon.campaign.statistics.groups import (
    Groups,
    folder_of,
    groups_in_metadata,
)
from maillon.campaign.statistics.metadata import SpeakerGroups, read_metadata
from maillon.campaign.team_files import TeamFiles
from model.choice import tally
from model.shipped import name_of

_FOLDER = "folder"


def report_agreement(files: TeamFiles, model: Path | None, as_json: bool, html: Output) -> None:
    agreement = Agreement.of(files.team, model)
    result = agreement.figures
    for warning in warnings_of(result):
        say(f"warning: {warning}")
    if as_json:
        print(json.dumps(result))
    else:
        print(headline_of(result))
        for section in (section for section in sections_of(result) if section.rows):
            print_section(section)
    if html.path:
        Guard(files.protected, html.overwrite).write({html.path: agreement.page()})


def write_merge(files: TeamFiles, output: Output, project: NewProject, use_model: bool) -> None:
    """If the output is a ZIP, it is that project for INCEpTION."""
    is_project = project.path.suffix.lower() == ".zip"
    destination = None if is_project else Destination(output, files.protected)
    if is_project:
        project.check(files.protected)
    versions = files.versions()
    chosen = project.settings.model or files.fitting_model()
    if use_model and not is_project and not project.settings.model:
        say(tally(Counter({name_of(chosen): len(files.team.documents)})))
    has_work = any(map(holds_work, versions))
    if suggested := sum(mention.suggested for version in versions for mention in version.mentions):
        fate = "left out" if has_work else "nobody has worked on these documents; merged"
        say(f"note: {fate} {counted(suggested, 'suggestion')} that nobody has confirmed")
    documents = files.merged(
        holds_work if has_work else is_predicted, chosen if use_model else None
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
