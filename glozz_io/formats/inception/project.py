"""An INCEpTION project as a ZIP: its documents on Maillon's layers, and its settings."""

from __future__ import annotations

import io
import json
import zipfile
from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise

from glozz_io.chains.labels import chain_labels
from glozz_io.comparison.votes_in_words import with_votes_in_words
from glozz_io.document import Document, Span
from glozz_io.formats.inception import layers
from glozz_io.formats.inception.cas.cas_xmi import CasWriter
from glozz_io.formats.inception.example import example_document
from glozz_io.formats.inception.original import pack, shown_links, shown_mentions, shown_values
from glozz_io.formats.inception.project_settings import project_settings
from glozz_io.formats.inception.sentences import write_text
from glozz_io.scheme.declaration import shipped_scheme
from glozz_io.scheme.usage import following, scheme_of
from glozz_io.text.segmentation import WordIndex, utterances_of
from glozz_io.text.tokeniser import hyphens_apart, tokenise
from glozz_io.text.whole_words import tokens_of


def project_zip(
    documents: Iterable[Document], name: str, url: str, selects_editor: bool = True
) -> bytes:
    """`url` is the address of the `/chains` recommender."""
    documents = [_labelled(with_votes_in_words(document)) for document in documents]
    scheme = scheme_of(documents)
    if not any(mention.referring for document in documents for mention in document.mentions):
        documents.append(example_document(scheme.relations.bridging))
    is_declared = any(document.scheme for document in documents)
    if is_declared or scheme.features.keys() != shipped_scheme().features.keys():
        documents = following(documents, scheme)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for document in documents:
            archive.writestr(f"source/{document.id}.xmi", project_xmi(document))
        settings = project_settings(name, url, documents, selects_editor)
        archive.writestr("exportedproject.json", json.dumps(settings, indent=1, ensure_ascii=False))
    return buffer.getvalue()


def project_xmi(document: Document) -> bytes:
    cas = CasWriter(document.text)
    write_text(cas, replace(document, tokens=_anchors(document)))
    _write_speakers(cas, document)
    values, numbers = shown_values(document), {}
    for mention in shown_mentions(document):
        if mention.referring:
            numbers[mention.id] = (
                cas.add(layers.MENTION, mention.spans[0], values[mention.id]),
                mention,
            )
        else:
            cas.add(layers.EXPLETIVE, mention.spans[0])
    for link in shown_links(document):
        (source, _), (target, anchor) = numbers[link.source], numbers[link.target]
        ends = {layers.SOURCE: source, layers.TARGET: target}
        cas.add(layers.BRIDGING, anchor.spans[0], {**ends, "label": link.type})
    cas.add(layers.ORIGINAL, (0, 0), {"data": pack(document)})
    return cas.to_bytes()


def _labelled(document: Document) -> Document:
    """Its original then says what the annotators were shown, however labels are made later."""
    labels = chain_labels(document)
    mentions = [
        mention if mention.chain_unknown else replace(mention, entity=labels.get(mention.id))
        for mention in document.mentions
    ]
    return replace(document, mentions=mentions)


def _anchors(document: Document) -> list[Span]:
    """A drag snaps to these, so they part wherever a mention or a suggestion may begin or end."""
    said = tokens_of(document.text, document.utterances)
    index = WordIndex(said)
    others = (token for token in tokenise(document.text) if not index.touched(token))
    ours = hyphens_apart(document.text, sorted([*said, *others]))
    spans = [*ours, *(span for mention in document.mentions for span in mention.spans)]
    edges = sorted({edge for span in (*spans, *document.tokens) for edge in span})
    words = WordIndex(ours)
    return [piece for piece in pairwise(edges) if words.touched(piece)]


def _write_speakers(cas: CasWriter, document: Document) -> None:
    """INCEpTION breaks no line inside a span, so the name on screen covers the first word only."""
    words = WordIndex(document.tokens)
    named_in_text = {line.start for line in utterances_of(document.text) if line.speaker}
    for utterance in document.utterances:
        span = utterance.start, utterance.end
        if utterance.speaker:
            cas.add(layers.UTTERANCE, span, {"speaker": utterance.speaker})
            if utterance.start not in named_in_text and (touched := words.touched(span)):
                first_word = utterance.start, words.ends[touched[0]]
                cas.add(layers.TURN, first_word, {layers.TURN_SPEAKER: utterance.speaker})
