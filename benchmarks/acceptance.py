"""The share of mentions that are just as the model's, by which `agree` tells accepted suggestions.

It is measured for the people who annotated each dev corpus, and for a simulated annotator who only
presses Enter in the editor, where each confirmed passage changes the next suggestions.
"""

from __future__ import annotations

from common import first_words, read
from editor_page import reviewing

import glozz_io
from glozz_io import Document
from maillon.campaign.agreement.acceptance import NEARLY_ALL, shares_like_the_model
from maillon.campaign.agreement.versions import AnnotatorVersion
from model.annotator import Annotator
from model.inference.settings import Settings

WORDS, MOST_DOCUMENTS, MOST_SIMULATED = 600, 12, 3


def only_accepted(documents: list[Document]) -> list[Document]:
    with reviewing(documents) as review:
        for document in documents:
            review.open(document)
            while review.page.evaluate("editor.firstUndone(0) != null"):
                review.page.keyboard.press("Enter")
                review.wait()
        return glozz_io.read(review.folder)


def report(title: str, documents: list[Document], annotator: Annotator) -> None:
    works = ([{"": AnnotatorVersion(document)}] for document in documents)
    shares = [shares_like_the_model(own, ("",), annotator)[""] for own in works]
    warned = sum(share >= NEARLY_ALL for share in shares)
    print(f"{title}: {min(shares):.0%} to {max(shares):.0%}; {warned} of {len(shares)} warned")


def main() -> None:
    annotator = Annotator(Settings())
    for name in ("ancor-tei/dev", "democrat-txm/dev"):
        long = [first_words(own, WORDS) for own in read(name) if len(own.tokens) >= WORDS]
        report(f"{name}, its annotators", long[:MOST_DOCUMENTS], annotator)
        report(f"{name}, only Enter", only_accepted(long[:MOST_SIMULATED]), annotator)


if __name__ == "__main__":
    main()
