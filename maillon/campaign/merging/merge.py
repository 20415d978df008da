"""One annotation from several. The majority decides, and every dispute becomes a doubt.

A mention on which the votes tie is kept, as doubtful: removing one takes a key, and finding one
again takes a reading. The model breaks the other ties.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property

from glozz_io import Coverage, Document, Mention, Relation
from glozz_io.chains.relations import complete_relations, set_relation_types
from glozz_io.document import VOTES, Rejections, join_touching, set_chains
from glozz_io.scheme.bookkeeping import NEW, new_value
from maillon.campaign.merging.ballots import Ballot, Place
from maillon.campaign.merging.chain_disputes import Anchors, note_chain_disputes, settled_mentions
from maillon.campaign.merging.chain_votes import elect_chains
from maillon.campaign.merging.link_votes import Drawn, elect_coreference, elect_links
from maillon.campaign.merging.name_votes import elect_labels, note_name_disputes
from maillon.campaign.merging.value_votes import ValueVotes
from maillon.campaign.merging.vote_sentences import VoteSentences
from maillon.campaign.merging.votes import Disputes, Doubted, LeftOut, Marked
from model.inference.loaded_model import Model


def merge_versions(versions: dict[str, Document], model: Callable[[], Model] | None) -> Document:
    """`model` loads a model, and is called only if there is a tie."""
    return _Merge(versions, model).run()


class _Merge:
    """The state of one merging, which is run once."""

    def __init__(self, versions: dict[str, Document], model: Callable[[], Model] | None) -> None:
        self.ballots = [Ballot(name, document) for name, document in versions.items()]
        self.first = self.ballots[0].document
        self._model = model
        self.places = sorted({place for ballot in self.ballots for place in ballot.mentions})
        # A mention can be left out only if there is a neighbour to name it on.
        self.kept_places = [place for place in self.places if self._is_kept(place)] or self.places
        self.disputes = Disputes(self.kept_places)
        self.kept: dict[Place, Mention] = {}

    def run(self) -> Document:
        self._elect_mentions()
        chains = self._chains()
        settled = settled_mentions(chains, self.ballots)
        anchors = Anchors(settled, self.disputes)
        note_chain_disputes(self.ballots, anchors, set(self.kept), self.disputes)
        self._name(chains, anchors)
        self._update_new(chains)
        referring = {place for place, mention in self.kept.items() if mention.referring}
        self.disputes.expletives = self.kept.keys() - referring
        links = list(elect_links(self.ballots, referring, settled, self.disputes))
        coreference, types = elect_coreference(self.ballots, chains, self.disputes)
        sentences = VoteSentences(self.first.text)
        for place, cast in self.disputes.by_host.items():
            self.kept[place].doubtful = True
            self.kept[place].metadata[VOTES] = sentences.on(place, cast)
        merged = replace(
            self.first,
            mentions=list(self.kept.values()),
            relations=[*self._relations(links, "b"), *self._relations(coreference, "r")],
            annotated=self._coverage(),
            stored_entities=[],
            hints=[],
            rejected=Rejections(),
            author=None,
            annotator=None,
        )
        set_chains(merged, [[self.kept[place].id for place in chain] for chain in chains])
        merged.relations = complete_relations(merged)
        set_relation_types(merged, types)
        return merged

    def _coverage(self) -> Coverage:
        stated = [ballot.document.annotated.ranges for ballot in self.ballots]
        worked = join_touching(self.first.text, (span for own in stated for span in own or ()))
        return Coverage(ranges=None if None in stated else worked)

    def _marking(self, place: Place) -> tuple[list[str], list[str]]:
        """Those who marked it, and those who passed over it."""
        voters = [ballot for ballot in self.ballots if ballot.covers(place)]
        return (
            [ballot.name for ballot in voters if place in ballot.mentions],
            [ballot.name for ballot in voters if place not in ballot.mentions],
        )

    def _is_kept(self, place: Place) -> bool:
        """A twin always is, since the editor could not mark it again."""
        marking, against = self._marking(place)
        return len(marking) >= len(against) or place.twin > 0

    def _elect_mentions(self) -> None:
        detected = (lambda: self._detected) if self._model else None
        values = ValueVotes(self.ballots, self.disputes, detected)
        for number, place in enumerate(self.kept_places, 1):
            marking, against = self._marking(place)
            if against:
                self.disputes.add(place, Marked(marking, against))
            if doubting := [b.name for b in self.ballots if _is_doubted(b.mentions.get(place))]:
                self.disputes.add(place, Doubted(doubting))
            self.kept[place] = replace(values.elect(place), id=f"m{number}")
        for place in self.places:
            if place not in self.kept:
                self.disputes.add(place, LeftOut(self._marking(place)[0]))
                values.describe(place)

    def _chains(self) -> list[list[Place]]:
        chained = []
        for place, mention in self.kept.items():
            mention.chain_unknown = mention.referring and all(
                place not in ballot.chain_at for ballot in self.ballots
            )
            if mention.referring and not mention.chain_unknown:
                chained.append(place)
        return elect_chains(chained, self.ballots, (lambda: self._linked) if self._model else None)

    def _name(self, chains: list[list[Place]], anchors: Anchors) -> None:
        labels = elect_labels(chains, self.ballots, anchors.settled)
        label_at = {p: label for chain, label in zip(chains, labels, strict=True) for p in chain}
        for place, label in label_at.items():
            self.kept[place].entity = label
        note_name_disputes(self.ballots, anchors, label_at, self.disputes)

    def _update_new(self, chains: list[list[Place]]) -> None:
        """The annotators' value stands, unless the mention has moved to or from a chain's head."""
        for chain in chains:
            for place in chain:
                mention, is_first = self.kept[place], place == chain[0]
                has_moved = any(
                    (ballot.chains[ballot.chain_at[place]][0] == place) != is_first
                    for ballot in self.ballots
                    if place in ballot.chain_at
                )
                if has_moved and mention.features.get(NEW) != "UNK":
                    mention.derive(NEW, new_value(is_first, mention.type))

    def _relations(self, elected: list[Drawn], prefix: str) -> Iterable[Relation]:
        for number, link in enumerate(elected, 1):
            ends = self.kept[link.source].id, self.kept[link.target].id
            yield Relation(f"{prefix}{number}", link.relation.type, *ends, link.relation.features)

    @cached_property
    def _detected(self) -> Ballot:
        return self._opinion([])

    @cached_property
    def _linked(self) -> Ballot:
        return self._opinion(self.kept.values())

    def _opinion(self, mentions: Iterable[Mention]) -> Ballot:
        assert self._model is not None
        given = replace(self.first, mentions=list(mentions), chains=[], relations=[])
        return Ballot("model", self._model().annotate(given, keep_mentions=bool(given.mentions)))


def _is_doubted(mention: Mention | None) -> bool:
    """By a person."""
    return bool(mention and mention.doubtful and not mention.has_a_models_chain)
