"""Entities for spans that are too unlikely to be suggested.

In INCEpTION the model hears of a mention seconds after it was drawn. So Maillon's editor is told
beforehand what the model would say of the spans that the person may be about to draw.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from model.assisting.assisted_text import AssistedText
from model.inference.prediction import Extent, GivenMention
from recommender.inception.explanations import Spare

_LEAST_LIKELY = 0.002
_REACH = 1500
"""In characters from the end of the work: twenty seconds' worth, at the briskest pace."""
_MOST_ENTITIES = 5


def spares(
    text: AssistedText, shown: Sequence[GivenMention], extent: Extent, start: int
) -> list[Spare]:
    """`shown` has the person's mentions and the suggestions, each under its label."""
    end, is_open = start + _REACH, extent.admits or (lambda _: True)
    near = replace(extent, horizon=end, admits=lambda s: start <= s[0] < end and is_open(s))
    prediction = text.predict(
        [mention for mention in shown if mention.spans[0][0] < end],
        near,
        worked=[(start, len(text.document.text))],  # so that none is another's antecedent
        floor=text.scored_text.calibration.log_odds(_LEAST_LIKELY),
        adopts=False,
    )
    return [
        Spare(
            mention.span,
            [
                (entity if isinstance(entity, str) else None, round(probability, 3))
                for entity, probability, _ in mention.choices[:_MOST_ENTITIES]
            ],
        )
        for mention in prediction.mentions
        if mention.given is None
    ]
