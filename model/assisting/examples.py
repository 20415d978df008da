"""The documents of a corpus from whose work the others are completed."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from glozz_io.document import Document
from glozz_io.editing.authorship import holds_work
from glozz_io.formats.maillon_json.serialisation import to_json
from glozz_io.text.coverage import worked_words
from glozz_io.text.resemblance import Sketch, fingerprint, sketch_of
from glozz_io.text.segmentation import with_tokens
from model.assisting.completing import work_so_far
from model.assisting.evidence import work_of
from model.inference.prediction import Predictor
from model.memory import Lesson, Memory
from model.memory.examples import digest
from model.memory.memory import MOST_WORDS

MOST_EXAMPLES = 64


@dataclass(frozen=True)
class ExampleDocument:
    """A person's work on one text."""

    work: Document
    words: int
    """How many are confirmed."""
    key: str
    """It changes with the work."""
    sketch: Sketch

    @classmethod
    def of(cls, document: Document) -> ExampleDocument:
        work = work_so_far(with_tokens(document))
        key = digest(to_json(work).encode("utf-8", "surrogatepass")).hex()
        return cls(work, worked_words(work), key, sketch_of(work.text))

    def lesson(self, predictor: Predictor, model: str) -> Lesson:
        memory = Memory(model).open(predictor.read(self.work), self.key, self.work.text)
        return memory.lesson(work_of(self.work))


def examples_among(documents: Iterable[Document]) -> list[ExampleDocument]:
    """Those with most work, one version of each text, and no more than a memory can hold.

    The order of the documents does not matter, and only the chosen ones stay in memory.
    """
    chosen: dict[str, ExampleDocument] = {}
    for document in filter(holds_work, documents):
        text, example = fingerprint(document.text), ExampleDocument.of(document)
        chosen[text] = min(example, chosen.get(text, example), key=_precedence)
        chosen = dict(sorted(chosen.items(), key=lambda item: _precedence(item[1])))
        while len(chosen) > MOST_EXAMPLES or _can_spare_the_last(list(chosen.values())):
            chosen.popitem()
    return list(chosen.values())


def _precedence(example: ExampleDocument) -> tuple[int, str]:
    return -example.words, example.key


def _can_spare_the_last(examples: list[ExampleDocument]) -> bool:
    """The first does not count, since it is no example for itself."""
    return sum(example.words for example in examples[1:-1]) > MOST_WORDS
