"""What CorefUD asks of each sentence besides its mentions: an id, a text, a tree, and heads."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby

from glozz_io.chains.relations import main_word
from glozz_io.document import Document
from glozz_io.formats.conll.columns import Rows, one_field
from glozz_io.text.tokeniser import normalise

Row = list[str]
_ID, _FORM, _TAG, _OWN_TAG, _HEAD, _RELATION, _MISC = 0, 1, 3, 4, 6, 7, 9
_TAGS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()
)
_RELATIONS = frozenset(
    "acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse "
    "dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis "
    "punct reparandum root vocative xcomp".split()
)
_SPEAKER = re.compile(r"#\s*speaker(?:_id)?\s*=\s*(.*)")


def completed(lines: list[str], document: Document, speakers: list[str | None]) -> Iterator[str]:
    """The lines, with what the official validator would miss, and with the present speakers."""
    sentences = (list(group) for is_text, group in groupby(lines, bool) if is_text)
    for number, sentence in enumerate(sentences):
        comments = [line for line in sentence if line.startswith("#")]
        rows = [line.split("\t") for line in sentence if not line.startswith("#")]
        if not rows or any(len(row) != _MISC + 1 for row in rows):
            yield from sentence
            continue
        if not any(re.match(r"#\s*sent_id\s*=", line) for line in comments):
            comments.append(f"# sent_id = {one_field(document.id).replace('/', '_')}-{number + 1}")
        if (text := f"# text = {_text(rows)}") not in comments:
            comments = [*(line for line in comments if not re.match(r"#\s*text\s*=", line)), text]
        speaker = " ".join((speakers[number] or "").split()) if number < len(speakers) else ""
        if speaker not in (found[1].strip() for found in map(_SPEAKER.match, comments) if found):
            comments = [line for line in comments if not re.match(r"#\s*speaker", line)]
            comments += [f"# speaker = {speaker}"] if speaker else []
        _complete_tree([row for row in rows if row[_ID].isdecimal()])
        yield from (*comments, *map("\t".join, rows), "")


def head_of(pieces: list[Rows], rows: list[Row], main: Row | None) -> int:
    """From 1: the word that depends on none of the others, or without a tree, the main word."""
    inside = (row for first, last in pieces for row in rows[first : last + 1])
    words = [row for row in inside if "-" not in row[_ID] and len(row) > _MISC]
    if all(row[_RELATION] in ("dep", "root", "_") and row[_TAG] == "X" for row in words):
        listed = max(0, main_word([normalise(row[_FORM]) for row in words]))
        return 1 + next((n for n, row in enumerate(words) if row is main), listed)
    ids = {row[_ID] for row in words}
    tops = [n for n, row in enumerate(words) if row[_HEAD] not in {*ids, "_"}]
    is_minor = [row[_TAG] in ("PUNCT", "DET", "ADP") for row in words]
    return 1 + min(tops, key=is_minor.__getitem__, default=0)


def _text(rows: list[Row]) -> str:
    parts, hidden = [], range(0)
    for row in rows:
        if ends := re.fullmatch(r"([0-9]{1,6})-([0-9]{1,6})", row[_ID]):
            hidden = range(int(ends[1]), int(ends[2]) + 1)
        if ends or (row[_ID].isdecimal() and int(row[_ID][:9]) not in hidden):
            parts += [row[_FORM], "" if "SpaceAfter=No" in row[_MISC] else " "]
    return "".join(parts).rstrip()


def _complete_tree(words: list[Row]) -> None:
    """Loose words hang from the root. Another scheme's tag goes to XPOS, its relation to MISC."""
    root = next((row for row in words if row[_HEAD] == "0"), None)
    root = root or next((row for row in words if row[_HEAD] == "_"), None)
    for row in words:
        before = row[_RELATION]
        if row[_TAG] not in _TAGS:
            row[_TAG], row[_OWN_TAG] = "X", row[_TAG] if row[_OWN_TAG] == "_" else row[_OWN_TAG]
        if row is root:
            row[_HEAD], row[_RELATION] = "0", "root"
        elif root and row[_HEAD] in ("0", "_"):
            row[_HEAD], row[_RELATION] = root[_ID], "dep"
        elif not re.fullmatch("[a-z]+(:[a-z]+)?", before) or before.split(":")[0] not in _RELATIONS:
            row[_RELATION] = "dep"
        if before not in ("_", row[_RELATION]):
            row[_MISC] += f"|Deprel={before}"
