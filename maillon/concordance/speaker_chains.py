"""How a person has chained the pronouns that mean a dialogue's speakers."""

from __future__ import annotations

from collections import Counter, defaultdict

from glozz_io import Document
from model.inference.speaker_chains import persons_meant
from model.inputs.view import View


class SpeakerChains:
    """Of the mentions whose chains are hers."""

    def __init__(self, work: Document) -> None:
        view = View.of(work)
        own = (m for m in work.mentions if m.referring and not m.lacks_a_persons_chain)
        placed = [(m.id, words) for m in own if (words := view.word_span(m.spans))]
        meant = persons_meant(view, [words for _, words in placed])
        self.person_of = {placed[rank][0]: person for rank, person in meant}
        """By the id of each such pronoun, the speaker's number."""
        self._entities = work.entity_by_mention()
        self._of_pronouns = {
            entity.id
            for entity in set(self._entities.values())
            if len({self.person_of.get(mention.id) for mention in entity.mentions}) == 1
        }
        self._uses: defaultdict[int, Counter[str]] = defaultdict(Counter)
        for name, person in self.person_of.items():
            self._uses[person][self._entities[name].id] += 1
        self._chosen = {person: self._likeliest(uses) for person, uses in self._uses.items()}

    def is_among_pronouns(self, mention: str) -> bool:
        """If its chain has anything else, she chose that chain, as for a "je" that is quoted."""
        return self._entities[mention].id in self._of_pronouns

    def is_first(self, mention: str) -> bool:
        return self._entities[mention].first.id == mention

    def entity_for(self, mention: str) -> str:
        """The one that stands for its speaker."""
        return self._chosen[self.person_of[mention]]

    def _likeliest(self, uses: Counter[str]) -> str:
        """A chain that has a name or a noun too must hold most of the pronouns."""
        ranked = uses.most_common()
        fit = (e for e, count in ranked if e in self._of_pronouns or 2 * count > uses.total())
        return next(fit, ranked[0][0])
