import subprocess
import sys
from dataclasses import replace
from itertools import count
from random import Random
from types import SimpleNamespace

import pytest
import torch
from inception import ask, make_cas, predict_request
from processes import MAILLON, wait_for
from samples import campaign

import glozz_io
import model
import recommender
from glozz_io import Coverage
from model import storage
from model.architectures.paper.network import PaperSettings
from model.architectures.paper.vectors import paper_network
from model.architectures.unpacking import unpack
from model.network.torch_operations import TorchOperations
from model.presets import find_preset
from model.presets.default.joint_stage import JointStage
from model.presets.default.retyping import retype
from model.presets.paper import sampling, stages
from model.training.chain_memory import ChainMemory
from model.training.examples import Example

TINY_PAPER = PaperSettings(
    vector_size=16, hidden=24, span_size=32, detector_hidden=24, word_dropout=0.1
)


@pytest.mark.usefixtures("quick_training")
def test_a_tiny_transformer_learns_and_loads_again(tiny_encoder, tmp_path):
    dev = campaign(2, seed=1)
    trained = model.train(
        campaign(40, sentences=4), dev, tmp_path / "m", encoder=tiny_encoder, layers=2, epochs=5
    )
    result, history = model.evaluate(dev, trained), trained.provenance["history"]
    assert result.mentions.f1 > 0.75
    assert result.gold_mentions.conll == pytest.approx(
        max(history, key=lambda e: e["CoNLL end to end"])["CoNLL with gold mentions"], abs=0.05
    )
    assert sorted(path.suffix for path in (tmp_path / "m").iterdir()) == [
        ".json",
        ".json",
        ".safetensors",
    ]
    assert tiny_encoder not in (tmp_path / "m/manifest.json").read_text("utf-8")


@pytest.mark.parametrize("kind", ["distilbert", "modernbert", "deberta-v2", "electra", "roberta"])
def test_other_encoders_train_load_and_retrain(kind, tiny_encoder, tmp_path):
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_encoder)
    sizes = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=len(tokenizer), intermediate_size=64, pad_token_id=0, **sizes
    )
    transformers.AutoModel.from_config(config).save_pretrained(tmp_path / "encoder")
    tokenizer.save_pretrained(tmp_path / "encoder")
    options = {"encoder": str(tmp_path / "encoder"), "layers": 2, "epochs": 1}
    trained = model.train(campaign(3), campaign(1, seed=1), tmp_path / "m", **options)
    assert trained.manifest["settings"]["transformer"]["layers"] == 2
    assert str(tmp_path) not in (tmp_path / "m/manifest.json").read_text("utf-8")
    model.retrain(campaign(1, seed=2), tmp_path / "n", model=trained, force=True)
    assert model.load(tmp_path / "n").manifest["sha256"] != trained.manifest["sha256"]


def test_an_encoder_that_cannot_serve_says_why(tiny_encoder, tmp_path):
    for options, message in (
        ({"encoder": tiny_encoder, "layers": 4}, "has 3 layers"),
        ({"encoder": str(tmp_path)}, "Cannot use the encoder"),
    ):
        with pytest.raises(model.ModelError, match=message):
            model.train(campaign(1), campaign(1, seed=1), tmp_path / "m", **options)


def test_a_time_limit_runs_through_the_whole_schedule(tiny_encoder, tmp_path, monkeypatch):
    reached, clock = [], count()
    monkeypatch.setattr("model.training.loop.time", SimpleNamespace(monotonic=lambda: next(clock)))
    monkeypatch.setattr(JointStage, "rate", lambda _, step, epochs: reached.append(epochs) or 1)
    options = {"encoder": tiny_encoder, "layers": 1, "epochs": 10, "max_minutes": 5 / 60}
    trained = model.train(campaign(30), campaign(1, seed=1), tmp_path / "m", **options)
    assert sorted(set(reached)) == pytest.approx([0, 2, 4, 6, 8])
    assert trained.provenance["history"][-1]["epochs"] < 1


@pytest.mark.long
def test_a_killed_run_resumes(tiny_encoder, tmp_path):
    glozz_io.write(campaign(20, sentences=3), tmp_path / "train")
    glozz_io.write(campaign(1, seed=1), tmp_path / "dev")
    command = [MAILLON, "train", "train", "--dev", "dev", "-o", "m", "--epochs", "4"]
    command += ["--encoder", tiny_encoder, "--layers", "1"]
    with subprocess.Popen(command, cwd=tmp_path) as first:
        wait_for((tmp_path / "m/checkpoint.safetensors").exists)
        first.kill()
    second = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert second.returncode == 0, second.stderr
    assert "Resuming at epoch" in second.stderr and "epoch 1 (" not in second.stderr
    assert model.load(tmp_path / "m").provenance["history"][0]["epochs"] == 1


def test_a_seed_makes_a_run_repeatable(tiny_encoder, tmp_path):
    def weights(name, seed):
        options = {"encoder": tiny_encoder, "layers": 1, "epochs": 1, "seed": seed}
        return model.train(campaign(4), campaign(1, 1), tmp_path / name, **options).manifest[
            "sha256"
        ]

    assert weights("a", 1) == weights("b", 1) != weights("c", 2)


def test_dev_documents_are_never_trained_on(tmp_path):
    with pytest.raises(glozz_io.UsageError, match="both a training and a dev document"):
        model.train(campaign(2), campaign(1), tmp_path / "m")


def test_a_tiny_paper_model_learns_and_works_everywhere(tmp_path, monkeypatch):
    pytest.importorskip("fasttext", reason='fasttext is missing: pip install ".[paper]"')
    unseen = campaign(2, seed=3)
    with monkeypatch.context() as hurried:
        hurried.setattr(stages, "DETECTION_RATE", 1e-2)
        hurried.setattr(stages, "DETECTION_WARM_UP", 10)
        hurried.setattr(stages, "ANTECEDENT_RATE", 3e-3)
        # With fewer dev mentions no threshold is fitted, and undersampling leaves it too low.
        dev = campaign(5, seed=1)
        hurried.setattr(find_preset("paper"), "sizes", TINY_PAPER)
        model.train(campaign(14), dev, tmp_path / "m", preset="paper", epochs=3, quiet=True)
    result = model.evaluate(unseen, tmp_path / "m")
    assert result.mentions.f1 > 0.75
    assert result.gold_mentions.conll > 0.6
    client = recommender.create_app(tmp_path / "m", learning=False).test_client()
    assert len(ask(client, predict_request(make_cas(unseen[0].text)))) >= 40
    again = model.retrain(campaign(1, seed=2), tmp_path / "n", model=tmp_path / "m", force=True)
    assert again.saved and model.evaluate(unseen, tmp_path / "n").mentions.f1 > 0.75


@pytest.mark.parametrize("end", [".vec", ".bin"])
def test_pretrained_vectors_go_into_the_model(tmp_path, end):
    path, expected = tmp_path / f"fr{end}", [0.5, -1.0]
    path.write_text("2 2\ninédit 0.5 -1\nlivre 1 2\n", "utf-8")
    if end == ".bin":
        fasttext = pytest.importorskip("fasttext")
        options = {"dim": 2, "minCount": 1, "bucket": 100, "thread": 11, "verbose": 0}
        vectors = fasttext.train_unsupervised(str(path), **options)
        vectors.save_model(str(path))
        expected = vectors.get_word_vector("inédit").tolist()
    network = paper_network(
        TorchOperations(), [Example.of(campaign(1)[0]).view], {}, path, TINY_PAPER
    )
    assert network.encoder.words(["Inédit"])[0, :2].tolist() == pytest.approx(expected)


def test_missing_fasttext_says_how_to_install_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "fasttext", None)
    with pytest.raises(model.ModelError, match=r'pip install "\.\[paper\]"'):
        model.train(campaign(1), campaign(1, seed=1), tmp_path / "m", preset="paper")


def test_undersampling_leaves_nine_other_spans_per_mention():
    document = campaign(1)[0]
    samples = sampling.undersample(
        [Example.of(replace(document, text=document.text.replace("\n", " ")))], Random(0)
    )
    assert sum(s.kind > 0 for s in samples) == len(document.mentions) == len(samples) / 10
    read = sampling.thinned(samples * 20, Random(0))
    assert sum(s.kind > 0 for s in read) == 20 * len(document.mentions)
    assert len(read) < 15 * len(samples)
    assert sum(1 / s.chance for s in read) == pytest.approx(20 * len(samples), rel=0.05)


def test_an_example_teaches_only_its_ranges_and_layers():
    document = campaign(1)[0]
    document.annotated = Coverage(chains=False, ranges=[(0, document.text.index("\n"))])
    example = Example.of(document)
    assert [target.entity for target in example.targets] == [None] * 4
    assert example.worked == [True] * 8 + [False] * (len(example.view) - 8)


@pytest.mark.parametrize("seed", range(8))
def test_retyping_keeps_each_mention_on_its_words(seed):
    example = Example.of(campaign(1)[0])
    words = [
        [e.view.words[t.words[0]].lower() for t in e.targets]
        for e in (example, retype(example, Random(seed)))
    ]
    assert words[0] == words[1]


def test_a_pruned_antecedent_does_not_teach_that_the_entity_is_new(tiny_model):
    stored = storage.load(tiny_model)[0]
    stored.settings["scorer"]["keep"] = 1
    network = unpack(stored)
    memory = ChainMemory(Example.of(campaign(1)[0]))
    memory.entities = torch.arange(len(memory.targets))
    memory.entities[-1] = 0
    with torch.no_grad():
        network.scorer.coarse_distances[0] = -torch.arange(16.0)  # only the nearest is kept
    memory.vectors = torch.zeros(len(memory.targets) - 1, network.encoder.size)
    memory.loss(network, len(memory.vectors), torch.zeros(1, network.encoder.size)).backward()
    assert network.scorer.mention_new.parts[-1].bias.grad > 0
