"""Suggesting bridging links between the annotator's mentions, on a layer that is for those."""

from __future__ import annotations

from dataclasses import replace

from glozz_io.chains.relations import is_pronoun
from glozz_io.document import COREFERENCE_TYPES
from glozz_io.scheme.declaration import SAME_ENTITY, shipped_scheme
from model.inference.prediction import GivenMention, placed
from recommender.assistant.forms.form import Form
from recommender.inception.suggestions import Suggestion


class BridgingForm(Form):
    """Only the surest, and none from a mention that has a link."""

    def suggest(self) -> list[Suggestion]:
        document = self.state.document
        relations = (document.scheme or shipped_scheme()).relations
        entities = document.entity_by_mention()
        given = [
            GivenMention(m.spans, m.entity, m.referring, None if m.entity else entities.get(m.id))
            for m in document.mentions
        ]
        # An arc needs two marked ends, but the model has to see the mentions between them too.
        mentions = self.text.predict(given, self.extent).mentions if given else []
        linked = {link.source for link in document.relations if link.type not in COREFERENCE_TYPES}
        suggestions = []
        for position, anchor in self.scored_text.bridges.sure(*placed(mentions)).items():
            mention = mentions[position]
            own, other = self._own(mention), self._own(mentions[anchor.position])
            if own and other and own.id not in linked and relations.bridging:
                kind = relations.bridging_from(
                    is_pronoun(document, self.scored_text.parsed(mention))
                )
                if self.task.tags and kind not in self.task.tags:
                    kind = next(
                        (tag for tag in self.task.tags if not SAME_ENTITY.fullmatch(tag)), kind
                    )
                why = f"Understood through {self._quote(mentions[anchor.position])}"
                arc = self._suggestion(mention, kind, anchor.probability, why)
                suggestions.append(replace(arc, antecedent=self.state.marked[other.id]))
        return suggestions
