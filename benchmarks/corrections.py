"""The memory of corrections: each of the editor's passages is predicted, and then confirmed."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from common import read

import model
from glozz_io import Document
from glozz_io.document import Span
from glozz_io.text.passages import passages_of
from model.inference.prediction import GivenMention, ScoredText, Teaching
from model.memory import Confirmed, Lesson, Memory, TextMemory, Work, tally
from model.scoring.key import Key


@dataclass(frozen=True)
class Trial:
    model: str
    corpus: str
    is_campaign: bool = False
    scores_entities: bool = False


TABLE = [
    Trial("democrat", "litbank-dev"),
    Trial("democrat", "ancor-tei/dev", is_campaign=True, scores_entities=True),
    Trial("democrat", "democrat-txm/dev"),
    Trial("characters", "litbank-dev"),
    Trial("ancor", "ancor-tei/dev", is_campaign=True, scores_entities=True),
]
OTHER_TEXTS = [
    Trial("democrat", "litbank"),
    Trial("characters", "litbank"),
    Trial("ancor", "democrat-txm/dev", is_campaign=True, scores_entities=True),
]


def work_of(document: Document) -> Work:
    """All of the gold, as if it had been confirmed."""
    chain_of = {name: str(rank) for rank, chain in enumerate(document.chains) for name in chain}
    mentions = [
        Confirmed(m.spans, chain_of.get(m.id), m.referring, {"type": m.type} if m.type else {})
        for m in document.mentions
    ]
    return Work([(0, len(document.text))], mentions)


def passages(document: Document) -> list[Span]:
    starts = [0, *(lines[0].start for lines in passages_of(document)[1:]), len(document.text)]
    return list(pairwise(starts))


def wrong_entities(
    scored_text: ScoredText, entities: dict[Span, str], passage: Span, taught: Teaching | None
) -> int:
    """Given the passage's mentions, and the entities of all that come before it."""
    spans = [span for span in entities if span[0] < passage[1]]
    given = [GivenMention([s], entities[s] if s[0] < passage[0] else None) for s in spans]
    found = scored_text.predict(given, detect=False, adopts=False, taught=taught).mentions
    met, wrong = set(), 0
    for mention in found:
        entity, antecedent = entities[mention.span], mention.choices[0].antecedent
        if mention.span[0] >= passage[0]:
            is_right = entity not in met
            if antecedent is not None:
                is_right = entities[found[antecedent].span] == entity
            wrong += not is_right
        met.add(entity)
    return wrong


def errors(document: Document, memory: TextMemory, scores_entities: bool) -> Counter[str]:
    work, key, counts = work_of(document), Key.of(document), Counter[str]()
    chain_of = {span: str(rank) for rank, chain in enumerate(key.chains) for span in chain}
    entities = {span: chain_of[span] for span in key.spans}
    for passage in passages(document):
        found = tally(memory, work, passage)
        counts["gold"] += found.taught.right + found.taught.missed
        counts["mentions without"] += found.untaught.false + found.untaught.missed
        counts["mentions with"] += found.taught.false + found.taught.missed
        if scores_entities:
            scored_text, taught = memory.scored_text, memory.taught(work.before(passage[0]))
            counts["entities without"] += wrong_entities(scored_text, entities, passage, None)
            counts["entities with"] += wrong_entities(scored_text, entities, passage, taught)
    return counts


def run(trial: Trial, texts: Iterable[tuple[Document, ScoredText]]) -> str:
    counts, stored, person = Counter[str](), [], Memory(trial.model)
    for document, scored_text in texts:
        lessons = map(Lesson.from_bytes, reversed(stored))
        memory = person.open(scored_text, document.id, document.text, lessons)
        counts += errors(document, memory, trial.scores_entities)
        if trial.is_campaign:
            stored.append(memory.lesson(work_of(document)).to_bytes())
    rates = {name: f"{100 * count / counts['gold']:.1f}" for name, count in counts.items()}
    line = f"{trial.model} on {trial.corpus}, {'one campaign' if stored else 'each text alone'}: "
    line += f"false and missed mentions {rates['mentions without']} -> {rates['mentions with']}"
    if trial.scores_entities:
        line += f"; wrong entities {rates['entities without']} -> {rates['entities with']}"
    return line


def texts_of(trial: Trial) -> Iterator[tuple[Document, ScoredText]]:
    predictor = model.load(trial.model).predictor
    for document in read(trial.corpus):
        yield document, predictor.read(replace(document, mentions=[], chains=[], relations=[]))


def main() -> None:
    print("For 100 gold mentions, without the memory and with it")
    for trial in OTHER_TEXTS if "others" in sys.argv[1:] else TABLE:
        print(run(trial, texts_of(trial)), flush=True)


if __name__ == "__main__":
    main()
