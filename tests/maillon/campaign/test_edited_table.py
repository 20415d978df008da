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
    assert apply(as_text(rows)) == (
        0,
        "e.csv: changes nothing.\n",
        glozz_io.read(tmp_path / "d.json")[0],
    )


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


@pytest.fixture
def rows_of(maillon, tmp_path):
    def run(document):
        glozz_io.write(document, tmp_path / "d.json")
        maillon("convert", "d.json", "-o", "d.csv")
        text = (tmp_path / "d.csv").read_text("utf-8-sig")
        return list(csv.DictReader(io.StringIO(text), delimiter=";"))

    return run


@pytest.mark.parametrize("no", ["0", "FAUX", "non"])
def test_a_no_in_the_column_delete_keeps_a_mention(rows, apply, no):
    rows = [row | {"delete": "1" if row["id"] == "a_3" else no} for row in rows]
    _, said, written = apply(as_text(rows))
    assert [mention.id for mention in written.mentions] == ["a_1", "a_2", "a_4", "a_5", "a_6"]
    assert "removed 1 link" in said


@pytest.mark.parametrize("change", [{"entity": "la fille"}, {"features": {"GENRE": "M"}}])
def test_an_old_table_does_not_undo_later_work(rows_of, apply, tmp_path, change):
    document = rich_document()
    rows = rows_of(document)
    document.mentions[1] = replace(document.mentions[1], **change)
    glozz_io.write(document, tmp_path / "d.json")
    code, said, written = apply(as_text(rows))
    assert (code, written) == (1, None)
    assert '"a_2" of école has changed since this table was made' in said


def test_two_entities_of_one_name_keep_it_when_another_is_edited(rows_of, apply):
    document = rich_document()
    document.mentions[1].entity = document.mentions[4].entity = "Léa"
    rows = rows_of(document)
    rows[2]["entity"] = "autre"
    names = [entity.name for entity in apply(as_text(rows))[2].entities]
    assert names == [None, "Léa", "autre", "Léa"]


def test_confirming_one_predicted_feature_confirms_no_other(rows_of, apply):
    document = rich_document()
    mention = document.mentions[1]
    mention.features["degré d'animation"] = "animé"
    mention.predicted = dict(mention.features)
    rows = rows_of(document)
    rows[1]["predicted"] = "degré d'animation"
    assert apply(as_text(rows))[2].mentions[1].confirmed_values().keys() == {"type", "GENRE"}


@pytest.mark.parametrize(
    ("value", "cell", "expected"),
    [
        ("007", "7", "007"),
        ("true", "VRAI", "true"),
        ("1.5", "1,50", "1.5"),
        ("1/2", "01-févr", "1/2"),
        ("1.5", "2.5", "2.5"),
        ("true", "false", "false"),
        ("1", "10", "10"),
    ],
)
def test_a_spreadsheets_spelling_is_no_edit(rows_of, apply, value, cell, expected):
    document = rich_document()
    document.mentions[1].features["code"] = value
    rows = rows_of(document)
    rows[1]["code"] = cell
    assert apply(as_text(rows))[2].mentions[1].features["code"] == expected
