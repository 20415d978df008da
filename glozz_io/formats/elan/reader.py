"""Reading an .eaf file's speech, and the mentions that Maillon has written beside it."""

from __future__ import annotations

from collections import defaultdict
from urllib.parse import unquote

from glozz_io.disk.safe_xml import Element, serialise
from glozz_io.disk.source import Source
from glozz_io.document import Coverage, Document, Mention, Span
from glozz_io.formats import stored_names
from glozz_io.formats.building import AnnotationBuilder
from glozz_io.formats.elan import places
from glozz_io.formats.elan.annotations import TYPE, Annotations
from glozz_io.formats.elan.mention_tiers import ENTITIES, FEATURES, MENTIONS, Clock
from glozz_io.formats.speech.cues import Cue, document_of
from glozz_io.formats.speech.tier import Tier
from glozz_io.formats.speech.tiers import speaker_code, speech_of
from glozz_io.formats.work.record import PREFIX, take_record
from glozz_io.messages import N_
from glozz_io.privacy.seal import checksums, without_values_quoting

SCHEMA = "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation"
SCHEMA_ADDRESS = "http://www.mpi.nl/tools/elan/EAFv3.0.xsd"
_OUR_TYPES = (MENTIONS, ENTITIES, FEATURES)
_PLACES = f"HEADER/PROPERTY[@NAME='{places.PROPERTY}']"


def read(source: Source) -> list[Document]:
    root = source.xml()
    kept = root.xpath(f"HEADER/PROPERTY[starts-with(@NAME, '{PREFIX}')]")
    for entry in kept:
        entry.getparent().remove(entry)
    document, tiers = read_tree(root, source)
    take_record(document, {entry.get("NAME"): entry.text or "" for entry in kept}, source)
    document.source["eaf"] = {"xml": serialise(root, pretty=False).decode(), "tiers": tiers}
    return [document]


def read_tree(root: Element, source: Source) -> tuple[Document, list[str]]:
    """With the names of its tiers of speech. The tiers of mentions are taken out of the tree."""
    if root.tag != "ANNOTATION_DOCUMENT":
        raise source.error(
            root.sourceline, N_("has no <ANNOTATION_DOCUMENT>. Is this ELAN's file?")
        )
    root.set(SCHEMA, root.get(SCHEMA, SCHEMA_ADDRESS))
    annotations, tiers = Annotations(root, source), root.findall("TIER")
    coded = set(root.xpath("LINGUISTIC_TYPE[@CONTROLLED_VOCABULARY_REF]/@LINGUISTIC_TYPE_ID"))
    theirs = [_tier(tier, annotations, coded) for tier in tiers if tier.get(TYPE) not in _OUR_TYPES]
    cues, names = speech_of(theirs, source)
    document = document_of(cues, source)
    if any(tier.get(TYPE) == MENTIONS for tier in tiers):
        document = _with_mentions(root, annotations, AnnotationBuilder(document, source))
    _remove_mention_tiers(root)
    return document, names


def _remove_mention_tiers(root: Element) -> None:
    ours = [tier for tier in root.findall("TIER") if tier.get(TYPE) in _OUR_TYPES]
    for tier in ours:
        tier.clear()  # or lxml searches the whole tier each time it frees one of its annotations
        root.remove(tier)
    for kept in root.findall(_PLACES):
        next(kept.iterancestors()).remove(kept)
    used = set(root.xpath("//@TIME_SLOT_REF1")) | set(root.xpath("//@TIME_SLOT_REF2"))
    for order in root.iterfind("TIME_ORDER") if ours else ():
        order[:] = [slot for slot in order if slot.get("TIME_SLOT_ID") in used]


def clock_of(document: Document) -> Clock:
    times = [(u.start_time or 0, u.end_time or 0) for u in document.utterances]
    return Clock(document, [(round(1000 * start), round(1000 * end)) for start, end in times])


def _tier(tier: Element, annotations: Annotations, coded: set[str]) -> Tier:
    cues = [Cue(a.value, None, a.start / 1000, a.end / 1000) for a in annotations.of(tier)]
    return Tier(
        tier.get("TIER_ID", ""),
        sorted(cues, key=lambda cue: cue.start or 0),
        tier.get("PARTICIPANT") or None,
        tier.get("PARENT_REF"),
        tier.get(TYPE, ""),
        is_coded=tier.get(TYPE) in coded,
    )


def _speakers_of(participant: str | None, tiers: list[Element]) -> set[str]:
    """A tier of mentions may name a speaker, or the participant of that speaker's tier."""
    if not participant:
        return set()
    own = (tier.get("TIER_ID", "") for tier in tiers if tier.get("PARTICIPANT") == participant)
    return {participant, participant.removeprefix("*"), *map(speaker_code, own)}


def _with_mentions(root: Element, annotations: Annotations, builder: AnnotationBuilder) -> Document:
    tiers, source = root.findall("TIER"), builder.source
    said_of: defaultdict[str | None, dict[str | None, str]] = defaultdict(dict)
    for tier in (tier for tier in tiers if tier.get(TYPE) in (ENTITIES, FEATURES)):
        said_of[tier.get(TYPE)] |= {item.parent: item.value for item in annotations.of(tier)}
    finder, known = (
        places.Finder(clock_of(builder.document)),
        places.parsed(root.findtext(_PLACES) or ""),
    )
    chains: defaultdict[str, list[str]] = defaultdict(list)
    unsaid: set[int] = set()
    for tier in (tier for tier in tiers if tier.get(TYPE) == MENTIONS):
        speakers = _speakers_of(tier.get("PARTICIPANT"), tiers)
        for item in annotations.of(tier):
            words, what = (
                item.value,
                N_('the mention "{value}" at {start} s', value=item.value, start=item.start / 1000),
            )
            if not words or not (
                found := finder.find(words, item.start, speakers, known.get(item.id))
            ):
                source.leave_out(None, N_("nobody says {what}; left out", what=what))
                unsaid |= checksums(words, with_codes=False)
                continue
            mention = _mention(
                len(builder.mentions) + 1, found.spans, said_of[FEATURES].get(item.id, "")
            )
            if not found.is_sure:
                mention.doubtful = True
                source.warn(
                    None,
                    N_(
                        "the speech has changed around {what}; check it, as it is doubtful",
                        what=what,
                    ),
                )
            if mention.referring and (entity := said_of[ENTITIES].get(item.id, "").strip()):
                mention.entity = entity
                chains[entity].append(mention.id)
            mention.chain_unknown = mention.referring and not mention.entity
            builder.add_mention(mention, None)
    for entity, members in chains.items():
        builder.add_chain(members, entity, None)
    builder.finish().annotated = Coverage()
    return without_values_quoting(builder.document, unsaid)


def _mention(number: int, spans: list[Span], values: str) -> Mention:
    entries = [entry.partition("=") for entry in values.split()]
    features = {unquote(key): unquote(value) for key, _, value in entries}
    kind = features.pop(stored_names.TYPE, None)
    referring = features.pop(stored_names.EXPLETIVE, None) is None
    return Mention(f"m{number}", spans, kind, referring, features)
