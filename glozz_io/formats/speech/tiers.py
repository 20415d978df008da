"""From the tiers of ELAN or Praat to one run of cues, each with its speaker."""

from __future__ import annotations

import re
from dataclasses import replace

from glozz_io.disk.source import Source
from glozz_io.formats.speech.cues import Cue, as_sentences
from glozz_io.formats.speech.tier import Tier
from glozz_io.formats.speech.tier_choice import find_speech, names, says_speech
from glozz_io.messages import N_

_WORD_PAUSE = 0.5
_SPEAKERS = re.compile(r"spk|speakers?|loc|locuteurs?", re.IGNORECASE)
_SILENCE = re.compile(r"[\s_#+*]*|<?sil>?|sp|dummy|<p:?>")


def speech_of(tiers: list[Tier], source: Source) -> tuple[list[Cue], list[str]]:
    """The cues in order of time, and the names of their tiers."""
    tiers = [replace(t, cues=[c for c in t.cues if not _SILENCE.fullmatch(c.text)]) for t in tiers]
    tiers = [tier for tier in tiers if tier.cues]
    speakers = next((tier for tier in tiers if _names_speakers(tier)), None)
    chosen = _asked(tiers, source) or find_speech([t for t in tiers if t is not speakers], source)
    if not source.options.tiers:
        others = ", ".join(tier.name for tier in tiers if tier not in chosen and tier != speakers)
        left = N_(", and not from {others}", others=others) if others else ""
        source.note(
            N_("took the speech from {names}{left}. --tier chooses", names=names(chosen), left=left)
        )
    source.options.limits.check_words(source.name, " ".join(c.text for t in chosen for c in t.cues))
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
    return tier_name.partition("@")[2] or tier_name.removeprefix("*")


def _asked(tiers: list[Tier], source: Source) -> list[Tier]:
    chosen = [tier for tier in tiers if tier.name in source.options.tiers]
    if missing := sorted(set(source.options.tiers) - {tier.name for tier in chosen}):
        message = N_("has no text on a tier called {missing}", missing=", ".join(missing))
        if not chosen:
            raise source.error(
                None,
                N_(
                    "{message}. Give --tier one of these: {names}.",
                    message=message,
                    names=names(tiers),
                ),
            )
        source.warn(None, message)
    return chosen


def _speaker_at(cue: Cue, speakers: Tier | None) -> str | None:
    found = speakers.cue_at(cue) if speakers else None
    return found.text.strip() if found else None


def _names_speakers(tier: Tier) -> bool:
    return bool(_SPEAKERS.fullmatch(tier.name)) and tier.words_per_cue <= 2


def _is_kind(tier: Tier) -> bool:
    """Whether its name says what it holds, rather than who speaks."""
    is_one_word = tier.name.isalpha() and says_speech(tier.name)
    return is_one_word or tier.name.lower() in ("default", "words", "mots")
