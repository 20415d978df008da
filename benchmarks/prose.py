"""Cutting and retyping written texts, with their annotations."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate, pairwise
from random import Random

from glozz_io import Document
from glozz_io.document import set_chains
from glozz_io.text.segmentation import segmented
from model.inputs.view import View

_NEEDLESS_SPACE = re.compile(r" (?=[,.)])|(?<=\() ")


def _with_text(document: Document, name: str, text: str, moved: Callable[[int], int]) -> Document:
    """The mentions that `moved` puts inside the new text go with it."""
    result = segmented(name, text)
    mentions = (
        replace(mention, spans=[(moved(a), moved(b)) for a, b in mention.spans])
        for mention in document.mentions
    )
    result.mentions = [m for m in mentions if m.start >= 0 and m.end <= len(text)]
    set_chains(result, document.chains)
    return result


def in_parts(document: Document, words: int) -> list[Document]:
    """Each part ends with the sentence that holds its last word."""
    view, cuts, latest = View.of(document), [0], 0
    for word in range(1, len(view)):
        if word - latest >= words and view.sentences[word] != view.sentences[word - 1]:
            cuts.append(view.starts[latest := word])
    return [
        _with_text(document, f"{document.id}-{n}", document.text[a:b], lambda x, a=a: x - a)
        for n, (a, b) in enumerate(pairwise([*cuts, len(document.text)]))
    ]


def in_paragraphs(document: Document) -> Document:
    """As a book prints it, from a sentence a line. Democrat does not keep its paragraphs.

    One begins at each dash, and after one sentence in five.
    """
    random = Random(document.id)
    text = re.sub(r"\n(?![—–-])", lambda _: "\n" if random.random() < 0.2 else " ", document.text)
    dropped = {match.start() for match in _NEEDLESS_SPACE.finditer(text)}
    pieces = ["" if n in dropped else x.replace("\n", "\n\n") for n, x in enumerate(text)]
    places = list(accumulate(map(len, pieces), initial=0))
    return _with_text(document, document.id, "".join(pieces), places.__getitem__)
