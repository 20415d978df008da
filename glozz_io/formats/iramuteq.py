"""Reading a corpus for IRaMuTeQ or Alceste: a starred line opens each text, with its variables."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from glozz_io.disk.source import Source
from glozz_io.document import Document
from glozz_io.formats import plain_text
from glozz_io.messages import N_

SIGN = r"\A\s*\*{4}[ \t]*\r?\n|(?m:^)[ \t]*(?:\*{4}[ \t]*|[0-9]{4,8}[ \t]+)\*\w[^\s*]*\s"
_OPENING = re.compile(r"\s*(?:\*{4}|[0-9]{4,8}(?=\s+\*\w[^\s*]*(?:\s|$)))(?=\s*(?:\*\w|$))(.*)")
_MOST_WORDS_IN_A_VALUE = 6
_THEME = re.compile(r"\s*[-–]\s?\*\w\S*\s*")


@dataclass
class _Text:
    line: int
    variables: dict[str, str]
    parts: list[list[str]] = field(default_factory=lambda: [[]])
    """The lines under each theme."""


def read(source: Source) -> list[Document]:
    source.check_one_text()
    texts: list[_Text] = []
    for number, line in enumerate(source.lines(), 1):
        if opening := _OPENING.match(line):
            texts.append(_Text(number, _variables(opening[1])))
            if words := next(filter(_is_sentence, texts[-1].variables.values()), None):
                message = N_(
                    '"{words}" stands among the variables. Begin the text on the next line.',
                    words=words[:30],
                )
                raise source.error(number, message)
        elif not texts and line.strip():
            message = N_("stands before the first line of four stars. Put one above it.")
            raise source.error(number, message)
        elif _THEME.fullmatch(line):
            texts[-1].parts.append([])
        elif texts:
            texts[-1].parts[-1].append(line)
    documents = []
    for text, name in zip(texts, _names(texts), strict=True):
        if parts := [part for lines in text.parts if (part := "\n".join(lines).strip())]:
            documents.append(document := plain_text.document_in_sections(parts, source))
            document.id, document.metadata = f"{source.stem}-{name}", text.variables
        else:
            source.warn(text.line, N_("no text follows this line of four stars"))
    if not documents:
        raise source.error(None, N_("holds no text. Is this the right file?"))
    return documents


def _variables(line: str) -> dict[str, str]:
    """`*age_20_30` is the value "20_30" of "age". A bare `*femme` is its own value."""
    variables: dict[str, str] = {}
    for starred in filter(None, map(str.strip, line.split("*"))):
        name, _, value = starred.partition("_")
        variables[name] = " ".join(filter(None, [variables.get(name), value or name]))
    return variables


def _is_sentence(value: str) -> bool:
    """Unlike a value with a space or two, such as "Saint Malo"."""
    words = len(value.split())
    return words > _MOST_WORDS_IN_A_VALUE or (words > 2 and value[-1] in ".?!…")


def _names(texts: list[_Text]) -> list[str]:
    """The first variable's values, if they number the texts, so that adding one renames none."""
    first = next(iter(texts[0].variables), "") if texts else ""
    values = [text.variables.get(first, "") for text in texts]
    are_ids = len(set(values)) == len(values) and all(value[-1:].isdigit() for value in values)
    return values if are_ids else [str(rank + 1) for rank in range(len(texts))]
