"""Tokens that keep a word whole across a line's end or a middle dot. The text stays as it is.

The place in an entity's label counts the plain tokens of `tokeniser.py`, so those never change.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from glozz_io.document import Span, Utterance
from glozz_io.text.cut_words import CUT_SIGNS, cuts_in, has_cuts, without_cuts
from glozz_io.text.inclusive import endings_in, without_endings
from glozz_io.text.page_numbers import pages_inside
from glozz_io.text.text_change import Replacement, TextChange
from glozz_io.text.tokeniser import normalise, tokenise
from glozz_io.text.wrapping import is_punctuated

_SIGN_BEFORE_A_PAGE = re.compile(rf"(?<=\w)[{CUT_SIGNS}](?=\s*\n)")


def tokens_of(text: str, utterances: Sequence[Utterance] | None = None) -> list[Span]:
    """Of these utterances, or of the whole text. A page number inside one has no token."""
    utterances = [Utterance(0, len(text))] if utterances is None else utterances
    joined = TextChange(_joints(text, utterances))
    plain = _SIGN_BEFORE_A_PAGE.sub("-", _with_letters_for_endings(joined.apply(text)))
    stretches: Iterable[Span] = ((utterance.start, utterance.end) for utterance in utterances)
    if not joined:
        return [token for stretch in stretches for token in tokenise(plain, *stretch)]
    back = joined.inverted(text)
    return [back.carry(token) for x in stretches for token in tokenise(plain, *joined.carry(x))]


def _joints(text: str, utterances: Sequence[Utterance]) -> Iterator[Replacement]:
    is_prose = is_punctuated(text)
    end = 0
    for utterance in utterances:
        span = max(end, utterance.start), utterance.end
        end, words = max(span), text[slice(*span)]
        if has_cuts(words):
            cuts = cuts_in(text, *span, is_prose and not utterance.speaker)
            yield from (Replacement(*cut.span("cut"), "") for cut in cuts)
        if "\n" in words:
            yield from (Replacement(*page, "") for page in pages_inside(text, span))


def _with_letters_for_endings(text: str) -> str:
    letters = (Replacement(start, end, "e" * (end - start)) for start, end in endings_in(text))
    return TextChange(letters).apply(text)


def mended(text: str) -> str:
    """As a model reads it: "jument" for "ju-/ment", and "habitants" for "habitant·e·s"."""
    return text if text.isalpha() else without_endings(without_cuts(text))


def word_spans(text: str, tokens: list[Span], unmarked: str | None = None) -> Iterator[Span]:
    """Other tokenisers keep "qu'il" whole, which would hide its pronoun, and "il(s)" too."""
    unmarked = unmarked or text
    for start, end in tokens or tokens_of(text):
        is_joined = "\0" in unmarked[start:end] or "'" in normalise(unmarked[start : end - 1])
        if is_joined and mended(word := text[start:end]) == word:
            yield from tokenise(unmarked, start, end)
        else:
            yield start, end
