"""`maillon score` and `maillon evaluate`: reading the two sides, and printing the result."""

from __future__ import annotations

import json
from pathlib import Path

import model
from glozz_io import MaillonError
from glozz_io.disk.guard import Guard
from glozz_io.files.writing import Output
from glozz_io.formats.omissions import summary
from glozz_io.pages.differences import differences_page
from maillon.batch.inputs import Batch, say
from maillon.batch.tables import print_scores
from model.choice import tally


def report_evaluation(gold: Batch, folder: Path | None, as_json: bool) -> None:
    loaded = model.load(folder) if folder else None
    documents = list(gold.annotated_documents())
    if loaded and (seen := [document.id for document in documents if loaded.has_learned(document)]):
        say(f"warning: {loaded.name} has learned {len(seen)} of these texts, such as {seen[0]}")
    evaluation = model.evaluate(documents, loaded)
    if not loaded:
        say(tally(evaluation.models))
    result = evaluation.as_dict()
    if as_json:
        print(json.dumps(result))
    else:
        print_scores("End to end", result["end_to_end"])
        print()
        print_scores("Gold mentions", result["gold_mentions"], with_mentions=False)


def report_comparison(key: Batch, response: Batch, as_json: bool, html: Output) -> None:
    expected, found = list(key.documents()), list(response.documents())
    if (key.failures and not expected) or (response.failures and not found):
        raise MaillonError("Nothing was scored, since one side could not be read.")
    result = model.score(expected, found)
    if not result.paired:
        raise MaillonError(
            f"{key.paths[0]} and {response.paths[0]} have no text in common, and different texts "
            "cannot be compared. Check the paths."
        )
    remarks = [f"warning: {warning}" for warning in result.warnings]
    for side, counts in result.left_out.items():
        if counts:
            remarks.append(f"note: left out of the {side}'s score: {summary(counts)}")
    for remark in remarks:
        say(remark)
    if as_json:
        print(json.dumps(result.as_dict()))
    else:
        print_scores("", result.as_dict())
    if html.path:
        headline = (
            f"Key: {key.paths[0].name}. Response: {response.paths[0].name}. "
            f"CoNLL {100 * result.scores.conll:.1f}, "
            f"mention F1 {100 * result.scores['mentions'].f1:.1f}. "
            "Choose a mention: its chain in the key gets a black bar below, "
            "and that in the response a blue one above."
        )
        headline = "\n".join([headline, *remarks])
        guard = Guard([*key.inputs.protected, *response.inputs.protected], html.overwrite)
        guard.write({html.path: differences_page(result.compared, headline).encode()})
