"""What the title of a column says that it holds, in French or in English."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from enum import Enum, auto
from functools import lru_cache

_LONGEST = 60
_MOST_WORDS = 4
_FILLERS = frozenset(
    "de du des d la le l en the of s ms msec sec secondes seconds hh mm ss ff pal ntsc".split()
)


class Role(Enum):
    """In "nom du locuteur" or "texte traduit", the role that comes first here wins."""

    START = auto()
    END = auto()
    DURATION = auto()
    NOTES = auto()
    """It is the words only if no other column is."""
    SPEAKER = auto()
    RECORDING = auto()
    VARIABLE = auto()
    ID = auto()
    TIME = auto()
    WORDS = auto()
    ANSWER = auto()
    PERSON = auto()
    """A speaker if the names come back, and else whoever wrote a text."""


_WORDS_OF = {
    Role.START: "debut start begin onset tmin xmin starttime",
    Role.END: "fin end offset stop tmax xmax endtime",
    Role.DURATION: "duree duration dur",
    Role.NOTES: "commentaire comment remarque note observation traduction translation traduit "
    "glose gloss geste gesture titre title codage",
    Role.SPEAKER: "locuteur locutrice loc speaker spk qui who intervenant intervenante orateur "
    "interlocuteur personnage tier acteur sender expediteur",
    Role.RECORDING: "fichier file filename document enregistrement recording entretien interview "
    "conversation dialogue seance session",
    Role.VARIABLE: "age sexe sex genre gender region ville city commune departement pays country "
    "quartier profession metier csp date annee year horodateur langue language groupe group "
    "categorie category type theme source url mail email courriel adresse telephone lieu classe "
    "niveau statut service score",
    Role.ID: "id identifiant identifier n no num numero number ligne line index code ref",
    Role.TIME: "temps time timecode tc timestamp minutage horodatage heure",
    Role.WORDS: "texte text transcription transcript parole propos enonce utterance replique "
    "message contenu content annotation ortho orthographe speech phrase sentence mot word "
    "intervention discours dit tx verbatim",
    Role.ANSWER: "reponse answer response avis temoignage recit",
    Role.PERSON: "nom name prenom pseudo participant participante personne person auteur author "
    "repondant respondent enquete eleve role utilisateur user",
}
_OF_TURNS = re.compile(r"(?:tour|turn|propos|replique|parole|utterance|intervention)s?\b|transcri")
_ROLES = {word: role for role, words in _WORDS_OF.items() for word in words.split()}


def plain(text: str) -> str:
    """Without case, accents or odd spaces."""
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return " ".join(re.sub("[\u0300-\u036f]", "", decomposed).split())


def usual_spellings(values: Iterable[str]) -> dict[str, str]:
    """Bretagne for BRETAGNE. Accents tell two values apart, except in capitals, which drop them."""
    counts = Counter(values)
    by_letters: dict[str, str] = {}
    by_bare_letters: dict[str, str] = {}
    usual = {}
    for value in sorted(counts, key=lambda value: (value.isupper(), -counts[value], len(value))):
        letters = unicodedata.normalize("NFKC", value).casefold().replace("’", "'").rstrip(".")
        accented = by_bare_letters.setdefault(plain(letters), value)
        usual[value] = by_letters.setdefault(letters, accented if value.isupper() else value)
    return usual


def says_turns(title: str) -> bool:
    return bool(_OF_TURNS.match(plain(title)))


@lru_cache(maxsize=1024)
def role_of(title: str) -> Role | None:
    if len(title) > _LONGEST or title.endswith(("!", "…")):
        return None
    spaced = plain(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", title))
    words = [word for word in re.findall("[a-z]+", spaced) if word not in _FILLERS]
    roles = [_ROLES.get(word) or _ROLES.get(word.removesuffix("s")) for word in words]
    if title == "#":
        return Role.ID
    # "texte corrigé" is a title. "Qui est là ?", "la fin du film" and "Locuteur 1" are none.
    is_title = 0 < len(words) <= _MOST_WORDS and roles[0] and roles.count(None) <= 1
    is_said = None in roles and (title.endswith(("?", ".")) or words[0] in ("qui", "n", "dit"))
    if not is_title or is_said:
        return None
    role = min(filter(None, roles), key=lambda role: role.value)
    is_somebody = role in (Role.SPEAKER, Role.PERSON) and re.search(r"\d|[ _][a-z]$", spaced)
    return None if is_somebody else role
