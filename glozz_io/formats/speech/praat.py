"""Reading Praat's TextGrid, long or short."""

from __future__ import annotations

import re

from glozz_io.disk.source import Source
from glozz_io.document import Document
from glozz_io.formats.speech.cues import Cue, document_of
from glozz_io.formats.speech.tiers import Tier, speech_of

_REMEDY = "Open it in Praat, and save it again as a text file."


def read(source: Source) -> list[Document]:
    from praatio.utilities.errors import PraatioException
    from praatio.utilities.textgrid_io import parseTextgridStr

    if "ooTextFile" not in source.head:
        raise source.error(1, f"does not begin as a TextGrid in text does. {_REMEDY}")
    text = "\n".join([*source.lines(), ""])
    try:
        found = parseTextgridStr(text, includeEmptyIntervals=True)["tiers"]
        tiers = [
            Tier(tier["name"], [Cue(x, None, float(a), float(b)) for a, b, x in tier["entries"]])
            for tier in found
            if tier["class"] == "IntervalTier"
        ]
    except (PraatioException, ValueError, IndexError) as error:
        raise source.error(None, f"is not a whole TextGrid ({error}). {_REMEDY}") from error
    stated = sum(map(int, re.findall(r"intervals: size = ([0-9]{1,9})", text)))
    if (count := sum(len(tier.cues) for tier in tiers)) < stated:
        raise source.error(None, f"has {count} of its {stated} intervals. Copy it again whole.")
    return [document_of(speech_of(tiers, source)[0], source)]
