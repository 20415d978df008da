"""Which shipped model to use, when nobody has said.

Speech gets `ancor`, and writing `democrat`. Annotations come before that, where they show their
conventions: under Democrat's, "son" in "son chat" is a mention, and under ANCOR's it is not.
Those that give fr-litbank's kinds get `characters`.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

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
    return model_for_signs(sum(map(signs_in, documents), Counter[str]()))


def signs_in(document: Document) -> Counter[str]:
    """What speaks for each model. The signs of several documents add up."""
    return _conventions_in(document) + Counter({model_for_kind(document): len(document.text)})


def model_for_signs(signs: Counter[str]) -> str:
    return _model_shown(signs) or max((FOR_SPEECH, FOR_WRITING), key=signs.__getitem__)


def model_shown_by(documents: Iterable[Document]) -> str | None:
    """The one whose conventions a person's annotations follow, if they show that."""
    return _model_shown(sum(map(_conventions_in, documents), Counter[str]()))


def model_for_kind(document: Document) -> str:
    return FOR_SPEECH if is_speech(document) else FOR_WRITING


def tally(models: Counter[str]) -> str:
    """The line that says how many documents got which model."""
    shares = (f"{name} for {counted(count, 'document')}" for name, count in models.most_common())
    return f"Model: {', '.join(shares)}. --model chooses another."


def _conventions_in(document: Document) -> Counter[str]:
    own = (mention.features.get("EN", "") for mention in document.mentions if not mention.suggested)
    signs = Counter("kind" if _KIND.fullmatch(value) else "no kind" for value in own)
    signs.update("marked" if found else "unmarked" for found in _possessives_marked(document))
    return signs


def _model_shown(signs: Counter[str]) -> str | None:
    if signs["kind"] > signs["no kind"]:
        return FOR_CHARACTERS
    marked, unmarked = signs["marked"], signs["unmarked"]
    if marked or unmarked >= _FEWEST_UNMARKED:
        return FOR_WRITING if marked >= _MARKED_SHARE * (marked + unmarked) else FOR_SPEECH
    return None


def _possessives_marked(document: Document) -> list[bool]:
    """For each possessive in what a person has annotated, whether it is a mention."""
    spans = {mention.spans[0] for mention in document.mentions if not mention.suggested}
    if not spans:
        return []
    annotated = _POSSESSIVE.finditer(document.text, 0, max(end for _, end in spans))
    ranges = document.annotated.ranges
    return [found.span() in spans for found in annotated if is_within(found.span(), ranges)]
