"""Notes follow the text and reach the adjudicator. They are never learned or published."""

import base64
import json
import re
import zipfile
import zlib
from dataclasses import replace

import pytest
from samples import span_of

import glozz_io
from glozz_io import FormatError, Mention
from glozz_io.document import Note, set_chains, without_annotations
from glozz_io.editing.draft import Draft
from glozz_io.files.registry import WRITABLE
from glozz_io.formats.maillon_json.serialisation import to_json
from glozz_io.text.segmentation import segmented
from glozz_io.text.text_change import Replacement, TextChange
from maillon.corpus.passages import Passages
from maillon.web.steps import Steps
from maillon.web.tables import Tables
from recommender.learning.corrections import confirmed_work

TEXT = "😀 Durand voit Zoé et elle rit"


def noted(words="elle", said="Zoé, ou sa sœur ?"):
    document = segmented("t", TEXT)
    document.mentions = [Mention(x, [span_of(TEXT, x)]) for x in ("Durand", "Zoé", "elle")]
    set_chains(document, [["Zoé", "elle"]])
    document.notes = [Note("n", span_of(TEXT, words), said)]
    return document


def test_a_step_leaves_one_in_the_texts_own_offsets():
    document = replace(noted(), notes=[])
    tables = Tables(document, Passages(document))
    record = {"spans": [[3, 9]], "text": "", "by": None}
    after = Steps(tables).take(tables, [[("notes", "k", None, record)]]).tables
    assert after.document.notes == [Note("k", span_of(TEXT, "Durand"))]
    assert Steps(after).take(after, [[("notes", "k", record, None)]]).tables.notes == {}


@pytest.mark.parametrize(("words", "left"), [("celle-ci", "celle-ci"), ("", "")])
def test_it_follows_its_words_and_outlives_them(words, left, tmp_path):
    draft = Draft(noted())
    draft.replace_text(TextChange([Replacement(0, 2, ""), Replacement(21, 25, words)]))
    glozz_io.write(draft.finish().document, tmp_path / "t.json")
    (document,) = glozz_io.read(tmp_path / "t.json")
    assert document.notes == [Note("n", (19, 19 + len(left)), "Zoé, ou sa sœur ?")]


def test_a_name_that_is_masked_in_the_text_leaves_the_note(tmp_path):
    stored = json.loads(to_json(noted()))
    stored["text"] = TEXT.replace("Zoé", "XXX")
    stored["mentions"][1]["id"] = stored["chains"][1][0] = "m"
    (tmp_path / "t.json").write_text(json.dumps(stored))
    (document,) = glozz_io.read(tmp_path / "t.json", on_diagnostic=lambda _: None)
    assert [note.text for note in document.notes] == ["…, ou sa sœur ?"]


def test_one_outside_the_text_is_refused(tmp_path):
    (tmp_path / "t.json").write_text(to_json(replace(noted(), notes=[Note("n", (2, 99))])))
    with pytest.raises(FormatError, match=r"notes\[0\] runs from 2 to 99"):
        glozz_io.read(tmp_path / "t.json")


def test_a_merge_signs_everybodys(maillon, tmp_path):
    only_a_note = replace(without_annotations(noted()), notes=[Note("n", span_of(TEXT, "Durand"))])
    for name, document in {"anna": noted(), "bob": noted(), "eve": only_a_note}.items():
        glozz_io.write(document, tmp_path / name / "t.json")
    maillon("merge", "anna", "bob", "eve", "-o", "merged")
    (merged,) = glozz_io.read(tmp_path / "merged" / "t.json")
    assert [(n.text, n.by) for n in merged.notes] == [
        ("", "eve"),
        ("Zoé, ou sa sœur ?", "anna, bob"),
    ]
    assert merged.votes == []


def test_it_changes_nothing_in_what_is_learned():
    assert to_json(confirmed_work(noted())) == to_json(confirmed_work(replace(noted(), notes=[])))


def test_it_is_not_published(maillon, tmp_path):
    glozz_io.write(noted(said="confidentiel"), tmp_path / "t.json")
    maillon("publish", "t.json", "-o", "public", "--to", "json")
    published = [path.read_text("utf-8") for path in (tmp_path / "public").iterdir()]
    assert any("Durand" in content for content in published)
    assert not any("confidentiel" in content for content in published)


def carried_by(project):
    xmi = zipfile.ZipFile(project).read("source/t.xmi").decode()
    packed = re.search(r' data="([^"]*)"', xmi)[1]
    return xmi + zlib.decompress(base64.b64decode(packed)).decode()


def test_it_stays_out_of_a_project_unless_that_is_the_adjudicators(maillon, tmp_path):
    for name in ("anna", "bob"):
        glozz_io.write(noted(said=f"secret de {name}"), tmp_path / name / "t.json")
    maillon("project", "anna", "-o", "p.zip")
    assert "secret" not in carried_by(tmp_path / "p.zip")
    maillon("convert", "p.zip", "-o", "back", "--to", "json")
    assert glozz_io.read(tmp_path / "back")[0].notes == noted(said="secret de anna").notes
    maillon("merge", "anna", "bob", "-o", "m.zip")
    assert "bob notes on « elle »: secret de bob" in carried_by(tmp_path / "m.zip")


@pytest.mark.parametrize("format", sorted(set(WRITABLE) - {"json", "jsonl"}))
def test_every_other_format_says_that_it_leaves_notes_out(format, tmp_path):
    assert glozz_io.write(noted(), tmp_path / "out", format)["notes"] == 1
