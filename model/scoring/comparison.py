"""`score`: comparing two annotations of the same documents, in whatever formats they came."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from glozz_io.document import Chains, Coverage, Document
from glozz_io.text.alignment import Alignment
from model.scoring.key import Key, left_out, scored_chains
from model.scoring.metrics import Scores


@dataclass
class Comparison:
    """The result of `score`."""

    scores: Scores = field(default_factory=Scores)
    warnings: list[str] = field(default_factory=list)
    compared: list[tuple[Document, Chains, Chains]] = field(default_factory=list)
    """Each key document, with its chains and the response's, in its own offsets."""
    left_out: dict[str, Counter[str]] = field(
        default_factory=lambda: {"key": Counter(), "response": Counter()}
    )
    """For each side, what the protocol did not score, by cause."""

    def as_dict(self) -> dict[str, Any]:
        return self.scores.as_dict()


def score(
    key: Document | Iterable[Document], response: Document | Iterable[Document]
) -> Comparison:
    """Documents are paired by id, then by text. One that has no partner counts against."""
    result = Comparison()
    for ours, theirs in _pairs(as_list(key), as_list(response)):
        if ours:
            _compare(ours, theirs, result)
        elif theirs:
            result.warnings.append(f"{theirs.id}: not in the key; its mentions count as spurious")
            empty = replace(theirs, mentions=[], chains=[], annotated=Coverage())
            _compare(empty, theirs, result)
    return result


def _compare(ours: Document, theirs: Document | None, result: Comparison) -> None:
    key, found = Key.of(ours), _carried(theirs, ours, result.warnings) if theirs else []
    if key.ranges == []:
        result.warnings.append(f"{ours.id}: nothing is annotated in the key, so it is not scored")
    elif theirs is None:
        result.warnings.append(f"{ours.id}: not in the response; its mentions count as missed")
    key.score(found, into=result.scores)
    placed = [[span for span in chain if span[0] >= 0] for chain in key.within(found)]
    result.compared.append((ours, key.chains, placed))
    result.left_out["key"] += left_out(ours, key, scored_chains(ours))
    result.left_out["key"] += Counter({"chains of mentions that have none yet": len(key.unchained)})
    if theirs:
        result.left_out["response"] += left_out(theirs, key, found)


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
