"""A JSON object with a text: bare, or annotated in doccano, Prodigy or Label Studio."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

import msgspec

from glozz_io.disk.source import Source
from glozz_io.document import Coverage, Document, Mention, Span
from glozz_io.errors import FormatError
from glozz_io.formats import plain_text
from glozz_io.formats.building import AnnotationBuilder
from glozz_io.formats.free_relations import FreeRelations
from glozz_io.messages import N_
from glozz_io.text.offsets import Utf16, misfits, require_same_accents
from glozz_io.text.segmentation import trim

Values = dict[str, Any]
_EDGES = ("start", "end"), ("start_offset", "end_offset"), ("startOffset", "endOffset")
_ENDS = ("from_id", "to_id"), ("head_span", "child_span")
_NOT_ABOUT_THE_TEXT = frozenset("id text tokens answer options config".split())
_ANNOTATIONS = frozenset(
    "spans entities ents relations links clusters coref chains annotations ner_tags tags".split()
)
_SEVERAL_VERSIONS = N_("has several annotators' versions of one text. Export each one's apart.")
_Scalar = str | int | float


@dataclass
class _Labelled:
    name: str
    span: Span
    label: str | None
    words: str | None


@dataclass
class _Found:
    """What the keys of one object hold."""

    spans: dict[str, _Labelled] = field(default_factory=dict)
    links: list[tuple[str, str, str]] = field(default_factory=list)
    metadata: dict[str, str] = field(default_factory=dict)


def text_of(values: Any) -> str | None:
    """None if it has none, or is one of Maillon's own documents."""
    if not isinstance(values, dict) or not values.keys().isdisjoint(
        ["format", "mentions", "chains"]
    ):
        return None
    data = values.get("data")
    places = values.get("text"), data.get("text") if isinstance(data, dict) else data
    return next((text for text in places if isinstance(text, str)), None)


class LabelledTexts:
    """Reads those of one file."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self._annotated: list[Document] = []
        self._versions: defaultdict[tuple[str, str], dict[str, Document]] = defaultdict(dict)
        """By a text's id and words, each annotator's version of it."""
        self._line: int | None = None
        self._relations = FreeRelations(source)

    def document(self, values: Values, text: str, line: int | None) -> Document:
        self._line = line
        document = plain_text.document_of(text, self.source)
        if isinstance(name := values.get("id"), str | int) and name != "":
            document.id = str(name)
        if isinstance(annotator := values.get("_annotator_id") or values.get("_session_id"), str):
            self._versions[document.id, text][annotator] = document
        found = self._found_in(values, text)
        document.metadata = found.metadata
        if found.spans and values.get("answer", "accept") != "accept":
            message = N_("its annotator did not accept this text, so its spans are left out")
            self.source.leave_out(line, message)
        elif found.spans or found.links:
            self._annotate(document, found)
        return document

    def finish(self, documents: list[Document]) -> list[Document]:
        """Where nobody drew a relation, a mention is not known to stand alone."""
        has_chains = any(len(chain) > 1 for d in self._annotated for chain in d.chains)
        for document in self._annotated:
            document.annotated = Coverage(chains=has_chains)
        self._relations.report()
        is_shared = any(len(versions) > 1 for versions in self._versions.values())
        return self._by_annotator(documents) if is_shared else documents

    def _by_annotator(self, documents: list[Document]) -> list[Document]:
        """Prodigy has a line for each annotator of a text, and all have to get one id."""
        ranks, options = Counter[str](), self.source.options
        for (name, _), versions in self._versions.items():
            ranks[name] += 1
            for annotator, document in versions.items():
                document.id = f"{name}-{ranks[name]}" if ranks[name] > 1 else name
                document.annotator = annotator
        names = sorted({name for versions in self._versions.values() for name in versions})
        if options.annotator in names:
            return [document for document in documents if document.annotator == options.annotator]
        if not options.every_annotator:
            message = N_(
                "has several annotators' versions of one text. Give --annotator one of: {names}.",
                names=", ".join(names),
            )
            raise self.source.error(None, message)
        return [document for document in documents if document.annotator]

    def _found_in(self, values: Values, text: str) -> _Found:
        found, others = _Found(), []
        described = [values[key] for key in ("meta", "data") if isinstance(values.get(key), dict)]
        own = {key: x for key, x in values.items() if not any(x is y for y in described)}
        for key, value in (pair for part in (*described, own) for pair in part.items()):
            is_empty = value in (None, "", [], {}) or value is text
            if is_empty or key in _NOT_ABOUT_THE_TEXT or key.startswith("_"):
                continue
            items = value if isinstance(value, list) else [value]
            if key not in _ANNOTATIONS and all(isinstance(item, _Scalar) for item in items):
                found.metadata[key] = ", ".join(map(str, items))
            elif key in _ANNOTATIONS or _has_offsets(value):
                self._take(key, items, found)
            else:
                others.append(key)
        if others:
            keys = ", ".join(sorted(others))
            self.source.warn(None, N_("unknown keys are left out: {keys}", keys=keys))
        return found

    def _take(self, key: str, items: list[Any], found: _Found) -> None:
        if all(isinstance(item, dict) and "result" in item for item in items):
            items = self._results(items)
        if len({str(item.get("user")) for item in items if isinstance(item, dict)}) > 1:
            raise self.source.error(self._line, _SEVERAL_VERSIONS)
        for item in items:
            try:
                self._take_item(item, found)
            except (msgspec.ValidationError, LookupError, TypeError, AttributeError) as error:
                message = N_(
                    '"{key}" has annotations that Maillon cannot read. Export spans and relations '
                    "as doccano or Prodigy do, or remove that key to read the text alone.",
                    key=key,
                )
                raise self.source.error(self._line, message) from error

    def _results(self, versions: list[Values]) -> list[Any]:
        """Label Studio has one version for each annotator."""
        done = [version["result"] for version in versions if version["result"]]
        if done[1:]:
            raise self.source.error(self._line, _SEVERAL_VERSIONS)
        return [
            item for result in done for item in (result if isinstance(result, list) else [result])
        ]

    def _take_item(self, item: Any, found: _Found) -> None:
        if isinstance(item, dict) and (keys := next((k for k in _ENDS if k[0] in item), None)):
            source, target = (self._end(item[key], found) for key in keys)
            kind = _label(item) or "COREFERENCE"
            if item.get("direction") == "left":
                source, target = target, source
            found.links.append((kind, source, target))
        elif isinstance(item, list) or item.get("answer", "accept") == "accept":
            labelled = _labelled(item)
            earlier = found.spans.setdefault(labelled.name, labelled)
            if earlier.span != labelled.span:
                raise LookupError(labelled.name)
            earlier.label = labelled.label or earlier.label

    def _end(self, end: Any, found: _Found) -> str:
        """Prodigy also links words that are no spans of their own."""
        if not isinstance(end, dict):
            return f"m{end}"
        labelled = _labelled(end)
        return found.spans.setdefault(labelled.name, labelled).name

    def _annotate(self, document: Document, found: _Found) -> None:
        builder = AnnotationBuilder(document, self.source)
        spans = _in_code_points(document.text, [x.span for x in found.spans.values()])
        require_same_accents(self.source.name, document.text, sorted(spans))
        for labelled, (start, end) in zip(found.spans.values(), spans, strict=True):
            words = document.text[start:end]
            is_inside = 0 <= start < end <= len(document.text) and words.strip()
            said = (labelled.words or words).replace("\\n", "\n")
            if not is_inside or said.split() != words.split():
                raise self._misfit(labelled)
            mention = Mention(labelled.name, [trim(document.text, start, end)], labelled.label)
            builder.add_mention(mention, self._line)
        for number, (kind, *ends) in enumerate(found.links, 1):
            if not all(end in builder.mentions for end in ends):
                message = N_("has a relation to a span that it lacks. Export it again.")
                raise self.source.error(self._line, message)
            self._relations.add(builder, f"r{number}", kind, (ends[0], ends[1]), self._line)
        self._annotated.append(builder.finish())

    def _misfit(self, labelled: _Labelled) -> FormatError:
        message = N_(
            "the span from {start} to {end} does not fit its text. If the text was edited, use "
            "the file as it was exported.",
            start=labelled.span[0],
            end=labelled.span[1],
        )
        return self.source.error(self._line, message)


def _labelled(item: Any) -> _Labelled:
    if isinstance(item, list):
        start, end, label = msgspec.convert(item, tuple[int, int, _Scalar], strict=False)
        return _Labelled(f"m{start}-{end}", (start, end), str(label), None)
    values = item.get("value", item)
    edges = [values[key] for keys in _EDGES for key in keys if key in values]
    start, end = msgspec.convert(edges[:2], Span, strict=False)
    name = f"m{item['id']}" if "id" in item else f"m{start}-{end}"
    words = msgspec.convert(values.get("text"), str | None)
    return _Labelled(name, (start, end), _label(values), words)


def _label(item: Values) -> str | None:
    labels = item.get("labels") or [item.get("label") or item.get("type") or ""]
    is_unnamed = "direction" in item and not item.get("labels")  # its type is then "relation"
    return None if is_unnamed else "+".join(map(str, labels)) or None


def _has_offsets(value: Any) -> bool:
    waiting = [value]
    while waiting:
        if isinstance(item := waiting.pop(), dict):
            if any(keys[0] in item and keys[1] in item for keys in (*_EDGES, *_ENDS)):
                return True
            waiting += item.values()
        elif isinstance(item, list):
            if item is not value and item[1:] and all(type(x) is int for x in item[:2]):
                return True
            waiting += item
    return False


def _in_code_points(text: str, spans: list[Span]) -> list[Span]:
    """A browser counts an emoji twice and a Windows line end once, and these tools may too."""
    returns = [end.start() - rank for rank, end in enumerate(re.finditer("\r\n", text))]
    with_returns = [(a + bisect_left(returns, a), b + bisect_left(returns, b)) for a, b in spans]
    to_points = Utf16(text).spans_to_points
    counts = spans, to_points(spans), with_returns, to_points(with_returns)
    return min(counts, key=lambda count: misfits(text, count))
