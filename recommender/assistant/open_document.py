"""What the assistant is asked about, and what it answers to an editor."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from glozz_io.document import Document, Scheme, Span
from model.assisting.settled import IdAt, plain_id
from model.assisting.suggesting import SuggestedLink, Suggestion
from model.memory import Tally
from recommender.store.records import Campaign


@dataclass(frozen=True)
class OpenDocument:
    """A document as it now stands, with whose it is. Offsets count code points."""

    document: Document
    campaign: Campaign
    user: str
    name: str
    """What the campaign calls it."""
    proposed: Document | None = None
    """The same text, with suggestions that came in a file."""
    scheme: Scheme | None = None
    """The one in use, for a document that declares none."""
    id_at: IdAt = plain_id
    layer: str = ""
    """INCEpTION asks about each layer and feature apart, and each shows the work in its own way."""

    @property
    def key(self) -> tuple[str, str, str]:
        """It stays the same through every edit."""
        return self.campaign.name, self.user, self.name


@dataclass(frozen=True)
class Suggested:
    """All the suggestions that begin in one stretch of a text."""

    stretch: Span
    mentions: list[Suggestion]
    links: list[SuggestedLink]
    is_finished: bool
    """Whether the model has read all that it is going to. It reads nothing of a blind document."""
    is_near: bool = False
    """Whether the stretch stops short of what has been read."""
    record: Tally | None = None
    """It is left out of an answer that stops short, which has to be quick."""
    set_aside: Sequence[Span] = ()
    """Near the focus, likeliest first: what corrections only just keep from being suggested."""
    characters: Mapping[str, str] = field(default_factory=dict)
    """By the id of each entity that is a character of the document's cast, its name."""
