"""The gestures with which a simulated annotator turns the editor's suggestions into the gold.

It works in Chromium, with real clicks, drags and keys, and it never errs. It mends the first
wrong mention of a passage, waits for the suggestions, and so on, and then presses Enter. It uses
none of the operations on whole entities. Give `ancor` or `democrat`, and perhaps documents' ids.
"""

from __future__ import annotations

import sys
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from common import read
from editor_page import SCREEN, Review, reviewing

import glozz_io
from glozz_io import Document
from glozz_io.document import Span, join_touching
from glozz_io.scheme.relations import is_pronoun, main_word, words_of

Place = tuple[Span, ...]
EYES = (Path(__file__).with_name("editor_eyes.js")).read_text("utf-8").rstrip(";\n")
NOVEL = "ventredeparis"
_FURTHEST_ROW = 2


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


def partition(chains: dict[Place, int | None]) -> set[tuple[bool, frozenset[Place]]]:
    members: dict[int | None, set[Place]] = {}
    for place, chain in chains.items():
        members.setdefault(chain, set()).add(place)
    return {(chain is None, frozenset(places)) for chain, places in members.items()}


def order(place: Place) -> Span:
    return place[0][0], -place[-1][1]


class Annotator:
    def __init__(self, review: Review, gold: Document) -> None:
        self.review, self.page, self.text = review, review.page, gold.text
        self.gold = chain_by_place(gold)
        self.gestures: Counter[str] = Counter()
        self.members: dict[int | None, list[Seen]] = {}
        """By gold chain, its mentions in the passages that are confirmed."""
        review.open(gold)
        self.page.evaluate(f"({EYES})()")
        words = self.page.evaluate("editor.opening.words")
        self.edges = {word[0] for word in words}, {word[1] for word in words}

    def work(self) -> None:
        starts = self.page.evaluate("editor.sheet.passages.map((passage) => passage.start)")
        for number, (start, end) in enumerate(pairwise([*starts, len(self.text)])):
            wanted = sorted((p for p in self.gold if start <= p[0][0] < end), key=order)
            for _ in range(200):
                if not self.mend_first_error(number, wanted):
                    break
                self.review.wait()
            else:
                sys.exit(f"Stuck in passage {number + 1}: {self.text[start:end]}")
            for seen in self.seen.values():
                self.members.setdefault(self.gold[seen.place], []).append(seen)
            self.press("Enter", "confirming")
            self.review.wait()

    def mend_first_error(self, number: int, wanted: list[Place]) -> bool:
        view = self.page.evaluate("eyes.passage()")
        if view["number"] != number:
            self.press("ArrowUp" if view["number"] > number else "ArrowDown", "moving")
            return True
        self.selected = view.get("selected")
        found = (
            Seen(m["id"], tuple(map(tuple, m["spans"])), m["entity"], m["referring"])
            for m in view["mentions"]
        )
        self.seen = {seen.place: seen for seen in found}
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
        target = self.page.evaluate("(ids) => eyes.anyPointOf(ids)", [s.id for s in earlier[-20:]])
        if target and (point := self.point_of(seen)):
            self.page.mouse.move(*point)
            if tag := self.page.evaluate("(id) => eyes.tagOf(id)", seen.id):
                return self.drag(tag, target, "entities")
        self.select(seen, "entities")
        if digit := dict(self.page.evaluate("eyes.choices()")).get(earlier[0].entity):
            return self.press(digit, "entities")
        return self.search(earlier)

    def search(self, earlier: list[Seen]) -> None:
        """It types the main word of the entity's last noun, until the entity is near the top."""
        texts = [self.text[slice(*seen.place[0])] for seen in reversed(earlier)]
        words = words_of(next((text for text in texts if not is_pronoun(text, None)), texts[0]))
        letters = list(" ".join(words[main_word(words) :]).replace("' ", "'"))
        self.press("f", "searching")
        while True:
            found = self.page.evaluate("eyes.found()")
            if earlier[0].entity in found[: _FURTHEST_ROW + 1] or not letters:
                break
            self.page.keyboard.type(letters.pop(0))
            self.gestures["searching"] += 1
        rank = found.index(earlier[0].entity)
        row = self.page.locator(".picker [data-mention]").nth(rank)
        self.gestures["searching"] += 1 + (row.bounding_box()["y"] > SCREEN["height"] - 80)
        row.click()

    def draw(self, place: Place) -> None:
        """Of several pieces, it begins with one that is no mention by itself."""
        first = next((piece for piece in place if (piece,) not in self.gold), place[0])
        if (first,) in self.seen:
            self.select(self.seen[first,], "drawing")
        else:
            self.select_words(first, [])
        for piece in place:
            if piece != first:
                self.review.wait()
                self.select_words(piece, ["Control"])

    def select_words(self, span: Span, keys: list[str]) -> None:
        if span[0] not in self.edges[0] or span[1] not in self.edges[1]:
            keys = [*keys, "Alt"]
        while not (ends := self.page.evaluate("(span) => eyes.endsOf(span)", span)):
            self.scroll_to(span[0])
        for key in keys:
            self.page.keyboard.down(key)
        self.drag(*ends, "drawing")
        for key in keys:
            self.page.keyboard.up(key)

    def reject(self, seen: Seen) -> None:
        if point := self.point_of(seen):
            self.page.mouse.click(*point, button="right")
            self.gestures["rejecting"] += 1
        else:
            self.select(seen, "rejecting")
            self.press("Delete", "rejecting")

    def select(self, seen: Seen, purpose: str) -> None:
        if self.selected != seen.id and (point := self.point_of(seen)):
            self.page.mouse.click(*point)
            self.gestures[purpose] += 1
        ranks = {other.id: rank for rank, other in enumerate(self.seen.values())}
        while (selected := self.page.evaluate("editor.selected?.id")) != seen.id:
            self.press(
                "ArrowLeft" if ranks.get(selected, -1) > ranks[seen.id] else "ArrowRight", purpose
            )

    def point_of(self, seen: Seen) -> list[float] | None:
        return self.page.evaluate("(id) => eyes.pointOf(id)", seen.id)

    def scroll_to(self, offset: int) -> None:
        top = self.page.evaluate(
            "(n) => editor.view.passages[editor.sheet.passageAt(n)].getBoundingClientRect().top",
            offset,
        )
        self.page.mouse.move(20, 300)
        self.page.mouse.wheel(0, -200 if top < 50 else 200)
        self.page.wait_for_timeout(300)
        self.gestures["moving"] += 1

    def drag(self, start: list[float], end: list[float], purpose: str) -> None:
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end)
        self.page.mouse.up()
        self.gestures[purpose] += 1

    def press(self, key: str, purpose: str) -> None:
        self.page.keyboard.press(key)
        self.gestures[purpose] += 1


def report(title: str, gestures: Counter[str], mentions: int) -> None:
    parts = ", ".join(f"{name} {100 * n / mentions:.1f}" for name, n in gestures.most_common())
    rate = 100 * gestures.total() / mentions
    print(f"{title}: {rate:.1f} gestures for 100 of {mentions} mentions ({parts})", flush=True)


def main() -> None:
    corpus, *names = sys.argv[1:] or ["ancor"]
    dev = read({"ancor": "ancor-tei/dev", "democrat": "democrat-txm/dev"}[corpus])
    long = [document.id for document in dev if len(document.tokens) > 2000]
    names = names or (long[:5] if corpus == "ancor" else [NOVEL])
    documents = [document for document in dev if document.id in names]
    gestures, mentions = Counter[str](), 0
    with reviewing(documents) as review:
        for gold in documents:
            annotator = Annotator(review, gold)
            annotator.work()
            (saved,) = glozz_io.read(review.folder / f"{gold.id}.json")
            glozz_io.write(saved, review.folder.with_name(gold.id), "glozz")
            (again,) = glozz_io.read(review.folder.with_name(gold.id))
            results = [
                partition(chain_by_place(d)) == partition(annotator.gold) for d in (saved, again)
            ]
            count = sum(chain is not None for chain in annotator.gold.values())
            report(gold.id, annotator.gestures, count)
            print(
                "  Exactly the gold, as saved: {}; read again as Glozz files: {}".format(*results)
            )
            gestures += annotator.gestures
            mentions += count
    report("All", gestures, mentions)


if __name__ == "__main__":
    main()
