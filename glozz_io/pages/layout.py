"""A text as `static/drawing.js` takes it. Browsers count UTF-16 units, so its offsets do too."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from glozz_io.cast.names import ADDRESSES
from glozz_io.cast.wordings import WORDING_RULES
from glozz_io.chains.relations import POSSESSIVES, PRONOUNS
from glozz_io.document import Document
from glozz_io.pages.colours import DISTINCT, KEPT_FOR_CHARACTERS, PALETTE, distance
from glozz_io.scheme.declaration import shipped_scheme
from glozz_io.text.offsets import Utf16
from glozz_io.text.passages import Line, passages_of


def layout_of(document: Document) -> dict[str, Any]:
    units = Utf16(document.text)
    passages = [[_line(line, units) for line in lines] for lines in passages_of(document)]
    return {
        "text": document.text,
        "passages": [
            {"start": lines[0]["start"], "end": lines[-1]["end"], "lines": lines}
            for lines in passages
        ],
    }


def _line(line: Line, units: Utf16) -> dict[str, Any]:
    turn = line.utterance
    return {
        "start": units.to_units(line.start),
        "end": units.to_units(line.end),
        "speaker": turn.speaker,
        "times": None if turn.start_time is None else [turn.start_time, turn.end_time],
    }


def editor_constants() -> dict[str, Any]:
    """What the editor needs to know, whatever the text."""
    return {
        "pronouns": sorted(PRONOUNS),
        "possessives": sorted(POSSESSIVES),
        "wordings": WORDING_RULES | {"titles": ADDRESSES},
        "palette": PALETTE,
        "distances": [[round(distance(one, other), 1) for other in PALETTE] for one in PALETTE],
        "kept_for_characters": KEPT_FOR_CHARACTERS,
        "distinct": DISTINCT,
        "relations": asdict(shipped_scheme().relations),
    }
