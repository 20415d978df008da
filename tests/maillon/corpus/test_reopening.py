"""Opening a corpus again reads only what has changed, and finds what reading everything would."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from glozz_io.disk.source import Options, Source
from glozz_io.document import Utterance
from glozz_io.editing.draft import Draft
from glozz_io.files.writing import Output
from glozz_io.text.segmentation import segmented
from maillon.batch.inputs import Batch
from maillon.corpus.corpus import Corpus
from maillon.corpus.source_text import Fingerprint, SourceText


@pytest.fixture(autouse=True)
def texts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in").mkdir()
    for name, thing in {"a": "la gare", "b": "le musée"}.items():
        Path(f"in/{name}.txt").write_text(f"Léa : je cherche {thing}\nAgent : oui\n" * 2, "utf-8")


@pytest.fixture
def read(monkeypatch):
    names, open_source = [], Source.open

    def noted(path, options):
        names.append(path.name)
        return open_source(path, options)

    monkeypatch.setattr(Source, "open", noted)
    return names


def opened(*inputs, **options):
    batch = Batch([Path(place) for place in inputs or ["in"]], Options(**options))
    corpus = Corpus(batch, Output(Path("out"), "json"))
    corpus.open()
    corpus.close()
    return corpus


def shown(corpus):
    entries = {e.id: (e.summary, e.keys, e.source) for e in corpus.entries.values()}
    return entries, corpus.notes, corpus.remarks, corpus.usage.scheme(), corpus.fitting_model


def reject_something(entry):
    def edited(state):
        (draft := Draft(state.document)).reject_mention([(0, 1)])
        return draft.finish().document

    entry.change(edited)


def test_only_the_work_that_has_changed_is_read(read, tmp_path):
    reject_something(opened().entries["b"])
    read.clear()
    quick = opened()
    assert read == ["b.json"]
    assert quick.entries["b"].summary.holds_work
    shutil.rmtree(tmp_path / "default-data" / "index")
    assert shown(opened()) == shown(quick)


def test_a_folder_of_work_alone_is_not_read_again(read):
    opened()
    read.clear()
    assert list(opened("out").entries) == ["a", "b"]
    assert read == []


def test_a_changed_input_and_other_options_are_followed():
    opened()
    Path("in/a.txt").write_text("Marc : bonjour\nZoé : salut\n" * 2, "utf-8")
    assert opened().entries["a"].summary.speakers == ["Marc", "Zoé"]
    assert opened(speakers=False).entries["b"].summary.speakers == []


def test_work_that_was_damaged_or_removed_is_noticed():
    opened()
    Path("out/a.json").write_text('{"format": "maillon/1", "te')
    Path("out/b.json").unlink()
    corpus = opened()
    assert "a.json: is damaged" in str(*corpus.failures)
    assert list(corpus.entries) == ["b"]
    assert Path("out/b.json").is_file()


def test_a_new_input_cannot_take_the_id_of_a_known_one():
    opened()
    Path("a.txt").write_text("Un autre texte.", "utf-8")
    corpus = opened("a.txt", "in")
    assert 'its id, "a", is also that of' in str(*corpus.failures)
    assert corpus.entries["a"].source == Path("in/a.txt")


@pytest.mark.parametrize(
    "text",
    [
        "14/03/2024, 09:15 - Léa: Tu viens ?\n14/03/2024, 09:16 - Marc: <Médias omis>\n",
        "Le meunier vendit sa farine et\n- 47 -\nacheta une jument. Elle boitait.\n",
    ],
)
def test_turns_that_an_earlier_release_found_are_no_change_of_the_source(text):
    Path("in/a.txt").write_text(text, "utf-8")

    def by_lines(state):
        lines = [Utterance(*line.span()) for line in re.finditer(".+", state.document.text)]
        return replace(state.document, utterances=lines, seal=None)

    entry = opened().entries["a"]
    reject_something(entry)
    entry.change(by_lines)
    assert opened().notes == []
    Path("in/a.txt").write_text(text.replace("vi", "re").replace("ve", "re"), "utf-8")
    assert opened().entries["a"].input_differs


def test_turns_that_an_option_asks_for_are_offered():
    reject_something(opened().entries["a"])
    assert opened(speakers=False).entries["a"].input_differs


def test_a_corrected_scan_keeps_its_cut_words_when_its_source_changes():
    scan = "Le meunier vendit sa farine et acheta une ju-\nment grise. Elle boitait.\n"
    work = segmented("a", scan.replace("meunier", "fermier"))
    source = SourceText(Path("a.json"))
    source.keep(Fingerprint.of(segmented("a", scan)))
    latest = source.with_corrections(work, segmented("a", scan.replace("grise", "noire")))
    assert latest.text == work.text.replace("grise", "noire")
