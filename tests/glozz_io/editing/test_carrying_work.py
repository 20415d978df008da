"""Carrying a person's work onto a text that was corrected elsewhere."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import campaign, chains_of, rich_document, span_of

from glozz_io import Coverage, Document, Mention
from glozz_io.document import set_chains
from glozz_io.editing.transfer import carry_work
from glozz_io.text.segmentation import segmented
from glozz_io.text.text_change import Replacement, TextChange
from glozz_io.text.tokeniser import tokenise

TALK = (
    "Ana : hier Gaston a vendu son vieux chevel au marché\n"
    "Ben : et il a racheté une moto rouge tout de suite après\n"
    "Ana : oui elle fait un bruit terrible dans la rue\n"
    "Ben : les voisins se plaignent déjà du vacarme le soir"
)


def work():
    document = segmented("talk", TALK)
    words = ["Gaston", "son vieux chevel", "il", "une moto rouge", "elle", "les voisins"]
    document.mentions = [Mention(own, [span_of(TALK, own)]) for own in words]
    document.annotated, document.author = Coverage(), "Ana"
    set_chains(document, [["Gaston", "il"], ["une moto rouge", "elle"]])
    return document


def onto(old, new):
    return carry_work(work(), segmented("corrected", TALK.replace(old, new)))


def words_of(carried):
    return {m.id: carried.document.text_of(m) for m in carried.document.mentions}


def fates(carried):
    return {item.mention.id: item.fate for item in carried.disturbed}


@pytest.mark.parametrize(
    ("old", "new", "mention", "words", "fate"),
    [
        ("chevel", "cheval", "son vieux chevel", "son vieux cheval", None),
        ("une moto", "une grosse moto", "une moto rouge", "une grosse moto rouge", None),
        ("rouge tout", "rouge euh tout", "une moto rouge", "une moto rouge", None),
        ("son vieux", "son", "son vieux chevel", "son chevel", None),
        ("moto rouge", "moto", "une moto rouge", "une moto", "cut"),
        ("et il a", "et a", "il", None, "lost"),
        ("oui elle", "oui ça", "elle", "ça", "reworded"),
        ("et il a", "et il il a", "il", "il", "unsure"),
    ],
)
def test_a_mention_follows_its_words_or_is_listed(old, new, mention, words, fate):
    carried = onto(old, new)
    assert words_of(carried).get(mention) == words
    assert fates(carried) == ({mention: fate} if fate else {})
    doubts = [m.id for m in carried.document.mentions if m.doubtful]
    assert doubts == ([mention] if fate and words else [])


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("chevel", "cheval", [("words", "chevel", "cheval")]),
        ("hier ", "", [("words", "hier", "")]),
        ("a vendu", "a  vendu", []),
        ("Ana : oui", "Ben : oui", [("speaker", "Ana", "Ben")]),
        ("rouge tout", "rouge\nBen : tout", [("cut", "", "")]),
        ("après\nAna : oui", "après oui", [("speaker", "Ana", "Ben"), ("join", "", "")]),
    ],
)
def test_the_differences_are_those_that_a_person_made(old, new, expected):
    found = [(item.kind, item.old, item.new) for item in onto(old, new).differences]
    assert found == expected


def test_mentions_follow_a_turn_that_has_moved():
    first, second, *others = TALK.split("\n")
    carried = carry_work(work(), segmented("moved", "\n".join([second, *others, first])))
    assert words_of(carried) == {mention.id: mention.id for mention in work().mentions}
    assert not carried.disturbed
    assert [item.kind for item in carried.differences] == ["moved"]


def test_it_keeps_links_values_and_the_author_and_can_be_undone():
    before = replace(rich_document(), author="Ana")
    carried = carry_work(before, Document("other", "alors " + before.text.replace("où", "ou")))
    after = carried.document
    assert (after.id, after.author) == (before.id, "Ana")
    assert chains_of(after) == chains_of(before)
    assert after.relations == before.relations
    assert [m.features for m in after.mentions] == [m.features for m in before.mentions]
    assert carried.edited.edit.inverted().apply(after) == before


def test_new_words_are_not_confirmed():
    carried = onto("la rue", "la rue depuis que Marie l'a prise")
    text = carried.document.text
    assert not any("Marie" in text[start:end] for start, end in carried.document.annotated.ranges)
    assert any("Gaston" in text[start:end] for start, end in carried.document.annotated.ranges)


@given(st.randoms(use_true_random=False))
def test_no_mention_is_misplaced_in_silence(chance):
    (story,) = campaign(1, seed=chance.randrange(9))
    words = [token for token in tokenise(story.text) if story.text[slice(*token)].isalpha()]
    change = TextChange(
        Replacement(*chance.choice([(start, end, ""), (start, start, "euh "), (end, end, "z")]))
        for start, end in chance.sample(words, 3)
    )
    carried = carry_work(story, Document("", change.apply(story.text)))
    places = {mention.id: mention.spans[0] for mention in carried.document.mentions}
    for mention in story.mentions:
        if not change.touches((mention.start, mention.end + 1)) and mention.id not in fates(
            carried
        ):
            assert places[mention.id] == change.carry(mention.spans[0])


def test_a_word_that_matches_by_chance_in_a_rewritten_passage_is_a_doubt():
    start, end = TALK.index("tout de suite"), TALK.index("\nBen : les")
    carried = onto(TALK[start:end], "\nAna : quand Léa passe chez nous elle reste toujours dîner")
    assert "elle" in fates(carried)
