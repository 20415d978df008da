"""The README of a published corpus."""

from __future__ import annotations

from collections import Counter

from glozz_io import Document
from glozz_io.comparison.votes_in_words import open_disputes
from glozz_io.document import COREFERENCE_TYPES, Scheme
from glozz_io.editing.authorship import has_worked_stretch, worked_part
from glozz_io.formats.tables.rows import Tables
from glozz_io.formats.tei.elements import Description
from glozz_io.pages.report import NOT_APPLICABLE
from glozz_io.text.coverage import all_words
from glozz_io.text.plurals import counted

README = "README.md"
SCHEME_FILE = "scheme.toml"
CAST_FILE = "cast.csv"
CHECKSUMS = "SHA256SUMS"
_FIGURES = "mentions", "chains", "singletons", "expletives", "links"


def work_state(originals: list[Document], published: list[Document]) -> str:
    """How far the annotation has got. Only the originals still have the votes of a merge."""
    progress: Counter[str] = Counter()
    for document in published:
        progress.update(Tables(document).progress())
    words = sum(map(all_words, published))
    worked = progress["worked_words"]
    suggested = progress["suggested_mentions"]
    mentions = suggested + progress["confirmed_mentions"]
    disputes = sum(len(open_disputes(document)) for document in originals)
    state = f"A person worked through {worked:,} of {counted(words, 'word')}."
    if 0 < worked < words:
        state += " In the rest, the lack of a mention means nothing."
    if not worked and 0 < suggested == mentions:
        state += " Only a model annotated this corpus."
    if suggested:
        total = counted(mentions, "mention")
        state += f" Suggested by a model, and not confirmed: {suggested:,} of {total}."
    if disputes:
        disputed = counted(disputes, "mention")
        state += f" The annotators disagreed on {disputed}, which nobody has settled."
    return state


def readme(
    about: Description,
    documents: list[Document],
    state: str,
    scheme: Scheme,
    format: str,
    is_replaced: bool,
) -> str:
    lists = {"Mention types": scheme.types}
    lists |= {
        f"Feature {name}": values or ["free text"] for name, values in scheme.features.items()
    }
    lists |= {
        "Coreference": scheme.relations.coreference,
        "Other relations": scheme.relations.links,
    }
    names = (
        "The names on a list have been replaced. Such a list can miss some, and a text can give a "
        "person away without naming them."
        if is_replaced
        else "No name has been replaced."
    )
    lines = [
        f"# {about.title}",
        "",
        f"- Authors: {'; '.join(about.authors) or 'not stated'}",
        f"- Licence: {about.licence or 'not stated, so all rights are reserved'}",
        f"- Format: {format}. {CHECKSUMS} has the checksums, for `sha256sum -c {CHECKSUMS}`.",
        "",
        names,
        "\n## How far the work has got\n",
        state,
        "\n## Scheme\n",
        f"Mentions and coreference chains, as {SCHEME_FILE} declares them.\n",
        *(f"- {title}: {', '.join(values)}" for title, values in lists.items() if values),
        f"- Speakers' « je » and « tu » are {'' if scheme.chain_speakers else 'not '}chained.",
        *_cast(documents),
        "\n## Figures\n",
        "Words include punctuation, and mentions exclude expletives. A chain has two mentions or "
        "more. A link is a relation other than coreference.\n",
        f"- Documents: {len(documents):,}",
        f"- Words: {sum(map(all_words, documents)):,}\n",
        *_figures(documents),
        "\n## What a model predicted\n",
        "These shares are a model's predictions that nobody has confirmed. What annotators "
        "confirmed counts as theirs, even if a model suggested it first.\n",
        *_predicted_shares(documents),
    ]
    return "\n".join(lines) + "\n"


def _cast(documents: list[Document]) -> list[str]:
    characters = {row.character for document in documents for row in document.cast} - {""}
    line = f"{CAST_FILE} has {counted(len(characters), 'character')}, with the wordings of each."
    return ["\n## Cast\n", line] if characters else []


def _figures(documents: list[Document]) -> list[str]:
    whose = "Nobody has checked the annotations that these figures count"
    if any(map(has_worked_stretch, documents)):
        whose = "These count a person's work, on the stretches that were worked through"
        documents = list(map(worked_part, documents))
    totals = [Tables(document).totals() for document in documents]
    lines = (f"- {name.capitalize()}: {sum(own[name] for own in totals):,}" for name in _FIGURES)
    return [f"{whose}:\n", *lines]


def _predicted_shares(documents: list[Document]) -> list[str]:
    mentions, chained, values, links = [], [], [], []
    for document in documents:
        for mention in document.mentions:
            is_predicted, filled = mention.suggested, mention.still_predicted()
            values += [is_predicted or name in filled for name in mention.values()]
            if mention.referring:
                mentions.append(is_predicted)
                chained.append(mention.has_a_models_chain)
        links += [r.suggested for r in document.relations if r.type not in COREFERENCE_TYPES]
    parts = {
        "Mentions": mentions,
        "Mentions' places in chains": chained,
        "Types and features": values,
        "Links": links,
    }
    lines = [
        f"- {name}: {f'{sum(own) / len(own):.1%} of {len(own):,}' if own else NOT_APPLICABLE}"
        for name, own in parts.items()
    ]
    models = sorted({document.model for document in documents if document.model})
    return lines + [f"- Models: {', '.join(models)}"] * bool(models)
