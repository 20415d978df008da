"""The rules that the editor cannot be sent give the same results as Python's, on one table."""

import json
from itertools import combinations
from pathlib import Path
from random import Random

import msgspec
import pytest
from node import javascript

from glozz_io import Document, Mention
from glozz_io.cast.wordings import wording_of
from glozz_io.chains.labels import Labeller, is_made_label
from glozz_io.chains.relations import is_pronoun
from glozz_io.document import Utterance, set_chains
from glozz_io.pages.colours import DISTINCT, chain_colours, distance
from glozz_io.pages.layout import layout_of
from glozz_io.text.offsets import Utf16
from glozz_io.text.tokeniser import hyphens_apart, tokenise
from maillon.campaign.merging.ballots import Ballot
from maillon.campaign.merging.boundaries import rival_boundaries
from maillon.campaign.merging.chain_disputes import settled_mentions
from maillon.campaign.merging.chain_votes import elect_chains
from maillon.corpus.passages import Passages
from maillon.web.tables import Tables
from recommender.inception.plugin import plugin_files

SENTENCES = [
    "Qu’a-t-il dit aujourd'hui ? Est-ce peut-être 3,5 [rire] ?",
    "Voyez-vous, donne-le-moi, ce jour-là jusqu'au rendez-vous...",
    "Mme Bovary et M. de Rênal ont vu le petit docteur Œhl, le 3 mai, chez MM. Roux & Cie.",
    "Que dit‑elle de l‘été, de d´Artagnan et du 'vieux chat' ? Va-t-elle, c'est-à-dire quelqu'un ?",
    "le bu- bureau # là -- c\u0327'a e\u0301te\u0301 ce jour-la\u0300 😀 extra\u00adordinaire",
    "« DES CAFÉS. Toutes les anticonstitutionnellement belles œuvres_d'art ! » dit-il\u200b.",
]


def speech(seed):
    """Lines whose sentences are short, long, or too long for a passage."""
    random = Random(seed)
    words = "le chat dort mais alors Zoé rit, oui ; fin. M. ÉTÉS. « ? 😀".split()
    weights = [20, 20, 20, 2, 2, 12, *[random.choice([0, 1, 2])] * 3, *[0.4] * 6]
    lengths = random.choices([1, 3, 45, 60, 61, 200], [9, 9, 2, 1, 1, 2], k=40)
    return "\n".join(" ".join(random.choices(words, weights, k=length)) for length in lengths)


@pytest.fixture(scope="module")
def editor():
    rules = json.loads(plugin_files()["constants.json"])
    with javascript(Path(__file__).with_name("rules.js")) as call:
        yield lambda name, *arguments: call(name, rules, *arguments)


def as_json(text, spans):
    return [list(span) for span in Utf16(text).spans_to_units(spans)]


@pytest.mark.parametrize("text", SENTENCES)
def test_tokens_and_the_words_that_a_selection_snaps_to(editor, text):
    assert editor("tokens", text) == as_json(text, tokenise(text))
    assert editor("words", text) == as_json(text, hyphens_apart(text, tokenise(text)))


@pytest.mark.parametrize("text", SENTENCES)
def test_the_label_of_any_words(editor, text):
    spans = [(first[0], last[1]) for first, last in combinations(tokenise(text), 2)]
    spans += tokenise(text)
    labeller = Labeller(text)
    taken = {labeller.label(span, set()) for span in spans[::7]}
    expected = [labeller.label(span, taken) for span in spans]
    assert editor("labels", text, as_json(text, spans), list(taken)) == expected


def test_which_words_are_one_wording_and_which_are_names(editor):
    names = ["Mme Roy", "de madame Roy", "M. Roy", "monsieur Roy", "Roy", "d’Éon", "à Éon", "Éon"]
    names += ["du père Roy", "Le père Roy", "Jean-Luc", "Mlle de Cœur", "mademoiselle de Coeur"]
    others = ["le roi", "au roi", "les rois", "des rois", "Maman", "Elle", "de", "du", "l'ami Roy"]
    listed = [*names, *others]
    found = editor("wordings", f"Maman voit {', '.join(names)}. Elle rit.", listed)
    for (one, (key, _)), (other, (its_key, _)) in combinations(zip(listed, found, strict=True), 2):
        assert (key == its_key) == (wording_of(one) == wording_of(other)), (one, other)
    assert [words for words, (_, name) in zip(listed, found, strict=True) if name] == names
    assert found[8][1] == {"words": ["roy"], "title": "monsieur"}


def test_which_labels_were_made(editor):
    labels = ["gare #4", "gare++ #4", "gare+7 #4", "la gare #4", "gare", "a+b #4", "x #12345678"]
    assert editor("areMade", labels) == list(map(is_made_label, labels))


@pytest.mark.parametrize("seed", range(8))
def test_passages(editor, seed):
    text = speech(seed)
    starts = [0, *(offset + 1 for offset, letter in enumerate(text) if letter == "\n")]
    ends = [*(start - 1 for start in starts[1:]), len(text)]
    document = Document("t", text, utterances=list(map(Utterance, starts, ends)))
    assert editor("layout", text, list(map(Utf16(text).to_units, starts))) == layout_of(document)


def test_pronouns_and_the_colours_of_neighbouring_chains(editor):
    words = {"elle": None, "Son": "N", "tout": "N", "ça": "X", "Zoé": "PR", "l’": None}
    document = Document("t", " ".join([*words, *words]))
    for n, (span, kind) in enumerate(
        zip(tokenise(document.text), [*words.values()] * 2, strict=True)
    ):
        document.mentions.append(Mention(str(n), [span], type=kind))
    set_chains(document, [[str(n), str(n + len(words))] for n in range(len(words))])
    tables = Tables(document, Passages(document))
    styles = editor("styles", tables.passages.layout, msgspec.to_builtins(tables.whole()))
    assert [s["isPronoun"] for s in styles] == [is_pronoun(document, m) for m in document.mentions]
    for colours in ([s["colour"] for s in styles[: len(words)]], chain_colours(document).values()):
        assert min(distance(*pair) for pair in combinations(colours, 2)) >= DISTINCT


@pytest.mark.parametrize("seed", range(20))
def test_the_chains_of_a_curation_and_its_disputes(editor, seed):
    random, spans = Random(seed), tokenise("a " * 40)
    truth, ballots = random.choices(range(6), k=len(spans)), []
    for name in range(random.randint(2, 5)):
        chains = {
            str(n): chain if random.random() < 0.8 else random.randrange(9)
            for n, chain in enumerate(truth)
            if random.random() < 0.85
        }
        document = Document("t", "a " * 40, mentions=[Mention(n, [spans[int(n)]]) for n in chains])
        set_chains(document, [[n for n in chains if chains[n] == own] for own in range(9)])
        ballots.append(Ballot(str(name), document))
    places = sorted({place for ballot in ballots for place in ballot.mentions})
    kept = [p for p in places if 2 * sum(p in b.mentions for b in ballots) >= len(ballots)]
    elected = elect_chains(kept, ballots, None)
    settled = settled_mentions(elected, ballots)
    numbers = {place: number for number, chain in enumerate(elected) for place in chain}
    table = [
        {
            "labels": [f"e{b.chain_at[place]}" if place in b.chain_at else None for b in ballots],
            "count": 1,
            "isKept": place in kept,
        }
        for place in places
    ]
    assert editor("chains", table) == [
        {"chain": numbers[p], "isSettled": p in settled} if p in kept else None for p in places
    ]


@pytest.mark.parametrize("seed", range(20))
def test_the_boundaries_that_are_one_dispute(editor, seed):
    random, ballots = Random(seed), []
    text = " ".join(random.choices(["sa", "la", "gare", "voisine"], k=14))
    words = tokenise(text)
    for name in range(random.randint(2, 5)):
        firsts = random.sample(range(len(words) - 3), 5)
        spans = [(words[n][0], words[n + random.randrange(3)][1]) for n in firsts]
        mentions = [Mention(str(span), [span]) for span in spans]
        ballots.append(Ballot(str(name), Document("t", text, mentions=mentions)))
    places = sorted({place for ballot in ballots for place in ballot.mentions})
    table = [{"spans": p.spans, "by": [b.name for b in ballots if p in b.mentions]} for p in places]
    expected = [[list(place.spans[0]) for place in group] for group in rival_boundaries(ballots)]
    found = editor("boundaries", text, table, len(ballots))
    assert sorted(map(sorted, found)) == sorted(map(sorted, expected))
