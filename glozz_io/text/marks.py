"""Transcribers' marks. They stay in the text, and the model does not see them."""

from __future__ import annotations

import re

_LETTER = r"[^\W\d_]"
_NOISES = "rires?|rit|toux|soupirs?|silence|pause|bruits?|inaudible|incompr[ée]hensible"
_MARKS = (
    r"\{[^{}\n]{1,60}\}",  # {rire}
    r"\[(?:[^\s\[\]]{1,30} ?|[/=:%*+?!^<>-][^\[\]\n]{0,60})\]",  # [Se], and CHAT's [: mot]
    rf"[\[(]{{1,2}}(?i:{_NOISES})\b[^()\[\]\n]{{0,30}}[\])]{{1,2}}",
    r"\((?:\.{1,3}|\d*\.\d+|\d+(?::\d\d){1,2})\)",  # pauses and time stamps
    rf"(?<={_LETTER})\({_LETTER}{{1,4}}\)|\({_LETTER}{{1,4}}\)(?={_LETTER})",  # il(s)
    r"(?<![\w/])/[^/,\s][^/,\n]{0,30}(?:,[^/,\n]{1,30}){1,4}/(?!\w)",  # /les, des/
    r"(?<!\S)&[-+=~][\w:'’-]+",  # &-euh
    r"""(?<!\S)\+[.<^,+/"!?]+""",  # +...
    rf"(?<={_LETTER})@[a-z](?::\w+)?(?![\w.@])",
    r"(?<!\S)(?:\++|/+|\*+)(?!\S)",
    r"\b(?:[xX]{3,}(?!e)|yyy|www(?!\.))\b",
    r":{2,}|[#<>↑↓‡⌈⌉⌊⌋]",
)
MARK = re.compile("|".join(_MARKS))


def without_marks(text: str) -> str:
    """Each becomes as many null characters, which are part of no word."""
    return MARK.sub(lambda mark: "\0" * len(mark[0]), text)
