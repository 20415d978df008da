"""What is probably a slip in a document's chains, by rule and in the model's opinion."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from glozz_io import Document, Mention
from glozz_io.chains.relations import is_pronoun, words_of
from glozz_io.comparison.versions import in_context
from glozz_io.comparison.votes_in_words import open_disputes, votes_in_words
from glozz_io.document import Scheme
from glozz_io.editing import sense
from glozz_io.scheme.declaration import shipped_scheme
from glozz_io.scheme.usage import scheme_of
from model.inference.loaded_model import Model
from model.inference.prediction import GivenMention

SURE = 0.9
"""The share of its probability that the model must put elsewhere to call a link wrong."""
_THIRD_PERSON = {"il": "M SG", "elle": "F SG", "ils": "M PL", "elles": "F PL", "eux": "M PL"}
_DETERMINERS = {
    "le": "M SG",
    "un": "M SG",
    "la": "F SG",
    "une": "F SG",
    "les": "? PL",
    "des": "? PL",
}
_Finding = tuple[Mention, float, str]
"""Its weight, from 0 to 1, only ranks it: it is no probability."""


@dataclass
class Slip:
    """A mention to look at, and all the reasons why."""

    document: str
    mention: Mention
    context: str
    weight: float
    reasons: list[str]

    def __str__(self) -> str:
        return f"{self.document}: {self.mention.id}: {self.context}: {'; '.join(self.reasons)}"


def outside_scheme(document: Document) -> list[Slip]:
    return _slips(document, _unknown_values(document))


def find_slips(document: Document, model: Model | None) -> list[Slip]:
    chains = [entity.mentions for entity in document.entities]
    chains = [chain for chain in chains if document.annotated.chains and not chain[0].chain_unknown]
    findings = [*_unknown_values(document), *_cut_words(document), *_namesakes(document, chains)]
    findings += _open_disputes(document)
    findings += (found for chain in chains for found in _in_chain(document, chain))
    if model and chains:
        findings += _model_objections(document, chains, model)
    return _slips(document, findings)


def _slips(document: Document, findings: Iterable[_Finding]) -> list[Slip]:
    by_id = {mention.id: mention for mention in document.mentions}
    grouped: defaultdict[str, list[tuple[float, str]]] = defaultdict(list)
    for mention, weight, reason in findings:
        grouped[mention.id].append((weight, reason))
    return [
        Slip(
            document.id,
            by_id[name],
            in_context(document.text, (by_id[name].start, by_id[name].end)),
            1 - math.prod(1 - weight for weight, _ in found),
            [reason for _, reason in sorted(found, reverse=True)],
        )
        for name, found in grouped.items()
    ]


def _open_disputes(document: Document) -> Iterator[_Finding]:
    said = votes_in_words(document)
    for mention in open_disputes(document):
        yield mention, 1.0, f"nobody has settled the annotators' dispute ({said[mention.id]})"


def _cut_words(document: Document) -> Iterator[_Finding]:
    for mention in document.mentions:
        edges = (edge for span in mention.spans for edge in span if 0 < edge < len(document.text))
        if any(document.text[edge - 1 : edge + 1].isalpha() for edge in edges):
            yield mention, 0.9, "it begins or ends inside a word"


def _unknown_values(document: Document) -> Iterator[_Finding]:
    """Without a declared scheme, only the shipped one's features can have a wrong value."""
    scheme = document.scheme or Scheme(features=_usual_features(document))
    lists = scheme.features | {"type": scheme.types}
    for mention, name, value in sense.outside_scheme(document, scheme):
        if values := lists.get(name):
            yield mention, 0.95, f"{name}={value} is unknown: choose from {', '.join(values)}"
        elif document.scheme:
            lacking = f"{name} {value}" if name == "relation" else name
            yield mention, 0.95, f"the scheme has no {lacking}"


def _usual_features(document: Document) -> dict[str, list[str]]:
    """Not one that has the name alone, as fr-litbank's EN does."""
    used = scheme_of([document]).features
    return {
        name: values
        for name, values in shipped_scheme().features.items()
        if set(values) <= set(used.get(name, ())) or len(used.get(name, ())) < 2
    }


def _in_chain(document: Document, chain: list[Mention]) -> Iterator[_Finding]:
    words = [words_of(document.text_of(mention).lower()) for mention in chain]
    if words[0][0] in _THIRD_PERSON and not words[0][1:]:
        yield chain[0], 0.6, "its chain opens on a pronoun, which has no antecedent"
    for rank, (name, title) in enumerate(
        (("GENRE", "gender"), ("NB", "number")) if chain[1:] else ()
    ):
        values = [
            m.features.get(name) or _by_form(w)[rank] for m, w in zip(chain, words, strict=True)
        ]
        counts = Counter(value for value in values if value in ("M", "F", "SG", "PL"))
        for mention, value in zip(chain, values, strict=True) if len(counts) > 1 else ():
            if value in counts and value != (usual := counts.most_common(1)[0][0]):
                yield mention, 0.5, f"clash of {title}: it is {value}, in a chain that is {usual}"
    outer = chain[0]
    for mention in chain:
        new, is_first = mention.features.get("NEW"), mention is chain[0]
        if new == "YES" and not is_first:
            yield mention, 0.7, "NEW=YES, but it is not the first of its chain"
        elif new == "NO" and is_first and not is_pronoun(document, mention):
            yield mention, 0.4, "NEW=NO, but it is the first of its chain"
        if not is_first and any(a <= mention.start and mention.end <= b for a, b in outer.spans):
            yield mention, 0.6, f"it is nested in « {document.text_of(outer)} », of its own chain"
        outer = max(outer, mention, key=lambda m: m.end)


def _by_form(words: list[str]) -> list[str]:
    return (_DETERMINERS if words[1:] else _THIRD_PERSON).get(words[0], "? ?").split()


def _namesakes(document: Document, chains: list[list[Mention]]) -> Iterator[_Finding]:
    """Two entities that have the same proper name, or labels that differ only in case."""
    owners: dict[str, list[Mention]] = {}
    for chain in chains:
        texts = (document.text_of(m) for m in chain if not is_pronoun(document, m))
        names = {
            text for text in texts if text.istitle() and text.split()[0].lower() not in _DETERMINERS
        }
        names |= {" ".join(chain[0].entity.lower().split())} if chain[0].entity else set()
        for name in sorted(names):
            if (other := owners.setdefault(name, chain)) is not chain:
                yield (
                    chain[0],
                    0.6,
                    f"its entity and that of {other[0].id} look like one: « {name} »",
                )
                break


def _model_objections(
    document: Document, chains: list[list[Mention]], model: Model
) -> Iterator[_Finding]:
    members = [(mention, chain) for chain in chains for mention in chain]
    text = model.predictor.read(document)
    found = text.mentions([GivenMention(mention.spans) for mention, _ in members], detect=False)
    placed = [members[item.given] for item in found if item.given is not None]
    links, opened = text.link_scores.links([item.words for item in found]), set()
    for (mention, chain), link in zip(placed, links, strict=True):
        is_first = id(chain) not in opened
        opened.add(id(chain))
        own = link.new if is_first else sum(p for n, p in link.antecedents if placed[n][1] is chain)
        if 1 - own >= SURE:
            others = ((p, placed[n][0]) for n, p in link.antecedents if placed[n][1] is not chain)
            share, other = next(others, (0.0, mention))
            if is_first or share > link.new:
                opinion = f"links it to {other.id}, « {document.text_of(other)} »"
            else:
                opinion = "takes it for a new entity"
            yield mention, 1 - own, f"the model {opinion} ({1 - own:.0%} against its chain)"
