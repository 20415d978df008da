"""What inclusive writing and a scan's layout cost: Democrat dev, retyped and read as plain text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from random import Random

from common import headline, read

import model
from glozz_io import Document
from glozz_io.document import NOMINAL
from glozz_io.text.segmentation import segmented
from glozz_io.text.text_change import Replacement, TextChange

NOUN_SHARE = 0.1
ENDINGS = ("·e", "·e·s"), ("·e", "·es"), (".e", ".e.s"), ("(e)", "(e)s"), ("-e", "-e-s")
WIDTHS, PAGE_LINES, SENTENCES = range(56, 67), 32, 5
SYLLABLE_END = re.compile(r"(?<=\w[aeiouéèêâîôûy])(?=[bcdfglmnprstv][aeiouéèê]\w)")


def retyped(document: Document, replacements: Iterator[Replacement]) -> Document:
    change = TextChange(replacements)
    result = segmented(document.id, change.apply(document.text))
    result.mentions = [
        replace(m, spans=list(map(change.carry, m.spans)), head=None) for m in document.mentions
    ]
    result.chains = document.chains
    return result


def inclusively(document: Document, parsed: Document, random: Random) -> Iterator[Replacement]:
    """The nouns are the main words that the parser finds."""
    heads = {m.head for m in parsed.mentions if m.head and m.category in NOMINAL[1:]}
    for start, end in sorted(heads):
        noun = document.text[start:end]
        if noun.isalpha() and len(noun) > 2 and random.random() < NOUN_SHARE:
            ending = random.choice(ENDINGS)[noun.endswith("s")]
            yield Replacement(start, end, noun.removesuffix("s") + ending)


def in_paragraphs(document: Document) -> Iterator[Replacement]:
    for rank, line_end in enumerate(re.finditer("\n", document.text), 1):
        yield Replacement(*line_end.span(), " " if rank % SENTENCES else "\n")


def as_scanned(document: Document, random: Random) -> Iterator[Replacement]:
    """Lines of uneven width, with words cut wherever a syllable fits, and numbered pages."""
    text, start, lines = document.text, 0, 0
    while (end := start + random.choice(WIDTHS)) < len(text):
        lines += 1
        line_end = "\n" if lines % PAGE_LINES else f"\n\n— {lines // PAGE_LINES} —\n\n"
        space = text.rfind(" ", start, end)
        cuts = [cut.start() for cut in SYLLABLE_END.finditer(text, max(space, start), end + 2)]
        if (paragraph_end := text.find("\n", start, end)) >= 0:
            yield Replacement(paragraph_end, start := paragraph_end + 1, line_end)
        elif cuts:
            yield Replacement(start := cuts[-1], start, random.choice("---¬") + line_end)
        elif space > start:
            yield Replacement(space, start := space + 1, line_end)
        else:
            start = end


def report(name: str, documents: list[Document]) -> None:
    print(f"{name}:", headline(model.evaluate(documents, democrat).end_to_end), flush=True)


if __name__ == "__main__":
    democrat, random = model.load("democrat"), Random(0)
    dev = [retyped(document, in_paragraphs(document)) for document in read("democrat-txm/dev")]
    report("In paragraphs", dev)
    report("Scanned", [retyped(d, as_scanned(d, random)) for d in dev])
    report("Inclusive", [retyped(d, inclusively(d, democrat.annotate(d), random)) for d in dev])
