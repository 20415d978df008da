"""Simulated annotators, who drop some of a document's mentions and move others."""

from dataclasses import replace

from glozz_io.document import set_chains

NEARBY = 5
"""In mentions, on each side."""


def simulated_version(document, random, dropped, moved):
    """Returns it, with the ids of the mentions that went to a nearby chain."""
    mentions = [replace(m, entity=None) for m in document.mentions if random.random() >= dropped]
    truth = {name: number for number, chain in enumerate(document.chains) for name in chain}
    names, chains, moves = [m.id for m in mentions if m.id in truth], {}, set()
    for rank, name in enumerate(names):
        near = {truth[other] for other in names[max(0, rank - NEARBY) : rank + NEARBY + 1]}
        chain = truth[name]
        if random.random() < moved and (others := sorted(near - {chain})):
            chain = random.choice(others)
            moves.add(name)
        chains.setdefault(chain, []).append(name)
    version = replace(document, mentions=mentions, relations=[], source={})
    set_chains(version, chains.values())
    return version, moves
