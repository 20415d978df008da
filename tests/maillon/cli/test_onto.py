"""`convert --onto`."""

from pathlib import Path

import pytest
from samples import campaign, chains_of, rich_document

import glozz_io


@pytest.mark.parametrize("format", ["json", "glozz", "tei", "xmi", "conllu", "eaf"])
def test_work_in_any_format_lands_on_the_corrected_text(maillon, format):
    document = rich_document()
    glozz_io.write(document, "work", format)
    before = chains_of(glozz_io.read("work", on_diagnostic=lambda _: None)[0])
    Path("fixed.txt").write_text("bon " + document.text.replace("pleut", "neige"), "utf-8")
    code, _, said = maillon("convert", "work", "--onto", "fixed.txt", "-o", "out")
    (after,) = glozz_io.read("out")
    assert (code, chains_of(after)) == (0, before)
    assert after.text.startswith("bon l'école")
    assert "0 could not be placed" in said


def test_it_lists_what_it_could_not_place(maillon):
    glozz_io.write(document := rich_document(), "work.json")
    Path("fixed.txt").write_text(document.text.replace(" sur son toit", ""), "utf-8")
    code, _, said = maillon("convert", "work.json", "--onto", "fixed.txt", "-o", "out.json")
    assert code == 0
    assert "could not place « son toit » (a_5)" in said
    assert "could not place the link ASSOC from « son toit » to « elle »" in said
    code, _, said = maillon(
        "convert", "work.json", "--onto", "fixed.txt", "-o", "s.json", "--strict"
    )
    assert (code, Path("s.json").exists()) == (1, False)


def test_texts_are_paired_by_their_words_and_the_others_stay(maillon):
    story, other = campaign(1)[0], rich_document()
    glozz_io.write([story, other], "work")
    Path("renamed.txt").write_text("Enfin " + story.text, "utf-8")
    code, _, said = maillon("convert", "work", "--onto", "renamed.txt", "-o", "out")
    texts = {document.id: document.text for document in glozz_io.read("out")}
    assert (code, texts) == (0, {story.id: "Enfin " + story.text, other.id: other.text})
    assert "école: --onto has no version of its text" in said


def test_it_refuses_another_text_and_never_writes_over_the_corrected_one(maillon):
    glozz_io.write(rich_document(), "work.json")
    glozz_io.write(campaign(1), "other.json")
    code, _, said = maillon("convert", "work.json", "--onto", "other.json", "-o", "out")
    assert (code, Path("out").exists()) == (1, False)
    assert "has no version of a text" in said
    glozz_io.write(rich_document(), "same.json")
    arguments = "convert", "work.json", "--onto", "same.json", "-o", "same.json", "--overwrite"
    assert maillon(*arguments)[0] == 1


@pytest.mark.parametrize("typed", ["pleuts", "pleu", "pleut très fort"])
def test_a_json_whose_text_has_shifted_is_a_defect_and_can_serve_as_the_text(maillon, typed):
    glozz_io.write(document := rich_document(), "work.json")
    edited = Path("work.json").read_text("utf-8").replace("pleut", typed)
    Path("edited.json").write_text(edited, "utf-8")
    assert maillon("check", "edited.json")[0] == 1
    assert maillon("convert", "work.json", "--onto", "edited.json", "-o", "out.json")[0] == 0
    (after,) = glozz_io.read("out.json")
    assert chains_of(after) == chains_of(document)
    assert [turn.speaker for turn in after.utterances] == ["spk1", "spk2"]
