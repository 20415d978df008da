"""Suggesting arcs from the annotator's mentions to their antecedents."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

from glozz_io.document import COREFERENCE_TYPES
from glozz_io.formats.inception.layers import is_coreference
from model.inference.prediction import GivenMention
from model.memory import OPENS_ENTITY
from recommender.assistant.forms.form import Form, close_choices, with_reason
from recommender.errors import RequestError
from recommender.inception.suggestions import Suggestion


class ArcForm(Form):
    """Suggests an arc for each mention that no arc attaches to an earlier one yet."""

    def suggest(self) -> list[Suggestion]:
        document = self.state.document
        entities = document.entity_by_mention()
        given = [
            GivenMention(m.spans, m.entity, m.referring, entities.get(m.id))
            for m in document.mentions
        ]
        mentions = self.text.predict(given, self.extent, detect=False).mentions
        arcs = [r for r in document.relations if r.type in COREFERENCE_TYPES]
        used = Counter(arc.features.get("label", arc.type) for arc in arcs)
        bridged = {frozenset((r.source, r.target)) for r in document.relations}
        rank = {mention.id: n for n, mention in enumerate(document.mentions)}
        attached = {max(arc.source, arc.target, key=rank.__getitem__) for arc in arcs}
        seen_chains = set()
        suggestions = []
        for mention, taught in zip(mentions, self._reasons(mentions, [OPENS_ENTITY]), strict=True):
            own = self._own(mention)
            assert own is not None
            is_joined = own.id in attached or (not own.entity and entities[own.id] in seen_chains)
            seen_chains.add(entities[own.id])
            for choice in [] if is_joined else close_choices(mention.choices):
                if choice.antecedent is None:
                    continue
                earlier = self._own(mentions[choice.antecedent])
                if earlier and frozenset((own.id, earlier.id)) not in bridged:
                    label = self._relation_type(mention, mentions[choice.antecedent])
                    reason = self._reason(choice, mentions)
                    arc = self._suggestion(
                        mention, self._arc_tag(label, used), choice.probability, reason
                    )
                    arc = with_reason(arc, taught if choice is mention.choices[0] else None)
                    suggestions.append(replace(arc, antecedent=self.state.marked[earlier.id]))
        return suggestions

    def _arc_tag(self, label: str, used: Counter[str]) -> str:
        """ANCOR's relation type, unless the project has its own word for coreference."""
        own = [name for name, _ in used.most_common() if name not in COREFERENCE_TYPES]
        if self.task.tags is None:
            return own[0] if own and label not in used else label
        tags = [tag for tag in self.task.tags if is_coreference(tag)]
        if not tags:
            raise RequestError(
                f'The tagset of "{self.task.feature}" has no tag for coreference. Under Settings > '
                "Tagsets, add DIRECTE, INDIRECTE and ANAPHORE, or one tag such as coref."
            )
        return max(tags, key=lambda tag: (tag.upper() == label, used[tag], "coref" in tag.lower()))
