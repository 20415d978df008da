"""The one catalogue of messages, for Python, the templates and the scripts.

A message is written in English, and `locale/fr.po` has its French. It stays English unless it is
made while `speaking("fr")`, as it is for a request from a French browser.
"""

from __future__ import annotations

import io
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from gettext import GNUTranslations, NullTranslations
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from babel.messages import Catalog
    from jinja2 import Environment

ENGLISH, FRENCH = "en", "fr"
FRENCH_FILE = Path(__file__).parent / "locale" / "fr.po"
FRENCH_SCRIPT = "maillon/editor/french.js"
"""Where the scripts look for `french_script()`."""

_language = ContextVar("language", default=ENGLISH)
_UNTRANSLATED = NullTranslations()


def _(message: str, /, **values: object) -> str:
    """`_("No file is called {name}.", name=name)`"""
    return _translations().gettext(message).format(**values)


def ngettext(one: str, several: str, count: int, /, **values: object) -> str:
    """`ngettext("{count} file", "{count} files", len(files))`"""
    return _translations().ngettext(one, several, count).format(count=count, **values)


def pgettext(context: str, message: str, /, **values: object) -> str:
    """For English words that have another French elsewhere."""
    return _translations().pgettext(context, message).format(**values)


class _Deferred(str):
    """An English message that remembers what it was made of."""

    message: str
    values: dict[str, object]


def N_(message: str, /, **values: object) -> str:
    """English whoever asks, as the terminal wants it. A page can have it `translated` later.

    It is for errors, and for all that is said before any request. A value can be such a message
    too, or an error.
    """
    values = {
        name: x if isinstance(x, int | float) else _message_of(x) for name, x in values.items()
    }
    deferred = _Deferred(message.format(**values))
    deferred.message, deferred.values = message, values
    return deferred


def translated(said: str | Exception) -> str:
    """In the present language, if it was made by `N_`."""
    said = _message_of(said)
    if not isinstance(said, _Deferred):
        return said
    values = {name: translated(x) if isinstance(x, str) else x for name, x in said.values.items()}
    return _translations().gettext(said.message).format(**values)


def _message_of(value: object) -> str:
    """Only words are kept, since an error may have to go to another process."""
    if isinstance(value, OSError) and value.strerror:
        causes = (
            N_("No space left on device"),
            N_("No such file or directory"),
            N_("Permission denied"),
            N_("Read-only file system"),
        )
        return next((cause for cause in causes if cause == value.strerror), value.strerror)
    said = value.args[0] if isinstance(value, Exception) and len(value.args) == 1 else value
    return said if isinstance(said, _Deferred) else str(value)


def language() -> str:
    return _language.get()


def preferred(tags: Iterable[str]) -> str:
    """The first of a browser's languages, such as `fr-CA`, that Maillon speaks."""
    languages = (tag.lower().partition("-")[0] for tag in tags)
    return next((name for name in languages if name in (ENGLISH, FRENCH)), ENGLISH)


@contextmanager
def speaking(name: str) -> Iterator[None]:
    token = _language.set(name)
    try:
        yield
    finally:
        _language.reset(token)


def translate_templates(environment: Environment) -> None:
    """Gives them `_`, `{% trans %}` and `language()`."""
    environment.add_extension("jinja2.ext.i18n")
    environment.policies["ext.i18n.trimmed"] = True
    environment.globals["language"] = language
    environment.install_gettext_callables(  # type: ignore[attr-defined]
        gettext=lambda *words: _translations().gettext(*words),
        ngettext=lambda *words: _translations().ngettext(*words),
        pgettext=lambda *words: _translations().pgettext(*words),
        newstyle=True,
    )


@cache
def french_script() -> str:
    """The catalogue as the module that `maillon/editor/messages.js` imports."""
    french = {
        "\x04".join(filter(None, [entry.context, english])): entry.string
        for entry in _french_catalogue()
        if (english := entry.id if isinstance(entry.id, str) else entry.id[0])
    }
    return f"export const french = {json.dumps(french, indent=0)};\n"


def _translations() -> NullTranslations:
    return _french() if language() == FRENCH else _UNTRANSLATED


@cache
def _french() -> GNUTranslations:
    from babel.messages.mofile import write_mo

    compiled = io.BytesIO()
    write_mo(compiled, _french_catalogue())
    return GNUTranslations(io.BytesIO(compiled.getvalue()))


@cache
def _french_catalogue() -> Catalog:
    from babel.messages.pofile import read_po

    with FRENCH_FILE.open("rb") as file:
        return read_po(file, locale=FRENCH)
