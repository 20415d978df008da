"""Whether what some mentions refer to is one person, and not a place, a thing or a group."""

from __future__ import annotations

from collections import Counter

from glozz_io import Document, Mention
from glozz_io.cast.names import ADDRESSES
from glozz_io.cast.wordings import wording_of

_TAGS = {
    "person": "per pers person personne personnage character humain human fonc",
    "thing": "loc lieu place location gpe fac org veh prod objet time amount event no_per",
}
"""The usual types, as in ANCOR's EN and in LitBank."""
_PRONOUNS = {
    "one": "je j' me m' moi tu te t' toi il elle lui mon ma mes ton ta tes son sa ses",
    "several": "ils elles eux les leur leurs nous notre nos",
}
_KIND_OF_TAG, _KIND_OF_PRONOUN = (
    {word: kind for kind, words in lists.items() for word in words.split()}
    for lists in (_TAGS, _PRONOUNS)
)
_PLURAL_DETERMINERS = "les ces mes tes ses nos vos leurs deux trois".split()
_PRONOUN_SHARE = 0.3
_TYPED_SHARE = 0.25


class Personhood:
    """The evidence, which is added mention by mention."""

    def __init__(self) -> None:
        self._mentions = 0
        self._signs: Counter[str] = Counter()

    def add(self, document: Document, mention: Mention) -> None:
        self._mentions += 1
        tags = " ".join(mention.values().values()).lower().split()
        self._signs.update({_KIND_OF_TAG[tag] for tag in tags if tag in _KIND_OF_TAG})
        words = [word.strip("-") for word in wording_of(document.text_of(mention))]
        if len(words) == 1 and words[0] in _KIND_OF_PRONOUN:
            self._signs[_KIND_OF_PRONOUN[words[0]]] += 1
        elif words[1:] and (words[0] in _PLURAL_DETERMINERS or "et" in words[:4]):
            self._signs["several"] += 1
        self._signs["title"] += not ADDRESSES.keys().isdisjoint(words[:2])

    def is_a_person(self, has_a_persons_name: bool) -> bool:
        """Types decide, if there are some. A place is seldom called "il", and has no title."""
        signs = self._signs
        if signs["several"] > max(signs["one"], self._mentions / 4) and not has_a_persons_name:
            return False
        if signs["person"] + signs["thing"] >= _TYPED_SHARE * self._mentions:
            return signs["person"] > signs["thing"]
        return (
            has_a_persons_name or signs["one"] + signs["title"] >= _PRONOUN_SHARE * self._mentions
        )
