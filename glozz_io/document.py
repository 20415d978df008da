"""The one form that every format is read into and written from.

These classes are also the shape of Maillon's JSON: its checks and its schema are derived from them.
"""

from __future__ import annotations

from collections.abc import Container, Iterable
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

Span = tuple[int, int]
"""Start and exclusive end, in code points."""
Chains = list[list[Span]]
Category = Literal[
    "name",
    "definite",
    "demonstrative",
    "indefinite",
    "possessive",
    "personal-pronoun",
    "relative-pronoun",
    "other-pronoun",
    "zero-subject",
]
NOMINAL: tuple[Category, ...] = "name", "definite", "demonstrative", "indefinite"
Function = Literal["subject", "object", "oblique", "noun-complement", "other"]
Number = Annotated[float, Meta(gt=-1e15, lt=1e15)]


@dataclass(slots=True)
class Utterance:
    """A turn of speech, or a sentence or line of written text."""

    start: int
    end: int
    speaker: str | None = None
    start_time: Number | None = None
    end_time: Number | None = None
    section: int | None = None


@dataclass(slots=True)
class Mention:
    """A referring expression or an expletive. A discontinuous one has several spans."""

    id: str
    spans: Annotated[list[Span], Meta(min_length=1)]
    type: str | None = None
    referring: bool = True
    features: dict[str, str] = field(default_factory=dict)
    score: Number | None = None
    """For a prediction: the probability that this is a mention."""
    chain_score: Number | None = None
    """For a prediction: the probability that it is in the right chain."""
    entity: str | None = None
    """The name that an annotator gave to its chain."""
    chain_unknown: bool = False
    """Nobody has chosen its chain. It is listed alone, but is not known to be a singleton."""
    metadata: dict[str, str] = field(default_factory=dict)
    doubtful: bool = False
    """A person should look at it: its span or its chain may well be wrong."""
    predicted: dict[str, str] = field(default_factory=dict)
    """The values that a model filled in on a person's mention, by feature, or under "type"."""
    head: Span | None = field(default=None, compare=False)
    """Its main word. Like the next three, it comes from the parser, and only JSON keeps it."""
    category: Category | None = field(default=None, compare=False)
    function: Function | None = field(default=None, compare=False)
    dislocated: bool | None = field(default=None, compare=False, kw_only=True)
    """It stands before its clause, where a pronoun takes it up. None until it is parsed."""
    suggested: bool = False
    """A model made it, with its chain and its values, and no person has confirmed it."""
    chain_suggested: bool = False
    """It is a person's, but a model chose its chain."""

    @property
    def has_a_models_chain(self) -> bool:

        return self.suggested or self.chain_suggested

    @property
    def lacks_a_persons_chain(self) -> bool:
        return self.chain_unknown or self.has_a_models_chain

    @property
    def is_parsed(self) -> bool:
        return bool(self.head and self.category and self.function) and self.dislocated is not None

    @property
    def start(self) -> int:
        return self.spans[0][0]

    @property
    def end(self) -> int:
        return self.spans[-1][1]

    def values(self) -> dict[str, str]:
        """Its type and its features."""
        return ({"type": self.type} if self.type else {}) | self.features

    def still_predicted(self) -> dict[str, str]:
        """A value that somebody has changed since is theirs."""
        values = self.values()
        return {name: value for name, value in self.predicted.items() if values.get(name) == value}

    def confirmed_values(self) -> dict[str, str]:
        values = () if self.suggested else self.values().items()
        return {
            name: value for name, value in values if value and self.predicted.get(name) != value
        }


@dataclass(slots=True)
class StoredEntity:
    """An entity's id, which it keeps whichever of its mentions come and go."""

    id: str
    mention: str | None = None
    """The id of one of its mentions. None while it has only hints."""
    name: str | None = None
    """Once it has mentions, they bear its name, since that is where programs read and set it."""


@dataclass(eq=False, slots=True)
class Entity:
    """What the mentions of one chain refer to."""

    id: str
    number: int
    """Its chain's place in the document, from 0."""
    mentions: list[Mention]

    @property
    def first(self) -> Mention:
        return self.mentions[0]

    @property
    def name(self) -> str | None:
        """The one that an annotator gave it."""
        return next((mention.entity for mention in self.mentions if mention.entity), None)


@dataclass(slots=True)
class Hint:
    """A person has settled the entity of a suggestion, as by a merge, without confirming it."""

    spans: Annotated[list[Span], Meta(min_length=1)]
    entity: str
    """The id of that entity."""


@dataclass(slots=True)
class Rejections:
    """What a person has turned down. It is not suggested again."""

    mentions: list[list[Span]] = field(default_factory=list)
    links: list[Span] = field(default_factory=list)
    """Where each mention stands whose bridging link was declined."""
    merges: list[tuple[str, str]] = field(default_factory=list)
    """The ids of two entities that are to stay apart."""


@dataclass(slots=True)
class Note:
    """A person's remark on some words. It is never learned or published."""

    id: str
    span: Span
    """A mention's, or any other. It is empty once its words have gone."""
    text: str = ""
    """Empty for "come back to this"."""
    by: str | None = None
    """Who left it, unless that is whoever has the document."""


VoteKind = Literal[
    "marked",
    "not-marked",
    "bounded",
    "left-out",
    "doubted",
    "joined",
    "apart",
    "alone",
    "opened",
    "value",
    "name",
    "link",
    "remark",
    "wording",
    "speaker",
]


@dataclass(slots=True)
class Vote:
    """What some annotators chose, where a merge was not unanimous. See docs/formats.md."""

    mention: str
    """The id of the doubt that shows it."""
    kind: VoteKind
    by: list[str] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    """The mention that it is about, if that is a neighbour which was left out; or some words."""
    target: list[Span] = field(default_factory=list)
    """The mention that they joined it to, kept it apart from, or drew a link to. Or else the
    boundaries that they gave it."""
    link: str = ""
    """The type of that link."""
    feature: str = ""
    """Or "type", "referring" or "relation"."""
    values: dict[str, str] = field(default_factory=dict)
    """By annotator, the feature's value, the entity's name, the words or their speaker."""
    text: str = ""
    """A remark's. It has the votes that came from a file in words."""


@dataclass(slots=True)
class Relation:
    """A typed link from a mention (`source`) to its antecedent or anchor (`target`)."""

    id: str
    type: str
    source: str
    target: str
    features: dict[str, str] = field(default_factory=dict)
    metadata: dict[str, str] = field(default_factory=dict)
    score: Number | None = None
    """For a prediction: the probability that it is right."""
    doubtful: bool = False
    """A person should look at it."""
    suggested: bool = False
    """A model made it, and no person has confirmed it."""


@dataclass(slots=True)
class RelationTypes:
    """What a scheme calls each kind of relation. It does without those that have no name."""

    coreference: list[str] = field(default_factory=list)
    bridging: str = ""
    pronoun_bridging: str = ""
    """For a bridging link from a pronoun, if that has a type of its own."""
    member: str = ""
    """From a group, such as "ils", to each of its members."""
    other: list[str] = field(default_factory=list)

    @property
    def links(self) -> list[str]:
        """Those that join no chains."""
        named = self.bridging, self.pronoun_bridging, self.member, *self.other
        return list(dict.fromkeys(filter(None, named)))

    def bridging_from(self, is_pronoun: bool) -> str:
        return (is_pronoun and self.pronoun_bridging) or self.bridging


@dataclass(slots=True)
class Scheme:
    """What a campaign annotates. A feature that lists no values is free text."""

    types: list[str] = field(default_factory=list)
    chain_speakers: bool = False
    features: dict[str, list[str]] = field(default_factory=dict)
    bookkeeping: list[str] = field(default_factory=list)
    """Further features that are neither learned nor compared. See `scheme/bookkeeping.py`."""
    relations: RelationTypes = field(default_factory=RelationTypes)
    relation_features: dict[str, list[str]] = field(default_factory=dict)

    def admitted(self, values: dict[str, str]) -> dict[str, str]:
        """Those of a model's values, by feature or under "type", that belong in this scheme."""
        lists = self.features | {"type": self.types}
        return {name: value for name, value in values.items() if value in lists.get(name, ())}


@dataclass(frozen=True, slots=True)
class CastRow:
    """This wording is that character. Two characters are never one."""

    wording: str
    character: str = ""
    """Empty for a wording that may mean several people, and is left to the model."""
    number: Annotated[int, Meta(ge=0, lt=1_000_000)] = 0
    """The character's place in the whole corpus's cast, from 1. It decides the colour."""


@dataclass(slots=True)
class Coverage:
    """What was annotated. Outside it, the lack of an annotation means nothing."""

    mentions: bool = True
    chains: bool = True
    ranges: list[Span] | None = None
    """The stretches that a person worked through. None is the whole text, for whoever did it."""


class Seal(msgspec.Struct):
    """The words and speakers that a document had when it was read. See `privacy/seal.py`."""

    sha256: str
    quoted_words: list[int] = msgspec.field(default_factory=list, name="echoes")
    """The checksums of the words and speakers that its labels and features repeat."""


@dataclass(slots=True)
class Document:
    """A text with its annotations. Mentions are sorted by start, then longest first."""

    id: str
    text: str
    utterances: list[Utterance] = field(default_factory=list)
    tokens: list[Span] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    chains: list[list[str]] = field(default_factory=list)
    relations: list[Relation] = field(default_factory=list)
    annotated: Coverage = field(default_factory=Coverage)
    source: dict[str, Any] = field(default_factory=dict)
    """What only the original format can express, under that format's name."""
    annotator: str | None = field(default=None, compare=False)
    """Whose version it is, if it was read from an INCEpTION export. No file keeps it."""
    model: str | None = field(default=None, compare=False)
    """The name of the model that made its predictions."""
    seal: Seal | None = field(default=None, compare=False, repr=False)
    scheme: Scheme | None = field(default=None, compare=False, repr=False)
    """Its campaign's, once one has been declared. JSON and INCEpTION projects keep it."""
    stored_entities: list[StoredEntity] = field(default_factory=list, compare=False)
    """An entity that is not among them has the id of its first mention."""
    hints: list[Hint] = field(default_factory=list)
    rejected: Rejections = field(default_factory=Rejections)
    author: str | None = field(default=None, compare=False)
    """Who is credited with the work, if they gave their name."""
    votes: list[Vote] = field(default_factory=list)
    cast: list[CastRow] = field(default_factory=list, compare=False)
    """The rows of its corpus's cast that concern it, once a person has given or checked one."""
    notes: list[Note] = field(default_factory=list)
    """In the order of the text."""
    metadata: dict[str, str] = field(default_factory=dict, compare=False)
    """What its file says of it, such as the other columns of a survey. It may name somebody."""

    @property
    def entities(self) -> list[Entity]:
        """With their mentions as they now are. Keep the list, since each call looks those up."""
        by_id = {mention.id: mention for mention in self.mentions}
        stored = {entity.mention: entity.id for entity in self.stored_entities}
        taken = {entity.id for entity in self.stored_entities}
        entities = []
        for number, chain in enumerate(self.chains):
            if members := [by_id[name] for name in chain if name in by_id]:
                own = next((stored[name] for name in chain if name in stored), None)
                entities.append(Entity(own or unused_id(members[0].id, taken), number, members))
                taken.add(entities[-1].id)
        return entities

    def entity_by_mention(self) -> dict[str, Entity]:
        """By the id of each referring mention."""
        return {mention.id: entity for entity in self.entities for mention in entity.mentions}

    def text_of(self, mention: Mention) -> str:
        return " … ".join(self.text[start:end] for start, end in mention.spans)


COREFERENCE_TYPES = frozenset({"DIRECTE", "INDIRECTE", "ANAPHORE", "COREFERENCE"})
"""The relation types that join chains. Any other type, bridging included, does not."""
TEXT_VOTES: tuple[VoteKind, ...] = "wording", "speaker"
"""Those on the text itself, where annotators have corrected it differently."""
VOTES = "votes"
"""In a mention's metadata, for other tools than Maillon: its votes, in words."""


def unannotated() -> Coverage:
    return Coverage(mentions=False, chains=False)


def without_annotations(document: Document) -> Document:
    return replace(
        document,
        mentions=[],
        chains=[],
        relations=[],
        annotated=unannotated(),
        stored_entities=[],
        hints=[],
        votes=[],
        notes=[],
        rejected=Rejections(),
        model=None,
        author=None,
    )


def unused_id(wanted: str, taken: Container[str]) -> str:
    while wanted in taken:
        wanted += "+"
    return wanted


def span_order(span: Span) -> Span:
    return span[0], -span[1]


def mention_order(mention: Mention) -> Span:
    return mention.spans[0][0], -mention.spans[-1][1]


def crosses(first: Span, second: Span) -> bool:
    """Whether two spans overlap while neither contains the other."""
    (a, b), (c, d) = first, second
    return a < c < b < d or c < a < d < b


def is_within(span: Span, ranges: Iterable[Span] | None) -> bool:
    """Whether one of the ranges contains the span. None is the whole text."""
    return ranges is None or any(start <= span[0] and span[1] <= end for start, end in ranges)


def join_touching(text: str, pieces: Iterable[Span]) -> list[Span]:
    """Sort pieces, and merge those that overlap or that only white space separates."""
    joined: list[Span] = []
    for start, end in sorted(pieces):
        if joined and not text[joined[-1][1] : start].strip():
            joined[-1] = (joined[-1][0], max(end, joined[-1][1]))
        else:
            joined.append((start, end))
    return joined


def set_chains(document: Document, groups: Iterable[Iterable[str]]) -> None:
    """Sort the mentions and chain them: groups that share a mention merge, the rest are alone."""
    document.mentions.sort(key=mention_order)
    parent = {mention.id: mention.id for mention in document.mentions if mention.referring}

    def root(name: str) -> str:
        while parent[name] != name:
            parent[name] = parent[parent[name]]
            name = parent[name]
        return name

    for group in groups:
        members = [name for name in group if name in parent]
        for name in members[1:]:
            parent[root(name)] = root(members[0])
    chains: dict[str, list[str]] = {}
    for name in parent:
        chains.setdefault(root(name), []).append(name)
    document.chains = list(chains.values())
