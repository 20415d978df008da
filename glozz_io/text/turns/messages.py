"""The messages of a chat, as WhatsApp exports them: a date, an hour, a name and the words."""

from __future__ import annotations

import re
from collections.abc import Iterator

from glozz_io.text.tokeniser import normalise
from glozz_io.text.turns.names import LONGEST

_DATE = r"[0-9]{1,4}[/.-][0-9]{1,2}[/.-][0-9]{2,4}"
_HOUR = r"[0-9]{1,2}(?:\s?[:h.]\s?[0-9]{2}){1,2}(?:\smin\s[0-9]{2}\ss)?(?:\s?[ap]\.?\s?m\.?)?"
_WHEN = rf"(?:{_DATE},?\s(?:(?:à|a\u0300|at)\s)?{_HOUR}|{_HOUR},\s{_DATE})"
_DATED = re.compile(rf"[\u200e\u200f]?(?:\[{_WHEN}\]|{_WHEN}(?:\s[-–]|:))\s+", re.IGNORECASE)
_NAME = re.compile(rf"([^:\"«“]{{1,{LONGEST}}}?)\s?:(?:\s+|$)")
_UNSEEN = re.compile(r"^~|[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_BY_THE_APP = re.compile(
    r"(?:sondage|poll)\s?:|\u200e.*|<[^<>]+>|null|\S+\.\w{3,4} \((?:fichier joint|file attached)\)"
    r"|(?:ce message a été supprimé|vous avez supprimé ce message|this message was deleted"
    r"|you deleted this message|appel (?:vocal|vidéo) manqué|missed (?:voice|video) call"
    r"|(?:position|localisation|location)\s?: https://maps\.google\.com/\S+"
    r"|.*\u200e(?:document (?:manquant|omis|omitted))"
    r"|(?:image|vidéo|audio|sticker|gif|document) (?:absente?|omise?|omitted|retirée?))\.?",
    re.IGNORECASE,
)
"""An iPhone puts a mark of direction before whatever nobody typed."""
_AFTER_THE_WORDS = re.compile(
    r"\u200e?<\s?(?:ce message a été modifié\.?|this message was edited\.?"
    r"|(?:pièce jointe|attached)\s?:[^<>]{1,300})>$"
    r"|\u200e(?:image|vidéo|video|audio|sticker|gif) (?:absente?|omise?|omitted|retirée?)$",
    re.IGNORECASE,
)
_POLL_OPTION = re.compile(r"OPTION\s?:\s(.+)\s\(\d+\svotes?\)")
_FIRST_LINES = 5
_LONGEST_MEAN_MESSAGE = 20
"""In lines."""


def is_chat(lines: list[str]) -> bool:
    if not any(map(_DATED.match, lines[:_FIRST_LINES])):
        return False
    dated = filter(None, map(_DATED.match, lines))
    named = sum(bool(_NAME.match(found.string, found.end())) for found in dated)
    return named * _LONGEST_MEAN_MESSAGE >= len(lines)


def messages_in(lines: list[str]) -> Iterator[tuple[int, int, int, str | None]]:
    """Each line's number, where its words start and end, and who wrote them."""
    sender = None
    for number, line in enumerate(lines):
        start = 0
        if dated := _DATED.match(line):
            if not (name := _NAME.match(line, dated.end())):
                continue  # such as "Léa a quitté le groupe"
            sender, start = " ".join(normalise(_UNSEEN.sub("", name[1])).split()), name.end()
        end = len(_AFTER_THE_WORDS.sub("", line).rstrip())
        if option := _POLL_OPTION.fullmatch(line.lstrip("\u200e")):
            start, end = (edge + len(line) - len(option.string) for edge in option.span(1))
        if start < end and not (dated and _BY_THE_APP.fullmatch(line, start, end)):
            yield number, start, end, sender or None
