"""The simulated annotator on a story: it also uses the cast, and moves mentions by their wordings.

It knows who a wording is where four uses in five agree in the gold. Each row of the cast that it is
shown counts as a gesture, and so does each key and click.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from playwright.sync_api import Frame
from simulated_annotator import Annotator, Place, Seen

from glozz_io import Document
from glozz_io.cast.wordings import Wording, wording_of

_CLEAR_SHARE = 0.8
_ENTITIES_LOOKED_AT = 5
_SMALLEST_GROUP = 4
"""Moving a group takes about that many gestures."""


def clear_majority(chains: Iterable[int | None]) -> int | None:
    counts = Counter(chains)
    chain, count = max(counts.items(), key=lambda item: item[1], default=(None, 0))
    return chain if count >= _CLEAR_SHARE * counts.total() else None


class StoryReader(Annotator):
    def __init__(self, frame: Frame, gold: Document, wait: Callable[[], None]) -> None:
        super().__init__(frame, gold, wait)
        self.chains: defaultdict[Wording, list[int | None]] = defaultdict(list)
        for place, chain in self.gold.items():
            self.chains[wording_of(self.text[place[0][0] : place[-1][1]])].append(chain)

    def work(self) -> None:
        if self.frame.locator("dialog.cast").count():
            self.check_cast()
        for rank in range(_ENTITIES_LOOKED_AT):
            self.sort_groups(rank)
        self.press("Escape", "groups")
        super().work()

    def check_cast(self) -> None:
        """It adds no wording."""
        first_rows: dict[int, str] = {}
        for wording in self.frame.evaluate("Object.keys(eyes.cast())"):
            self.gestures["cast"] += 1
            characters = self.frame.evaluate("eyes.cast()")
            own, uses = characters[wording], self.chains[wording_of(wording)]
            chain = clear_majority(uses)
            if chain is None:
                if uses:
                    self.change_row(wording, "open")
            elif chain in first_rows:
                if own != (wanted := characters[first_rows[chain]]):
                    self.change_row(wording, f"={wanted}")
            else:
                if own in (characters[other] for other in first_rows.values()):
                    self.change_row(wording, "new")
                first_rows[chain] = wording
        self.frame.locator("dialog.cast button.main").click()
        self.count("cast")

    def change_row(self, wording: str, choice: str) -> None:
        menu = self.frame.locator("dialog.cast").get_by_label(f"«\xa0{wording}\xa0»?")
        menu.focus()
        menu.select_option(choice)
        self.gestures["cast"] += 2  # opening the menu, and choosing

    def sort_groups(self, rank: int) -> None:
        """In one of the longest entities, it splits off the wordings that are somebody else's."""
        self.frame.evaluate("editor.panel.draw()")  # it does not move under the pointer
        self.frame.locator(".entities .rows > button.row").nth(rank).click()
        self.count("groups")
        groups = self.frame.evaluate("eyes.groups()")
        chains = {key: [self.gold.get(_place(spans)) for spans in own] for key, own in groups}
        main = Counter(chain for own in chains.values() for chain in own).most_common(1)
        for key, own in chains.items():
            tick = self.frame.locator(f'.entities [data-key="group {key}"]')
            is_stranger = clear_majority(own) not in (None, main[0][0])
            if is_stranger and len(own) >= _SMALLEST_GROUP and tick.count():
                tick.click()
                self.count("groups")
                self.press("s", "groups")
        self.frame.locator(".entities h2 button").click()
        self.count("groups")

    def mend_entity(self, seen: Seen, right: list[Seen]) -> bool:
        """It takes the offer of the others that are worded alike, if they are the same person."""
        has_mended = super().mend_entity(seen, right)
        offered = self.frame.evaluate("eyes.offered()") if has_mended else []
        chain = clear_majority(self.gold.get(_place(spans)) for spans in offered)
        if chain is not None and chain == self.gold[seen.place]:
            self.press("i", "groups")
        return has_mended


def _place(spans: list[list[int]]) -> Place:
    return tuple((start, end) for start, end in spans)
