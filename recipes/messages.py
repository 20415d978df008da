"""Brings `glozz_io/locale/fr.po` up to date with the source: `python recipes/messages.py`.

It adds the new messages, drops those that have gone, and lists those that need their French.
The file is sorted, and has no line numbers or dates, so that two people's additions merge.
"""

from __future__ import annotations

import ast
import io
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog, Message
from babel.messages.extract import extract
from babel.messages.pofile import read_po, write_po

ROOT = Path(__file__).parents[1]
FRENCH_FILE = ROOT / "glozz_io/locale/fr.po"
PACKAGES = "glozz_io", "maillon", "model", "recommender"
EXTRACTORS = {".py": "python", ".html": "jinja2.ext:babel_extract"}
HEADER = r"""# After a change of any message, run: python recipes/messages.py
msgid ""
msgstr ""
"Language: fr\n"
"Plural-Forms: nplurals=2; plural=(n > 1);\n"
"Content-Type: text/plain; charset=utf-8\n"

"""
_CALL = re.compile(rb"\b(N?_|[np]?gettext)\(|{%-? *trans")
_STRING = r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
_CALL_IN_A_SCRIPT = re.compile(rf"\b(_|[np]gettext)\(\s*{_STRING}(?:,\s*{_STRING})?")
"""Babel's own reader of JavaScript misses a message that stands among another's values."""
_PLACEHOLDER = re.compile(r"(?<=\{)\w+(?=[^{}]*\})|(?<=%\()\w+(?=\))")


def messages_of_the_source() -> Catalog:
    found = Catalog("fr")
    found.mime_headers = [("Plural-Forms", "nplurals=2; plural=(n > 1);")]  # Babel counts three
    for path in sorted(path for package in PACKAGES for path in (ROOT / package).rglob("*")):
        if path.suffix in EXTRACTORS and _CALL.search(source := path.read_bytes()):
            options = {"trimmed": "true", "silent": "false"}
            file = io.BytesIO(source)
            for _, english, _, context in extract(EXTRACTORS[path.suffix], file, options=options):
                found.add(english, context=context)
        elif path.suffix == ".js":
            for call, *strings in _CALL_IN_A_SCRIPT.findall(path.read_text("utf-8")):
                words = [ast.literal_eval(string) for string in strings if string]
                context = words.pop(0) if call == "pgettext" else None
                found.add(tuple(words) if call == "ngettext" else words[0], context=context)
    return found


def stored_catalogue() -> Catalog:
    with FRENCH_FILE.open("rb") as file:
        return read_po(file, locale="fr", abort_invalid=True)


def faults(source: Catalog, stored: Catalog) -> Iterator[str]:
    for message in filter(_is_message, source):
        translated = stored.get(message.id, message.context)
        if translated is None or translated.id != message.id or not all(_forms(translated.string)):
            yield f"no French: {message.id}"
        elif _placeholders(translated.string) != _placeholders(message.id):
            yield f"other placeholders in French: {message.id}"
    for message in filter(_is_message, stored):
        if source.get(message.id, message.context) is None:
            yield f"no longer used: {message.id}"


def update(source: Catalog, stored: Catalog) -> None:
    for message in filter(_is_message, source):
        known = stored.get(message.id, message.context)
        is_known = known is not None and known.pluralizable == message.pluralizable
        message.string = known.string if known and is_known else message.string
        message.flags.clear()
    entries = io.BytesIO()
    write_po(entries, source, width=None, omit_header=True, sort_output=True)
    FRENCH_FILE.write_bytes(HEADER.encode() + entries.getvalue())


def _is_message(entry: Message) -> bool:
    """The header is an entry too."""
    return bool(entry.id)


def _forms(words: str | tuple[str, ...] | list[str] | None) -> list[str]:
    return list(words) if isinstance(words, tuple | list) else [words or ""]


def _placeholders(words: str | tuple[str, ...] | list[str] | None) -> set[str]:
    return set(_PLACEHOLDER.findall(" ".join(_forms(words))))


if __name__ == "__main__":
    update(messages_of_the_source(), stored_catalogue())
    sys.exit("\n".join(faults(messages_of_the_source(), stored_catalogue())) or None)
