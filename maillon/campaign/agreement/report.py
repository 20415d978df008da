"""All that `maillon agree` finds, for the terminal, a file, or a review's page."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from glozz_io.document import span_order
from glozz_io.pages.rendering import render
from maillon.campaign.agreement.acceptance import accepted_shares
from maillon.campaign.agreement.blinding import model_bias
from maillon.campaign.agreement.disagreements import Located
from maillon.campaign.agreement.figures import agreement, comparisons_of
from maillon.campaign.agreement.tables import headline_of, sections_of, warnings_of
from maillon.campaign.agreement.versions import compared_versions, models_compared
from maillon.campaign.team import Team


@dataclass
class Agreement:
    """The figures, and the disagreements that they count."""

    figures: dict[str, Any]
    """What `agree --json` prints."""
    disagreements: list[Located]
    """In the order of the texts."""

    @classmethod
    def of(cls, team: Team, model: Path | None) -> Agreement:
        models = models_compared(team)
        versions = compared_versions(team, models)
        comparisons = comparisons_of(team, versions)
        figures = agreement(team, versions, comparisons) | {
            "models": models,
            "model_bias": model_bias(versions, model),
            "accepted": {} if models else accepted_shares(versions, comparisons, model),
        }
        disagreements = []
        for name, by_pair in comparisons.items():
            located = (
                Located(versions[name][pair[0]].document, pair, disagreement)
                for pair, comparison in by_pair.items()
                for disagreement in comparison.disagreements
            )
            disagreements += sorted(located, key=lambda own: span_order(own.disagreement.span))
        return cls(figures, disagreements)

    def page(self) -> bytes:
        return render(
            "agreement.html",
            title="Agreement",
            summary=headline_of(self.figures),
            warnings=warnings_of(self.figures),
            sections=sections_of(self.figures),
            disagreements=self.disagreements,
        ).encode()
