"""What prediction needs from a network, in NumPy arrays."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import TypeVar

from model.architectures.interface import Network
from model.arrays import Floats, Integers
from model.engines.state_cache import KeptStates
from model.heads.antecedents import Pairs
from model.inputs.corrected import Unchanged
from model.inputs.view import View
from model.syntax.parse import Parse

Item = TypeVar("Item")
Result = TypeVar("Result")


class WordStates(ABC):
    """What the encoder made of one text's words, and the heads that read it.

    Spans are (count, 2): their first and last words, which must be prepared.
    """

    parse: Parse | None = None
    """The text's syntax, if the encoder's own trunk gives it along the way."""
    unchanged: Sequence[Unchanged] = ()
    """What it has taken over from the text before a correction."""

    def prepare(self, stretches: Sequence[range]) -> None:  # noqa: B027
        """Encode these words, unless that is done."""

    @abstractmethod
    def of_words(self, words: range) -> Floats:
        """(words, state). They must be prepared."""

    @abstractmethod
    def detect(self, spans: Integers) -> Floats:
        """The log-odds that each is a mention. The spans lie close together.

        The word before and after each must be prepared too.
        """

    @abstractmethod
    def describe(self, spans: Integers) -> tuple[Floats, Floats]:
        """Their vectors, and the logits of every attribute's labels, side by side."""


class Engine(ABC):
    """Runs one network, for any number of texts."""

    vector_key = ""
    """Two engines that have the same one give a mention the same vector."""

    def __init__(self, network: Network, threads: int = 1) -> None:
        self.network, self.threads = network, threads

    @property
    def labels(self) -> dict[str, list[str]]:
        return self.network.attributes.labels

    @property
    def reach(self) -> int:
        """How many earlier mentions can be antecedents."""
        return self.network.scorer.settings.reach

    @property
    def is_paper_preset(self) -> bool:
        """That model stays as it was published: no rules of grammar, and no distant antecedents."""
        return self.network.preset == "paper"

    @abstractmethod
    def open(self, view: View, kept: KeptStates | None = None) -> WordStates:
        """An engine that can do so takes its states from `kept`, and leaves new ones there."""

    def reopen(self, view: View, kept: KeptStates | None, earlier: WordStates) -> WordStates:
        """For a corrected text. An engine that can do so takes over what has not changed."""
        return self.open(view, kept)

    @abstractmethod
    def link(self, vectors: Floats, pair_inputs: Integers, count: int) -> tuple[Integers, Floats]:
        """For the last `count` mentions: the positions of their best antecedents, and scores.

        The scores have one more column, the first, for "new entity".
        """

    @abstractmethod
    def link_pairs(self, mentions: Floats, antecedents: Floats, rows: Pairs) -> Floats:
        """How much more the antecedent beside each mention scores than "new entity" does."""

    def map(self, work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        return [work(item) for item in items]

    def shares_trunk_with(self, other: Engine) -> bool:
        return False
