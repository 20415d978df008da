"""Telling what has changed in a document's source file from what its person corrected here.

Once she has corrected the text, a hidden record says what the source was. It has only checksums,
since a correction may be a masking.
"""

from __future__ import annotations

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

from glozz_io import Document
from glozz_io.document import Span
from glozz_io.editing.retyping import ends_in_a_name
from glozz_io.editing.turns import Rewriting, Said, rewritten, turns_of
from glozz_io.files.mending import keeping_markup
from glozz_io.privacy.seal import without_old_words
from glozz_io.text.alignment import Alignment
from glozz_io.text.differences import differences_of
from glozz_io.text.segmentation import with_tokens
from glozz_io.text.word_matching import match_in_order
from maillon.corpus.document_file import write_durably

_FOLDER = ".maillon-sources"
_WORD = re.compile(r"\w+")
_PUNCTUATION = '.,;:!?…«»"“”()'


class _Item(NamedTuple):
    """A text is a list of these: each turn's beginning, its speaker, and its words."""

    kind: Literal["turn", "speaker", "word"]
    value: str
    turn: int
    gap: str = " "
    """Before a word. In a scan, a line break holds the halves of a cut word together."""


class Fingerprint(msgspec.Struct):
    """The checksums of a text's items, and that of all its times."""

    items: list[int]
    times: int
    format: Literal["maillon-source/1"] = "maillon-source/1"

    @classmethod
    def of(cls, document: Document) -> Fingerprint:
        times = [(turn.start_time, turn.end_time) for turn in document.utterances]
        milliseconds = [round(1000 * time) for own in times for time in own if time is not None]
        return cls(_checksums(_items(document)), zlib.crc32(repr(milliseconds).encode()))


class SourceText:
    """For the document that is kept in one file."""

    def __init__(self, work_file: Path) -> None:
        self.path = work_file.parent / _FOLDER / work_file.name

    def known(self) -> Fingerprint | None:
        """None while the work has the source's own text. Without it, each difference is shown."""
        with suppress(OSError, msgspec.DecodeError, UnicodeDecodeError):
            return msgspec.json.decode(self.path.read_bytes(), type=Fingerprint)
        return None

    def keep(self, known: Fingerprint | None) -> None:
        if known is None:
            self.path.unlink(missing_ok=True)
        else:
            self.path.parent.mkdir(exist_ok=True)
            write_durably(self.path, msgspec.json.encode(known))

    def is_corrected(self, work: Document) -> bool:
        return self.known() not in (None, Fingerprint.of(work)) if self.path.exists() else False

    def has_changed(self, work: Document, given: Document, is_cut_as_asked: bool) -> bool:
        """Whether the source has something new for this work.

        An earlier release may have found other turns in the very same scan or chat. That is
        nothing new, unless an option asks for these turns.
        """
        if (work.text, work.utterances) == (given.text, given.utterances):
            self.keep(None)
            return False
        if self.known() == Fingerprint.of(given):
            return False
        latest = self.with_corrections(work, given)
        if latest.text == work.text and _cuts(latest) != _cuts(work) and not is_cut_as_asked:
            return False
        return bool(differences_of(Alignment(work, latest), is_same_format=True))

    def with_corrections(self, work: Document, given: Document) -> Document:
        """The source as it is now, with her corrections wherever it has not changed itself."""
        if (known := self.known()) is None:
            return given
        given = with_tokens(without_old_words(given))
        ours, theirs = _items(work), _items(given)
        names = _renamings(known.items, ours, theirs)
        merged = (_renamed(item, names) for item in _merged(known.items, ours, theirs))
        rewritings = _rewritings(merged, theirs)
        if not rewritings:
            return given
        edited, _ = rewritten(given, rewritings)
        if known.times == Fingerprint.of(given).times:
            edited = replace(edited, document=_with_times_of(work, edited.document))
        return keeping_markup(given, edited).document


def _with_times_of(work: Document, merged: Document) -> Document:
    """The times of her cuts stay as they were first estimated."""
    links, turns = Alignment(work, merged).turn_links, list(merged.utterances)
    ours, theirs = Counter(rank for rank, _ in links), Counter(other for _, other in links)
    for rank, other in links:
        if ours[rank] == theirs[other] == 1:
            own = work.utterances[rank]
            turns[other] = replace(turns[other], start_time=own.start_time, end_time=own.end_time)
    return replace(merged, utterances=turns)


def _cuts(document: Document) -> list[Span]:
    return [(turn.start, turn.end) for turn in document.utterances]


def _items(document: Document) -> list[_Item]:
    items = []
    for rank, turn in enumerate(turns_of(document)):
        if words := re.findall(r"(\s*+)(\S+)", document.text[turn.start : turn.end].strip()):
            items += [_Item("turn", "", rank), _Item("speaker", turn.speaker or "", rank)]
            items += [_Item("word", word, rank, gap or " ") for gap, word in words]
    return items


def _checksums(items: list[_Item]) -> list[int]:
    return [zlib.crc32(f"{item.kind} {item.value}".encode()) for item in items]


def _kept(base: list[int], later: list[int]) -> dict[int, int]:
    """By the rank of each item that has stayed, its new rank."""
    pairs = match_in_order(*([f"{n:08x}" for n in own] for own in (base, later))).pairs
    return {old: new for old, _, new, _ in pairs if base[old] == later[new]}


def _changes(base: list[int], later: list[_Item]) -> Iterator[tuple[range, list[_Item]]]:
    """The items of the base that each replaces, and the new ones. Word for word, where it can."""
    kept = _kept(base, _checksums(later)).items()
    for before, after in pairwise([(-1, -1), *kept, (len(base), len(later))]):
        old, new = range(before[0] + 1, after[0]), later[before[1] + 1 : after[1]]
        if len(old) == len(new):
            yield from ((range(n, n + 1), [item]) for n, item in zip(old, new, strict=True))
        else:
            yield old, new


def _merged(base: list[int], ours: list[_Item], theirs: list[_Item]) -> Iterator[_Item]:
    """Where both have changed, the source wins. Her items come with no turn of the source's."""
    ranks = {-1: -1, **_kept(base, _checksums(theirs)), len(base): len(theirs)}
    position = 0
    for old, new in _changes(base, ours):
        # New words need both their neighbours to be as they were, and still side by side.
        needed = old or range(old.start - 1, old.start + 1)
        found = [ranks[n] for n in needed if n in ranks]
        if len(found) == len(needed) == found[-1] - found[0] + 1:
            start = found[0] if old else found[1]
            yield from theirs[position:start]
            yield from (item._replace(turn=-1) for item in new)
            position = start + len(old)
    yield from theirs[position:]


def _renamings(base: list[int], ours: list[_Item], theirs: list[_Item]) -> dict[str, str]:
    """The source's names that she has left nowhere, and what she mostly put in their place."""
    bare = [item._replace(value=item.value.strip(_PUNCTUATION)) for item in theirs]
    known = dict(zip(_checksums(theirs + bare), bare + bare, strict=True))
    our_words, their_words = (
        {word for item in items for word in _WORD.findall(item.value)} for items in (ours, theirs)
    )
    speakers = {item.value for item in theirs if item.kind == "speaker"}
    our_speakers = {item.value for item in ours if item.kind == "speaker"}
    found: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for old, new in _changes(base, ours):
        was = known.get(base[old[0]]) if len(old) == 1 else None
        if not (was and was.value) or any(item.kind != was.kind for item in new):
            continue
        name, now = was.value, " ".join(item.value for item in new).strip(_PUNCTUATION)
        is_said = our_words.issuperset(_WORD.findall(name))
        if was.kind == "speaker":
            is_renamed = now and now not in speakers and name not in our_speakers
        else:
            is_name = ends_in_a_name(name) and name.lower() not in their_words
            is_renamed = is_name and ends_in_a_name(now) and not is_said
        if is_renamed:
            found[f"{was.kind} {name}"][now] += 1
    return {name: own.most_common(1)[0][0] for name, own in found.items()}


def _renamed(item: _Item, names: dict[str, str]) -> _Item:
    """A masked name must not come back because the source repeats it, or puts a comma after it."""
    bare = item.value.strip(_PUNCTUATION)
    for old in (bare, re.sub(r"^\w+['’]", "", bare)):
        if new := names.get(f"{item.kind} {old}"):
            return item._replace(value=item.value.replace(old, new))
    return item


@dataclass
class _Group:
    """Some turns of the source, and the items that they become."""

    ranks: list[int] = field(default_factory=list)
    items: list[_Item] = field(default_factory=list)


def _rewritings(merged: Iterator[_Item], theirs: list[_Item]) -> list[Rewriting]:
    """Of the source's turns, to give these items."""
    by_turn: dict[int, list[_Item]] = {}
    for item in theirs:
        by_turn.setdefault(item.turn, []).append(item)
    groups = [_Group()]
    for item in merged:
        if item.kind == "turn" and item.turn >= 0 and groups[-1].ranks:
            groups.append(_Group())
        groups[-1].items.append(item)
        if item.turn >= 0:
            groups[-1].ranks.append(item.turn)
    rewritings = []
    for group in (group for group in groups if group.ranks):
        first, last = group.ranks[0], group.ranks[-1]
        if group.items != [x for rank in range(first, last + 1) for x in by_turn.pop(rank, ())]:
            rewritings.append(Rewriting(first, last + 1, _turns(group.items)))
    return rewritings + [Rewriting(rank, rank + 1, []) for rank in by_turn]


def _turns(items: list[_Item]) -> list[Said]:
    speakers: list[str | None] = [None]
    words: list[list[str]] = [[]]
    for kind, value, _, gap in items:
        if kind == "turn":
            speakers.append(speakers[-1])
            words.append([])
        elif kind == "speaker":
            speakers[-1] = value or None
        else:
            words[-1].append(gap + value)
    turns = zip(speakers, words, strict=True)
    return [Said(speaker, "".join(own).lstrip()) for speaker, own in turns]
