"""Several annotators' versions of the same documents, on the same offsets."""

from __future__ import annotations

from dataclasses import replace

from glozz_io import Document
from glozz_io.cast.faults import SeenRows
from glozz_io.cast.rows import joined
from glozz_io.document import Vote
from glozz_io.messages import N_
from glozz_io.scheme.usage import following, scheme_of
from glozz_io.text.pairing import pair_by_text
from maillon.campaign.common_text import CommonText

_MOST_QUOTED = 10


class Team:
    """All that a campaign's annotators have done."""

    def __init__(self, work: dict[str, list[Document]], by_name: bool = False) -> None:
        """Documents are the same if their texts are. Only in one export can their names tell."""
        everything = [document for own in work.values() for document in own]
        self.annotators = list(work)
        self.declared = next((document.scheme for document in everything if document.scheme), None)
        """The versions have it too, but with whatever else they use, right or wrong."""
        self.documents: dict[str, dict[str, Document]] = {}
        """By document and annotator."""
        self.text_votes: dict[str, list[Vote]] = {}
        """By document, what each annotator has wherever their texts differ."""
        self.warnings: list[str] = []
        self._firsts: list[Document] = []
        scheme, cast_rows = scheme_of(everything), SeenRows()
        for annotator, own in work.items():
            if found := cast_rows.contradiction(joined(r for d in own for r in d.cast), annotator):
                self.warnings.append(
                    N_(
                        "the cast of {annotator} contradicts another: {fault}. Give --cast to "
                        "apply one to all",
                        annotator=annotator,
                        fault=found,
                    )
                )
            self._add(annotator, following(own, scheme), by_name)
        for name, given in list(self.documents.items()):
            self._on_one_text(name, given)

    def _add(self, annotator: str, documents: list[Document], by_name: bool) -> None:
        partners = (_pair_by_name if by_name else pair_by_text)(documents, self._firsts)
        for number, document in enumerate(documents):
            if number in partners:
                first = self._firsts[partners[number]]
            else:
                first = self._with_unused_id(document, annotator)
                self._firsts.append(first)
            versions = self.documents.setdefault(first.id, {})
            versions[annotator] = replace(document, id=first.id)

    def _with_unused_id(self, document: Document, annotator: str) -> Document:
        name = document.id
        while name in self.documents:
            name = f"{name}-{annotator}"
        if name != document.id:
            self.warnings.append(
                N_(
                    '{document}: {annotator} has quite another text, here called "{name}"',
                    document=document.id,
                    annotator=annotator,
                    name=name,
                )
            )
        return replace(document, id=name)

    def _on_one_text(self, name: str, given: dict[str, Document]) -> None:
        common = CommonText(given)
        self.documents[name], self.text_votes[name] = common.versions, common.votes
        if common.votes:
            count = len(common.votes)
            self.warnings.append(
                N_("{document}: the annotators' texts differ in 1 place", document=name)
                if count == 1
                else N_(
                    "{document}: the annotators' texts differ in {count} places",
                    document=name,
                    count=count,
                )
            )
        for annotator, carried in common.versions.items():
            placed = {mention.id for mention in carried.mentions}
            own = given[annotator]
            if lost := [m for m in own.mentions if m.id not in placed and not m.suggested]:
                words = ", ".join(f"« {own.text_of(mention)} »" for mention in lost[:_MOST_QUOTED])
                words += ", …" * (len(lost) > _MOST_QUOTED)
                mentions = N_("{count} mentions", count=len(lost)) if lost[1:] else N_("1 mention")
                self.warnings.append(
                    N_(
                        "{document}: {mentions} of {annotator} could not be placed, since the "
                        "common text lacks the words: {words}",
                        document=name,
                        mentions=mentions,
                        annotator=annotator,
                        words=words,
                    )
                )


def _pair_by_name(documents: list[Document], firsts: list[Document]) -> dict[int, int]:
    places = {(first.id, first.text): place for place, first in enumerate(firsts)}
    keys = {number: (document.id, document.text) for number, document in enumerate(documents)}
    return {number: places[key] for number, key in keys.items() if key in places}
