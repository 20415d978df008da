"""One self-contained page that shows a document's chains."""

from __future__ import annotations

from glozz_io.cast.casting import character_by_entity
from glozz_io.chains.labels import Labeller, given_name
from glozz_io.document import VOTES, Document, Mention
from glozz_io.formats.omissions import Aspect, WrittenFiles, losses_of
from glozz_io.pages.colours import chain_colours
from glozz_io.pages.marked_text import Entry, Mark, render_page
from glozz_io.text.plurals import counted

_SHOWN = {
    *(Aspect.SPEAKERS, Aspect.TYPES, Aspect.FEATURES, Aspect.EXPLETIVES),
    *(Aspect.DISCONTINUOUS, Aspect.SCORES, Aspect.LABELS, Aspect.SUGGESTIONS, Aspect.MODEL),
    *(Aspect.DOUBTS, Aspect.CAST),
}


def write(document: Document) -> WrittenFiles:
    return WrittenFiles({".html": page_of(document).encode()}, losses_of(document, _SHOWN))


def page_of(document: Document, home: str = "") -> str:
    """`home` is an address for it to lead back to."""
    marks = [_mark(m, Entry("expletive", "", 0)) for m in document.mentions if not m.referring]
    entries: list[Entry] = []
    colours, labeller = chain_colours(document), Labeller.of(document)
    characters = character_by_entity(document, document.cast)
    for entity in document.entities:
        members = entity.mentions
        entry = Entry(str(entity.number), "", len(members))
        if len(members) > 1 or entity.id in characters:
            named = labeller.best_of(members)
            title = given_name(entity.name) or characters.get(entity.id) or named.entity
            title = title or document.text_of(named)[:60]
            tag = str(len(entries) + 1)
            entries.append(
                entry := Entry(entry.group, title, entry.count, colours[entity.number], tag)
            )
        marks += [_mark(mention, entry) for mention in members]
    chains = sum(entry.count > 1 for entry in entries)
    grey = "(grey, but for characters)" if chains < len(entries) else "(grey)"
    summary = (
        f"{counted(len(document.mentions), 'mention')}, {counted(chains, 'chain')}, "
        f"{counted(len(document.chains) - chains, 'singleton')} {grey}. "
        "Expletives have a dotted edge."
    )
    if suggestions := sum(mention.has_a_models_chain for mention in document.mentions):
        summary += f" A dashed edge marks {counted(suggestions, 'suggestion')}, not confirmed yet."
    if doubts := sum(mention.doubtful for mention in document.mentions):
        summary += f" A red line marks the {counted(doubts, 'doubtful mention')}."
    if document.model:
        summary += f" Predicted by the model {document.model}."
    entries.sort(key=lambda entry: -entry.count)
    return render_page(document, marks, entries, "Chains", summary, home=home)


def _mark(mention: Mention, entry: Entry) -> Mark:
    scores = {"mention": mention.score, "chain": mention.chain_score}
    known = {name: score for name, score in scores.items() if score is not None}
    classes = {"expletive": not mention.referring, "doubtful": mention.doubtful}
    classes["suggested"] = mention.has_a_models_chain
    tag = entry.tag + "…" * (len(mention.spans) > 1) + "?" * mention.doubtful
    details = [
        *["suggested"] * mention.suggested,
        *["its chain is suggested"] * mention.chain_suggested,
        *filter(None, (mention.type, mention.entity)),
        *(f"{name} {score:.0%}" for name, score in known.items()),
        *(f"{name}={value}" for name, value in mention.features.items()),
        *([f"predicted: {' '.join(filled)}"] if (filled := mention.still_predicted()) else []),
        *filter(None, [mention.metadata.get(VOTES)]),
    ]
    shown = " ".join(name for name, applies in classes.items() if applies)
    return Mark(mention.spans, [entry.group], shown, ", ".join(details), entry.colour, tag)
