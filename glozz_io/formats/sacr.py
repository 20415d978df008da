"""Reading SACR's files: `{Name:feature="value" the words}`, where equal names are one chain."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from glozz_io.disk.source import Source
from glozz_io.document import Document, Mention, Utterance, unannotated
from glozz_io.formats.building import AnnotationBuilder
from glozz_io.messages import N_
from glozz_io.text.segmentation import segmented, trim, utterances_of

_FEATURE = re.compile(r'([\w-]+)=(?:"([^"]*)"|(\w*))')
_PIECE = re.compile(
    rf"\{{(?P<name>[\w-]+)(?::(?P<features>(?:{_FEATURE.pattern},?)*))?\s|[{{}}]|[^{{}}]+"
)
_NOT_TEXT = re.compile(r"\s*(#.*|\*{5,}\s*)")
_SPEAKER = re.compile(r"#\s*speaker\s*:(.*)", re.IGNORECASE)
_UNNAMED = re.compile(r"[MLT]\d+")


def read(source: Source) -> list[Document]:
    source.check_one_text()
    parts: list[str] = []
    opened: list[tuple[re.Match[str], int, int]] = []
    closed: list[tuple[re.Match[str], int, int, int]] = []
    length = 0
    speakers: dict[int, str | None] = {0: None}
    """By the offset from which each one speaks."""
    for number, line in enumerate(source.lines(), 1):
        if named := _SPEAKER.fullmatch(line.strip()):
            speakers[length] = named[1].strip() or None
        if _NOT_TEXT.fullmatch(line) or not (line.strip() or length):
            continue
        for piece in _PIECE.finditer(f"{line}\n"):
            if piece["name"]:
                opened.append((piece, number, length))
            elif piece[0] == "}" and opened:
                closed.append((*opened.pop(), length))
            elif piece[0] in "{}":
                raise source.error(
                    number, N_('this "{piece}" belongs to no mention. Remove it.', piece=piece[0])
                )
            else:
                parts.append(piece[0])
                length += len(piece[0])
    for piece, number, _ in opened:
        raise source.error(
            number, N_('the mention of "{piece}" is never closed. Add its }}.', piece=piece["name"])
        )
    source.options.limits.check_words(source.name, text := "".join(parts).rstrip())
    document = segmented(source.stem, text, list(_paragraphs(text, speakers)))
    builder, chains = AnnotationBuilder(document, source), defaultdict(list)
    for piece, number, start, end in sorted(closed, key=lambda found: (found[2], -found[3])):
        if not text[start:end].strip():
            source.warn(
                number, N_('a mention of "{piece}" is empty; it is left out', piece=piece["name"])
            )
            continue
        features = {name: a or b for name, a, b in _FEATURE.findall(piece["features"] or "")}
        mention = Mention(f"m{len(builder.mentions) + 1}", [trim(text, start, end)])
        mention.entity = None if _UNNAMED.fullmatch(piece["name"]) else piece["name"]
        builder.add_mention(mention, number)
        mention.features = features  # afterwards, since no name means anything in SACR
        chains[piece["name"]].append(mention.id)
    for name, members in chains.items():
        builder.add_chain(members, name, None)
    if not builder.finish().mentions:
        document.annotated = unannotated()
    return [document]


def _paragraphs(text: str, speakers: dict[int, str | None]) -> Iterator[Utterance]:
    for start, end in pairwise([*speakers, len(text)]):
        for own in utterances_of(text[start:end], speakers=False, unwrap=True):
            yield Utterance(start + own.start, start + own.end, speakers[start])
