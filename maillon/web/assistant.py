"""The assistant's suggestions as a page takes them: in UTF-16 units, and only what has changed."""

from __future__ import annotations

import dataclasses
import secrets
import threading
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import dropwhile, islice

from cachetools import LRUCache
from msgspec import Struct
from msgspec.structs import replace

from glozz_io import FormatError
from glozz_io.document import CastRow, Document, Span, join_touching
from glozz_io.editing.transfer import carried_onto
from glozz_io.text.offsets import Utf16
from glozz_io.text.ordering import natural_order
from glozz_io.text.text_change import TextChange
from maillon.corpus.corpus import Corpus, Entry
from maillon.corpus.document_file import State
from maillon.web.casting import CastsInForce
from maillon.web.learning import Feeder
from maillon.web.moved_suggestions import Mover
from model.assisting.merges import Merge
from model.assisting.suggesting import Assessment, SuggestedLink, Suggestion
from model.memory import Tally
from recommender.assistant.assistant import OPEN_IN_EDITORS
from recommender.assistant.open_document import OpenDocument, Suggested
from recommender.assistant.reviewed_folder import USER, ReviewedFolder
from recommender.settings import ServerSettings

_READ_AHEAD = 3


class Question(Struct):
    """A page's request for suggestions."""

    focus: int
    since: str = ""
    """The `token` of the last answer that it got."""
    read_on: bool = False
    """False after an edit, whose answer covers only what is near the focus, to be quick."""


class Answer(Struct):
    """How the suggestions differ from those of the answer before, or else all of them."""

    token: str
    is_whole: bool
    changed: list[Suggestion]
    removed: list[str]
    read: list[Span]
    """The stretches whose suggestions the page has been given."""
    is_finished: bool
    """Whether the model has read all that it is going to. It reads nothing of a blind document."""
    is_near: bool = False
    """Whether the suggestions far past the focus have yet to follow."""
    links: list[SuggestedLink] = []
    follows_gesture: bool = False
    """Whether the work has changed since the answer before. If not, the background has spoken."""
    record: Tally | None = None
    """The last confirmed passages' suggestions, with her corrections' help and without."""
    set_aside: list[Span] = []
    cast: list[CastRow] = []
    """The rows that concern this document. For a story, those that are only proposed too."""
    characters: dict[str, str] = {}
    """By the id of each entity that is a character of that cast, its name."""


@dataclass
class _Told:
    """What a page has been told of a document, in code points."""

    token: str = ""
    revision: str = ""
    """Of the document."""
    suggestions: dict[str, Suggestion] = field(default_factory=dict)
    links: list[SuggestedLink] = field(default_factory=list)
    read: list[Span] = field(default_factory=list)
    record: Tally | None = None
    characters: dict[str, str] = field(default_factory=dict)

    def with_news(self, news: Suggested, state: State) -> _Told:
        """Elsewhere, what was suggested before stands until the model gets that far."""
        start, end = news.stretch
        text = state.document.text
        near = set(news.characters.values())
        far = {e: name for e, name in self.characters.items() if news.is_near and name not in near}
        elsewhere = {k: s for k, s in self.suggestions.items() if not start <= s.spans[0][0] < end}
        return _Told(
            secrets.token_hex(4),
            state.revision,
            elsewhere | {suggestion.id: suggestion for suggestion in news.mentions},
            [link for link in self.links if not start <= link.source[0] < end] + news.links,
            join_touching(text, [*self.read, news.stretch]) if start < end else self.read,
            self.record if news.is_near else news.record,
            far | dict(news.characters),
        )


class PageAssistant:
    """Answers the pages of one corpus."""

    def __init__(self, corpus: Corpus, settings: ServerSettings) -> None:
        self.folder = ReviewedFolder(settings, corpus.name, corpus.identity(), corpus.fitting_model)
        self._corpus = corpus
        self._assistant = self.folder.assistant
        self._feeder = Feeder(corpus, self.folder) if settings.learning else None
        self._told: LRUCache[tuple[str, str], _Told] = LRUCache(OPEN_IN_EDITORS)
        self._casts = CastsInForce(corpus.cast)
        self._lock = threading.Lock()
        self.base = self._assistant.first.name
        self.scheme = corpus.usage.scheme(self._assistant.first.small.predictor.scheme)
        self.chains_speakers = settings.chain_speakers or self.scheme.chain_speakers

    def status(self, entry: Entry) -> dict[str, object]:
        return self.folder.status(entry.id)

    def suggest(self, entry: Entry, question: Question) -> Answer:
        state = entry.file.state()
        units, text = state.passages.units, state.document.text
        focus = units.to_points(question.focus)
        opened = self._opened(entry, state)
        if not question.since:
            self._assistant.note_new_page(opened)
        news = self._assistant.suggest(opened, focus, question.read_on)
        with self._lock:
            before = self._told.get((entry.id, text), _Told())
            self._told[entry.id, text] = told = before.with_news(news, state)
        if not before.token:
            self._assistant.expect(self._following(entry))
        is_whole = not before.token or question.since != before.token
        known = {} if is_whole else before.suggestions
        changed = [s for key, s in told.suggestions.items() if known.get(key) != s]
        return Answer(
            told.token,
            is_whole,
            [_in_units(suggestion, entry.id, units) for suggestion in changed],
            list(known.keys() - told.suggestions.keys()),
            units.spans_to_units(told.read),
            news.is_finished,
            news.is_near,
            [_link_in_units(link, units) for link in told.links],
            follows_gesture=before.revision != state.revision,
            record=told.record,
            set_aside=units.spans_to_units(list(news.set_aside)),
            cast=opened.document.cast,
            characters=told.characters,
        )

    def carry_over(
        self, entry: Entry, before: State, after: State, change: TextChange
    ) -> tuple[Answer, dict[str, str]]:
        """The suggestions that a correction leaves, to stand until the model has answered.

        With them come the new ids of the suggested entities, by their old ones.
        """
        self.folder.note_correction(before.document.text, after.document.text)
        with self._lock:
            old = self._told.get((entry.id, before.document.text), _Told())
            mover = Mover(before, after, change, old.suggestions.values())
            self._told[entry.id, after.document.text] = told = _Told(
                secrets.token_hex(4),
                old.revision,
                mover.suggestions(entry.id),
                mover.links(old.links),
                mover.stretches(old.read),
                old.record,
                {mover.entities.get(key, key): name for key, name in old.characters.items()},
            )
        units = after.passages.units
        answer = Answer(
            told.token,
            True,
            [_in_units(suggestion, entry.id, units) for suggestion in told.suggestions.values()],
            [],
            units.spans_to_units(told.read),
            is_finished=False,
            links=[_link_in_units(link, units) for link in told.links],
            cast=self._casts.last_applied_to(entry, after.document),
            characters=told.characters,
        )
        return answer, mover.entities

    def assess(self, entry: Entry, spans: list[Span]) -> Assessment:
        state = entry.file.state()
        units = state.passages.units
        found = self._assistant.assess(self._opened(entry, state), units.spans_to_points(spans))
        antecedents = [(units.spans_to_units([span])[0], p) for span, p in found.antecedents]
        return replace(found, antecedents=antecedents, anchors=units.spans_to_units(found.anchors))

    def merges(self, entry: Entry) -> list[Merge]:
        return self._assistant.merges(self._opened(entry, entry.file.state()))

    def note_value(self, feature: str, value: str) -> None:
        """Unless the scheme was declared, it grows with what she codes. Free text stays free."""
        scheme = deepcopy(self.scheme)
        listed = scheme.types if feature == "type" else scheme.features.setdefault(feature, [value])
        if listed and value not in listed:
            listed.append(value)
        self.scheme = scheme

    def read_on(self, entry: Entry) -> bool:
        """A little further, with no page to tell. Says whether all of the text is now read."""
        return self._assistant.suggest(self._opened(entry, entry.file.state()), 0, True).is_finished

    def completed(self, entry: Entry) -> Document:
        state = entry.file.state()
        document = self._assistant.completed(self._opened(entry, state))
        return dataclasses.replace(document, cast=state.document.cast)

    def close(self) -> None:
        if self._feeder:
            self._feeder.stop()
        self._assistant.close()

    def _following(self, entry: Entry) -> Iterator[OpenDocument]:
        """The few that she is likeliest to open next."""
        entries = sorted(self._corpus.entries.values(), key=lambda other: natural_order(other.id))
        later = dropwhile(lambda other: other is not entry, entries)
        for other in islice(later, 1, 1 + _READ_AHEAD):
            with suppress(FormatError):  # its own page says what is wrong with it
                yield OpenDocument(other.file.peek().document, self.folder.campaign, USER, other.id)

    def _opened(self, entry: Entry, state: State) -> OpenDocument:
        if self._feeder:
            self._feeder.note_opened(entry)
        if entry.proposed and entry.proposed.text != state.document.text:
            entry.proposed = carried_onto(entry.proposed, state.document)
        return OpenDocument(
            self._casts.applied_to(entry, state.document),
            self.folder.campaign,
            USER,
            entry.id,
            entry.proposed,
            self.scheme,
            id_at=state.passages.id_at,
        )


def _in_units(suggestion: Suggestion, document: str, units: Utf16) -> Suggestion:
    other_span = suggestion.other_span and units.spans_to_units([suggestion.other_span])[0]
    if (reason := suggestion.reason) and reason.document == document:
        reason = replace(reason, span=units.spans_to_units([reason.span])[0])
    spans = units.spans_to_units(suggestion.spans)
    return replace(suggestion, spans=spans, other_span=other_span, reason=reason)


def _link_in_units(link: SuggestedLink, units: Utf16) -> SuggestedLink:
    source, anchor = units.spans_to_units([link.source, link.anchor])
    return SuggestedLink(source, anchor, link.score)
