"""How long suggestions take to follow a gesture, with the memory of corrections and without."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from itertools import cycle, islice
from statistics import mean, median

from common import interviews
from corrections import passages, work_of

import model
from glozz_io import Document
from model.inference.prediction import Extent, GivenMention, Predictor, ScoredText
from model.memory import Lesson, Memory, TextMemory, Work

NEAR_WORDS = 600
"""The editor answers at once for this many words past the focus."""


def milliseconds(work: Callable[[], object]) -> float:
    """Of the processor's time, so that other programs do not count."""
    start = time.process_time()
    work()
    return 1000 * (time.process_time() - start)


def follow(scored_text: ScoredText, memory: TextMemory | None, work: Work, focus: int) -> float:
    view, confirmed = scored_text.view, work.stretches[0][1]
    stop = min(len(view), sum(start < focus for start in view.starts) + NEAR_WORDS)
    extent = Extent(range(stop), admits=lambda span: span[0] >= confirmed)
    near = (m for m in work.mentions if m.spans[0][0] < view.ends[stop - 1])
    given = [GivenMention(m.spans, m.entity, m.referring) for m in near]
    return milliseconds(
        lambda: scored_text.predict(
            given, extent=extent, adopts=False, taught=memory.taught(work) if memory else None
        )
    )


def gestures(
    predictor: Predictor, document: Document, lessons: list[Lesson]
) -> dict[str, tuple[list[float], list[float]]]:
    """Without the memory and with it, in turn."""
    plain = predictor.read(document)
    plain.predict()
    taught = ScoredText(plain.span_scores, plain.calibration)
    memory = Memory("model").open(taught, document.id, document.text, lessons)
    starts = [start for start, _ in passages(document)][18:]
    confirmed = [(work_of(document).before(start), start) for start in starts]
    last = confirmed[-1][0]
    early = [(replace(last, mentions=last.mentions[n:]), 0) for n in range(4)]
    series = {"opening": confirmed[:1], "confirming": confirmed[1:], "far back": early[1:]}
    times: dict[str, tuple[list[float], list[float]]] = {name: ([], []) for name in series}
    for name, states in series.items():
        for work, focus in states:
            times[name][0].append(follow(plain, None, work, focus))
            times[name][1].append(follow(taught, memory, work, focus))
    return times


def main(name: str = "ancor") -> None:
    predictor = model.load(name).predictor
    current, *others = interviews(8)
    lessons = [
        Memory("model").open(predictor.read(d), d.id, d.text).lesson(work_of(d)) for d in others
    ]
    print(f"A lesson of 4,000 words: {mean(len(each.to_bytes()) for each in lessons) / 1e6:.1f} MB")
    # The memory reads only the latest lessons, so the earlier ones may be repeats.
    for words in (0, 4000, 200_000):
        carried = list(islice(cycle(lessons), words // 4000))
        for gesture, (without, taught) in gestures(predictor, current, carried).items():
            print(
                f"{words} words in other documents, {gesture}: median {median(without):.0f} ms -> "
                f"{median(taught):.0f}, longest {max(without):.0f} -> {max(taught):.0f}"
            )


if __name__ == "__main__":
    main()
