"""A made-up dialogue, whose suggestions have one kind of mistake in each passage, to learn on."""

from __future__ import annotations

import re
from collections import defaultdict
from pathlib import Path

from glozz_io import Coverage, Document, Mention
from glozz_io.disk.atomic import write_whole
from glozz_io.document import Utterance, set_chains
from glozz_io.messages import _
from maillon.corpus.corpus import Entry
from maillon.corpus.document_file import content_of
from maillon.corpus.dropping import SOURCES
from maillon.corpus.library import Library

DOCUMENT = "dialogue"
_MODEL = "practice"
"""Stands for the model that made its suggestions, and tells it from any other document."""
_TURNS = Path(__file__).with_suffix(".txt")
"""A mention stands in brackets, with the number of its chain."""
_MENTION = re.compile(r"\[([^|]+)\|(\d)\]")
_PRONOUNS = "il", "elle", "lui"


def new_corpus(library: Library) -> Path:
    folder = library.new_folder(_("Practice"))
    write_whole(folder / SOURCES / f"{DOCUMENT}.json", content_of(dialogue()))
    return folder


def dialogue() -> Document:
    document = Document(DOCUMENT, "", annotated=Coverage(), model=_MODEL)
    chains = defaultdict[str, list[str]](list)
    for turn in _TURNS.read_text("utf-8").splitlines():
        speaker, said = turn.split(": ")
        start, pieces = len(document.text), _MENTION.split(said)
        document.text += pieces[0]
        for words, entity, after in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
            span = len(document.text), len(document.text) + len(words)
            name, kind = f"m{len(document.mentions)}", "PR" if words in _PRONOUNS else "N"
            document.mentions.append(Mention(name, [span], kind, score=1, suggested=True))
            chains[entity].append(name)
            document.text += words + after
        document.utterances.append(Utterance(start, len(document.text), speaker))
        document.text += "\n"
    set_chains(document, chains.values())
    return document


def lessons(entry: Entry) -> list[str]:
    """One for each passage of the dialogue, and one for its end. Other documents have none."""
    if not (entry.proposed and entry.proposed.model == _MODEL):
        return []
    return [
        _(
            "The model suggests mentions, and gives one colour and number to those that refer to "
            "the same thing. In the blue frame, all is right: press Enter to confirm it."
        ),
        _(
            "In « il pleut », « il » refers to nothing. Click it, and press X to mark it as an "
            "expletive, or Del to reject it. Ctrl+Z undoes anything. Then press Enter."
        ),
        _(
            "The model has missed « un catalogue ». Select those two words with the mouse, and "
            "they become a mention. Then press Enter."
        ),
        _(
            "« elle ferme » is the library, and not the colleague. Click that « elle », find the "
            "library on the right, and press the digit in front of it. Then press Enter."
        ),
        _(
            "« la salle » should be « la salle du fond ». Click it, and press Shift+→ twice to "
            "move its end. Then press Enter."
        ),
        _(
            "« ce vieux musée » is the museum of the beginning. Click it, press M to merge its "
            "chain, type « musée » and press Enter. Then press Enter again."
        ),
        _(
            "You know enough to begin, and ? lists the other keys. Maillon has saved each change, "
            "and learned from it."
        ),
    ]
