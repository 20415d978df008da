import re

import pytest
from novel import CAST, chapters, marked, table

import glozz_io
from glozz_io.cast.rows import numbered
from glozz_io.files.registry import WRITABLE

NAMES = "Odile;Anne\nVarin;Roche\nGaspard;Luc\n"


@pytest.fixture
def publish(maillon, tmp_path):
    def run(documents, names, *options):
        glozz_io.write(documents, tmp_path / "novel")
        (tmp_path / "n.csv").write_text(f"name;replacement\n{names}", "utf-8")
        code, _, run.said = maillon("publish", "novel", "-o", "out", "--names", "n.csv", *options)
        return code

    return run


def published_cast(tmp_path):
    return {row["wording"]: row["character"] for row in table(tmp_path / "out/cast.csv")}


@pytest.mark.parametrize("format", WRITABLE)
def test_the_cast_is_published_with_its_names_replaced(publish, tmp_path, format):
    assert publish(chapters(names={"o": "Odile Varin"}), NAMES, "--to", format) == 0
    assert published_cast(tmp_path) == {
        "Anne": "Anne Roche",
        "Mme Roche": "Anne Roche",
        "Luc": "Luc",
        "le meunier": "Luc",
        "Firmin": "Firmin",
    }
    assert "cast.csv" in (tmp_path / "out/SHA256SUMS").read_text("utf-8")
    for path in (tmp_path / "out").iterdir():
        assert not re.search("(?i)odile|varin|gaspard", path.read_text("utf-8")), path


def test_two_people_who_both_become_x_stay_two(publish, maillon, tmp_path):
    assert publish(chapters(), "Gaspard;X\nFirmin;X\n") == 0
    assert published_cast(tmp_path)["X"] == ""
    assert "warning" not in maillon("stats", "out", "-o", "tables", "--no-model")[2]
    counts = {r["character"]: r["mentions"] for r in table(tmp_path / "tables/characters.csv")}
    assert counts == {"Odile Varin": "7", "X (2)": "5", "X (3)": "3"}


def test_a_wording_follows_the_text_through_an_elision(publish, tmp_path):
    cast = numbered([("la fille d'Odile", "la fille d'Odile")])
    assert publish(marked("d", "Voici [f la fille d'Odile].", cast), "Odile;Chloé\n") == 0
    assert published_cast(tmp_path) == {"la fille de Chloé": "la fille de Chloé"}


def test_a_name_that_only_the_cast_holds_is_listed_and_searched_for(publish, maillon, tmp_path):
    documents = chapters([*CAST[:2], *numbered([("", "-"), ("le meunier", "Kerbrat")])[1:]])
    assert publish(documents, "Kerbrac;Roche\nKerbrad;Roche\n") == 1
    assert "the cast" in publish.said and not (tmp_path / "out").exists()
    maillon("names", "novel", "-o", "names.csv", "--no-model")
    assert {row["name"]: row["kind"] for row in table(tmp_path / "names.csv")}["Kerbrat"] == "cast"
