"""Telling the line ends that a margin made from those that a writer meant.

A line is full if the next line's first word would not have fitted on it. A text is hard-wrapped if
much of it lies on full lines, and these stop in the middle of a sentence. Verse does not count,
since its lines begin with capitals, and nor does a text with a sentence on each line.
"""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, replace
from itertools import pairwise

from glozz_io.document import Utterance

_ONE_BREAK = re.compile(r"[^\S\n]*\n[^\S\n]*")
_FIRST_WORD = re.compile(r"[^ \t\r\n]*")
_SENTENCE_END = re.compile(r"[.?!…][\s»\"”)_]*$")
_PUNCTUATED = re.compile(r"\w ?[.?!]\s")
_DIALOGUE_DASH = re.compile(r"[-–—―]")
_MARGINS = range(40, 141)
_NARROWEST_UNPUNCTUATED, _FEWEST_UNPUNCTUATED = 55, 3
"""Without punctuation, a few long turns of one length can be chance."""
_FULL_SHARE = 0.25
_OVERLONG_SHARE = 0.02
"""That many lines may pass the margin, as a long address does."""
_RAGGED = 0.7
"""Where blank lines part paragraphs, a line of this share of the margin is full enough."""


@dataclass
class _LineEnd:
    """The end of a line that another follows at once."""

    width: int
    width_with_next_word: int
    ends_sentence: bool
    next_letter: str

    @property
    def is_mid_sentence(self) -> bool:
        return not self.ends_sentence and not self.next_letter.isupper()

    @property
    def opens_dialogue(self) -> bool:
        return self.ends_sentence and bool(_DIALOGUE_DASH.match(self.next_letter))


def as_paragraphs(text: str, lines: list[Utterance]) -> list[Utterance]:
    """Lines that only a line break parts become one utterance."""
    return _joined(lines, [end is not None for end in _line_ends(text, lines)])


def without_wrapping(text: str, lines: list[Utterance]) -> list[Utterance]:
    """The same lines, unless the text is hard-wrapped."""
    if len(lines) < 2:
        return lines
    ends = _line_ends(text, lines)
    widths = sorted(_width(text, line) for line in lines)
    margin = widths[-1 - int(_OVERLONG_SHARE * len(widths))]
    full = [end for end in ends if end and end.width_with_next_word > margin]
    if not _is_wrapped(text, full, margin, sum(widths)):
        return lines
    short = [end for end in ends if end and end.width_with_next_word <= margin]
    blank_lines = sum(text.count("\n", a.end, b.start) > 1 for a, b in pairwise(lines))
    has_paragraphs = blank_lines >= sum(end.ends_sentence for end in short) and blank_lines > 0

    def goes_on(end: _LineEnd | None) -> bool:
        if end is None or end.opens_dialogue:
            return False
        is_nearly_full = has_paragraphs and end.width >= _RAGGED * margin
        return is_nearly_full or end.width_with_next_word > margin

    return _joined(lines, list(map(goes_on, ends)))


def _is_wrapped(text: str, full: list[_LineEnd], margin: int, characters: int) -> bool:
    cut = sum(end.is_mid_sentence for end in full)
    if not _PUNCTUATED.search(f"{text} ") and (
        margin < _NARROWEST_UNPUNCTUATED or cut < _FEWEST_UNPUNCTUATED
    ):
        return False
    is_much = sum(end.width for end in full) >= _FULL_SHARE * characters
    return margin in _MARGINS and is_much and 2 * cut >= len(full)


def _line_ends(text: str, lines: list[Utterance]) -> list[_LineEnd | None]:
    """None where a blank line or a speaker's name comes next."""
    ends: list[_LineEnd | None] = []
    for line, following in pairwise(lines):
        word = _FIRST_WORD.match(text, following.start)
        is_one_voice = line.speaker == following.speaker
        if word and is_one_voice and _ONE_BREAK.fullmatch(text, line.end, following.start):
            width = _width(text, line)
            ends_sentence = bool(
                _SENTENCE_END.search(text[max(line.start, line.end - 8) : line.end])
            )
            ends.append(_LineEnd(width, width + 1 + len(word[0]), ends_sentence, word[0][:1]))
        else:
            ends.append(None)
    return ends


def _width(text: str, line: Utterance) -> int:
    """With its indent, and the speaker's name before it."""
    whole = text[text.rfind("\n", 0, line.start) + 1 : line.end]
    return len(unicodedata.normalize("NFC", whole))


def _joined(lines: list[Utterance], goes_on: list[bool]) -> list[Utterance]:
    joined = [replace(line) for line in lines[:1]]
    for line, is_continuation in zip(lines[1:], goes_on, strict=True):
        if is_continuation:
            joined[-1].end = line.end
        else:
            joined.append(replace(line))
    return joined
