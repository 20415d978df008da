"""Giving Transcriber's markup the words, speakers and turns that its document now has.

Each step is a change of the markup as a text, so that Glozz's offsets can follow.
"""

from __future__ import annotations

import html
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count, pairwise
from xml.sax.saxutils import escape, quoteattr

from glozz_io.disk.safe_xml import xml_safe
from glozz_io.document import Document, Span
from glozz_io.formats.old_words import OldWords
from glozz_io.formats.payloads import Unmendable
from glozz_io.formats.speech.transcriber_markup import (
    ATTRIBUTE,
    Transcript,
    attributes,
    seconds,
    tags_in,
)
from glozz_io.text.revision import Revision, Turn, spaced_turns
from glozz_io.text.text_change import Replacement, TextChange

_STRUCTURAL = set("version encoding type extent nb time startTime endTime check scope mode".split())
_PROSE = {"desc", "name"}
_BREAKS = "Turn", "/Turn", "Who", "Section", "/Section"


class MendedTranscript:
    """`changes` lead, one after the other, from the old markup to `markup`."""

    def __init__(self, markup: str, document: Document) -> None:
        self.markup = markup
        self.changes: list[TextChange] = []
        transcript = Transcript.of(markup)
        old = spaced_turns(Document("", transcript.text, transcript.utterances))
        revision = Revision(old, spaced_turns(document))
        aliases = defaultdict(list)
        for code, name in transcript.names.items():
            aliases[name].append(code)
        self.old_words = OldWords(revision, document, aliases)
        places = transcript.places_of_words()
        self._apply([*self._new_words(revision, places), *self._scrubbed_tags(places)])
        self._apply(_TurnTags(self.markup, revision.new).replacements())

    def _apply(self, replacements: list[Replacement]) -> None:
        self.changes.append(TextChange(replacements))
        self.markup = self.changes[-1].apply(self.markup)

    def _new_words(self, revision: Revision, places: list[list[Span]]) -> Iterator[Replacement]:
        """An added word goes beside a neighbour of its own turn, if it has one."""
        kept: dict[Span, str] = {}
        added: defaultdict[int, str] = defaultdict(str)
        position = places[0][0][0]
        for rank, turn in enumerate(revision.new):
            origins = [revision.origins.get((rank, n)) for n in range(len(turn.words))]
            is_before = False
            if first := next(filter(None, origins), None):
                position, is_before = places[first[0]][first[1]][0], True
            is_before |= position == places[0][0][0]
            for word, origin in zip(turn.words, origins, strict=True):
                word = escape(xml_safe(word))
                if origin:
                    place = places[origin[0]][origin[1]]
                    kept[place], position, is_before = word, place[1], False
                else:
                    added[position] += f"{word} " if is_before else f" {word}"
        yield from (Replacement(at, at, words) for at, words in added.items())
        for start, end in (place for own in places for place in own):
            word = kept.get((start, end), "")
            if html.unescape(word) != html.unescape(self.markup[start:end]):
                yield Replacement(start, end, word)

    def _scrubbed_tags(self, places: list[list[Span]]) -> Iterator[Replacement]:
        """A tag is about the turns on either side of it."""
        rank = 0
        for tag in tags_in(self.markup):
            while rank < len(places) - 1 and places[rank + 1][0][0] < tag.start():
                rank += 1
            if tag["tag"] is None:
                if (comment := self.old_words.scrubbed(tag[0])) != tag[0]:
                    yield Replacement(*tag.span(), f"<!--{comment[4:-3].replace('--', '')}-->")
                continue
            near = [rank, rank + 1] if tag["tag"] in ("Event", "Comment") else []
            is_masked = not self.old_words.masked_turns.isdisjoint(near)
            for found in ATTRIBUTE.finditer(self.markup, *tag.span()):
                name, value = found[1], html.unescape(found[2] or found[3] or "")
                if name == "desc" and is_masked and attributes(tag).get("type") == "pronounce":
                    new = ""
                elif name in _PROSE:
                    new = self.old_words.scrubbed(value, near)
                else:
                    new = value if name in _STRUCTURAL else self.old_words.scrubbed_name(value)
                if new != value:
                    yield Replacement(*found.span(), f"{name}={quoteattr(new)}")


class _TurnTags:
    """Once the words are right, it goes through the tags between them as a reader would."""

    def __init__(self, markup: str, turns: list[Turn]) -> None:
        self._markup, self._turns = markup, turns
        self._transcript = Transcript.of(markup)
        self._names = dict(self._transcript.names)
        self._open: dict[str, str] = {}
        """The attributes of the turn that is open."""
        self._who = 1

    def replacements(self) -> list[Replacement]:
        places = [place for own in self._transcript.places_of_words() for place in own]
        openers = [None if n else turn for turn in self._turns for n in range(len(turn.words))]
        if len(places) != len(openers):
            raise Unmendable
        found: list[Replacement] = []
        for (before, place), turn in zip(pairwise([(0, 0), *places]), openers, strict=True):
            tags = [x for x in tags_in(self._markup, before[1], place[0]) if x["tag"] in _BREAKS]
            if turn:
                found += self._opening(turn, tags, place[0])
            else:
                found += (Replacement(*tag.span(), " ") for tag in tags)
        return [*self._new_speakers(), *found]

    def _opening(self, turn: Turn, tags: list[re.Match[str]], start: int) -> list[Replacement]:
        opener = None
        for tag in tags:
            if tag["tag"] == "Who":
                self._who = int(nb) if (nb := attributes(tag).get("nb", "")).isdecimal() else 1
            elif tag["tag"] in ("Turn", "/Turn"):
                self._open, self._who = attributes(tag), 1
                opener = tag if tag["tag"] == "Turn" else None
        codes = self._open.get("speaker", "").split()
        code = next(iter(codes[self._who - 1 : self._who]), None)
        times = seconds(self._open.get("startTime")), seconds(self._open.get("endTime"))
        if tags and (code and self._names.get(code, code), *times) == (
            turn.speaker,
            turn.start,
            turn.end,
        ):
            return []
        if opener and turn.speaker and code:
            codes[self._who - 1] = self._code_of(turn.speaker)
            return [Replacement(*opener.span(), self._tag(turn, codes))]
        self._who = 1
        spelt = self._tag(turn, [self._code_of(turn.speaker)] if turn.speaker else [])
        later = [
            x for x in tags if x["tag"] == "Who" and not (opener and x.end() <= opener.start())
        ]
        removed = [Replacement(*who.span(), " ") for who in later]
        if opener:
            return [Replacement(*opener.span(), spelt), *removed]
        sync = "" if turn.start is None else f'<Sync time="{self._open["startTime"]}"/>'
        return [*removed, Replacement(start, start, f"</Turn> {spelt}{sync} ")]

    def _tag(self, turn: Turn, codes: list[str]) -> str:
        values = self._open | {"speaker": " ".join(codes)}
        for name, time in (("startTime", turn.start), ("endTime", turn.end)):
            if seconds(values.get(name)) != time:
                values[name] = "" if time is None else f"{time:f}".rstrip("0").rstrip(".")
        self._open = {name: value for name, value in values.items() if value}
        return f"<Turn{''.join(f' {k}={quoteattr(x)}' for k, x in self._open.items())}>"

    def _code_of(self, speaker: str) -> str:
        if code := next((code for code, name in self._names.items() if name == speaker), None):
            return code
        if not self._transcript.names and speaker.split() == [speaker]:
            return speaker
        code = next(
            x
            for x in map("spk{}".format, count(1))
            if not re.search(rf"\b{x}\b", self._markup) and x not in self._names
        )
        self._names[code] = speaker
        return code

    def _new_speakers(self) -> Iterator[Replacement]:
        new = self._names.keys() - self._transcript.names.keys()
        tags = (
            f'<Speaker id="{x}" name={quoteattr(xml_safe(self._names[x]))}/>' for x in sorted(new)
        )
        if new and (place := re.search(r"</Speakers>|<(Episode|Section|Turn)\b", self._markup)):
            yield Replacement(place.start(), place.start(), "".join(tags))
