"""A page that shows where two annotations of one text differ."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from glozz_io.document import Chains, Document, Span, Utterance
from glozz_io.pages.marked_text import Entry, Mark, render_page
from glozz_io.scheme.disagreements import Match, matches
from glozz_io.text.segmentation import utterances_of

_CONTEXT, _MEMBERS, _SIDES = 30, 10, ("Key", "Response")
_KINDS = {
    "key": ("Only in the key", "#ffb3ab"),
    "response": ("Only in the response", "#a9ccff"),
    "boundary": ("Other boundaries", "#c9f0b5"),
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
            for utterance in document.utterances or utterances_of(document.text)
        ]
        marks += _marks(document.text, (key, response), shift)
        texts += [heading, document.text, "\n"]
        shift += len(document.text) + 1
    whole.text = "".join(texts)
    counts = Counter(mark.group for mark in marks)
    entries = [Entry(kind, title, counts[kind], colour) for kind, (title, colour) in _KINDS.items()]
    return render_page(whole, marks, entries, "Mentions", summary, "Differences")


def in_context(text: str, span: Span) -> str:
    start, end = span
    left, right = text[max(0, start - _CONTEXT) : start], text[end : end + _CONTEXT]
    return " ".join(f"…{left}« {text[start:end]} »{right}…".split())


def _marks(text: str, sides: tuple[Chains, Chains], shift: int) -> Iterator[Mark]:
    chain_of = [{span: chain for chain in side for span in chain} for side in sides]
    for match in matches(*sides):
        spans = match.key, match.response
        kind, lines = _kind(match), []
        if match.key and match.response and match.key != match.response:
            words = (text[slice(*span)] for span in (match.key, match.response))
            lines.append("« {} » in the key, « {} » in the response".format(*words))
        chains = [chain_of[rank][span] if span else [] for rank, span in enumerate(spans)]
        for side, before, chain in zip(_SIDES, match.antecedents or (), chains, strict=False):
            lines.append(
                f"{side}: " + (f"to {in_context(text, before)}" if before else "it opens a chain")
            )
            lines.append(f"   chain of {len(chain)}: {_members(text, chain)}")
        names = (
            f"{side[0]}{c[0][0] + shift}-{c[0][1]}"
            for side, c in zip(_SIDES, chains, strict=True)
            if c
        )
        start, end = match.key or match.response or (0, 0)
        title, colour = _KINDS[kind]
        classes, tooltip = "" if kind == "same" else "doubtful plainly", "\n".join([title, *lines])
        yield Mark([(start + shift, end + shift)], kind, classes, tooltip, colour, tuple(names))


def _kind(match: Match) -> str:
    if not (match.key and match.response):
        return "key" if match.key else "response"
    return "link" if match.antecedents else "same" if match.key == match.response else "boundary"


def _members(text: str, chain: list[Span]) -> str:
    shown = [" ".join(text[start:end].split()) for start, end in chain[:_MEMBERS]]
    return ", ".join([*shown, "…"] if chain[_MEMBERS:] else shown)
