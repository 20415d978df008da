"""The feature that says whose a mention or a link is.

"suggested/3/7" is a suggestion that was written in the third chain, with seven letters. By those
numbers, and by its predicted values, a reader sees that somebody has changed it in another tool.
"""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, replace

from glozz_io.chains.heirs import heirs
from glozz_io.document import Document, Mention
from glozz_io.editing.authorship import confirmed, has_suggestions
from glozz_io.editing.derived import relations_of
from glozz_io.formats.stored_names import STATUS, SUGGESTED
from glozz_io.formats.work.letters import LETTER

_CHAIN_SUGGESTED = "chain_suggested"
_CHAIN_UNKNOWN = "chain_unknown"
_CONFIRMED = "confirmed"
_DOUBT = "?"
_SPELT = re.compile(r"\s*(\w*)(\??)(?:/(\d{1,9})?(?:/(\d{1,9}))?)?")


@dataclass(frozen=True)
class _Status:
    """What the feature says."""

    word: str
    doubt: str
    chain: str | None
    letters: str | None

    @classmethod
    def of(cls, spelt: str) -> _Status:
        found = _SPELT.match(spelt)
        assert found
        return cls(*found.groups())


def statuses(document: Document) -> dict[str, dict[str, str]]:
    """By mention, the feature to add. A person's needs none, unless there are suggestions too."""
    numbers_chains = has_suggestions(document)
    chains = {name: str(rank) for rank, chain in enumerate(document.chains, 1) for name in chain}
    edges = {edge for token in document.tokens for edge in token}
    features: dict[str, dict[str, str]] = {}
    for mention in document.mentions:
        parts = [_word_for(mention) + _DOUBT * mention.doubtful]
        if numbers_chains:
            parts.append(chains.get(mention.id, ""))
        if mention.suggested and _has_firm_edges(document.text, mention, edges):
            parts.append(_letters_in(document, mention))
        spelt = "/".join(parts).rstrip("/")
        features[mention.id] = {} if spelt == _CONFIRMED else {STATUS: spelt}
    return features


def has_statuses(document: Document) -> bool:
    parts = document.mentions, document.relations
    return any(STATUS in item.features for part in parts for item in part)


def take_statuses(document: Document) -> None:
    """Out of the features of a document that has just been read."""
    stated = {m.id: _Status.of(m.features.pop(STATUS, "")) for m in document.mentions}
    moved = _moved_mentions(document, stated)
    alone = {chain[0] for chain in document.chains if len(chain) == 1}
    for rank, mention in enumerate(document.mentions):
        status = stated[mention.id]
        mention.doubtful |= bool(status.doubt)
        is_untouched = mention.id not in moved and not _is_edited(document, mention, status)
        if status.word == SUGGESTED and is_untouched:
            document.mentions[rank] = replace(mention, suggested=True, predicted={})
        elif status.word == SUGGESTED:
            document.mentions[rank] = confirmed(mention)
        else:
            mention.score = None
            mention.chain_suggested = status.word == _CHAIN_SUGGESTED and mention.id not in moved
            if status.word == _CHAIN_UNKNOWN and mention.id in alone:
                mention.chain_unknown = True
    for link in document.relations:
        link.suggested = link.features.pop(STATUS, "") == SUGGESTED
    if has_suggestions(document):
        document.relations = relations_of(document, completes=False, settled=())


def _word_for(mention: Mention) -> str:
    if mention.suggested:
        return SUGGESTED
    if mention.chain_suggested:
        return _CHAIN_SUGGESTED
    return _CHAIN_UNKNOWN if mention.chain_unknown else _CONFIRMED


def _has_firm_edges(text: str, mention: Mention, token_edges: set[int]) -> bool:
    """Whether every format gives it back with the same letters."""
    edges = mention.start, mention.end
    cuts_a_word = any(edge and re.match(r"\w\w", text[edge - 1 : edge + 1]) for edge in edges)
    is_one_line = len(mention.spans) == 1 and "\n" not in text[mention.start : mention.end]
    return is_one_line and token_edges.issuperset(edges) and not cuts_a_word


def _letters_in(document: Document, mention: Mention) -> str:
    return str(len(LETTER.findall(document.text_of(mention))))


def _is_edited(document: Document, mention: Mention, status: _Status) -> bool:
    values = mention.values()
    has_new_value = any(values.get(name, old) != old for name, old in mention.predicted.items())
    return has_new_value or status.letters not in (None, _letters_in(document, mention))


def _moved_mentions(document: Document, stated: dict[str, _Status]) -> set[str]:
    """Those that went to another chain on their own, or left one that still stands.

    A merge of long chains confirms none of their mentions, and nor does a chain that falls apart.
    """
    present = {name: rank for rank, chain in enumerate(document.chains) for name in chain}
    persons_first = sorted(present, key=lambda name: stated[name].word != _CONFIRMED)
    ways = {name: (old, present[name]) for name in persons_first if (old := stated[name].chain)}
    travellers = Counter(ways.values())
    heir_of = heirs(travellers)
    inherited = set(heir_of.values())
    moved = set()
    for name, (old, new) in ways.items():
        if heir_of.get(old) != new and travellers[old, new] == 1:
            has_left_others = old in heir_of and travellers[old, heir_of[old]] > 1
            if new in inherited or has_left_others:
                moved.add(name)
    return moved
