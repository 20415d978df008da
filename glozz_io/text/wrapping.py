"""Telling the line ends that a margin made from those that a writer meant.

A line is full if the next line's first word would not have fitted on it. A text is hard-wrapped if
much of it lies on full lines, and these stop in the middle of a sentence. Verse does not count,
since its lines begin with capitals, and nor does a text with a sentence on each line.

A scan's lines are of uneven length, since its letters differ in width. Its cut words and its page
numbers give it away.
"""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass, replace
from itertools import pairwise

from glozz_io.document import Span, Utterance
from glozz_io.text.cut_words import CUT_SIGNS, HYPHENS, cuts_in

_ONE_BREAK = re.compile(r"[^\S\n]*\n[^\S\n]*")
_FIRST_WORD = re.compile(r"[^ \t\r\n]*")
SENTENCE_END = re.compile(r"[.?!…][\s»\"”)_]*$")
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
_NEARLY_FULL = 0.88
_SAMPLE_CHARACTERS = 30_000
_WORD = re.compile(r"\w+")
_PUNCTUATION = re.compile(r"[.,;!](?!\S)")
_LEAST_PUNCTUATION = 0.02
"""Marks for each word. Prose has five times as many. Transcribers often keep the question mark."""
_CUT_SHARE = 0.01
_LONGEST_WORD = 40
_SHORTEST_FULL_LINE = 30


@dataclass
class _LineEnd:
    """The end of a line that another follows at once."""

    width: int
    width_with_next_word: int
    ends_sentence: bool
    next_letter: str
    is_cut: bool

    @property
    def is_mid_sentence(self) -> bool:
        return not self.ends_sentence and not self.next_letter.isupper()

    @property
    def opens_dialogue(self) -> bool:
        return self.ends_sentence and bool(_DIALOGUE_DASH.match(self.next_letter))


def is_punctuated(text: str) -> bool:
    sample = text[:_SAMPLE_CHARACTERS]
    return len(_PUNCTUATION.findall(sample)) >= _LEAST_PUNCTUATION * len(_WORD.findall(sample))


def across_pages(text: str, lines: list[Utterance], pages: list[Span]) -> list[Utterance]:
    """Joins those that part a word, or that only a page number parts inside a sentence."""
    is_prose = is_punctuated(text)
    page_ends = dict(pages)

    def goes_on(line: Utterance, following: Utterance) -> bool:
        gap = text[line.end : following.start]
        if line.speaker != following.speaker:
            return False
        if not gap.strip():
            return (is_prose or text[line.end - 1] in CUT_SIGNS) and _is_cut(text, line, following)
        if page_ends.get(line.end + len(gap) - len(gap.lstrip())) != line.end + len(gap.rstrip()):
            return False
        is_long = _width(text, line) >= _SHORTEST_FULL_LINE
        return text[following.start].islower() or (is_long and not _ends_sentence(text, line))

    return _joined(lines, [goes_on(*pair) for pair in pairwise(lines)])


def as_paragraphs(text: str, lines: list[Utterance]) -> list[Utterance]:
    """Lines that only a line break parts become one utterance."""
    return _joined(lines, [end is not None for end in _line_ends(text, lines)])


def without_wrapping(text: str, lines: list[Utterance], has_pages: bool) -> list[Utterance]:
    """The same lines, unless the text is hard-wrapped."""
    if len(lines) < 2:
        return lines
    ends = _line_ends(text, lines)
    widths = sorted(_width(text, line) for line in lines)
    margin = widths[-1 - int(_OVERLONG_SHARE * len(widths))]
    full = [end for end in ends if end and end.width_with_next_word > margin]
    if margin < _MARGINS.stop and _is_scan(text, list(filter(None, ends)), has_pages):
        return _joined(lines, [end is not None and _goes_on_in_a_scan(end, margin) for end in ends])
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


def _is_scan(text: str, ends: list[_LineEnd], has_pages: bool) -> bool:
    has_cuts = sum(end.is_cut for end in ends) > _CUT_SHARE * len(ends)
    is_wrapped = 3 * sum(end.is_mid_sentence for end in ends) > len(ends)
    return (has_cuts or has_pages) and is_wrapped and is_punctuated(text)


def _goes_on_in_a_scan(end: _LineEnd, margin: int) -> bool:
    if end.ends_sentence:
        is_full = end.width >= _NEARLY_FULL * margin and not end.opens_dialogue
    else:
        is_full = end.width >= _RAGGED * margin or end.width_with_next_word > margin
    return is_full or end.is_cut or end.next_letter.islower()


def _is_cut(text: str, line: Utterance, following: Utterance) -> bool:
    if text[line.end - 1] not in HYPHENS + CUT_SIGNS:
        return False
    start = max(line.start, line.end - _LONGEST_WORD)
    cuts = cuts_in(
        text, start, min(following.end, following.start + _LONGEST_WORD), not line.speaker
    )
    return any(cut.end() == following.start for cut in cuts)


def _ends_sentence(text: str, line: Utterance) -> bool:
    return bool(SENTENCE_END.search(text[max(line.start, line.end - 8) : line.end]))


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
            facts = _ends_sentence(text, line), word[0][:1], _is_cut(text, line, following)
            ends.append(_LineEnd(width, width + 1 + len(word[0]), *facts))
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
