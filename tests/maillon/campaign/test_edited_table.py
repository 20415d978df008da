"""`convert --apply` applies or reports every edit."""

import csv
import io
from dataclasses import replace

import pytest
from samples import chains_of, rich_document

import glozz_io

DATE = "2021-03-04"


@pytest.fixture
def rows(maillon, tmp_path):
    document = replace(rich_document(), id=DATE)
    document.mentions[1].features["CONTENT"] = "sujet"
    glozz_io.write(document, tmp_path / "d.json")
    maillon("convert", "d.json", "-o", "d.csv")
    text = (tmp_path / "d.csv").read_text("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text), delimiter=";"))


def as_text(rows):
    writer = csv.DictWriter(text := io.StringIO(), rows[0], delimiter=";")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


@pytest.fixture
def apply(maillon, tmp_path):
    def run(table, *options):
        (tmp_path / "e.csv").write_text(table, "utf-8", newline="")
        code, _, said = maillon("convert", "d.json", "--apply", "e.csv", "-o", "o.json", *options)
        written = tmp_path / "o.json"
        return code, said, glozz_io.read(written)[0] if written.exists() else None

    return run


def test_an_id_that_a_spreadsheet_would_rewrite_is_marked_as_text(rows, apply, tmp_path):
    assert rows[0]["document"] == f"'{DATE}"
    assert apply(as_text(rows)) == (0, "", glozz_io.read(tmp_path / "d.json")[0])


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda text: "", "has no row"),
        (lambda text: text.partition("\n")[0], "has no row"),
        (lambda text: text[:-30], "cut short"),
        (lambda text: "".join(text.splitlines(True)[:-1]), "cut short"),
        (lambda text: text.replace(f"'{DATE}", "04/03/2021"), 'no document is called "04/03/2021"'),
        (lambda text: text.replace(";a_2;", ";zz;"), 'has no mention "zz"'),
        (lambda text: text.replace("CONTENT=sujet", "sujet"), "is no feature"),
        (lambda text: text + text.splitlines()[2].replace(";F;", ";M;"), "is on line 3 too"),
    ],
)
def test_a_damaged_table_fails_and_writes_nothing(rows, apply, damage, cause):
    code, said, written = apply(damage(as_text(rows)))
    assert (code, written) == (1, None)
    assert cause in said


def test_headings_may_change_case_under_a_separator_line(rows, apply):
    rows[1]["entity"] = rows[0]["entity"]
    header, _, body = as_text(rows).partition("\n")
    code, _, written = apply(f"sep=;\r\n{header.upper()}\n{body}")
    assert (code, len(written.chains[0])) == (0, 4)


def test_other_features_added_columns_and_doubts_are_applied(rows, apply):
    rows = [row | {"Notes": ""} for row in rows]
    rows[1] |= {"other_features": "CAS=objet | X=1", "Notes": "à revoir", "doubtful": "1"}
    _, said, written = apply(as_text(rows))
    expected = {"GENRE": "F", "CAS": "objet", "X": "1", "Notes": "à revoir"}
    assert (written.mentions[1].features, written.mentions[1].doubtful) == (expected, True)
    assert "took the added columns as features: Notes" in said


def test_a_missing_row_and_an_edited_text_are_reported(rows, apply):
    rows[0]["text"] = "le lycée"
    table = as_text([rows[0], *rows[2:]])
    assert apply(table, "--strict")[0] == 1
    code, said, written = apply(table)
    assert (code, len(written.mentions)) == (0, 6)
    assert f'has no row for 1 mention of {DATE}, such as "a_2"' in said
    assert "e.csv:2: the column text follows from the document" in said


def test_the_column_delete_removes_a_mention(rows, apply):
    rows = [row | {"delete": "x" if row["id"] == "a_1" else ""} for row in rows]
    assert chains_of(apply(as_text(rows))[2]) == [["Léa"], ["elle", "elle"], ["son toit"]]


def test_the_table_is_an_input(rows, maillon):
    code, _, said = maillon("convert", "d.json", "--apply", "d.csv", "-o", "d.csv", "--overwrite")
    assert (code, "is an input" in said) == (1, True)
