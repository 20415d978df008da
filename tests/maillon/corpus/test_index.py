"""What is kept of a file serves only while the file is unchanged."""

import shutil

import pytest

from maillon.batch.index import Index


@pytest.fixture
def length(tmp_path):
    def of(path, grounds=None):
        def read():
            of.readings += 1
            return len(path.read_text())

        return Index(tmp_path / "data").get("length", [path], int, read, grounds)

    of.readings = 0
    return of


def test_a_file_is_read_again_only_after_a_change(tmp_path, length):
    (text := tmp_path / "a.txt").write_text("un")
    assert (length(text), length(text), length.readings) == (2, 2, 1)
    text.write_text("trois")
    assert (length(text), length.readings) == (5, 2)
    assert (length(text, "other options"), length.readings) == (5, 3)


def test_a_damaged_or_deleted_index_is_made_again(tmp_path, length):
    (text := tmp_path / "a.txt").write_text("un")
    length(text)
    (entry,) = (tmp_path / "data/index").iterdir()
    entry.write_bytes(entry.read_bytes()[:-1] + b"\x07")
    assert length(text) == 2
    entry.write_bytes(b"\xff")
    assert length(text) == 2
    shutil.rmtree(tmp_path / "data")
    assert (length(text), length.readings) == (2, 4)


def test_nothing_stays_of_a_deleted_file(tmp_path, length):
    for name in ("a.txt", "b.txt"):
        (text := tmp_path / name).write_text("un")
        length(text)
        text.unlink()
    assert len(list((tmp_path / "data/index").iterdir())) == 1
