"""What annotators cannot see does not travel.

A project holds the speech, the speakers' codes, timing, ids and annotations. The rest of a document
(other tiers, comments, notes, headers, real names, media paths, authors) is withheld. It stays in
the lead's data folder, and the document that travels says only where to look for it.
"""

from __future__ import annotations

import hashlib
import shutil
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

import msgspec

from glozz_io.disk.atomic import write_whole
from glozz_io.disk.data_home import private_part
from glozz_io.disk.safe_xml import xml_safe
from glozz_io.document import VOTES, Document, Mention, Note, Relation, unused_id
from glozz_io.formats.omissions import Aspect, described_source
from glozz_io.formats.payloads import payload_of
from glozz_io.privacy.blind import BLIND, blind_mark

WITHHELD = "withheld"
_FOLDER, _NAME_FILE = "originals", "name"
_KEY_LENGTH = 16
_Hexadecimal = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{1,64}\Z")]


@dataclass
class Receipt:
    """What a travelling document has in place of all that was withheld."""

    project: _Hexadecimal
    key: _Hexadecimal
    parts: list[str]
    """What a reader misses without it."""

    @classmethod
    def of(cls, document: Document) -> Receipt | None:
        return payload_of(document, WITHHELD, cls)


@dataclass
class Withheld:
    """One document's `source`, notes and metadata, and that of its mentions and relations."""

    source: dict[str, Any]
    mentions: dict[str, dict[str, str]]
    relations: dict[str, dict[str, str]]
    notes: list[Note] = field(default_factory=list)
    metadata: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, document: Document) -> Withheld:
        source = {name: payload for name, payload in document.source.items() if name != BLIND}
        mentions = _unseen_metadata(document.mentions)
        relations = _unseen_metadata(document.relations)
        return cls(source, mentions, relations, document.notes, document.metadata)

    def parts(self) -> list[str]:
        parts = [described_source(name, payload) for name, payload in self.source.items()]
        parts.append("TXM's word ids" if "txm" in self.source else None)
        parts.append(Aspect.AUTHORS.value if self.mentions or self.relations else None)
        parts.append(Aspect.METADATA.value if self.metadata else None)
        parts.append(Aspect.NOTES.value if self.notes else None)
        return [str(part) for part in parts if part]

    def give_back(self, document: Document) -> None:
        document.source = {**blind_mark(document), **self.source}
        document.metadata = dict(self.metadata)
        taken = {note.id for note in document.notes}
        notes = (replace(note, id=unused_id(note.id, taken)) for note in self.notes)
        document.notes = sorted([*notes, *document.notes], key=lambda note: note.span)
        for mention in document.mentions:
            mention.metadata = self.mentions.get(mention.id, {}) | mention.metadata
        for relation in document.relations:
            relation.metadata = self.relations.get(relation.id, {}) | relation.metadata


class Safe:
    """The part of a data folder that keeps what was withheld, by each project's identity."""

    def __init__(self, data_folder: Path) -> None:
        self._data_folder = data_folder
        self._folder = data_folder / _FOLDER

    def withhold(self, document: Document, identity: str, project_name: str) -> Document:
        """The document as it may travel."""
        withheld = Withheld.of(document)
        if withheld == Withheld({}, {}, {}) or WITHHELD in document.source:
            return document
        content = msgspec.json.encode(withheld)
        key = _text_key(document.text) + hashlib.sha256(content).hexdigest()[:_KEY_LENGTH]
        folder = private_part(self._data_folder, _FOLDER) / identity
        write_whole(folder / _NAME_FILE, project_name.encode())
        write_whole(folder / f"{key}.json", content, durable=True)
        receipt = asdict(Receipt(identity, key, withheld.parts()))
        return replace(
            document,
            source={**blind_mark(document), WITHHELD: receipt},
            metadata={},
            notes=[],
            mentions=[replace(m, metadata=_seen(m.metadata)) for m in document.mentions],
            relations=[replace(r, metadata=_seen(r.metadata)) for r in document.relations],
        )

    def find(self, receipt: Receipt) -> Withheld | None:
        path = self._folder / receipt.project / f"{receipt.key}.json"
        try:
            return msgspec.json.decode(path.read_bytes(), type=Withheld)
        except (OSError, msgspec.DecodeError):
            return None

    def projects(self) -> dict[str, str]:
        """The name of each, by identity."""
        files = sorted(self._folder.glob(f"*/{_NAME_FILE}"))
        return {file.parent.name: file.read_text("utf-8", "replace") for file in files}

    def erase_project(self, identity: str) -> None:
        if identity in self.projects():
            shutil.rmtree(self._folder / identity)

    def erase_text(self, identity: str, text_sha256: str) -> None:
        for file in self._folder.glob(f"{identity}/{text_sha256[:_KEY_LENGTH]}*.json"):
            file.unlink()


def _text_key(text: str) -> str:
    """Of the text as INCEpTION will send it."""
    return hashlib.sha256(xml_safe(text).encode()).hexdigest()[:_KEY_LENGTH]


def _seen(metadata: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in metadata.items() if name == VOTES}


def _unseen_metadata(items: Iterable[Mention | Relation]) -> dict[str, dict[str, str]]:
    found = {item.id: {k: x for k, x in item.metadata.items() if k != VOTES} for item in items}
    return {name: metadata for name, metadata in found.items() if metadata}
