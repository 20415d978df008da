import json
import re

import pytest
from novel import CAST, chapters, marked
from projects import Project, draw
from samples import through

import glozz_io
from glozz_io import FormatError
from glozz_io.cast.rows import numbered
from glozz_io.document import CastRow, without_annotations
from glozz_io.editing.draft import Draft
from glozz_io.files.casts import read_cast
from glozz_io.text.text_change import Replacement, TextChange

HOLDING = ["json", "glozz", "tei", "tei-p5", "txm", "conllu", "xmi", "eaf"]


@pytest.mark.parametrize("format", HOLDING)
@pytest.mark.parametrize("is_annotated", [True, False])
def test_a_cast_comes_back(format, is_annotated, tmp_path):
    document = chapters([*CAST, CastRow("Lorient", 'L\'a "b" <c> & d = e; #', 4)])[0]
    document = document if is_annotated else without_annotations(document)
    again = through(document, tmp_path, format)
    assert (again.cast, again.annotated) == (document.cast, document.annotated)
    again.cast = []
    assert through(again, tmp_path / "without", format).cast == []


@pytest.mark.parametrize("format", ["conll", "cofr"])
def test_other_formats_say_that_they_leave_it_out(format, tmp_path):
    assert glozz_io.write(chapters()[0], tmp_path, format)["rows of the cast"] == 4


@pytest.mark.parametrize("format", HOLDING)
def test_a_name_that_is_masked_in_the_text_does_not_come_back(format, tmp_path):
    text = "Hier [g Gaspard] vit [o Odile].\nAlors [m le meunier] rit."
    glozz_io.write(marked("d", text, CAST, {"m": "Gaspard"}), tmp_path / "in", format)
    for path in (tmp_path / "in").glob("d*.*"):
        content = path.read_text("utf-8")
        in_text = r"(?<=Hier )Gaspard|Gaspard(?=\s*</(w|tei:w|txm:form)>)|(?<=\t)Gaspard(?=\t)"
        path.write_text(re.sub(in_text, "Xxxxxxx", content), "utf-8")
    (masked,) = glozz_io.read(tmp_path / "in", on_diagnostic=lambda _: None)
    assert "Xxxxxxx" in masked.text
    assert masked.cast == CAST[:1]
    for target in {format, "json"}:
        glozz_io.write(masked, tmp_path / target, target)
        for path in (tmp_path / target).glob("d*.*"):
            assert "Gaspard" not in path.read_text("utf-8")


@pytest.mark.parametrize(
    ("cast", "message"),
    [
        ({"Odile": "Odile"}, r"Expected `array`.*\$\.cast"),
        ([{"character": "Odile"}], r"missing required field `wording`.*cast\[0\]"),
        ([{"wording": " "}], r"cast\[0\] has no wording"),
        ([{"wording": "Odile", "character": "?", "number": 1}], r'has "\?" for a character'),
        ([{"wording": "Odile", "character": "O"}], r'cast\[0\] has no "number"'),
        (
            [{"wording": "Odile", "character": "O", "number": 1}, {"wording": "ODILE"}],
            r'cast\[1\]: "ODILE" is nobody here, and "O" in cast\[0\]',
        ),
    ],
)
def test_a_malformed_cast_is_an_error(cast, message, read_file):
    with pytest.raises(FormatError, match=message):
        read_file({"d.json": json.dumps({"format": "maillon/1", "text": "Odile", "cast": cast})})


@pytest.mark.parametrize("names", [{}, {"v": "Varin"}])
def test_a_character_whose_name_is_nobodys_wording_makes_no_contradiction(names, tmp_path):
    cast = numbered([("Varin", ""), ("le notaire", "Varin")])
    document = marked("d", "Hier [v Varin] dormait.", cast, names)
    assert through(document, tmp_path, "json").cast == cast[: 1 + len(names)]


def test_a_change_of_the_text_drops_the_rows_that_it_outdates_and_can_be_undone():
    document = marked("d", "Hier [o Odile] vit [g Gaspard].", CAST)
    draft = Draft(document)
    draft.replace_text(TextChange([Replacement(5, 10, "Anne")]))
    edited = draft.finish()
    assert edited.document.cast == [CastRow("Gaspard", "Gaspard", 2)]
    assert edited.edit.inverted().apply(edited.document).cast == document.cast


def test_a_cast_comes_back_from_a_project_even_after_curation(read_file):
    document = without_annotations(chapters()[0])
    project = Project(document)
    versions = [project.open(document.id) for _ in range(2)]
    for cas in versions:
        draw(cas, (5, 10), "Odile Varin")
    for number, curated in enumerate([None, versions[1]]):
        export = project.export(document.id, {"anna": versions[0]}, curated)
        assert read_file({f"export{number}.zip": export}).cast == document.cast


def test_a_table_as_people_fill_it_in(tmp_path):
    path = tmp_path / "cast.csv"
    rows = "Odile;Mme Varin\nla veuve;madame Varin.\nle baron;?\nle comte;-\nle duc;NA\n"
    path.write_text(f"wording;character\n{rows}", "utf-8")
    nobody = [(words, "") for words in ("le baron", "le comte", "le duc")]
    assert read_cast(path) == numbered([("Odile", "Mme Varin"), ("la veuve", "Mme Varin"), *nobody])
    path.write_text(f"Firmin;Firmin\nwording;character\n{rows}", "utf-8")
    with pytest.raises(FormatError, match="csv:1: stands above the header"):
        read_cast(path)


def test_a_row_of_totals_is_no_wording(tmp_path):
    rows = "wording;character;count\nOdile;Odile;1 200\n"
    (path := tmp_path / "cast.csv").write_text(f"{rows}TOTAL;;1 200\n", "utf-8")
    assert read_cast(path) == numbered([("Odile", "Odile")])
    path.write_text(f"{rows}Total;Total;3\n", "utf-8")
    assert read_cast(path) == numbered([("Odile", "Odile"), ("Total", "Total")])
