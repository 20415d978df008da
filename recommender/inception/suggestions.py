"""A suggestion as INCEpTION shows it."""

from __future__ import annotations

from dataclasses import dataclass

from glozz_io.document import Span
from model.memory import Reason


@dataclass(frozen=True)
class Suggestion:
    """A label for a span or an arc, as the annotator will see it."""

    span: Span
    label: str
    score: float
    explanation: str
    antecedent: Span | None = None
    """For an arc, its other end."""
    is_marked: bool = False
    """Whether the annotator drew this span."""
    reason: Reason | None = None
    """The correction that made it differ from the model's own."""
