import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from model.engines.state_cache import StateCache

WINDOW = SimpleNamespace(subwords=[1], speakers=[0], firsts=[0], lasts=[0], own=slice(0, 1))
STATES = np.arange(25_000, dtype=np.float32)


@pytest.fixture
def cache(tmp_path):
    return StateCache(tmp_path / "states", megabytes=1)


def is_computed(cache, text):
    calls = []
    found = cache.of_text(text).get("layers", [WINDOW], STATES, lambda: calls.append(1) or STATES)
    assert np.array_equal(found, STATES)
    return bool(calls)


def test_it_stays_within_its_size_and_keeps_what_was_used_last(cache):
    for number in range(30):
        is_computed(cache, str(number))
        is_computed(cache, "0")
    assert 0 < sum(path.stat().st_size for path in cache.folder.glob("*/*")) <= 2**20
    assert [is_computed(cache, text) for text in ("29", "0", "1")] == [False, False, True]


def test_removing_its_folder_erases_a_text_while_the_cache_is_open(cache):
    assert is_computed(cache, "a") and is_computed(cache, "b")
    shutil.rmtree(cache.folder / cache.of_text("a").text_sha256)
    assert [is_computed(cache, text) for text in "baa"] == [False, True, False]


def test_the_states_that_a_release_kept_do_not_hold_the_space_for_good(cache):
    unindexed = cache.folder / ("0" * 64) / "window"
    unindexed.parent.mkdir(parents=True)
    unindexed.write_bytes(b"states")
    assert [is_computed(cache, "a"), is_computed(cache, "a")] == [True, False]
    assert not unindexed.exists()


def test_a_damaged_index_costs_only_time(cache):
    cache.folder.mkdir()
    (cache.folder / "cache.db").write_bytes(b"not a database" * 100)
    assert is_computed(cache, "a")


def test_a_disk_that_is_nearly_full_is_left_to_the_corrections(cache, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=2**20))
    assert is_computed(cache, "a")
    assert not list(cache.folder.glob("*/*"))
