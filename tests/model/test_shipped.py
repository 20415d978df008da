import json
import shutil

import pytest
from samples import campaign, chains_of

import glozz_io
import model
from model import storage
from model.shipped import FOLDERS, LARGE_FOLDERS

STORY = "Je marchais dans la rue. Anne ouvrit sa porte. Je la regardais, et je serrais mon chapeau."


@pytest.fixture(scope="module")
def democrat():
    return model.load("democrat")


def test_democrat_marks_possessives_and_chains_the_narrator(democrat, shipped):
    document = democrat.annotate(STORY)
    chains = chains_of(document)
    assert ["Anne", "sa", "la"] in chains and ["Je", "Je", "je", "mon"] in chains
    assert {document.text_of(m): m.type for m in document.mentions}["sa porte"] == "N"
    assert not any("sa" in chain for chain in chains_of(shipped.annotate(STORY)))


def test_characters_marks_people_and_places_with_their_kinds():
    document = model.load("characters").annotate(
        "Anne quitta Paris avec un chapeau. Elle pleurait."
    )
    kinds = {document.text_of(mention): mention.features["EN"] for mention in document.mentions}
    assert kinds == {"Anne": "p PER", "Paris": "g GPE", "Elle": "p PER"}
    assert ["Anne", "Elle"] in chains_of(document)


def test_all_have_one_trunk_and_fit_in_a_repository(shipped):
    for name in FOLDERS:
        assert model.load(name).predictor.engine.shares_trunk_with(shipped.predictor.engine)
    small = (p for p in storage.SHIPPED.rglob("*") if p.parent not in LARGE_FOLDERS.values())
    sizes = [path.stat().st_size for path in small]
    assert sum(sizes) < 160e6 and max(sizes) < 95e6


def test_a_name_is_taken_wherever_a_folder_is(maillon, tmp_path):
    (tmp_path / "democrat").mkdir()
    (tmp_path / "democrat/story.txt").write_text(STORY, "utf-8")
    assert maillon("annotate", "democrat", "--model", "democrat", "-o", "out.json")[0] == 0
    assert ["Anne", "sa", "la"] in chains_of(glozz_io.read(tmp_path / "out.json")[0])
    code, _, err = maillon("annotate", "democrat", "--model", "demokrat")
    assert code == 1 and "demokrat: no such folder" in err and "ancor, democrat" in err


def test_a_model_folder_wins_over_a_name(tiny_model, tmp_path, monkeypatch):
    shutil.copytree(tiny_model, tmp_path / "democrat")
    monkeypatch.chdir(tmp_path)
    assert model.load("democrat").sha256 == model.load(tiny_model).sha256


def test_a_copy_of_a_folder_loads(democrat, tmp_path):
    copy = shutil.copytree(FOLDERS["democrat"], tmp_path / "copy")
    assert model.load(copy).annotate(STORY) == democrat.annotate(STORY)


def test_a_bonus_for_long_chains_that_a_release_stored_has_no_effect(democrat, tmp_path):
    copy = shutil.copytree(FOLDERS["democrat"], tmp_path / "copy")
    manifest = json.loads((copy / storage.MANIFEST).read_text("utf-8"))
    manifest["calibration"]["size_power"] = 3.0
    (copy / storage.MANIFEST).write_text(json.dumps(manifest), "utf-8")
    assert model.load(copy).predictor.calibration == democrat.predictor.calibration
    assert model.load(copy).annotate(STORY) == democrat.annotate(STORY)


def test_democrat_reaches_its_figures(democrat, corpora):
    dev = glozz_io.read(corpora / "democrat-txm/dev", on_diagnostic=lambda _: None)
    result = model.evaluate(dev, democrat)
    assert result.mentions.f1 >= 0.904
    assert result.gold_mentions.conll >= 0.844
    assert result.end_to_end.conll >= 0.759


def test_a_trained_model_stays_and_no_message_advises_replacing_it(maillon, tmp_path):
    mine = shutil.copytree(FOLDERS["democrat"], tmp_path / "mine")
    glozz_io.write(campaign(2), tmp_path / "corrected")
    code, _, err = maillon("retrain", "corrected", "-o", "mine", "--force")
    assert code == 1
    assert "mine: already holds a model. Give -o a new folder." in err
    assert "--overwrite" not in err
    assert model.load(mine).sha256 == storage.weights_sha256(FOLDERS["democrat"])
