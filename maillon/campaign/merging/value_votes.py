"""A mention's type and features by majority, and whether it refers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from glozz_io import Mention
from glozz_io.comparison.values import skipped_features
from glozz_io.scheme.bookkeeping import is_bookkeeping
from maillon.campaign.merging.ballots import Ballot, Place
from maillon.campaign.merging.votes import Disputes


class ValueVotes:
    """To give no value is a vote too. A predicted value is nobody's."""

    def __init__(
        self, ballots: list[Ballot], disputes: Disputes, model: Callable[[], Ballot] | None
    ) -> None:
        self._ballots = ballots
        self._disputes = disputes
        self._model = model
        self._scheme = ballots[0].document.scheme
        marked = [[m for m in ballot.document.mentions if not m.suggested] for ballot in ballots]
        skipped = skipped_features(marked)
        self._skipped = {ballot.name: own for ballot, own in zip(ballots, skipped, strict=True)}

    def elect(self, place: Place) -> Mention:
        versions = self._versions(place)
        referring = self._winner(place, "referring", _referring_votes(versions), _refers)
        values: dict[str, str] = {}
        for name, votes in self._votes(versions).items():
            values[name] = self._winner(place, name, votes, _value_of(name))
        predicted: dict[str, str] = {}
        for mention in reversed(versions.values()):
            predicted |= {k: x for k, x in mention.still_predicted().items() if k not in values}
        values = {name: value for name, value in (values | predicted).items() if value}
        kind = values.pop("type", None)
        return Mention("", list(place.spans), kind, referring == "yes", values, predicted=predicted)

    def describe(self, place: Place) -> None:
        """For a mention that is left out, all that was said of it."""
        versions = self._versions(place)
        if not all(mention.referring for mention in versions.values()):
            self._disputes.add(
                place, "value", feature="referring", values=_referring_votes(versions)
            )
        for name, votes in self._votes(versions).items():
            self._note(place, name, votes)

    def _versions(self, place: Place) -> dict[str, Mention]:
        return {b.name: b.mentions[place] for b in self._ballots if place in b.mentions}

    def _votes(self, versions: dict[str, Mention]) -> dict[str, dict[str, str]]:
        """By feature and annotator."""
        given = {annotator: m.confirmed_values() for annotator, m in versions.items()}
        votes = {}
        for name in dict.fromkeys(name for values in given.values() for name in values):
            votes[name] = {
                annotator: values.get(name, "")
                for annotator, values in given.items()
                if name in values or not self._abstains(annotator, versions[annotator], name)
            }
        return votes

    def _abstains(self, annotator: str, mention: Mention, name: str) -> bool:
        is_skipped = name in self._skipped[annotator] or is_bookkeeping(name, self._scheme)
        return is_skipped or mention.suggested or name in mention.still_predicted()

    def _winner(
        self, place: Place, name: str, votes: dict[str, str], read: Callable[[Mention], str]
    ) -> str:
        counts = Counter(votes.values())
        if len(counts) > 1:
            self._note(place, name, votes)
        best = [value for value in counts if value and counts[value] == max(counts.values())]
        predicted = self._model().mentions.get(place) if best[1:] and self._model else None
        if predicted and read(predicted) in best:
            return read(predicted)
        return best[0] if best else ""

    def _note(self, place: Place, name: str, votes: dict[str, str]) -> None:
        if not is_bookkeeping(name, self._scheme):
            self._disputes.add(place, "value", feature=name, values=votes)


def _referring_votes(versions: dict[str, Mention]) -> dict[str, str]:
    return {annotator: _refers(mention) for annotator, mention in versions.items()}


def _refers(mention: Mention) -> str:
    return "yes" if mention.referring else "no"


def _value_of(name: str) -> Callable[[Mention], str]:
    return lambda mention: mention.values().get(name, "")
