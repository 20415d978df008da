"""A review goes on from whatever work its folder holds, and loses none."""

from copy import deepcopy
from pathlib import Path

import pytest
from samples import DIALOGUE, rich_document, spans_by_chain

import glozz_io
from glozz_io import Document, MaillonError, Mention, UsageError
from glozz_io.disk.source import Options
from glozz_io.document import Scheme
from glozz_io.editing.draft import Draft
from glozz_io.files.writing import Output
from maillon.batch.inputs import Batch
from maillon.corpus.corpus import Corpus


def start(*inputs, output="out", overwrite=False, **options):
    batch = Batch([Path(place) for place in inputs], Options(output=Path(output), **options))
    folder = Corpus(batch, Output(Path(output), "json", overwrite=overwrite))
    try:
        folder.open()
    finally:
        folder.close()
    return folder


def reject_something(folder, name):
    change(folder, name, lambda draft: draft.reject_mention([(0, 1)]))


def change(folder, name, gesture):
    def edited(state):
        gesture(draft := Draft(state.document))
        return draft.finish().document

    folder.entries[name].change(edited)


def chains_in(path):
    return spans_by_chain(glozz_io.read(path)[0])


@pytest.fixture
def work(maillon):
    """`work` is annotated, `other` differs from it, and `texts` has the bare text."""
    document = rich_document()
    document.id = "a"
    other = deepcopy(document)
    other.chains = []
    other.relations = []
    glozz_io.write(document, "work")
    glozz_io.write(other, "other")
    Path("texts").mkdir()
    Path("texts/a.txt").write_text(document.text, "utf-8")
    return document


@pytest.mark.parametrize("command", ["convert work", "merge work other --no-model"])
@pytest.mark.parametrize("overwrite", [False, True])
def test_it_goes_on_from_what_another_command_wrote(maillon, work, command, overwrite):
    assert maillon(*command.split(), "-o", "out")[0] == 0
    before = chains_in("out/a.json")
    for _ in range(2):
        assert list(start("texts", overwrite=overwrite).entries) == ["a"]
        assert chains_in("out/a.json") == before != []


def test_it_goes_on_when_the_work_has_moved_past_its_input(maillon, work):
    maillon("convert", "work", "-o", "out")
    change(start("work"), "a", lambda draft: draft.remove(work.mentions[0].id))
    saved = Path("out/a.json").read_bytes()
    start("work", overwrite=True)
    assert Path("out/a.json").read_bytes() == saved
    assert len(glozz_io.read("out")[0].mentions) == len(work.mentions) - 1


def test_different_work_stops_it_until_one_is_chosen(maillon, work):
    maillon("convert", "work", "-o", "out")
    saved = Path("out/a.json").read_bytes()
    with pytest.raises(MaillonError, match="maillon review out -o out") as stop:
        start("other")
    assert "overwrite" not in str(stop.value)
    assert Path("out/a.json").read_bytes() == saved

    assert list(start("out").entries) == ["a"]
    assert chains_in("out/a.json") == spans_by_chain(work)

    start("other", overwrite=True)
    (copy,) = Path("out").glob("*.bak")
    assert chains_in("out/a.json") == chains_in("other")
    assert chains_in(copy) == spans_by_chain(work)
    assert len(glozz_io.read("out")) == 1


@pytest.mark.parametrize("length", [0, 8, 200])
def test_a_damaged_file_is_called_so_and_kept(work, length):
    glozz_io.write(Document("b", DIALOGUE), "texts")
    reject_something(start("texts"), "a")
    stump = Path("out/a.json").read_bytes()[:length]
    Path("out/a.json").write_bytes(stump)
    folder = start("texts")
    (failure,) = map(str, folder.failures)
    assert "is damaged" in failure
    assert "overwrite" not in failure
    assert list(folder.entries) == ["b"]
    assert Path("out/a.json").read_bytes() == stump


@pytest.mark.parametrize("output", ["texts/corrected", "texts", "."])
def test_the_output_is_never_an_input(work, output):
    for _ in range(3):
        folder = start("texts", output=output)
        assert (list(folder.entries), folder.failures) == (["a"], [])
        reject_something(folder, "a")


@pytest.mark.parametrize("command", ["convert", "publish --title T --author A --licence L"])
def test_nor_is_it_for_other_commands(maillon, work, command):
    for _ in range(2):
        assert maillon(*command.split(), "work", "-o", "work/out", "--to", "json")[0] == 0
    assert [path.name for path in Path("work/out").rglob("*.json")] == ["a.json"]


def test_an_input_is_never_worked_on_in_its_place(work):
    with pytest.raises(UsageError, match="is an input"):
        start("work", output="work")


def test_work_whose_input_is_gone_is_still_listed(work):
    glozz_io.write([Document("b", DIALOGUE), Document("c", "il pleut")], "texts")
    reject_something(start("texts"), "a")
    Path("texts/a.txt").unlink()
    Path("texts/c.json").unlink()
    entries = start("texts").entries
    assert {name: entry.lacks_input for name, entry in entries.items()} == {"b": False, "a": True}


@pytest.mark.parametrize(("path", "name"), [("final.txt", "final"), ("2024/a.txt", "2024-a")])
def test_work_follows_a_renamed_input(work, path, name):
    reject_something(start("texts"), "a")
    Path("texts", path).parent.mkdir(exist_ok=True)
    Path("texts/a.txt").rename(Path("texts", path))
    Path("texts/a.txt").write_text("un autre texte", "utf-8")
    entries = start("texts").entries
    assert entries[name].file.state().document.rejected.mentions
    assert {d.id: d.text for d in glozz_io.read("out")} == {name: work.text, "a": "un autre texte"}


@pytest.mark.parametrize("order", ["CBA", "BCA", "DABC", "BA", "CA"])
def test_work_follows_its_row_when_a_table_is_sorted(maillon, order):
    def save(rows, age):
        lines = (f"{age};Voici la réponse {row}.\n" for row in rows)
        Path("s.csv").write_text("âge;réponse\n" + "".join(lines), "utf-8")

    save("ABC", 20)
    folder = start("s.csv")
    reject_something(folder, "s-1")
    reject_something(folder, "s-3")
    save(order, 30)
    entries = start("s.csv").entries
    documents = {name: entry.file.state().document for name, entry in entries.items()}
    rows = [documents[f"s-{rank + 1}"] for rank in range(len(order))]
    assert "".join(document.text[-2] for document in rows) == order
    assert all(document.metadata == {"âge": "30"} for document in rows)
    assert sorted(d.text[-2] for d in documents.values() if d.rejected.mentions) == ["A", "C"]


@pytest.mark.parametrize("command", ["convert texts", "annotate texts", "convert other"])
def test_no_other_command_replaces_work_that_maillon_wrote(maillon, work, command):
    maillon("convert", "work", "-o", "out")
    saved = Path("out/a.json").read_bytes()
    code, _, said = maillon(*command.split(), "-o", "out")
    assert (code, Path("out/a.json").read_bytes()) == (1, saved)
    assert "holds a person's annotations" in said
    assert "overwrite" not in said

    code, _, said = maillon(*command.split(), "-o", "out", "--overwrite")
    (copy,) = Path("out").glob("*.bak")
    assert (code, copy.read_bytes()) == (0, saved)
    assert copy.name in said


def test_nor_work_that_an_earlier_release_wrote(maillon, work):
    maillon("convert", "work", "-o", "out")
    ledger = Path("out/.maillon-written")
    ledger.write_text(" ".join(ledger.read_text().split()[:3]) + "\n")
    assert maillon("convert", "texts", "-o", "out")[0] == 1
    assert chains_in("out/a.json") == spans_by_chain(work)


def test_a_scheme_that_changes_is_applied_to_all_and_what_no_longer_fits_is_kept(maillon, work):
    Path("texts/b.txt").write_text("il pleut sur la ville", "utf-8")
    first, second = Scheme(["PERS", "LIEU"]), Scheme(["PERS", "ORG"])
    corpus = start("texts", scheme=first)
    change(corpus, "b", lambda draft: draft.put(Mention("m", [(13, 21)], "LIEU")))
    assert "type « LIEU » (1)" in start("texts", scheme=second).notes[0]
    Path("texts/c.txt").write_text("un texte de plus", "utf-8")
    for _ in range(2):
        corpus = start("texts")
        assert [document.scheme for document in glozz_io.read("out")] == [second] * 3
    assert [m.type for m in glozz_io.read("out/b.json")[0].mentions] == ["LIEU"]
    change(corpus, "b", lambda draft: draft.put(Mention("m", [(13, 21)], "ORG")))
    assert not corpus.entries["b"].misfits
    Path("texts/c.txt").write_text("un texte corrigé", "utf-8")
    assert not start("texts").failures


def test_documents_with_two_schemes_get_a_warning(maillon, work):
    schemes = {"a": Scheme(["PERS"]), "b": Scheme(["ORG"])}
    glozz_io.write([Document(k, f"{k} dort", scheme=x) for k, x in schemes.items()], "two")
    assert "its scheme is not that of" in maillon("scheme", "two")[2]


def test_a_colleagues_folder_among_the_texts_is_no_input(work):
    reject_something(start("texts", output="texts/anna"), "a")
    corpus = start("texts", output="texts/bob")
    assert list(corpus.entries) == ["a"]
    assert any("another review" in note for note in corpus.notes)


def test_suggestions_in_its_own_file_stay_there(maillon, work):
    maillon("annotate", "texts", "-o", "out")
    suggested = glozz_io.read("out")[0].mentions
    reject_something(start("texts"), "a")
    assert glozz_io.read("out")[0].mentions == suggested != []


def test_a_change_of_the_inputs_text_and_of_the_annotator_are_said(work):
    reject_something(start("texts", annotator="bob"), "a")
    Path("texts/a.txt").write_text(work.text + " voilà", "utf-8")
    changed, credited = start("texts", annotator="anna").notes
    assert "carry your work onto the new text" in changed
    assert "is the work of bob" in credited
