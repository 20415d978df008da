"""`maillon agree` and `maillon merge`: showing and writing their results."""

from __future__ import annotations

import json
from functools import cache, partial
from pathlib import Path
from typing import Any

from glozz_io import MaillonError
from glozz_io.files.omissions import summary
from glozz_io.files.writing import Destination, Guard
from glozz_io.formats.inception.project import project_zip
from glozz_io.pages.report import Section, report_page
from glozz_io.text.plurals import counted
from model.api import load
from recommender.batch.inputs import say
from recommender.batch.new_project import recommender_url
from recommender.batch.tables import print_table
from recommender.campaign.agreement import KINDS, MEASURES, agreement
from recommender.campaign.blinding import model_bias
from recommender.campaign.merging import merge_versions
from recommender.campaign.team import Team

_TITLES = ["Mention F1", "CoNLL", "LEA", "CoNLL, no singletons", "LEA, no singletons"]


def report_agreement(team: Team, model: Path | None, as_json: bool, html: Path | None) -> None:
    result = agreement(team.annotators, team.documents)
    if not result["documents"]:
        say("warning: no two annotators have worked on the same stretch of a document yet")
    result["model_bias"] = model_bias(team.documents, model)
    headline = (
        f"{counted(len(team.annotators), 'annotator')}, "
        f"{counted(result['documents'], 'shared document')}. "
        f"Krippendorff's α with MASI: {_figure(result, 'alpha', 1)}."
    )
    if as_json:
        print(json.dumps(result))
    else:
        print(headline)
        for section in (section for section in _sections(result) if section.rows):
            print(f"\n{section.title}")
            print_table(section.header, section.rows)
    if html:
        Guard(team.protected).write({html: report_page("Agreement", headline, _sections(result))})


def write_merge(
    team: Team, output: Path, format: str | None, url: str, model: Path | None, use_model: bool
) -> None:
    """A ZIP is a project for INCEpTION."""
    is_project, address = output.suffix.lower() == ".zip", recommender_url(url)
    destination = None if is_project else Destination(output, format, team.protected)
    loader, documents = cache(partial(load, model)) if use_model else None, []
    for name, works in team.documents.items():
        if len(works) < 2:
            fate = (
                f"only {next(iter(works))} has worked on it"
                if works
                else "left out, as nobody has worked on it"
            )
            say(f"note: {name}: {fate}")
        if works:
            documents.append(
                merge_versions({k: work.document for k, work in works.items()}, loader)
            )
    if not documents:
        raise MaillonError(f"{output}: not written, since no document has annotations.")
    if destination is None:
        Guard(team.protected).write({output: project_zip(documents, output.stem, address)})
    else:
        for document in documents:
            destination.add(document)
        destination.close()
        if destination.losses:
            say(f"note: left out of {destination.name}: {summary(destination.losses)}")
    mentions = [mention for document in documents for mention in document.mentions]
    doubts = sum(mention.doubtful for mention in mentions)
    say(f"{output}: {counted(len(mentions), 'mention')}, {doubts:,} of them doubtful.")


def _sections(result: dict[str, Any]) -> list[Section]:
    def row(name: str, figures: dict[str, Any]) -> list[str]:
        return [name, *(_figure(figures, measure, 100) for measure in MEASURES)]

    def kinds(figures: dict[str, Any]) -> list[str]:
        return [f"{figures['disagreements'][kind]:,}" for kind in KINDS]

    pairs = {" and ".join(pair["annotators"]): pair for pair in result["pairs"]}
    features, progress = list(result["kappa"]), ["documents", "whole", "words", "mentions"]
    kappas = {name: pair["kappa"] for name, pair in pairs.items()}
    kappas |= {"Mean": result["kappa"]} if len(pairs) > 1 else {}
    bias = [
        row(f"{name.capitalize()} ({group['documents']}), {side.replace('_', ' ')}", group[side])
        for side in ("between_people", "with_model")
        for name, group in result["model_bias"].items()
    ]
    by_pair = [row(name, pair) for name, pair in pairs.items()]
    by_feature = [[n, *(_figure(k, f, 1) for f in features)] for n, k in kappas.items() if k]
    by_document = [
        [*row(item["document"], item)[:3], _figure(item, "alpha", 1), *kinds(item)]
        for item in sorted(result["by_document"], key=lambda item: item["conll"])
    ]
    done = [[n, *(f"{own[k]:,}" for k in progress)] for n, own in result["progress"].items()]
    brackets = "In brackets, the 95% interval from documents drawn again at random."
    return [
        Section("By pair", ["", *_TITLES], by_pair, remark=brackets),
        Section("Cohen's κ", ["", *features], by_feature),
        Section("Disagreements", ["", *KINDS], [[n, *kinds(pair)] for n, pair in pairs.items()]),
        Section("Blind and assisted documents", ["", *_TITLES], bias),
        Section("Progress", ["", *progress], done),
        Section("By document, the worst first", ["", *_TITLES[:2], "α", *KINDS], by_document),
    ]


def _figure(figures: dict[str, Any], name: str, scale: int) -> str:
    def spelt(value: float) -> str:
        return f"{scale * value:.{1 if scale > 1 else 3}f}"

    if figures.get(name) is None:
        return "n/a"
    interval = figures.get("intervals", {}).get(name)
    return spelt(figures[name]) + (f" [{', '.join(map(spelt, interval))}]" if interval else "")
