"""Decoding with a cast. The texts are made up, and model-labelled."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from inception import ask, make_cas, predict_request
from projects import Project
from samples import span_of

import model
from glozz_io.cast.rows import numbered
from glozz_io.editing.authorship import persons_work
from glozz_io.text.segmentation import segmented
from maillon import annotate
from model.inference.characters import GivenCast
from model.inference.decoding import Characters, Links, decode_chains
from model.inference.prediction import GivenMention
from model.scoring.metrics import Scores

STORY = """La jeune femme poussa la porte. Elle s'appelait Odette, et elle venait de loin.
Mme Kerbrat la regarda longtemps. Puis Mme Kerbrat servit la soupe.
Le soir, la pauvre Odette monta se coucher. Odette et Mme Kerbrat dormirent mal.
Au matin, la patronne descendit. On vit Odette au puits, et Mme Kerbrat au jardin."""
CAST = numbered([("Odette", "La nièce"), ("Mme Kerbrat", "Tante"), ("la patronne", "Tante")])


@pytest.fixture(scope="module")
def democrat():
    return model.load("democrat")


def entities(links, **options):
    return [choices[0].entity for choices in decode_chains(links, {}, **options).choices]


def chains_of(document):
    return [[document.text_of(mention) for mention in e.mentions] for e in document.entities]


@st.composite
def scored_mentions(draw):
    weights = st.floats(0.001, 1)
    count = draw(st.integers(1, 12))
    links = [Links(draw(weights), [(n, draw(weights)) for n in range(k)]) for k in range(count)]
    places = st.integers(0, count - 1)
    rivals = draw(st.lists(st.tuples(places, places), max_size=4))
    disjoint = {later: [earlier] for earlier, later in rivals if earlier < later}
    bearers = draw(st.dictionaries(places, st.sampled_from("ABC")))
    return links, disjoint, dict(sorted(bearers.items()))


@given(scored_mentions())
def test_whatever_the_scores_a_character_is_one_entity_and_two_are_never_one(scored):
    links, disjoint, bearers = scored
    found = entities(links, disjoint=disjoint, characters=Characters(bearers))
    pairs = {(name, found[position]) for position, name in bearers.items()}
    assert len(pairs) == len(set(bearers.values())) == len({entity for _, entity in pairs})


def test_a_doubt_between_characters_is_passed_on_to_the_next_pronoun():
    links = [Links(1, []), Links(1, []), Links(0, [(0, 0.55), (1, 0.45)])]
    links.append(Links(0, [(2, 0.7), (1, 0.3)]))
    assert entities(links) == [0, 1, 0, 0]
    assert entities(links, characters=Characters({0: "A", 1: "B"})) == [0, 1, 0, 1]


def test_a_cast_joins_its_wordings_and_names_their_chains(democrat):
    document = segmented("story", STORY)
    document.cast = CAST
    result = democrat.annotate(document)
    names = {result.text_of(mention): mention.entity for mention in result.mentions}
    assert names["la patronne"] == names["Mme Kerbrat"] == "Tante"
    assert names["la pauvre Odette"] == names["Odette"] == "La nièce"
    assert names["Odette et Mme Kerbrat"] is None
    assert persons_work(result).hints == []


def test_without_a_cast_frequent_names_stay_apart_and_nothing_is_named(democrat):
    result = democrat.annotate(STORY)
    with_names = [chain for chain in chains_of(result) if {"Odette", "Mme Kerbrat"} & {*chain}]
    assert [chain.count("Mme Kerbrat") for chain in with_names] == [0, 4]
    assert not any(mention.entity for mention in result.mentions)


@pytest.mark.parametrize(("moved", "expected"), [(1, "La nièce"), (2, "Tante")])
def test_a_wording_follows_her_once_she_has_moved_it_twice(democrat, moved, expected):
    places = [span_of(STORY, "Odette", rank) for rank in (0, 2, 3)]
    own = [GivenMention([span], "Tante") for span in places[:moved]]
    own.append(GivenMention([span_of(STORY, "La jeune femme")], "La nièce"))
    cast = GivenCast(CAST, {"Tante": "Tante", "La nièce": "La nièce"})
    found = democrat.predictor.read(segmented("story", STORY)).predict(own, cast=cast).mentions
    assert next(m.choices[0].entity for m in found if m.span == places[2]) == expected


def test_a_new_entity_for_a_later_name_does_not_take_the_earlier_ones(democrat):
    places = [span_of(STORY, "Odette", rank) for rank in (0, 2, 3)]
    scored_text = democrat.predictor.read(segmented("story", STORY))
    found = scored_text.predict([GivenMention([places[1]], "new")], adopts=False).mentions
    first, own, last = (m.choices[0].entity for m in found if m.span in places)
    assert first == last != own


def test_the_speaker_is_found_from_a_tag_and_from_alternation(democrat):
    text = (
        "Luc et Anne marchaient.\n— Je pars, dit Luc.\n— Je reste, répondit Anne.\n— Moi aussi.\n"
        "Anne dit : « Je rentre. »"
    )
    scored_text = democrat.predictor.read(segmented("talk", text))
    mentions = scored_text.predict().mentions
    found = scored_text.constraints([mention.words for mention in mentions]).speakers
    pairs = [[text[slice(*mentions[n].span)] for n in (x.pronoun, x.person)] for x in found]
    assert pairs == [["Je", "Luc"], ["Je", "Anne"], ["Moi", "Luc"], ["Je", "Anne"]]


@pytest.mark.parametrize(
    ("text", "chains"),
    [
        ("Marie a un chat. Il dort.", [["Marie"], ["un chat", "Il"]]),
        ("Paul a une tortue. Elle dort.", [["Paul"], ["une tortue", "Elle"]]),
        ("Marie a un chat.", [["Marie"], ["un chat"]]),
        ("Le chat dort.", [["Le chat"]]),
    ],
)
def test_a_newcomers_first_sentences(democrat, text, chains):
    assert chains_of(democrat.annotate(text)) == chains


def test_in_inception_a_character_is_labelled_with_its_name(client):
    found = ask(client, predict_request(make_cas(STORY)))
    best = {(s.begin, s.end): s.nom for s in sorted(found, key=lambda s: s.nom_score)}
    labels = {x for span, x in best.items() if STORY[slice(*span)] in ("Odette", "Mme Kerbrat")}
    assert sorted(label.split()[0] for label in labels) == ["Kerbrat", "Odette"]


def test_in_a_project_a_character_is_labelled_as_its_cast_says(client):
    document = segmented("story", STORY)
    document.cast = CAST
    project = Project(document)
    found = project.suggested(client, project.open("story"))
    assert {s.entity for s in found if s.get_covered_text() == "la patronne"} == {"Tante"}


def test_the_longest_chains_are_paired_one_to_one():
    scores = Scores()
    key = [range(6), range(6, 10), *([n] for n in range(10, 30))]
    scores.add(key, [range(9), [9], *([n] for n in range(10, 30))])
    assert scores["longest_chains"].recall == pytest.approx((6 + 1 + 8) / 18)
    assert scores["longest_chains"].precision == pytest.approx((6 + 1 + 8) / 18)


def test_the_proposed_table_can_be_edited_and_given_back(maillon, tmp_path):
    (tmp_path / "story.txt").write_text(STORY, "utf-8")
    assert maillon("cast", "story.txt", "-o", "cast.csv")[0] == 0
    table = (tmp_path / "cast.csv").read_text("utf-8-sig")
    assert table.splitlines()[0] == "wording;character;count;documents;contexts"
    assert "Odette;Odette;4;1;" in table
    (tmp_path / "cast.csv").write_text(f"{table}la patronne;Mme Kerbrat\n", "cp1252")
    assert maillon("cast", "story.txt", "-o", "cast.csv")[0] == 1
    maillon("annotate", "story.txt", "--cast", "cast.csv", "-o", "out.json")
    mentions = json.loads((tmp_path / "out.json").read_text("utf-8"))["mentions"]
    own = next(m for m in mentions if STORY[slice(*m["spans"][0])] == "la patronne")
    assert own["entity"] == "Mme Kerbrat"
    named = annotate(STORY, cast=tmp_path / "cast.csv").mentions
    assert next(m.entity.name for m in named if m.text == "la patronne") == "Mme Kerbrat"
