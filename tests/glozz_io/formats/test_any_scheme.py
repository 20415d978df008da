"""Random schemes and names go through every format and back: nothing changes unless it is said."""

import re
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import glozz_io
from glozz_io import Document, Mention, Relation, Utterance
from glozz_io.document import COREFERENCE_TYPES, RelationTypes, Scheme, set_chains
from glozz_io.files.registry import FORMATS
from glozz_io.formats.inception.project import project_zip
from glozz_io.formats.omissions import Aspect
from glozz_io.scheme.declaration import from_toml, to_toml

TWO_WAY = [name for name, entry in FORMATS.items() if entry.write and not entry.is_report]
PROJECT = "inception"
TEXT = "le chat de Zoé dort ici\nil rêve de sa balle"
SPANS = [(0, 14), (0, 7), (11, 14), (20, 23), (24, 26), (35, 43), (35, 37)]
AWKWARD = ["é😀", "a b", "<&>\"'", "x-y(z),:|=%", "%41", "1", "_", "*", "a\\b[1];"]


def names(likely):
    """Those that mean something to a format, those that need escaping, and any others."""
    letters = st.text("aéZ09_-. #", min_size=1, max_size=5).map(lambda x: " ".join(x.split()))
    return st.sampled_from(likely) | st.sampled_from(AWKWARD) | letters.filter(bool)


TYPES = ["N", "PR", "PER", "NULL", "paragraph", "MENTION", "maillon", "CHAINE"]
FEATURES = "REF own_REF DEF def NEW etype head other relation expletive label votes".split()
FEATURES += ["NB MAILLONS", "begin", "types", "bookkeeping", "REFERRING", "ENTITY", "PREDICTED"]
VALUES = ["SI", "NO", "YES", "NULL", "person", "a=b"]
LINKS = ["ASSOC", "identité partielle", "SPLIT_ANTECEDENT", "même genre", "coref"]
ENTITIES = ["Félix", "félix", "SI", "chat", "chat #2", "il", "e1", "person"]


def some(strategy, most):
    return st.lists(strategy, max_size=most, unique=True)


@st.composite
def schemes(draw):
    features = st.dictionaries(names(FEATURES), some(names(VALUES), 2), max_size=3)
    links = draw(some(names(LINKS), 2))
    return Scheme(
        draw(some(names(TYPES), 3)), features=draw(features), relations=RelationTypes(other=links)
    )


def unannotated():
    tokens = [word.span() for word in re.finditer(r"\S+", TEXT)]
    return Document("doc", TEXT, [Utterance(0, 23, "A"), Utterance(24, 43, "B")], tokens)


def can_be_declared(scheme):
    """A document that declares none can still use the names that a scheme may not."""
    reserved = {"REFERRING", "ENTITY", "PREDICTED", "même genre", "coref"}
    return reserved.isdisjoint([*scheme.features, *scheme.relations.other])


@st.composite
def documents(draw):
    scheme = draw(schemes())
    document = unannotated()
    document.scheme = draw(st.sampled_from([scheme, None])) if can_be_declared(scheme) else None
    chains = {}
    for number, span in enumerate(draw(some(st.sampled_from(SPANS), 6).filter(bool))):
        mention = Mention(f"m{number}", [span], draw(st.sampled_from([*scheme.types, None])))
        mention.referring = number == 0 or draw(st.integers(0, 7)) < 7
        for name, values in scheme.features.items():
            if draw(st.booleans()):
                mention.features[name] = draw(st.sampled_from(values) if values else names(VALUES))
        document.mentions.append(mention)
        chains.setdefault(draw(st.integers(0, 2)), []).append(mention.id)
    set_chains(document, chains.values())
    first, *others = entities = document.entities
    for entity, name in zip(entities, draw(some(names(ENTITIES), 3)), strict=False):
        for mention in entity.mentions:
            mention.entity = name
    for entity, kind in zip(others, scheme.relations.other, strict=False):
        link = Relation(f"r{entity.number}", kind, entity.first.id, first.first.id)
        document.relations.append(link)
    return document


def annotation(document, named):
    """Some formats make up a name for each entity, so only the `named` mentions' names count."""
    span_of = {mention.id: mention.spans[0] for mention in document.mentions}
    referring = [mention for mention in document.mentions if mention.referring]
    links = [link for link in document.relations if link.type not in COREFERENCE_TYPES]
    return {
        "chains": sorted([span_of[name] for name in chain] for chain in document.chains),
        Aspect.EXPLETIVES: {m.spans[0] for m in document.mentions if not m.referring},
        Aspect.TYPES: {m.spans[0]: m.confirmed_values().get("type") for m in referring},
        Aspect.FEATURES: {m.spans[0]: m.features for m in referring},
        Aspect.LABELS: {m.spans[0]: m.entity for m in referring if m.spans[0] in named},
        Aspect.OTHER_LINKS: {(r.type, span_of[r.source], span_of[r.target]) for r in links},
    }


ADMISSIONS = {
    Aspect.FEATURES: ["which mentions of an entity had no etype"],
    Aspect.LABELS: ["entity names that would not tell the chains apart"],
    Aspect.OTHER_LINKS: [
        "types and features of bridging relations",
        "which mention of an entity a link points at",
        'links called "coref", which would join two chains',
    ],
}


def check_unchanged(document, again, losses):
    named = {mention.spans[0] for mention in document.mentions if mention.entity}
    before, after = annotation(document, named), annotation(again, named)
    for aspect in before.keys() - {"chains"}:
        if losses.keys() & {aspect.value, *ADMISSIONS.get(aspect, ())}:
            del before[aspect], after[aspect]
    assert after == before


def there_and_back(document, format):
    with tempfile.TemporaryDirectory() as folder:
        path, losses = Path(folder, "written"), {}
        if format == PROJECT:
            path.write_bytes(project_zip([document], "p", "http://h/chains"))
        else:
            losses = glozz_io.write(document, path, format)
        (again,) = glozz_io.read(path, on_diagnostic=lambda _: None)
    check_unchanged(document, again, losses)
    return again, losses


@pytest.mark.parametrize("format", TWO_WAY)
@given(documents(), st.sampled_from(TWO_WAY))
def test_no_format_changes_the_annotation(format, document, next_format):
    again, losses = there_and_back(document, format)
    if format in ("json", "jsonl", "glozz", "tei", "tei-p5"):
        assert all("would join two chains" in loss for loss in losses)
    there_and_back(again, next_format)


@given(documents())
def test_nor_does_a_project(document):
    there_and_back(document, PROJECT)


@pytest.mark.parametrize("format", [*TWO_WAY, PROJECT])
@pytest.mark.parametrize("kind", TYPES)
def test_nor_do_all_the_names_that_mean_something_to_a_format(format, kind):
    document = unannotated()
    for number, span in enumerate(SPANS):
        features = {name: VALUES[(rank + number // 3) % 6] for rank, name in enumerate(FEATURES)}
        document.mentions.append(Mention(f"m{number}", [span], kind, features=features))
    document.mentions[0].entity = document.mentions[6].entity = "Minou"
    set_chains(document, [["m0", "m6"]])
    for number, name in enumerate(LINKS, 1):
        document.relations.append(Relation(f"r{number}", name, f"m{number}", "m0"))
    there_and_back(document, format)


@given(schemes().filter(can_be_declared))
def test_a_printed_scheme_reads_back(scheme):
    assert from_toml(to_toml(scheme), "s.toml") == scheme
