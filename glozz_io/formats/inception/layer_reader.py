"""Reading mentions and chains from each kind of layer that can carry them.

Mentions with the same label are one chain. An arc that says coreference joins the chains of its
two ends, which then go by the label that comes first in the text.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from glozz_io.document import COREFERENCE_TYPES, Document, Mention, Relation, Span, join_touching
from glozz_io.formats.building import AnnotationBuilder
from glozz_io.formats.inception import feature_names, layers
from glozz_io.formats.inception.cas.structures import Annotation, Cas
from glozz_io.formats.inception.layers import RELATION_TYPE, SOURCE, TARGET, confirmed
from glozz_io.formats.stored_names import STATUS
from glozz_io.messages import N_
from glozz_io.text.segmentation import trim


class LayerReader:
    """Adds the annotations of chosen layers to a document."""

    def __init__(self, cas: Cas, builder: AnnotationBuilder) -> None:
        self.cas, self.builder = cas, builder
        self._on_span: dict[Span, Mention] = {}
        self.marked: dict[str, Span] = {}
        """Each mention's span as the annotator drew it, white space included."""
        self.relation_types: dict[Span, str] = {}

    def read_spans(self, layer: str, entity: str | None, kind: str | None) -> None:
        """`entity` and `kind` name the features for the chain's label and the mention's type."""
        labels: defaultdict[str, set[str]] = defaultdict(set)
        features = self._features(layer, but=(entity, kind))
        for item in confirmed(self.cas, layer):
            if mention := self._mention_at(item):
                mention.type = mention.type or item.features.get(kind or "") or None
                for name, feature in features.items():
                    if value := item.features.get(name):
                        mention.features.setdefault(feature, value)
                mention.doubtful |= item.features.get(layers.DOUBT) == layers.DOUBT_MARK
                if relation_type := item.features.get(RELATION_TYPE):
                    self.relation_types[mention.spans[0]] = relation_type
                if label := _label(item, entity):
                    labels[mention.id].add(label)
        if layer == layers.MENTION:
            for mention, pieces in self._discontinuous():
                if found := set(filter(None, (_label(piece, entity) for piece in pieces))):
                    labels[mention.id] |= found
        chains: defaultdict[str, list[str]] = defaultdict(list)
        for name, found in labels.items():
            mention = self.builder.mentions[name]
            if len(found) > 1:
                mention.metadata["labels"] = " | ".join(sorted(found))
                self.builder.source.warn(
                    None,
                    N_(
                        "one span has the labels {metadata}; chain undecided",
                        metadata=mention.metadata["labels"],
                    ),
                )
            else:
                mention.entity, mention.chain_unknown = min(found), False
                chains[mention.entity].append(name)
        for label, members in chains.items():
            self.builder.add_chain(members, label, None)

    def read_expletives(self, layer: str) -> None:
        for item in confirmed(self.cas, layer):
            if (mention := self._mention_at(item)) and mention.entity is None:
                mention.referring, mention.chain_unknown = False, False

    def read_arcs(self, layer: str, feature: str | None) -> None:
        are_bridging = not layers.is_coreference(layer.rpartition(".")[2])
        for item in confirmed(self.cas, layer):
            ends = [self.cas.get(item.features.get(end)) for end in (SOURCE, TARGET)]
            source, target = (self._mention_at(end) if end else None for end in ends)
            if source is None or target is None:
                self.builder.source.warn(item.line, N_("a relation has a dangling link; left out"))
                continue
            label = item.features.get(feature or "") or ("ASSOC" if are_bridging else "COREFERENCE")
            joins = layers.joins_chains(layer, label)
            stated = item.features.get(feature or "", "")
            if (
                joins
                and stated
                and not are_bridging
                and not layers.says_coreference(f"{layer} {stated}")
            ):
                unsure = N_(
                    'an arc labelled "{stated}" on {layer} was taken for coreference',
                    stated=stated,
                    layer=layer,
                )
                self.builder.source.warn(item.line, unsure)
            if joins and are_bridging and label not in COREFERENCE_TYPES:
                # It is a correction, and no relation of the scheme: writers derive those.
                source.chain_unknown = target.chain_unknown = False
                self.builder.add_chain([source.id, target.id], item.id, item.line)
                continue
            relation = Relation(
                f"r{len(self.builder.document.relations) + 1}", label, source.id, target.id
            )
            if joins != (label in COREFERENCE_TYPES):
                relation.type, relation.features = (
                    "COREFERENCE" if joins else "ASSOC",
                    {"label": label},
                )
            if joins:
                source.chain_unknown = target.chain_unknown = False
            self.builder.add_relation(relation, item.line)

    def read_links(self, layer: str, feature: str, is_all: bool) -> set[str]:
        """A link feature. If it `is_all` the coreference, a mention without any is a singleton.

        Returns the types of its links.
        """
        types = set()
        for item in confirmed(self.cas, layer):
            if (source := self._mention_at(item)) and is_all and layers.is_coreference(feature):
                source.chain_unknown = False
            for link in layers.links_in(self.cas, item.features.get(feature, "")):
                types.add(link.type)
                end = self.cas.get(link.features["target"])
                if not source or not end or not (target := self._mention_at(end)):
                    self.builder.source.warn(item.line, N_("a link feature is dangling; left out"))
                    continue
                joins = layers.joins_chains(feature, link.features.get("role", ""))
                name, kind = f"r{len(self.builder.document.relations) + 1}", "COREFERENCE"
                relation = Relation(name, kind if joins else "ASSOC", source.id, target.id)
                if joins:
                    source.chain_unknown = target.chain_unknown = False
                self.builder.add_relation(relation, item.line)
        return types

    def read_chains(self, layer: str, notes: dict[tuple[str, Span], str]) -> None:
        for chain in self.cas.select(layer):
            members: dict[str, Mention | None] = {}
            link = self.cas.get(chain.features.get("first"))
            while link and link.id not in members:
                # One span in two chains is two mentions.
                mention = members[link.id] = self._mention_at(link, is_new=True)
                if mention:
                    mention.type = link.features.get("referenceType") or notes.get(
                        (layers.MENTION_TYPE, link.span)
                    )
                    if not mention.type and (kind := notes.get((layers.PREDICTED_TYPE, link.span))):
                        mention.type = mention.predicted["type"] = kind
                    if status := notes.get((STATUS, link.span)):
                        mention.features[STATUS] = status
                    mention.chain_unknown = False
                following = link.features.get("next", "0")
                if not (link := self.cas.get(following)) and following != "0":
                    self.builder.source.warn(
                        chain.line,
                        N_('a chain has a dangling link: "{following}"', following=following),
                    )
            self.builder.add_chain([m.id for m in members.values() if m], chain.id, chain.line)

    def finish(self) -> Document:
        document = self.builder.finish()
        for entity in document.entities:
            earliest = entity.name
            for mention in entity.mentions:
                mention.entity = earliest
        return document

    def _features(self, layer: str, but: tuple[str | None, ...]) -> dict[str, str]:
        """By its name on the layer, each that holds a plain value."""
        is_ours = layer == layers.MENTION and layers.ORIGINAL in self.cas.types
        read = feature_names.from_layer if is_ours else feature_names.from_any_layer
        found = {}
        names = layers.own_features(self.cas, layer)
        for name in names:
            values = filter(None, (item.features.get(name) for item in self.cas.select(layer)))
            is_other = name not in (*but, *feature_names.OURS)
            if is_other and not layers.links_in(self.cas, next(values, "")):
                is_twin = name.upper() in names  # "def" beside "DEF"
                found[name] = feature_names.from_layer(name) if is_twin else read(name)
        return found

    def _discontinuous(self) -> Iterator[tuple[Mention, list[Annotation]]]:
        by_number: defaultdict[str, list[Annotation]] = defaultdict(list)
        for piece in confirmed(self.cas, layers.PIECE):
            by_number[piece.features.get(layers.PIECE_OF, "").strip()].append(piece)
        for piece in by_number.pop("", []):
            words = self.cas.text[slice(*piece.span)]
            self.builder.source.warn(
                piece.line,
                N_('the piece "{words}" is left out. Give it its mention\'s number', words=words),
            )
        for pieces in by_number.values():
            trimmed = (trim(self.cas.text, *piece.span) for piece in pieces)
            if spans := join_touching(self.cas.text, (s for s in trimmed if s[0] < s[1])):
                mention = Mention(f"m{len(self.builder.mentions) + 1}", spans, chain_unknown=True)
                self.builder.add_mention(mention, pieces[0].line)
                self.marked[mention.id] = spans[0]
                yield mention, pieces

    def _mention_at(self, item: Annotation, is_new: bool = False) -> Mention | None:
        """Stacked annotations are one mention."""
        span = trim(self.cas.text, *item.span)
        if span[0] == span[1]:
            self.builder.source.warn(
                item.line, N_('annotation "{item}" is empty; it is left out', item=item.id)
            )
            return None
        if is_new or span not in self._on_span:
            mention = Mention(f"m{len(self.builder.mentions) + 1}", [span], chain_unknown=True)
            self.builder.add_mention(mention, item.line)
            self._on_span[span], self.marked[mention.id] = mention, item.span
        return self._on_span[span]


def _label(item: Annotation, feature: str | None) -> str | None:
    label = item.features.get(feature or "", "")
    return label if label.strip() else None
