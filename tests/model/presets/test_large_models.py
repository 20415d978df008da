import shutil
import threading
import time
from contextlib import closing, contextmanager
from copy import deepcopy
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import pytest
from samples import campaign

import model
from glozz_io import Document, UsageError
from maillon.batch.schemes import scheme_of_model
from maillon.corpus.document_file import ready_for_work
from model import storage
from model.architectures.large import public_encoder
from model.architectures.large.assembling import ROWS, LargeSettings, assemble
from model.engines.fast import FastEngine
from model.engines.int8_transformer import Int8Trunk
from model.inference.prediction import Predictor
from model.presets.large.preset import LargeStage
from model.training.loop import Fitting
from recommender.assistant import reading_ahead
from recommender.assistant.open_document import OpenDocument
from recommender.assistant.reviewed_folder import USER, ReviewedFolder
from recommender.settings import ServerSettings

TRAIN, DEV = campaign(6, seed=7), campaign(1, seed=8)
RECIPE = {"preset": "large", "model": "democrat", "layers": 3, "frozen": 1, "rank": 4, "epochs": 2}
STORY = ready_for_work(Document("story", campaign(1, seed=9, sentences=50)[0].text))


def cache_in(monkeypatch, folder):
    monkeypatch.setattr(public_encoder.platformdirs, "user_cache_path", lambda *_, **__: folder)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    with pytest.MonkeyPatch.context() as monkeypatch:
        cache_in(monkeypatch, folder := tmp_path_factory.mktemp("cache"))
        monkeypatch.setattr("model.network.hardware.has_fast_bfloat16", lambda _: False)
        monkeypatch.setattr("model.presets.default.joint_stage.WARM_UP", 1)
        yield folder


@pytest.fixture(scope="module")
def large(tiny_encoder, home):
    return model.train(TRAIN, DEV, home / "tiny-large", encoder=tiny_encoder, quiet=True, **RECIPE)


def found(scored_text, before=None):
    mentions = scored_text.predict().mentions
    return [
        (m.span, round(m.score, 3), m.choices[0].entity, round(m.choices[0].probability, 2))
        for m in mentions
        if before is None or m.words[0] < before
    ]


def test_its_folder_holds_only_what_was_trained(large):
    stored = storage.load(large.folder)[0]
    own = [name for name in stored.tensors if name.startswith("encoder.transformer.")]
    assert {name.split(".")[3] for name in own} == {"1", "2"}
    assert all(stored.tensors[name].ndim == 1 or ".change." in name for name in own)
    assert np.abs(stored.tensors["encoder.transformer.layers.2.expand.change.up"]).max() > 0
    assert sorted(path.name for path in large.folder.iterdir()) == sorted(
        [storage.MANIFEST, storage.VOCABULARY, storage.WEIGHTS]
    )


def test_its_network_is_the_public_encoder_where_nothing_was_changed(large, tiny_encoder):
    import torch
    import transformers

    stored = storage.load(large.folder)[0]
    stored.tensors = {
        name: 0 * values if name.endswith(".up") else values
        for name, values in stored.tensors.items()
        if not name.startswith("encoder.transformer.") or ".change." in name
    }
    engine = FastEngine(assemble(stored))
    (window,) = engine.network.encoder.windows(Predictor(engine).read(DEV[0]).view)
    bert = transformers.BertModel.from_pretrained(tiny_encoder)
    theirs = bert(torch.tensor([window.subwords])).last_hidden_state[0, window.firsts]
    assert np.abs(engine.transformer(window) - theirs.detach().numpy()).max() < 0.1


def test_links_are_the_mean_of_the_two_networks_probabilities(large):
    engine, small = large.predictor.engine, large.small.predictor
    tempered = replace(small.calibration, new_entity_shift=0.0)
    other = replace(tempered, link_temperature=engine.scales.large_temperature)
    mean = type(engine)(
        engine.small, engine.large, replace(engine.scales, small=tempered, mean=tempered)
    )
    spans = [mention.words for mention in small.read(DEV[0]).predict().mentions]
    one, two, both = (
        Predictor(*parts).read(DEV[0]).link_scores.links_of(spans, len(spans) - 1, ())
        for parts in ((engine.small, tempered), (engine.large, other), (mean, tempered))
    )
    assert both.new == pytest.approx((one.new + two.new) / 2, abs=1e-4)
    for n, probability in both.antecedents:
        shares = (dict(side.antecedents).get(n, 0) for side in (one, two))
        assert probability == pytest.approx(sum(shares) / 2, abs=1e-4)


def test_before_a_given_word_the_small_model_speaks_alone(large):
    engine = large.predictor.engine.from_word(200)
    mixed = replace(large.predictor, engine=engine).read(STORY)
    small = large.small.predictor.read(STORY)
    assert found(mixed, before=150) == found(small, before=150) != []
    assert found(mixed) != found(small)


def test_frozen_layers_run_once_even_across_an_interruption(tiny_encoder, home, monkeypatch):
    windows, embed, save = [], Int8Trunk._embed, Fitting._save

    def counting(trunk, window):
        if trunk.weights.settings.layers == 1:
            windows.append(tuple(window.subwords))
        return embed(trunk, window)

    def save_and_stop(fitting, stage):
        save(fitting, stage)
        monkeypatch.setattr(Fitting, "_save", save)
        raise KeyboardInterrupt

    monkeypatch.setattr(Int8Trunk, "_embed", counting)
    monkeypatch.setattr(Fitting, "_save", save_and_stop)
    options = {"encoder": tiny_encoder, "quiet": True, **RECIPE}
    with pytest.raises(KeyboardInterrupt):
        model.train(TRAIN[:2], DEV, home / "resumed", **options)
    resumed = model.train(TRAIN[:2], DEV, home / "resumed", **options)
    assert len(windows) == len(set(windows)) == 3
    assert [epoch["epochs"] for epoch in resumed.provenance["history"]] == [1, 2]


def test_it_needs_a_shipped_model_to_be_averaged_with(tiny_encoder, tmp_path):
    with pytest.raises(UsageError, match="Give --model ancor, democrat, characters"):
        model.train(TRAIN, DEV, tmp_path, encoder=tiny_encoder, **RECIPE | {"model": None})


def test_training_goes_on_from_a_large_model_beside_the_small_one_that_fits(
    large, tiny_encoder, tmp_path, monkeypatch
):
    monkeypatch.setattr(LargeStage, "learn", lambda *_: 0.0)
    stories = deepcopy([TRAIN[0], DEV[0]])
    for mention in (mention for story in stories for mention in story.mentions):
        mention.features["EN"] = "p PER"
    options = RECIPE | {"model": large.folder, "encoder": tiny_encoder, "epochs": 1, "quiet": True}
    other = model.train(stories[:1], stories[1:], tmp_path / "other", **options)
    before, after = (storage.load(each.folder)[0].tensors for each in (large, other))
    own = [name for name in before if not name.startswith(("attributes.", ROWS))]
    assert [name for name in own if not np.array_equal(before[name], after[name])] == []
    assert other.small.name == "characters"
    with pytest.raises(UsageError, match="tiny-large has another --encoder, --layers, --frozen"):
        model.train(TRAIN, DEV, tmp_path / "wider", **options | {"rank": 8})
    with pytest.raises(UsageError, match="Add --preset large"):
        model.train(TRAIN, DEV, tmp_path / "small", model=large.folder)


def test_its_scheme_is_that_of_its_small_model(large):
    assert scheme_of_model(large.folder) == scheme_of_model("democrat") == large.predictor.scheme


@contextmanager
def hub(monkeypatch, content, status=206):
    """Stands in for Hugging Face. It gives the list of the ranges that were asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(start := int(self.headers.get("Range", "bytes=0-")[6:-1]))
            self.send_response(status if start or status != 206 else 200)
            self.send_header("Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}")
            self.send_header("Content-Length", str(len(content) - start))
            self.end_headers()
            self.wfile.write(content[start:])

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/weights"
        monkeypatch.setattr("huggingface_hub.hf_hub_url", lambda *_: url)
        yield asked
        server.shutdown()


@pytest.fixture
def unfetched(large, tiny_encoder, monkeypatch, tmp_path):
    """On a machine that has never used it: the encoder, and its published file's content."""
    cache_in(monkeypatch, tmp_path)
    encoder = storage.load(large.folder)[0].settings_as(LargeSettings).encoder
    return encoder, Path(tiny_encoder, public_encoder.FILE).read_bytes()


def test_a_download_says_its_size_goes_on_where_it_stopped_and_is_made_once(
    unfetched, monkeypatch, capsys
):
    encoder, content = unfetched
    encoder.kept.parent.mkdir()
    encoder.kept.with_suffix(".download").write_bytes(content[:1000])
    with hub(monkeypatch, content) as asked:
        encoder.open()
        kept = encoder.open()
    assert asked == [1000]
    assert "fetched once from Hugging Face: 0.0 GB" in capsys.readouterr().err
    assert kept.get_tensor("embeddings.word_embeddings.weight").dtype == np.int8
    assert not encoder.kept.with_suffix(".download").exists()


def test_another_file_or_no_network_gets_its_remedy(unfetched, large, monkeypatch):
    encoder, content = unfetched
    with hub(monkeypatch, content[:-1] + b"?"), pytest.raises(model.ModelError, match="hash"):
        encoder.open()
    assert not encoder.kept.exists()
    assert not encoder.kept.with_suffix(".download").exists()
    with hub(monkeypatch, content, 403), pytest.raises(model.ModelError, match="MAILLON_ENCODER"):
        model.load(large.folder)


def test_the_encoder_can_come_from_a_folder(unfetched, tiny_encoder, monkeypatch, tmp_path):
    encoder, _ = unfetched
    monkeypatch.setenv("MAILLON_ENCODER", str(tmp_path))
    with pytest.raises(model.ModelError, match=r"model\.safetensors: no such file"):
        encoder.open()
    shutil.copy(Path(tiny_encoder, public_encoder.FILE), tmp_path)
    encoder.open()
    assert (tmp_path / public_encoder.FILE).exists()
    assert encoder.kept.exists()


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_in_the_editor_the_small_model_answers_first_and_keeps_the_focus(
    large, tmp_path, monkeypatch
):
    monkeypatch.setattr(reading_ahead, "HELD_WORDS", 60)
    settings = ServerSettings(model=large.folder, data_dir=tmp_path, learn_after=1e9)
    following = ready_for_work(Document("next", DEV[0].text))

    def suggested(folder, document=STORY):
        opened = OpenDocument(document, folder.campaign, USER, document.id)
        while not (answer := folder.assistant.suggest(opened, 0, read_on=True)).is_finished:
            pass
        return [(m.spans[0], m.score, m.entity) for m in answer.mentions]

    def spans_and_scores(loaded, document):
        return [
            (span, round(score, 2)) for span, score, *_ in found(loaded.predictor.read(document))
        ]

    folder, may_read = ReviewedFolder(settings, "work", "1", "democrat"), threading.Event()
    with closing(folder.assistant) as assistant:
        monkeypatch.setattr(assistant._queue, "give_way", lambda _: may_read.wait())
        first, status = suggested(folder), folder.status("story")
        assistant.expect([OpenDocument(following, folder.campaign, USER, "next")])
        may_read.set()
        wait_until(lambda: folder.status("story") != status)
        second = suggested(folder)
        wait_until(lambda: reading_ahead.is_on_disk(large, following, assistant._states))
        longer = replace(STORY, text=STORY.text + "Anne dort.\n")
        corrected = suggested(folder, longer)
        assert folder.status("story")["base"] == "democrat, tiny-large"
        assistant.note_new_page(OpenDocument(longer, folder.campaign, USER, "story"))
        reloaded = suggested(folder, longer)
    assert [m[0] for m in first] == [span for span, _ in spans_and_scores(large.small, STORY)]
    assert second[:20] == first[:20] == corrected[:20]
    assert second != first
    assert [m[0] for m in reloaded[:40]] == [s for s, _ in spans_and_scores(large, longer)[:40]]
    assert reloaded[:20] != first[:20]
    assert folder.status("story")["base"] == "tiny-large"
    assert corrected[40:60] == second[40:60]
    folder = ReviewedFolder(settings, "work", "1", "democrat")
    with closing(folder.assistant):
        again = suggested(folder, following)
    assert [m[0] for m in again] == [span for span, _ in spans_and_scores(large, following)]


def test_a_new_page_or_another_person_gets_the_large_model_and_each_answer_names_its_own(
    large, tmp_path, monkeypatch
):
    settings = ServerSettings(model=large.folder, data_dir=tmp_path, learning=False)
    folder, may_read = ReviewedFolder(settings, "work", "1", "democrat"), threading.Event()
    mine, theirs = (OpenDocument(STORY, folder.campaign, user, "story") for user in (USER, "bob"))

    def answer(opened):
        while not folder.assistant.suggest(opened, 0, read_on=True).is_finished:
            pass
        exported = folder.assistant.completed(opened)
        return exported.model, [(m.spans[0], round(m.score, 2)) for m in exported.mentions]

    with closing(folder.assistant) as assistant:
        monkeypatch.setattr(assistant._queue, "give_way", lambda _: may_read.wait())
        first = answer(mine)
        may_read.set()
        wait_until(lambda: assistant.ahead.arrivals)
        assert answer(mine) == first
        assert first[0] == folder.status("story")["base"] == "democrat"
        other = answer(theirs)
        assistant.note_new_page(mine)
        assert answer(mine) == other
        assert other[0] == folder.status("story")["base"] == "tiny-large"
    assert other[1] != first[1]


def test_without_its_encoder_a_review_opens_on_the_small_model(
    large, unfetched, monkeypatch, tmp_path
):
    monkeypatch.setenv("MAILLON_ENCODER", str(tmp_path / "nowhere"))
    settings = ServerSettings(model=large.folder, data_dir=tmp_path / "data", learning=False)
    folder = ReviewedFolder(settings, "work", "1", "democrat")
    with closing(folder.assistant) as assistant:
        assert assistant.suggest(OpenDocument(STORY, folder.campaign, USER, "story"), 0).mentions
        wait_until(lambda: assistant.ahead.failure)
    assert "Set MAILLON_ENCODER to the folder" in assistant.ahead.failure
    assert folder.status("story")["base"] == "democrat"


def test_retraining_starts_from_its_small_model(large, tmp_path):
    result = model.retrain(campaign(1, sentences=3), tmp_path, model=large, force=True, quiet=True)
    assert result.start == "democrat"
    assert not model.load(tmp_path).is_large
