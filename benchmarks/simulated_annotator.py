"""A simulated annotator, who turns the editor's suggestions into the gold and counts its gestures.

It works in Chromium, with real clicks, drags and keys, and it never errs. It mends the first
wrong mention of a passage, looks again, and so on, and then presses Enter. It uses none of the
operations on whole entities.
"""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from playwright.sync_api import Frame

from glozz_io import Document
from glozz_io.chains.relations import looks_like_pronoun, main_word, words_of
from glozz_io.document import Span, join_touching

Place = tuple[Span, ...]
EYES = (Path(__file__).with_name("editor_eyes.js")).read_text("utf-8").rstrip(";\n")
_FURTHEST_ROW = 2


class Vanished(Exception):
    """The suggestion that was about to be mended has gone by itself."""


@dataclass(frozen=True)
class Seen:
    id: str
    place: Place
    entity: str | None
    referring: bool


def chain_by_place(document: Document) -> dict[Place, int | None]:
    """None is an expletive. As in scoring, a place that is marked twice counts once."""
    entities, chains = document.entity_by_mention(), {}
    for mention in document.mentions:
        chain = entities[mention.id].number if mention.referring else None
        chains.setdefault(tuple(join_touching(document.text, mention.spans)), chain)
    return chains


def partition(chains: Mapping[Place, object]) -> set[tuple[bool, frozenset[Place]]]:
    members: dict[object, set[Place]] = {}
    for place, chain in chains.items():
        members.setdefault(chain, set()).add(place)
    return {(chain is None, frozenset(places)) for chain, places in members.items()}


def order(place: Place) -> Span:
    return place[0][0], -place[-1][1]


class Annotator:
    def __init__(self, frame: Frame, gold: Document, wait: Callable[[], None]) -> None:
        """It calls `wait` after each gesture."""
        self.frame, self.wait, self.text = frame, wait, gold.text
        self.mouse, self.keyboard = frame.page.mouse, frame.page.keyboard
        self.corner = frame.parent_frame and frame.frame_element().bounding_box()
        self.gold = chain_by_place(gold)
        self.gestures: Counter[str] = Counter()
        self.members: dict[int | None, list[Seen]] = {}
        """By gold chain, its mentions in the passages that are confirmed."""
        self.frame.evaluate(f"({EYES})()")
        words = self.frame.evaluate("editor.opening.words")
        self.edges = {word[0] for word in words}, {word[1] for word in words}

    def work(self) -> None:
        starts = self.frame.evaluate("editor.doc.passages.map((passage) => passage.start)")
        for number, (start, end) in enumerate(pairwise([*starts, len(self.text)])):
            wanted = sorted((p for p in self.gold if start <= p[0][0] < end), key=order)
            for _ in range(200):
                with suppress(Vanished):
                    if not self.mend_first_error(number, wanted) and self.confirm(number):
                        break
            else:
                sys.exit(f"Stuck in passage {number + 1}: {self.text[start:end]}")
            for seen in self.seen.values():
                self.members.setdefault(self.gold[seen.place], []).append(seen)

    def on_screen(self) -> dict[Place, str | None]:
        shown = self.frame.evaluate(
            "[...editor.doc.mentions.values()].map((m) => [m.spans, m.entity])"
        )
        return {tuple(map(tuple, spans)): entity for spans, entity in shown}

    def confirm(self, number: int) -> bool:
        """Suggestions that change by themselves can hold Enter back, or come just before it."""
        judged = self.seen
        self.press("Enter", "confirming")
        if not self.frame.evaluate("(n) => editor.doc.isConfirmed(n)", number):
            return False
        self.look_at(number)
        if self.seen != judged:
            self.press("Control+z", "confirming")
        return self.seen == judged

    def look_at(self, number: int) -> int:
        """Returns the passage that is in focus."""
        view = self.frame.evaluate("(n) => eyes.passage(n)", number)
        self.selected = view.get("selected")
        found = (
            Seen(m["id"], tuple(map(tuple, m["spans"])), m["entity"], m["referring"])
            for m in view["mentions"]
        )
        self.seen = {seen.place: seen for seen in found}
        return view["number"]

    def mend_first_error(self, number: int, wanted: list[Place]) -> bool:
        if (focus := self.look_at(number)) != number:
            self.press("ArrowUp" if focus > number else "ArrowDown", "moving")
            return True
        right: list[Seen] = []
        for place in sorted({*wanted, *self.seen}, key=order):
            seen = self.seen.get(place)
            if seen is None:
                self.draw(place)
            elif place not in self.gold:
                if any(other[0] == place[0] for other in wanted if other not in self.seen):
                    continue  # the first piece of one that is still to be drawn
                self.reject(seen)
            elif not self.mend_entity(seen, right):
                right.append(seen)
                continue
            return True
        return False

    def mend_entity(self, seen: Seen, right: list[Seen]) -> bool:
        chain = self.gold[seen.place]
        earlier = [*self.members.get(chain, ()), *(s for s in right if self.gold[s.place] == chain)]
        others = {s.entity for s in right} | {own[0].entity for own in self.members.values()}
        if chain is None:
            if seen.referring:
                self.select(seen, "expletives")
                self.press("x", "expletives")
            return seen.referring
        if not earlier and (seen.entity in others or not seen.referring):
            self.select(seen, "entities")
            self.press("0", "entities")
            return True
        if earlier and seen.entity != earlier[0].entity:
            self.join(seen, earlier)
            return True
        return False

    def join(self, seen: Seen, earlier: list[Seen]) -> None:
        target = self.frame.evaluate("(ids) => eyes.anyPointOf(ids)", [s.id for s in earlier[-20:]])
        if target and (point := self.point_of(seen)):
            self.mouse.move(*self.on_page(point))
            if tag := self.frame.evaluate("(id) => eyes.tagOf(id)", seen.id):
                return self.drag(tag, target, "entities")
        self.select(seen, "entities")
        if digit := dict(self.frame.evaluate("eyes.choices()")).get(earlier[0].entity):
            return self.press(digit, "entities")
        return self.search(earlier)

    def search(self, earlier: list[Seen]) -> None:
        """It types the main word of the entity's last noun, until the entity is near the top."""
        texts = [self.text[slice(*seen.place[0])] for seen in reversed(earlier)]
        words = words_of(next((text for text in texts if not looks_like_pronoun(text)), texts[0]))
        letters = list(" ".join(words[main_word(words) :]).replace("' ", "'"))
        self.press("f", "searching")
        while True:
            found = self.frame.evaluate("eyes.found()")
            if earlier[0].entity in found[: _FURTHEST_ROW + 1] or not letters:
                break
            self.keyboard.type(letters.pop(0))
            self.count("searching")
        if earlier[0].entity not in found:
            return self.press("Escape", "searching")
        rank = found.index(earlier[0].entity)
        row = self.frame.locator(".picker [data-mention]").nth(rank)
        if row.evaluate("(row) => row.getBoundingClientRect().y > innerHeight - 80"):
            self.count("searching")  # it has to scroll
        row.click()
        return self.count("searching")

    def draw(self, place: Place) -> None:
        """Of several pieces, it begins with one that is no mention by itself."""
        first = next((piece for piece in place if (piece,) not in self.gold), place[0])
        if (first,) in self.seen:
            self.select(self.seen[first,], "drawing")
        else:
            self.select_words(first, [])
        for piece in place:
            if piece != first:
                self.select_words(piece, ["Control"])

    def select_words(self, span: Span, keys: list[str]) -> None:
        if span[0] not in self.edges[0] or span[1] not in self.edges[1]:
            keys = [*keys, "Alt"]
        while not (ends := self.frame.evaluate("(span) => eyes.endsOf(span)", span)):
            self.scroll_to(span[0])
        for key in keys:
            self.keyboard.down(key)
        self.drag(*ends, "drawing")
        for key in keys:
            self.keyboard.up(key)

    def reject(self, seen: Seen) -> None:
        if point := self.point_of(seen):
            self.mouse.click(*self.on_page(point), button="right")
            self.count("rejecting")
        else:
            self.select(seen, "rejecting")
            self.press("Delete", "rejecting")

    def select(self, seen: Seen, purpose: str) -> None:
        if self.selected != seen.id and (point := self.point_of(seen)):
            self.mouse.click(*self.on_page(point))
            self.count(purpose)
        ranks = {other.id: rank for rank, other in enumerate(self.seen.values())}
        while (selected := self.frame.evaluate("editor.selected?.id")) != seen.id:
            if not self.frame.evaluate("(id) => editor.doc.mentions.has(id)", seen.id):
                raise Vanished
            self.press(
                "ArrowLeft" if ranks.get(selected, -1) > ranks[seen.id] else "ArrowRight", purpose
            )

    def point_of(self, seen: Seen) -> list[float] | None:
        return self.frame.evaluate("(id) => eyes.pointOf(id)", seen.id)

    def scroll_to(self, offset: int) -> None:
        top = self.frame.evaluate(
            "(n) => editor.view.passages[editor.doc.passageAt(n)].getBoundingClientRect().top",
            offset,
        )
        self.mouse.move(*self.on_page([20, 300]))
        self.mouse.wheel(0, -200 if top < 50 else 200)
        self.frame.wait_for_timeout(300)
        self.count("moving")

    def drag(self, start: list[float], end: list[float], purpose: str) -> None:
        self.mouse.move(*self.on_page(start))
        self.mouse.down()
        self.mouse.move(*self.on_page(end))
        self.mouse.up()
        self.count(purpose)

    def press(self, key: str, purpose: str) -> None:
        self.keyboard.press(key)
        self.count(purpose)

    def count(self, purpose: str) -> None:
        self.gestures[purpose] += 1
        self.wait()

    def on_page(self, point: list[float]) -> list[float]:
        return [point[0] + self.corner["x"], point[1] + self.corner["y"]] if self.corner else point


def report(title: str, gestures: Counter[str], mentions: int) -> None:
    parts = ", ".join(f"{name} {100 * n / mentions:.1f}" for name, n in gestures.most_common())
    rate = 100 * gestures.total() / mentions
    print(f"{title}: {rate:.1f} gestures for 100 of {mentions} mentions ({parts})", flush=True)
