"""`score`: comparing two annotations of the same documents, in whatever formats they came."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from glozz_io.text.alignment import Alignment
from glozz_io.document import Document, Span, is_within
from model.scoring.metrics import Scores

Chains = list[list[Span]]
_ELIDED = re.compile(r"(?:qu|[cçjlmst])['’]", re.IGNORECASE)


@dataclass
class Comparison:
    scores: Scores = field(default_factory=Scores)
    warnings: list[str] = field(default_factory=list)
    compared: list[tuple[Document, Chains, Chains]] = field(default_factory=list)
    """Each key document, with its chains and the response's, in its own offsets."""

    def as_dict(self) -> dict[str, Any]:
        return self.scores.as_dict()


def scored_chains(document: Document) -> Chains:
    """The paper's protocol: continuous referring mentions. A repeated span counts once."""
    first_on: dict[Span, str] = {}
    for mention in document.mentions:
        if len(mention.spans) == 1 and mention.referring:
            start, end = mention.spans[0]
            # ANCOR's Glozz release has both "qu" and "qu'" for the same pronoun.
            if elided := _ELIDED.fullmatch(document.text, start, end + 1):
                end = elided.end()
            first_on.setdefault((start, end), mention.id)
    spans = {name: span for span, name in first_on.items()}
    return [[spans[name] for name in chain if name in spans] for chain in document.chains]


def within(chains: Chains, ranges: list[Span] | None) -> Chains:
    return [[span for span in chain if is_within(span, ranges)] for chain in chains]


def score(
    key: Document | Iterable[Document], response: Document | Iterable[Document]
) -> Comparison:
    """Documents are paired by id, then by text. One that has no partner counts against."""
    result = Comparison()
    for ours, theirs in _pairs(as_list(key), as_list(response)):
        if ours and theirs:
            expected, found = scored_chains(ours), _carried(theirs, ours, result.warnings)
            result.compared.append((ours, expected, [[s for s in c if s[0] >= 0] for c in found]))
        elif ours:
            result.warnings.append(f"{ours.id}: not in the response; its mentions count as missed")
            expected, found = scored_chains(ours), []
            result.compared.append((ours, expected, found))
        elif theirs:
            result.warnings.append(f"{theirs.id}: not in the key; its mentions count as spurious")
            expected, found = [], scored_chains(theirs)
            result.compared.append((theirs, expected, found))
        result.scores.add(expected, found)
    return result


def as_list(documents: Document | Iterable[Document]) -> list[Document]:
    return [documents] if isinstance(documents, Document) else list(documents)


def _pairs(
    key: list[Document], response: list[Document]
) -> Iterator[tuple[Document | None, Document | None]]:
    if len(key) == len(response) == 1:
        yield key[0], response[0]
        return
    left = dict(enumerate(response))
    partners: dict[int, Document] = {}
    for identity in (lambda d: d.id, lambda d: "".join(d.text.split())):
        waiting: dict[str, list[int]] = {}
        for number, document in left.items():
            waiting.setdefault(identity(document), []).append(number)
        for number, document in enumerate(key):
            if number not in partners and (found := waiting.get(identity(document))):
                partners[number] = left.pop(found.pop(0))
    yield from ((document, partners.get(number)) for number, document in enumerate(key))
    yield from ((None, document) for document in left.values())


def _carried(response: Document, key: Document, warnings: list[str]) -> Chains:
    """The response's chains in the key's offsets. A span with no place there is made negative."""
    alignment = Alignment(response, key)
    # Overlapping speech moves between ANCOR's releases, but a mention keeps its id and words.
    by_name = {
        (m.id, _letters(key.text_of(m))): m.spans[0] for m in key.mentions if m.spans[1:] == []
    }
    twins = {
        m.spans[0]: by_name.get((m.id, _letters(response.text_of(m)))) for m in response.mentions
    }
    chains = [
        [alignment.carry(span) or twins.get(span) or (-1 - span[0], span[1]) for span in chain]
        for chain in scored_chains(response)
    ]
    if not alignment.same_words:
        lost = sum(span[0] < 0 for chain in chains for span in chain)
        warnings.append(
            f"{key.id}: the texts differ ({alignment.share:.1%} of their letters match). They were "
            f"aligned word by word; {lost} mentions of the response have no place in the key's text"
        )
    return chains


def _letters(text: str) -> str:
    return "".join(text.split())
