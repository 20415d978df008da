"""The shipped model on ANCOR dev: as it comes, cut at its sections, and as users would paste it."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np
from common import headline, read, request, serving, suggested_chains, xmi

import model
from glozz_io import Document, Mention
from glozz_io.document import COREFERENCE_TYPES, set_chains
from glozz_io.scheme.ancor import MENTION_FEATURES
from glozz_io.scheme.relations import relation_type
from model.scoring.key import scored_chains
from model.scoring.metrics import Scores
from recommender.batch.annotating import Keep, annotate_here
from recommender.batch.tables import print_scores


def sections(document: Document) -> Iterator[Document]:
    """Each with only its own words and mentions, at the offsets of the whole."""
    for _, group in groupby(document.utterances, lambda turn: turn.section):
        turns = list(group)
        start, end = turns[0].start, turns[-1].end
        part = replace(
            document,
            utterances=turns,
            tokens=[token for token in document.tokens if start <= token[0] < end],
            mentions=[m for m in document.mentions if start <= m.start and m.end <= end],
        )
        set_chains(part, document.chains)
        yield part


def typeset(document: Document) -> Document:
    """Each line gets a capital, and a full stop unless it has a mark. Apostrophes curl."""
    lines, added = [], [0]
    for line in document.text.split("\n"):
        stop = "." if re.search(r"\w$", line) else ""
        lines.append(line[:1].upper() + line[1:].replace("'", "’") + stop)
        added.append(added[-1] + len(stop))

    def moved(offset: int) -> int:
        return offset + added[document.text.count("\n", 0, offset)]

    mentions = [
        replace(mention, spans=[(moved(start), moved(end)) for start, end in mention.spans])
        for mention in document.mentions
    ]
    return Document(document.id, "\n".join(lines), mentions=mentions, chains=document.chains)


def on_one_line(document: Document) -> Document:
    return replace(document, text=document.text.replace("\n", " "), utterances=[], tokens=[])


def as_raw_text(dev: list[Document]) -> None:
    changes: dict[str, Callable[[Document], Document]] = {
        "Raw text": lambda document: document,
        "With capitals, full stops and curly apostrophes": typeset,
        "Without line breaks": on_one_line,
    }
    with serving("--no-learning", "--reading-seconds", "1e9") as server:
        for title, change in changes.items():
            scores = Scores()
            for document in map(change, dev):
                body = request({document.id: xmi(document, tokens=False, speakers=False)})
                scores.add(scored_chains(document), suggested_chains(server.post("predict", body)))
            print(f"{title}, over HTTP: {headline(scores)}", flush=True)


def calibration_error(outcomes: list[tuple[float, bool]]) -> float:
    """Expected calibration error, over ten bins of equal width."""
    scores, right = np.array(outcomes).T
    bins = np.minimum(scores * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, scores - right)).sum() / len(scores))


def on_span(document: Document) -> dict[tuple[int, int], Mention]:
    return {m.spans[0]: m for m in reversed(document.mentions) if len(m.spans) == 1}


def report_calibration(dev: list[Document], found: list[Document], linked: list[Document]) -> None:
    mentions, links = [], []
    for gold, predicted, chained in zip(dev, found, linked, strict=True):
        spans = on_span(gold)
        mentions += [(m.score, m.spans[0] in spans) for m in predicted.mentions]
        scores = {mention.id: mention.chain_score for mention in chained.mentions}
        chain_of = {name: chain for chain in gold.chains for name in chain}
        for chain in chained.chains:
            links.append((scores[chain[0]], chain_of[chain[0]][0] == chain[0]))
            links += [
                (scores[name], not set(chain_of[name]).isdisjoint(chain[:rank]))
                for rank, name in enumerate(chain[1:], 1)
            ]
    for name, outcomes in (("mentions", mentions), ("links", links)):
        print(f"Calibration error of {name}: {calibration_error(outcomes):.3f}")


def report_scheme(dev: list[Document], found: list[Document]) -> None:
    """On the gold mentions that were found, and the gold relations between two of those."""
    pairs: dict[str, list[tuple[str, str | None]]] = {
        name: [] for name in ("type", *MENTION_FEATURES, "relation type")
    }
    for gold, predicted in zip(dev, found, strict=True):
        ours = on_span(predicted)
        matched = {m.id: ours[span] for span, m in on_span(gold).items() if span in ours}
        for mention in (m for m in gold.mentions if m.id in matched):
            guess = matched[mention.id]
            pairs["type"].append((mention.type, guess.type))
            for name in MENTION_FEATURES.keys() & mention.features.keys():
                pairs[name].append((mention.features[name], guess.features.get(name)))
        for link in gold.relations:
            if link.type in COREFERENCE_TYPES and {link.source, link.target} <= matched.keys():
                source, target = matched[link.source], matched[link.target]
                kind = relation_type(gold.text_of(source), source.type, gold.text_of(target))
                pairs["relation type"].append((link.type, kind))
    for name, values in pairs.items():
        label, count = Counter(right for right, _ in values).most_common(1)[0]
        accuracy = sum(right == guess for right, guess in values) / len(values)
        print(f"{name}: {accuracy:.1%} of {len(values)}; always {label}: {count / len(values):.1%}")


def main() -> None:
    dev, shipped = read("ancor-tei/dev"), model.load()
    found, linked = (
        list(annotate_here(dev, shipped, keep)) for keep in (Keep.NOTHING, Keep.MENTIONS)
    )
    print_scores("End to end", model.score(dev, found).as_dict())
    print_scores("Gold mentions", model.evaluate(dev, shipped).gold_mentions.as_dict(), False)
    report_calibration(dev, found, linked)
    report_scheme(dev, found)
    cut = model.evaluate([part for d in dev for part in sections(d) if part.tokens], shipped)
    print(f"Cut into {cut.documents} sections: {headline(cut.end_to_end)}", end=", ")
    print(f"CoNLL with gold mentions {100 * cut.gold_mentions.conll:.2f}", flush=True)
    as_raw_text(dev)


if __name__ == "__main__":
    main()
