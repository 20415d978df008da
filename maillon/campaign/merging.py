"""One annotation from several. The majority decides.

A mention on which the votes tie is kept, as doubtful: removing one takes a key, and finding one
again takes a reading. The model breaks the other ties.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property

from glozz_io import Coverage, Document, Mention
from glozz_io.document import VOTES, join_touching, set_chains
from glozz_io.scheme.bookkeeping import keeps_books, new_value
from glozz_io.scheme.relations import complete_relations, set_relation_types
from maillon.campaign.ballots import Ballot, Place, Remarks
from maillon.campaign.chain_votes import elect_chains, note_dissent
from maillon.campaign.link_votes import elect_links, elect_relation_types, said
from model.inference.loaded_model import Model


def merge_versions(versions: dict[str, Document], model: Callable[[], Model] | None) -> Document:
    """`model` loads a model, and is called only if there is a tie."""
    return _Merge(versions, model).run()


class _Merge:
    """The state of one merging, which is run once."""

    def __init__(self, versions: dict[str, Document], model: Callable[[], Model] | None) -> None:
        self.ballots = [Ballot(name, document) for name, document in versions.items()]
        self.first, self._model = self.ballots[0].document, model
        self.remarks: Remarks = defaultdict(list)
        self.kept: dict[Place, Mention] = {}

    def run(self) -> Document:
        places = sorted({place for ballot in self.ballots for place in ballot.mentions})
        self.kept = {place: self._mention(place) for place in places if self._is_kept(place)}
        for number, mention in enumerate(self.kept.values(), 1):
            mention.id = f"m{number}"
        self._report_dropped([place for place in places if place not in self.kept])
        chains = self._chains()
        links = list(elect_links(self.ballots, self.kept, chains, self.remarks))
        types = elect_relation_types(self.ballots, chains, self.remarks)
        for place, remarks in self.remarks.items():
            self.kept[place].doubtful = True
            self.kept[place].metadata[VOTES] = "; ".join(remarks)
        merged = replace(
            self.first,
            mentions=list(self.kept.values()),
            relations=links,
            annotated=self._coverage(),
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

    def _is_kept(self, place: Place) -> bool:
        voters = [ballot for ballot in self.ballots if ballot.covers(place)]
        against = [ballot.name for ballot in voters if place not in ballot.mentions]
        is_kept = len(voters) >= 2 * len(against)
        if is_kept and against:
            names = [ballot.name for ballot in voters if place in ballot.mentions]
            self.remarks[place].append(f"marked by {', '.join(names)}")
            self.remarks[place].append(f"not marked by {', '.join(against)}")
        return is_kept

    def _mention(self, place: Place) -> Mention:
        versions = {s.name: s.mentions[place] for s in self.ballots if place in s.mentions}
        votes: defaultdict[str, dict[str, str]] = defaultdict(dict)
        predicted: dict[str, str] = {}
        for annotator, mention in versions.items():
            predicted = mention.still_predicted() | predicted
            for name, value in _values(mention).items():
                votes[name][annotator] = value
        predicted = {name: value for name, value in predicted.items() if name not in votes}
        values = {name: self._elect(place, name, own) for name, own in votes.items()} | predicted
        kind, referring = values.pop("type", None), values.pop("referring") == "yes"
        return Mention("", list(place), kind, referring, values, predicted=predicted)

    def _elect(self, place: Place, name: str, votes: dict[str, str]) -> str:
        if len(set(votes.values())) == 1:
            return next(iter(votes.values()))
        if not keeps_books(name, self.first.scheme):
            self.remarks[place].append(f"{name}: {said(votes)}")
        counts = Counter(votes.values())
        best = [value for value in counts if counts[value] == max(counts.values())]
        opinion = self._detected.mentions.get(place) if best[1:] and self._model else None
        return next((x for x in best if opinion and x == _values(opinion).get(name)), best[0])

    def _report_dropped(self, dropped: list[Place]) -> None:
        """On the next mention, or the lead would never see them."""
        kept = list(self.kept)
        for place in dropped if kept else ():
            names = ", ".join(ballot.name for ballot in self.ballots if place in ballot.mentions)
            near = kept[max(0, (rank := bisect_left(kept, place)) - 1) : rank + 1]
            nearest = min(near, key=lambda other: abs(other[0][0] - place[0][0]))
            self.remarks[nearest].append(
                f"left out {self.ballots[0].quote(place)}, marked by {names}"
            )

    def _chains(self) -> list[list[Place]]:
        chained = []
        for place, mention in self.kept.items():
            mention.chain_unknown = mention.referring and all(
                place not in ballot.chain_at for ballot in self.ballots
            )
            if mention.referring and not mention.chain_unknown:
                chained.append(place)
        chains = elect_chains(
            chained, self.ballots, (lambda: self._linked) if self._model else None
        )
        for chain in chains:
            self._name(chain)
            note_dissent(chain, self.ballots, self.kept, self.remarks)
        return chains

    def _name(self, chain: list[Place]) -> None:
        labels = (s.mentions[p].entity for p in chain for s in self.ballots if p in s.mentions)
        label = next(iter(Counter(filter(None, labels)).most_common(1)), (None, 0))[0]
        for place in chain:
            mention = self.kept[place]
            mention.entity = label
            if mention.features.get("NEW") != "UNK":
                mention.derive("NEW", new_value(place == chain[0], mention.type))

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


def _values(mention: Mention) -> dict[str, str]:
    return mention.confirmed_values() | {"referring": "yes" if mention.referring else "no"}
