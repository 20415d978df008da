"""A curation is the adjudication of a merge: no vote is hidden, and no label is compared."""

import pytest
from playwright.sync_api import expect

CHAIN = [("Marie", 0), ("elle", 0), ("Marie", 1)]
NAMES = ["anna", "bob", "jean-luc"]


def reasons(tab):
    return tab.frame.locator(".card .reasons p")


def merged(inception):
    tab = inception.open()
    tab.frame.wait_for_function("() => !editor.session.adapter.isMerging")
    tab.wait_until_saved()
    return tab


def add_link(inception, name, source, target):
    inception.run(
        """const version = inception.versions[given[0]];
        const [source, target] = given.slice(1).map((n) => version[n].span);
        version.push({layer: "Link", source, target, values: {Type: "ASSOC"}})""",
        *(name, source, target),
    )


@pytest.mark.parametrize("names", [NAMES[:2], NAMES])
def test_a_chain_and_a_link_under_several_labels_are_no_dispute(inception, names):
    for name in names:
        chain = [(words, n, f"{name} #1") for words, n in CHAIN]
        inception.vote(name, *chain, ("le toit", 0, f"{name} #2"))
        add_link(inception, name, 3, 0)
    inception.predict(("Paul", 0, "Paul #10", 0.99))
    tab = merged(inception)
    assert tab.marks(".doubtful") == tab.marks(".suggested") == []
    assert [label for _, label in inception.stored()] == [f"anna #{n}" for n in "1121"]
    assert inception.arcs() == [("le toit", "Marie", "ASSOC")]
    expect(tab.frame.locator(".model")).to_have_text("No dispute is left")


def dispute_on_a_chain(inception):
    for name in NAMES:
        label = f"{name} #{1 if name == 'anna' else 2}"
        firsts = ("Marie", 0, f"{name} #1"), ("la gare", 0, f"{name} #2")
        inception.vote(name, *firsts, ("elle", 0, label), ("Marie", 1, f"{name} #1"))


def test_the_majority_is_shown_and_the_minority_is_one_click_away(inception):
    dispute_on_a_chain(inception)
    tab = merged(inception)
    assert (tab.marks(".doubtful"), tab.chain("elle")) == (["elle"], ["la gare", "elle"])
    tab.press("d")
    said = ["anna links it to « Marie »", *(f"{n} links it to « la gare »" for n in NAMES[1:])]
    expect(reasons(tab)).to_contain_text(said)
    assert "%" not in tab.frame.locator(".card").text_content()
    tab.frame.get_by_role("button", name="Do so").first.click()
    tab.wait_until_saved()
    assert inception.stored()[2] == ("elle", "anna #1")


def test_a_vote_can_be_followed_to_a_mention_that_is_itself_disputed(inception):
    for name in NAMES:
        label = f"{name} #{2 if name == 'anna' else 1}"
        inception.vote(
            name, ("Marie", 0, f"{name} #1"), ("la gare", 0, f"{name} #2"), ("elle", 0, label)
        )
    inception.run("inception.versions.bob[1].values.GENRE = 'F'")
    tab = merged(inception)
    tab.click("elle")
    reasons(tab).filter(has_text="anna links it").get_by_role("button").click()
    tab.confirm()
    tab.wait_until_saved()
    assert inception.stored()[1:] == [("la gare", "anna #2"), ("elle", "anna #2")]


def test_a_dispute_outlasts_a_renaming_and_a_new_visit(inception):
    dispute_on_a_chain(inception)
    tab = merged(inception)
    tab.click("gare")
    tab.rename("Orsay")
    tab.wait_until_saved()
    again = merged(inception)
    assert (again.marks(".doubtful"), again.chain("elle")) == (["elle"], ["la gare", "elle"])
    again.confirm()
    again.wait_until_saved()
    assert inception.stored()[1:3] == [("la gare", "Orsay"), ("elle", "Orsay")]


@pytest.mark.parametrize("kept", ["la gare", "gare"])
def test_a_boundary_is_one_doubt_and_enter_takes_the_majoritys(inception, kept):
    for name, words in zip(NAMES, ["gare", "la gare", "la gare"], strict=True):
        inception.vote(name, (words, 0, "gare #4"))
    tab = merged(inception)
    assert (tab.marks(".doubtful"), tab.marks(".outvoted")) == (["la gare"], ["gare"])
    tab.press("d")
    expect(reasons(tab)).to_contain_text(["« la gare » by bob, jean-luc", "« gare » by anna"])
    if kept == "gare":
        tab.frame.get_by_role("button", name="Do so").click()
        tab.wait_until_saved()
        assert tab.marks(".doubtful") == []
    tab.confirm()
    tab.wait_until_saved()
    assert inception.stored() == [(kept, "gare #4")]


def test_a_feature_is_compared_whatever_the_labels(inception):
    for name, gender in zip(NAMES, "FMM", strict=True):
        inception.vote(name, ("Paul", 0, f"{name} #1"))
        inception.run("inception.versions[given[0]][0].values.GENRE = given[1]", name, gender)
    tab = merged(inception)
    tab.click("Paul")
    expect(reasons(tab)).to_contain_text(
        ["GENRE: F (anna), M (bob), M (jean-luc)", "bob, jean-luc"]
    )
    tab.press(" ")
    tab.wait_until_saved()
    assert (inception.stored(), inception.stored(feature="GENRE")) == (
        [("Paul", "anna #1")],
        [("Paul", "M")],
    )


def test_where_values_are_not_told_votes_that_differ_on_them_say_so(inception):
    inception.run("inception.beOfLastRelease()")
    for name in ("anna", "bob"):
        inception.vote(name, ("Paul", 0, "Paul #10"))
    inception.run("inception.versions.anna[0].values.GENRE = 'M'")
    tab = merged(inception)
    tab.click("Paul")
    expect(reasons(tab)).to_contain_text(["differ on a type or a feature"])


def test_a_vote_that_the_text_cannot_draw_is_a_doubt_on_a_mention_that_it_can(inception):
    agreed = [("Paul la", 0, "Paul #10"), ("le toit", 0, "toit #16"), ("la gare", 0, "gare #4")]
    for words, _, label in agreed:
        inception.add(words, Entity=label)
    for name in NAMES:
        inception.vote(name, *agreed, *[("la connaît", 0, "x")] * (name == "anna"))
    add_link(inception, "bob", 1, 2)
    tab = merged(inception)
    assert tab.marks(".doubtful") == ["Paul la", "le toit"]
    tab.click("Paul")
    expect(reasons(tab)).to_contain_text(["anna voted for the mention « la connaît »"])
    tab.click("toit")
    expect(reasons(tab)).to_contain_text(["Only bob drew the link ASSOC to « la gare »"])
    tab.confirm()
    tab.wait_until_saved()
    assert (tab.marks(".doubtful"), inception.arcs()) == ([], [])


def test_what_the_curator_deleted_elsewhere_is_not_merged_again(inception):
    for name in NAMES:
        inception.vote(name, ("Paul", 0, f"{name} #1"))
    merged(inception)
    inception.run("inception.annotations = inception.annotations.filter((a) => a.span[1] === 0)")
    assert (merged(inception).marks(".suggested"), inception.stored()) == (["Paul"], [])


def test_a_late_vote_reopens_its_passage_and_a_rejected_one_stays_rejected(inception):
    inception.vote("anna", ("Marie", 0, "Marie #1"), ("Paul", 0, "Paul #10"))
    tab = merged(inception)
    tab.click("Paul", button="right")
    tab.confirm()
    tab.wait_until_saved()
    assert inception.stored() == [("Marie", "Marie #1")]
    inception.vote("bob", ("le toit", 0, "toit #16"))
    again = merged(inception)
    assert again.marks(".suggested") == ["le toit"]
    expect(again.frame.locator(".progress")).to_contain_text("0 of")
