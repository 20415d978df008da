"""Whether Glozz, integrated XML and TEI give the same chains, over the mentions they share."""

from __future__ import annotations

from itertools import combinations

from common import corpus

import glozz_io
from glozz_io import Document

RELEASES = {
    "Glozz": "ancor-glozz/*/aa_fichiers/*.aa",
    "integrated XML": "ancor-glozz/*/annotation_integree/*.xml",
    "TEI": "ancor-tei/*/*.tei",
}


def chain_of(document: Document, shared: set[str]) -> dict[str, frozenset[str]]:
    chains = [frozenset(chain) & shared for chain in document.chains]
    return {name: chain for chain in chains for name in chain}


def main() -> None:
    paths = {
        name: {p.stem: p for p in corpus("").glob(pattern)} for name, pattern in RELEASES.items()
    }
    stems = sorted(set.intersection(*map(set, paths.values())))
    documents = {
        name: [glozz_io.read(found[stem], on_diagnostic=lambda _: None)[0] for stem in stems]
        for name, found in paths.items()
    }
    for one, other in combinations(RELEASES, 2):
        mentions = agreeing = 0
        differing = []
        for a, b in zip(documents[one], documents[other], strict=True):
            shared = {n for chain in a.chains for n in chain} & {
                n for chain in b.chains for n in chain
            }
            ours, theirs = chain_of(a, shared), chain_of(b, shared)
            same = sum(ours[name] == theirs[name] for name in shared)
            mentions, agreeing = mentions + len(shared), agreeing + same
            differing += [a.id] * (same < len(shared))
        print(
            f"{one} and {other}: {len(stems) - len(differing)} of {len(stems)} documents, "
            f"{agreeing} of {mentions} mentions. Differ: {' '.join(differing) or 'none'}"
        )


if __name__ == "__main__":
    main()
