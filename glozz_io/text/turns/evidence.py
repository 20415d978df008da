"""Which headings are speakers. A name counts only if the text as a whole is a dialogue."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Set

from glozz_io.text.turns.headings import Heading, Layout, heading_of
from glozz_io.text.turns.names import Likeness, is_division, is_reply
from glozz_io.text.turns.times import stamp_at

_MOST_STRANGERS = 3
"""More names than this, none of which comes back, are headlines."""
NEARLY_ALL = 0.7
_FEW = 0.2
_LONGEST_MEAN_TURN = 400
"""In words."""
_FULL_STOP = re.compile(r"[.?!…][\s»\"”)]*$")

Headings = dict[int, Heading]
"""By the number of their line."""


class Judge:
    """Each layout needs its own kind of evidence. Names that one has proved hold in all."""

    def __init__(self, lines: list[str], after_times: Set[int], has_own_times: bool) -> None:
        self.lines, self.after_times, self.has_own_times = lines, after_times, has_own_times
        self.found = {n: heading for n, line in enumerate(lines) if (heading := heading_of(line))}
        self.counts = Counter(heading.name for heading in self.found.values())
        self.spoken_lines = sum(not (_is_only_a_time(line) or line.isdecimal()) for line in lines)

    def headings(self, known: Set[str]) -> Headings:
        taken = self._with_colons() | self._with_times() | self._in_columns()
        taken |= self._on_their_own(taken)
        names = {*known, *(heading.name for heading in taken.values())}
        for number, heading in self.found.items():
            is_called = heading.stop == len(self.lines[number]) and not self._has_words(number)
            is_known = heading.name in names or (names and heading.likeness is Likeness.NUMBERED)
            if is_known and not is_called and heading.layout not in (Layout.ALONE, Layout.PLAY):
                taken[number] = heading
        return taken

    def _of(self, *layouts: Layout) -> Headings:
        return {n: heading for n, heading in self.found.items() if heading.layout in layouts}

    def _with_colons(self) -> Headings:
        every = self._of(Layout.COLON)
        sure = {
            n: heading
            for n, heading in every.items()
            if heading.likeness >= Likeness.SHORT or self.counts[heading.name] > 1
        }
        turns, names = len(sure), len({heading.name for heading in sure.values()})
        is_timed = any(self._is_timed(number) for number in sure)
        is_numbered = any(heading.likeness is Likeness.NUMBERED for heading in sure.values())
        # Names that come back are speakers, even where long turns are wrapped over many lines.
        come_back = turns >= 2 * names and (names > 1 or turns >= _FEW * self.spoken_lines)
        is_dense = 2 * len(every) >= self.spoken_lines and turns >= 2
        if not sure or not (
            is_timed
            or is_numbered
            or come_back
            or (is_dense and (names <= _MOST_STRANGERS or turns > names))
        ):
            return {}
        is_each_line = len(every) >= NEARLY_ALL * self.spoken_lines
        is_each_cue = len(every.keys() & self.after_times) >= NEARLY_ALL * len(self.after_times)
        return {
            n: heading
            for n, heading in every.items()
            if n in sure
            or is_each_line
            or self._is_timed(n)
            or (is_each_cue and n in self.after_times)
        }

    def _with_times(self) -> Headings:
        every = self._of(Layout.TIMED)
        is_proved = any(
            self.counts[heading.name] > 1 or heading.likeness >= Likeness.PROPER
            for n, heading in every.items()
            if self._has_words(n) and not is_reply(heading.name)
        )
        is_usual = len(every) > 2
        return {
            n: heading
            for n, heading in every.items()
            if is_proved and not is_reply(heading.name) and self._has_words(n)
            if is_usual or heading.likeness >= Likeness.PROPER or self.counts[heading.name] > 1
        }

    def _in_columns(self) -> Headings:
        """In brackets or in cells, names stand on most lines, unless a recogniser made them."""
        every = {
            n: h for n, h in self._of(Layout.BRACKETS, Layout.CELL).items() if not is_reply(h.name)
        }
        every = {n: heading for n, heading in every.items() if not heading.name.isdecimal()}
        names = {heading.name for heading in every.values() if heading.likeness >= Likeness.PROPER}
        is_usual = len(names) > 1 and len(every) >= max(
            NEARLY_ALL * self.spoken_lines, len(names) + 1
        )
        return {n: h for n, h in every.items() if is_usual or h.likeness is Likeness.NUMBERED}

    def _on_their_own(self, taken: Headings) -> Headings:
        """On a line of their own, or in the capitals of a play."""
        every = {
            n: heading
            for n, heading in self._of(Layout.ALONE, Layout.PLAY).items()
            if self._has_words(n) and not is_reply(heading.name) and not heading.name.isdecimal()
            if heading.likeness >= Likeness.PROPER or self._is_timed_name(n)
            if not self._is_cast(n)
        }
        if 2 * len(taken) > len(every):
            return {n: h for n, h in every.items() if h.likeness is Likeness.NUMBERED}
        sure = {
            n: heading
            for n, heading in every.items()
            if self.counts[heading.name] > 1 or heading.likeness is Likeness.NUMBERED
        }
        is_numbered = any(heading.likeness is Likeness.NUMBERED for heading in sure.values())
        are_timed = len(every) > 1 and all(map(self._is_timed, every))
        are_capitals = len(every) > 2 and all(h.layout is Layout.PLAY for h in every.values())
        is_exchange = len({heading.name for heading in every.values()}) > 1 and (
            2 * len(sure) > len(every) or (are_capitals and bool(sure))
        )
        if not (is_numbered or are_timed or (is_exchange and self._reach_over_the_text(every))):
            return {}
        speech = [
            line[every[n].stop :] if n in every else line
            for n, line in enumerate(self.lines)
            if not _is_only_a_time(line) and (n not in every or every[n].stop < len(line))
        ]
        is_punctuated = 2 * sum(bool(_FULL_STOP.search(line)) for line in speech) > len(speech)
        layouts = {heading.layout for heading in sure.values()}
        return {
            n: heading
            for n, heading in every.items()
            if n in sure
            or self._is_timed(n)
            or (
                not self._is_first_said(n, sure)
                and heading.layout in layouts
                and (is_punctuated or " " in heading.name)
            )
            or (is_numbered and is_punctuated and not self._is_first_said(n, sure))
        }

    def _reach_over_the_text(self, headings: Headings) -> bool:
        """Unlike the signatures of two letters in a novel."""
        words = sum(len(line.split()) for line in self.lines)
        return words <= _LONGEST_MEAN_TURN * len(headings)

    def _is_first_said(self, number: int, headings: Headings) -> bool:
        """The line under a lone name is what that person says, even if it is a name."""
        above = headings.get(number - 1)
        return above is not None and above.stop == len(self.lines[number - 1])

    def _is_cast(self, number: int) -> bool:
        """Under a scene's title stand the names of all who are in it."""
        follows_a_title = number > 0 and is_division(self.lines[number - 1])
        return follows_a_title and number + 1 in self.found and self._is_name(number + 1)

    def _is_name(self, number: int) -> bool:
        return self.found[number].likeness >= Likeness.PROPER

    def _is_timed_name(self, number: int) -> bool:
        """Between a time and the words, as where a meeting's other turns have a proper name."""
        heading = self.found[number]
        return self._is_timed(number) and self.counts[heading.name] > 1

    def _has_words(self, number: int) -> bool:
        """Whether anything is said after this heading, on its line or the next."""
        if self.found[number].stop < len(self.lines[number]):
            return True
        following = self.lines[number + 1 : number + 2]
        is_next_cue = not self.has_own_times and number + 1 in self.after_times
        ends_a_turn = number in self.after_times and number + 2 in self.after_times
        return bool(following) and not is_next_cue and not (ends_a_turn and self.has_own_times)

    def _is_timed(self, number: int) -> bool:
        follows_a_time = self.has_own_times and number in self.after_times
        return follows_a_time or bool(self.found[number].stamp)


def _is_only_a_time(line: str) -> bool:
    stamp = stamp_at(line)
    return stamp is not None and stamp.stop == len(line)
