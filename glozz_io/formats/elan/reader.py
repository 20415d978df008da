"""Reading an .eaf file's speech, and the mentions that Maillon has written beside it."""

from __future__ import annotations

import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from glozz_io.disk.safe_xml import Element, serialise
from glozz_io.disk.source import Source
from glozz_io.document import Coverage, Document, Mention
from glozz_io.formats.building import AnnotationBuilder
from glozz_io.formats.elan.mention_tiers import ENTITIES, EXPLETIVE, FEATURES, MENTIONS, Clock
from glozz_io.formats.speech.cues import Cue, document_of
from glozz_io.formats.speech.tiers import Tier, speaker_code, speech_of
from glozz_io.scheme.seal import checksums, without_echoes

SCHEMA = "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation"
SCHEMA_ADDRESS = "http://www.mpi.nl/tools/elan/EAFv3.0.xsd"
_TYPE = "LINGUISTIC_TYPE_REF"
_OUR_TYPES = (MENTIONS, ENTITIES, FEATURES)
Times = dict[str, tuple[int, int]]
"""In milliseconds, by annotation."""


def read(source: Source) -> list[Document]:
    from pympi.Elan import Eaf

    root = source.xml()
    if root.tag != "ANNOTATION_DOCUMENT":
        raise source.error(root.sourceline, "has no <ANNOTATION_DOCUMENT>. Is this ELAN's file?")
    root.set(SCHEMA, root.get(SCHEMA, SCHEMA_ADDRESS))
    with tempfile.TemporaryDirectory() as folder:  # the library reads from a path only
        (path := Path(folder, "checked.eaf")).write_bytes(serialise(root, pretty=False))
        try:
            eaf = Eaf(path, suppress_version_warning=True)
            times = _times(eaf)
        except (KeyError, ValueError, IndexError) as error:
            message = f"lacks a part that ELAN needs ({error}). Open it in ELAN, and save it again."
            raise source.error(None, message) from error
    kinds = {name: tier[2].get(_TYPE) for name, tier in eaf.tiers.items()}
    theirs = (name for name in kinds if kinds[name] not in _OUR_TYPES)
    cues, names = speech_of([_tier(eaf, name, times) for name in theirs], source)
    document = document_of(cues, source)
    if MENTIONS in kinds.values():
        document = _with_mentions(eaf, times, AnnotationBuilder(document, source))
        remove_mention_tiers(root)
    document.source["eaf"] = {"xml": serialise(root, pretty=False).decode(), "tiers": names}
    return [document]


def remove_mention_tiers(root: Element) -> None:
    ours = [tier for tier in root.findall("TIER") if tier.get(_TYPE) in _OUR_TYPES]
    for tier in ours:
        root.remove(tier)
    used = set(root.xpath("//@TIME_SLOT_REF1 | //@TIME_SLOT_REF2"))
    for order in root.iterfind("TIME_ORDER") if ours else ():
        order[:] = [slot for slot in order if slot.get("TIME_SLOT_ID") in used]


def clock_of(document: Document) -> Clock:
    times = [(u.start_time or 0, u.end_time or 0) for u in document.utterances]
    return Clock(document, [(round(1000 * start), round(1000 * end)) for start, end in times])


def _times(eaf: Any) -> Times:
    """A slot without a value has that of the one before. A dependent has its parent's times."""
    slots, latest = {}, 0
    for name, value in eaf.timeslots.items():
        slots[name] = latest = latest if value is None else value
    times: Times = {}
    parents: dict[str, str] = {}
    for aligned, dependent, *_ in eaf.tiers.values():
        times |= {name: (slots[row[0]], slots[row[1]]) for name, row in aligned.items()}
        parents |= {name: row[0] for name, row in dependent.items()}
    for _ in eaf.tiers:
        times |= {name: times[parent] for name, parent in parents.items() if parent in times}
    if orphans := parents.keys() - times.keys():
        raise KeyError(parents[min(orphans)])
    return times


def _tier(eaf: Any, name: str, times: Times) -> Tier:
    aligned, dependent, attributes, _ = eaf.tiers[name]
    values = {k: row[2] for k, row in aligned.items()} | {k: row[1] for k, row in dependent.items()}
    cues = [Cue(x or "", None, times[k][0] / 1000, times[k][1] / 1000) for k, x in values.items()]
    kind = eaf.linguistic_types.get(attributes.get(_TYPE), {})
    return Tier(
        name,
        sorted(cues, key=lambda cue: cue.start or 0),
        attributes.get("PARTICIPANT") or None,
        attributes.get("PARENT_REF"),
        is_coded=bool(kind.get("CONTROLLED_VOCABULARY_REF")),
    )


def _speakers_of(participant: str | None, eaf: Any) -> set[str]:
    """A tier of mentions may name a speaker, or the participant of that speaker's tier."""
    if not participant:
        return set()
    own = (name for name, tier in eaf.tiers.items() if tier[2].get("PARTICIPANT") == participant)
    return {participant, *map(speaker_code, own)}


def _with_mentions(eaf: Any, times: Times, builder: AnnotationBuilder) -> Document:
    said_of: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for _, dependent, attributes, _ in eaf.tiers.values():
        said_of[attributes.get(_TYPE)] |= {row[0]: row[1] or "" for row in dependent.values()}
    clock, chains = clock_of(builder.document), defaultdict(list)
    unsaid: set[int] = set()
    for aligned, _, attributes, _ in eaf.tiers.values():
        speakers = _speakers_of(attributes.get("PARTICIPANT"), eaf)
        for name, (_, _, words, _) in aligned.items() if attributes.get(_TYPE) == MENTIONS else ():
            time = times[name][0]
            if not words or not (spans := clock.find(words, time, speakers)):
                message = f'nobody says the mention "{words}" at {time / 1000} s; left out'
                builder.source.leave_out(None, message)
                unsaid |= checksums(words or "", with_codes=False)
                continue
            entries = [entry.partition("=") for entry in said_of[FEATURES].get(name, "").split()]
            features = {unquote(key): unquote(value) for key, _, value in entries}
            kind, referring = features.pop("type", None), features.pop(EXPLETIVE, None) is None
            mention = Mention(f"m{len(builder.mentions) + 1}", spans, kind, referring, features)
            if referring and (entity := said_of[ENTITIES].get(name, "").strip()):
                mention.entity = entity
                chains[entity].append(mention.id)
            mention.chain_unknown = referring and not mention.entity
            builder.add_mention(mention, None)
    for entity, members in chains.items():
        builder.add_chain(members, entity, None)
    builder.finish().annotated = Coverage()
    return without_echoes(builder.document, unsaid)
