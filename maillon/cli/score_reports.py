"""`maillon score` and `maillon evaluate`: reading the two sides, and printing the result."""

from __future__ import annotations

import json
from pathlib import Path

import model
from glozz_io import Document, MaillonError
from glozz_io.disk.guard import Guard
from glozz_io.editing.authorship import PERSON
from glozz_io.editing.transfer import carried_onto
from glozz_io.files.writing import Output
from glozz_io.formats.omissions import summary
from glozz_io.pages.differences import differences_page
from glozz_io.text.plurals import counted
from maillon.batch.inputs import Batch, names_of, say, sole_author
from maillon.batch.tables import print_scores
from model.choice import tally
from model.scoring.comparison import Comparison
from model.scoring.evaluation import Evaluation


def report_evaluation(gold: Batch, folder: Path | None, as_json: bool) -> None:
    loaded = model.load(folder) if folder else None
    documents = list(gold.annotated_documents())
    if loaded and (seen := [document.id for document in documents if loaded.has_learned(document)]):
        say(f"warning: {loaded.name} has learned {len(seen)} of these texts, such as {seen[0]}")
    if with_cast := sum(bool(document.cast) for document in documents):
        say(f"note: the model is given the cast of {counted(with_cast, 'document')}")
    evaluation = model.evaluate(documents, loaded)
    say(f"Model: {loaded.name}." if loaded else tally(evaluation.models))
    result = evaluation.as_dict()
    if as_json:
        print(json.dumps(result))
    else:
        print_scores("End to end", result["end_to_end"])
        print()
        print_scores("Gold mentions", result["gold_mentions"], with_mentions=False)
        print(_scope(evaluation))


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
        keys = ("key_annotated_by", "words", "scored_words")
        print(json.dumps(result.as_dict() | {name: getattr(result, name) for name in keys}))
    else:
        print_scores("", result.as_dict())
        print(_scope(result))
    if html.path:
        first, second = names_of(
            [*key.paths, *response.paths], [*map(sole_author, (expected, found))]
        )
        headline = (
            f"Key: {first}. Response: {second}. "
            f"CoNLL {100 * result.scores.conll:.1f}, "
            f"mention F1 {100 * result.scores['mentions'].f1:.1f}. "
            f"Choose a mention: its chain for {first} gets a bar below, "
            f"and that for {second} a blue one above."
        )
        headline = "\n".join([headline, _scope(result), *remarks])
        guard = Guard([*key.inputs.protected, *response.inputs.protected], html.overwrite)
        pairs = [(ours, _on_text_of(ours, theirs)) for ours, theirs in result.pairs]
        guard.write({html.path: differences_page(pairs, (first, second), headline).encode()})


def _scope(result: Comparison | Evaluation) -> str:
    key = "a person's work" if result.key_annotated_by == PERSON else "a model's suggestions"
    return f"Scored against {key}, on {result.scored_words:,} of {counted(result.words, 'word')}."


def _on_text_of(key: Document, response: Document | None) -> Document:
    if response is None:
        return Document(key.id, key.text)
    return carried_onto(response, key)
