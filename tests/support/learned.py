"""Putting a learned version in a data folder, without the minutes that learning takes."""

import json
import shutil

from model import storage
from recommender.learning.lessons import current_syllabus
from recommender.learning.rounds import Round
from recommender.learning.versions import Version, next_number, scope_record


def pretend_to_learn(store, scope, attempt=None, replaces=None, **provenance):
    """The version is a copy of the shipped model. Returns its folder."""
    attempt, number = attempt or Round.begin(store, scope), next_number(store, scope)
    shutil.copytree(storage.SHIPPED, attempt.draft)
    manifest = json.loads((attempt.draft / "manifest.json").read_text())
    manifest["provenance"] |= provenance
    (attempt.draft / "manifest.json").write_text(json.dumps(manifest))
    names = [item.name for item in store.documents(scope)]
    report = {
        "before": {"CoNLL": 0.5},
        "after": {"CoNLL": 0.6},
        "learned": names,
        "learned_words": 9,
    }
    until = store.last_changes(bool(scope.annotator)).get(scope, 0)
    version, chosen = Version(number, 0, True, report), scope_record(store, scope).chosen
    base = provenance.get("base_sha256", "")
    attempt.finish(
        current_syllabus(store, scope, base), until, "made it", version, replaces or chosen
    )
    return store.model_folder(scope, number)
