"""How much some words look like a speaker's name."""

from __future__ import annotations

import re
from enum import IntEnum

from glozz_io.text.tokeniser import normalise

MOST_WORDS, LONGEST = 10, 80
_NUMBERED = re.compile(
    r"(?:speaker|spk|s|loc|l|locut(?:eur|rice)|intervenante?|participante?|orat(?:eur|rice)"
    r"|conférenci(?:er|ère)|invitée?)[ _-]?[0-9]{1,3}|(?:unknown )?speaker(?: \w)?|unknown",
    re.IGNORECASE,
)
_ASIDE = re.compile(r"\s*(?:\([^()]*\)|\[[^\[\]]*\])")
_WORD = re.compile(r"[^\W_][\w.'’@+\u0300-\u036f-]{0,39}")
_PARTICLE = re.compile(r"(?:de|du|des|la|le|van|von|der|den|di|da|dos|del|el|al|ben|bin|et|y)")
_CAPITALISED = re.compile(r"(?:[dl]['’]|[ae]l-)?(?P<first>.)")
_SUBJECT = re.compile(
    r"(?:je|tu|ils?|elles?|on|nous|vous|ce|et|puis|mais|selon|pour|en|par|voici|voilà|alors) ."
    r"|[jc]'",
    re.IGNORECASE,
)
_SAYING = re.compile(
    r" (?:dit|dis|(?:ajout|déclar|demand|expliqu|précis|cri|murmur|affirm|racont)(?:e|a|ait)"
    r"|répond(?:it)?|repr(?:it|end)|poursui(?:t|vit)|conclut|écri(?:t|vit)|suivante?s?)$"
    r"| (?:est|sont|était|a|ont|avait|que|qui|il|elle|je|tu|on|nous|vous)(?: |$)"
)
_HEADINGS = frozenset(
    "titre date lieu durée note nb ps attention remarque source objet exemple résumé conclusion "
    "définition participants".split()
)
_DIVISION = re.compile(
    r"(?:acte|sc[eè]ne|chapitre|tableau|livre|partie|prologue|épilogue|personnages|fin|rideau)\b",
    re.IGNORECASE,
)
_REPLIES = frozenset(
    "oui non si ouais voilà merci bon bien ok okay d'accord bonjour bonsoir salut ah oh euh hum hm "
    "mh mm ben bah hein exactement absolument parfait super pardon peut-être jamais donc alors "
    "refrain rires rire musique applaudissements silence pause".split()
)


class Likeness(IntEnum):
    NONE = 0
    PHRASE = 1
    """Such as "le téléphone de Léa". It takes a dialogue around it to make it a name."""
    SHORT = 2
    """A word or two, in any case."""
    PROPER = 3
    """Capitals and particles: "Paul de La Motte", "VIDAL, Anne", "Tom Roux (atelier)"."""
    NUMBERED = 4
    """As a recogniser names its speakers."""


def likeness(name: str) -> Likeness:
    if _NUMBERED.fullmatch(name):
        return Likeness.NUMBERED
    plain = normalise(_ASIDE.sub("", name)).strip() or name.strip("()[]")
    words = [word for word in re.split(r"[\s,|/&–—]+", plain) if any(map(str.isalnum, word))]
    if not words or len(words) > MOST_WORDS or not all(map(_WORD.fullmatch, words)):
        return Likeness.NONE
    if plain.lower() in _HEADINGS or is_division(plain) or any(map(_ends_sentence, words[:-1])):
        return Likeness.NONE
    if _has_capital(words[0]) or _PARTICLE.fullmatch(words[0]):
        is_proper = all(_has_capital(word) or _PARTICLE.fullmatch(word) for word in words)
        if is_proper and _has_capital(words[-1]) and not (_SUBJECT.match(plain) and "," in plain):
            return Likeness.PHRASE if _SUBJECT.match(plain) else Likeness.PROPER
    if _SUBJECT.match(plain) or _SAYING.search(plain):
        return Likeness.NONE
    is_short = len(words) < 3 or (len(words) == 3 and not words[-1].islower())
    return Likeness.SHORT if is_short and "," not in plain else Likeness.PHRASE


def is_division(line: str) -> bool:
    """Such as "SCÈNE II"."""
    return bool(_DIVISION.match(line)) and line[0].isupper() and len(line.split()) <= 3


def is_reply(words: str) -> bool:
    """What often stands alone on a line, or in brackets, and is nobody's name."""
    return normalise(words).lower().split()[0].strip(",.") in _REPLIES


def _has_capital(word: str) -> bool:
    found = _CAPITALISED.match(word)
    return bool(found and not found["first"].islower())


def _ends_sentence(word: str) -> bool:
    """Unlike "M." or "Prof."."""
    return word.endswith(".") and (word.islower() or len(word) > len("Mlles."))
