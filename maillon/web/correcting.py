"""Changes of a document's text, typed in the editor or taken from its source, and their undoing."""

from __future__ import annotations

import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace

from cachetools import LRUCache

from glozz_io import Document, Limits
from glozz_io.cast.wordings import wording_of
from glozz_io.disk.guard import keep_copy
from glozz_io.document import TEXT_VOTES, CastRow
from glozz_io.editing.correcting import Disturbed
from glozz_io.editing.draft import Draft, Edited
from glozz_io.editing.rewording import following
from glozz_io.editing.transfer import Carried, carry_work
from glozz_io.editing.turns import Rewriting, rewritten
from glozz_io.errors import EditError
from glozz_io.files.mending import keeping_markup
from glozz_io.messages import _
from glozz_io.text.text_change import TextChange
from maillon.corpus.cast_names import with_cast
from maillon.corpus.corpus import Corpus, Entry
from maillon.corpus.document_file import State
from maillon.corpus.history import History
from maillon.corpus.source_text import Fingerprint, SourceText

_WORD = re.compile(r"\w+")
_REMEMBERED_CHARACTERS = 4_000_000
"""Of the texts that can be gone back to: 200 states of an interview, or a few of a novel."""


@dataclass(frozen=True)
class Corrected:
    """What a change of the text did."""

    id: str
    before: State
    after: State
    change: TextChange
    disturbed: Sequence[Disturbed] = ()
    copy: str = ""
    """The name of the file that keeps the work as it was, if one was made."""


@dataclass(frozen=True)
class Choice:
    """Whose text to take, in the vote that has this rank among a mention's."""

    mention: str
    rank: int
    annotator: str


@dataclass(frozen=True)
class _Side:
    """All that a change of the text can alter, before it or after."""

    state: State
    cast: list[CastRow]
    known_source: Fingerprint | None
    changed_input: Document | None
    change: TextChange
    """From the other side to this one."""


class Corrections:
    """Hold the lock of the corpus's cast, as for any change of the work."""

    def __init__(self, corpus: Corpus, limits: Limits) -> None:
        self._corpus = corpus
        self._limits = limits
        self._shifts = History(corpus).shifts
        self._sides: LRUCache[tuple[str, str], tuple[_Side, _Side]] = LRUCache(
            _REMEMBERED_CHARACTERS,
            lambda sides: min(_REMEMBERED_CHARACTERS, len(sides[0].state.document.text)),
        )

    def rewrite(self, entry: Entry, rewritings: list[Rewriting]) -> Corrected:
        state, source = entry.file.state(), SourceText(entry.file.path)
        typed = " ".join(turn.words for rewriting in rewritings for turn in rewriting.turns)
        self._limits.check_words(entry.id, typed)
        edited, disturbed = rewritten(state.document, rewritings)
        self._limits.check_words(entry.id, edited.document.text)
        if source.known() is None:
            source.keep(Fingerprint.of(state.document))
        return replace(self._take(entry, state, edited), disturbed=disturbed)

    def settle(self, entry: Entry, chosen: Choice) -> Corrected:
        """The text becomes an annotator's at a disputed place, and that dispute is over."""
        state, source = entry.file.state(), SourceText(entry.file.path)
        document = state.document
        own = [vote for vote in document.votes if vote.mention == chosen.mention]
        vote = next(iter(own[chosen.rank : chosen.rank + 1]), None)
        if not (vote and vote.kind in TEXT_VOTES and chosen.annotator in vote.values):
            raise EditError(_("This dispute has been settled already. Reload the page."))
        draft = Draft(document)
        draft.set(votes=[other for other in document.votes if other is not vote])
        if own == [vote]:
            draft.put(replace(draft.mentions[vote.mention], doubtful=False))
        settled = draft.finish().document
        edited, disturbed = rewritten(settled, following(settled, vote, chosen.annotator))
        if source.known() is None:
            source.keep(Fingerprint.of(document))
        return replace(self._take(entry, state, edited), disturbed=disturbed)

    def carried(self, entry: Entry) -> Carried:
        """What her work would be on the text that its source now has."""
        work, source = entry.file.state().document, SourceText(entry.file.path)
        return carry_work(work, source.with_corrections(work, _changed_input(entry)))

    def carry(self, entry: Entry) -> Corrected:
        state, carried = entry.file.state(), self.carried(entry)
        loses_work = any(x.fate == "lost" and not x.mention.suggested for x in carried.disturbed)
        copy = keep_copy(entry.file.path).name if loses_work else ""
        corrected = self._take(entry, state, carried.edited, is_from_source=True)
        return replace(corrected, disturbed=carried.disturbed, copy=copy)

    def settle_source(self, entry: Entry) -> None:
        """Whatever still differs from the source is from now on her own correction."""
        SourceText(entry.file.path).keep(Fingerprint.of(_changed_input(entry)))
        entry.changed_input = None

    def travel(self, entry: Entry, name: str, undoes: bool) -> Corrected:
        state, sides = entry.file.state(), self._sides.get((entry.id, name))
        if sides is None or sides[undoes].state.passages.key != state.passages.key:
            raise EditError(
                _("This correction of the text is too old to be undone. Press J to type it back.")
            )
        here, there = sides[::-1] if undoes else sides
        is_as_left = state.revision == here.state.revision
        document = there.state.document if is_as_left else _moved(state.document, here, there)
        cast = self._corpus.cast.rows
        rows = there.cast if cast == here.cast else cast
        entry.change(lambda _state: with_cast(document, rows, {}), there.state.passages)
        self._shifts.add(state.document, document, there.change)
        if here.changed_input is not there.changed_input:
            SourceText(entry.file.path).keep(there.known_source)
            entry.changed_input = there.changed_input
        if _capitalised(state.document) != _capitalised(document):
            self._corpus.cast.forget_found()
        if rows != cast:
            self._corpus.change_cast(rows)
        return Corrected(name, state, entry.file.state(), there.change)

    def _take(
        self, entry: Entry, state: State, edited: Edited, is_from_source: bool = False
    ) -> Corrected:
        edited = keeping_markup(state.document, edited)
        cast, change = self._corpus.cast, edited.change
        before = self._side(entry, state, change.inverted(state.document.text))
        pairs = self._respelt_cast(entry, state.document.cast, edited.document.cast)
        rows = cast.rows if pairs is None else cast.numbered(pairs)

        def checked(latest: State) -> Document:
            if latest.revision != state.revision:
                raise EditError(_("Another program has just changed this document. Try again."))
            return with_cast(edited.document, rows, {})

        entry.change(checked)
        self._shifts.add(state.document, edited.document, change)
        if _capitalised(state.document) != _capitalised(edited.document):
            cast.forget_found()
        if rows is not cast.rows:
            self._corpus.change_cast(rows)
        if is_from_source:
            self.settle_source(entry)
        name, after = secrets.token_hex(4), self._side(entry, entry.file.state(), change)
        self._sides[entry.id, name] = before, after
        return Corrected(name, state, after.state, change)

    def _side(self, entry: Entry, state: State, change: TextChange) -> _Side:
        known = SourceText(entry.file.path).known() if entry.changed_input else None
        return _Side(state, self._corpus.cast.rows, known, entry.changed_input, change)

    def _respelt_cast(
        self, entry: Entry, before: list[CastRow], after: list[CastRow]
    ) -> list[tuple[str, str]] | None:
        """The corpus's, if a name was respelt. Its old wording stays for the other documents."""
        rows = self._corpus.cast.rows
        respelt = [row for row in after if row not in rows]
        if not respelt:
            return None
        others = (other for other in self._corpus.entries.values() if other is not entry)
        unused = {row.wording for row in before} - {row.wording for row in after}
        unused -= {row.wording for other in others for row in other.file.peek().document.cast}
        names = {row.number: row.character for row in respelt if row.character}
        kept = (row for row in rows if row.wording not in unused)
        pairs = [(row.wording, names.get(row.number, row.character)) for row in [*kept, *respelt]]
        return list({wording_of(words): (words, name) for words, name in pairs}.values())


def _capitalised(document: Document) -> set[str]:
    return {word for word in set(_WORD.findall(document.text)) if word[0].isupper()}


def _changed_input(entry: Entry) -> Document:
    if entry.changed_input is None:
        raise EditError(_("The source file has nothing new for this document. Reload the page."))
    return entry.changed_input


def _moved(document: Document, here: _Side, there: _Side) -> Document:
    """Work that has changed since `here`, on the other side's text, with what that side had."""
    left, goal, draft = here.state.document, there.state.document, Draft(document)
    ours, theirs = Draft(left), Draft(goal)
    untouched = [m for m in goal.mentions if draft.mentions.get(m.id) == ours.mentions.get(m.id)]
    draft.correct_text(there.change, goal.utterances, goal.tokens)
    for mention in untouched:
        is_back = mention.id not in draft.mentions
        draft.put(mention, theirs.entity_of.get(mention.id) if is_back else None)
    for name in theirs.relations.keys() - ours.relations.keys():
        link = theirs.relations[name]
        if link.source in draft.mentions and link.target in draft.mentions:
            draft.link(link)
    for entity, name in theirs.names.items():
        if draft.names.get(entity) == ours.names.get(entity):
            draft.rename(entity, name)
    parts = "annotated", "hints", "rejected", "votes", "notes", "source"
    draft.set(**{x: getattr(goal, x) for x in parts if getattr(document, x) == getattr(left, x)})
    return draft.finish().document
