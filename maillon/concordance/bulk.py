"""One decision of a person's, made on many hits of a document."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

from glozz_io.document import Document, Mention, Scheme, Span, crosses, unused_id
from glozz_io.editing.authorship import confirmed
from glozz_io.editing.draft import Draft
from glozz_io.editing.edit import Edit
from glozz_io.editing.sense import check_spans
from glozz_io.formats.tables.rows import one_line
from glozz_io.scheme.bookkeeping import EXPLETIVE
from maillon.concordance.speaker_chains import SpeakerChains
from maillon.corpus.passages import Passages

Kind = Literal["confirm", "reject", "mark", "set", "expletive", "reopen", "chain", "unchain"]
Obstacle = Literal["no mention", "already so", "crossing", "no speaker", "chained otherwise"]


@dataclass(frozen=True)
class Action:
    """`feature` may be "type". An empty `value` removes it."""

    kind: Kind
    feature: str = ""
    value: str = ""


class Target(NamedTuple):
    """A hit. It has no mention's id if it is only words."""

    span: Span
    mention: str = ""


class Effect(NamedTuple):
    """What an action does to one hit."""

    span: Span
    passage: int
    is_in_confirmed_passage: bool
    was: Literal["words", "suggested", "confirmed"]
    detail: str
    """The value that is replaced, or the words of the mention that it is chained to."""


@dataclass
class Outcome:
    """For one document."""

    edit: Edit
    effects: list[Effect] = field(default_factory=list)
    obstacles: Counter[Obstacle] = field(default_factory=Counter)


def outcome_of(
    action: Action,
    targets: Iterable[Target],
    work: Document,
    shown: Document,
    passages: Passages,
    scheme: Scheme,
) -> Outcome:
    """`shown` is the work with its suggestions. Raises `EditError` if the scheme forbids it."""
    decisions = _Decisions(action, work, shown, passages, scheme)
    outcome, done = Outcome(Edit([])), set()
    confirmed_passages = passages.confirmed(work)
    for target in targets:
        check_spans(work, [target.span])
        mention = decisions.mention_of(target)
        span = (mention.start, mention.end) if mention else target.span
        if (key := mention.id if mention else span) in done:
            continue
        done.add(key)
        if obstacle := decisions.decide(span, mention):
            outcome.obstacles[obstacle] += 1
            continue
        passage = passages.number_at(span[0])
        effect = Effect(span, passage, passage in confirmed_passages, "words", "")
        if mention:
            effect = effect._replace(was="suggested" if mention.suggested else "confirmed")
        outcome.effects.append(effect._replace(detail=decisions.detail(mention)))
    if outcome.effects:
        outcome.edit = decisions.draft.finish().edit
    return outcome


class _Decisions:
    """They mean what the editor's gestures do, except that only `confirm` confirms a chain."""

    def __init__(
        self, action: Action, work: Document, shown: Document, passages: Passages, scheme: Scheme
    ) -> None:
        self.draft = Draft(work, scheme)
        self._action, self._scheme = action, work.scheme or scheme
        self._work, self._shown, self._passages = work, shown, passages
        self._by_id = {mention.id: mention for mention in shown.mentions}
        self._by_span = {m.spans[0]: m for m in shown.mentions if not m.spans[1:]}
        self._in_file = {tuple(m.spans): m.id for m in work.mentions if m.suggested}
        self._entities = shown.entity_by_mention()
        self._held = {hint.entity for hint in work.hints}
        """The entities that the work knows, whatever the model says next."""
        own = (m.id for m in work.mentions if m.referring and not m.lacks_a_persons_chain)
        self._held.update(self.draft.entity_of[name] for name in own)
        self._hinted = {tuple(hint.spans) for hint in work.hints}

    def mention_of(self, target: Target) -> Mention | None:
        named = self._by_id.get(target.mention)
        if named and named.start <= target.span[0] and target.span[1] <= named.end:
            return named
        return self._by_span.get(target.span)

    def decide(self, span: Span, mention: Mention | None) -> Obstacle | None:
        kind = self._action.kind
        if kind == "reopen":
            return self._reopen(self._passages.number_at(span[0]))
        if mention is None:
            if kind not in ("mark", "set", "expletive"):
                return "no mention"
            own = (m for m in self.draft.mentions.values() if not m.suggested)
            if any(crosses(span, piece) for other in own for piece in other.spans):
                return "crossing"
            mention = Mention(f"m{self._passages.id_at([span])}", [span], suggested=True)
        obstacle: Obstacle | None = getattr(self, f"_{kind}")(mention)
        return obstacle

    def detail(self, mention: Mention | None) -> str:
        if mention and self._action.kind == "set":
            return mention.values().get(self._action.feature, "")
        if mention and self._action.kind == "confirm" and mention.id in self._entities:
            chain = self._entities[mention.id].mentions
            rank = next(rank for rank, other in enumerate(chain) if other is mention)
            return one_line(self._shown.text_of(chain[rank - 1])) if rank else ""
        return ""

    def _confirm(self, mention: Mention) -> Obstacle | None:
        if not (mention.has_a_models_chain or mention.doubtful):
            return "already so"
        entity = self._entities.get(mention.id) if mention.has_a_models_chain else None
        self._put(mention, confirmed(mention), entity.id if entity else None)
        if entity:
            self._unhint(mention)
            # A suggested entity is known only by its first mention, which has to keep it.
            if entity.id not in self._held and entity.first is not mention:
                self.draft.hint(entity.first.spans, entity.id)
                self._hinted.add(tuple(entity.first.spans))
            self._held.add(entity.id)
            if entity.name in {row.character for row in self._work.cast}:
                self.draft.rename(entity.id, entity.name)
        return None

    def _reject(self, mention: Mention) -> Obstacle | None:
        own = self._in_file.get(tuple(mention.spans)) if mention.suggested else mention.id
        if own:
            self.draft.remove(own)
        self._unhint(mention)
        self.draft.reject_mention(mention.spans)
        return None

    def _mark(self, mention: Mention) -> Obstacle | None:
        if not mention.suggested:
            return "already so"
        self._put(mention, self._as_hers(mention))
        return None

    def _set(self, mention: Mention) -> Obstacle | None:
        feature, value = self._action.feature, self._action.value
        present = mention.confirmed_values() if value else mention.values()
        if present.get(feature, "") == value:
            return "already so"
        self._put(mention, _with_value(self._as_hers(mention), feature, value))
        return None

    def _expletive(self, mention: Mention) -> Obstacle | None:
        if not (mention.referring or mention.suggested):
            return "already so"
        own = replace(confirmed(self._as_hers(mention)), referring=False, chain_unknown=False)
        if "DEF" in own.features and EXPLETIVE in self._scheme.features.get("DEF", ()):
            own = _with_value(own, "DEF", EXPLETIVE)
        self._put(mention, own)
        self._unhint(mention)
        for key, link in list(self.draft.relations.items()):
            if mention.id in (link.source, link.target):
                self.draft.unlink(key)
        return None

    def _reopen(self, passage: int) -> Obstacle | None:
        if passage not in self._confirmed_passages:
            return "already so"
        self.draft.work_through(self._passages.stretch_of(passage, None), is_worked=False)
        return None

    def _chain(self, mention: Mention) -> Obstacle | None:
        if mention.id not in self._speakers.person_of:
            return "no speaker"
        entity = self._speakers.entity_for(mention.id)
        if self.draft.entity_of[mention.id] == entity:
            return "already so"
        if not self._speakers.is_among_pronouns(mention.id):
            return "chained otherwise"
        self.draft.assign(mention.id, entity)
        return None

    def _unchain(self, mention: Mention) -> Obstacle | None:
        if mention.id not in self._speakers.person_of:
            return "no speaker"
        if not self._speakers.is_among_pronouns(mention.id):
            return "chained otherwise"
        if self._speakers.is_first(mention.id):
            return "already so"
        self.draft.assign(mention.id, None)
        return None

    @cached_property
    def _speakers(self) -> SpeakerChains:
        return SpeakerChains(self._work)

    @cached_property
    def _confirmed_passages(self) -> set[int]:
        return self._passages.confirmed(self._work)

    def _as_hers(self, mention: Mention) -> Mention:
        """She has seen its words, and not its chain, which the model goes on suggesting."""
        if not mention.suggested:
            return self.draft.mentions[mention.id]
        return replace(confirmed(mention), chain_unknown=mention.referring)

    def _put(self, shown: Mention, own: Mention, entity: str | None = None) -> None:
        if shown.suggested:
            if in_file := self._in_file.get(tuple(shown.spans)):
                self.draft.remove(in_file)
            own = replace(own, id=unused_id(own.id, self.draft.mentions))
            if own.spans in self._work.rejected.mentions:
                self.draft.reject_mention(own.spans, is_rejected=False)
        self.draft.put(own, entity)

    def _unhint(self, mention: Mention) -> None:
        if tuple(mention.spans) in self._hinted:
            self.draft.hint(mention.spans, None)


def _with_value(mention: Mention, feature: str, value: str) -> Mention:
    """A value that is set is the person's, even if the model had predicted it."""
    predicted = {name: own for name, own in mention.predicted.items() if name != feature}
    if feature == "type":
        return replace(mention, type=value or None, predicted=predicted)
    features = {name: own for name, own in (mention.features | {feature: value}).items() if own}
    return replace(mention, features=features, predicted=predicted)
