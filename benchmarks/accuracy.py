"""The shipped models on their dev sets: as these come, in parts, and as users would paste them.

Give names to run only those models. A large one is run only if it is named.
"""

from __future__ import annotations

import re
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np
from common import headline, read, report, request, serving, suggested_chains, xmi
from prose import in_paragraphs, in_parts

import model
from glozz_io import Document, Mention
from glozz_io.chains.relations import relation_type
from glozz_io.document import COREFERENCE_TYPES, set_chains
from glozz_io.scheme.declaration import shipped_scheme
from maillon.batch.annotating import on_threads
from maillon.batch.tables import print_scores
from model.engines.state_cache import StateCache
from model.inference.loaded_model import Model
from model.inference.settings import Keep, Settings
from model.scoring.evaluation import Evaluation
from model.scoring.key import scored_chains
from model.scoring.metrics import Scores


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
        name: [] for name in ("type", *shipped_scheme().features, "relation type")
    }
    for gold, predicted in zip(dev, found, strict=True):
        ours = on_span(predicted)
        matched = {m.id: ours[span] for span, m in on_span(gold).items() if span in ours}
        for mention in (m for m in gold.mentions if m.id in matched):
            guess = matched[mention.id]
            pairs["type"].append((mention.type, guess.type))
            for name in shipped_scheme().features.keys() & mention.features.keys():
                pairs[name].append((mention.features[name], guess.features.get(name)))
        for link in gold.relations:
            if link.type in COREFERENCE_TYPES and {link.source, link.target} <= matched.keys():
                source, target = matched[link.source], matched[link.target]
                kind = relation_type(gold, source, target)
                pairs["relation type"].append((link.type, kind))
    for name, values in pairs.items():
        if not values:
            continue
        label, count = Counter(right for right, _ in values).most_common(1)[0]
        accuracy = sum(right == guess for right, guess in values) / len(values)
        print(f"{name}: {accuracy:.1%} of {len(values)}; always {label}: {count / len(values):.1%}")


def ancor(shipped: Model) -> None:
    dev = read("ancor-tei/dev")
    found, linked = (
        list(on_threads(dev, partial(shipped.run, settings=Settings(keep=keep))))
        for keep in (Keep.NOTHING, Keep.MENTIONS)
    )
    print_scores("End to end", model.score(dev, found).as_dict())
    print_scores("Gold mentions", model.evaluate(dev, shipped).gold_mentions.as_dict(), False)
    report_calibration(dev, found, linked)
    report_scheme(dev, found)
    cut = model.evaluate([part for d in dev for part in sections(d) if part.tokens], shipped)
    report_evaluation(f"Cut into {cut.documents} sections", cut)
    if not shipped.is_large:  # whose server would answer first with the small one
        as_raw_text(dev)


def democrat(shipped: Model) -> None:
    dev = read("democrat-txm/dev")
    whole = model.evaluate(dev, shipped)
    print_scores("End to end", whole.end_to_end.as_dict())
    print_scores("Gold mentions", whole.gold_mentions.as_dict(), False)
    report_evaluation("Whole", whole)
    raw = list(map(in_paragraphs, dev))
    report_evaluation("Raw prose in paragraphs", model.evaluate(raw, shipped))
    parts = [part for document in raw for part in in_parts(document, 2000)]
    report_evaluation("The same in 2,000-word parts", model.evaluate(parts, shipped))
    speech = read("ancor-tei/dev")[::4]
    report_scheme(speech, list(on_threads(speech, shipped.annotate)))


def characters(shipped: Model) -> None:
    dev = read("litbank-dev")
    report_evaluation("Whole", model.evaluate(dev, shipped))
    report_evaluation("Two stories by Balzac", model.evaluate(read("litbank"), shipped))
    report_scheme(dev, list(on_threads(dev, shipped.annotate)))


def report_evaluation(title: str, result: Evaluation) -> None:
    report(title, result.end_to_end, f"With gold mentions {100 * result.gold_mentions.conll:.2f}")


def main() -> None:
    parts = {part.__name__: part for part in (ancor, democrat, characters)}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            shipped = model.load(name)
            shipped.predictor.cache = StateCache(Path(folder), 2_000)  # each text is read again
            parts[shipped.small.name](shipped)


if __name__ == "__main__":
    main()
