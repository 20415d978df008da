from dataclasses import replace
from random import Random

import pytest
from samples import DIALOGUE, campaign, chains_of, span_of

import glozz_io
import model
from glozz_io import Coverage, Document, Mention
from glozz_io.document import set_chains
from model.presets.default import swapping
from model.retraining.held_out import fingerprint, split
from model.training.examples import Example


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
    again = model.retrain(
        campaign(3) + campaign(3, seed=1), tmp_path / "n", model=tmp_path / "m", force=True
    )
    assert again.saved and not set(again.held_out) & {"story0-0", "story0-1", "story0-2"} - set(
        out.replace(",", " ").split()
    )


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


def test_a_mention_layer_leaves_the_chains_working(tmp_path):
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
    "documents",
    [campaign(1), [replace(d, mentions=[], chains=[]) for d in campaign(5)]],
    ids=["one", "empty"],
)
def test_too_little_data_is_said_and_nothing_is_written(maillon, tmp_path, documents):
    glozz_io.write(documents, tmp_path / "corrected")
    code, _, err = maillon("retrain", "corrected", "-o", "m")
    assert (code, (tmp_path / "m").exists()) == (1, False)
    assert "too little data to judge" in err and "--force" in err


def test_a_text_counts_once_and_never_on_both_sides():
    documents = campaign(10)
    copies = [replace(d, id=f"copy-{d.id}", mentions=d.mentions[:8]) for d in documents]
    parts = split(copies + documents, seen={fingerprint(d) for d in documents[:7]})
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
