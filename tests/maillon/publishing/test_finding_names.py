import unicodedata

import pytest

from glozz_io import Document, FormatError, Mention
from glozz_io.document import Utterance, set_chains
from glozz_io.text.segmentation import segmented
from maillon.publishing.pseudonyms import pseudonymised
from maillon.publishing.search import Search

NAMES = {
    "Morand": "Vidal",
    "Emile": "Paul",
    "Irène": "Anne",
    "Pierre": "Luc",
    "Marie": "Lou",
    "Aimé": "Tom",
    "Odile Blanc": "Eva Noir",
    "Jean Le Goff": "Ugo",
    "06 12 34 56 78": "TEL",
}


def published(document, names):
    search = Search(names, [document])
    result = pseudonymised(document, search)
    search.refuse_doubts()
    search.refuse_leftovers("d", result)
    return result


def said(words, names=NAMES):
    """In a text that gives names their capitals."""
    text = f"à Brest {words}"
    document = Document("d", text, [Utterance(0, len(text))])
    return published(document, names).text.removeprefix("à Brest ")


@pytest.mark.parametrize(
    "spelling",
    [
        *"Mo::rand Mo:rand Moran(d) (Mo)rand Mo{rire}rand Mo[rire]rand Mo(.)rand".split(),
        *"Mo(h)rand Moraaand Mo-rand Mo\u00adrand Mo\u200brand Mo<rand> Môrand".split(),
        *("Mo-\nrand", "Mo-\r\n  rand", "Mo- rand"),
    ],
)
def test_marks_inside_a_name_go_with_it(spelling):
    assert said(f"voilà {spelling} qui vient") == "voilà Vidal qui vient"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("les Morands", "les Vidals"),
        ("Émile, ÉMILE, Irene", "Paul, PAUL, Anne"),
        (unicodedata.normalize("NFD", "Irène dort"), "Anne dort"),
        ("chez madame morand", "chez madame vidal"),
        ("d'Emile {Morand rit} Rose-Marie Morand::", "de Paul {Vidal rit} Rose-Lou Vidal::"),
        ("irene.morand45@exemple.fr", "anne.vidal45@exemple.fr"),
        ("https://exemple.fr/~morand @morand", "https://exemple.fr/~vidal @vidal"),
        ("Odile. Blanc part", "Eva. Noir part"),
        ("Odile {rire} Blanc", "Eva {rire} Noir"),
        ("Jean Le\nGoff", "Ugo"),
        (
            "0612345678, 06.12.34.56.78, +33 6 12 34 56 78, +33 (0)6 12 34 56 78",
            "TEL, TEL, TEL, TEL",
        ),
        ("Marie est là, Morand s'en va", "Lou est là, Vidal s'en va"),
    ],
)
def test_what_is_surely_the_name_is_replaced(before, after):
    assert said(before) == after


@pytest.mark.parametrize(
    "words",
    ["une pierre", "il aime son mari, marié", "du blanc", "Marion et Pierrette", "06 12 ans"],
)
def test_ordinary_words_are_left(words):
    assert said(words) == words


@pytest.mark.parametrize(
    ("words", "spelling"),
    [
        ("chez morand", "morand"),
        ("les morands", "morands"),
        ("avec irene", "irene"),
        ("de pierre", "pierre"),
        ("vu Morant", "Morant"),
        ("vu Mor- euh", "Mor"),
        ("vu Mo rand", "Mo rand"),
        ("ça s'écrit m o r a n d", "m o r a n d"),
        ("vu Odile", "Odile"),
        ("ça s'écrit M-O-R-A-N-D", "M-O-R-A-N-D"),
        ("I-R-E-N-E et lui", "I-R-E-N-E"),
        ("la morand", "morand"),
        ("je morand", "morand"),
        ("une odile", "odile"),
        ("chez blanc", "blanc"),
        ("vu madame blanc", "blanc"),
        ("jmorand@exemple.fr", "jmorand"),
    ],
)
def test_what_may_be_the_name_stops_until_a_row_settles_it(words, spelling):
    with pytest.raises(
        FormatError, match=f'"{spelling}" may be .*:\n  d, line 1: .*« {spelling} »'
    ):
        said(words)
    assert said(words, NAMES | {spelling: spelling}) == words
    assert said(words, NAMES | {spelling: "X"}) == words.replace(spelling, "X")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("le fils d'Emile et d’ Emile", "le fils de Paul et de Paul"),
        ("le fils de Zoé, parce que Zoé rit", "le fils d'Yvonne, parce qu'Yvonne rit"),
        ("lorsqu'Emile part. D'Emile", "lorsque Paul part. De Paul"),
        ("de Irène, d'Irène, aide Zoé", "de Anne, d'Anne, aide Yvonne"),
    ],
)
def test_the_word_before_fits_the_new_name(before, after):
    assert said(before, NAMES | {"Zoé": "Yvonne"}) == after


def test_an_elision_keeps_tokens_and_mentions_whole():
    document = segmented("d", "Emile : la fille d'Emile et de Zoé")
    document.mentions = [
        Mention("a", [(8, 24)]),
        Mention("b", [(19, 24)]),
        Mention("c", [(31, 34)]),
    ]
    result = published(document, {"Emile": "Paul", "Zoé": "Ida"})
    assert list(map(result.text_of, result.mentions)) == ["la fille de Paul", "Paul", "Ida"]
    words = [result.text[start:end] for start, end in result.tokens]
    assert words[-7:] == "la fille de Paul et d' Ida".split()


def test_a_speaker_who_is_named_in_lower_case_is_no_ordinary_word():
    document = segmented("d", "EVA : oui\nLUC : bonjour eva\nEVA : non\nLUC : ah")
    with pytest.raises(FormatError, match='"eva" may be EVA'):
        published(document, {"EVA": "L1"})


def test_a_word_can_be_the_name_in_one_place_only():
    names = NAMES | {"pierre": "pierre", "chez pierre": "chez Luc"}
    assert (
        said("un mur de pierre chez pierre et Pierre", names) == "un mur de pierre chez Luc et Luc"
    )


def test_without_capitals_in_the_text_no_word_is_surely_ordinary():
    with pytest.raises(FormatError, match="2 places"):
        published(segmented("d", "c'est la morand et puis blanc"), NAMES)


def test_a_code_changes_only_as_a_speaker():
    turns = "{} : il a fait la mer par là\n{} : Et la MER et toi\n{} : Par ici\n{} : A demain\n"
    names = {"A": "L1", "ET": "L2", "PAR": "L3", "MER": "L4"}
    result = published(segmented("par_MER", turns.format(*names) * 2), names)
    assert result.text == turns.format(*names.values()) * 2
    assert [turn.speaker for turn in result.utterances] == [*names.values()] * 2
    assert result.id == "par_L4"


def test_a_role_or_a_number_changes_only_as_a_speaker():
    text = "à Brest je suis cliente depuis 12 ans"
    turns = [Utterance(0, 23, "cliente"), Utterance(24, len(text), "12")]
    result = published(Document("d", text, turns), {"cliente": "L1", "12": "L2"})
    assert result.text == text
    assert [turn.speaker for turn in result.utterances] == ["L1", "L2"]


def test_a_speaker_in_capitals_may_be_a_first_name():
    document = segmented("d", "EVA : oui\nMARIE : tu connais Marie et Eva\nEVA : non\nMARIE : ah")
    with pytest.raises(FormatError, match=r'1 place .*\n"Eva" may be EVA'):
        published(document, {"EVA": "L1", "MARIE": "L2"})


def test_a_name_cut_between_two_utterances_joins_them():
    document = Document("d", "chez Mo-\nrand hier", [Utterance(0, 8), Utterance(9, 18)])
    document.mentions = [Mention("m", [(5, 13)])]
    result = published(document, NAMES)
    assert result.text == "chez Vidal hier"
    assert result.utterances == [Utterance(0, 15)]
    assert result.text_of(result.mentions[0]) == "Vidal"


def test_labels_lose_their_names_and_stay_distinct():
    document = segmented("pierre-2", "à Brest une pierre lui elle eux")
    labels = {(8, 18): "pierre", (19, 22): "Pierre", (23, 27): "Luc", (28, 31): "fils_de_blanc"}
    document.mentions = [Mention(f"m{span[0]}", [span], entity=x) for span, x in labels.items()]
    set_chains(document, [])
    result = published(document, NAMES | {"pierre": "pierre"})
    assert [m.entity for m in result.mentions] == ["pierre", "Luc_", "Luc", "fils_de_noir"]
    assert result.id == "luc-2"
