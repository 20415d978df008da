"""Only versions of one text are compared, and only what people chose."""

import csv
import json

import pytest
from projects import Project, draw
from samples import chains_of, through

import glozz_io
from glozz_io.text.segmentation import segmented
from model.training.examples import Example

DOOR = "alors bon {a Léa} ouvre {p la porte} et {a elle} voit {c un chat} et {c il} dort"
HOUSE = "{a Paul} repeint {m la maison} puis {a il} {m la} vend très cher"


def save(tmp_path, files):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")


def test_texts_of_one_length_are_aligned_by_their_words(maillon, tmp_path):
    save(tmp_path, {"a.sacr": f"{DOOR} quoi", "b.sacr": DOOR.replace("et {a", "et euh {a")})
    assert json.loads(maillon("score", "a.sacr", "b.sacr", "--json")[1])["conll"] == 1
    maillon("merge", "a.sacr", "b.sacr", "-o", "m.json", "--no-model")
    expected = [["Léa", "elle"], ["la porte"], ["un chat", "il"]]
    assert chains_of(glozz_io.read(tmp_path / "m.json")[0]) == expected


def test_documents_are_paired_by_their_text(maillon, tmp_path):
    save(tmp_path, {"x/1.sacr": DOOR, "x/2.sacr": HOUSE, "y/1.sacr": f"{HOUSE} hein"})
    result = json.loads(maillon("agree", "x", "y", "--json")[1])
    assert [(d["document"], d["conll"]) for d in result["by_document"]] == [("2", 1)]
    assert json.loads(maillon("score", "x", "y", "--json")[1])["mentions"]["precision"] == 1


@pytest.mark.parametrize("command", ["score", "agree", "merge -o m"])
def test_different_texts_are_refused(maillon, tmp_path, command):
    save(tmp_path, {"x/t.sacr": DOOR, "y/t.sacr": HOUSE})
    code, _, said = maillon(*command.split(), "x", "y")
    assert (code, "no text in common" in said) == (1, True)


def test_finished_versions_have_to_agree_whatever_their_labels(maillon, tmp_path):
    project = Project(segmented("t", "le chat dort il ronronne"))

    def export(second_label):
        versions = {user: project.open("t") for user in ("anna", "bob")}
        for cas, labels in zip(versions.values(), ["xx", f"y{second_label}"], strict=True):
            draw(cas, (0, 7), labels[0])
            draw(cas, (13, 15), labels[1])
        (tmp_path / "e.zip").write_bytes(project.export("t", versions))

    export("y")
    assert maillon("convert", "e.zip")[0] == 0
    export("z")
    code, out, said = maillon("convert", "e.zip")
    assert (code, out) == (1, "")
    assert "--annotator" in said and "maillon merge" in said


@pytest.fixture
def filled(shipped, read_file):
    document = read_file({"t.sacr": DOOR.replace("{p la", '{p:GENRE="M" la')})
    return shipped.annotate(document, keep_chains=True)


@pytest.mark.parametrize("format", ["json", "tei", "glozz", "conllu", "eaf", "txm", "xmi"])
def test_filled_in_features_stay_predicted_and_teach_nothing(filled, tmp_path, format):
    again = through(filled, tmp_path, format)
    assert (again.mentions[1].type, again.model) == ("N", "ancor")
    taught = Example.of(again).targets[1].labels
    assert taught == {"referring": "yes"} | ({} if format == "xmi" else {"GENRE": "M"})


def test_a_predicted_value_that_is_changed_is_the_annotators(filled):
    filled.mentions[1].features["NB"] = "PL"
    assert filled.mentions[1].confirmed_values() == {"GENRE": "M", "NB": "PL"}


def test_agree_and_the_tables_tell_predicted_features_apart(filled, maillon, tmp_path):
    for name in "xy":
        glozz_io.write(filled, tmp_path / f"{name}.json")
    assert list(json.loads(maillon("agree", "x.json", "y.json", "--json")[1])["kappa"]) == ["GENRE"]
    maillon("stats", "x.json", "-o", "tables")
    with (tmp_path / "tables/mentions.csv").open(encoding="utf-8-sig") as table:
        door = list(csv.DictReader(table, delimiter=";"))[1]
    assert door["predicted"] == "type DEF EN GEN_REF GP NB NEW"
    assert "N (predicted)" in (tmp_path / "tables/index.html").read_text("utf-8")
