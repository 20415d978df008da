"""Why a project's stored documents teach nothing, or too little."""

from __future__ import annotations

from glozz_io.text.coverage import FEWEST_MENTIONS as FEWEST_IN_A_ROW
from glozz_io.text.plurals import counted
from model.retraining.held_out import FEWEST_MENTIONS
from recommender.learning.training_set import summaries_of
from recommender.store.records import Scope
from recommender.store.store import Store


def obstacles(store: Store, scope: Scope) -> list[str]:
    errors: list[str] = []
    summaries = summaries_of(store, scope, errors.append)
    found = [error[0].upper() + error[1:].removesuffix(".") for error in errors[:1]]
    if errors[1:]:
        found[0] += f". That leaves out {counted(len(errors), 'document')} in all"
    if sparse := sum(not summary.mentions for summary in summaries):
        found.append(
            f"Too few mentions in {counted(sparse, 'document')}: a stretch teaches once it has "
            f"{FEWEST_IN_A_ROW} close together"
        )
    by_text = {s.text: len(s.mentions) for s in sorted(summaries, key=lambda s: len(s.mentions))}
    counts = [count for count in by_text.values() if count]
    if 0 < sum(counts) < 2 * FEWEST_MENTIONS:
        found.append(
            f"Too few mentions for a new model: there are {sum(counts):,} in "
            f"{counted(len(counts), 'text')}. It takes {FEWEST_MENTIONS} to learn from, and "
            f"{FEWEST_MENTIONS} more that are held out to check the result"
        )
    return found
