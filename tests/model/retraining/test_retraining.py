from dataclasses import replace
from random import Random

import pytest
from samples import DIALOGUE, campaign, chains_of, span_of

import glozz_io
import model
from glozz_io import Coverage, Document, Mention
from glozz_io.document import set_chains
from glozz_io.editing.authorship import confirmed
from glozz_io.text.resemblance import fingerprint
from model import storage
from model.engines.numpy_network import load_network
from model.presets.default import swapping, tuning_stage
from model.retraining.from_corrections import retrain_model
from model.retraining.held_out import split, with_plausible_ranges
from model.retraining.tuning_run import TuningRun
from model.shipped import FOLDERS
from model.training.examples import Example


@pytest.fixture
def epochs(monkeypatch):
    """Shortens tuning, where the size of the shipped network makes each step slow."""
    return lambda most: monkeypatch.setattr(tuning_stage, "MOST_EPOCHS", most)


def test_corrections_give_a_model_with_the_campaigns_conventions(maillon, tmp_path):
    glozz_io.write(campaign(8), tmp_path / "corrected", "glozz")
    code, out, err = maillon("retrain", "corrected", "-o", "m")
    assert code == 0, err
    assert "Before" in out and "CoNLL end to end" in out
    (unseen,) = campaign(1, seed=5)
    assert (
        model.evaluate(unseen, tmp_path / "m").mentions.f1
        > model.evaluate(unseen).mentions.f1 + 0.2
    )
    assert {m.type for m in model.load(tmp_path / "m").annotate(unseen).mentions} == {
        "HUMAIN",
        "OBJET",
    }
    assert {path.parent for path in storage.files_of(tmp_path / "m").values()} == {tmp_path / "m"}


def test_what_a_model_has_learned_is_never_held_out(tiny_model, tmp_path, epochs):
    epochs(1)
    model.retrain(campaign(8), tmp_path / "m", model=tiny_model, force=True)
    learned = set(model.load(tmp_path / "m").provenance["learned"])
    documents = campaign(8) + campaign(2, seed=1, sentences=20)
    again = model.retrain(documents, tmp_path / "n", model=tmp_path / "m", force=True)
    held_out = {fingerprint(d.text) for d in documents if d.id in again.held_out}
    assert held_out and learned and not held_out & learned


@pytest.mark.long
def test_a_new_version_has_to_beat_the_current_one_too(tmp_path, epochs):
    epochs(2)

    def attempt(name, current=None):
        return retrain_model(
            campaign(8), tmp_path / name, storage.SHIPPED, TuningRun(current=current)
        )

    assert attempt("first").improved
    second = attempt("second", current=tmp_path / "first")
    assert (second.improved, second.reason) == (False, "it is no better, beyond noise")
    assert not (tmp_path / "second").exists()


@pytest.mark.parametrize("full", [False, True])
def test_only_full_retraining_moves_the_trunk(tiny_model, tmp_path, full):
    model.retrain(campaign(4), tmp_path / "m", model=tiny_model, full=full, force=True, quiet=True)
    before, after = (
        load_network(storage.load(f)[0]).encoder.transformer for f in (tiny_model, tmp_path / "m")
    )
    moved = [
        (old.expand.bias != new.expand.bias).any()
        for old, new in zip(before.layers, after.layers, strict=True)
    ]
    assert moved == [full, True, True]


def test_a_finished_document_counts_whole_however_sparse_and_one_that_stops_dead_does_not():
    (story,) = campaign(1, sentences=60)
    sparse, begun = (
        replace(story, mentions=kept) for kept in (story.mentions[::23], story.mentions[:48])
    )
    said = []
    assert split([with_plausible_ranges(sparse, said.append)], ()).learned == [sparse]
    assert with_plausible_ranges(begun, said.append).annotated.ranges == [
        (0, begun.mentions[-1].end)
    ]
    assert len(said) == 1 and "its mentions stop 20% of the way in" in said[0]


@pytest.mark.long
def test_shuffled_chains_promote_nothing(tmp_path):
    documents = campaign(8)
    for document in documents:
        names = Random(document.id).sample(
            [m.id for m in document.mentions], len(document.mentions)
        )
        set_chains(document, [[names.pop() for _ in chain] for chain in document.chains])
    result = model.retrain(documents, tmp_path / "m", quiet=True)
    assert "look random" in result.reason
    assert not result.improved and not (tmp_path / "m").exists()


@pytest.mark.long
def test_a_mention_layer_leaves_the_chains_working(tmp_path, epochs):
    epochs(2)
    documents = [
        replace(d, chains=[[m.id] for m in d.mentions], annotated=Coverage(chains=False))
        for d in campaign(6)
    ]
    result = model.retrain(documents, tmp_path / "m", quiet=True)
    assert result.improved and "CoNLL end to end" not in result.after
    linked = model.load(tmp_path / "m").annotate(
        model.load().annotate(DIALOGUE), keep_mentions=True
    )
    assert any(chain.count("la gare") == 2 for chain in chains_of(linked))


@pytest.mark.parametrize(
    ("documents", "advice"),
    [
        (campaign(1), ["too little data to judge", "--force"]),
        ([replace(d, mentions=[], chains=[]) for d in campaign(5)], ["nothing to learn"]),
    ],
    ids=["one", "empty"],
)
def test_too_little_data_is_said_and_nothing_is_written(maillon, tmp_path, documents, advice):
    glozz_io.write(documents, tmp_path / "corrected")
    code, _, err = maillon("retrain", "corrected", "-o", "m")
    assert (code, (tmp_path / "m").exists()) == (1, False)
    assert all(words in err for words in advice)


def test_a_text_counts_once_and_never_on_both_sides():
    documents = campaign(10)
    copies = [
        replace(d, id=f"copy-{d.id}", annotated=Coverage(ranges=[(0, 80)])) for d in documents
    ]
    parts = split(copies + documents, seen={fingerprint(d.text) for d in documents[:7]})
    assert sorted(d.id for d in parts.learned + parts.held_out) == [d.id for d in documents]
    assert {d.id for d in parts.held_out} == {d.id for d in documents[7:]}


def marked(example):
    return [" ".join(example.view.words[a : b + 1]) for a, b in (t.words for t in example.targets)]


def example_of(text, *mentions):
    found = [Mention(f"m{n}", [span_of(text, words)]) for n, words in enumerate(mentions)]
    document = Document("t", text, mentions=found)
    set_chains(document, [])
    return Example.of(document)


def test_a_swapped_mention_brings_its_inner_mentions_and_stretches_its_outer_ones(monkeypatch):
    monkeypatch.setattr(swapping, "SWAPPED_SHARE", 1.0)
    donor = example_of("le toit de Léa fuit", "le toit de Léa", "Léa")
    host = example_of(
        "un mot sur Le vieux mur et toi", "un mot sur Le vieux mur", "Le vieux mur", "mur", "toi"
    )
    swapped = swapping.swap_mentions(host, swapping.phrases_by_first_word([donor]), Random(0))
    assert " ".join(swapped.view.words) == "un mot sur Le toit de Léa et toi"
    assert marked(swapped) == ["un mot sur Le toit de Léa", "Le toit de Léa", "Léa", "toi"]
    assert {(target.entity, *target.labels) for target in swapped.targets} == {(None,)}


def test_swapping_leaves_unworked_words_unworked(monkeypatch):
    monkeypatch.setattr(swapping, "SWAPPED_SHARE", 1.0)
    donor = example_of("le toit de Léa", "le toit de Léa")
    host = example_of("le mur tient et le reste non", "le mur")
    host.worked[3:] = [False] * 4
    swapped = swapping.swap_mentions(host, swapping.phrases_by_first_word([donor]), Random(0))
    assert swapped.worked == [True] * 5 + [False] * 4
    donor.worked[-1] = False
    assert swapping.phrases_by_first_word([donor]) == {}


@pytest.mark.long
def test_retraining_starts_from_the_nearest_conventions_and_says_so(
    maillon, shipped, tmp_path, epochs
):
    epochs(1)
    glozz_io.write(campaign(2), tmp_path / "written")
    spoken = shipped.annotate(DIALOGUE)
    spoken.mentions = list(map(confirmed, spoken.mentions))
    glozz_io.write(spoken, tmp_path / "spoken")
    for folder, name in (("written", "characters"), ("spoken", "ancor")):
        code, _, err = maillon("retrain", folder, "-o", f"{folder}-model", "--force")
        assert code == 0 and f"Starting from {name}" in err
        provenance = model.load(tmp_path / f"{folder}-model").provenance
        assert provenance["base_sha256"] == model.load(name).sha256
    told = model.retrain(campaign(1), tmp_path / "told", model="ancor", force=True, quiet=True)
    assert told.start == "ancor"


def test_the_nearest_model_is_kept_as_it_is_if_tuning_harms_it(tmp_path, monkeypatch):
    monkeypatch.setattr(
        "model.retraining.tuning.tune", lambda *_, **__: storage.load(storage.SHIPPED)[0]
    )
    run = TuningRun(other_starts=(FOLDERS["democrat"],))
    result = retrain_model(campaign(8), tmp_path / "m", storage.SHIPPED, run)
    assert result.improved and result.after == result.start_scores != result.before
    assert (
        model.load(tmp_path / "m").annotate(DIALOGUE).chains
        == model.load("democrat").annotate(DIALOGUE).chains
    )
