"""A simulated annotator's work on ANCOR dev: correcting pre-annotation, then accepting suggestions.

The second part goes through every mention over HTTP, and takes long. `--review` leaves it out.
"""

from __future__ import annotations

import sys
from collections import Counter, deque

from common import Server, gold_labels, read, request, serving, suggestions, xmi
from review import report_review

import model
from glozz_io import Document
from glozz_io.document import Span, span_order
from maillon.batch.annotating import on_threads

AGES = (0, 1, 3)


def work_through(server: Server, document: Document, counts: Counter[tuple[str, int]]) -> None:
    gold = gold_labels(document)
    done: list[tuple[Span, str]] = []
    names: dict[str, str] = {}
    replies: deque[list[tuple[Span, str, float]]] = deque(maxlen=max(AGES) + 1)
    for number, (span, entity) in enumerate([*gold, ((len(document.text),) * 2, "")]):
        passed = done[-1][0] if done else (-1, 0)
        # The range covers what can be on screen before this reply is too old to matter.
        horizon = gold[number + max(AGES)][0][0] + 500 if number + max(AGES) < len(gold) else 10**9
        body = request(
            {document.id: xmi(document, done, tokens=False)}, span=(max(passed[0], 0), horizon)
        )
        replies.appendleft(suggestions(server.post("predict", body)))
        accepted = {}
        for age in AGES:
            reply = replies[min(age, len(replies) - 1)]
            met = [
                item
                for item in reply
                if span_order(passed) < span_order(item[0]) <= span_order(span)
            ]
            offered = [label for where, label, _ in met if where == span]
            right = [
                x
                for x in offered
                if x == names.get(entity) or not (entity in names or x in names.values())
            ]
            if right:
                accepted[age] = right[0]
            counts["one click", age] += bool(right) and right[0] == offered[0]
            counts["false", age] += len(met) - bool(right)
        if entity:
            done.append((span, names.setdefault(entity, accepted.get(0, f"typed {number}"))))
            counts["mentions", 0] += 1


def main() -> None:
    dev = read("ancor-tei/dev")
    report_review(dev, list(on_threads(dev, model.load().annotate)))
    if "--review" in sys.argv:
        return
    counts: Counter[tuple[str, int]] = Counter()
    with serving("--no-learning") as server:
        for document in dev:
            work_through(server, document, counts)
    total = counts["mentions", 0]
    print(f"{total} mentions\nEdits old  One click  False suggestions per 100 mentions")
    for age in AGES:
        one_click, false = (100 * counts[name, age] / total for name in ("one click", "false"))
        print(f"{age:9}  {one_click:8.1f}%  {false:.1f}")


if __name__ == "__main__":
    main()
