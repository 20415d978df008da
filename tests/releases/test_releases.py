"""What each release offered and stored, which every later one has to keep.

`stored.zip` was written by the release itself: a document, two tiny models with random weights,
their predictions, and a data folder in which one of them serves.
"""

import inspect
import json
import zipfile
from importlib import import_module
from pathlib import Path

import pytest
import typer
from inception import ask, make_cas, predict_request
from samples import DIALOGUE, campaign, rich_document, spans_by_chain

import glozz_io
import model
import recommender
from recommender.cli.application import app
from recommender.learning.data_folder import default_folder

RELEASE = Path(__file__).with_name("0.1.0")
INTERFACE = json.loads((RELEASE / "interface.json").read_text())


@pytest.fixture
def stored(tmp_path):
    with zipfile.ZipFile(RELEASE / "stored.zip") as archive:
        archive.extractall(tmp_path)
    return tmp_path


@pytest.mark.parametrize(("name", "parameters"), INTERFACE["names"].items())
def test_a_public_name_takes_the_same_arguments(name, parameters):
    """A parameter is listed with = if it has a default, and with * if it goes by name only."""
    package, _, attribute = name.partition(".")
    assert attribute in import_module(package).__all__
    public = getattr(import_module(package), attribute)
    if parameters:
        signature = inspect.signature(public)
        positional = [p.rstrip("=") for p in parameters if "*" not in p]
        assert list(signature.parameters)[: len(positional)] == positional
        signature.bind(*positional, **{p.rstrip("=*"): None for p in parameters if "*" in p})
        signature.bind(*(p for p in parameters if p.isidentifier()))


@pytest.mark.parametrize(("command", "flags"), INTERFACE["flags"].items())
def test_a_command_keeps_its_flags(command, flags):
    parameters = typer.main.get_command(app).commands[command].params
    assert set(flags) <= {flag for parameter in parameters for flag in parameter.opts}


def test_a_document_opens_whole(stored):
    expected = rich_document()
    expected.mentions[1].score, expected.mentions[1].metadata = 0.5, {"author": "a"}
    assert glozz_io.read(stored / "document.json") == [expected]


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_a_model_predicts_as_it_did_and_retrains(stored, preset):
    expected = json.loads((stored / "predictions.json").read_text())[preset]
    found = model.load(stored / preset, baseline=preset == "paper").annotate(DIALOGUE).mentions
    assert [[list(m.spans[0]), m.type] for m in found] == [row[:2] for row in expected]
    scores = [score for m in found for score in (m.score, m.chain_score)]
    assert scores == pytest.approx([score for row in expected for score in row[2:]], abs=0.05)
    result = model.retrain(
        campaign(1), stored / "new", model=stored / preset, force=True, quiet=True
    )
    assert result.saved and model.load(stored / "new").provenance["documents"] == 1


def test_a_data_folder_opens_whole_and_goes_on_serving(stored, shipped, maillon, monkeypatch):
    # The release's predictions are those of `annotate`, which has no leeway.
    monkeypatch.setattr("model.inference.thresholds.LEEWAY", 0)
    application = recommender.create_app(shipped, stored / "data", learn_after=1e9)
    found = ask(application.test_client(), predict_request(make_cas(DIALOGUE)))
    application.extensions["maillon"].close()
    expected = json.loads((stored / "predictions.json").read_text())["default"]
    assert {(s.begin, s.end) for s in found} == {tuple(row[0]) for row in expected}
    assert "50.0 -> 70.0" in maillon("models", "--data-dir", "data")[1]
    assert maillon("models", "export", "1", "-o", "out", "--data-dir", "data")[0] == 0
    exported = sorted(map(spans_by_chain, glozz_io.read(stored / "out")))
    assert exported == sorted(map(spans_by_chain, 2 * campaign(2)))


def test_a_data_folder_in_the_first_default_place_is_still_found(stored, monkeypatch):
    monkeypatch.delenv("MAILLON_DATA_DIR")
    monkeypatch.setenv("XDG_DATA_HOME", str(stored))
    monkeypatch.setattr(
        "recommender.learning.data_folder.user_data_path", lambda *_, **__: Path("new")
    )
    assert default_folder() == Path("new")
    (stored / "data").rename(stored / "maillon")
    assert default_folder() == stored / "maillon"
