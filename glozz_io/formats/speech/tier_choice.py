"""Telling the tiers that hold speech from those of phones, glosses, gestures and comments.

Parents, participants, types and times decide. A name counts only if it is a whole word that says
what a tier holds, and then only between tiers that the structure leaves level.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from itertools import combinations

from glozz_io.disk.source import Source
from glozz_io.formats.speech.tier import Tier
from glozz_io.messages import N_

MOST_TIERS = 500
_SPEECH = frozenset(
    "ortho orthography orthographe orthographic tx text texte transcription transcript speech "
    "parole utterance utterances".split()
)
_NOTES = frozenset(
    "comment comments commentaire commentaires note notes remarque remarques geste gestes gesture "
    "gestures gaze regard regards action actions bruit bruits noise noises event events événement "
    "événements traduction translation glose gloses gloss situation prosodie prosody".split()
)
_ANALYSES = frozenset(
    "phon phone phones phono phonème phonèmes phoneme phonemes phonetic phonétique pho syl syll "
    "syllabe syllabes syllable syllables pos lemme lemma mor morph gra ge mb ft trad en eng com "
    "act sit ref ipa sampa tone tones".split()
)
"""Some could be a speaker's code, so they count only for a tier that doubles another."""


def says_speech(label: str) -> bool:
    return not _SPEECH.isdisjoint(_words(label))


def find_speech(tiers: list[Tier], source: Source) -> list[Tier]:
    """Raises where the file can be read in two ways."""
    with_text = {tier.name: tier for tier in tiers}
    likely = [tier for tier in tiers if _may_be_speech(tier, with_text.get(tier.parent or ""))]
    if len(likely) > MOST_TIERS:
        raise source.error(
            None, N_("has {count} tiers. Give --tier for each tier of speech.", count=len(likely))
        )
    likely = _of_the_usual_type(likely)
    likely = [tier for tier in likely if not any(_displaces(other, tier) for other in likely)]
    if not likely:
        raise source.error(
            None, N_("no tier looks like speech. Give --tier one of: {names}.", names=names(tiers))
        )
    for one, other in combinations(likely, 2):
        if _are_rivals(one, other):
            speech = (
                N_("what {name} says", name=one.participant)
                if one.participant
                else N_("the speech")
            )
            raise source.error(
                None,
                N_(
                    "both {name} and {other_name} could hold {speech}. Give --tier for each tier "
                    "of speech, among: {names}.",
                    name=one.name,
                    other_name=other.name,
                    speech=speech,
                    names=names(tiers),
                ),
            )
    return likely


def names(tiers: list[Tier]) -> str:
    return ", ".join(tier.name for tier in tiers) or "none"


def _may_be_speech(tier: Tier, parent: Tier | None) -> bool:
    """A dependent tier describes its parent, unless that one only marks out the utterances."""
    is_description = tier.name.startswith("%") or bool(parent and not parent.only_numbers)
    is_named_notes = not _NOTES.isdisjoint(_kind(tier)) and not says_speech(tier.type)
    if tier.is_coded or is_description or is_named_notes or tier.only_numbers:
        return False
    is_somebodys = tier.name.startswith("*") or says_speech(f"{tier.name} {tier.type}")
    return tier.is_wordy or is_somebodys or (bool(tier.participant) and tier.has_words)


def _of_the_usual_type(tiers: list[Tier]) -> list[Tier]:
    """That which says that it is speech, or else which more participants have than any other."""
    holders = Counter(
        kind
        for kind, _ in {
            (t.type, t.participant or t.parent) for t in tiers if t.participant or t.parent
        }
    )
    ranks = {tier.type: (says_speech(tier.type), holders[tier.type]) for tier in tiers}
    by_participant: defaultdict[str | None, list[Tier]] = defaultdict(list)
    for tier in tiers:
        by_participant[tier.participant].append(tier)
    return [
        tier
        for tier in tiers
        for rivals in [by_participant[tier.participant] if tier.participant else tiers]
        if ranks[tier.type] == max(ranks[rival.type] for rival in rivals)
    ]


def _displaces(better: Tier, tier: Tier) -> bool:
    """Whether `tier` says the same as `better` in smaller pieces, or says something about it."""
    if better is tier or (tier.participant and better.participant != tier.participant):
        return False
    is_named_less = says_speech(better.name) and not says_speech(tier.name)
    is_an_analysis = _ANALYSES & _kind(tier) and not _ANALYSES & _kind(better)
    if tier.participant and (
        is_named_less or is_an_analysis or (better.is_wordy and not tier.is_wordy)
    ):
        return True
    if is_named_less or is_an_analysis:
        return tier.doubles(better) or (bool(is_an_analysis) and is_named_less)
    return tier.divides(better) and not says_speech(tier.name)


def _are_rivals(one: Tier, other: Tier) -> bool:
    if one.participant != other.participant:
        return False
    if one.type != other.type or (one.parent and one.parent == other.parent):
        return True
    if one.participant:
        return one.lies_within(other) or other.lies_within(one)
    # In ELAN, one type makes them two speakers. Praat has only their times to go by.
    is_in_step = one.doubles(other) and other.doubles(one)
    return not one.type and is_in_step and len(one.cues) == len(other.cues) > 2


def _kind(tier: Tier) -> set[str]:
    """The words of its name and type, without whose it is."""
    return _words(f"{tier.name.partition('@')[0]} {tier.type}") - _words(tier.participant or "")


def _words(label: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", label.lower()))
