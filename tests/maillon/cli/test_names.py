"""What was left out or masked is in no output."""

import json
import re
import shutil
import zipfile

import pytest
from transcripts import eaf

import glozz_io
from glozz_io.files.registry import WRITABLE
from glozz_io.formats.inception import original
from glozz_io.formats.inception.cas.cas_xmi import parse_xmi

SOURCES = {
    "t.trs": '<Trans audio_filename="Gaston.wav"><Speakers><Speaker id="spk1" name="Odile"/>'
    '</Speakers><Turn speaker="spk1">Gaston dort</Turn></Trans>',
    "t.conllu": "# speaker = Odile\n# sound = Odile.wav\n"
    "1\tGaston\tGaston\tPROPN\t_\t_\t2\tnsubj\t_\t_\n2\tdort\tdormir\tVERB\t_\t_\t0\troot\t_\t_\n",
    "t.conll": "t\t0\t0\tGaston\tNP\t*\tGaston\t-\t-\tOdile\t*\t(1)\n"
    "t\t0\t1\tdort\tV\t*\tdormir\t-\t-\tOdile\t*\t-\n",
    "t.eaf": eaf().replace("je cherche", "Gaston cherche").replace('"A"', '"Odile"'),
    "t.sacr": '{MonsieurGaston:CONTENT="Gaston" Gaston} dort et {MonsieurGaston il} ronfle',
}


def all_that_is_in(path):
    """With what a project's documents carry in packed form."""
    if path.suffix != ".zip":
        return "".join(file.read_text("utf-8") for file in path.iterdir())
    with zipfile.ZipFile(path) as archive:
        files = [archive.read(name).decode() for name in archive.namelist()]
    packed = (original.carried_by(parse_xmi(file, "")) for file in files if "<xmi:XMI" in file)
    return "".join(files) + repr([original.unpack(data, "", glozz_io.Limits()) for data in packed])


@pytest.mark.parametrize("name", SOURCES)
def test_no_masked_word_or_speaker_comes_back(maillon, tmp_path, name):
    (tmp_path / name).write_text(SOURCES[name], "utf-8")
    values = json.loads(maillon("convert", name)[1])
    values["text"] = values["text"].replace("Gaston", "XXXXXX")
    for utterance in values["utterances"]:
        utterance["speaker"] = utterance["speaker"] and "spk1"
    (tmp_path / "masked.json").write_text(json.dumps(values), "utf-8")
    maillon("project", "masked.json", "-o", "p.zip")
    for format in WRITABLE:
        assert maillon("convert", "masked.json", "-o", format, "--to", format)[0] == 0
    for output in ("p.zip", *WRITABLE):
        assert re.findall("Gaston|Odile", all_that_is_in(tmp_path / output)) == [], output


def test_a_speaker_who_is_renamed_in_a_program_does_not_come_back(read_file, tmp_path):
    document = read_file({"t.trs": SOURCES["t.trs"]})
    document.utterances[0].speaker = "spk1"
    glozz_io.write(document, tmp_path / "out", "glozz")
    assert "Gaston.wav" in all_that_is_in(tmp_path / "out")
    assert "Odile" not in all_that_is_in(tmp_path / "out")


@pytest.mark.parametrize("format", ["json", "tei", "eaf"])
def test_a_made_label_follows_the_text_and_a_persons_stays(read_file, tmp_path, format):
    document = read_file({"t.sacr": "{a Gaston} voit {b le chat} et {a il} rit"})
    labels = {"a": "Gaston #1", "b": "personnage #4"}
    for mention in document.mentions:
        mention.entity = labels[mention.entity]
    glozz_io.write(document, path := tmp_path / f"t.{format}")
    path.write_text(re.sub("Gaston(?! #)", "Pierre", path.read_text("utf-8"), count=1), "utf-8")
    (edited,) = glozz_io.read(path, on_diagnostic=lambda _: None)
    assert "Gaston" not in repr(edited)
    assert "personnage #4" in [mention.entity for mention in edited.mentions]


@pytest.fixture
def project(maillon, tmp_path):
    (tmp_path / "t.eaf").write_text(eaf(), "utf-8")
    assert maillon("project", "t.eaf", "-o", "p.zip")[0] == 0
    return tmp_path / "p.zip"


def test_a_project_holds_no_other_tier_real_name_or_media(project):
    assert re.findall("station|Léa|Roy|t\\.wav", all_that_is_in(project)) == []


def test_an_export_is_whole_where_it_was_made_or_with_its_originals(project, maillon, tmp_path):
    whole = maillon("convert", "t.eaf", "--to", "eaf")[1]
    assert maillon("convert", "p.zip", "--to", "eaf")[1] == whole
    shutil.rmtree(tmp_path / "default-data")
    code, _, said = maillon("convert", "p.zip")
    assert code == 0
    assert re.search("warning.*ELAN's other tiers and media.*--originals", said)
    assert maillon("convert", "p.zip", "--strict")[0] == 1
    assert maillon("convert", "p.zip", "--to", "eaf", "--originals", "t.eaf")[1] == whole


def test_deleting_a_project_erases_what_was_withheld(project, maillon, tmp_path):
    assert "not served here: p." in maillon("models")[1]
    assert maillon("models", "delete", "p", "--yes")[0] == 0
    assert not list((tmp_path / "default-data").rglob("*.json"))
