"""Ridding a file's markup of the words and speakers that a correction has taken out of its text.

Nothing tells a masking from a correction, so whatever repeats such a word gets the new one.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from urllib.parse import unquote

from glozz_io.chains.relations import POSSESSIVES, PRONOUNS
from glozz_io.disk.safe_xml import Element, xml_safe
from glozz_io.document import Document
from glozz_io.text.revision import Revision
from glozz_io.text.word_matching import without_accents

_WORD = re.compile(r"(?:[^\W_][\u0300-\u036f]*)+")
_GRAMMAR = {without_accents(word).rstrip("'") for word in PRONOUNS | POSSESSIVES} | set(
    "un une des du de au aux cet cette ces et ou mais donc car ni si ne pas dans par pour sur sous "
    "avec sans est sont ai as ont".split()
)
"""These hide nothing, and a header has them in sentences of its own."""
_MASK = re.compile(r"[A-ZÀ-Ý\d*#_\[<({]|xx|^x$")
_SHORTEST_INSIDE = 4
"""A name of so many letters is also sought inside a longer word, as in "entretienGaston2.wav"."""
_ANONYMOUS = "X"


class OldWords:
    """`aliases` has what else the file calls each speaker, such as a real name behind a code."""

    def __init__(
        self, revision: Revision, document: Document, aliases: Mapping[str, Iterable[str]] = {}
    ) -> None:
        speakers = {turn.speaker for turn in document.utterances if turn.speaker}
        words = set(_WORD.findall(" ".join([document.text, *speakers])))
        self._present = set(map(without_accents, words))
        self._folded = {word.casefold() for word in self._present}
        self._everywhere: dict[str, str] = {}
        self._names: set[str] = set()
        self._by_turn: defaultdict[int, dict[str, str]] = defaultdict(dict)
        self.masked_turns: set[int] = set()
        """The old turns that may have lost a name, which a phonetic line would give away."""
        left: defaultdict[int, set[str]] = defaultdict(set)
        reworded = {turn for turn, _, _ in revision.rewordings}
        for own, homes in zip(revision.new, revision.homes(), strict=True):
            for home in reworded.intersection(homes):
                left[home].update(map(_key, _WORD.findall(" ".join(own.words))))
        for turn, old, new in revision.rewordings:
            self._note_rewording(turn, old, new, left[turn])
        self.successors = _successors(revision, speakers)
        """By each speaker who has gone, who has their words."""
        for old, new in self.successors.items():
            is_renamed = new and new not in aliases
            for name in (old, *aliases.get(old, ())):
                for word, replacement in _word_for_word(name, new if is_renamed else _ANONYMOUS):
                    self._note_gone(word, replacement, is_name=True)
        inside = sorted((x for x in self._names if len(x) >= _SHORTEST_INSIDE), key=len)
        self._inside = re.compile("|".join(map(re.escape, inside[::-1])) or "(?!)", re.IGNORECASE)

    def scrubbed(self, text: str, turns: Iterable[int] = ()) -> str:
        """`turns` are the old ones that this text is about."""
        local = {old: new for turn in turns for old, new in self._by_turn.get(turn, {}).items()}

        def replaced(found: re.Match[str]) -> str:
            new = local.get(_key(found[0]), self._replacement(found[0]))
            return found[0] if new is None else new

        return xml_safe(_WORD.sub(replaced, text)) if local or self._everywhere else text

    def scrubbed_name(self, value: str) -> str:
        """For an id or a path. A small number in one is no word of the text."""

        def replaced(found: re.Match[str]) -> str:
            word = found[0]
            if word.isdigit() and len(word) <= _SHORTEST_INSIDE:
                return word
            if (new := self._replacement(word)) is not None:
                return _as_name(new)
            plain = without_accents(word)
            new = self._inside.sub(lambda old: _as_name(self._everywhere[_key(old[0])]), plain)
            return word if new == plain or self._is_still_said(word) else new

        plain = unquote(value)
        return value if (new := _WORD.sub(replaced, plain)) == plain else new

    def scrub(self, root: Element, structural: Container[str]) -> None:
        """`structural` has the attributes that are the format's own vocabulary."""
        if not self._everywhere:
            return
        names: dict[str, str] = {}
        for element in root.iter():
            if element.text and (text := self.scrubbed(element.text)) != element.text:
                element.text = text
            if element.tail and (text := self.scrubbed(element.tail)) != element.tail:
                element.tail = text
            for name, value in element.items() if isinstance(element.tag, str) else ():
                if name.rpartition("}")[2] not in structural:
                    new = names.get(value) or names.setdefault(value, self.scrubbed_name(value))
                    if new != value:
                        element.set(name, new)

    def _replacement(self, word: str) -> str | None:
        return None if self._is_still_said(word) else self._everywhere.get(_key(word))

    def _is_still_said(self, word: str) -> bool:
        """The text may have lost "Pierre", and still have "pierre"."""
        return without_accents(word) in self._present

    def _note_rewording(self, turn: int, old: str, new: str, left: set[str]) -> None:
        """`left` has the words that this turn still says."""
        kept = set(map(_key, _WORD.findall(new)))
        for word, replacement in _word_for_word(old, new):
            if _key(word) in kept or _key(word) in _GRAMMAR:
                continue
            if _key(word) not in left:
                self._by_turn[turn][_key(word)] = replacement
            is_name = not word.islower() or bool(_MASK.search(new))
            self._note_gone(word, replacement, is_name)
            if is_name or (not replacement and _key(word) not in self._folded):
                self.masked_turns.add(turn)

    def _note_gone(self, word: str, replacement: str, is_name: bool) -> None:
        is_code = len(word) == 1 or (len(word) == 2 and word.isdigit())
        has_gone = _key(word) not in self._folded or (
            is_name and not word.islower() and without_accents(word) not in self._present
        )
        if has_gone and not is_code:
            self._everywhere.setdefault(_key(word), replacement)
            if is_name:
                self._names.add(_key(word))


def _successors(revision: Revision, speakers: set[str]) -> dict[str, str]:
    gone = {turn.speaker for turn in revision.old if turn.speaker} - speakers
    successors = dict.fromkeys(sorted(gone), "")
    for turn, homes in zip(revision.new, revision.homes() if gone else (), strict=False):
        for speaker in (revision.old[home].speaker for home in homes):
            if speaker and speaker in gone:
                successors[speaker] = successors[speaker] or turn.speaker or ""
    return successors


def _word_for_word(old: str, new: str) -> Iterator[tuple[str, str]]:
    """Where the counts differ, the first word that has gone takes all the new ones."""
    ours, theirs = _WORD.findall(old), _WORD.findall(new)
    gone, come = [x for x in ours if x not in theirs], [x for x in theirs if x not in ours]
    if len(gone) != len(come):
        come = [new if come == theirs else " ".join(come), *[""] * len(gone)]
    return zip(gone, come, strict=False)


def _key(word: str) -> str:
    return without_accents(word).casefold()


def _as_name(words: str) -> str:
    return "_".join(_WORD.findall(words)) or _ANONYMOUS
