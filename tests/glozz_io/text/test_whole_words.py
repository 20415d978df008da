import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import spans_by_chain, through

import glozz_io
from glozz_io import Coverage, Document, Mention
from glozz_io.document import set_chains
from glozz_io.text.genre import is_speech
from glozz_io.text.passages import passages_of
from glozz_io.text.segmentation import segmented
from glozz_io.text.tokeniser import tokenise
from model.inputs.view import View


def tokens(text):
    return [text[start:end] for start, end in segmented("t", text).tokens]


def seen(text):
    view = View.of(segmented("t", text))
    return [" ".join(view.words[n] for n in words) for words in view.utterance_ranges()]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("voisin·e·s", "voisins"),
        ("voisin•es", "voisins"),
        ("voisin[e]s", "voisins"),
        ("voisin*e*s", "voisins"),
        ("voisin:e:s", "voisins"),
        ("voisin_e_s", "voisins"),
        ("voisin\u2011e\u2011s", "voisins"),
        ("le/la", "le"),
        ("citoyen.ne.s", "citoyens"),
        ("élu(e)", "élu"),
        ("élu(e)(s)", "élus"),
        ("ami-e-s", "amis"),
        ("acteur/trice", "acteur"),
        ("DIRECTEUR·RICE·S", "DIRECTEURS"),
        ("nombreux·ses", "nombreux"),
        ("e\u0301lu\u00b7e", "élu"),
        ("employe\u0301.e", "employé"),
        ("il·elle", "il"),
    ],
)
def test_an_inclusive_word_is_one_token_and_is_read_in_the_masculine(written, read):
    text = f"Voici {written}, là."
    assert tokens(text) == ["Voici", written, ",", "là", "."]
    assert seen(text) == [f"Voici {read} , là ."]
    assert View.of(Document("t", text)).ends[1] == text.index(",")


@pytest.mark.parametrize("text", ["fini.le soir", "fini.Elle", "Paris•Lyon", "prends-le", "il(s)"])
def test_other_signs_still_part_words(text):
    assert segmented("t", text).tokens == tokenise(text)


def test_inclusive_prose_is_no_speech():
    assert not is_speech(segmented("t", "Un·e élu·e parle. Un·e voisin·e note, et un·e ami·e rit."))


SCAN = """12 LE MOULIN NOIR

Quand le meunier revint de la ville, aujour-
d'hui même, il trouva sa fem¬
  me et son grand-
père devant la porte. « Où est Ju-
lien ? » Au pré, avec les bêtes, dit-
elle, et avec notre vieux che-

LE MOULIN NOIR 13

val de Saint-
Malo. Il se tut.
Le lendemain, il alla voir son ami
14
de toujours, qui dormait dans la grange.
"""


def test_a_scan_is_read_as_its_sentences():
    assert seen(SCAN) == [
        "Quand le meunier revint de la ville , aujourd'hui même , il trouva sa femme et son "
        'grand-père devant la porte . " Où est Julien ? " Au pré , avec les bêtes , dit- elle , '
        "et avec notre vieux cheval de Saint-Malo . Il se tut .",
        "Le lendemain , il alla voir son ami de toujours , qui dormait dans la grange .",
    ]
    assert {"fem¬\n  me", "Ju-\nlien"} <= set(tokens(SCAN))


@pytest.mark.parametrize(
    "page", ["— 47 —", "- 47 -", "47", "[47]", "Page 47", "xii", "47 / 90", "\f48 LES FOINS"]
)
def test_a_page_number_is_nobodys_words(page):
    text = f"Il pleuvait. On fit entrer le petit\n\n{page}\n\nberger, qui tremblait."
    assert seen(text) == ["Il pleuvait . On fit entrer le petit berger , qui tremblait ."]


@pytest.mark.parametrize(
    "text",
    [
        "Il partit pour de bon, cette fois.\n\n2\n\nElle resta.",
        "vous avez quel âge maintenant dites-moi\n47\nah je vou-\nvoulais savoir",
        "Léa : Alors là, je crois que je vou-\nTom : lais quoi ?\nLéa : Rien.",
    ],
)
def test_chapters_replies_and_false_starts_stay(text):
    document = segmented("t", text)
    assert len(document.utterances) == len(list(filter(None, text.split("\n"))))
    assert document.tokens == [
        t for u in document.utterances for t in tokenise(text, u.start, u.end)
    ]


def test_no_passage_ends_inside_a_cut_word():
    text = "Oui, " * 8 + "le gros chat voit la ju-\nment " * 30 + "grise."
    ends = [lines[-1].end for lines in passages_of(segmented("t", text))]
    assert len(ends) > 2 and "-" not in {text[end - 1] for end in ends}


PIECES = ["ju", "Ment", "-", "¬", "\n", "\n\n", " ", ". ", "·e", "(e)", "l'", "— 4 —", "12", "\r"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_tokens_lie_apart_and_inside_utterances(text):
    document = segmented("t", f"Oui, {text}")
    edges = [edge for token in document.tokens for edge in token]
    assert edges == sorted(edges)
    for start, end in document.tokens:
        assert any(u.start <= start < end <= u.end for u in document.utterances)
    assert all(View.of(document).words)


def annotated(document, *spans):
    document.mentions = [Mention(f"m{n}", [span], "N") for n, span in enumerate(spans)]
    set_chains(document, [[mention.id for mention in document.mentions]])
    document.annotated = Coverage()
    return document


@pytest.mark.parametrize("format", ["json", "glozz", "xmi", "tei-p5"])
def test_work_on_the_pieces_of_a_word_stays_as_it_was_stored(tmp_path, format):
    text = "Chaque élu.e voit sa ju-\nment, ici."
    earlier = segmented("t", text)
    earlier.tokens = tokenise(text)
    annotated(earlier, (0, 10), (18, 23))
    assert spans_by_chain(through(earlier, tmp_path, format)) == spans_by_chain(earlier)


@pytest.mark.parametrize("format", ["conll", "conllu", "cofr", "tei", "txm", "eaf"])
def test_a_cut_word_is_one_word_in_a_format_of_words(tmp_path, format):
    document = annotated(segmented("t", "Il vend, ce soir, sa ju-\nment."), (0, 2), (18, 29))
    again = through(document, tmp_path, format)
    assert "".join(again.text_of(again.mentions[1]).split()) == "saju-ment"


def test_masking_a_cut_name_drops_its_label(tmp_path):
    document = annotated(segmented("t", "Voici, enfin, Ju-\nlien."), (14, 22))
    document.mentions[0].entity = "Julien"
    masked = through(document, tmp_path, "json")
    masked.text = masked.text.replace("Ju-\nlien", "XXXXXXXX")
    glozz_io.write(masked, tmp_path / "masked.json")
    assert "Julien" not in (tmp_path / "masked.json").read_text("utf-8")
