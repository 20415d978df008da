"""Finding a cast in made-up texts."""

import pytest

from glozz_io.cast.proposal import propose_cast
from glozz_io.cast.rows import Cast, numbered
from glozz_io.text.segmentation import segmented


def story(*wordings, times=3):
    return " ".join(f"Le lendemain, {words} sortit." for words in wordings for _ in range(times))


def characters(*texts, declared=None):
    documents = [segmented(f"chapter-{n}", text) for n, text in enumerate(texts)]
    groups = {}
    for row in propose_cast(documents, declared and numbered(declared)):
        groups.setdefault(row.character, set()).add(row.wording)
    return groups


def grouped(*texts):
    return sorted(sorted(group) for name, group in characters(*texts).items() if name)


@pytest.mark.parametrize(
    "forms",
    [
        ["Odette", "Odette Vasseur", "Mme Vasseur"],
        ["M. Kerbrat", "Kerbrat", "le père Kerbrat"],
        ["la baronne de Lussac", "madame de Lussac"],
    ],
)
def test_the_forms_of_a_name_are_one_character(forms):
    assert grouped(story(*forms)) == [sorted(forms)]


@pytest.mark.parametrize(
    "names",
    [["M. Roche", "Mlle Roche", "Mme Roche"], ["Jean Valette", "Pierre Valette"], ["Luc", "Rose"]],
)
def test_other_names_are_other_characters(names):
    assert grouped(story(*names)) == [[name] for name in names]


def test_a_bare_surname_is_the_mans_and_nobodys_if_there_are_two():
    assert grouped(story("M. Roche", "Mme Roche", "Roche")) == [
        ["M. Roche", "Roche"],
        ["Mme Roche"],
    ]
    assert characters(story("Jean Valette", "Pierre Valette", "Valette"))[""] == {"Valette"}


def test_names_that_keep_sharing_a_sentence_are_two_people():
    text = story("Jeanne", "Jeanne Roche") + " Alors Mme Roche gronda Jeanne." * 3
    assert grouped(text) == [["Jeanne", "Jeanne Roche"], ["Mme Roche"]]


def test_a_rare_full_name_does_not_make_a_daughter_her_mother():
    text = story("Lise") + story("Mme Roy", times=12) + story("Lise Roy", times=1)
    assert grouped(text) == [["Lise", "Lise Roy"], ["Mme Roy"]]


def test_two_names_that_stand_side_by_side_once_stay_two():
    text = story("Kerbrat", "Vasseur") + " On parla à Kerbrat de Vasseur."
    assert grouped(text) == [["Kerbrat"], ["Vasseur"]]


def test_places_families_rare_names_and_openings_are_no_characters():
    text = "Oui, monsieur. Cependant il vit à Brest, chez les Kerbrat, près de Brest. " * 4 + story(
        "Luc", times=2
    )
    assert characters(text) == {}


def test_a_town_is_not_its_duke_and_a_particle_is_no_article():
    text = story("le duc de Guise", "du Perron") + " Il écrit à du Perron." + " On va à Guise." * 3
    assert grouped(text) == [["du Perron"], ["le duc de Guise"]]


def test_a_first_name_that_only_begins_sentences_is_found():
    assert grouped("Marie dort. Marie lit. Marie sort.") == [["Marie"]]


def test_a_frequent_rank_is_listed_for_a_person_to_fill_in():
    assert characters(story("la comtesse") + " Fin.") == {"": {"la comtesse"}}


def test_chapters_share_their_counts_and_their_names():
    assert grouped(story("Odette", times=2), story("Odette", times=1)) == [["Odette"]]
    assert grouped(story("Jean"), story("Jean Valette")) == [["Jean", "Jean Valette"]]


def test_declared_rows_stand_and_draw_the_other_forms_of_a_name():
    text = story("Odette", "Odette Vasseur", "Luc", "Kerbrat")
    found = characters(text, declared=[("Odette", "La veuve"), ("Kerbrat", "")])
    assert found == {"La veuve": {"Odette", "Odette Vasseur"}, "Luc": {"Luc"}, "": {"Kerbrat"}}


@pytest.mark.parametrize(
    ("words", "character"),
    [
        ("madame  ROY", "Anne"),
        ("de Mme Roy", "Anne"),
        ("Anne", "Anne"),
        ("Au capitaine", "Pierre"),
        ("pierre", None),
        ("Mlle Roy", None),
    ],
)
def test_a_wording_is_found_however_it_is_written(words, character):
    row = Cast(numbered([("Mme Roy", "Anne"), ("le capitaine", "Pierre")])).row_of(words)
    assert (row and row.character) == character
