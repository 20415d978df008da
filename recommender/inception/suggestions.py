"""The three forms of suggestion: mention types and features, entity labels, and arcs."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from glozz_io.document import COREFERENCE_TYPES, Mention, Span
from glozz_io.labels import Labeller
from glozz_io.relations import relation_type
from glozz_io.scheme import COREFERENCE_RELATIONS, new_value
from glozz_io.uima.layers import RELATION_TYPE, is_coreference
from model.coverage import worked_ranges
from model.decoding import Choice, Entity
from model.labels import TYPE
from model.prediction import Analysis, Given, Predicted
from recommender.errors import RequestError
from recommender.inception.protocol import Task
from recommender.inception.work import Work

MOST_LABELS = 3
CLOSE = 0.6
"""An alternative is offered when it has this share of the best label's probability."""
LONGEST_QUOTE = 50
_FROM_CHAINS = {"NEW": ["YES", "NO"], RELATION_TYPE: COREFERENCE_RELATIONS}
_TAG_SYNONYMS = {
    "N": ("nom", "noun", "np", "gn", "sn", "nominal"),
    "PR": ("pro", "pron", "pronom", "pronoun", "pronominal"),
}


@dataclass(frozen=True)
class Suggestion:
    span: Span
    label: str
    score: float
    explanation: str
    antecedent: Span | None = None
    """For an arc, its other end."""
    is_marked: bool = False
    """Whether the annotator drew this span."""


@dataclass
class Suggester:
    analysis: Analysis
    labeller: Labeller
    task: Task
    work: Work

    def span_labels(self) -> list[Suggestion]:
        if self.task.wants_entities:
            return self._entity_labels()
        attribute = self.task.attribute or TYPE
        known = _FROM_CHAINS.get(attribute) or self.analysis.reading.engine.labels.get(
            attribute, []
        )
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

    def _values(self, attribute: str) -> Iterator[tuple[Predicted, list[tuple[str, float]]]]:
        """Each referring mention, with the attribute's possible values, likeliest first."""
        document = self.work.document
        given = [Given(m.spans, m.entity, m.referring) for m in document.mentions]
        if attribute not in _FROM_CHAINS:
            mentions = self.analysis.mentions(given)
            yield from ((m, m.labels.get(attribute, [])) for m in mentions if m.referring)
            return
        firsts: dict[Entity, Predicted] = {}
        for mention in self.analysis.predict(given).mentions:
            choice = mention.choices[0]
            first = firsts.setdefault(choice.entity, mention)
            if attribute != RELATION_TYPE:
                yield mention, [(new_value(first is mention, _kind(mention)), choice.probability)]
            elif first is not mention:
                yield mention, [(self._relation_type(mention, first), choice.probability)]

    def _relation_type(self, mention: Predicted, antecedent: Predicted) -> str:
        text, kind = self.work.document.text, _kind(mention)
        return relation_type(text[slice(*mention.span)], kind, text[slice(*antecedent.span)])

    def _entity_labels(self) -> list[Suggestion]:
        document = self.work.document
        given = [Given(m.spans, m.entity, m.referring) for m in document.mentions]
        worked = worked_ranges(document.text, (m.spans[0] for m in document.mentions if m.entity))
        prediction = self.analysis.predict(given, worked=worked)
        mentions, names = prediction.mentions, self._names(prediction.mentions)
        suggestions: list[Suggestion] = []
        for mention in mentions:
            own = self._own(mention)
            if own and (own.entity or "labels" in own.metadata):
                continue
            for choice in _close(mention.choices):
                label = choice.entity if isinstance(choice.entity, str) else names[choice.entity]
                reason = self._reason(choice, mentions)
                suggestions.append(self._suggestion(mention, label, choice.probability, reason))
        return _with_look_alikes(suggestions, prediction.look_alikes)

    def arcs(self) -> list[Suggestion]:
        document = self.work.document
        chain_of = {name: n for n, chain in enumerate(document.chains) for name in chain}
        given = [
            Given(m.spans, m.entity, m.referring, chain_of.get(m.id)) for m in document.mentions
        ]
        mentions = self.analysis.predict(given, detect=False).mentions
        arcs = [r for r in document.relations if r.type in COREFERENCE_TYPES]
        used = Counter(arc.features.get("label", arc.type) for arc in arcs)
        bridged = {frozenset((r.source, r.target)) for r in document.relations}
        rank = {mention.id: n for n, mention in enumerate(document.mentions)}
        attached = {max(arc.source, arc.target, key=rank.__getitem__) for arc in arcs}
        seen_chains = set()
        suggestions = []
        for mention in mentions:
            own = self._own(mention)
            assert own is not None
            is_joined = own.id in attached or (not own.entity and chain_of[own.id] in seen_chains)
            seen_chains.add(chain_of[own.id])
            for choice in [] if is_joined else _close(mention.choices):
                if choice.antecedent is None:
                    continue
                earlier = self._own(mentions[choice.antecedent])
                if earlier and frozenset((own.id, earlier.id)) not in bridged:
                    label = self._relation_type(mention, mentions[choice.antecedent])
                    reason = self._reason(choice, mentions)
                    arc = self._suggestion(
                        mention, self._arc_tag(label, used), choice.probability, reason
                    )
                    suggestions.append(replace(arc, antecedent=self.work.marked[earlier.id]))
        return suggestions

    def _own(self, mention: Predicted) -> Mention | None:
        return None if mention.given is None else self.work.document.mentions[mention.given]

    def _suggestion(
        self, mention: Predicted, label: str, probability: float, why: str
    ) -> Suggestion:
        own = self._own(mention)
        span = self.work.marked[own.id] if own else mention.span
        return Suggestion(span, label, round(mention.score * probability, 4), why, None, bool(own))

    def _reason(self, choice: Choice, mentions: list[Predicted]) -> str:
        if choice.antecedent is None:
            return "First mention of this entity"
        words = " ".join(self.work.document.text[slice(*mentions[choice.antecedent].span)].split())
        quote = words if len(words) <= LONGEST_QUOTE else words[:LONGEST_QUOTE] + "…"
        return f"Refers back to « {quote} »"

    def _names(self, mentions: list[Predicted]) -> dict[int, str]:
        """The label that each mention would give to an entity that it began.

        A label that the annotator accepted on a later mention stays free for the mention that
        it was made from, so accepting out of order changes no label.
        """
        taken = {
            mention.entity
            for mention in self.work.document.mentions
            if mention.entity
            and mention.entity.replace("+ #", " #").replace("+", "")
            == self.labeller.label(mention.spans[0], set())
        }
        names = {}
        for position in sorted(range(len(mentions)), key=lambda n: mentions[n].span[1]):
            own = self._own(mentions[position])
            if not (own and own.entity in taken):
                names[position] = self.labeller.label(mentions[position].span, taken)
                taken.add(names[position])
        return names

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


def _kind(mention: Predicted) -> str | None:
    return mention.labels[TYPE][0][0] if TYPE in mention.labels else None


def _close(choices: list[Choice]) -> Iterator[Choice]:
    """The decision, and the alternatives that nearly won. None outscores the decision."""
    best = choices[0]
    yield best
    for choice in choices[1:MOST_LABELS]:
        if choice.probability >= CLOSE * best.probability:
            yield choice._replace(probability=min(choice.probability, best.probability))


def _with_look_alikes(suggestions: list[Suggestion], alike: dict[str, str]) -> list[Suggestion]:
    """Say it on the suggestions of either label, or else on the first one."""
    offered = {suggestion.label for suggestion in suggestions}
    unsaid = [a for a, b in alike.items() if a < b and not offered & {a, b}]
    return [
        replace(suggestion, explanation=suggestion.explanation + _remark(labels, alike))
        if (labels := [suggestion.label] * (suggestion.label in alike) + unsaid[:3] * (number == 0))
        else suggestion
        for number, suggestion in enumerate(suggestions)
    ]


def _remark(labels: Iterable[str], alike: dict[str, str]) -> str:
    return "".join(f". Your labels « {x} » and « {alike[x]} » look like one entity" for x in labels)
