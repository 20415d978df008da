"""Telling the tiers that hold speech from those of phones, glosses, gestures and comments."""

from __future__ import annotations

import re
from bisect import bisect_left
from dataclasses import dataclass, replace
from itertools import combinations

from glozz_io.disk.source import Source
from glozz_io.formats.speech.cues import Cue, as_sentences

_WORD_PAUSE = 0.5
_NAMED = r"(?<![^\W\d_])(?:{})(?![^\W\d_])"
_NOT_SPEECH = re.compile(
    _NAMED.format(
        r"phon\w*|pho|syl\w*|pos|lemm\w*|mor|morph\w*|gra|glos\w*|ge|mb|ft|trad\w*|transl\w*|eng?"
        r"|com|comment\w*|notes?|remarq\w*|gest\w*|gaze|regards?|act|actions?|sit|ref|ipa|sampa"
        r"|tones?|proso\w*|bruits?|noises?|events?"
    ),
    re.IGNORECASE,
)
_SPEECH = re.compile(_NAMED.format(r"ortho\w*|tx|texte?|transcri\w*|speech|parole"), re.IGNORECASE)
_SPEAKERS = re.compile(r"spk|speakers?|loc|locuteurs?", re.IGNORECASE)
_SILENCE = re.compile(r"[\s_#+*]*|<?sil>?|sp|dummy|<p:?>")
_HAS_WORD = re.compile(r"(?<![\w.])[^\W\d_]{2,}(?![\w]|\.\d)")


@dataclass(eq=False)
class Tier:
    """A named row of cues. ELAN's can depend on another, or take their values from a list."""

    name: str
    cues: list[Cue]
    participant: str | None = None
    parent: str | None = None
    is_coded: bool = False

    @property
    def words_per_cue(self) -> float:
        return sum(len(cue.text.split()) for cue in self.cues) / len(self.cues)


def speech_of(tiers: list[Tier], source: Source) -> tuple[list[Cue], list[str]]:
    """The cues in order of time, and the names of their tiers."""
    tiers = [replace(t, cues=[c for c in t.cues if not _SILENCE.fullmatch(c.text)]) for t in tiers]
    tiers = [tier for tier in tiers if tier.cues]
    speakers = next((tier for tier in tiers if _names_speakers(tier)), None)
    chosen = _asked(tiers, source) or _found([t for t in tiers if t is not speakers], source)
    if not source.options.tiers:
        others = ", ".join(tier.name for tier in tiers if tier not in chosen and tier != speakers)
        left = f", and not from {others}" if others else ""
        source.note(f"took the speech from {_names(chosen)}{left}. --tier chooses")
    cues = []
    for tier in chosen:
        is_somebody = len(chosen) > 1 or tier.participant or not _is_kind(tier)
        name = speaker_code(tier.name) if is_somebody else None
        own = [replace(cue, speaker=_speaker_at(cue, speakers) or name) for cue in tier.cues]
        is_word_by_word = tier.words_per_cue == 1 and len(chosen) == 1
        cues += as_sentences(own, _WORD_PAUSE) if is_word_by_word else own
    return sorted(cues, key=lambda cue: cue.start or 0), [tier.name for tier in chosen]


def speaker_code(tier_name: str) -> str:
    """A tier's participant is often a real name. By ELAN's convention, tx@LOC1 is LOC1's."""
    return tier_name.partition("@")[2] or tier_name


def _asked(tiers: list[Tier], source: Source) -> list[Tier]:
    chosen = [tier for tier in tiers if tier.name in source.options.tiers]
    if missing := sorted(set(source.options.tiers) - {tier.name for tier in chosen}):
        message = f"has no text on a tier called {', '.join(missing)}"
        if not chosen:
            raise source.error(None, f"{message}. Give --tier one of these: {_names(tiers)}.")
        source.warn(None, message)
    return chosen


def _found(tiers: list[Tier], source: Source) -> list[Tier]:
    likely = [tier for tier in tiers if _may_be_speech(tier)]
    likely = [t for t in likely if not any(_displaces(other, t) for other in likely)]
    if not likely:
        raise source.error(None, f"no tier looks like speech. Give --tier one of: {_names(tiers)}.")
    for one, other in combinations(likely, 2):
        if one.participant and one.participant == other.participant and _shadows(one, other):
            raise source.error(
                None,
                f"both {one.name} and {other.name} could hold what {one.participant} says. "
                f"Give --tier for each tier of speech, among: {_names(tiers)}.",
            )
    return likely


def _may_be_speech(tier: Tier) -> bool:
    wordy = sum(bool(_HAS_WORD.search(cue.text)) for cue in tier.cues)
    kind = re.sub(_NAMED.format(re.escape(tier.participant or "@")), "", tier.name)
    if tier.is_coded or _NOT_SPEECH.search(kind):
        return False
    return 3 * wordy > len(tier.cues) or bool(_SPEECH.search(kind))


def _displaces(better: Tier, tier: Tier) -> bool:
    """Whether `tier` only says something about `better`, or says the same word by word."""
    if better is tier or (tier.participant and better.participant != tier.participant):
        return False
    if tier.parent == better.name:
        return True
    is_same_voice = better.participant == tier.participant or not _SPEECH.search(tier.name)
    if better.parent == tier.name or not is_same_voice or not _shadows(tier, better):
        return False
    is_finer = tier.words_per_cue < 1.2 < better.words_per_cue and len(tier.cues) > len(better.cues)
    return is_finer or (bool(_SPEECH.search(better.name)) and not _SPEECH.search(tier.name))


def _shadows(tier: Tier, other: Tier) -> bool:
    """Two speakers overlap now and then. Two accounts of one speech do so all along."""
    return sum(_cue_at(cue, other) is not None for cue in tier.cues) > 0.8 * len(tier.cues)


def _cue_at(cue: Cue, tier: Tier) -> Cue | None:
    middle = ((cue.start or 0) + (cue.end or 0)) / 2
    rank = bisect_left(tier.cues, middle, key=lambda other: other.end or 0)
    return next((c for c in tier.cues[rank : rank + 1] if (c.start or 0) <= middle), None)


def _speaker_at(cue: Cue, speakers: Tier | None) -> str | None:
    found = _cue_at(cue, speakers) if speakers else None
    return found.text.strip() if found else None


def _names_speakers(tier: Tier) -> bool:
    return bool(_SPEAKERS.fullmatch(tier.name)) and tier.words_per_cue <= 2


def _is_kind(tier: Tier) -> bool:
    """Whether its name says what it holds, rather than who speaks."""
    return bool(_SPEECH.fullmatch(tier.name)) or tier.name.lower() in ("default", "words", "mots")


def _names(tiers: list[Tier]) -> str:
    return ", ".join(tier.name for tier in tiers) or "none"
