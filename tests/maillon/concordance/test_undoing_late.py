"""An edit can be undone after any others, and overrules none of them."""

import msgspec
from edits import random_edits
from hypothesis import given
from hypothesis import strategies as st
from samples import through

from glozz_io.editing.fitting import fitted
from glozz_io.editing.records import Records
from maillon.corpus.history import _edit_from


def as_stored(edit):
    return _edit_from(msgspec.Raw(msgspec.json.encode(edit.changes)))


@given(st.integers(0, 10_000))
def test_at_once_it_gives_back_the_document(seed):
    for before, edited in random_edits(seed):
        undoing, left = fitted(as_stored(edited.edit).inverted(), edited.document)
        assert (undoing.apply(edited.document), left) == (before, 0)


@given(seed=st.integers(0, 10_000), rank=st.integers(0, 10))
def test_later_it_leaves_what_has_changed_since(seed, rank, tmp_path_factory):
    history = [edited for _, edited in random_edits(seed)]
    then, now = history[rank].document, history[-1].document
    undone = fitted(as_stored(history[rank].edit).inverted(), now)[0].apply(now)
    old, kept = Records.of(then).mentions, Records.of(undone).mentions
    for mention in now.mentions:
        assert mention == old.get(mention.id) or kept[mention.id] == mention
    assert len({tuple(m.spans) for m in undone.mentions}) == len(undone.mentions)
    assert through(undone, tmp_path_factory.mktemp("undone"), "json").chains == undone.chains
