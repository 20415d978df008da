"""The sentences and tokens that INCEpTION needs before it can show a text."""

from __future__ import annotations

from glozz_io.document import Document
from glozz_io.formats.inception import layers
from glozz_io.formats.inception.cas.cas_xmi import CasWriter
from glozz_io.text.segmentation import segmented
from glozz_io.text.tokeniser import tokenise


def write_text(cas: CasWriter, document: Document) -> None:
    text = document.text
    bare = document
    if not (document.tokens and document.utterances):
        bare = segmented(document.id, text, document.utterances)
    tokens, previous = list(document.tokens or bare.tokens), 0
    for utterance in bare.utterances:
        # INCEpTION shows only sentences, so a "Name:" prefix belongs to its utterance's.
        before = tokenise(text, previous, utterance.start)
        start, previous = before[0][0] if before else utterance.start, utterance.end
        tokens += before
        if start < utterance.end:
            cas.add(layers.SENTENCE, (start, utterance.end))
    previous = 0
    for token in sorted(set(tokens)):
        if token[0] >= previous:
            cas.add(layers.TOKEN, token)
            previous = token[1]
