"""Which shipped model to use, when nobody has said.

Speech gets `ancor`, and writing `democrat`. Annotations come before that, where they show their
conventions: under Democrat's, "son" in "son chat" is a mention, and under ANCOR's it is not.
Those that give fr-litbank's kinds get `characters`.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from glozz_io.document import Document, is_within
from glozz_io.text.genre import is_speech
from glozz_io.text.plurals import counted

FOR_SPEECH, FOR_WRITING, FOR_CHARACTERS = "ancor", "democrat", "characters"
_KIND = re.compile(r"[a-z] [A-Z_]+")
"""As fr-litbank writes them: "p PER"."""
# "leur" is a pronoun too, and "le son" and "ce ton" are nouns.
_POSSESSIVE = re.compile(
    r"(?<![\w-])(?<!\b(?:le|un|ce|du|au) )(?:m(?:on|a|es)|t(?:on|a|es)|s(?:on|a|es)|[nv]o(?:tre|s)"
    r"|leurs)(?=\s+\w)",
    re.IGNORECASE,
)
_MARKED_SHARE = 0.25
"""Under Democrat's conventions, a campaign that marks only people still marks this many."""
_FEWEST_UNMARKED = 2
"""One may be a slip."""


def choose_model(documents: Iterable[Document]) -> str:
    """One model for all of these documents."""
    characters: Counter[str] = Counter()

    def counted_by_kind() -> Iterator[Document]:
        for document in documents:
            characters[model_for_kind(document)] += len(document.text)
            yield document

    shown = model_shown_by(counted_by_kind())
    return shown or max((FOR_SPEECH, FOR_WRITING), key=characters.__getitem__)


def model_shown_by(documents: Iterable[Document]) -> str | None:
    """The one whose conventions a person's annotations follow, if they show that."""
    marked: Counter[bool] = Counter()
    has_kinds: Counter[bool] = Counter()
    for document in documents:
        own = (mention for mention in document.mentions if not mention.suggested)
        has_kinds.update(bool(_KIND.fullmatch(m.features.get("EN", ""))) for m in own)
        marked.update(_possessives_marked(document))
    if has_kinds[True] > has_kinds[False]:
        return FOR_CHARACTERS
    if marked[True] or marked[False] >= _FEWEST_UNMARKED:
        return FOR_WRITING if marked[True] >= _MARKED_SHARE * marked.total() else FOR_SPEECH
    return None


def model_for_kind(document: Document) -> str:
    return FOR_SPEECH if is_speech(document) else FOR_WRITING


def tally(models: Counter[str]) -> str:
    """The line that says how many documents got which model."""
    shares = (f"{name} for {counted(count, 'document')}" for name, count in models.most_common())
    return f"Model: {', '.join(shares)}. --model chooses another."


def _possessives_marked(document: Document) -> list[bool]:
    """For each possessive in what a person has annotated, whether it is a mention."""
    spans = {mention.spans[0] for mention in document.mentions if not mention.suggested}
    if not spans:
        return []
    annotated = _POSSESSIVE.finditer(document.text, 0, max(end for _, end in spans))
    ranges = document.annotated.ranges
    return [found.span() in spans for found in annotated if is_within(found.span(), ranges)]
