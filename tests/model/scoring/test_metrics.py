import json
from dataclasses import replace

import pytest
from samples import DIALOGUE, rich_document, span_of

import glozz_io
import model
from glozz_io import Coverage, Document, Mention
from glozz_io.document import set_chains
from glozz_io.editing.authorship import confirmed
from glozz_io.text.segmentation import segmented
from model.retraining.contestant import Contestant
from model.retraining.verdict import CONLL, Trial
from model.scoring.metrics import METRICS, Scores


def test_the_reference_cases(corpora):
    folder = corpora / "samples/scorer"
    cases = json.loads((folder / "expected.json").read_text("utf-8"))
    assert len(cases) == 36
    for case in cases:
        sides = (
            glozz_io.read(folder / case[k], on_diagnostic=lambda _: None)
            for k in ("key", "response")
        )
        found = model.score(*sides).as_dict()
        for metric, expected in case["expected"].items():
            assert found[metric] == pytest.approx(expected, abs=1e-4), (case["id"], metric)


def test_lea_weighs_each_entity_by_its_size():
    scores = Scores()
    scores.add(["abc", "defg"], ["ab", "cd", "fghi"])
    assert scores["lea"].recall == pytest.approx((3 * 1 / 3 + 4 * 1 / 6) / 7)
    assert scores["lea"].precision == pytest.approx((2 * 1 + 2 * 0 + 4 * 1 / 6) / 8)


def test_counts_are_pooled_and_not_averaged():
    scores = Scores()
    scores.add(["ab"], ["ab"])
    scores.add(["abcd"], list("abcd"))
    assert scores["muc"].recall == pytest.approx(1 / 4)


@pytest.mark.parametrize(("key", "response"), [([], ["ab"]), (["ab"], []), ([], [])])
def test_an_empty_side_scores_zero(key, response):
    scores = Scores()
    scores.add(key, response)
    assert [scores[metric].f1 for metric in METRICS] == [0] * len(METRICS)


def annotated(text, *chains):
    document = segmented("t", text)
    document.mentions = [Mention(w, [span_of(text, w)]) for chain in chains for w in chain]
    set_chains(document, chains)
    return document


def test_spacing_and_typography_do_not_matter():
    key = annotated("l'île est belle elle plaît", ["l'île", "elle p"])
    response = annotated("l’ île est belle\nelle plaît", ["l’ île", "elle p"])
    result = model.score(key, response)
    assert (result.scores.conll, result.warnings) == (1, [])


def test_an_elided_pronoun_is_the_same_with_or_without_its_apostrophe():
    text = "le plan qu'il veut"
    result = model.score(annotated(text, ["le plan", "qu"]), annotated(text, ["le plan", "qu'"]))
    assert result.scores.conll == 1


def test_texts_that_differ_are_aligned_and_reported():
    key = annotated("alors Paul arrive et puis lui il repart", ["Paul", "lui"])
    response = annotated(
        "euh bon alors Paul arrive et lui il repart vite", ["Paul", "lui"], ["vite"]
    )
    result = model.score(key, response)
    assert (result.scores["muc"].f1, result.scores["mentions"].precision) == (
        1,
        pytest.approx(2 / 3),
    )
    assert "the texts differ" in result.warnings[0]


def test_a_document_without_a_partner_counts_against():
    key = [rich_document(), replace(rich_document(), id="b", text=rich_document().text + " !")]
    result = model.score(key, [rich_document(), Document("c", "rien")])
    assert result.scores["mentions"].recall == 0.5
    assert [warning.partition(";")[0] for warning in result.warnings] == [
        "b: text not in the response",
        "c: text not in the key",
    ]


def test_score_evaluate_and_the_verdict_agree_on_a_partly_annotated_key(shipped):
    response = shipped.annotate(DIALOGUE)
    end = DIALOGUE.index("derrière")
    key = replace(response, mentions=[confirmed(m) for m in response.mentions if m.end < end])
    key.annotated, key.mentions[-1].chain_unknown = Coverage(ranges=[(0, end)]), True
    set_chains(
        key, [[name for name in chain if name != key.mentions[-1].id] for chain in key.chains]
    )
    compared = model.score(key, response)
    assert compared.as_dict() == model.evaluate(key, shipped).end_to_end.as_dict()
    assert (
        compared.scores.conll == Trial.run(Contestant(shipped.predictor), [key]).scores[CONLL] == 1
    )
    assert compared.left_out == {
        "key": {"chains of mentions that have none yet": 1},
        "response": {
            "mentions outside what both have annotated": len(response.mentions) - len(key.mentions)
        },
    }
