"""A page that shows where two annotations of one text differ."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from glozz_io.comparison.versions import Difference, Kind, Versions
from glozz_io.document import Document, Span, Utterance
from glozz_io.pages.marked_text import Entry, Mark, render_page
from glozz_io.text.segmentation import utterances_of

_SAME, _UNREACHED = "same", "unreached"
_LOOKS = {
    Kind.KEY: ("Only in {0}", "#ffb3ab", "−"),
    Kind.RESPONSE: ("Only in {1}", "#a9ccff", "+"),
    Kind.BOUNDARY: ("Other boundaries", "#c9f0b5", "↔"),
    Kind.LINK: ("Linked differently", "#ffe08a", "←"),
    Kind.TYPE: ("Another type", "#e2c2ff", "T"),
    Kind.FEATURES: ("Other features", "#a5ece4", "F"),
    Kind.RELATIONS: ("Other relations", "#ffc9a0", "R"),
}


def differences_page(
    pairs: Sequence[tuple[Document, Document]], names: tuple[str, str], summary: str
) -> str:
    """Each pair is the key and the response, on the same text."""
    whole = Document(pairs[0][0].id if len(pairs) == 1 else " and ".join(names), "")
    marks: list[Mark] = []
    texts: list[str] = []
    shift = 0
    for key, response in pairs:
        heading = f"— {key.id} —\n" if len(pairs) > 1 else ""
        if heading:
            whole.utterances.append(Utterance(shift, shift + len(heading) - 1))
        shift += len(heading)
        whole.utterances += [
            replace(utterance, start=utterance.start + shift, end=utterance.end + shift)
            for utterance in key.utterances or utterances_of(key.text)
        ]
        marks += _marks(Versions(key, response, names), shift)
        texts += [heading, key.text, "\n"]
        shift += len(key.text) + 1
    whole.text = "".join(texts)
    counts = Counter(group for mark in marks for group in mark.groups)
    entries = [
        Entry(kind.value, title.format(*names), counts[kind.value], colour, tag)
        for kind, (title, colour, tag) in _LOOKS.items()
    ]
    entries.append(Entry(_SAME, "The same in both", counts[_SAME]))
    if counts[_UNREACHED]:
        entries.append(Entry(_UNREACHED, "Not compared: only one got there", counts[_UNREACHED]))
    return render_page(whole, marks, entries, "Mentions", summary, "Differences")


def _marks(versions: Versions, shift: int) -> Iterator[Mark]:
    for difference in versions.differences():
        yield _mark(difference, versions.names, shift)
    for name, mention in versions.unreached():
        title = f"Marked by {name}, in a stretch that the other has not worked through"
        yield Mark(_shifted(mention.spans, shift), [_UNREACHED], "suggested", title)


def _mark(difference: Difference, names: tuple[str, str], shift: int) -> Mark:
    spans = _shifted(difference.spans, shift)
    chains = tuple(f"{shift} {chain[0]}" if chain else "" for chain in difference.chains)
    if not difference.details:
        return Mark(spans, [_SAME], "", "The same in both", chains=chains)
    lines = [
        line
        for kind, details in difference.details.items()
        for line in (_LOOKS[kind][0].format(*names), *details)
    ]
    looks = [_LOOKS[kind] for kind in difference.details]
    groups = [kind.value for kind in difference.details]
    tag = "".join(look[2] for look in looks)
    return Mark(spans, groups, "doubtful", "\n".join(lines), looks[0][1], tag, chains)


def _shifted(spans: list[Span], shift: int) -> list[Span]:
    return [(start + shift, end + shift) for start, end in spans]
