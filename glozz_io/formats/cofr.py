"""The JSON lines of coFR and of e2e-coref: sentences of words, and clusters over them."""

from __future__ import annotations

from itertools import groupby

import msgspec

from glozz_io.disk.source import Source
from glozz_io.document import Document, Mention, Span, unannotated
from glozz_io.formats.building import AnnotationBuilder, TextBuilder
from glozz_io.formats.maillon_json.json_files import json_values
from glozz_io.formats.omissions import (
    Aspect,
    WrittenFiles,
    losses_of,
    moved_boundaries,
    unsaid_lines,
)
from glozz_io.messages import N_
from glozz_io.text.cut_words import without_line_break
from glozz_io.text.segmentation import WordIndex, words_by_utterance

_NOBODY = "_", "-", ""


class _Line(msgspec.Struct, omit_defaults=True):
    """A cluster's spans are word numbers over the whole document, both ends included."""

    sentences: list[list[str]]
    doc_key: str | int = ""
    speakers: list[list[str]] | None = None
    clusters: list[list[Span]] | None = None
    predicted_clusters: list[list[Span]] | None = None


def read(source: Source) -> list[Document]:
    documents = []
    for number, values in enumerate(json_values(source), 1):
        try:
            line = msgspec.convert(values, _Line)
        except msgspec.ValidationError as error:
            raise source.error(
                number, N_("is not as coFR writes it ({error}). Correct it.", error=error)
            ) from error
        documents.append(_document(line, number, source))
    return documents


def write(document: Document) -> WrittenFiles:
    said, losses = words_by_utterance(document), losses_of(document, {Aspect.SPEAKERS})
    index = WordIndex([word for _, words in said for word in words])
    losses.update(unsaid_lines(document))
    clusters = []
    for entity in document.entities:
        continuous = [mention for mention in entity.mentions if len(mention.spans) == 1]
        losses.update(moved_boundaries(continuous, index))
        touched = (index.touched(mention.spans[0]) for mention in continuous)
        clusters.append([(words[0], words[-1]) for words in touched if words])
    line = _Line(
        [[without_line_break(document.text[a:b]) for a, b in words] for _, words in said],
        document.id,
        [[turn.speaker or _NOBODY[0]] * len(words) for turn, words in said],
        list(filter(None, clusters)),
    )
    return WrittenFiles({".jsonlines": msgspec.json.encode(line) + b"\n"}, losses)


def _document(line: _Line, number: int, source: Source) -> Document:
    lengths = list(map(len, line.sentences))
    source.options.limits.check_count(source.name, sum(lengths))
    speakers = line.speakers or [[""] * length for length in lengths]
    if list(map(len, speakers)) != lengths or not all(w.strip() for s in line.sentences for w in s):
        raise source.error(
            number, N_("has an empty word, or not one speaker for each word. Correct it.")
        )
    text = TextBuilder()
    for words, names in zip(line.sentences, speakers, strict=True):
        for name, run in groupby(zip(words, names, strict=True), key=lambda pair: pair[1]):
            for word, _ in run:
                text.add_spaced_by_form(word.strip())
            text.end_utterance(None if name in _NOBODY else name)
    builder = AnnotationBuilder(text.document(str(line.doc_key) or source.stem), source)
    if line.clusters and line.predicted_clusters:
        source.leave_out(
            number, N_("its predicted_clusters are left out, and its clusters are read")
        )
    for rank, cluster in enumerate(line.clusters or line.predicted_clusters or ()):
        members = []
        for first, last in cluster:
            if not 0 <= first <= last < len(text.tokens):
                message = N_(
                    "[{first}, {last}] is no span of its {count} words. Correct it.",
                    first=first,
                    last=last,
                    count=len(text.tokens),
                )
                raise source.error(number, message)
            span = text.tokens[first][0], text.tokens[last][1]
            builder.add_mention(mention := Mention(f"m{len(builder.mentions) + 1}", [span]), number)
            members.append(mention.id)
        builder.add_chain(members, str(rank), number)
    if not builder.finish().mentions:
        builder.document.annotated = unannotated()
    return builder.document
