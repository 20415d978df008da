"""Moving a document's annotations onto another one that has much the same words."""

from __future__ import annotations

from dataclasses import replace

from glozz_io.document import Document
from glozz_io.editing.draft import Draft
from glozz_io.text.alignment import Alignment


def carried_onto(
    origin: Document, target: Document, alignment: Alignment | None = None
) -> Document:
    """The origin in the target's text, less the mentions that have no place there."""
    carried = origin
    if origin.text != target.text:
        carried = _realigned(origin, alignment or Alignment(origin, target))
    return replace(
        carried,
        id=target.id,
        utterances=target.utterances,
        tokens=target.tokens,
        source=target.source,
        seal=target.seal,
        scheme=origin.scheme or target.scheme,
        cast=carried.cast or target.cast,
    )


def _realigned(origin: Document, alignment: Alignment) -> Document:
    draft = Draft(replace(origin, utterances=[], tokens=[]))
    places = {}
    for mention in origin.mentions:
        places[mention.id] = list(filter(None, map(alignment.carry, mention.spans)))
        if len(places[mention.id]) < len(mention.spans):
            draft.remove(mention.id)
    draft.replace_text(alignment.change)
    for mention in list(draft.mentions.values()):
        if mention.start < places[mention.id][0][0]:  # the target leaves out the "de" of "du"
            spans = [(places[mention.id][0][0], mention.spans[0][1]), *mention.spans[1:]]
            draft.put(replace(mention, spans=spans, head=None))
    stated = origin.annotated.ranges
    ranges = stated and list(filter(None, map(alignment.carry_stretch, stated)))
    return replace(draft.finish().document, annotated=replace(origin.annotated, ranges=ranges))
