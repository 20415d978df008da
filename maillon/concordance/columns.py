"""The columns that a search can name, and what pages call them."""

from __future__ import annotations

from collections.abc import Sequence
from difflib import get_close_matches

from glozz_io.document import Scheme
from glozz_io.errors import UsageError
from glozz_io.formats.tables.rows import SYNTAX_COLUMNS, mention_columns
from glozz_io.messages import _, pgettext
from maillon.campaign.statistics.metadata import PERSON, Metadata
from maillon.concordance.indexed import IndexedDocument

ANTECEDENT = "antecedent."
"""Before a column, it names that of the mention before, in the same chain."""
OWN = "own."
"""Before the type or a feature, it names that value if a person gave it, and not a model."""
MENTION = "mention"
"""For words, the text of the mention that they are the heart of."""
CHARACTER = "character"
_YES_OR_NO = "dislocated", "suggested", "chain_suggested", "doubtful", "worked_through"
_OF_CHAINS = "entity", CHARACTER, "rank", "chain_length", "relation_type"


class Columns:
    """Those of mentions.csv, then the metadata."""

    def __init__(self, documents: Sequence[IndexedDocument], metadata: Metadata) -> None:
        self.features = {c: name for own in documents for c, name in own.features.items()}
        """By column, its feature."""
        self.annotated = {"type": "type"} | self.features
        self.of_mentions = mention_columns(Scheme(features={n: [] for n in self.features.values()}))
        taken = {
            *self.of_mentions,
            MENTION,
        }  # a variable "genre" stays apart from the feature GENRE
        self.metadata = {
            f"metadata_{name}" if name in taken else name: name for name in metadata.variables
        }
        """By column, its variable."""
        own = [*self.of_mentions, PERSON, *self.metadata]
        self._all = [*own, MENTION, *(ANTECEDENT + name for name in own)]
        self._all += [OWN + name for name in self.annotated]

    def named(self, name: str) -> str:
        """Whatever its case, unless that tells two apart."""
        by_letters = {column.casefold(): column for column in reversed(self._all)}
        if found := name if name in self._all else by_letters.get(name.casefold()):
            return found
        if alike := get_close_matches(name.casefold(), by_letters, 1):
            message = _(
                "No column is called “{name}”. Did you mean {other}?",
                name=name,
                other=by_letters[alike[0]],
            )
        else:
            message = _(
                "No column is called “{name}”. Choose among: {names}.",
                name=name,
                names=", ".join([*self.of_mentions, PERSON, *self.metadata]),
            )
        raise UsageError(message)


def needs_parser(names: Sequence[str]) -> bool:
    return any(_own_name(name) in SYNTAX_COLUMNS for name in names)


def needs_characters(names: Sequence[str]) -> bool:
    return CHARACTER in map(_own_name, names)


def follows_from_chains(column: str) -> bool:
    return column in _OF_CHAINS or column.startswith((ANTECEDENT, "distance_in_"))


def _own_name(name: str) -> str:
    return name.casefold().removeprefix(ANTECEDENT)


def label_of(column: str) -> str:
    """A feature or a variable goes by its own name."""
    if column.startswith(ANTECEDENT):
        return _("antecedent’s {column}", column=label_of(column.removeprefix(ANTECEDENT)))
    if column.startswith(OWN):
        return _("your own {column}", column=label_of(column.removeprefix(OWN)))
    return labels().get(column, column)


def labels() -> dict[str, str]:
    """In the order in which a page offers them."""
    return {
        "text": pgettext("column", "text"),
        "type": pgettext("column", "type"),
        "entity": pgettext("column", "entity"),
        CHARACTER: pgettext("column", "character"),
        "main_word": _("main word"),
        "category": pgettext("column", "category"),
        "function": pgettext("column", "function"),
        "dislocated": pgettext("column", "dislocated"),
        "relation_type": _("type of relation"),
        "link_type": _("type of link"),
        "rank": _("rank in the chain"),
        "chain_length": _("length of the chain"),
        "distance_in_words": _("distance in words"),
        "distance_in_mentions": _("distance in mentions"),
        "distance_in_sentences": _("distance in sentences"),
        "distance_in_paragraphs": _("distance in paragraphs or turns"),
        "left": _("left context"),
        "right": _("right context"),
        MENTION: pgettext("column", "mention"),
        "suggested": pgettext("column", "suggested"),
        "chain_suggested": _("chain suggested"),
        "predicted": _("predicted features"),
        "doubtful": pgettext("column", "doubtful"),
        "worked_through": _("in a confirmed passage"),
        "document": pgettext("column", "document"),
        PERSON: pgettext("column", "speaker"),
        "speaker": _("speaker’s label"),
    }


def label_of_value(column: str, value: str) -> str:
    """In words, where the table has a digit or an English term."""
    name = column.removeprefix(ANTECEDENT)
    if name in _YES_OR_NO:
        return {"1": _("yes"), "0": _("no")}.get(value, value)
    if name not in ("category", "function"):
        return value
    return {
        "name": pgettext("syntax", "name"),
        "definite": pgettext("syntax", "definite"),
        "demonstrative": pgettext("syntax", "demonstrative"),
        "indefinite": pgettext("syntax", "indefinite"),
        "possessive": pgettext("syntax", "possessive"),
        "personal-pronoun": pgettext("syntax", "personal pronoun"),
        "relative-pronoun": pgettext("syntax", "relative pronoun"),
        "other-pronoun": pgettext("syntax", "other pronoun"),
        "zero-subject": pgettext("syntax", "zero subject"),
        "subject": pgettext("syntax", "subject"),
        "object": pgettext("syntax", "object"),
        "oblique": pgettext("syntax", "oblique"),
        "noun-complement": pgettext("syntax", "noun complement"),
        "other": pgettext("syntax", "other"),
    }.get(value, value)
