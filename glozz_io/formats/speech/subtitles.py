"""Reading SRT and WebVTT, as people, recognisers and video sites write them."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby, pairwise

from glozz_io.disk.source import Source
from glozz_io.document import Document
from glozz_io.formats.speech.cues import LONGEST_PAUSE, Cue, as_sentences, document_of
from glozz_io.messages import N_
from glozz_io.text.turns.dialogue import Said, said_in, with_overlaps
from glozz_io.text.turns.times import cue_times

_VOICE = re.compile(r"<v(?:\.[\w.-]+)?\s+([^<>]+)>|\[(SPEAKER[ _]?\w+)\]:?", re.IGNORECASE)
_TAG = re.compile(
    r"</?(?:[biuvc]|font|lang|ruby|rt)\b[^<>]*>|<[\d:.]+>|\{\\[^{}]*\}", re.IGNORECASE
)
_MARKED_WORD = re.compile(r"<(?:u|b|font)\b[^<>]*>", re.IGNORECASE)
_WORD_TIME = re.compile(r"<[\d:.]+>")
_BROKEN_TIMES = re.compile(r"[\d:.,\s]*-->|\d+:\d\d:?[\d:.,]*\s*-{0,2}$")
_NO_CUE = re.compile(r"NOTE\b|STYLE$|REGION$")
_TOUCHING = 0.05
"""In seconds. Captions that scroll, or that light up a word, follow each other at once."""


@dataclass
class _Caption:
    """What is on screen from one time to another, with its tags."""

    start: float
    end: float
    lines: list[str]

    @cached_property
    def plain(self) -> list[str]:
        return list(map(_plain, self.lines))

    def follows(self, other: _Caption) -> bool:
        return abs(self.start - other.end) <= _TOUCHING


def read(source: Source) -> list[Document]:
    source.check_one_text()
    captions = _without_scrolling(_without_highlighting(_captions(source)))
    source.options.limits.check_words(source.name, " ".join(x for c in captions for x in c.plain))
    has_voices = any(_VOICE.search(line) for caption in captions for line in caption.lines)
    cues = _by_voice(captions) if has_voices else _by_heading(captions, source.options.speakers)
    return [document_of(as_sentences(cues), source)]


def _captions(source: Source) -> list[_Caption]:
    lines, is_vtt = source.lines(), "WEBVTT" in source.head[:20]
    captions: list[_Caption] = []
    is_open = False
    for number, line in enumerate(map(str.strip, lines)):
        follows_blank = not number or not lines[number - 1]
        following = lines[number + 1].strip() if number + 1 < len(lines) else ""
        # Without blank lines between cues, a number just under the times is what was said.
        is_number = line.isdecimal() and bool(follows_blank or (captions and captions[-1].lines))
        is_title = (is_number or (is_vtt and follows_blank)) and "-->" in following
        if times := cue_times(line):
            captions.append(_Caption(times.start, times.end or 0, []))
            is_open = True
        elif _BROKEN_TIMES.match(line) and (follows_blank or lines[number - 1].strip().isdecimal()):
            raise source.error(
                number + 1,
                N_(
                    "these times cannot be read. Write them as 00:01:02.000 --> 00:01:04.500. If "
                    "the file was cut short, copy it again."
                ),
            )
        elif is_vtt and follows_blank and _NO_CUE.match(line):
            is_open = False
        elif line and is_open and not is_title:
            captions[-1].lines.append(line)
    return captions


def _without_highlighting(captions: list[_Caption]) -> list[_Caption]:
    """A sentence is written again for each of its words. Said again, its first word lights up."""
    kept: list[_Caption] = []
    lit, is_highlighted = -1, any(_MARKED_WORD.search(x) for c in captions for x in c.lines)
    for caption in captions:
        found = _MARKED_WORD.search(text := " ".join(caption.lines))
        place = len(_plain(text[: found.start()] + "x")) if found else None
        is_same = bool(kept) and caption.follows(kept[-1]) and caption.plain == kept[-1].plain
        if is_highlighted and is_same and (lit >= 0 if place is None else place > lit):
            kept[-1].end = caption.end
        else:
            kept.append(replace(caption))
            lit = -1
        lit = lit if place is None else place
    return kept


def _without_scrolling(captions: list[_Caption]) -> list[_Caption]:
    """Each line moves up as the next one comes. It is new only at the bottom."""
    pairs = list(pairwise(captions))
    repeats = [_repeated_lines(before, caption) for before, caption in pairs]
    with_more = sum(0 < n < len(pair[1].lines) for n, pair in zip(repeats, pairs, strict=True))
    is_timed = any(_WORD_TIME.search(line) for caption in captions for line in caption.lines)
    if not (with_more and (is_timed or 2 * sum(map(bool, repeats)) > len(pairs))):
        return captions
    kept = captions[:1]
    for count, (_, caption) in zip(repeats, pairs, strict=True):
        if caption.lines[count:]:
            kept.append(replace(caption, lines=caption.lines[count:]))
    return kept


def _repeated_lines(before: _Caption, caption: _Caption) -> int:
    """A line whose words have times of their own is being said, whatever came before it."""
    old, new = before.plain, caption.plain
    is_a_pause = caption.end - caption.start <= _TOUCHING
    most = min(len(old), len(new) - (len(new) > 1 and not is_a_pause))
    counts = (n for n in range(most, 0, -1) if old[-n:] == new[:n])
    count = next(counts, 0) if caption.start - before.end <= LONGEST_PAUSE else 0
    return 0 if any(map(_WORD_TIME.search, caption.lines[:count])) else count


def _by_voice(captions: list[_Caption]) -> Iterator[Cue]:
    speaker = None
    for caption in captions:
        first, *voiced = _VOICE.split(" ".join(caption.lines))
        names = [a or b for a, b in zip(voiced[::3], voiced[1::3], strict=True)]
        for name, tagged in zip([None, *names], [first, *voiced[2::3]], strict=True):
            speaker = _plain(name) if name else speaker
            words = _plain(tagged)
            words = words.removeprefix(f"{speaker}: ")
            for said in with_overlaps(words, Said(0, 0, len(words), speaker)):
                yield Cue(words[said.start : said.end], said.speaker, caption.start, caption.end)


def _by_heading(captions: list[_Caption], has_speakers: bool) -> Iterator[Cue]:
    lines = [(line, caption) for caption in captions for line in caption.plain if line]
    texts = [line for line, _ in lines]
    openings = {
        n for n, (_, caption) in enumerate(lines) if not n or lines[n - 1][1] is not caption
    }
    whole = (Said(number, 0, len(line), None) for number, line in enumerate(texts))
    for _, run in groupby(
        said_in(texts, openings) if has_speakers else whole,
        lambda said: (id(lines[said.line][1]), said.speaker),
    ):
        pieces = list(run)
        words, caption = (
            " ".join(texts[s.line][s.start : s.end] for s in pieces),
            lines[pieces[0].line][1],
        )
        yield Cue(words, pieces[0].speaker, caption.start, caption.end)


def _plain(tagged: str) -> str:
    return " ".join(html.unescape(_TAG.sub("", tagged)).split())
