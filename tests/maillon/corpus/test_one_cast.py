"""A folder's cast, through restarts, tables and changes."""

from contextlib import contextmanager

import pytest

import glozz_io
from glozz_io import Document, Mention
from glozz_io.cast.rows import numbered
from glozz_io.disk.source import Options
from glozz_io.document import set_chains
from glozz_io.files.writing import Output
from maillon.batch.inputs import Batch
from maillon.corpus.corpus import Corpus

TABLE = {"Zoé": "Zoé", "Mme Roy": "Mme Roy", "Luc": "Luc", "Personne": "Absent"}


@pytest.fixture
def opened(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/one.txt").write_text("Zoé voit Luc.", "utf-8")
    mentions = [Mention("a", [(0, 7)]), Mention("b", [(13, 16)])]
    two = Document("two", "Mme Roy voit Zoé.", mentions=mentions, author="anna")
    set_chains(two, [])
    glozz_io.write(two, tmp_path / "in/two.json")

    @contextmanager
    def start(table=None, **options):
        cast = None if table is None else tuple(numbered(table.items()))
        batch = Batch([tmp_path / "in"], Options(cast=cast, **options))
        corpus = Corpus(batch, Output(tmp_path / "out", "json"))
        corpus.open()
        yield corpus
        corpus.close()

    return start


def cast_of(holder):
    rows = holder.cast.rows if isinstance(holder, Corpus) else holder.cast
    return {row.wording: row.character for row in rows}


def saved(corpus, name):
    return glozz_io.read(corpus.path / f"{name}.json")[0]


def names(corpus):
    return [mention.entity for mention in saved(corpus, "two").mentions]


def change(corpus, changes):
    corpus.change_cast(corpus.cast.numbered(list((cast_of(corpus) | changes).items())))


def test_each_file_has_its_part_and_a_characters_entity_its_name(opened):
    with opened(TABLE) as corpus:
        assert cast_of(saved(corpus, "one")) == {"Zoé": "Zoé", "Luc": "Luc"}
        assert names(corpus) == ["Mme Roy", "Zoé"]
        assert corpus.notes == []


@pytest.mark.parametrize("table", [None, TABLE])
def test_what_she_changed_outlives_a_restart_and_keeps_its_number(opened, table):
    with opened(TABLE) as corpus:
        change(corpus, {"Zoé": "la fille"})
        rows = corpus.cast.rows
    with opened(table) as corpus:
        assert corpus.cast.rows == rows
        assert [row.number for row in rows] == [1, 2, 3, 4]
        assert names(corpus) == ["Mme Roy", "la fille"]
        assert any("« Zoé » is la fille" in note for note in corpus.notes) == bool(table)


def test_an_edited_table_is_followed_and_her_other_changes_stay(opened):
    with opened(TABLE) as corpus:
        change(corpus, {"Zoé": "la fille"})
    with opened({"Zoé": "Zoé", "Mme Roy": "la mère"}) as corpus:
        assert cast_of(corpus) == {"Zoé": "la fille", "Mme Roy": "la mère"}
        assert cast_of(saved(corpus, "one")) == {"Zoé": "la fille"}
        assert names(corpus) == ["la mère", "la fille"]
        assert "3 rows of the folder's cast: « Mme Roy » was Mme Roy, " in corpus.notes[0]


def test_a_downloaded_table_can_take_a_change_back(opened):
    with opened(TABLE) as corpus:
        change(corpus, {"Zoé": "la fille", "Luc": "le fils", "Mme Roy": "la mère"})
        assert "Zoé;la fille" in corpus.cast.table().decode().replace(",", ";")
    edited = TABLE | {"Luc": "le fils", "Mme Roy": "la mère"}
    with opened(edited) as corpus:
        assert cast_of(corpus) == edited


@pytest.mark.parametrize("record", [None, b"{"])
def test_the_files_alone_keep_it(opened, record):
    with opened(TABLE) as corpus:
        path = corpus.path / ".maillon-cast"
    path.write_bytes(record) if record else path.unlink()
    with opened() as corpus:
        assert cast_of(corpus) == {"Zoé": "Zoé", "Mme Roy": "Mme Roy", "Luc": "Luc"}
        assert len(corpus.notes) == bool(record)


def test_no_confirmed_chain_is_joined_and_no_author_replaced(opened):
    with opened(TABLE, annotator="bob") as corpus:
        change(corpus, {"Mme Roy": "Zoé"})
        assert names(corpus) == ["Mme Roy", "Zoé"]
        assert saved(corpus, "two").chains == [["a"], ["b"]]
        assert saved(corpus, "two").author == "anna"


def test_going_back_gives_the_same_files(opened):
    with opened() as corpus:
        before = {path: path.read_bytes() for path in corpus.path.glob("*.json")}
        change(corpus, TABLE)
        assert names(corpus) == ["Mme Roy", "Zoé"]
        corpus.change_cast([])
        assert {path: path.read_bytes() for path in before} == before


def test_a_file_that_only_got_the_cast_still_follows_its_input(opened, tmp_path):
    with opened() as corpus:
        change(corpus, TABLE)
    (tmp_path / "in/one.txt").write_text("Luc dort.", "utf-8")
    with opened() as corpus:
        assert saved(corpus, "one").text == "Luc dort."
        assert cast_of(saved(corpus, "one")) == {"Luc": "Luc"}
