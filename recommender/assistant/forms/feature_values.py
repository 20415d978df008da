"""Suggesting a mention's type, or the value of one of its features."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from glozz_io.formats.inception.layers import RELATION_TYPE
from glozz_io.scheme.bookkeeping import NEW, new_value
from glozz_io.scheme.declaration import shipped_scheme
from model.heads.attributes import TYPE
from model.inference.decoding import EntityKey
from model.inference.prediction import GivenMention, PredictedMention
from recommender.assistant.forms.form import (
    CLOSE,
    MOST_LABELS,
    ON_ENTITIES,
    ON_MENTIONS,
    Form,
    with_reason,
)
from recommender.errors import RequestError
from recommender.inception.evident_work import TAG_SYNONYMS, model_type
from recommender.inception.suggestions import Suggestion

_FROM_CHAINS = {NEW: ["YES", "NO"], RELATION_TYPE: shipped_scheme().relations.coreference}


class FeatureForm(Form):
    """Suggests the feature's likeliest values on each mention that has none yet."""

    def suggest(self) -> list[Suggestion]:
        attribute = self.task.attribute or TYPE
        known = _FROM_CHAINS.get(attribute) or self._known(attribute)
        if self.task.attribute and not known:
            return []  # until it has been learned
        tags, suggestions = self._type_tags(known), []
        valued = [found for found in self._values(attribute) if not self._has_value(found[0])]
        questions = ON_ENTITIES if attribute in _FROM_CHAINS else [*ON_MENTIONS, attribute]
        reasons = self._reasons([mention for mention, _ in valued], questions)
        for (mention, values), reason in zip(valued, reasons, strict=True):
            ranked = [(tags[name], p) for name, p in values if name in tags]
            for rank, (tag, probability) in enumerate(ranked[:MOST_LABELS]):
                if probability >= CLOSE * ranked[0][1]:
                    why = f"{tag}: {probability:.0%} likely"
                    found = self._suggestion(mention, tag, probability, why)
                    suggestions.append(with_reason(found, None if rank else reason))
        return suggestions

    def _known(self, attribute: str) -> list[str]:
        """The model's values, and those that the annotator has taught."""
        taught = self.text.taught.values if self.text.taught else []
        of_model = self.scored_text.span_scores.engine.labels.get(attribute, [])
        return list(dict.fromkeys([*of_model, *(x for name, x in taught if name == attribute)]))

    def _has_value(self, mention: PredictedMention) -> bool:
        own, attribute = self._own(mention), self.task.attribute
        return bool(own and (own.features.get(attribute) if attribute else own.type))

    def _relabel(self, mentions: list[PredictedMention], attribute: str) -> None:
        """Also in a worked stretch, where values may come later. Its other values stay the
        model's, or a change in one of those would be given as the reason."""
        if not self.text.taught:
            return
        spans = [mention.words for mention in mentions]
        profiles = self.scored_text.span_scores.describe(spans)
        taught = self.text.taught.labels(spans)
        for mention, profile, labels in zip(mentions, profiles, taught, strict=True):
            mention.labels = profile.labels
            if attribute in labels:
                values, probabilities = zip(*labels[attribute], strict=True)
                layout = {attribute: (slice(0, len(values)), list(values))}
                mention.labels = profile.labels.replaced(layout, np.array(probabilities))

    def _values(self, attribute: str) -> Iterator[tuple[PredictedMention, list[tuple[str, float]]]]:
        """Each referring mention, with the attribute's possible values, likeliest first."""
        document = self.state.document
        given = [GivenMention(m.spans, m.entity, m.referring) for m in document.mentions]
        if attribute not in _FROM_CHAINS:
            mentions = self.text.mentions(given, self.extent, self._floor)
            self._relabel([m for m in mentions if not self._has_value(m)], attribute)
            yield from ((m, m.labels.get(attribute, [])) for m in mentions if m.referring)
            return
        firsts: dict[EntityKey, PredictedMention] = {}
        for mention in self.text.predict(given, self.extent, floor=self._floor).mentions:
            choice = mention.choices[0]
            first = firsts.setdefault(choice.entity, mention)
            if attribute != RELATION_TYPE:
                yield mention, [(new_value(first is mention, mention.type), choice.probability)]
            elif first is not mention:
                yield mention, [(self._relation_type(mention, first), choice.probability)]

    def _type_tags(self, labels: list[str]) -> dict[str, str]:
        if self.task.tags is None:
            used = sorted({m.type for m in self.state.document.mentions if m.type})
            return {label: label for label in labels} | {model_type(tag): tag for tag in used}
        tags = {tag.lower(): tag for tag in self.task.tags} | {tag: tag for tag in self.task.tags}
        found = {
            label: tags[name]
            for label in labels
            for name in (*TAG_SYNONYMS.get(label, ()), label.lower(), label)
            if name in tags
        }
        if not found:
            raise RequestError(
                f'The tagset of "{self.task.feature}" has none of the labels that the model knows '
                f"({', '.join(labels)}). Add them under Settings > Tagsets, or annotate a few "
                "documents, so that the model learns yours."
            )
        return found
