"""Masking a name must be enough to be rid of it.

A document can repeat its words and speakers: in its `source`, in labels such as "Gaston #1", in its
cast, and in features such as ANCOR's CONTENT. So it is sealed as it is read. If its words or
speakers no longer fit the seal, its `source` goes, and so does each value that repeats a word which
is gone.
"""

from __future__ import annotations

import hashlib
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, lru_cache
from itertools import groupby

from glozz_io.chains.labels import LONGEST_WORD
from glozz_io.document import CastRow, Document, Note, Rejections, Seal
from glozz_io.privacy.blind import blind_mark
from glozz_io.scheme.declaration import shipped_scheme
from glozz_io.text.cut_words import without_cuts
from glozz_io.text.tokeniser import normalise

_WORD = re.compile(r"[^\W_]+")
_ACCENTED_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f])+")
_JOINED_NAMES = re.compile(r"(?<=[a-zà-ÿ])(?=[A-ZÀ-Ý])")
"""SACR's labels have no spaces: MadameCarraud."""
_CODE = re.compile(r".|\d\d")
"""Such as M or 12. In a feature, it does not quote the text."""


def seal_of(document: Document) -> Seal:
    repeated = checksums(" ".join(set(_free_values(document))))
    quoted = repeated & _present(document, with_codes=False) if repeated else set()
    return Seal(digest(document), sorted(quoted))


def fits_seal(document: Document) -> bool:
    return document.seal is None or document.seal.sha256 == digest(document)


def without_old_words(document: Document) -> Document:
    """The document itself if it fits its seal, and else a copy.

    Nobody who edits a text by hand moves its hints, rejections and votes, so those go too.
    Its notes stay, within the text.
    """
    if document.seal is None or fits_seal(document):
        return document
    cleaned = without_values_quoting(document, set(document.seal.quoted_words))
    return replace(
        cleaned,
        notes=[_within(note, len(document.text)) for note in cleaned.notes],
        source=blind_mark(document),
        seal=None,
        stored_entities=[],
        hints=[],
        votes=[],
        rejected=Rejections(),
    )


def words_gone(before: Document, after: Document) -> set[int]:
    """The checksums of the words and speakers that only the first has."""
    return _present(before, with_codes=False) - _present(after, with_codes=True)


def without_values_quoting(
    document: Document, old_words: set[int], respelt: Callable[[str], str] = str
) -> Document:
    """A copy without the values that repeat one of these words, unless the document has it too.

    A value stays if `respelt` rids it of them.
    """
    gone = old_words - _present(document, with_codes=True)

    @cache
    def is_old(value: str) -> bool:
        return not gone.isdisjoint(checksums(value))

    def mended(value: str | None) -> str | None:
        if value is None or not is_old(value):
            return value
        return None if is_old(new := respelt(value)) else new or None

    def cleaned(values: dict[str, str]) -> dict[str, str]:
        new = {k: x if _is_listed(document, k, x) else mended(x) for k, x in values.items()}
        return {name: value for name, value in new.items() if value is not None}

    mentions = [
        replace(
            mention,
            entity=mended(mention.entity),
            features=cleaned(mention.features),
            metadata=cleaned(mention.metadata),
        )
        for mention in document.mentions
    ]
    relations = [
        replace(relation, features=cleaned(relation.features), metadata=cleaned(relation.metadata))
        for relation in document.relations
    ]
    scheme = document.scheme
    if scheme:
        lists = {
            name: list(dict.fromkeys(new for x in values for new in cleaned({name: x}).values()))
            for name, values in scheme.features.items()
        }
        scheme = replace(scheme, features=lists)
    votes = [v for v in document.votes if not any(map(is_old, (v.text, *v.values.values())))]
    cells = ((mended(row.wording), mended(row.character), row.number) for row in document.cast)
    cast = [CastRow(words, name, n) for words, name, n in cells if words and name is not None]
    notes = [
        replace(note, text=_ACCENTED_WORD.sub(lambda word: mended(word[0]) or "…", note.text))
        for note in document.notes
    ]
    return replace(
        document,
        mentions=mentions,
        relations=relations,
        scheme=scheme,
        votes=votes,
        cast=cast,
        stored_entities=[replace(e, name=mended(e.name)) for e in document.stored_entities],
        notes=notes,
        metadata=cleaned(document.metadata),
    )


def _within(note: Note, length: int) -> Note:
    start, end = sorted(max(0, min(offset, length)) for offset in note.span)
    return replace(note, span=(start, end))


def quoted_by_cast(document: Document) -> list[str]:
    """The words of its cast that repeat one of its own words or speakers."""
    present = _present(document, with_codes=False)
    words = _WORD.findall(normalise(" ".join(_cast_cells(document))))
    quoted = (part for word in words for part in (word, *_JOINED_NAMES.split(word)))
    return [word for word in dict.fromkeys(quoted) if checksums(word) <= present]


def checksums(text: str, with_codes: bool = True) -> set[int]:
    """Of its words, as a label would spell them."""
    words = set(_WORD.findall(normalise(text)))
    words.update(*[_JOINED_NAMES.split(word) for word in words if not word.islower()])
    return {
        zlib.crc32(word[:LONGEST_WORD].casefold().encode())
        for word in words
        if with_codes or not _CODE.fullmatch(word)
    }


def digest(document: Document) -> str:
    """Of its words, and of who speaks after whom, which cutting an utterance does not change."""
    turns = groupby(utterance.speaker for utterance in document.utterances)
    content = "\0".join([document.text, *(speaker for speaker, _ in turns if speaker)])
    return hashlib.sha256(content.encode("utf-8", "surrogatepass")).hexdigest()


def _present(document: Document, with_codes: bool) -> set[int]:
    speakers = {utterance.speaker or "" for utterance in document.utterances}
    return checksums(" ".join(speakers)) | _checksums_of_text(document.text, with_codes)


@lru_cache(maxsize=2)
def _checksums_of_text(text: str, with_codes: bool) -> frozenset[int]:
    """The editor saves the same text after each gesture."""
    return frozenset(checksums(" ".join({text, without_cuts(text)}), with_codes))


def _free_values(document: Document) -> Iterator[str]:
    """All that its annotations say in words of their own."""
    yield from (mention.entity for mention in document.mentions if mention.entity)
    yield from _cast_cells(document)
    yield from (note.text for note in document.notes)
    yield from document.metadata.values()
    features: set[tuple[str, str]] = set()
    for items in (document.mentions, document.relations):
        for item in items:
            yield from item.metadata.values()
            features.update(item.features.items())
    yield from (value for name, value in features if not _is_listed(document, name, value))


def _cast_cells(document: Document) -> Iterator[str]:
    return (cell for row in document.cast for cell in (row.wording, row.character))


def _is_listed(document: Document, feature: str, value: str) -> bool:
    """A value that the scheme offers does not quote the text, unless it looks like a name."""
    own = document.scheme.features.get(feature, ()) if document.scheme else ()
    return feature in shipped_scheme().features or (value in own and not value.istitle())
