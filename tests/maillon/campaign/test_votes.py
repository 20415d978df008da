"""A merge's votes are records, which follow the text and never outlive a masked name."""

import json
import zipfile

import msgspec
import pytest
from samples import span_of

import glozz_io
from glozz_io import Mention
from glozz_io.document import Vote, set_chains
from glozz_io.editing.draft import Draft
from glozz_io.text.segmentation import segmented
from glozz_io.text.text_change import Replacement, TextChange
from maillon.campaign.merging.merge import merge_versions
from maillon.corpus.passages import Passages
from maillon.web.steps import Steps
from maillon.web.tables import Tables

TEXT = "😀 Durand voit Zoé et elle rit"
SAID = "anna links it to « Durand »; bob links it to « Zoé »"


@pytest.fixture
def merged():
    def version(*chains):
        document = segmented("t", TEXT)
        document.mentions = [Mention(x, [span_of(TEXT, x)]) for chain in chains for x in chain]
        set_chains(document, chains)
        return document

    anna, bob = version(["Durand", "elle"], ["Zoé"]), version(["Durand"], ["Zoé", "elle"])
    return merge_versions({"anna": anna, "bob": bob}, None)


def test_json_keeps_them_in_the_texts_own_offsets(merged, tmp_path):
    glozz_io.write(merged, tmp_path / "t.json")
    stored = json.loads((tmp_path / "t.json").read_text("utf-8"))["votes"]
    assert stored[0] == {"mention": "m3", "kind": "joined", "by": ["anna"], "target": [[2, 8]]}
    assert glozz_io.read(tmp_path / "t.json")[0].votes == merged.votes


def test_the_last_releases_sentences_open_as_a_remark(tmp_path):
    mention = {"id": "m", "spans": [[21, 25]], "doubtful": True, "metadata": {"votes": SAID}}
    stored = {"format": "maillon/1", "text": TEXT, "mentions": [mention]}
    (tmp_path / "t.json").write_text(json.dumps(stored))
    (document,) = glozz_io.read(tmp_path / "t.json")
    assert (document.votes, document.mentions[0].metadata) == ([Vote("m", "remark", text=SAID)], {})


def test_a_project_shows_them_in_words_and_brings_them_back(merged, maillon, tmp_path):
    glozz_io.write(merged, tmp_path / "t.json")
    maillon("project", "t.json", "-o", "p.zip")
    assert SAID in zipfile.ZipFile(tmp_path / "p.zip").read("source/t.xmi").decode()
    assert [vote.text for vote in glozz_io.read(tmp_path / "p.zip")[0].votes] == [SAID]


def test_they_follow_a_change_of_the_text(merged):
    draft = Draft(merged)
    draft.replace_text(TextChange([Replacement(2, 8, "X")]))
    assert [vote.target for vote in draft.finish().document.votes] == [[(2, 3)], [(9, 12)]]


def test_masking_and_publishing_drop_them(merged, maillon, tmp_path):
    merged.votes.append(Vote("m3", "remark", text=SAID))
    glozz_io.write(merged, path := tmp_path / "t.json")
    assert maillon("publish", "t.json", "-o", "public", "--to", "json")[0] == 0
    assert "anna" not in "".join(
        file.read_text("utf-8") for file in tmp_path.glob("public/**/*.json")
    )
    path.write_text(path.read_text("utf-8").replace("😀 Durand", "😀 XXXXXX"), "utf-8")
    assert "Durand" not in maillon("convert", "t.json")[1]


def test_they_go_with_their_mention_and_come_back_with_it(merged):
    tables = Tables(merged, Passages(merged))
    record = msgspec.to_builtins(tables.mentions["m3"])
    assert record["votes"][0]["target"] == [(3, 9)]
    removed = Steps(tables).take(tables, [[("mentions", "m3", record, None)]]).tables
    assert removed.document.votes == []
    restored = Steps(removed).take(removed, [[("mentions", "m3", None, record)]]).tables
    assert restored.document.votes == merged.votes
