"""Votes in words, as a merged mention keeps them. The editor's `votes.js` reads these sentences."""

from __future__ import annotations

from functools import cache

from glozz_io.text.offsets import Utf16
from maillon.campaign.merging import votes
from maillon.campaign.merging.ballots import Place


class VoteSentences:
    """For the mentions of one text."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._units = Utf16(text)
        self._is_unique = cache(lambda words: text.find(words, text.find(words) + 1) < 0)

    def on(self, host: Place, cast: list[tuple[Place, votes.Vote]]) -> str:
        sentences = []
        for place, vote in cast:
            sentence = self._sentence(place, vote)
            if place != host and not isinstance(vote, votes.LeftOut):
                sentence = f"on {self._quote(place)}, {sentence}"
            sentences.append(sentence)
        return "; ".join(sentences)

    def _sentence(self, place: Place, vote: votes.Vote) -> str:
        match vote:
            case votes.Marked(by, []):
                return f"marked by {', '.join(by)}"
            case votes.Marked(by, not_by):
                return f"marked by {', '.join(by)}; not marked by {', '.join(not_by)}"
            case votes.LeftOut(marked_by):
                return f"left out {self._quote(place)}, marked by {', '.join(marked_by)}"
            case votes.Doubted(by):
                return f"doubted by {', '.join(by)}"
            case votes.Joined(annotator, other):
                return f"{annotator} links it to {self._quote(other)}"
            case votes.Opened(annotator, is_alone, apart_from):
                if is_alone:
                    return f"{annotator} leaves it alone"
                if apart_from:
                    return f"{annotator} keeps it apart from {self._quote(apart_from)}"
                return f"{annotator} opens a chain with it"
            case votes.Valued(feature, values):
                return f"{feature}: {_listed(values)}"
            case votes.Named(names):
                return f"entity name: {_listed(names)}"
            case votes.Linked(kind, target, by):
                return f"{kind} to {self._quote(target)}: only {', '.join(by)}"
            case votes.LinkValued(kind, target, feature, values):
                return f"{kind} to {self._quote(target)}, {feature}: {_listed(values)}"

    def _quote(self, place: Place) -> str:
        """Where the words alone do not tell the mention, with the offset of each of its pieces."""
        pieces = [self._text[start:end] for start, end in place.spans]
        quoted = f"« {' … '.join(pieces)} »"
        if len(pieces) == 1 and self._is_unique(pieces[0]):
            return quoted
        starts = (str(start) for start, _ in self._units.spans_to_units(list(place.spans)))
        return f"{quoted} at {'+'.join(starts)}"


def _listed(values: dict[str, str]) -> str:
    return ", ".join(f"{value or 'nothing'} ({annotator})" for annotator, value in values.items())
