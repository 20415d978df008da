"""With no option, no command replaces anybody's work."""

import json

import pytest
from samples import campaign, rich_document

import glozz_io

COMMANDS = {
    "convert a.json -o out --to eaf": "out/école.eaf",
    "convert a.json -o out --to glozz": "out/école.aam",
    "convert a.json -o one.conllu": "one.conllu",
    "annotate a.json -o out": "out/école.json",
    "stats a.json -o tables": "tables/mentions.csv",
    "project a.json -o p.zip": "p.zip",
    "merge a.json b.json -o out --no-model": "out/école.json",
    "merge a.json b.json -o m.zip --no-model": "m.zip",
    "agree a.json b.json --html page.html": "page.html",
    "score a.json b.json --html page.html": "page.html",
}


def save(tmp_path, files):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")


def texts_in(folder):
    return {document.id: document.text for document in glozz_io.read(folder)}


@pytest.mark.parametrize(("command", "written"), COMMANDS.items())
def test_an_output_is_replaced_until_somebody_changes_it(maillon, tmp_path, command, written):
    for name in "ab":
        glozz_io.write(rich_document(), tmp_path / f"{name}.json")
    assert maillon(*command.split())[0] == 0
    changed = rich_document()
    changed.mentions[1].features["GENRE"] = "M"
    glozz_io.write(changed, tmp_path / "a.json")
    assert maillon(*command.split())[0] == 0

    (tmp_path / written).write_text("my work", "utf-8")
    code, _, said = maillon(*command.split())
    assert (code, (tmp_path / written).read_text("utf-8")) == (1, "my work")
    assert "has changed since Maillon wrote it" in said
    assert maillon(*command.split(), "--overwrite")[0] == 0
    assert (tmp_path / written).read_bytes() != b"my work"


def test_a_strangers_file_fails_its_document_alone(maillon, tmp_path):
    save(tmp_path, {"a.txt": "un", "b.txt": "deux", "out/a.json": "mine"})
    code, _, said = maillon("convert", "a.txt", "b.txt", "-o", "out")
    assert (code, (tmp_path / "out/a.json").read_text("utf-8")) == (1, "mine")
    assert "was not written by Maillon" in said
    assert (tmp_path / "out/b.json").exists()


def test_a_folder_that_has_moved_is_still_known(maillon, tmp_path):
    save(tmp_path, {"a.txt": "un"})
    maillon("convert", "a.txt", "-o", "out")
    (tmp_path / "out").rename(tmp_path / "moved")
    save(tmp_path, {"a.txt": "deux"})
    assert maillon("convert", "a.txt", "-o", "moved")[0] == 0
    assert texts_in(tmp_path / "moved") == {"a": "deux"}


def test_what_a_program_wrote_counts_as_work(maillon, tmp_path):
    save(tmp_path, {"a.txt": "le chat"})
    maillon("convert", "a.txt", "-o", "out")
    (corrected,) = glozz_io.read(tmp_path / "out")
    corrected.mentions.append(glozz_io.Mention("m", [(0, 7)]))
    glozz_io.write(corrected, tmp_path / "out")
    assert maillon("convert", "a.txt", "-o", "out")[0] == 1
    (tmp_path / "out/a.json").write_text("by hand", "utf-8")
    with pytest.raises(glozz_io.FormatError, match="is kept"):
        glozz_io.write(corrected, tmp_path / "out")


def test_retrain_keeps_the_files_of_a_folder(maillon, tmp_path):
    glozz_io.write(campaign(1), tmp_path / "in")
    save(tmp_path, {"mine/vocabulary.json": "my list"})
    code, _, said = maillon("retrain", "in", "-o", "mine", "--force")
    assert (code, (tmp_path / "mine/vocabulary.json").read_text("utf-8")) == (1, "my list")
    assert "a new folder" in said


def test_resume_does_what_is_new_or_changed_and_no_more(maillon, tmp_path):
    command = "annotate corpus -o out --resume".split()
    save(tmp_path, {"corpus/2024/talk.txt": "Paul dort.", "corpus/b.txt": "Il pleut."})
    maillon(*command)
    save(tmp_path, {"corpus/2023/talk.txt": "Marie lit.", "corpus/b.txt": "Il neige."})
    code, _, said = maillon(*command)
    assert (code, "already had 1 of the documents" in said) == (0, True)
    expected = {"2023-talk": "Marie lit.", "2024-talk": "Paul dort.", "b": "Il neige."}
    assert texts_in(tmp_path / "out") == expected
    assert "already had" not in maillon(*command, "--model", "ancor")[2]
    assert json.loads((tmp_path / "out/b.json").read_bytes())["model"] == "ancor"


def test_two_texts_never_share_an_id_and_a_copy_counts_once(maillon, tmp_path):
    save(tmp_path, {"a/t.txt": "un", "b/t.txt": "deux", "c/t.txt": "un"})
    assert maillon("convert", "a", "c", "-o", "copies")[0] == 0
    code, _, said = maillon("convert", "a", "b", "-o", "out")
    assert (code, texts_in(tmp_path / "out")) == (1, {"t": "un"})
    assert 'its id, "t", is also that of a' in said


@pytest.mark.parametrize(
    ("name", "written"), [("aux", "aux_"), ("COM1.b", "COM1_.b"), ("auxo",) * 2]
)
def test_an_id_that_windows_reserves_can_be_written(tmp_path, name, written):
    glozz_io.write(glozz_io.Document(name, "il pleut"), tmp_path / "out")
    assert [path.name for path in (tmp_path / "out").glob("*.json")] == [f"{written}.json"]


def test_a_file_that_another_program_holds_gets_close_it(maillon, tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    (tmp_path / "talk.txt").write_text("il pleut", "utf-8")
    assert maillon("convert", "talk.txt", "-o", "talk.csv")[0] == 0
    monkeypatch.setattr("os.replace", refuse)
    (tmp_path / "talk.txt").write_text("il neige", "utf-8")
    assert "close it" in maillon("convert", "talk.txt", "-o", "talk.csv")[2]
