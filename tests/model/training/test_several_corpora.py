import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from samples import campaign

import glozz_io
import model
from glozz_io.document import set_chains
from model import storage
from model.architectures.default.transformer import Projection
from model.inputs.view import View
from model.network.torch_operations import TorchOperations
from model.presets.default.low_rank import LowRankChange, merge_change


def without_possessives(documents):
    """Other conventions for the same kind of text, which have no types either."""
    for document in documents:
        kept = [m for m in document.mentions if document.text_of(m) != "son"]
        document.mentions = [replace(mention, type=None) for mention in kept]
        set_chains(document, document.chains)
    return documents


@pytest.mark.usefixtures("quick_training")
@pytest.mark.parametrize("options", [[], ["--rank", "4"]], ids=["whole", "low rank"])
@pytest.mark.long
def test_each_corpus_keeps_its_conventions_on_one_trunk(maillon, tiny_encoder, tmp_path, options):
    for name, documents in {
        "a": campaign(40, 1, sentences=4),
        "a-dev": campaign(2, 2),
        "b": without_possessives(campaign(40, 3, sentences=4)),
        "b-dev": without_possessives(campaign(2, 4)),
    }.items():
        glozz_io.write(documents, tmp_path / name)
    code, _, err = maillon(
        *("train", "with=a", "without=b", "--dev", "with=a-dev", "--dev", "without=b-dev"),
        *("-o", "m", "--encoder", tiny_encoder, "--layers", 3, "--epochs", 5, *options),
    )
    assert code == 0, err
    first, second = (model.load(tmp_path / "m" / name) for name in ("with", "without"))
    assert first.predictor.engine.shares_trunk_with(second.predictor.engine)
    assert first.manifest["sha256"][storage.TRUNK] == second.manifest["sha256"][storage.TRUNK]
    texts = campaign(5, 5)
    gold, with_them, without_them = (
        [(text.text_of(m), m.type) for text in documents for m in text.mentions]
        for documents in (texts, map(first.annotate, texts), map(second.annotate, texts))
    )
    possessives = [[word for word, _ in x].count("son") for x in (gold, with_them, without_them)]
    assert possessives[1] > 0.9 * possessives[0] and possessives[2] < 0.1 * possessives[0]
    assert ("elle", "HUMAIN") in without_them  # a type that only the other corpus has


def test_corpora_and_dev_sets_need_the_same_names(maillon, tmp_path):
    glozz_io.write(campaign(1), tmp_path / "a")
    code, _, err = maillon("train", "x=a", "y=a", "--dev", "a", "-o", "m")
    assert code == 2 and "The corpora are x, y, but the dev sets are (no name)" in err
    with pytest.raises(glozz_io.UsageError, match="cannot name a folder"):
        model.train({"../x": campaign(1)}, {"../x": campaign(1, 1)}, tmp_path / "m")


def test_no_corpus_may_hold_the_dev_documents_of_another(tmp_path):
    corpora, dev = (
        {"a": campaign(1), "b": campaign(1, 1)},
        {"a": campaign(1, 1), "b": campaign(1, 2)},
    )
    with pytest.raises(glozz_io.UsageError, match="both a training and a dev document"):
        model.train(corpora, dev, tmp_path / "m")


def test_a_deeper_model_takes_over_the_lower_layers_and_heads(tiny_encoder, tmp_path, monkeypatch):
    options = {"encoder": tiny_encoder, "epochs": 1, "quiet": True}
    model.train(campaign(6), campaign(1, 1), tmp_path / "a", layers=2, **options)
    monkeypatch.setattr("model.presets.default.joint_stage.JointStage.rate", lambda *_: 0.0)
    model.train(
        campaign(1), campaign(1, 1), tmp_path / "b", layers=3, model=tmp_path / "a", **options
    )
    old, new = (storage.load(tmp_path / name)[0].tensors for name in "ab")
    layer = "encoder.transformer.layers.{}.expand.bias"
    for name in (layer.format(0), "scorer.bilinear.weight", "detector.score.weight"):
        assert old[name].any() and np.array_equal(old[name], new[name])
    assert old[layer.format(1)].any() and not new[layer.format(1)].any()  # pretrained again
    with pytest.raises(model.ModelError, match="at least as many --layers"):
        model.train(
            campaign(1), campaign(1, 1), tmp_path / "c", layers=1, model=tmp_path / "a", **options
        )


def test_each_corpus_goes_on_from_the_model_of_its_name(
    tiny_encoder, tiny_model, tmp_path, monkeypatch
):
    corpora, dev = {"a": campaign(3), "b": campaign(3, 2)}, dict.fromkeys("ab", campaign(1, 1))
    options = {"encoder": tiny_encoder, "layers": 3, "epochs": 1, "quiet": True}
    model.train(corpora, dev, tmp_path / "old", **options)
    monkeypatch.setattr("model.presets.default.joint_stage.JointStage.rate", lambda *_: 0.0)
    model.train(corpora, dev, tmp_path / "new", model=tmp_path / "old", **options)
    old_a, old_b, new_a, new_b = (
        storage.load(tmp_path / folder)[0].tensors["scorer.bilinear.weight"].tolist()
        for folder in ("old/a", "old/b", "new/a", "new/b")
    )
    assert old_a == new_a != new_b == old_b
    shutil.copytree(tiny_model, tmp_path / "old/b", dirs_exist_ok=True)
    with pytest.raises(model.ModelError, match="2 different trunks"):
        model.train(corpora, dev, tmp_path / "mixed", model=tmp_path / "old", **options)


def test_a_document_that_is_given_twice_counts_once_in_the_provenance(tiny_encoder, tmp_path):
    documents = campaign(2)
    options = {"encoder": tiny_encoder, "layers": 1, "epochs": 1, "quiet": True}
    told = model.train(documents * 2, campaign(1, 1), tmp_path / "m", **options).provenance
    assert (told["documents"], told["words"]) == (2, sum(len(View.of(d)) for d in documents))


def test_dropout_drops_its_share_keeps_the_mean_and_follows_the_seed():
    ops, values = TorchOperations(), torch.ones(301, 333)
    assert ops.dropout(values, 0.2).equal(values)
    ops.set_training(True)
    torch.manual_seed(0)
    first, second = ops.dropout(values, 0.2), ops.dropout(values, 0.2)
    torch.manual_seed(0)
    assert ops.dropout(values, 0.2).equal(first) and not first.equal(second)
    assert first.unique().tolist() == [0, 1.25] and first.mean() == pytest.approx(1, abs=0.01)


def test_a_low_rank_change_computes_and_learns_as_its_merged_matrix():
    torch.manual_seed(0)
    projection = Projection(TorchOperations(), 64, 96)
    torch.nn.init.normal_(projection.weight)
    projection.change = change = LowRankChange(projection, 4)
    torch.nn.init.normal_(change.up)
    values = torch.randn(20, 64) * torch.tensor([50.0] + [1.0] * 63)
    pull = torch.randn(20, 96) * torch.logspace(-6, 0, 20)[:, None]
    found = change(values.requires_grad_(), projection.bias)
    merge_change(projection)
    expected = values @ projection.weight.T
    gradients = (torch.autograd.grad(x, values, pull)[0] for x in (found, expected))
    assert (found - expected).abs().max() < 0.5 and projection.change is None
    assert torch.cosine_similarity(*gradients, eps=1e-20).min() > 0.999
