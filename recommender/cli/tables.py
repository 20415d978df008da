"""Scores and model versions as text for a terminal."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from glozz_io.text.plurals import counted
from model.scoring.metrics import METRICS, Scores
from recommender.learning.store import BASE, Scope, Store
from recommender.learning.versions import available

if TYPE_CHECKING:
    from model.retraining.from_corrections import Retraining

_NAMES = ("Mentions", "MUC", "B³", "CEAF-m", "CEAF-e", "BLANC", "LEA")


def score_table(title: str, scores: Scores, with_mentions: bool = True) -> str:
    lines = [f"{title:<16}{'Precision':>10}{'Recall':>10}{'F1':>10}"]
    for metric, name in list(zip(METRICS, _NAMES, strict=True))[not with_mentions :]:
        lines.append(
            f"{name:<16}" + "".join(f"{100 * n:10.2f}" for n in vars(scores[metric]).values())
        )
    return "\n".join([*lines, f"{'CoNLL':<16}{100 * scores.conll:30.2f}"])


def retraining_table(result: Retraining) -> str:
    lines = [
        f"Learned from {counted(len(result.learned), 'document')} "
        f"({result.learned_words:,} words).",
        f"Held out {len(result.held_out)} ({result.held_out_words:,} words): "
        + ", ".join(result.held_out),
        f"{'':<22}{'Before':>8}{'After':>8}",
    ]
    lines += [
        f"{name:<22}{100 * result.before.get(name, 0):8.2f}{100 * after:8.2f}"
        for name, after in result.after.items()
    ]
    return "\n".join(lines)


def version_table(store: Store, scope: Scope) -> str:
    (serving, status), kept = store.state(scope), available(store, scope)
    lines = [
        f"{scope}: {counted(store.document_count(scope), 'document')} stored",
        f"{' *'[serving == BASE]}   0  base model",
    ]
    for version in store.versions(scope):
        report = version.report
        scores = ", ".join(
            f"{name} {100 * report['before'].get(name, 0):.1f} -> {100 * after:.1f}"
            for name, after in report["after"].items()
        )
        fate = (
            "" if version.number in kept else " (pruned)" if version.promoted else " (not promoted)"
        )
        lines.append(
            f"{' *'[version.number == serving]}{version.number:4}  "
            f"{time.strftime('%Y-%m-%d %H:%M', time.localtime(version.created))}  "
            f"{counted(len(report['learned']), 'document')}, {report['learned_words']:,} words; "
            f"{scores}{fate}"
        )
    return "\n".join(lines + [f"Last attempt: {status}"] * bool(status))
