"""What each release stored, which every later one has to keep.

Each ZIP was written by the commit that it is named after. The first holds a document, two tiny
models with random weights, their predictions, and a data folder in which one of them serves. The
second holds documents with their markup, an export, and such a data folder. The third holds two
reviews of one made-up dialogue, the first one's data folder and exports, and their merge.
"""

import json
import sqlite3
import zipfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from inception import ask, make_cas, predict_request
from samples import DIALOGUE, campaign, chains_of, rich_document, spans_by_chain

import glozz_io
import model
import recommender
from glozz_io.disk.data_home import default_folder
from glozz_io.disk.source import Options
from glozz_io.editing.authorship import persons_work, worked_stretches
from glozz_io.files.writing import Output
from glozz_io.formats.maillon_json.serialisation import to_json
from maillon.batch.inputs import Batch
from maillon.corpus.corpus import Corpus
from recommender.learning.stored_projects import project_documents
from recommender.store import migrations
from recommender.store.blobs import pack
from recommender.store.records import Scope, digest
from recommender.store.store import Store


def unpacked(commit, folder):
    with zipfile.ZipFile(Path(__file__).with_name(f"{commit}.zip")) as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture
def stored(tmp_path):
    return unpacked("39fbde5", tmp_path)


@pytest.fixture
def second(tmp_path):
    return unpacked("f4bcb98", tmp_path)


def test_a_document_opens_whole(stored):
    expected = rich_document()
    expected.mentions[1].score, expected.mentions[1].metadata = 0.5, {"author": "a"}
    expected.mentions[1].suggested = True
    (found,) = glozz_io.read(stored / "document.json")
    found.relations = [replace(link, suggested=False) for link in found.relations]
    assert found == expected


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_a_model_predicts_as_it_did_and_retrains(stored, preset):
    expected = json.loads((stored / "predictions.json").read_text("utf-8"))[preset]
    found = model.load(stored / preset, baseline=preset == "paper").annotate(DIALOGUE).mentions
    assert [[list(m.spans[0]), m.type] for m in found] == [row[:2] for row in expected]
    scores = [score for m in found for score in (m.score, m.chain_score)]
    assert scores == pytest.approx([score for row in expected for score in row[2:]], abs=0.05)
    result = model.retrain(
        campaign(1), stored / "new", model=stored / preset, force=True, quiet=True
    )
    assert result.saved and model.load(stored / "new").provenance["documents"] == 1


def test_a_data_folder_opens_whole_and_goes_on_serving(stored, shipped, maillon, monkeypatch):
    # The release's predictions are those of `annotate`, which has no leeway.
    monkeypatch.setattr("model.calibration.SUGGESTION_MARGIN", 0)
    application = recommender.create_app(shipped, stored / "data", learn_after=1e9)
    found = ask(application.test_client(), predict_request(make_cas(DIALOGUE)))
    application.extensions["maillon"].close()
    expected = json.loads((stored / "predictions.json").read_text("utf-8"))["default"]
    assert {(s.begin, s.end) for s in found} == {tuple(row[0]) for row in expected}
    assert "50.0 -> 70.0" in maillon("models", "--data-dir", "data")[1]
    assert maillon("models", "export", "1", "-o", "out", "--data-dir", "data")[0] == 0
    exported = sorted(map(spans_by_chain, glozz_io.read(stored / "out")))
    assert exported == sorted(map(spans_by_chain, 2 * campaign(2)))


def test_a_data_folder_in_the_first_default_place_is_still_found(stored, monkeypatch):
    monkeypatch.delenv("MAILLON_DATA_DIR")
    monkeypatch.setenv("XDG_DATA_HOME", str(stored))
    monkeypatch.setattr("glozz_io.disk.data_home.user_data_path", lambda *_, **__: Path("new"))
    assert default_folder() == Path("new")
    (stored / "data").rename(stored / "maillon")
    assert default_folder() == stored / "maillon"


def test_the_second_data_folder_is_migrated_and_goes_on_serving(second, maillon):
    application = recommender.create_app(data_dir=second / "data", learn_after=1e9)
    found = ask(application.test_client(), predict_request(make_cas(DIALOGUE), user="carl"))
    service = application.extensions["maillon"]
    swayed = service.assistant.models.for_annotator(
        service.store.campaign("1"), "carl", campaign(1)[0]
    )
    service.close()
    expected = json.loads((second / "suggestions.json").read_text("utf-8"))
    assert {(s.begin, s.end) for s in found} == set(map(tuple, expected))
    assert swayed.name == "ancor"
    listed = maillon("models", "--data-dir", "data")[1]
    assert "project 1: 3 documents stored" in listed
    assert "1 withdrawn" in listed
    assert maillon("models", "delete", "2", "--yes", "--data-dir", "data")[0] == 0


def test_a_reviews_documents_are_migrated_and_still_teach(tmp_path, monkeypatch):
    story = campaign(1)[0]
    with monkeypatch.context() as second_layout:
        second_layout.setattr(migrations, "_STEPS", migrations._STEPS[:2])
        second_layout.setattr(migrations, "LATEST", 2)
        with closing(sqlite3.connect(tmp_path / "maillon.sqlite3")) as database, database:
            migrations.migrate(database)
            content, review = to_json(story), "review"
            database.execute("INSERT INTO campaigns VALUES ('out', 'review-1', '', '', 0, 0)")
            database.execute("INSERT INTO type_systems VALUES (?, ?)", (digest(""), pack("")))
            for table, name in (("documents", "kept"), ("withdrawn", "gone")):
                key = "out", review, review, "reviewer", name
                row = *key, review, "characters", digest(""), digest(content), 1, pack(content)
                database.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * 11)})", row)
    store = Store(tmp_path)
    assert store.hashes("out", None, "reviewer") == {"kept": digest(content)}
    assert [item.content for item in store.documents(Scope("out"), withdrawn=True)] == [content]
    (learned,) = project_documents(tmp_path, "out", print)
    assert spans_by_chain(learned) == spans_by_chain(story)


def test_a_migration_that_cannot_be_written_changes_nothing_and_reads(second, monkeypatch):
    before = (second / "data/maillon.sqlite3").read_bytes()
    connect = sqlite3.connect

    def read_only(path, **_):
        return connect(path if path == ":memory:" else f"{path.as_uri()}?mode=ro", uri=True)

    monkeypatch.setattr(sqlite3, "connect", read_only)
    assert Store(second / "data").document_count(Scope("1")) == 3
    assert (second / "data/maillon.sqlite3").read_bytes() == before


@pytest.mark.parametrize(
    ("name", "format", "markup"),
    [
        ("eaf.json", "eaf", "t.wav"),
        ("export.zip", "eaf", "t.wav"),
        ("trs.json", "glozz", "a.wav"),
        ("conllu.json", "conllu", "dormir"),
    ],
)
def test_markup_is_kept_until_a_speaker_is_renamed(second, maillon, name, format, markup):
    def written(source):
        assert maillon("convert", source, "-o", "out", "--to", format)[0] == 0
        return "".join(path.read_text("utf-8") for path in (second / "out").iterdir())

    assert markup in written(name)
    if name.endswith(".json"):
        values = json.loads((second / name).read_bytes())
        values["utterances"][0]["speaker"] = "A"
        (second / "renamed.json").write_text(json.dumps(values), "utf-8")
        assert markup not in written("renamed.json")


def test_mentions_in_elan_tiers_that_name_participants_are_found(second):
    (document,) = glozz_io.read(second / "annotated.eaf", on_diagnostic=lambda _: None)
    assert ["la gare", "elle"] in chains_of(document)


@pytest.fixture
def third(tmp_path):
    return unpacked("0eb8352", tmp_path)


def test_a_review_goes_on_with_all_of_its_work(third):
    corpus = Corpus(Batch([third / "texts"], Options()), Output(third / "anna"))
    corpus.open()
    talk, untouched = (entry.file.peek().document for entry in corpus.entries.values())
    corpus.close()
    assert (corpus.failures, corpus.notes, untouched.mentions) == ([], [], [])
    assert (corpus.entries["talk"].progress, talk.author) == ((1, 2), "anna")
    assert len(talk.mentions) == len(persons_work(talk).mentions) == 11
    entities = {entity.id: entity for entity in talk.entities}
    (hint,) = talk.hints
    assert talk.text[slice(*hint.spans[0])] == "les enfants"
    assert entities[hint.entity].name == "la gare"
    ((rejected,),), (declined,) = talk.rejected.mentions, talk.rejected.links
    assert (talk.text[slice(*rejected)], talk.text[slice(*declined)]) == ("vous", "le musée")
    (apart,) = talk.rejected.merges
    assert {talk.text_of(entities[key].first) for key in apart} == {"la gare", "le musée"}
    assert [link.type for link in talk.relations] == ["ASSOC"]


@pytest.mark.parametrize("export", ["completed", "glozz"])
def test_an_export_with_suggestions_says_whose_each_mention_is(third, export):
    (work,), (found,) = glozz_io.read(third / "anna/talk.json"), glozz_io.read(third / export)
    assert [m.spans for m in found.mentions if not m.suggested] == [m.spans for m in work.mentions]
    assert sum(mention.suggested for mention in found.mentions) == 3
    assert worked_stretches(found) is not None


def test_a_models_tei_stays_the_models(third):
    (found,) = glozz_io.read(third / "annotated")
    assert (found.model, {mention.suggested for mention in found.mentions}) == ("ancor", {True})


def test_a_merge_keeps_its_doubts_and_its_scheme_file_reads(third, maillon):
    assert maillon("convert", "merged", "--scheme", "scheme.toml", "-o", "out")[0] == 0
    (merged,) = glozz_io.read(third / "out")
    assert [merged.text_of(m) for m in merged.mentions if m.doubtful] == ["elle", "le guichet"]
    assert "bob" in (third / "out/talk.json").read_text("utf-8")


def test_a_reviews_data_folder_gives_back_its_confirmed_passage(third, maillon):
    assert maillon("models", "export", "anna", "-o", "out", "--data-dir", "data")[0] == 0
    (stored,) = glozz_io.read(third / "out")
    assert sum(not mention.suggested for mention in stored.mentions) == 10
