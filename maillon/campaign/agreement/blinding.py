"""Documents that get no help from the model, to show how far its help sways the annotators."""

from __future__ import annotations

from itertools import combinations
from pathlib import Path
from typing import Any

from glozz_io import Document
from glozz_io.privacy.blind import is_blind
from maillon.campaign.agreement.figures import PairComparison, compare, pooled
from maillon.campaign.agreement.versions import AnnotatorVersion, Documents
from model.annotator import Annotator
from model.inference.settings import Settings


def model_bias(documents: Documents, folder: Path | None) -> dict[str, Any]:
    """Agreement between people and with the model, for blind documents and for assisted ones."""
    groups: dict[str, list[list[AnnotatorVersion]]] = {"blind": [], "assisted": []}
    for works in (list(works.values()) for works in documents.values() if works):
        are_blind = all(is_blind(work.document) for work in works)
        groups["blind" if are_blind else "assisted"].append(works)
    if not groups["blind"]:
        return {}
    versions = (work.document for works in documents.values() for work in works.values())
    model, result = Annotator(Settings(folder)).model_for(*versions), {}
    for name, group in groups.items():
        people = [compare(*pair) for works in group for pair in combinations(works, 2)]
        predictions = (
            AnnotatorVersion(model.annotate(_bare(works[0].document))) for works in group
        )
        machine = [
            compare(w, o) for works, o in zip(group, predictions, strict=True) for w in works
        ]
        figures = {"between_people": _figures(people), "with_model": _figures(machine)}
        result[name] = {"documents": len(group), **figures}
    return result


def _bare(document: Document) -> Document:
    return Document(document.id, document.text, document.utterances, document.tokens)


def _figures(comparisons: list[PairComparison | None]) -> dict[str, float | None]:
    return pooled(known) if (known := list(filter(None, comparisons))) else {}
