"""The parser's view of a mention, and decoding by the rules. The sentences are model-labelled."""

import csv
import re
from dataclasses import replace

import pytest
from samples import span_of

import glozz_io
import model
from glozz_io import Document, Mention
from glozz_io.formats.maillon_json.serialisation import to_json
from glozz_io.text.segmentation import segmented
from model.inference.annotation import DOUBT
from model.inference.decoding import Links, decode_chains
from model.inference.grammar import subject_and_object
from model.inference.prediction import GivenMention
from model.training.examples import Example
from model.training.overruling import RuleCounts


@pytest.fixture(scope="module")
def democrat():
    return model.load("democrat")


def entities(decoded):
    return [choices[0].entity for choices in decoded.choices]


def two_mentions(marked):
    text, spans = re.sub(r"[][]", "", marked), []
    for rank, found in enumerate(re.finditer(r"\[(.*?)\]", marked)):
        spans.append((found.start() - 2 * rank, found.end() - 2 * rank - 2))
    return segmented("t", text), spans


def are_one(model_, marked, labels=(None, None)):
    document, spans = two_mentions(marked)
    given = [GivenMention([span], label) for span, label in zip(spans, labels, strict=True)]
    found = model_.predictor.read(document).predict(given).mentions
    return len({mention.choices[0].entity for mention in found if mention.span in spans}) == 1


@pytest.mark.parametrize(
    "marked",
    [
        "Sophie a revu Hélène. [Elle] [l']a embrassée.",
        "[Julien] veut [le] voir demain.",
        "[Je] [vous] remercie, madame.",
        "[M. Perrin] lisait. [Mlle Perrin] cousait.",
        "[Paul Rivière] est médecin. [Jacques Rivière] est avocat.",
        "[Nantes] a gagné. [Rennes] a perdu.",
        "[Une femme] chantait. [Une autre femme] dansait.",
        "[Le petit chien] aboie. [Le grand chien] dort.",
        "Sophie aime sa sœur. [Elle] [l']appelle tous les soirs.",
    ],
)
def test_grammar_keeps_these_apart(democrat, marked):
    assert not are_one(democrat, marked)
    assert are_one(democrat, marked, ("same", "same"))


@pytest.mark.parametrize(
    "marked",
    [
        "Pierre est fatigué. [Il] [se] couche tôt.",
        "[Je] [me] souviens de tout.",
        "— [Vous] partez déjà ?\n— [Je] dois rentrer.",
        "[Victor Lambert] est arrivé. [M. Lambert] semblait las.",
        "[Le président du club], Marc Tessier, a parlé. [Tessier] était ému.",
    ],
)
def test_grammar_leaves_these_together(democrat, marked):
    assert are_one(democrat, marked)


@pytest.mark.parametrize(
    ("marked", "is_forbidden"),
    [
        ("[Elle] [l']appelle tous les soirs.", True),
        ("[Il] [le] restaure avec soin.", True),
        ("[Elle] [la] nomme à ce poste.", True),
        ("[Il] [le] devine toujours.", True),
        ("[Il] [le] laisse partir.", True),
        ("[Elle] ferme [la porte].", True),
        ("[Marie] est [ma voisine].", False),
        ("[Anne] devient [la présidente du club].", False),
        ("[Cet homme] s'appelle [Victor Lambert].", False),
        ("[Je] m'appelle [Julie].", False),
        ("[Elle] se prénomme [Claire].", False),
    ],
)
def test_the_parse_and_not_the_verb_says_what_is_an_object(democrat, marked, is_forbidden):
    document, spans = two_mentions(marked)
    scored_text = democrat.predictor.read(document)
    view = scored_text.view
    phrases = scored_text.span_scores.phrases([view.word_span([span]) for span in spans])
    assert bool(list(subject_and_object(view, phrases))) == is_forbidden


@pytest.mark.parametrize(
    ("third", "fourth", "expected"), [(0.55, 0.9, [1, 0]), (0.9, 0.55, [0, 1])]
)
def test_the_weaker_of_two_links_gives_way_and_is_a_doubt(third, fourth, expected):
    links = [Links(1, []), Links(1, []), *(Links(0, [(0, p), (1, 1 - p)]) for p in (third, fourth))]
    decoded = decode_chains(links, {}, disjoint={3: [2]})
    assert entities(decoded) == [0, 1, *expected]
    assert [c[0].probability < DOUBT for c in decoded.choices[2:]] == [e == 1 for e in expected]


def test_a_rule_holds_between_entities_and_yields_to_the_annotator():
    links = [Links(1, []), Links(0.1, [(0, 0.9)]), Links(0.2, [(1, 0.8)]), Links(0.2, [(2, 0.8)])]
    assert entities(decode_chains(links[:3], {}, disjoint={2: [0]})) == [0, 0, 2]
    assert entities(decode_chains(links[:3], {0: "a", 2: "a"}, disjoint={2: [1]}))[1] == 1
    assert entities(decode_chains(links, {0: "a", 2: "a"}, disjoint={2: [0], 3: [0]})) == ["a"] * 4


def test_a_corpus_that_breaks_a_rule_does_without_it(democrat):
    text = "Le chef du groupe parle. " * 10
    spans = [(start + shift, start + 17) for start in range(0, 250, 25) for shift in (0, 8)]
    document = segmented("t", text)
    document.mentions = [Mention(f"m{n}", [span]) for n, span in enumerate(spans)]
    for chains, expected in (([[m.id for m in document.mentions]], True), (None, False)):
        own = replace(document, chains=chains or [[m.id] for m in document.mentions])
        (counts := RuleCounts()).add(democrat.predictor.read(own), Example.of(own))
        assert ("own_complement" in counts.overruled(())) == expected


def test_each_mention_has_a_main_word_a_category_and_a_function(democrat, tiny_model):
    text = "Mme Aubry vend cette vieille ferme à un voisin qui aime le chien de sa fille, et sort."
    expected = {
        "Mme Aubry": ("Aubry", "name", "subject"),
        "cette vieille ferme": ("ferme", "demonstrative", "object"),
        "un voisin": ("voisin", "indefinite", "oblique"),
        "qui": ("qui", "relative-pronoun", "subject"),
        "le chien de sa fille": ("chien", "definite", "object"),
        "sa fille": ("fille", "definite", "noun-complement"),
        "sa": ("sa", "possessive", "other"),
        "sort": ("sort", "zero-subject", "subject"),
    }
    mentions = [Mention(words, [span_of(text, words)]) for words in expected]
    for own in (democrat, model.load(tiny_model)):
        done = own.annotate(Document("t", text, mentions=mentions), keep_chains=True)
        found = {m.id: (text[slice(*m.head)], m.category, m.function) for m in done.mentions}
        assert found == expected


def test_no_possessive_is_a_noun_and_no_mention_has_a_hyphen(democrat):
    done = democrat.annotate("Viendra-t-il avec son frère ? demanda-t-elle. Prends-le.")
    types = {done.text_of(mention): mention.type for mention in done.mentions}
    assert {"il": "PR", "son": "PR", "elle": "PR"}.items() <= types.items()
    assert not any("-" in words for words in types)


def test_a_main_word_goes_when_its_span_is_edited(democrat, tmp_path):
    done = democrat.annotate("Le vieux chat dort.")
    done.mentions[0].spans = [(0, 8)]
    (tmp_path / "t.json").write_text(to_json(done), "utf-8")
    assert glozz_io.read(tmp_path / "t.json")[0].mentions[0].head is None


def test_stability_and_relation_types_follow_the_main_words(maillon, tmp_path):
    (tmp_path / "t.sacr").write_text(
        "{a La pauvre servante} entra. {a La pauvre orpheline} pleura.\n\n"
        "{b Louise Hamel} entra. {b Mlle Hamel} salua et {b sortit}.",
        "utf-8",
    )
    assert maillon("stats", "t.sacr", "-o", "out")[0] == 0
    rows = csv.DictReader(
        (tmp_path / "out/chains.csv").read_text("utf-8-sig").splitlines(), delimiter=";"
    )
    assert [row["stability"][0] for row in rows] == ["0", "1"]
    assert maillon("annotate", "t.sacr", "--keep-chains", "-o", "t.json")[0] == 0
    relations = glozz_io.read(tmp_path / "t.json")[0].relations
    assert [relation.type for relation in relations] == ["INDIRECTE", "DIRECTE", "ANAPHORE"]
