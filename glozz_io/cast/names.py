"""The names in a text, found by their capitals. It takes no model, and so no time."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from glozz_io.cast.first_names import gender_of_first_name, is_first_name
from glozz_io.cast.wordings import in_full, is_short_title
from glozz_io.chains.relations import is_full_word

SIR, MADAM, MISS = "monsieur", "madame", "mademoiselle"
_RANKS = {
    SIR: "monseigneur messire sire sieur maître père oncle cousin frère abbé curé docteur "
    "professeur roi prince duc marquis comte vicomte baron chevalier cardinal président "
    "maréchal général colonel commandant capitaine lieutenant sergent lord sir don",
    MADAM: "dame veuve mère tante cousine soeur reine princesse duchesse marquise comtesse "
    "vicomtesse baronne présidente maréchale lady mrs doña",
    MISS: "demoiselle miss",
}
ADDRESSES = {word: title for title, ranks in _RANKS.items() for word in (title, *ranks.split())}
"""How someone of each rank is addressed: "la baronne de Sade" is "madame de Sade"."""
_KIN = frozenset("père mère oncle tante cousin cousine frère soeur maître dame veuve".split())
_NO_RANKS = _KIN | {SIR, MADAM, MISS, "demoiselle", "don"}
_WITH_A_COMPLEMENT = _KIN | {"roi", "reine", "curé", "président", "professeur", "don"}
"""« Le père de Luc » is not Luc, nor is « le roi de France » called France."""
_ARTICLES = frozenset("le la l' du au".split())
_PARTICLES = frozenset("de d' du des la le l' van von".split())
_BEFORE_A_FAMILY = frozenset("les des aux ces messieurs mesdames mesdemoiselles mmes".split())
_BEFORE_A_THING = frozenset(
    "à au en dans de d' du le la l' vers rue place quai boulevard un une ce cet cette".split()
)
_NUMERAL = re.compile(r"[IVX]+|Ier")
_MOST_WORDS = 4
_CAPITALS_FOR_A_NAME = 0.25
"""Inside sentences, for each use in lower case: "Rose" is a name in a text that has roses."""
_FEWEST_INSIDE = 2
_INSIDE_SENTENCES = 0.2
"""Of its uses with a capital. "Oui" has one there now and then, by a slip of punctuation."""


class Name(NamedTuple):
    """What the spellings of a name have in common."""

    words: tuple[str, ...]
    """In lower case, without particles or hyphens."""
    title: str = ""
    """`SIR`, `MADAM` or `MISS`, if it has a title or a rank."""

    @property
    def gender(self) -> str:
        return {SIR: "M", "": ""}.get(self.title, "F")

    @property
    def likely_gender(self) -> str:
        """By its title, or else by its first name."""
        return self.gender or gender_of_first_name(self.words[0])

    def can_be(self, other: Name) -> bool:
        """Whether it is the other name, or a shorter or longer form of it."""
        if self.gender and other.gender and self.gender != other.gender:
            return False
        shorter, longer = sorted((set(self.words), set(other.words)), key=len)
        return shorter <= longer

    def cannot_be(self, other: Name) -> bool:
        """M. and Mme Roche, Jean and Pierre Valette, or M. Durand and M. Dupont.

        Other names may differ and be one person's, as Emma and Mme Bovary are.
        """
        if self.can_be(other):
            return False
        is_full = len(self.words) > 1 and len(other.words) > 1
        return is_full or bool(self.gender and other.gender)


class NameUse(NamedTuple):
    """One place where a name stands."""

    name: Name
    first: int
    last: int
    """Its first and last words. It begins with its title, and that title's article."""
    is_like_a_thing: bool
    """Whether it follows a preposition or an article, as places and firms nearly always do."""


def name_uses(words: Sequence[str], opens_line: Sequence[bool]) -> Iterator[NameUse]:
    """The words have been normalised. A name that stands for a family is left out."""
    known, position = _name_words(words, opens_line), 0
    with_particle = _names_with_a_particle(words, known)
    while position < len(words):
        if words[position] not in known:
            position += 1
            continue
        first, rank = _title_before(words, position)
        title = ADDRESSES.get(rank, "")
        places = _rest_of_name(words, opens_line, known, position)
        before = in_full(words[first - 1]) if first and not opens_line[first] else ""
        if before not in _BEFORE_A_FAMILY:
            name = Name(tuple(words[n].lower().replace("-", "") for n in places), title)
            is_like_a_thing = not title and before in _BEFORE_A_THING
            if not title and (before, words[first]) in with_particle:
                first, is_like_a_thing = first - 1, False
            yield NameUse(name, first, places[-1], is_like_a_thing)
        position = places[-1] + 1


def bare_ranks(words: Sequence[str]) -> Iterator[int]:
    """Where « la reine » or « au baron » begins, with no name or complement after it."""
    for position, word in enumerate(words[:-2]):
        rank, following = words[position + 1].lower(), words[position + 2]
        is_bare = following not in ("de", "d'", "du", "des") and not following.istitle()
        if word.lower() in _ARTICLES and rank in ADDRESSES and rank not in _NO_RANKS and is_bare:
            yield position


def _name_words(words: Sequence[str], opens_line: Sequence[bool]) -> set[str]:
    """Those that have a capital even where no sentence begins, and first names."""
    counts, inside = Counter(words), Counter[str]()
    for position, word in enumerate(words):
        if word[0].isupper():
            before = "\n" if opens_line[position] else words[position - 1]
            if in_full(before) in ADDRESSES or (
                before == "." and is_short_title(words[position - 2])
            ):
                inside[word] += _FEWEST_INSIDE
            else:
                inside[word] += before == "," or before[0].isalpha()

    def has_its_capital(word: str, count: int) -> bool:
        if not counts[word.lower()] and is_first_name(word):
            return True
        is_usual = count > _CAPITALS_FOR_A_NAME * counts[word.lower()]
        fewest = max(min(_FEWEST_INSIDE, counts[word] - 1), _INSIDE_SENTENCES * counts[word])
        return is_usual and count >= fewest

    return {
        word
        for word, count in inside.items()
        if has_its_capital(word, count)
        and word[-1].isalpha()
        and not word.isupper()
        and is_full_word(word)
        and in_full(word) not in ADDRESSES
        and in_full(word) not in _BEFORE_A_FAMILY
    }


def _title_before(words: Sequence[str], position: int) -> tuple[int, str]:
    """Where the name begins with its title, and that title in full."""
    place = position - 1
    while place > 0 and place >= position - 2 and words[place].lower() in _PARTICLES:
        place -= 1
    has_particle = place < position - 1
    if place > 0 and words[place] == "." and is_short_title(words[place - 1]):
        place -= 1
    rank = in_full(words[place]) if place >= 0 else ""
    if rank not in ADDRESSES or (has_particle and rank in _WITH_A_COMPLEMENT):
        return position, ""
    has_article = place > 0 and words[place - 1].lower() in _ARTICLES
    return place - (has_article and rank not in (SIR, MADAM, MISS)), rank


def _names_with_a_particle(words: Sequence[str], known: set[str]) -> set[tuple[str, str]]:
    """It shows in « à du Bellay », and in « vit La Fontaine », with a capital in mid-sentence."""
    return {
        (particle.lower(), word)
        for before, particle, word in zip(words, words[1:], words[2:], strict=False)
        if word in known
        and (
            (particle in ("La", "Le", "Du") and before.islower() and before not in ADDRESSES)
            or (particle in ("du", "d'") and before in ("à", "de", "chez", "dit", "avec"))
        )
    }


def _rest_of_name(
    words: Sequence[str], opens_line: Sequence[bool], known: set[str], position: int
) -> list[int]:
    """The places of its words, without its particles."""
    places, place = [position], position + 1
    while place < len(words) and len(places) < _MOST_WORDS and not opens_line[place]:
        word = words[place]
        is_article = word in ("le", "la", "l'") and words[place - 1] != "de"
        if word in known or _NUMERAL.fullmatch(word):
            places.append(place)
        elif is_article or word.lower() not in _PARTICLES or place > places[-1] + 2:
            break
        place += 1
    return places
