"""The editor as a plugin of INCEpTION: its files, installed or in a ZIP."""

from __future__ import annotations

import io
import json
import zipfile
from pathlib import Path

from glozz_io import UsageError, messages
from glozz_io.chains import labels, relations
from glozz_io.disk.guard import Guard
from glozz_io.formats.inception.project_settings import PLUGIN, SAVING_RECOMMENDER
from glozz_io.pages.layout import editor_constants
from glozz_io.text import passages, tokeniser
from recommender.inception.saving import OWED_SCORE

_SOURCE = Path(__file__).parents[2]
_FOLDERS = "maillon/editor", "glozz_io/pages/static"
"""The scripts keep their paths in the source, by which they import each other."""
_FOR_OTHER_PAGES = "review_page.js", "review_calls.js", "export_all.js", "viewer.js"
_SIGNS_OF_A_HOME = "settings.properties", "repository", "db"
_DESCRIPTION = {
    "name": "Maillon",
    "factory": "Maillon.factory()",
    # The only way to the text's line breaks: elsewhere, INCEpTION turns them into spaces.
    "view": "iframe:cas+xhtml+xml",
    "scripts": ["maillon/editor/inception/start.js"],
    "stylesheets": ["glozz_io/pages/static/drawing.css", "maillon/editor/view/editor.css"],
}
_ANY_PREFERENCES = {"type": "object"}
_TEXT_RULES = {
    "unsplit": sorted(tokeniser.UNSPLIT),
    "most_words": passages.MOST_WORDS,
    "shortest_cut": passages.SHORTEST_CUT,
    "most_turns": passages.MOST_TURNS,
    "hinges": sorted(passages.HINGES),
    "before_the_head": sorted(relations.BEFORE_THE_HEAD),
    "titles": sorted(relations.TITLES),
    "words_read": labels.WORDS_READ,
    "longest_word": labels.LONGEST_WORD,
}
"""The plugin cannot ask Maillon for tokens, passages or labels, so it makes them from these."""
_SAVING = {"saving_recommender": SAVING_RECOMMENDER, "owed_score": OWED_SCORE}


def plugin_files() -> dict[str, bytes]:
    """By their paths in the plugin's folder."""
    made = {
        "plugin.json": _DESCRIPTION,
        "userPreferences.schema.json": _ANY_PREFERENCES,
        "constants.json": editor_constants() | _TEXT_RULES | _SAVING,
    }
    files = {name: json.dumps(content, indent=1).encode() for name, content in made.items()}
    for path in sorted(path for folder in _FOLDERS for path in (_SOURCE / folder).rglob("*")):
        if path.suffix in (".js", ".css") and path.name not in _FOR_OTHER_PAGES:
            files[path.relative_to(_SOURCE).as_posix()] = path.read_bytes()
    return files | {messages.FRENCH_SCRIPT: messages.french_script().encode()}


def plugin_zip() -> bytes:
    """To be unpacked in INCEpTION's `editors` folder."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in plugin_files().items():
            entry = zipfile.ZipInfo(f"{PLUGIN}/{name}")
            entry.external_attr = 0o644 << 16  # INCEpTION often runs under an account of its own
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def install(home: Path, overwrite: bool) -> Path:
    if home.is_file() or not home.absolute().parent.is_dir():
        raise UsageError(
            f"{home}: is no folder. Give INCEpTION's home, which holds its settings.properties. "
            "Unless it was moved, that is .inception in the home folder of whoever runs it."
        )
    folder = home / "editors" / PLUGIN
    Guard(overwrite=overwrite).write({folder / k: data for k, data in plugin_files().items()})
    return folder


def is_home(folder: Path) -> bool:
    return any((folder / name).exists() for name in _SIGNS_OF_A_HOME)
