"""Transcriber's markup as a string, with a map between its offsets and those of what was said.

Glozz counts the markup in its offsets, and ESLO's files are fragments, so no XML parser will do.
"""

from __future__ import annotations

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.sax.saxutils import escape, quoteattr

from glozz_io.document import Document, Span, Utterance
from glozz_io.text.offsets import integer

_PIECE = re.compile(
    r"""<!--.*?(?:-->|\Z)|<(?P<tag>[/?!]?[A-Za-z][\w:-]*)(?:[^<>"]|"[^"<]*")*+>"""
    r"|(?P<entity>&#?\w{1,8};)|(?P<word>[^\s<&]+|[<&])|\s+",
    re.DOTALL,
)
ATTRIBUTE = re.compile(r"""([\w:-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_IS_TRANSCRIPT = re.compile(r"<(?:Trans|Turn|Sync)[\s>]")


def is_transcript(markup: str) -> bool:
    return bool(_IS_TRANSCRIPT.search(markup))


def seconds(value: str | None) -> float | None:
    return float(value) if value and re.fullmatch(r"[0-9]{1,12}(\.[0-9]*)?", value) else None


@dataclass
class Transcript:
    """What was said in a Glozz text, with the way from its offsets to the markup's and back."""

    text: str = ""
    utterances: list[Utterance] = field(default_factory=list)
    anchors: dict[str, Span] = field(default_factory=dict)
    """Integrated XML's inline marks, as offsets into the markup."""
    names: dict[str, str] = field(default_factory=dict)
    """What people call each speaker, by id."""
    breaks: set[int] = field(default_factory=set)
    """Where paragraphs begin in a plain text. No space need part them."""
    # Each run of characters that were said: where it lies in the markup, and in the text.
    _marked: list[Span] = field(default_factory=list)
    _said: list[Span] = field(default_factory=list)

    @classmethod
    def plain(cls, text: str) -> Transcript:
        runs = [match.span() for match in re.finditer(r"[^\s\ufeff]+", text)]
        skipped = text.startswith("\ufeff")
        said = [(start - skipped, end - skipped) for start, end in runs]
        return cls(text[skipped:], _marked=runs, _said=said)

    @classmethod
    def of(cls, markup: str) -> Transcript:
        if not is_transcript(markup):
            return cls.plain(markup)
        transcript, parts, length = cls(), [], 0
        for marked, word, gap, opens in _Scanner(transcript.anchors, transcript.names).scan(markup):
            start = length + len(gap)
            length = start + len(word)
            parts += [gap, word]
            transcript._marked.append(marked)
            transcript._said.append((start, length))
            if opens:
                opens.start = start
                transcript.utterances.append(opens)
            transcript.utterances[-1].end = length
        transcript.text = "".join(parts)
        return transcript

    def to_text(self, span: Span) -> Span | None:
        """What was said inside a span of the markup, or None if nothing was."""
        return _translate(span, self._marked, self._said)

    def to_markup(self, span: Span) -> Span | None:
        return _translate(span, self._said, self._marked)

    def places_of_words(self) -> list[list[Span]]:
        """In the markup, for each utterance. Its words are what spaces separate."""
        places: list[list[Span]] = []
        last_end = -1
        for (start, end), marked in zip(self._said, self._marked, strict=True):
            if start == last_end:
                places[-1][-1] = places[-1][-1][0], marked[1]
            elif not start or self.text[start - 1] == "\n":
                places.append([marked])
            else:
                places[-1].append(marked)
            last_end = end
        return places


def _translate(span: Span, origin: list[Span], target: list[Span]) -> Span | None:
    first = bisect_right(origin, span[0], key=lambda run: run[1])
    last = bisect_left(origin, span[1], key=lambda run: run[0]) - 1
    if first > last or span[0] >= span[1]:
        return None

    def is_literal(run: int) -> bool:  # not an entity, which has no inside
        return origin[run][1] - origin[run][0] == target[run][1] - target[run][0]

    start = target[first][0] + is_literal(first) * max(0, span[0] - origin[first][0])
    end = target[last][1] - is_literal(last) * max(0, origin[last][1] - span[1])
    return start, end


@dataclass
class _Scanner:
    """Goes through the markup, and remembers whose turn it is."""

    anchors: dict[str, Span]
    names: dict[str, str]
    turn: dict[str, str] = field(default_factory=dict)
    who: int = 1
    sections: int = 0
    opened: list[tuple[str, int]] = field(default_factory=list)

    def scan(self, markup: str) -> Iterator[tuple[Span, str, str, Utterance | None]]:
        """Each run: its place, its characters, the gap before it, and the utterance it opens."""
        gap, previous = "\n", ""
        for piece in _PIECE.finditer(markup, int(markup.startswith("\ufeff"))):
            word = html.unescape(piece["entity"]) if piece["entity"] else piece["word"]
            if word and word.strip():
                # Integrated XML is pretty-printed, which parts "l'" from its noun.
                if gap == " " and previous.endswith("'") and (self.anchors or self.opened):
                    gap = ""
                opens = self._utterance() if gap == "\n" else None
                yield piece.span(), word, gap if previous else "", opens
                gap, previous = "", word
            elif piece["tag"] in ("anchor", "/anchor"):
                self._anchor(piece)
            elif piece["tag"] == "Speaker":
                speaker = attributes(piece)
                if any(map(str.isalnum, speaker.get("name", ""))):
                    self.names[speaker.get("id", "")] = speaker["name"].strip()
            elif piece["tag"] in ("Turn", "/Turn", "Who", "Section"):
                self._structure(piece)
                gap = "\n"
            else:
                gap = gap or " "

    def _structure(self, piece: re.Match[str]) -> None:
        if piece["tag"] == "Who":
            self.who = integer(attributes(piece).get("nb")) or 1
        elif piece["tag"] == "Section":
            self.sections += 1
        else:
            self.turn, self.who = attributes(piece), 1

    def _anchor(self, piece: re.Match[str]) -> None:
        if piece["tag"] == "anchor":
            self.opened.append((attributes(piece).get("id", ""), piece.end()))
        if self.opened and (piece["tag"] == "/anchor" or piece[0].endswith("/>")):
            name, start = self.opened.pop()
            self.anchors[name] = self.anchors.get(name, (start,))[0], max(start, piece.start())

    def _utterance(self) -> Utterance:
        speakers = [self.names.get(name, name) for name in self.turn.get("speaker", "").split()]
        return Utterance(
            0,
            0,
            speakers[self.who - 1] if self.who <= len(speakers) else None,
            seconds(self.turn.get("startTime")),
            seconds(self.turn.get("endTime")),
            self.sections - 1 if self.sections else None,
        )


def tags_in(markup: str, start: int = 0, end: int | None = None) -> Iterator[re.Match[str]]:
    """Comments too, which have no "tag"."""
    end = len(markup) if end is None else end
    while (start := markup.find("<", start, end)) >= 0:
        piece = _PIECE.match(markup, start)
        assert piece
        if not piece["word"]:
            yield piece
        start = piece.end()


def attributes(piece: re.Match[str]) -> dict[str, str]:
    return {name: html.unescape(a or b) for name, a, b in ATTRIBUTE.findall(piece[0])}


def mark_up(document: Document) -> str:
    """The document's utterances as Transcriber turns, on one line."""
    names = dict.fromkeys(u.speaker for u in document.utterances if u.speaker)
    ids = {name: f"spk{number}" for number, name in enumerate(names, 1)}
    parts = ['<?xml version="1.0" encoding="UTF-8"?><Trans><Speakers>']
    parts += [f"<Speaker id={quoteattr(ids[name])} name={quoteattr(name)}/>" for name in ids]
    parts.append("</Speakers><Episode>")
    section = None
    for utterance in document.utterances:
        if utterance.section is not None and utterance.section != section:
            parts.append("</Section>" * (section is not None) + '<Section type="report">')
            section = utterance.section
        values = {
            "speaker": ids.get(utterance.speaker or ""),
            "startTime": utterance.start_time,
            "endTime": utterance.end_time,
        }
        spelt = [f" {k}={quoteattr(str(v))}" for k, v in values.items() if v is not None]
        said = escape(document.text[utterance.start : utterance.end].replace("\n", " "))
        parts.append(f"<Turn{''.join(spelt)}>{said}</Turn>")
    parts.append("</Section>" * (section is not None) + "</Episode></Trans>")
    return "".join(parts)
