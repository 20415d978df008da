"""Whether what some mentions refer to is one person, and not a place, a thing or a group."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from glozz_io import Document, Mention
from glozz_io.cast.names import ADDRESSES
from glozz_io.cast.wordings import wording_of

_PERSON_TAGS = frozenset("per pers person personne personnage character humain human fonc".split())
_THING_TAGS = frozenset(
    "loc lieu place location gpe fac org veh prod objet time amount event no_per".split()
)
"""The usual types, as in ANCOR's EN and in LitBank."""
_PRONOUNS = {
    "personal": "je j' me m' moi tu te t' toi il elle lui mon ma mes ton ta tes",
    "possessive": "son sa ses",
    "plural": "ils elles eux les leur leurs nous notre nos",
    "place": "y où là ici",
}
_SIGN_OF_PRONOUN = {word: sign for sign, words in _PRONOUNS.items() for word in words.split()}
_PLURAL_DETERMINERS = frozenset("les ces mes tes ses nos vos leurs deux trois".split())
_BEFORE_A_PLACE = frozenset("dans en sur sous vers".split())
_TELLING_SHARE = 0.25
"""Of its mentions."""


class Personhood:
    """The evidence, which is added mention by mention."""

    def __init__(self) -> None:
        self._mentions = 0
        self._signs: Counter[str] = Counter()

    def add(self, document: Document, mention: Mention) -> None:
        self._mentions += 1
        self._signs.update(_signs_of(document, mention))

    def is_a_person(self, has_a_persons_name: bool) -> bool:
        """Types decide, if there are some. A place has "ses rues", but is seldom called "il"."""
        signs, enough = self._signs, _TELLING_SHARE * self._mentions
        singular = signs["personal"] + signs["possessive"]
        if signs["plural"] > max(singular, enough) and not has_a_persons_name:
            return False
        if signs["person's type"] + signs["thing's type"] >= enough:
            return signs["person's type"] > signs["thing's type"]
        human = signs["personal"] + signs["title"]
        if signs["place"] > human and signs["place"] >= enough / 2:
            return False
        return has_a_persons_name or human + min(human, signs["possessive"]) >= enough


def _signs_of(document: Document, mention: Mention) -> Iterator[str]:
    tags = " ".join(mention.values().values()).lower().split()
    if _PERSON_TAGS.intersection(tags):
        yield "person's type"
    elif _THING_TAGS.intersection(tags):
        yield "thing's type"
    words = [word.strip("-") for word in wording_of(document.text_of(mention))]
    if len(words) == 1 and words[0] in _SIGN_OF_PRONOUN:
        yield _SIGN_OF_PRONOUN[words[0]]
        return
    if words[1:] and (words[0] in _PLURAL_DETERMINERS or "et" in words[:4]):
        yield "plural"
    elif ADDRESSES.keys() & words[:2]:
        yield "title"
    before = document.text[max(0, mention.start - 10) : mention.start].lower().split()
    if _BEFORE_A_PLACE.intersection(before[-1:]):
        yield "place"
