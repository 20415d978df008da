"""Several annotators' versions of the same documents, on the same offsets."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from glozz_io import Document, MaillonError, Mention, UsageError
from glozz_io.disk.source import Options
from glozz_io.document import Scheme, Span
from glozz_io.editing.transfer import carried_onto
from glozz_io.formats.inception.reader import CURATOR
from glozz_io.scheme.usage import following, scheme_of
from glozz_io.text.alignment import Alignment
from glozz_io.text.pairing import pair_by_text
from glozz_io.text.plurals import counted
from maillon.batch.inputs import Batch, names_of, say
from model.scoring.key import Key, scored_spans


@dataclass
class AnnotatorVersion:
    """One annotator's version of one document."""

    document: Document

    @cached_property
    def key(self) -> Key:
        return Key.of(self.document)

    @cached_property
    def mentions(self) -> dict[Span, Mention]:
        """Those that are scored, by span."""
        by_id = {mention.id: mention for mention in self.document.mentions}
        return {span: by_id[name] for name, span in scored_spans(self.document).items()}


@dataclass
class Team:
    """All that a campaign's annotators have done."""

    annotators: list[str]
    documents: dict[str, dict[str, AnnotatorVersion]]
    """By document and annotator. A version in which nothing is annotated is left out."""
    batches: list[Batch]
    curated: dict[str, Document]
    """The finished curations of an export. They are no annotator's version."""
    declared: Scheme | None = None
    """The versions have it too, but with whatever else they use, right or wrong."""

    @property
    def protected(self) -> list[Path]:
        return [path for batch in self.batches for path in batch.inputs.protected]


def read_team(paths: list[Path], options: Options) -> Team:
    """From one export, or from a file or a folder for each annotator."""
    batches = [Batch([path], replace(options, every_annotator=True)) for path in paths]
    names, found = names_of(paths), defaultdict[str, list[Document]](list)
    curated: dict[str, Document] = {}
    for name, batch in zip(names, batches, strict=True):
        documents = list(batch.documents())
        if len(paths) == 1 or any(document.annotator != CURATOR for document in documents):
            curations = {d.id: d for d in documents if d.annotator == CURATOR}
            if len(paths) == 1:
                curated = curations
            elif curations:
                say(f"note: {name}: its curation counts only if this export is given alone")
            documents = [document for document in documents if document.annotator != CURATOR]
        is_export = len({document.annotator for document in documents}) > 1 or len(paths) == 1
        for document in documents:
            found[(document.annotator if is_export else None) or name].append(document)
    if len(found) < 2:
        raise UsageError(
            f"{paths[0]}: has the work of {', '.join(found) or 'nobody'} only. Give an export with "
            "several annotators, or one file or folder for each."
        )
    declared = next((d.scheme for own in found.values() for d in own if d.scheme), None)
    scheme = scheme_of(document for own in found.values() for document in own)
    found = defaultdict(list, {name: following(own, scheme) for name, own in found.items()})
    documents_by_name = paired(found, by_name=len(paths) == 1)
    has_one_each = len(paths) > 1 and all(len(own) == 1 for own in found.values())
    if has_one_each and len(documents_by_name) == len(found):
        raise MaillonError(
            f"{' and '.join(found)} have no text in common, and different texts cannot be compared "
            "or merged. Check the paths."
        )
    return Team(list(found), documents_by_name, batches, curated, declared)


def paired(
    found: dict[str, list[Document]], by_name: bool = False
) -> dict[str, dict[str, AnnotatorVersion]]:
    """Documents are the same if their texts are. Only within one export can their names tell."""
    team: dict[str, dict[str, AnnotatorVersion]] = {}
    firsts: list[Document] = []
    for annotator, documents in found.items():
        partners = _by_name(documents, firsts) if by_name else pair_by_text(documents, firsts)
        for number, document in enumerate(documents):
            if number in partners:
                first = firsts[partners[number]]
            else:
                firsts.append(first := _named_apart(document, annotator, team))
            versions = team.setdefault(first.id, {})
            if document.annotated.mentions and document.annotated.ranges != []:
                versions[annotator] = AnnotatorVersion(_on_text_of(first, document, annotator))
    return team


def _by_name(documents: list[Document], firsts: list[Document]) -> dict[int, int]:
    places = {(first.id, first.text): place for place, first in enumerate(firsts)}
    keys = {number: (document.id, document.text) for number, document in enumerate(documents)}
    return {number: places[key] for number, key in keys.items() if key in places}


def _named_apart(document: Document, annotator: str, taken: Container[str]) -> Document:
    name = document.id
    while name in taken:
        name = f"{name}-{annotator}"
    if name != document.id:
        say(f'warning: {document.id}: {annotator} has quite another text, here called "{name}"')
    return replace(document, id=name)


def _on_text_of(first: Document, document: Document, annotator: str) -> Document:
    if document.text == first.text:
        return replace(document, id=first.id)
    alignment = Alignment(document, first)
    carried = carried_onto(document, first, alignment)
    if not alignment.same_words:
        lost = counted(len(document.mentions) - len(carried.mentions), "mention")
        say(f"warning: {first.id}: the text of {annotator} differs; {lost} could not be placed")
    return carried
