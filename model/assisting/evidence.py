"""What a document gives the memory of corrections to learn from."""

from __future__ import annotations

from glozz_io.document import Document, Mention, Scheme, Span
from glozz_io.editing.authorship import worked_stretches
from glozz_io.scheme.bookkeeping import EXPLETIVE, learned_features
from glozz_io.scheme.usage import Usage
from glozz_io.text.coverage import stopping_point
from model.heads.attributes import TYPE
from model.memory import Confirmed, Work


def work_of(document: Document) -> Work:
    """A person's work alone: no suggestion, and no chain or value that a model filled in."""
    own = [mention for mention in document.mentions if not mention.suggested]
    values = [_own_values(mention) for mention in own]
    learned = {TYPE, *learned_features(_scheme_of(document, values))}
    entities = document.entity_by_mention() if document.annotated.chains else {}
    mentions = []
    for mention, answers in zip(own, values, strict=True):
        entity = None if mention.lacks_a_persons_chain else entities.get(mention.id)
        kept = answers and {name: value for name, value in answers.items() if name in learned}
        entity_id = entity.id if entity else None
        mentions.append(Confirmed(mention.spans, entity_id, mention.referring, kept))
    rejections = [spans[0] for spans in document.rejected.mentions if len(spans) == 1]
    return Work(stretches_of(document), mentions, rejections)


def stretches_of(document: Document) -> list[Span]:
    """Those that were worked through. A document that states none goes as far as its mentions."""
    if (stretches := worked_stretches(document)) is not None:
        return stretches
    if not document.mentions:
        return []
    return [(0, stopping_point(document) or len(document.text))]


def _own_values(mention: Mention) -> dict[str, str]:
    """Where she took a predicted value away, she has said that there is none."""
    if (held := mention.values()) == mention.predicted:
        return {}
    cleared = {name: "" for name in mention.predicted if not held.get(name)}
    chosen = mention.confirmed_values()
    return cleared | {name: value for name, value in chosen.items() if value != EXPLETIVE}


def _scheme_of(document: Document, values: list[dict[str, str]]) -> Scheme:
    usage = Usage()
    usage.declare(document.scheme)
    for answers in values:
        for name, value in answers.items():
            if value:
                usage.values[name][value] += 1
    return usage.scheme(Scheme())
