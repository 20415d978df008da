"""Putting a learned version in a data folder, without the minutes that learning takes."""

import json
import os
import shutil

from model import storage
from recommender.learning.rounds import Round
from recommender.learning.training_set import current_training_set
from recommender.learning.versions import next_number
from recommender.store.records import RoundResult, Version


def pretend_to_learn(store, scope, attempt=None, replaces=None, names=None, **provenance):
    """The version is a copy of the shipped model, which has learned `names`. Returns its folder."""
    attempt, number = attempt or Round.begin(store, scope), next_number(store, scope)
    os.makedirs(attempt.draft)
    for name in storage.FILES:
        shutil.copy(storage.SHIPPED / name, attempt.draft)
    manifest = json.loads((attempt.draft / "manifest.json").read_text("utf-8"))
    manifest["provenance"] |= provenance
    (attempt.draft / "manifest.json").write_text(json.dumps(manifest), "utf-8")
    report = {
        "before": {"CoNLL": 0.5},
        "after": {"CoNLL": 0.6},
        "learned": names or [item.name for item in store.documents(scope)],
        "learned_words": 9,
    }
    until = store.last_changes(bool(scope.annotator)).get(scope, 0)
    learned = current_training_set(store, scope, provenance.get("base_sha256", "")).packed()
    version, chosen = Version(number, 0, True, report), store.scope_record(scope).chosen
    attempt.finish(RoundResult("made it", until, learned, version, replaces or chosen, number))
    return store.model_folder(scope, number)
