"""Whoever sides with one annotator at every doubt gets that annotator's version."""

from collections import Counter
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from random import Random
from types import SimpleNamespace

import msgspec
import pytest
from node import javascript
from reviewing import Tab, reviewing
from samples import chains_of, span_of

import glozz_io
from glozz_io import Coverage, Mention, Relation
from glozz_io.comparison.votes_in_words import votes_in_words
from glozz_io.document import COREFERENCE_TYPES, Rejections, is_within, set_chains
from glozz_io.text.segmentation import segmented
from maillon.campaign.merging.merge import merge_versions
from maillon.corpus.passages import Passages
from maillon.web.steps import Steps
from maillon.web.tables import Tables

NAMES = ["anna", "bob", "carl", "dora", "emil"]
ENTITIES = ["Léa", "la mère", "le maire", None, None]
VALUES = {"type": ["N", "PR"], "GENRE": ["M", "F", ""], "degré d'animation": ["animé", "", ""]}


@pytest.fixture(scope="module")
def side_with():
    def run(name, merged):
        tables = Tables(merged, Passages(merged))
        given = msgspec.to_builtins([name, tables.passages.layout, tables.whole()])
        outcome = Steps(tables).take(tables, call("sideWith", *given))
        assert outcome.refusals == {}
        return outcome.tables.document

    with javascript(Path(__file__).with_name("siding.js")) as call:
        yield run


def random_team(random):
    """Versions of one draft. Words come many times, so that they do not tell a mention."""
    words = random.choices(["elle", "lui", "le", "chat", "Zoé", "😀", "rit\n"], k=30)
    blank = segmented("t", " ".join(words).strip())
    tokens, noise = blank.tokens, random.choice([0.03, 0.15, 0.5])
    places = [[token] for token in random.sample(tokens, 12)]
    for first in random.sample(range(len(tokens) - 3), 3):
        places += [[(tokens[first][0], tokens[first + 1][1])], [tokens[first], tokens[first + 3]]]

    def choices():
        own = {name: random.choice(values) for name, values in VALUES.items()}
        link = random.choice(["ASSOC", "MEMBRE"]), random.randrange(6 * len(places))
        own |= {"marked": random.random() < 0.7, "refers": random.random() < 0.9, "link": link}
        return own | {"chain": random.randrange(len(ENTITIES)), "open": random.random() < 0.05}

    def varied(draft):
        return {k: x if random.random() < noise else draft[k] for k, x in choices().items()}

    drafts = [choices() for _ in places]
    team = {}
    for name in NAMES[: random.randint(2, 5)]:
        ends = sorted(random.sample(range(len(blank.text)), 2))
        ranges = [tuple(ends)] if random.random() < 0.25 else None
        labels = random.sample(ENTITIES, len(ENTITIES)) if random.random() < noise else ENTITIES
        version = replace(blank, annotated=Coverage(ranges=ranges))
        team[name] = annotated(version, zip(places, map(varied, drafts), strict=True), labels)
    return team


def annotated(blank, decisions, labels):
    document, chains = replace(blank, mentions=[], relations=[]), [[] for _ in labels]
    for number, (spans, own) in enumerate(decisions):
        if own["marked"] and is_within(spans[0], document.annotated.ranges):
            features = {name: own[name] for name in VALUES if own[name]}
            mention = Mention(str(number), spans, features.pop("type"), own["refers"], features)
            mention.chain_unknown = own["refers"] and own["open"]
            if own["refers"] and not own["open"]:
                mention.entity = labels[own["chain"]]
                chains[own["chain"]].append(mention.id)
            document.mentions.append(mention)
            kind, target = own["link"]
            document.relations.append(Relation(f"l{number}", kind, mention.id, str(target)))
    ids = {mention.id for mention in document.mentions if mention.referring}
    links = (link for link in document.relations if link.source in ids)
    document.relations = [link for link in links if link.target in ids - {link.source}]
    set_chains(document, chains)
    return document


def assert_restored(result, version):
    """What she left undone stays as her colleagues did it."""
    hers = {tuple(m.spans): m for m in version.mentions}
    found = {
        tuple(m.spans): m
        for m in result.mentions
        if tuple(m.spans) in hers or is_within(m.spans[0], version.annotated.ranges)
    }
    assert found.keys() == hers.keys()
    used = {name for mention in version.mentions for name in mention.values()}
    chained = {place for place, m in hers.items() if m.referring and not m.chain_unknown}
    for place, mention in hers.items():
        assert found[place].referring == mention.referring
        assert {k: x for k, x in found[place].values().items() if k in used} == mention.values()
        if place in chained and any(m.entity for m in version.mentions):
            assert found[place].entity == mention.entity
    assert partition(result, chained) == partition(version, chained)
    assert not links(version, chained, hers) - links(result, chained, hers, anywhere=True)
    assert not links(result, chained, hers) - links(version, chained, hers)
    assert not any(mention.doubtful for mention in result.mentions)


def partition(document, chained):
    groups = ({tuple(m.spans) for m in entity.mentions} & chained for entity in document.entities)
    return set(map(frozenset, filter(None, groups)))


def links(document, chained, hers, anywhere=False):
    """Each end is an entity, known by the first mention that she chained in it."""
    places = {mention.id: tuple(mention.spans) for mention in document.mentions}
    ends = dict(places)
    for chain in document.chains:
        if own := {places[name] for name in chain} & chained:
            ends |= {n: min(own) for n in chain if places[n] in own or places[n] not in hers}
    return Counter(
        (link.type, ends[link.source], ends[link.target])
        for link in document.relations
        if link.type not in COREFERENCE_TYPES
        and (anywhere or {places[link.source], places[link.target]} <= hers.keys())
    )


def tie_breaker(opinion):
    return lambda: SimpleNamespace(annotate=lambda document, keep_mentions: opinion)


def doubts_of(merged):
    return {merged.text_of(m): votes_in_words(merged)[m.id] for m in merged.mentions if m.doubtful}


@pytest.mark.parametrize("seed", range(6))
def test_siding_with_an_annotator_restores_her_version(side_with, seed):
    random = Random(seed)
    for _ in range(15):
        team = random_team(random)
        merged = merge_versions(deepcopy(team), tie_breaker(team["bob"]) if seed % 2 else None)
        for name, version in team.items():
            assert_restored(side_with(name, merged), version)


def test_annotators_who_agree_have_no_dispute():
    random = Random(0)
    for _ in range(50):
        version = random_team(random)["anna"]
        merged = merge_versions({name: deepcopy(version) for name in NAMES[:3]}, None)
        assert_restored(merged, version)


TEXT = "Léa voit Zoé puis elle lui parle et sa sœur rit"


def version(*chains, label=None, **changes):
    mentions = [Mention(words, [span_of(TEXT, words)]) for chain in chains for words in chain]
    mentions[0].entity = label
    document = replace(segmented("t", TEXT), mentions=mentions, **changes)
    set_chains(document, chains)
    return document


def merge(*versions):
    return merge_versions(dict(zip(NAMES, versions, strict=False)), None)


@pytest.mark.parametrize("moved", ["Léa", "elle", "sa"])
def test_one_moved_mention_is_one_doubt(moved):
    chain, other = ["Léa", "elle", "parle", "sa"], ["Zoé", "lui"]
    rest = [words for words in chain if words != moved]
    assert list(doubts_of(merge(version(chain, other), version(rest, [*other, moved])))) == [moved]


def test_a_disputed_boundary_is_one_doubt_and_hides_no_other_difference():
    short, long = version(["Léa", "elle"], ["sœur"]), version(["Léa", "elle"], ["sa sœur"])
    assert doubts_of(merge(short, long, short)) == {
        "sœur": "marked as « sa sœur » by bob; marked as « sœur » by anna, carl"
    }
    (said,) = doubts_of(merge(short, version(["Léa", "elle", "sa sœur"]))).values()
    assert "marked as « sœur » by anna" in said
    assert "bob links it to" in said


def test_a_possessive_is_no_other_boundary_of_its_phrase():
    assert list(doubts_of(merge(version(["sa"]), version(["sa sœur"])))) == ["sa sœur", "sa"]


@pytest.mark.parametrize(
    ("labels", "doubts"),
    [
        (("M", "set_12"), {}),
        (("Léa #1", "la mère"), {}),
        (("la fille", "la mère"), {"Léa": "entity name: la fille (anna), la mère (bob)"}),
    ],
)
def test_names_are_compared_and_mere_labels_are_not(labels, doubts):
    assert doubts_of(merge(*(version(["Léa", "elle"], label=x) for x in labels))) == doubts


def test_a_feature_that_somebody_did_not_annotate_is_no_dispute_but_a_rare_one_is():
    anna, bob = (version(["Léa", "elle"], ["Zoé"]) for _ in range(2))
    for mention in anna.mentions:
        mention.features["GENRE"] = "F"
    anna.mentions[1].features["GEN"] = "oui"
    assert doubts_of(merge(anna, bob)) == {"Zoé": "GEN: oui (anna), nothing (bob)"}


def test_mentions_are_kept_if_there_is_no_neighbour_to_name_them_on():
    assert list(doubts_of(merge(version(["Léa"]), version(["Zoé"]), version(["lui"])))) == [
        "Léa",
        "Zoé",
        "lui",
    ]


def test_what_the_annotators_share_is_kept_whole():
    anna = version(["Léa", "elle", "sa"], ["Zoé"])
    anna.mentions[0].features["NEW"] = "NO"
    anna.mentions.append(Mention("twin", [span_of(TEXT, "elle")]))
    set_chains(anna, [*anna.chains, ["Zoé", "twin"]])
    anna.relations = [Relation("r", "ANAPHORE", "sa", "elle", {"ID_LOC": "YES"})]
    merged = merge(anna, replace(anna, mentions=anna.mentions[::-1]))
    assert (chains_of(merged), doubts_of(merged)) == (chains_of(anna), {})
    assert merged.mentions[0].features == {"NEW": "NO"}
    assert [link.features for link in merged.relations if link.features] == [{"ID_LOC": "YES"}]


def test_an_annotators_own_doubt_and_a_links_feature_are_not_hidden():
    anna, bob = (
        version(["Léa"], ["sa sœur"], relations=[Relation("b", "ASSOC", "sa sœur", "Léa", own)])
        for own in ({"sorte": "parenté"}, {})
    )
    bob.mentions[0].doubtful = True
    assert doubts_of(merge(anna, bob)) == {
        "Léa": "doubted by bob",
        "sa sœur": "ASSOC to « Léa », sorte: parenté (anna), nothing (bob)",
    }


def test_relations_that_point_forwards_are_all_kept():
    links = [Relation(end, "ANAPHORE", "Léa", end, {"GENRE": "YES"}) for end in ("elle", "sa")]
    merged = merge(*(version(["Léa", "elle", "sa"], relations=links) for _ in range(2)))
    found = [(link.source, link.target, link.features) for link in merged.relations]
    assert found == [("m1", end, {"GENRE": "YES"}) for end in ("m2", "m3")]


def test_a_coreference_relations_feature_is_not_settled_out_of_sight():
    relations = (Relation("r", "ANAPHORE", "elle", "Léa", {"ID_LOC": x}) for x in ("YES", "NO"))
    merged = merge(*(version(["Léa", "elle"], relations=[link]) for link in relations))
    assert doubts_of(merged) == {"elle": "ANAPHORE to « Léa », ID_LOC: YES (anna), NO (bob)"}


def test_a_disputed_expletive_is_counted_as_a_doubt(maillon, tmp_path):
    for name, refers in zip(NAMES, (False, False, True), strict=False):
        document = version(["Léa"], ["elle"])
        document.mentions[1].referring = refers
        set_chains(document, [])
        glozz_io.write(document, tmp_path / f"{name}.json")
    said = maillon("merge", "anna.json", "bob.json", "carl.json", "-o", "m", "--no-model")[2]
    assert "1 mention, and 1 doubt to settle" in said


def test_the_first_annotators_rejections_do_not_bind_the_adjudicator():
    anna = version(["Léa"], author="anna", rejected=Rejections([[(9, 12)]]))
    merged = merge(anna, version(["Léa"], ["Zoé"]))
    assert (merged.rejected, merged.author) == (Rejections(), None)


@pytest.mark.parametrize("name", NAMES[:3])
def test_the_cards_buttons_restore_each_version(browser, maillon, tmp_path, name):
    team = {
        "anna": version(["Léa", "elle", "sa"], ["Zoé", "lui"]),
        "bob": version(["Léa", "lui", "sa"], ["Zoé", "elle"]),
        "carl": version(["Léa", "sa"], ["Zoé", "sa sœur"], ["elle", "lui"]),
    }
    for annotator, document in team.items():
        glozz_io.write(document, tmp_path / f"{annotator}.json")
    assert maillon("merge", "anna.json", "bob.json", "carl.json", "-o", "m", "--no-model")[0] == 0
    (merged,) = glozz_io.read(tmp_path / "m")
    with reviewing(tmp_path, "m", "--no-learning") as server, browser.new_context() as context:
        tab = Tab(context, server, "t")
        tab.press("d")
        for _ in doubts_of(merged):
            for line in tab.page.locator(".reasons p", has_text=name).all():
                line.get_by_role("button").click()
                tab.wait()
            tab.press("Space")
        assert_restored(tab.saved(), team[name])
