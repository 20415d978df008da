"""`maillon.annotate`, and the objects that it returns."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import overload

from glozz_io import Document, Limits, UsageError
from glozz_io.chains.labels import chain_labels
from glozz_io.document import Span
from glozz_io.editing.recasting import recast
from glozz_io.files.casts import read_cast
from maillon.batch.annotating import on_threads
from model.annotator import Annotator
from model.assisting.examples import examples_among
from model.completer import Completer
from model.inference.settings import Keep, Settings
from model.shipped import Location, locate
from model.storage import weights_sha256


@dataclass(eq=False)
class Mention:
    """Words that refer to something. Offsets count the characters of the text, as Python does."""

    text: str
    start: int
    end: int
    spans: list[Span] = field(repr=False)
    """Several, if it is in pieces."""
    entity: Entity = field(repr=False)
    type: str | None = field(repr=False)
    features: dict[str, str] = field(repr=False)
    score: float | None = field(repr=False)
    """The probability that it is a mention, unless it was given."""
    doubtful: bool = field(repr=False)
    head: str | None = field(repr=False)
    """Its main word."""
    category: str | None = field(repr=False)
    function: str | None = field(repr=False)


@dataclass(eq=False)
class Entity:
    """A person, thing or idea, with its mentions in the order of the text."""

    name: str
    mentions: list[Mention] = field(default_factory=list)


@dataclass(eq=False)
class Result:
    """What was found in one text."""

    entities: list[Entity]
    """In the order in which they appear, those with one mention included."""
    mentions: list[Mention] = field(repr=False)
    document: Document = field(repr=False)
    """All of it, with expletives and relations, as `glozz_io.write` takes it."""

    @property
    def text(self) -> str:
        return self.document.text

    @property
    def model(self) -> str | None:
        return self.document.model


Text = str | Document


# A string is an iterable of strings too, so the first overload has to come first.
@overload
def annotate(  # type: ignore[overload-overlap]
    texts: Text,
    model: Location | None = None,
    *,
    complete: bool = False,
    keep_mentions: bool = False,
    keep_chains: bool = False,
    chain_speakers: bool = False,
    bridging: bool = False,
    cast: Location | None = None,
    limits: Limits | None = None,
) -> Result: ...
@overload
def annotate(
    texts: Iterable[Text],
    model: Location | None = None,
    *,
    complete: bool = False,
    keep_mentions: bool = False,
    keep_chains: bool = False,
    chain_speakers: bool = False,
    bridging: bool = False,
    cast: Location | None = None,
    limits: Limits | None = None,
) -> list[Result]: ...
def annotate(
    texts: Text | Iterable[Text],
    model: Location | None = None,
    *,
    complete: bool = False,
    keep_mentions: bool = False,
    keep_chains: bool = False,
    chain_speakers: bool = False,
    bridging: bool = False,
    cast: Location | None = None,
    limits: Limits | None = None,
) -> Result | list[Result]:
    """The entities and mentions of a string or a document, or a list of those of each.

    Without `model`, speech gets "ancor" and writing "democrat". A model is loaded once, and kept.
    The other arguments are the options of `maillon annotate`.
    """
    many = texts if isinstance(texts, Iterable) and not isinstance(texts, str | bytes) else None
    documents = [
        _as_document(text, limits or Limits()) for text in ([texts] if many is None else many)
    ]
    if cast is not None:
        rows = read_cast(Path(cast))
        documents = [recast(document, rows) for document in documents]
    folder = locate(model).absolute() if model else None
    keep = Keep.of(keep_mentions, keep_chains, complete)
    settings = Settings(folder, keep, chain_speakers, bridging)
    annotator = _annotator(settings, folder and weights_sha256(folder))
    worker = Completer(annotator, examples_among(documents)) if complete else annotator
    results = list(map(_result, on_threads(documents, worker.annotate)))
    return results[0] if many is None else results


@lru_cache(maxsize=4)
def _annotator(settings: Settings, sha256: str | None) -> Annotator:
    """The hash makes it load a folder again once its model has been replaced."""
    return Annotator(settings)


def _as_document(text: object, limits: Limits) -> Document:
    document = Document("text", text) if isinstance(text, str) else text
    if not isinstance(document, Document):
        raise UsageError(
            f"maillon.annotate takes strings and documents, not {type(text).__name__}. "
            "Read a file with glozz_io.read."
        )
    limits.check_words(document.id, document.text)
    return document


def _result(document: Document) -> Result:
    names = chain_labels(document)
    entities = []
    mentions = {}
    for chain in document.entities:
        entities.append(entity := Entity(names[chain.first.id]))
        for found in chain.mentions:
            mentions[found.id] = Mention(
                text=document.text_of(found),
                start=found.start,
                end=found.end,
                spans=found.spans,
                entity=entity,
                type=found.type,
                features=found.features,
                score=found.score,
                doubtful=found.doubtful,
                head=document.text[slice(*found.head)] if found.head else None,
                category=found.category,
                function=found.function,
            )
            entity.mentions.append(mentions[found.id])
    in_order = [mentions[mention.id] for mention in document.mentions if mention.referring]
    return Result(entities, in_order, document)
