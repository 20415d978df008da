from itertools import groupby
from random import Random

import pytest
from samples import span_of

from glozz_io import Document, Mention
from glozz_io.document import set_chains
from model.inputs import pair_features
from model.inputs.view import View
from model.presets.default.retyping import retype
from model.training.examples import Example


def grouped(view, ranks):
    pairs = groupby(zip(ranks, view.words, strict=True), key=lambda pair: pair[0])
    return [(rank, " ".join(word for _, word in group)) for rank, group in pairs]


def test_a_paragraph_has_sentences_and_a_title_ends_none():
    view = View.of(Document("t", "M. Roux entra. Qui est là ? dit J. Roux. Rien.\nil sortit"))
    assert [words for _, words in grouped(view, view.sentences)] == [
        "M . Roux entra .",
        "Qui est là ? dit J . Roux .",
        "Rien .",
        "il sortit",
    ]


@pytest.mark.parametrize("marks", ["«»", "“”", '""'])
def test_quotations_are_counted_whatever_their_marks(marks):
    text = "Il dit : {0} Je pars. {1} Je ris. {0} Va ! {1}".format(*marks)
    view = View.of(Document("t", text))
    assert [rank for rank, _ in grouped(view, view.speeches)] == [0, 1, 0, 2, 0]
    assert [rank for rank, word in zip(view.speeches, view.words, strict=True) if word == "Je"] == [
        1,
        0,
    ]


def test_a_dash_opens_a_turn_that_its_paragraph_ends():
    text = "Elle entra. Il rit.\n\n— Toi ? Déjà ?\n\n— Oui. Moi.\n\nJe partis — sans bruit. Fin."
    view = View.of(Document("t", text))
    assert grouped(view, view.speeches)[1:] == [
        (1, "— Toi ? Déjà ?"),
        (2, "— Oui . Moi ."),
        (0, "Je partis — sans bruit . Fin ."),
    ]


def test_a_quotation_that_is_never_closed_does_not_take_the_whole_book():
    view = View.of(Document("t", "« Viens. " + "Il pleut encore. " * 500))
    assert (view.speeches[1], view.speeches[-1]) == (1, 0)


def test_a_hyphen_that_was_marked_with_its_pronoun_does_not_bring_in_the_verb():
    text = "Viens, dit-elle."
    view = View.of(Document("t", text))
    first, last = view.word_span([span_of(text, "-elle")])
    assert view.words[first : last + 1] == ["elle"]


def test_cues_tell_a_shared_name_from_another_name():
    text = "Anne Roux vit madame Roux et madame Blanc"
    view = View.of(Document("t", text))
    spans = [
        view.word_span([span_of(text, x)]) for x in ("Anne Roux", "madame Roux", "madame Blanc")
    ]
    rows = pair_features.describe(view, spans)
    same_name, other_name = pair_features.cues(rows[1:], rows[:-1])[6:8]
    assert (same_name.tolist(), other_name.tolist()) == ([True, False], [False, True])


def test_retyped_prose_has_paragraphs_and_keeps_its_mentions():
    text = "Anne dort .\nSon chat part .\n" * 20
    document = Document("t", text, mentions=[Mention("m", [span_of(text, "Son chat")])])
    set_chains(document, [])
    example = Example.of(document)
    variants = [retype(example, Random(seed)) for seed in range(12)]
    assert all((v.view.words, v.targets) == (example.view.words, example.targets) for v in variants)
    lines = [len(variant.view.utterance_ranges()) for variant in variants]
    assert max(lines) == 40 and min(lines) < 10
