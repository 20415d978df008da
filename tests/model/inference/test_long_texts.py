from random import Random

import pytest
from samples import chains_of, span_of

from glozz_io import Document
from model import engines, storage
from model.inference.annotation import annotate
from model.inference.prediction import GivenMention, Predictor
from model.inference.settings import Settings
from model.inputs import pair_features
from model.inputs.distant import distant_antecedents
from model.inputs.view import View
from model.shipped import FOLDERS

REACH = 8
FILLER = "".join(
    f"Un {thing} tomba sur une {place}. "
    for thing, place in zip(
        ["livre", "vase", "clou", "gant", "fruit", "sac", "verre", "pot"],
        ["table", "dalle", "marche", "nappe", "route", "barque", "chaise", "natte"],
        strict=True,
    )
)
PASSAGE = "Huguette Marteau salua le vieux notaire. "
TEXT = PASSAGE + FILLER + "Le vieux notaire revint avec Huguette Marteau."


@pytest.fixture(scope="module")
def near_sighted():
    stored, _ = storage.load(FOLDERS["democrat"])
    stored.settings["scorer"]["reach"] = REACH
    return Predictor(engines.start(stored), stored.calibration)


def test_a_name_stays_within_reach(near_sighted):
    document = annotate(near_sighted, Document("t", TEXT), Settings())
    assert ["Huguette Marteau"] * 2 in chains_of(document)
    assert ["Le vieux notaire"] in chains_of(document)


def test_a_label_keeps_its_entity_within_reach_from_then_on(near_sighted):
    scored_text, late = near_sighted.read(Document("t", TEXT)), span_of(TEXT, "Le vieux notaire")

    def entity(label):
        given = [GivenMention([span_of(TEXT, "le vieux notaire")], label)]
        return (
            next(m for m in scored_text.predict(given).mentions if m.span == late).choices[0].entity
        )

    assert [entity(label) == "notaire" for label in (None, "notaire", None)] == [False, True, False]


def test_each_mention_has_few_distant_candidates_however_long_the_text():
    view = View.of(Document("t", "Anne Roux dort . " * 3000))
    rows = pair_features.describe(view, [(n, n + 1) for n in range(0, len(view), 4)])
    found = distant_antecedents(rows, range(len(rows)), REACH)
    assert found == {n: [n - REACH - 1] for n in range(REACH + 1, len(rows))}


def test_what_is_kept_between_edits_changes_no_distant_link(near_sighted):
    document, random = Document("t", (PASSAGE + FILLER) * 3), Random(0)
    kept = near_sighted.read(document)
    spans = [mention.words for mention in kept.mentions([])]
    for _ in range(12):
        gone = random.sample(spans, random.randrange(3))
        left = [span for span in spans if span not in gone]
        labelled = {n for n, span in enumerate(left) if span[0] % 3 == 0 and random.random() < 0.9}
        fresh = type(kept.link_scores)(kept.span_scores, kept.calibration)
        for a, b in zip(*(x.links(left, labelled) for x in (kept.link_scores, fresh)), strict=True):
            assert dict(a.antecedents) == pytest.approx(dict(b.antecedents), abs=1e-4)
