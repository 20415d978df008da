"""Documents as release 0.2.0 stored them."""

import json

import pytest

import glozz_io
from glozz_io.document import Hint, Rejections
from glozz_io.editing.authorship import worked_stretches
from glozz_io.formats.migrations import mark_exported_suggestions

TEXT = "😀 Léa dort\nelle rêve du chat"
LEA, SHE, CAT = [2, 5], [11, 15], [21, 28]


def read(tmp_path, mentions, **parts):
    listed = [{"id": f"m{n}", "spans": [span]} | own for n, (span, own) in enumerate(mentions)]
    values = {"format": "maillon/1", "text": TEXT, "mentions": listed, **parts}
    (tmp_path / "old.json").write_text(json.dumps(values), "utf-8")
    (document,) = glozz_io.read(tmp_path / "old.json")
    glozz_io.write(document, tmp_path / "new.json")
    assert glozz_io.read(tmp_path / "new.json") == [document]
    return document


SCORED, FILLED = {"score": 0.9}, {"type": "N", "predicted": {"type": "N"}}
REVIEWED = {"source": {"review": {}}}


@pytest.mark.parametrize(
    ("own", "parts", "suggested"),
    [
        ([SCORED, SCORED], {"model": "ancor"}, [True, True]),
        ([{}, {}], {"model": "ancor"}, [True, True]),
        ([{}, {}], {}, [False, False]),
        ([FILLED, {}], {"model": "ancor"}, [False, False]),
        ([{}, SCORED], {"model": "ancor", "annotated": {"ranges": []}, **REVIEWED}, [False, True]),
        ([{}, {}], {"model": "ancor", "annotated": {"ranges": []}, **REVIEWED}, [False, False]),
    ],
)
def test_who_made_each_mention_is_worked_out_once(tmp_path, own, parts, suggested):
    document = read(tmp_path, zip([LEA, SHE], own, strict=True), **parts)
    assert [mention.suggested for mention in document.mentions] == suggested


def test_a_chain_that_a_model_chose_for_a_persons_mention_is_suggested(tmp_path):
    (mention,) = read(tmp_path, [(LEA, {"chain_score": 0.8})], model="ancor").mentions
    assert (mention.suggested, mention.chain_suggested) == (False, True)


def test_the_editors_notes_become_records_in_the_texts_own_offsets(tmp_path):
    notes = {
        "annotator": "anna",
        "keys": {"m1": "12-16+"},
        "names": {"22-29": "Félix"},
        "hints": {"m22-29": {"spans": [[22, 29]], "entity": "22-29"}},
        "rejected": ["7-11"],
        "apart": ["link:3-6", "12-16+ 3-6"],
    }
    document = read(tmp_path, [(LEA, {}), (SHE, {})], source={"review": notes})
    assert (document.source, document.author) == ({}, "anna")
    assert [entity.id for entity in document.entities] == ["3-6", "12-16+"]
    assert document.hints == [Hint([tuple(CAT)], "22-29")]
    assert [(e.id, e.name) for e in document.stored_entities if e.name] == [("22-29", "Félix")]
    assert document.rejected == Rejections([[(6, 10)]], [tuple(LEA)], [("12-16+", "3-6")])


def test_a_text_that_was_confirmed_as_empty_stays_confirmed(tmp_path):
    assert worked_stretches(read(tmp_path, [], **REVIEWED)) == [(0, len(TEXT))]


def test_a_mention_confirmed_outside_any_passage_is_a_persons_whatever_glozz_credits():
    credit = {"author": "maillon"}
    own = glozz_io.Mention("a", [tuple(LEA)], "N", metadata=credit, predicted={"type": "N"})
    suggestion = glozz_io.Mention("b", [tuple(SHE)], "PR", metadata=credit)
    document = glozz_io.Document("t", TEXT, mentions=[own, suggestion])
    mark_exported_suggestions(document, "")
    assert [mention.suggested for mention in document.mentions] == [False, True]
