"""Where the shipped model goes wrong on ANCOR dev, and what each part of its decoding is worth."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import replace
from unittest.mock import patch

from common import headline, read

import model
from glozz_io import Document
from glozz_io.document import Span, span_order
from model.inference import decoding
from model.inference.link_scores import LinkScores
from model.inference.prediction import GivenMention, ScoredText
from model.inputs import pair_features
from model.scoring.evaluation import predicted_chains
from model.scoring.key import scored_chains
from model.scoring.metrics import Scores

DISTANCES = (1, 3, 10, 30, 100, 10**6)
Analysed = list[tuple[Document, ScoredText]]


def relation_to(span: Span, others: set[Span]) -> str:
    if any(span[0] == other[0] for other in others):
        return "same start, other end"
    if any(span[1] == other[1] for other in others):
        return "same end, other start"
    return "no near miss"


def shares(title: str, counts: Counter[tuple[str, bool]]) -> None:
    print(title)
    for name in dict.fromkeys(name for name, _ in sorted(counts)):
        total = counts[name, True] + counts[name, False]
        print(f"  {name}: {counts[name, True] / total:.1%} of {total}")


def mention_errors(analysed: Analysed) -> None:
    recall, kinds, corpora = Counter(), Counter(), defaultdict(Scores)
    for document, scored_text in analysed:
        key, chains = scored_chains(document), predicted_chains(scored_text.predict())
        corpora["ESLO" if document.id[:3].isdigit() else "OTG"].add(key, chains)
        gold, found = ({span for chain in side for span in chain} for side in (key, chains))
        for mention in (m for m in document.mentions if m.spans[0] in gold):
            words = len(document.text_of(mention).split())
            width = "1 to 2" if words < 3 else "3 to 5" if words < 6 else "6 or more"
            recall[
                f"N of {width} words" if mention.type == "N" else "PR", mention.spans[0] in found
            ] += 1
        kinds.update(f"missed, {relation_to(span, found - gold)}" for span in gold - found)
        kinds.update(f"false, {relation_to(span, gold - found)}" for span in found - gold)
    shares("Recall", recall)
    print("Wrong mentions:", dict(sorted(kinds.items())))
    for name, scores in corpora.items():
        print(f"{name}: {headline(scores)}")


def likeliest_entity(links: decoding.Links, entities: list) -> decoding.Entity | None:
    """Given the right entity of every earlier mention. None is a new entity."""
    weights = Counter({None: links.new})
    for antecedent, probability in links.antecedents:
        weights[entities[antecedent]] += probability
    return weights.most_common(1)[0][0]


def link_errors(analysed: Analysed) -> None:
    """With gold mentions, and every earlier one in its right chain."""
    by_kind, by_distance = Counter(), Counter()
    for document, scored_text in analysed:
        entity = {span: str(n) for n, chain in enumerate(scored_chains(document)) for span in chain}
        spans = sorted((s for s in entity if scored_text.view.word_span([s])), key=span_order)
        types, latest = {m.spans[0]: m.type for m in document.mentions}, {}
        links = scored_text.link_scores.links(
            [scored_text.view.word_span([span]) for span in spans]
        )
        entities = [entity[span] for span in spans]
        for position, (span, link) in enumerate(zip(spans, links, strict=True)):
            is_new = entity[span] not in latest
            right = likeliest_entity(link, entities) == (None if is_new else entity[span])
            by_kind[f"{types.get(span)}, {'new' if is_new else 'linked'}", right] += 1
            if not is_new:
                limit = next(n for n in DISTANCES if position - latest[entity[span]] <= n)
                by_distance[f"up to {limit:7} mentions back", right] += 1
            latest[entity[span]] = position
    shares("Right entity, by kind", by_kind)
    shares("Right entity, by distance", by_distance)


def score(title: str, analysed: Analysed) -> None:
    end_to_end, gold = Scores(), Scores()
    for document, scored_text in analysed:
        key = scored_chains(document)
        given = [
            GivenMention([span]) for span in sorted({s for c in key for s in c}, key=span_order)
        ]
        scored_text.link_scores = LinkScores(scored_text.span_scores, scored_text.calibration)
        end_to_end.add(key, predicted_chains(scored_text.predict()))
        gold.add(key, predicted_chains(scored_text.predict(given, detect=False)))
    print(f"{title}: {headline(end_to_end)}, with gold mentions {100 * gold.conll:.2f}", flush=True)


def ablations(analysed: Analysed) -> None:
    """Each part is switched off in the trained model, which is not trained again."""
    flags, cues = pair_features.flags, pair_features.cues

    def best_antecedent_only(links, *constraints):
        return decoding.decode_chains(
            [replace(link, antecedents=link.antecedents[:1]) for link in links], *constraints
        )

    def without_strings(*pair):
        return [flag & (n < 3) for n, flag in enumerate(flags(*pair))]

    def without_shared_words(*pair):
        return [cue & (n not in range(3, 8)) for n, cue in enumerate(cues(*pair))]

    score("Everything", analysed)
    for title, target, stand_in in (
        (
            "Best antecedent, not best entity",
            "model.inference.prediction.decode_chains",
            best_antecedent_only,
        ),
        (
            "Crossing spans allowed",
            "model.inference.prediction.choose_spans",
            lambda spans, _: list(spans),
        ),
    ):
        with patch(target, stand_in):
            score(title, analysed)
    with patch.multiple(pair_features, flags=without_strings, cues=without_shared_words):
        score("No string matches", analysed)
    unfitted = [
        (d, ScoredText(a.span_scores, replace(a.calibration, threshold=0))) for d, a in analysed
    ]
    score("Threshold at even odds, not fitted", unfitted)


def main() -> None:
    predictor = model.load().predictor
    analysed = [(document, predictor.read(document)) for document in read("ancor-tei/dev")]
    mention_errors(analysed)
    link_errors(analysed)
    ablations(analysed)


if __name__ == "__main__":
    main()
