"""A page that shows where two annotations of one text differ."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from glozz_io.document import Document, Span, Utterance, span_order
from glozz_io.pages.marked_text import Entry, Mark, render_page
from glozz_io.text.segmentation import split_lines

Chains = list[list[Span]]
_KINDS = {
    "key": ("Only in the key", "#ffb3ab"),
    "response": ("Only in the response", "#a9ccff"),
    "link": ("Linked differently", "#ffe08a"),
    "same": ("The same in both", None),
}


def differences_page(compared: Sequence[tuple[Document, Chains, Chains]], summary: str) -> str:
    """Each item is a document, with the key's and the response's chains in its offsets."""
    whole = Document(compared[0][0].id if len(compared) == 1 else "Key and response", "")
    marks: list[Mark] = []
    texts: list[str] = []
    shift = 0
    for document, key, response in compared:
        heading = f"— {document.id} —\n" if len(compared) > 1 else ""
        if heading:
            whole.utterances.append(Utterance(shift, shift + len(heading) - 1))
        shift += len(heading)
        whole.utterances += [
            replace(utterance, start=utterance.start + shift, end=utterance.end + shift)
            for utterance in document.utterances or split_lines(document.text)
        ]
        for (start, end), kind, detail in _compare(document.text, key, response):
            title, colour = _KINDS[kind]
            marks.append(Mark([(start + shift, end + shift)], kind, "", title + detail, colour))
        texts += [heading, document.text, "\n"]
        shift += len(document.text) + 1
    whole.text = "".join(texts)
    counts = Counter(mark.group for mark in marks)
    entries = [Entry(kind, title, counts[kind], colour) for kind, (title, colour) in _KINDS.items()]
    return render_page(whole, marks, entries, "Mentions", summary)


def _compare(text: str, key: Chains, response: Chains) -> list[tuple[Span, str, str]]:
    in_key, in_response = ({span for chain in side for span in chain} for side in (key, response))
    shared = in_key & in_response
    found = [(span, "key", "") for span in in_key - shared]
    found += [(span, "response", "") for span in in_response - shared]
    before_in_key, before_in_response = (_antecedents(side, shared) for side in (key, response))
    for span in shared:
        sides = before_in_key[span], before_in_response[span]
        if sides[0] == sides[1]:
            found.append((span, "same", ""))
        else:
            names = [f"« {text[slice(*side)]} »" if side else "nothing" for side in sides]
            found.append((span, "link", f": to {names[0]} in the key, {names[1]} in the response"))
    return sorted(found)


def _antecedents(chains: Chains, shared: set[Span]) -> dict[Span, Span | None]:
    """The mention before each, among those that both sides have."""
    antecedents: dict[Span, Span | None] = {}
    for chain in chains:
        ordered = sorted(shared.intersection(chain), key=span_order)
        antecedents.update(zip(ordered, [None, *ordered], strict=False))
    return antecedents
