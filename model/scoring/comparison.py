"""`score`: comparing two annotations of the same documents, in whatever formats they came."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from glozz_io.document import Chains, Coverage, Document
from glozz_io.editing.authorship import PERSON
from glozz_io.editing.transfer import carried_onto
from glozz_io.text.alignment import Alignment
from glozz_io.text.coverage import all_words, shared_ranges, worked_words
from glozz_io.text.pairing import pair_by_text
from model.scoring.key import Key, as_key, as_response, left_out, scored_chains
from model.scoring.metrics import Scores


@dataclass
class Comparison:
    """The result of `score`."""

    scores: Scores = field(default_factory=Scores)
    warnings: list[str] = field(default_factory=list)
    pairs: list[tuple[Document, Document | None]] = field(default_factory=list)
    """Each key document, with its response."""
    left_out: dict[str, Counter[str]] = field(
        default_factory=lambda: {"key": Counter(), "response": Counter()}
    )
    """For each side, what the protocol did not score, by cause."""
    paired: int = 0
    """How many texts both sides have."""
    key_annotated_by: str = PERSON
    """A model, if nobody has worked through any stretch of the key."""
    words: int = 0
    scored_words: int = 0
    """Those of the key's words that both sides have annotated."""

    def as_dict(self) -> dict[str, Any]:
        return self.scores.as_dict()


def score(
    key: Document | Iterable[Document], response: Document | Iterable[Document]
) -> Comparison:
    """Documents are paired by their text. One that has no partner counts against."""
    result = Comparison()
    given = as_list(key)
    expected, result.key_annotated_by = as_key(given)
    suggestions = sum(len(own.mentions) for own in given) - sum(
        len(own.mentions) for own in expected
    )
    result.left_out["key"] += Counter(suggestions=suggestions)
    for ours, theirs in _pairs(expected, list(map(as_response, as_list(response)))):
        result.paired += bool(ours and theirs)
        if ours:
            _compare(ours, theirs, result)
        elif theirs:
            result.warnings.append(f"{theirs.id}: text not in the key; its mentions are spurious")
            empty = replace(theirs, mentions=[], chains=[], annotated=Coverage())
            _compare(empty, theirs, result)
    return result


def _compare(ours: Document, theirs: Document | None, result: Comparison) -> None:
    result.pairs.append((ours, theirs))
    if theirs and theirs.annotated.mentions and theirs.annotated.ranges is not None:
        ours = _as_far_as(theirs, ours)
    key, found = Key.of(ours), _carried(theirs, ours, result.warnings) if theirs else []
    if key.ranges == []:
        result.warnings.append(f"{ours.id}: no stretch is annotated in both, so it is not scored")
    elif theirs is None:
        result.warnings.append(f"{ours.id}: text not in the response; its mentions are missed")
    result.words += all_words(ours)
    result.scored_words += worked_words(ours)
    key.score(found, into=result.scores)
    result.left_out["key"] += left_out(ours, key, scored_chains(ours))
    result.left_out["key"] += Counter({"chains of mentions that have none yet": len(key.unchained)})
    if theirs:
        result.left_out["response"] += left_out(theirs, key, found)


def _as_far_as(response: Document, key: Document) -> Document:
    """What a person has not reached yet is no disagreement."""
    reached = carried_onto(response, key).annotated.ranges
    ranges = shared_ranges([key.annotated.ranges, reached])
    return replace(key, annotated=replace(key.annotated, ranges=ranges))


def as_list(documents: Document | Iterable[Document]) -> list[Document]:
    return [documents] if isinstance(documents, Document) else list(documents)


def _pairs(
    key: list[Document], response: list[Document]
) -> Iterator[tuple[Document | None, Document | None]]:
    partners = pair_by_text(key, response)
    for number, document in enumerate(key):
        yield document, response[partners[number]] if number in partners else None
    paired = set(partners.values())
    yield from ((None, document) for n, document in enumerate(response) if n not in paired)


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
