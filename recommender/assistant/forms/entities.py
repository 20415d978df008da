"""Suggesting mentions together with their entity, which is the main form."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from dataclasses import replace

from cachetools import LRUCache, cached

from glozz_io.cast.proposal import ProposedRow, completed, propose_cast
from glozz_io.document import Coverage, Document, Span
from glozz_io.text.coverage import worked_ranges
from model.assisting.settled import open_places
from model.inference.characters import GivenCast
from model.inference.decoding import Choice, EntityKey, choices_of
from model.inference.prediction import Extent, GivenMention, PredictedMention, Prediction, placed
from recommender.assistant.forms.form import (
    MOST_LABELS,
    ON_ENTITIES,
    Form,
    close_choices,
    with_reason,
)
from recommender.assistant.forms.spares import spares
from recommender.inception.explanations import with_ending
from recommender.inception.focus import focus_of
from recommender.inception.suggestions import Suggestion

_MOST_ALTERNATIVES = 5
_UNLIKELY = 0.005
_CASTS_KEPT = 16


class EntityForm(Form):
    """Labels the spans that the model finds, and those that the annotator left without a label."""

    def suggest(self) -> list[Suggestion]:
        state, pre_annotation = self.state, self.state.pre_annotation
        detected = self.names.of_detected(
            self.scored_text, self.extent.words, self._floor, pre_annotation
        )
        given, extent = self._given(), self._open_extent()
        prediction = self.text.predict(
            given, extent, worked=self._passed_over(), floor=self._floor, adopts=not state.is_noted
        )
        mentions, names = prediction.mentions, self._names(prediction.mentions, detected)
        self._name_characters(prediction, names)
        if state.has_editor:
            self._brief_on_cast(prediction, names)
        if state.is_noted and not pre_annotation:
            self._brief_on_unsuggested(prediction, names, given, extent)
        anchors = self._anchors(mentions, names)
        unlabelled = [n for n, m in enumerate(mentions) if not self._is_labelled(m)]
        reasons = self._reasons([mentions[n] for n in unlabelled], ON_ENTITIES)
        suggestions: list[Suggestion] = []
        for position, reason in zip(unlabelled, reasons, strict=True):
            mention = mentions[position]
            own = self._own(mention)
            if not own and pre_annotation and mention.span in pre_annotation.spans:
                continue  # the annotator deleted it
            choices = _by_label(mention.choices, names)
            if own and own.id in state.undecided:
                best, *rest = self._every_option(choices, position, mentions, names)
                is_taught = best.label == choices[0].entity
                suggestions += [with_reason(best, reason if is_taught else None), *rest]
                continue
            others = _alternatives(choices[1:], names[position]) + anchors.get(position, "")
            for choice in close_choices(choices):
                why = self._reason(choice, mentions)
                found = self._suggestion(mention, str(choice.entity), choice.probability, why)
                if choice is choices[0]:
                    found = with_ending(with_reason(found, reason), others)
                suggestions.append(found)
        return _with_look_alikes(suggestions, prediction.look_alikes)

    def _brief_on_cast(self, prediction: Prediction, names: list[str]) -> None:
        declared = self.state.document.cast
        characters = GivenCast(declared).only(prediction.characters)
        self.briefing.cast = declared
        self.briefing.proposed_cast = completed(declared, _found_cast(self.state.document))
        self.briefing.characters = {_label(key, names): name for key, name in characters.items()}

    def _brief_on_unsuggested(
        self, prediction: Prediction, names: list[str], given: list[GivenMention], extent: Extent
    ) -> None:
        expletives = [m.span for m in prediction.expletives if m.given is None]
        shown = [
            GivenMention(
                [m.span] if m.given is None else given[m.given].spans,
                _label(m.choices[0].entity, names),
            )
            for m in prediction.mentions
        ]
        shown += [GivenMention([m.span], referring=False) for m in prediction.expletives]
        self.briefing.expletives = expletives
        self.briefing.spares = spares(self.text, shown, extent, focus_of(self.state, None))

    def _is_labelled(self, mention: PredictedMention) -> bool:
        own = self._own(mention)
        return bool(own and (own.entity or "labels" in own.metadata))

    def _anchors(self, mentions: list[PredictedMention], names: list[str]) -> dict[int, str]:
        """For the editor, in a project that has it: those of each suggestion that opens a chain."""
        if not self.state.offers_bridging:
            return {}
        spans, entities = placed(mentions)
        labels = [_label(entity, names) for entity in entities]
        opening = [
            n for n, m in enumerate(mentions) if m.given is None and m.choices[0].antecedent is None
        ]
        found = self.scored_text.bridges.anchors(spans, entities, opening)
        return {
            position: ". If bridging: " + ", ".join(f"« {labels[a.position]} »" for a in anchors)
            for position, anchors in zip(opening, found, strict=True)
            if anchors
        }

    def _given(self) -> list[GivenMention]:
        """Untouched pre-annotation gives its spans. Its labels are no facts: they only name."""
        state, document = self.state, self.state.document
        entities = document.entity_by_mention()
        hints = dict(state.progress.hints) if state.progress else {}
        own = [
            GivenMention(
                mention.spans,
                hints.pop(mention.spans[0], None)
                if mention.id in state.untouched or not mention.entity
                else mention.entity,
                mention.referring,
                None if mention.entity else entities.get(mention.id),
                wants_alternatives=mention.id in state.undecided,
            )
            for mention in document.mentions
        ]
        is_open, marked = open_places(self.text.document), set(state.marked.values())
        hinted = (span for span in hints if span not in marked and is_open([span]))
        return [*own, *(GivenMention([span], hints[span]) for span in hinted)]

    def _open_extent(self) -> Extent:
        """Without what was rejected or confirmed in Maillon's editor."""
        if not (progress := self.state.progress):
            return self.extent
        noted = replace(self.state.document, annotated=Coverage(ranges=progress.confirmed))
        is_open = open_places(noted)
        return replace(self.extent, admits=lambda span: is_open([span]))

    def _passed_over(self) -> list[Span]:
        """Where a suggestion is no antecedent. A near miss never is one."""
        document = self.state.document
        if self.state.pre_annotation:
            return [(0, len(document.text))]
        if self.state.is_noted:
            return []
        return worked_ranges(document.text, (m.spans[0] for m in document.mentions if m.entity))

    def _names(self, mentions: list[PredictedMention], detected: dict[Span, str]) -> list[str]:
        """For each mention, the label of the entity that it would begin.

        A label that the annotator accepted on a later mention stays free for the mention that
        it was made from, so accepting out of order changes no label.
        """
        marked = self.state.document.mentions
        read = {mention.span[0] for mention in mentions}
        made = {
            m.entity: m.spans[0]
            for m in marked
            if m.entity and m.start in read and self.names.is_made_from(m.entity, m.spans[0])
        }
        drawn = {mention.spans[0] for mention in marked}
        names = {s: name for s, name in detected.items() if s not in drawn or name not in made}
        names |= {span: label for label, span in made.items()}
        names |= {m.spans[0]: m.entity for m in marked if m.entity and m.id in self.state.untouched}
        names = self.names.extended(names, (mention.span for mention in mentions), made)
        return [names[mention.span] for mention in mentions]

    def _name_characters(self, prediction: Prediction, names: list[str]) -> None:
        """A character goes by its name in the cast, or else by a label made from that name."""
        declared = GivenCast(self.state.document.cast).only(prediction.characters)
        taken = {mention.entity for mention in self.state.document.mentions if mention.entity}
        label, labels = self.names.labeller.label, {}
        for entity, character in prediction.characters.items():
            if isinstance(entity, str) or self._is_labelled(prediction.mentions[entity]):
                continue
            if entity in declared:
                labels[entity] = character
            elif words := self.scored_text.cast.first_name_of(character):
                labels[entity] = label(self.scored_text.view.character_span(words), taken)
        reserved = set(labels.values())
        for position, name in enumerate(names):
            if position in labels:
                names[position] = labels[position]
            elif name in reserved:  # as "Luc et Anne" may have, and one label is one chain
                names[position] = label(prediction.mentions[position].span, {*reserved, *names})

    def _every_option(
        self,
        choices: list[Choice],
        position: int,
        mentions: list[PredictedMention],
        names: list[str],
    ) -> list[Suggestion]:
        """The three likeliest entities and a new one, without that which it was just taken from."""
        mention, new = mentions[position], names[position]
        on_screen = {m.entity for m in self.state.document.mentions if m.entity}
        if new in on_screen:  # later mentions still bear the label that this one gave them
            new = self.names.labeller.label(mention.span, on_screen | set(names))
        removed = self.state.removed_labels.get(mention.span)
        others = [choice for choice in choices if choice.entity not in (new, removed)]
        # If it was taken from the chain that it began, an earlier chain is what is wanted.
        alone = sum(c.probability for c in choices if c.entity == new != removed)
        mass = alone + sum(choice.probability for choice in others) or 1.0
        options = [
            self._suggestion(
                mention, str(c.entity), c.probability / mass, self._reason(c, mentions)
            )
            for c in others[:MOST_LABELS]
        ]
        options.append(self._suggestion(mention, new, alone / mass, "A new entity begins here"))
        return sorted(options, key=lambda option: -option.score)


def _label(entity: EntityKey, names: list[str]) -> str:
    return entity if isinstance(entity, str) else names[entity]


@cached(LRUCache(_CASTS_KEPT), key=lambda document: document.text, lock=threading.Lock())
def _found_cast(document: Document) -> list[ProposedRow]:
    return propose_cast([document], ())


def _alternatives(choices: list[Choice], new: str) -> str:
    """The editor reads this too, in `inception/offers.js`."""
    likely = [choice for choice in choices[:_MOST_ALTERNATIVES] if choice.probability >= _UNLIKELY]
    listed = (
        f"{'a new entity' if c.entity == new else f'« {c.entity} »'} {c.probability:.0%}"
        for c in likely
    )
    return f". Or else: {', '.join(listed)}" if likely else ""


def _by_label(choices: list[Choice], names: list[str]) -> list[Choice]:
    """Entities that go by the same label are one choice."""
    totals: dict[str, float] = {}
    antecedents: dict[str, int | None] = {}
    for entity, probability, antecedent in choices:
        label = _label(entity, names)
        totals[label] = totals.get(label, 0.0) + probability
        antecedents.setdefault(label, antecedent)
    return choices_of(totals, totals.values(), antecedents.values())


def _with_look_alikes(suggestions: list[Suggestion], alike: dict[str, str]) -> list[Suggestion]:
    """Say it on the suggestions of either label, or else on the first one."""
    offered = {suggestion.label for suggestion in suggestions}
    unsaid = [a for a, b in alike.items() if a < b and not offered & {a, b}]
    return [
        with_ending(suggestion, _remark(labels, alike))
        if (labels := [suggestion.label] * (suggestion.label in alike) + unsaid[:3] * (number == 0))
        else suggestion
        for number, suggestion in enumerate(suggestions)
    ]


def _remark(labels: Iterable[str], alike: dict[str, str]) -> str:
    return "".join(f". Your labels « {x} » and « {alike[x]} » look like one entity" for x in labels)
