import json
import shutil
import unicodedata
from itertools import combinations

import pytest
from samples import DIALOGUE, chains_of, rich_document

import model
from glozz_io import Document, Mention
from glozz_io.document import crosses
from model import storage
from model.inference import annotation
from model.inference.settings import Settings
from model.inference.span_scores import BLOCK_WORDS
from model.scoring.key import scored_chains


def test_a_third_of_dev_is_doubtful_and_holds_most_of_the_errors(dev, remembering):
    total = doubts = wrong = caught = 0
    for gold in dev:
        found = remembering.annotate(gold)
        chain_of = {span: chain for chain in scored_chains(gold) for span in chain}
        mentions = {mention.id: mention for mention in found.mentions}
        for chain in ([mentions[name] for name in chain] for chain in found.chains):
            for earlier, mention in zip([None, *chain], chain, strict=False):
                true = chain_of.get(mention.spans[0], [None])
                is_right = earlier.spans[0] in true if earlier else true[0] == mention.spans[0]
                total, doubts = total + 1, doubts + mention.doubtful
                wrong, caught = wrong + (not is_right), caught + (mention.doubtful and not is_right)
    assert doubts / total <= 0.4 and caught / wrong >= 0.75


def test_a_dialogue_gets_its_chains(shipped):
    document = shipped.annotate(DIALOGUE)
    assert ["la gare", "elle", "la gare"] in chains_of(document)
    assert ["le musée", "le musée", "il"] in chains_of(document)
    assert {document.text_of(m): m.type for m in document.mentions}["elle"] == "PR"
    assert all(0 < mention.score <= 1 for mention in document.mentions)
    assert {relation.type for relation in document.relations} == {"ANAPHORE", "DIRECTE"}


def test_only_a_noun_is_new(shipped):
    document = shipped.annotate("je cherche la gare")
    assert [mention.features["NEW"] for mention in document.mentions] == ["NO", "YES"]


def test_expletives_stay_out_of_chains_and_mentions_nest(shipped):
    document = shipped.annotate("il faut demander le plan du musée")
    assert [document.text_of(m) for m in document.mentions if not m.referring] == ["il"]
    assert chains_of(document) == [["le plan du musée"], ["du musée"]]


def test_written_french_and_its_typography(shipped):
    text = "L'hôtesse a un plan. Elle le donne à l'étudiant, qui part."
    fancy = unicodedata.normalize("NFD", text).replace("'", "’").replace(" ", "\u00a0")
    plain, typeset = shipped.annotate(text), shipped.annotate(fancy)
    assert ["L'hôtesse", "Elle"] in chains_of(plain)
    assert (plain.chains, typeset.text) == (typeset.chains, fancy)


def test_kept_mentions_stay_as_they_are(shipped):
    original = rich_document()
    original.mentions.append(Mention("blank", [(7, 8)]))
    document = shipped.annotate(original, keep_mentions=True)
    pair_inputs = [
        {m.id: (m.spans, m.type, m.referring, m.features) for m in d.mentions}
        for d in (original, document)
    ]
    assert pair_inputs[0] == pair_inputs[1]
    assert sorted(name for chain in document.chains for name in chain) == sorted(
        pair_inputs[0].keys() - {"a_4"}
    )
    assert original.chains == rich_document().chains


@pytest.mark.parametrize("text", ["", " \n", "?", "😀", "#"])
def test_a_text_without_words_has_no_mentions(shipped, text):
    assert shipped.annotate(Document("t", text)).mentions == []


def test_a_long_text_reports_its_progress_and_gets_the_same_result(shipped):
    document = Document("t", "\n".join([DIALOGUE] * 16))
    expected, shares = shipped.annotate(document), []
    progress = annotation.Progress(shares.append, BLOCK_WORDS)
    assert annotation.annotate(shipped.predictor, document, Settings(), progress) == expected
    words = len(expected.tokens)
    assert shares == [done / words for done in range(BLOCK_WORDS, words, BLOCK_WORDS)] != []


def test_the_shipped_model_reaches_its_figures(remembering, dev):
    result = model.evaluate(dev, remembering)
    assert result.mentions.f1 >= 0.922
    assert result.gold_mentions.conll >= 0.868
    assert result.end_to_end.conll >= 0.798
    spans = [mention.spans[0] for mention in remembering.annotate(dev[0]).mentions]
    assert not any(crosses(a, b) for a, b in combinations(spans, 2))


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        (storage.WEIGHTS, lambda data: data[:1000], "weights.safetensors: damaged"),
        (storage.WEIGHTS, None, "weights.safetensors: No such file"),
        (storage.TRUNK, lambda data: data[:1000], "trunk.safetensors: damaged"),
        (storage.MANIFEST, lambda data: data[:50], "not a model's manifest"),
        (storage.MANIFEST, lambda data: data.replace(b"model/2", b"model/9"), "Upgrade Maillon"),
        (
            storage.MANIFEST,
            lambda data: json.dumps(json.loads(data) | {"labels": []}).encode(),
            "does not describe",
        ),
    ],
)
def test_a_broken_model_folder_says_what_is_wrong(tmp_path, name, change, message):
    path = shutil.copytree(storage.SHIPPED, tmp_path / "m") / name
    if change:
        path.write_bytes(change(path.read_bytes()))
    else:
        path.unlink()
    with pytest.raises(model.ModelError, match=message):
        model.load(tmp_path / "m")
