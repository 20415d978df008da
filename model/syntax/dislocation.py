"""Whether a phrase stands before its clause, and a pronoun takes it up: « ma sœur, elle vient »."""

from __future__ import annotations

from model.inputs.view import View, WordSpan
from model.syntax.labels import Role, Tag
from model.syntax.parse import Parse

MOST_WORDS_BETWEEN = 6
_SUBJECT_CLITICS = frozenset("je j' tu il elle on nous vous ils elles ce c' ç' ça".split())
_ONLY_CLITICS = frozenset("je j' tu il ils on ce c' ç' me m' te t' se s' le la l' les y en".split())
_ALSO_CLITICS = frozenset("elle elles nous vous ça".split())
_ASIDES = Tag.OTHER, Tag.PUNCTUATION


def is_dislocated(view: View, parse: Parse, span: WordSpan, root: int) -> bool:
    """The parser has no role for it. It gives such a phrase none, or takes it for a subject."""
    first, last = span
    form = view.words[root].lower().strip("-")
    if parse.roles[root] not in (Role.OTHER, Role.SUBJECT) or parse.tags[root] is Tag.RELATIVE:
        return False
    if (first == last and form in _ONLY_CLITICS) or _is_complement(parse, first, root):
        return False
    for place in range(last + 1, min(len(view), last + 2 + MOST_WORDS_BETWEEN)):
        word = view.words[place].lower()
        if view.utterances[place] != view.utterances[last] or word in (".", "?", "!"):
            return False
        if word in _SUBJECT_CLITICS and parse.roles[place] is Role.SUBJECT:
            is_stutter = word == form and form in _ALSO_CLITICS
            return not is_stutter
        if parse.tags[place] not in _ASIDES or word in ("et", "ou", "mais", "que", "qu'"):
            return False
    return False


def _is_complement(parse: Parse, first: int, root: int) -> bool:
    """Of a preposition or of « être », which both depend on it."""
    if first and parse.tags[first - 1] is Tag.PREPOSITION:
        return True
    before = range(max(0, first - 3), first)
    return any(
        parse.governors[n] == root and parse.tags[n] in (Tag.VERB, Tag.PREPOSITION) for n in before
    )
