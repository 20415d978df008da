"""The README of a published corpus."""

from __future__ import annotations

from glozz_io import Document
from glozz_io.document import COREFERENCE_TYPES, Scheme
from glozz_io.formats.tables.rows import Tables
from glozz_io.formats.tei.elements import Description
from glozz_io.pages.report import NOT_APPLICABLE

README = "README.md"
SCHEME_FILE = "scheme.toml"
CHECKSUMS = "SHA256SUMS"
_FIGURES = "words", "mentions", "chains", "singletons", "expletives", "links"


def readme(
    about: Description, documents: list[Document], scheme: Scheme, format: str, is_replaced: bool
) -> str:
    totals = [Tables(document).totals() for document in documents]
    figures = {"documents": len(documents)} | {k: sum(own[k] for own in totals) for k in _FIGURES}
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
        "\n## Scheme\n",
        f"Mentions and coreference chains, as {SCHEME_FILE} declares them.\n",
        *(f"- {title}: {', '.join(values)}" for title, values in lists.items() if values),
        f"- Speakers' « je » and « tu » are {'' if scheme.chain_speakers else 'not '}chained.",
        "\n## Figures\n",
        "Words include punctuation, and mentions exclude expletives. A chain has two mentions or "
        "more. A link is a relation other than coreference.\n",
        *(f"- {name.capitalize()}: {count:,}" for name, count in figures.items()),
        "\n## What a model predicted\n",
        "These shares are a model's predictions that nobody has confirmed. What annotators "
        "confirmed counts as theirs, even if a model suggested it first.\n",
        *_predicted_shares(documents),
    ]
    return "\n".join(lines) + "\n"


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
