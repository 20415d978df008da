"""What the data folder holds."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from typing import Any, NamedTuple

from recommender.inception.protocol import Task
from recommender.settings import CACHE_MEGABYTES

BASE = 0
"""The version number of the model that answers until something is learned."""
FROM_REVIEW = "review"
"""How the identity of a folder under review begins."""


@dataclass(frozen=True)
class Campaign:
    """A project of one INCEpTION, or a folder under review. All else goes by its name."""

    name: str
    identity: str = ""
    """From its recommender's URL. A plain URL has none."""
    inception_id: str = ""
    model: str = ""
    """As `inception/address.py` spells it. Empty until a document has decided."""
    chain_speakers: bool = False

    @property
    def is_review(self) -> bool:
        """Then `maillon review` learns it, and a server leaves it alone."""
        return self.identity.startswith(FROM_REVIEW)


@dataclass(frozen=True)
class Scope:
    """Whose corrections make a model: a project's, or one annotator's in it."""

    project: str
    annotator: str = ""

    def __str__(self) -> str:
        whose = f", annotator {self.annotator}" if self.annotator else ""
        return f"project {self.project}{whose}"

    @property
    def key(self) -> tuple[str, str]:
        return self.project, self.annotator


@dataclass(frozen=True)
class ServerSetup:
    """How the folder's server was last started, for the other processes to know."""

    model: str = ""
    """The folder of `--model`, if it was given."""
    per_annotator: bool | None = None
    """None if no server has said."""
    is_learning: bool = True
    cache_megabytes: int = CACHE_MEGABYTES

    def scope_of(self, project: str, user: str) -> Scope:
        return Scope(project, user if self.per_annotator else "")

    def uses(self, scope: Scope) -> bool:
        return self.per_annotator in (None, bool(scope.annotator))


@dataclass(frozen=True)
class StoredDocument:
    """One annotator's version of a document."""

    user: str
    document: str
    content: str
    """Maillon's JSON, or else the XMI that INCEpTION sent for `task`, just as it came."""
    task: Task | None = None
    type_system: str = ""
    received: float = 0.0

    @property
    def name(self) -> str:
        return document_name(self.document, self.user)

    @property
    def sha256(self) -> str:
        return digest(self.content)


@dataclass(frozen=True)
class Copy:
    """One annotator's copy of a document, which they have opened or corrected."""

    user: str
    document: str
    text_sha256: str
    is_stored: bool = False
    """Whether corrections were stored for it."""

    @property
    def name(self) -> str:
        return document_name(self.document, self.user)


class Person(NamedTuple):
    """An annotator or a curator in one campaign, whoever shares their model."""

    project: str
    user: str


class LessonKey(NamedTuple):
    """All that a lesson follows from."""

    person: Person
    document: str
    work: str
    model: str


@dataclass(frozen=True)
class Version:
    """One attempt to learn. If it was promoted, it has a model folder."""

    number: int
    created: float
    promoted: bool
    report: dict[str, Any]
    """The fields of a `Retraining`. "inherited" is what its parent version had learned."""

    @property
    def learned(self) -> set[str]:
        """The names of all the copies that have shaped it."""
        return {*self.report.get("learned", ()), *self.report.get("inherited", ())}


@dataclass(frozen=True)
class ScopeRecord:
    """What the database says of a scope. `learning/serving.py` says which model answers."""

    chosen: int = BASE
    learned_until: float = 0.0
    outcome: str = ""
    """What the last round came to."""


@dataclass(frozen=True)
class RoundRecord:
    """A scope's round, from its start until one ends well."""

    token: str | None
    """None once it has failed."""
    since: float
    """When it started, or when it failed."""
    done: float
    failures: int
    failing_since: float | None
    cause: str | None


@dataclass(frozen=True)
class RoundResult:
    """What a round that ended well leaves in the folder."""

    outcome: str
    learned_until: float
    training_set: bytes
    version: Version | None
    replaces: int
    serving: int
    """The version that serves from now on, unless someone has chosen another than `replaces`."""


def document_name(document: str, user: str) -> str:
    return "-".join(filter(None, (document, user))) or "document"


def digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "surrogatepass")).hexdigest()
