"""One attempt to improve one scope's model."""

from __future__ import annotations

import secrets
from dataclasses import dataclass
from pathlib import Path

from filelock import Timeout

from recommender.store.records import RoundResult, Scope
from recommender.store.store import Store


def has_worker(store: Store) -> bool:
    try:
        with store.learning_lock().acquire(timeout=0):
            return False
    except Timeout:
        return True


@dataclass(frozen=True)
class Round:
    """It holds a token, which erasing any of its project's data takes away."""

    store: Store
    scope: Scope
    token: str

    @classmethod
    def begin(cls, store: Store, scope: Scope) -> Round:
        store.begin_round(scope, token := secrets.token_hex(8))
        return cls(store, scope, token)

    @property
    def draft(self) -> Path:
        """Where its model is written. It gets a version's number only once it is whole."""
        return self.store.models_of(self.scope) / "draft"

    @property
    def is_live(self) -> bool:
        record = self.store.round_record(self.scope)
        return record is not None and record.token == self.token

    def advance(self, share: float) -> None:
        self.store.advance_round(self.scope, self.token, share)

    def fail(self, cause: str) -> None:
        self.store.fail_round(self.scope, self.token, cause)

    def finish(self, result: RoundResult) -> None:
        self.store.finish_round(self.scope, self.token, result, self.draft)
