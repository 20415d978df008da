"""The characters on the page of `maillon stats`, with whose they are and how they were counted."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from glozz_io.editing.authorship import MODEL
from glozz_io.pages.colours import character_colour
from glozz_io.pages.network_plot import network_plot
from glozz_io.pages.presence_plot import Plotted, presence_plot
from glozz_io.pages.report import Section
from glozz_io.text.plurals import counted
from glozz_io.text.structure import RUN
from maillon.campaign.statistics.characters import Characters
from maillon.campaign.statistics.identities import FOUND, FROM_CAST, FROM_NAME

_MOST_SHOWN = 20
_MOST_NAMES = 4
_SOURCES = {
    FROM_CAST: "from the cast",
    FROM_NAME: "named by an annotator",
    FOUND: "that Maillon found from the frequent names, and that nobody has checked",
}


def character_scope(characters: Characters, annotated_by: str) -> str:
    """Where they come from, and whose their mentions are."""
    if not characters.ranked:
        return 'No character has a mention that counts. Annotate the texts, or see "maillon cast".'
    sources = Counter(characters.identities.origin_of(own.name) for own in characters.ranked)
    parts = [
        f"{sources[source]:,} {words}" for source, words in _SOURCES.items() if sources[source]
    ]
    scope = f"Characters: {'; '.join(parts)}."
    if sources[FOUND]:
        scope += ' To correct them, run "maillon cast", and give its table as --cast.'
    if annotated_by == MODEL:
        return f"{scope} A model's suggestions count, and it is often wrong on pronouns."
    return f"{scope} Only a person's work counts, on the stretches that were worked through."


def character_sections(characters: Characters, annotated_by: str) -> Iterator[Section]:
    shown = characters.ranked[:_MOST_SHOWN]
    if not shown:
        return
    legend = character_scope(characters, annotated_by)
    if characters.ranked[_MOST_SHOWN:]:
        legend += f" This page has the {_MOST_SHOWN} commonest, and characters.csv has them all."
    rows = [
        [
            own.name,
            ", ".join(name for name, _ in own.names.most_common(_MOST_NAMES)),
            *(f"{count:,}" for count in (len(own.appearances), len(own.paragraphs))),
            *(
                f"{at.document}, ¶ {at.paragraph}"
                for at in (own.appearances[0], own.appearances[-1])
            ),
        ]
        for own in shown
    ]
    header = ["Character", "Names", "Mentions", "Paragraphs", "First", "Last"]
    yield Section("Characters", legend, header, rows, text_columns=2)
    whose = ", as a model has it" * (annotated_by == MODEL)
    plotted = [
        Plotted(own.name, character_colour(own.number), [at.word for at in own.appearances])
        for own in shown
    ]
    yield Section(
        f"Where each character appears{whose}",
        "From the first word to the last, with a band for each document. A bar grows with the "
        "square root of the mentions in its stretch, pronouns included.",
        plot=presence_plot(plotted, characters.words),
    )
    names = {own.name for own in shown}
    weights = {pair: n for pair, n in characters.shared_paragraphs.items() if names >= set(pair)}
    if linked := [own for own in plotted if any(own.name in pair for pair in weights)]:
        yield Section(
            f"Who shares a paragraph with whom{whose}",
            _network_legend(characters, max(weights.values())),
            plot=network_plot(linked, weights),
        )


def _network_legend(characters: Characters, most: int) -> str:
    legend = (
        "A disc grows with a character's mentions, and a line with the paragraphs that mention "
        f"both, up to {most:,}. In speech, a paragraph is a turn. Gephi opens network.csv."
    )
    if lacking := characters.without_paragraphs:
        legend += (
            f" Where paragraphs are missing or very long, each run of {RUN} sentences stands for "
            f'one. That happens in {counted(len(lacking), "document")}, such as "{lacking[0]}".'
        )
    return legend
