"""Suggesting a mention's type, or the value of one of its features."""

from __future__ import annotations

from collections.abc import Iterator

from glozz_io.formats.inception.layers import RELATION_TYPE
from glozz_io.scheme.bookkeeping import NEW, new_value
from glozz_io.scheme.declaration import shipped_scheme
from model.heads.attributes import TYPE
from model.inference.decoding import EntityKey
from model.inference.prediction import GivenMention, PredictedMention
from recommender.assistant.forms.form import CLOSE, MOST_LABELS, Form
from recommender.errors import RequestError
from recommender.inception.suggestions import Suggestion

_FROM_CHAINS = {NEW: ["YES", "NO"], RELATION_TYPE: shipped_scheme().relations.coreference}
_TAG_SYNONYMS = {
    "N": ("nom", "noun", "np", "gn", "sn", "nominal"),
    "PR": ("pro", "pron", "pronom", "pronoun", "pronominal"),
}


class FeatureForm(Form):
    """Suggests the feature's likeliest values on each mention that has none yet."""

    def suggest(self) -> list[Suggestion]:
        attribute = self.task.attribute or TYPE
        known = _FROM_CHAINS.get(attribute) or self.scored_text.span_scores.engine.labels.get(
            attribute, []
        )
        if self.task.attribute and not known:
            return []  # until it has been learned
        tags, suggestions = self._type_tags(known), []
        for mention, values in self._values(attribute):
            own = self._own(mention)
            if not (own and (own.features.get(attribute) if self.task.attribute else own.type)):
                ranked = [(tags[name], p) for name, p in values if name in tags]
                suggestions += [
                    self._suggestion(mention, tag, probability, f"{tag}: {probability:.0%} likely")
                    for tag, probability in ranked[:MOST_LABELS]
                    if probability >= CLOSE * ranked[0][1]
                ]
        return suggestions

    def _values(self, attribute: str) -> Iterator[tuple[PredictedMention, list[tuple[str, float]]]]:
        """Each referring mention, with the attribute's possible values, likeliest first."""
        document = self.state.document
        given = [GivenMention(m.spans, m.entity, m.referring) for m in document.mentions]
        if attribute not in _FROM_CHAINS:
            mentions = self.text.mentions(given, self.extent, self._floor)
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
            return {label: label for label in labels}
        tags = {tag.lower(): tag for tag in self.task.tags} | {tag: tag for tag in self.task.tags}
        found = {
            label: tags[name]
            for label in labels
            for name in (*_TAG_SYNONYMS.get(label, ()), label.lower(), label)
            if name in tags
        }
        if not found:
            raise RequestError(
                f'The tagset of "{self.task.feature}" has none of the labels that the model knows '
                f"({', '.join(labels)}). Add them under Settings > Tagsets, or annotate a few "
                "documents, so that the model learns yours."
            )
        return found
