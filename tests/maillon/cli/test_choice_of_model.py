"""The right reading, unasked."""

import json
import re
import textwrap
import zipfile

import pytest
from inception import ask, make_cas, predict_request
from samples import DIALOGUE, marked_words, span_of

import glozz_io
import recommender
from glozz_io import Document
from glozz_io.text.segmentation import utterances_of
from model.choice import choose_model

PARAGRAPH = (
    "Le meunier attendait depuis le matin devant le pont quand une vieille "
    "voisine lui apporta sa lettre. Il la lut deux fois, rangea ses lunettes et reprit le chemin "
    "du moulin sans rien dire à personne."
)
BOOK = (
    "The Project Gutenberg eBook of Le Moulin\n\nTitle: Le Moulin\n\n"
    "*** START OF THE PROJECT GUTENBERG EBOOK LE MOULIN ***\n\n"
    f"{textwrap.fill(PARAGRAPH, 70)}\n\n"
    "*** END OF THE PROJECT GUTENBERG EBOOK LE MOULIN ***\n\nYou may copy it under its license."
)
ACROSS_LINES, POSSESSIVE = span_of(BOOK, "une vieille\nvoisine"), span_of(BOOK, "sa")


def assert_read_as_prose(spans):
    assert {ACROSS_LINES, POSSESSIVE} <= set(spans)
    assert min(spans)[0] == BOOK.index("Le meunier")
    assert max(spans)[1] < BOOK.index("*** END")


@pytest.fixture
def default_client():
    return recommender.create_app(learning=False).test_client()


def test_annotate_gives_each_document_its_model_and_says_so(maillon, tmp_path):
    (tmp_path / "book.txt").write_text(BOOK, "utf-8")
    (tmp_path / "talk.txt").write_text(DIALOGUE, "utf-8")
    said = maillon("annotate", "book.txt", "talk.txt", "-o", "out")[2]
    assert "Model: democrat for 1 document, ancor for 1 document." in said
    book, talk = glozz_io.read(tmp_path / "out")
    assert (book.model, talk.model, book.text) == ("democrat", "ancor", BOOK)
    assert_read_as_prose([mention.spans[0] for mention in book.mentions])


def test_predict_and_the_page_read_a_book_alike(default_client):
    found = ask(default_client, predict_request(make_cas(BOOK)))
    assert_read_as_prose([(suggestion.begin, suggestion.end) for suggestion in found])
    page = default_client.post("/try", data={"text": BOOK}).text
    assert "Predicted by the model democrat" in page
    assert "une vieille\nvoisine" in marked_words(page)


def test_a_project_carries_its_model_to_a_default_server(maillon, tmp_path, default_client):
    (tmp_path / "book.txt").write_text(BOOK, "utf-8")

    def suggested(*options):
        maillon("project", "book.txt", "-o", "mon thé.zip", *options)
        settings = zipfile.ZipFile(tmp_path / "mon thé.zip").read("exportedproject.json").decode()
        route = re.search(r"5050/(project/\w+/mon%20th%C3%A9/[\w-]+/chains)", settings)[1]
        return {
            (s.begin, s.end) for s in ask(default_client, predict_request(make_cas(BOOK)), route)
        }

    assert POSSESSIVE in suggested()
    assert POSSESSIVE not in suggested("--model", "ancor")


@pytest.mark.parametrize(
    ("annotated", "expected"),
    [
        ("{a Léa} prend {b son sac}. {a Elle} met {c sa veste}.", "ancor"),
        ("euh {a Léa} prend {b {a son} sac} hein et {c {a sa} veste}", "democrat"),
    ],
)
def test_annotations_choose_before_the_kind_of_text(maillon, tmp_path, annotated, expected):
    (tmp_path / "t.sacr").write_text(annotated, "utf-8")
    assert json.loads(maillon("evaluate", "t.sacr", "--json")[1])["models"] == {expected: 1}
    assert f"Model: {expected}" in maillon("check", "t.sacr", "--chains")[2]


@pytest.mark.parametrize(
    "text",
    [
        DIALOGUE,
        "Le vent se lève encor sur la plaine endormie,\n"
        "Et la lune au couchant, notre fidèle amie,\n"
        "Descend sans un soupir vers le toit du hameau.",
        "Le chat dort depuis ce matin sur le grand tapis rouge.\n"
        "Le chien aboie depuis une heure devant la porte close.\nIl pleut.",
    ],
    ids=["turns", "verse", "sentences"],
)
def test_lines_that_a_writer_meant_stay_apart(text):
    assert len(utterances_of(text)) == 3


def test_a_wrapped_turn_is_joined_and_a_short_one_is_not():
    turns = [PARAGRAPH, "— Et alors ?", "Bien.", PARAGRAPH]
    text = "\n".join(textwrap.fill(turn, 70) for turn in turns)
    found = [" ".join(text[u.start : u.end].split()) for u in utterances_of(text)]
    assert found == turns
    assert len(utterances_of(text, unwrap=False)) == text.count("\n") + 1


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("ancor-tei/dev", "ancor"),
        ("samples/speech", "ancor"),
        ("democrat-txm/dev", "democrat"),
    ],
)
def test_every_real_document_gets_its_model(corpora, folder, expected):
    for document in glozz_io.read(corpora / folder, on_diagnostic=lambda _: None):
        raw = Document("", document.text)
        assert [choose_model([document]), choose_model([raw])] == [expected] * 2, document.id


def test_a_story_gets_characters_only_when_its_annotations_give_kinds(corpora):
    for document in glozz_io.read(corpora / "litbank", on_diagnostic=lambda _: None):
        assert choose_model([document]) == "characters"
        assert choose_model([Document("", document.text)]) == "democrat"
