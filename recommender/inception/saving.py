"""Helping Maillon's editor to save. INCEpTION takes many mentions at once only from a recommender.

So the editor notes the mentions that it has to save, a recommender of its own offers exactly those,
and the editor presses that recommender's "Accept best". No model has a say in them.
"""

from __future__ import annotations

from glozz_io.formats.inception import layers
from glozz_io.formats.inception.cas.cas_xmi import CasWriter, Value
from glozz_io.formats.inception.cas.structures import Cas
from glozz_io.formats.inception.progress import Progress
from recommender.inception.protocol import Task

OWED_SCORE = 2.0
"""No likelihood is that high, which is how the editor tells these offers from the model's."""
_EXPLANATION = "You confirmed this in Maillon's editor, which was closed before it had saved it"


def is_for_saving(task: Task) -> bool:
    return task.layer == layers.PROGRESS


def saving_reply(cas: Cas) -> str:
    """The editor itself draws a mention that has no label yet, or that INCEpTION would widen."""
    reply, progress = CasWriter(cas.text), Progress.of(cas)
    owed = progress.owed if progress else {}
    tokens = [token.span for token in cas.select(layers.TOKEN)] if owed else []
    starts, ends = {start for start, _ in tokens}, {end for _, end in tokens}
    for (start, end), label in owed.items():
        if label and start in starts and end in ends:
            values: dict[str, Value] = {
                layers.ENTITY: label,
                f"{layers.ENTITY}_score": OWED_SCORE,
                f"{layers.ENTITY}_score_explanation": _EXPLANATION,
                layers.PREDICTED: True,
            }
            reply.add(layers.MENTION, (start, end), values)
    return reply.to_bytes().decode()
