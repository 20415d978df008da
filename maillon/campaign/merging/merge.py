"""One annotation from several. The majority decides, and every dispute becomes a doubt.

A mention on which the votes tie is kept, as doubtful: removing one takes a key, and finding one
again takes a reading. The model breaks the other ties.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property

from glozz_io import Coverage, Document, Mention, Relation
from glozz_io.cast.rows import joined
from glozz_io.document import Note, Span, Vote, join_touching, without_annotations
from glozz_io.editing.authorship import holds_work
from glozz_io.editing.derived import with_new
from glozz_io.editing.draft import Draft
from glozz_io.scheme.usage import scheme_of
from maillon.campaign.merging.ballots import Ballot, Place
from maillon.campaign.merging.boundaries import Rivals, elected_place, moved, rival_boundaries
from maillon.campaign.merging.chain_disputes import Anchors, note_chain_disputes, settled_mentions
from maillon.campaign.merging.chain_votes import elect_chains
from maillon.campaign.merging.link_votes import Drawn, elect_coreference, elect_links
from maillon.campaign.merging.name_votes import elect_labels, note_name_disputes
from maillon.campaign.merging.value_votes import ValueVotes
from maillon.campaign.merging.votes import Disputes
from model.inference.loaded_model import Model


def merge_versions(
    versions: dict[str, Document], model: Callable[[], Model] | None, on_text: Iterable[Vote] = ()
) -> Document:
    """`model` loads a model, and is called only for a tie. `on_text` are a `Team`'s votes.

    Suggestions have no vote, unless no version holds anything else. The result is then suggested.
    """
    if any(map(holds_work, versions.values())):
        return _Merge(versions, model).run(on_text)
    voting = {name: _with_authorship(own, suggested=False) for name, own in versions.items()}
    return _with_authorship(_Merge(voting, model).run(on_text), suggested=True)


def notes_of(versions: dict[str, Document]) -> list[Note]:
    """Everybody's, signed. One that several began their work with stands once."""
    signers: dict[tuple[Span, str], dict[str, None]] = {}
    for name, document in versions.items():
        for note in document.notes:
            signers.setdefault((note.span, note.text), {})[note.by or name] = None
    return [
        Note(f"n{number}", span, text, ", ".join(names))
        for number, ((span, text), names) in enumerate(sorted(signers.items()), 1)
    ]


def _with_authorship(document: Document, suggested: bool) -> Document:
    mentions = [
        replace(m, suggested=suggested, doubtful=m.doubtful and suggested)
        for m in document.mentions
    ]
    relations = [replace(link, suggested=suggested) for link in document.relations]
    return replace(document, mentions=mentions, relations=relations, annotated=Coverage())


class _Merge:
    """The state of one merging, which is run once."""

    def __init__(self, versions: dict[str, Document], model: Callable[[], Model] | None) -> None:
        self.ballots = [Ballot.of_person(name, document) for name, document in versions.items()]
        self.first = self.ballots[0].document
        self._model = model
        self.boundaries = self._elect_boundaries()
        self.places = sorted({place for ballot in self.ballots for place in ballot.mentions})
        # A mention can be left out only if there is a neighbour to name it on.
        self.kept_places = [place for place in self.places if self._is_kept(place)] or self.places
        self.disputes = Disputes(self.kept_places)
        self.kept: dict[Place, Mention] = {}

    def run(self, on_text: Iterable[Vote]) -> Document:
        for vote in on_text if self.kept_places else ():
            self.disputes.add_on_text(vote)
        self._elect_mentions()
        chains = self._chains()
        settled = settled_mentions(chains, self.ballots)
        anchors = Anchors(settled, self.disputes)
        note_chain_disputes(self.ballots, anchors, set(self.kept), self.disputes)
        labels = elect_labels(chains, self.ballots, settled)
        label_at = {p: label for chain, label in zip(chains, labels, strict=True) for p in chain}
        note_name_disputes(self.ballots, anchors, label_at, self.disputes)
        referring = {place for place, mention in self.kept.items() if mention.referring}
        self.disputes.expletives = self.kept.keys() - referring
        links = list(elect_links(self.ballots, referring, settled, self.disputes))
        coreference = elect_coreference(self.ballots, chains, self.disputes)

        # The annotators may have used what their scheme lacks. `check` lists that.
        draft = Draft(replace(without_annotations(self.first), scheme=None, annotator=None))
        entity_at = {place: self.kept[chain[0]].id for chain in chains for place in chain}
        for chain, label in zip(chains, labels, strict=True):
            draft.rename(entity_at[chain[0]], label)
        self._put_mentions(draft, entity_at, firsts={chain[0] for chain in chains})
        for relation in (*self._relations(links, "b"), *self._relations(coreference, "r")):
            draft.link(relation)
        self._keep_rejections(draft, entity_at, {link.source.spans[0] for link in links})
        for note in notes_of({ballot.name: ballot.document for ballot in self.ballots}):
            draft.put_note(note)
        model = next(filter(None, (ballot.document.model for ballot in self.ballots)), None)
        cast = joined(row for ballot in self.ballots for row in ballot.document.cast)
        draft.set(annotated=self._coverage(), model=model, cast=cast)
        return replace(draft.finish(with_relations=True).document, scheme=self.first.scheme)

    def _put_mentions(self, draft: Draft, entity_at: dict[Place, str], firsts: set[Place]) -> None:
        """A suggestion that was only put in an entity stays so, unless a dispute involves it."""
        hinted = {p for p in self.kept if not any(b.has_marked(p) for b in self.ballots)}
        for place in sorted((hinted & self.disputes.targets) - self.disputes.by_host.keys()):
            self.disputes.add(place, "marked", by=self._marking(place)[0])
        scheme = scheme_of([self.first])
        votes: list[Vote] = []
        for place, mention in self.kept.items():
            if cast := self.disputes.by_host.get(place):
                mention.doubtful = True
                votes += (replace(vote, mention=mention.id) for vote in cast)
            elif place in hinted:
                draft.hint(mention.spans, entity_at.get(place))
                continue
            is_first = place in firsts
            has_moved = any(
                (ballot.chains[ballot.chain_at[place]][0] == place) != is_first
                for ballot in self.ballots
                if place in ballot.chain_at
            )
            derived = with_new(self.first, mention, scheme, is_first, has_moved)
            draft.put(derived, entity_at.get(place))
        draft.put_votes(votes)

    def _keep_rejections(
        self, draft: Draft, entity_at: dict[Place, str], linked: set[Span]
    ) -> None:
        """Those that nobody contradicts. The others have made doubts."""
        marked = {place.spans for place in self.places}
        for ballot in self.ballots:
            rejected = ballot.document.rejected
            for spans in rejected.mentions:
                if tuple(spans) not in marked:
                    draft.reject_mention(spans)
            for source in set(rejected.links) - linked:
                draft.reject_link(source)
            merged = {
                own: entity_at.get(chain[0])
                for own, chain in zip(ballot.entities, ballot.chains, strict=True)
                if chain
            }
            for one, other in (map(merged.get, pair) for pair in rejected.merges):
                if one and other and one != other:
                    draft.reject_merge((one, other))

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

    def _elect_boundaries(self) -> dict[Place, Rivals]:
        groups = rival_boundaries(self.ballots)
        elected = {elected_place(rivals, self._detector): rivals for rivals in groups}
        places = {rival: place for place, rivals in elected.items() for rival in rivals}
        self.ballots = [moved(ballot, places) for ballot in self.ballots]
        return elected

    def _elect_mentions(self) -> None:
        values = ValueVotes(self.ballots, self.disputes, self._detector)
        for number, place in enumerate(self.kept_places, 1):
            for rival, ballots in self.boundaries.get(place, {}).items():
                self.disputes.add(place, "bounded", rival, by=[ballot.name for ballot in ballots])
            marking, against = self._marking(place)
            if against:
                self.disputes.add(place, "marked", by=marking)
                self.disputes.add(place, "not-marked", by=against)
            if doubting := [b.name for b in self.ballots if place in b.doubts]:
                self.disputes.add(place, "doubted", by=doubting)
            self.kept[place] = replace(values.elect(place), id=f"m{number}")
        for place in self.places:
            if place not in self.kept:
                self.disputes.add(place, "left-out", by=self._marking(place)[0])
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

    def _relations(self, elected: list[Drawn], prefix: str) -> Iterable[Relation]:
        for number, link in enumerate(elected, 1):
            ends = self.kept[link.source].id, self.kept[link.target].id
            yield Relation(f"{prefix}{number}", link.relation.type, *ends, link.relation.features)

    @property
    def _detector(self) -> Callable[[], Ballot] | None:
        return (lambda: self._detected) if self._model else None

    @cached_property
    def _detected(self) -> Ballot:
        return self._prediction([])

    @cached_property
    def _linked(self) -> Ballot:
        return self._prediction(self.kept.values())

    def _prediction(self, mentions: Iterable[Mention]) -> Ballot:
        assert self._model is not None
        given = replace(self.first, mentions=list(mentions), chains=[], relations=[])
        return Ballot("model", self._model().annotate(given, keep_mentions=bool(given.mentions)))
