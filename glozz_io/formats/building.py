"""Assembling a Document from what a reader finds, with the repairs that all formats share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import unquote

from glozz_io.disk.source import Source
from glozz_io.document import (
    COREFERENCE_TYPES,
    Document,
    Mention,
    Relation,
    Span,
    Utterance,
    set_chains,
)
from glozz_io.formats.stored_names import (
    ENTITY,
    NO_REFERENT,
    PREDICTED,
    REFERENT,
    YES,
    own_features,
)
from glozz_io.messages import N_

_MOST_SCHEMAS = 2


@dataclass
class TextBuilder:
    """Lays words out as text, one utterance a line."""

    tokens: list[Span] = field(default_factory=list)
    utterances: list[Utterance] = field(default_factory=list)
    _parts: list[str] = field(default_factory=list)
    _length: int = 0
    _opened: int | None = None
    _gap: str = ""

    def add(self, word: str, space_after: bool = True) -> Span:
        start = self._length + len(self._gap)
        self._parts += (self._gap, word)
        self._length = start + len(word)
        self._gap = " " if space_after else ""
        if self._opened is None:
            self._opened = start
        self.tokens.append((start, self._length))
        return start, self._length

    def add_spaced_by_form(self, word: str) -> Span:
        """For formats that record no spacing: "l'" joins the next word, and "-ce" the last."""
        if word[:1] == "-" and word[1:].isalpha():
            self.join_next()
        return self.add(word, space_after=len(word) == 1 or word[-1] not in "'’")

    def join_next(self) -> None:
        self._gap = self._gap.strip(" ")

    def end_utterance(self, speaker: str | None = None) -> Utterance | None:
        if self._opened is None:
            return None
        self.utterances.append(Utterance(self._opened, self._length, speaker))
        self._opened, self._gap = None, "\n"
        return self.utterances[-1]

    def document(self, name: str) -> Document:
        self.end_utterance()
        return Document(name, "".join(self._parts), self.utterances, self.tokens)


class AnnotationBuilder:
    """Collects mentions, links and chains, and reports each one that makes no sense."""

    def __init__(self, document: Document, source: Source) -> None:
        self.document, self.source = document, source
        self.mentions: dict[str, Mention] = {}
        self._first_on: dict[tuple[Span, ...], str] = {}
        self._groups: list[list[str]] = []
        self._with_stored_names: list[Mention] = []

    def add_mention(self, mention: Mention, line: int | None) -> None:
        """The features that it already has are read as `stored_names.py` writes them."""
        if mention.features:
            self._with_stored_names.append(mention)
        mention.entity = mention.features.pop(ENTITY, mention.entity)
        if "=" in mention.features.get(PREDICTED, ""):
            entries = (entry.partition("=") for entry in mention.features.pop(PREDICTED).split())
            mention.predicted = {unquote(name): unquote(value) for name, _, value in entries}
        if mention.id in self.mentions:
            taken = mention.id
            while mention.id in self.mentions:
                mention.id += "_"
            self.source.warn(
                line,
                N_(
                    'the id "{taken}" is used twice; this one is now "{mention}"',
                    taken=taken,
                    mention=mention.id,
                ),
            )
        twin = self._first_on.setdefault(tuple(mention.spans), mention.id)
        if twin != mention.id:
            self.source.warn(
                line,
                N_(
                    'mention "{mention}" duplicates the span of "{twin}"; both are kept',
                    mention=mention.id,
                    twin=twin,
                ),
            )
        self.mentions[mention.id] = mention

    def add_relation(self, relation: Relation, line: int | None, joins: bool | None = None) -> bool:
        """Returns whether it is kept. `joins` overrides what its type says about chains."""
        ends = [relation.source, relation.target]
        if len(self._known(ends, N_('relation "{name}"', name=relation.id), line)) < 2:
            return False
        if relation.source == relation.target:
            self.source.warn(
                line, N_('relation "{relation}" links a mention to itself', relation=relation.id)
            )
        if relation.features.get(PREDICTED) == YES:
            relation.doubtful = bool(relation.features.pop(PREDICTED))
        relation.features = own_features(relation.features)
        self.document.relations.append(relation)
        if relation.type in COREFERENCE_TYPES if joins is None else joins:
            self._join(ends, line)
        return True

    def add_chain(self, names: Iterable[str], name: str, line: int | None) -> None:
        self._join(self._known(names, N_('chain "{name}"', name=name), line), line)

    def chain_by_referent(self) -> None:
        """REF names a mention's entity. Schemas are derived from it, so they can be stale."""
        stated = {
            name: mention.features[REFERENT].strip()
            for name, mention in self.mentions.items()
            if REFERENT in mention.features
        }
        schemas = Counter(x for g in self._groups for x in {stated.get(name) for name in g})
        # A value that many schemas share is a placeholder, and no entity's name.
        referents = {
            name: referent
            for name, referent in stated.items()
            if referent not in NO_REFERENT and schemas[referent] <= _MOST_SCHEMAS
        }
        named: dict[str, list[str]] = {}
        for name, referent in referents.items():
            mention = self.mentions[name]
            del mention.features[REFERENT]
            if mention.entity:  # so the file's ENTITY was no name
                mention.features[ENTITY] = mention.entity
            mention.entity = referent
            named.setdefault(referent, []).append(name)
        listed = {frozenset(group) for group in self._groups}
        stale = sum(len(g) > 1 and frozenset(g) not in listed for g in named.values())
        stale += sum(len({referents[n] for n in g if n in referents}) > 1 for g in listed)
        if stale and listed:
            self.source.warn(
                None, N_("REF and the schemas disagree on {stale} chains; REF decides", stale=stale)
            )
        for group in self._groups:
            anchors = [name for name in group if name in referents]
            group[:] = [*anchors[:1], *(name for name in group if name not in referents)]
        self._groups += named.values()

    def finish(self) -> Document:
        for mention in self._with_stored_names:
            mention.features = own_features(mention.features)
        self.document.mentions = list(self.mentions.values())
        set_chains(self.document, self._groups)
        return self.document

    def _join(self, names: list[str], line: int | None) -> None:
        self._groups.append(names)
        for name in names:
            if not self.mentions[name].referring:
                self.source.warn(
                    line, N_('the expletive "{name}" is linked; it joins no chain', name=name)
                )

    def _known(self, names: Iterable[str], owner: str, line: int | None) -> list[str]:
        known = []
        for name in names:
            if name in self.mentions:
                known.append(name)
            else:
                self.source.warn(
                    line,
                    N_(
                        '{owner} has a dangling link: "{name}" is no mention; it is left out',
                        owner=owner,
                        name=name,
                    ),
                )
        return known
