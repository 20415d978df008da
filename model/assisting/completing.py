"""A person's work, with suggestions for all the rest."""

from __future__ import annotations

from dataclasses import replace

from glozz_io.document import Coverage, Document, Mention, unused_id
from glozz_io.editing.authorship import persons_work
from glozz_io.editing.draft import Draft
from glozz_io.privacy.blind import is_blind
from glozz_io.text.coverage import without_ranges
from model.assisting.evidence import stretches_of
from model.assisting.suggesting import Suggester, Suggestion
from model.syntax.phrases import add_syntax


def with_suggestions(document: Document, model: str, suggester: Suggester) -> Document:
    """Each says that it is one. The `suggester` follows this document."""
    suggester.read(0, lambda: True)
    work = persons_work(document)
    draft, added = Draft(work, suggester.scheme), []
    for found in suggester.suggest(with_reasons=False):
        own = draft.mentions.get(found.id)
        if own and own.spans == found.spans:
            draft.put(_in_its_suggested_chain(own, found), found.entity)
        else:
            added.append(_suggested(unused_id(found.id, draft.mentions), found))
            draft.put(added[-1], found.entity)
    for entity, name in suggester.characters.items():
        if entity not in draft.names:
            draft.rename(entity, name)
    add_syntax(added, suggester.view, suggester.scored_text.span_scores.phrases)
    draft.set(model=model)
    result = draft.finish(with_relations=True).document
    drawn = {relation.id for relation in work.relations}
    result.relations = [link for link in result.relations if link.suggested or link.id in drawn]
    return result


def work_so_far(document: Document) -> Document:
    """A person's work, which says where it has got to and which chains it leaves open."""
    work = persons_work(document)
    if not document.annotated.chains:
        work.mentions = [replace(m, chain_unknown=m.referring) for m in work.mentions]
    work.annotated = Coverage(ranges=stretches_of(document))
    return work


def has_nothing_to_add(document: Document) -> bool:
    """Whether it is blind, or a person has been through all of its mentions and chains."""
    if is_blind(document):
        return True
    left = without_ranges([(0, len(document.text))], stretches_of(document))
    has_open_text = any(document.text[start:end].strip() for start, end in left)
    has_open_chains = any(m.referring and m.lacks_a_persons_chain for m in document.mentions)
    return document.annotated.chains and not has_open_text and not has_open_chains


def _in_its_suggested_chain(own: Mention, found: Suggestion) -> Mention:
    return replace(
        own,
        chain_unknown=False,
        chain_suggested=True,
        chain_score=found.chain_score,
        doubtful=own.doubtful or found.doubtful,
    )


def _suggested(name: str, found: Suggestion) -> Mention:
    return Mention(
        name,
        found.spans,
        found.type,
        found.referring,
        dict(found.features),
        score=found.score,
        chain_score=found.chain_score if found.referring else None,
        doubtful=found.doubtful,
        suggested=True,
    )
