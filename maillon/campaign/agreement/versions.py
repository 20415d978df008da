"""What `agree` compares of each annotator's documents."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from glozz_io import Document, Mention
from glozz_io.document import Span
from glozz_io.editing.authorship import has_worked_stretch, holds_work, is_predicted, persons_work
from maillon.campaign.team import Team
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


Documents = dict[str, dict[str, AnnotatorVersion]]
"""By document and annotator."""


def models_compared(team: Team) -> list[str]:
    """The annotators who are only a model. Beside two people, their versions are left out."""
    versions = [version for own in team.documents.values() for version in own.items()]
    people = {annotator for annotator, document in versions if holds_work(document)}
    predicting = {annotator for annotator, document in versions if is_predicted(document)}
    return sorted(predicting - people) if len(people) < 2 else []


def compared_versions(team: Team, models: list[str]) -> Documents:
    documents: Documents = {name: {} for name in team.documents}
    for name, versions in team.documents.items():
        for annotator, document in versions.items():
            if annotator in models and is_predicted(document):
                documents[name][annotator] = AnnotatorVersion(document)
            elif has_worked_stretch(document):
                documents[name][annotator] = AnnotatorVersion(persons_work(document))
    return documents
