"""Annotators who have corrected the text differently."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import chains_of, span_of

import glozz_io
from glozz_io import Coverage, Mention
from glozz_io.document import set_chains
from glozz_io.editing.rewording import following
from glozz_io.editing.turns import rewritten
from glozz_io.text.revision import spaced_turns
from glozz_io.text.segmentation import segmented
from maillon.campaign.merging.merge import merge_versions
from maillon.campaign.team import Team

TALK = (
    "Ana : hier Gaston a vendu son vieux chevel au marché\n"
    "Ben : et il a racheté une moto rouge tout de suite après\n"
    "Ana : oui elle fait un bruit terrible dans la rue\n"
    "Ben : les voisins se plaignent déjà du vacarme le soir"
)
CHANGES = [
    ("chevel", "cheval"),
    ("hier ", ""),
    ("Ana : oui", "Ben : oui"),
    ("rouge tout", "rouge\nAna : tout"),
    ("rue\nBen : les", "rue les"),
    ("un bruit", "vraiment un bruit"),
    ("le soir", "le soir\nAna : eh oui"),
]


def version(*changes):
    text = TALK
    for old, new in changes:
        text = text.replace(old, new)
    document = segmented("talk", text)
    marked = ["Gaston", "il", "une moto", "elle", "les voisins", "vraiment"]
    document.mentions = [Mention(x, [span_of(text, x)]) for x in marked if x in text]
    document.annotated = Coverage()
    set_chains(document, [["Gaston", "il"], ["une moto", "elle"]])
    return document


def merged(**versions):
    team = Team({name: [own] for name, own in versions.items()})
    return merge_versions(team.documents["talk"], None, team.text_votes["talk"])


def on_text(document):
    return [vote for vote in document.votes if vote.kind in ("wording", "speaker")]


@pytest.mark.parametrize("change", CHANGES)
def test_the_majority_has_its_way_and_the_place_is_a_doubt(change):
    result = merged(a=version(), b=version(change), c=version(change))
    assert spaced_turns(result) == spaced_turns(version(change))
    assert chains_of(result) == chains_of(version(change))
    (vote,) = on_text(result)
    assert vote.values["b"] == vote.values["c"] != vote.values["a"]
    assert next(mention for mention in result.mentions if mention.id == vote.mention).doubtful


def test_a_tie_keeps_the_words_and_the_mention_that_only_one_has():
    result = merged(a=version(), b=version(CHANGES[5]))
    assert ["vraiment"] in chains_of(result)


def test_a_tie_keeps_a_masking():
    assert "marché" not in merged(a=version(), b=version(("marché", "[lieu]"))).text


def test_a_speaker_with_another_name_is_one_dispute():
    renamed = version(("Ben :", "Bob :"))
    result = merged(a=version(), b=renamed)
    (vote,) = on_text(result)
    settled, _ = rewritten(result, following(result, vote, "b"))
    assert settled.document.text == renamed.text


def test_spacing_is_no_dispute():
    assert merged(a=version(), b=version((" a ", "  a "))).votes == []


@given(
    st.lists(st.sampled_from(CHANGES), unique=True), st.lists(st.sampled_from(CHANGES), unique=True)
)
def test_the_votes_give_back_either_text(ours, theirs):
    versions = {"a": version(*ours), "b": version(*theirs)}
    for name, own in versions.items():
        result = merged(**versions)
        while votes := on_text(result):
            result.votes.remove(votes[0])
            result = rewritten(result, following(result, votes[0], name))[0].document
        assert spaced_turns(result) == spaced_turns(own)


def test_agree_lists_the_differences_and_merge_writes_them(maillon):
    glozz_io.write(version(), "ana.json")
    glozz_io.write(version(CHANGES[0], CHANGES[2]), "ben.json")
    result = json.loads(maillon("agree", "ana.json", "ben.json", "--json")[1])
    assert result["pairs"][0]["conll"] == 1
    assert [(own["line"], own["readings"]) for own in result["text_differences"]] == [
        (1, {"ana": "vieux chevel au", "ben": "vieux cheval au"}),
        (3, {"ana": "Ana", "ben": "Ben"}),
    ]
    assert "vieux cheval au" in maillon("agree", "ana.json", "ben.json")[1]
    said = maillon("merge", "ana.json", "ben.json", "--no-model", "-o", "merged.json")[2]
    assert "differ in 2 places" in said
    assert [vote.kind for vote in glozz_io.read("merged.json")[0].votes] == ["wording", "speaker"]


def test_finished_work_stays_finished_but_for_a_long_part_that_she_never_saw():
    def ranges_of(other):
        own = version(CHANGES[1])
        own.annotated = Coverage(ranges=[(0, len(own.text))])
        return Team({"a": [other], "b": [own]}).documents["talk"]["b"].annotated.ranges

    assert ranges_of(version()) == [(0, len(TALK))]
    longer = version(("le soir", "le soir\nAna : " + "bla " * 31))
    assert ranges_of(longer) == [(TALK.index("Gaston"), len(TALK))]
