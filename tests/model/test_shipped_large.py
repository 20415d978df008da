import os
import re
import zipfile

import pytest
from samples import chains_of

import glozz_io
import model
from maillon.batch.schemes import scheme_of_model
from model import storage
from model.architectures.large.public_encoder import PublicEncoder
from model.inference.loaded_model import Model
from model.scoring.metrics import LONGEST_CHAINS
from model.shipped import FOLDERS, LARGE_FOLDERS
from recommender.inception.address import Address
from recommender.learning.base_models import base_models
from recommender.store.records import Campaign, ServerSetup

STORY = "Anne ouvrit la porte. Paul dormait encore, et elle le réveilla."
each_large_model = pytest.mark.parametrize("name", LARGE_FOLDERS)
on_the_real_encoder = pytest.mark.skipif(
    not os.environ.get("MAILLON_TEST_LARGE"), reason="fetches 2.2 GB; set MAILLON_TEST_LARGE=1"
)


@pytest.fixture
def no_encoder(monkeypatch):
    monkeypatch.setattr(PublicEncoder, "open", lambda *_: pytest.fail("the encoder was needed"))


@each_large_model
def test_it_is_light_and_follows_the_small_model_of_its_name(name, no_encoder):
    folder, small = LARGE_FOLDERS[name], name.removesuffix("-large")
    loaded = Model(folder, lazily=True)
    assert (loaded.name, loaded.small.folder) == (name, FOLDERS[small])
    assert scheme_of_model(name) == loaded.small.predictor.scheme
    assert sum(path.stat().st_size for path in folder.iterdir()) < 30e6


def test_all_need_the_same_encoder():
    encoders = {storage.settings_of(f)["encoder"]["sha256"] for f in LARGE_FOLDERS.values()}
    assert len(encoders) == 1


@each_large_model
def test_a_project_names_it_to_any_server(name, maillon, tmp_path, no_encoder):
    (tmp_path / "story.txt").write_text(STORY, "utf-8")
    assert maillon("project", "story.txt", "--model", name, "-o", "story.zip")[0] == 0
    with zipfile.ZipFile(tmp_path / "story.zip") as project:
        settings = project.read("exportedproject.json").decode()
    address = Address.parse(*re.search(r"/project/(\w+)/(\w+)/([^/]+)/chains", settings).groups())
    campaign = Campaign(address.name, address.identity, model=address.model)
    setup = ServerSetup("", False, False, 0)
    assert base_models(campaign, setup, tmp_path / "elsewhere") == [LARGE_FOLDERS[name]]


@on_the_real_encoder
@each_large_model
def test_it_annotates_under_its_own_name(name):
    document = model.load(name).annotate(STORY)
    assert document.model == name
    assert ["Anne", "elle"] in chains_of(document) and ["Paul", "le"] in chains_of(document)


@on_the_real_encoder
@pytest.mark.parametrize(
    ("name", "corpus", "gain"),
    [("ancor-large", "ancor-tei/dev", 0.007), ("democrat-large", "democrat-txm/dev", 0.009)],
)
def test_it_beats_its_small_model_on_dev(name, corpus, gain, corpora):
    dev, large = glozz_io.read(corpora / corpus, on_diagnostic=lambda _: None), model.load(name)
    small, both = (model.evaluate(dev, each).end_to_end.conll for each in (large.small, large))
    assert both >= small + gain


@on_the_real_encoder
@pytest.mark.parametrize("corpus", ["litbank-dev", "litbank"])
def test_it_follows_the_main_characters_better(corpus, corpora):
    stories = glozz_io.read(corpora / corpus, on_diagnostic=lambda _: None)
    small, both = (
        model.evaluate(stories, name).end_to_end[LONGEST_CHAINS]
        for name in ("characters", "characters-large")
    )
    assert both.recall + both.precision >= small.recall + small.precision + 2 * 0.03
