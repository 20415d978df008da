"""Writing UIMA XMI that fills INCEpTION's built-in chain layer."""

from __future__ import annotations

from glozz_io.disk.safe_xml import FORBIDDEN
from glozz_io.document import Document, Span
from glozz_io.formats.inception import layers
from glozz_io.formats.inception.cas.cas_xmi import CasWriter
from glozz_io.formats.inception.sentences import write_text
from glozz_io.formats.omissions import WORK, Aspect, WrittenFiles, losses_of, names_its_speakers
from glozz_io.formats.work.record import record_of
from glozz_io.formats.work.statuses import statuses
from glozz_io.messages import N_


def write(document: Document) -> WrittenFiles:
    """Only built-in types, so that any INCEpTION project imports the file as it is."""
    kept = {Aspect.TYPES, *WORK}
    if names_its_speakers(document):
        kept.add(Aspect.SPEAKERS)
    losses = losses_of(document, kept)
    if forbidden := len(FORBIDDEN.findall(document.text)):
        losses[N_("control characters")] = forbidden
    cas = CasWriter(document.text)
    write_text(cas, document)
    continuous = {mention.id: mention for mention in document.mentions if len(mention.spans) == 1}
    for chain in document.chains:
        links = [continuous[name] for name in chain if name in continuous]
        first = cas.next_id
        for mention in links:
            following = None if mention is links[-1] else cas.next_id + 1
            cas.add(layers.LINK, mention.spans[0], {"next": following})
        if links:
            cas.add(layers.CHAIN, None, {"first": first})
    # The layer's own feature has a closed tagset, and INCEpTION marks N and PR as errors in it.
    types: dict[Span, str | None] = {}
    for mention in (mention for mention in continuous.values() if mention.referring):
        if types.setdefault(mention.spans[0], mention.type) != mention.type:
            losses[N_("types of mentions that share a span")] += 1
        elif mention.type:
            is_predicted = mention.suggested or "type" in mention.still_predicted()
            key = layers.PREDICTED_TYPE if is_predicted else layers.MENTION_TYPE
            cas.add(layers.NOTE, mention.spans[0], {"key": key, "value": mention.type})
    status_of = statuses(document)
    notes = [(m.spans[0], status_of[m.id]) for m in continuous.values() if m.referring]
    for span, values in [*notes, ((0, 0), record_of(document))]:
        for key, value in values.items():
            cas.add(layers.NOTE, span, {"key": key, "value": value})
    return WrittenFiles({".xmi": cas.to_bytes()}, losses)
