"""What prediction needs from a network, in NumPy arrays."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TypeVar

from model.arrays import Floats, Integers
from model.inputs.view import View

Item = TypeVar("Item")
Result = TypeVar("Result")


class Encoding(ABC):
    """Of one text. Spans are (count, 2): their first and last words, which must be prepared."""

    def prepare(self, stretches: Sequence[range]) -> None:  # noqa: B027
        """Encode these words, unless that is done."""

    @abstractmethod
    def detect(self, spans: Integers) -> Floats:
        """The log-odds that each is a mention. The spans lie close together.

        The word before and after each must be prepared too.
        """

    @abstractmethod
    def describe(self, spans: Integers) -> tuple[Floats, Floats]:
        """Their vectors, and the logits of every attribute's labels, side by side."""


class Engine(ABC):
    labels: dict[str, list[str]]
    reach: int
    """How many earlier mentions can be antecedents."""
    threads = 1

    @abstractmethod
    def open(self, view: View) -> Encoding: ...

    @abstractmethod
    def link(self, vectors: Floats, facts: Integers, count: int) -> tuple[Integers, Floats]:
        """For the last `count` mentions: the positions of their best antecedents, and scores.

        The scores have one more column, the first, for "new entity".
        """

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        return [work(item) for item in items]
