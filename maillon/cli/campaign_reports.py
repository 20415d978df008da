"""`maillon agree` and `maillon merge`: showing and writing their results."""

from __future__ import annotations

import json
from collections import Counter
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from glozz_io import FormatError, MaillonError
from glozz_io.disk.guard import Guard
from glozz_io.files.writing import Destination, Output
from glozz_io.formats.omissions import summary
from glozz_io.pages.report import report_page
from glozz_io.text.plurals import counted
from maillon.batch.inputs import say
from maillon.batch.new_project import NewProject, write_project
from maillon.batch.tables import print_section
from maillon.campaign.agreement.blinding import model_bias
from maillon.campaign.agreement.figures import agreement
from maillon.campaign.agreement.tables import figure, sections_of
from maillon.campaign.merging.merge import merge_versions
from maillon.campaign.team import Team
from model.api import load
from model.choice import choose_model, tally
from model.shipped import FOLDERS, name_of


def report_agreement(team: Team, model: Path | None, as_json: bool, html: Output) -> None:
    result = agreement(team.annotators, team.documents)
    if not result["documents"]:
        say("warning: no two annotators have worked on the same stretch of a document yet")
    result["model_bias"] = model_bias(team.documents, model)
    headline = (
        f"{counted(len(team.annotators), 'annotator')}, "
        f"{counted(result['documents'], 'shared document')}. "
        f"Krippendorff's α with MASI: {figure(result, 'alpha', 1)}."
    )
    if as_json:
        print(json.dumps(result))
    else:
        print(headline)
        for section in (section for section in sections_of(result) if section.rows):
            print_section(section)
    if html.path:
        page = report_page("Agreement", headline, sections_of(result))
        Guard(team.protected, html.overwrite).write({html.path: page})


def write_merge(team: Team, output: Output, project: NewProject, use_model: bool) -> None:
    """If the output is a ZIP, it is that project for INCEpTION."""
    is_project = project.path.suffix.lower() == ".zip"
    destination = None if is_project else Destination(output, team.protected)
    if is_project:
        project.check(team.protected)
    versions = [work.document for works in team.documents.values() for work in works.values()]
    chosen = project.settings.model or FOLDERS[choose_model(versions)]
    loader, documents = cache(partial(load, chosen)) if use_model else None, []
    if use_model and not is_project and not project.settings.model:
        say(tally(Counter({name_of(chosen): len(team.documents)})))
    for name, works in team.documents.items():
        if name in team.curated:
            say(f"note: {name}: its curation is finished, so that is taken instead of a vote")
            documents.append(replace(team.curated[name], annotator=None))
            continue
        if len(works) < 2:
            fate = (
                f"only {next(iter(works))} has worked on it"
                if works
                else "left out, as nobody has worked on it"
            )
            say(f"note: {name}: {fate}")
        if works:
            merged = merge_versions({k: work.document for k, work in works.items()}, loader)
            documents.append(replace(merged, scheme=team.declared))
    if not documents:
        raise MaillonError(f"{output.path}: not written, since no document has annotations.")
    if destination is None:
        write_project(documents, project, team.protected)
    else:
        for document in documents:
            try:
                destination.add(document)
            except FormatError as error:
                team.batches[0].fail(error)
        destination.close()
        if destination.losses:
            say(f"note: left out of {destination.name}: {summary(destination.losses)}")
    mentions = [mention for document in documents for mention in document.mentions]
    referring = counted(sum(mention.referring for mention in mentions), "mention")
    doubts = counted(sum(mention.doubtful for mention in mentions), "doubt")
    say(f"{output.path}: {referring}, and {doubts} to settle.")
