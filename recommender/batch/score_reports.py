"""`maillon score` and `maillon evaluate`: reading the two sides, and printing the result."""

from __future__ import annotations

import json
from pathlib import Path

import model
from glozz_io import MaillonError
from glozz_io.files.omissions import summary
from glozz_io.files.writing import Guard
from glozz_io.pages.differences import differences_page
from recommender.batch.inputs import Batch, say
from recommender.batch.tables import print_scores


def report_evaluation(gold: Batch, folder: Path | None, as_json: bool) -> None:
    loaded = model.load(folder)
    result = model.evaluate(gold.annotated_documents(), loaded).as_dict()
    if as_json:
        print(json.dumps(result))
    else:
        print_scores("End to end", result["end_to_end"])
        print()
        print_scores("Gold mentions", result["gold_mentions"], with_mentions=False)


def report_comparison(key: Batch, response: Batch, as_json: bool, html: Path | None) -> None:
    expected, found = list(key.documents()), list(response.documents())
    if (key.failures and not expected) or (response.failures and not found):
        raise MaillonError("Nothing was scored, since one side could not be read.")
    result = model.score(expected, found)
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
    if html:
        headline = (
            f"Key: {key.paths[0].name}. Response: {response.paths[0].name}. "
            f"CoNLL {100 * result.scores.conll:.1f}, "
            f"mention F1 {100 * result.scores['mentions'].f1:.1f}. "
            "Choose a mention: its chain in the key gets a black bar below, "
            "and that in the response a blue one above."
        )
        headline = "\n".join([headline, *remarks])
        guard = Guard([*key.inputs.protected, *response.inputs.protected])
        guard.write({html: differences_page(result.compared, headline).encode()})
