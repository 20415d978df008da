"""In a curation, no annotator's vote is hidden, or passed off as the model's opinion."""

import pytest
from playwright.sync_api import expect

CHAIN = [("Marie", 0), ("elle", 0), ("Marie", 1)]


def reasons(tab):
    return tab.frame.locator(".card .reasons p")


@pytest.mark.parametrize("names", [["anna", "bob"], ["anna", "bob", "jean-luc"]])
def test_a_chain_under_several_labels_is_shown_whole_with_who_chose_what(inception, names):
    inception.add("la gare", Entity="gare #4")
    inception.add("Paul", Entity="Paul #10")
    inception.add("le toit", Entity="toit #16")
    for name in names:
        inception.vote(name, *[(words, n, f"of {name}") for words, n in CHAIN])
    tab = inception.open()
    assert tab.marks(".doubtful") == ["Marie", "elle", "Marie"]
    assert tab.chain("elle") == ["Marie", "elle", "Marie"]
    tab.click("elle")
    expect(reasons(tab)).to_have_text([f"{n} voted for the entity « of {n} »." for n in names])
    assert "%" not in tab.frame.locator(".card").text_content()
    tab.confirm()
    tab.wait_until_saved()
    assert inception.stored()[:3] == [
        *(("Marie", "of anna"), ("la gare", "gare #4"), ("elle", "of anna"))
    ]
    assert inception.changes() == ["accept"] * 2


def test_the_majority_comes_before_the_model_and_the_minority_is_on_a_digit(inception):
    inception.add("Marie", Entity="Marie #1")
    inception.add("la gare", Entity="gare #4")
    inception.vote("anna", ("elle", 0, "Marie #1"), ("cela", 0, "", "Non-referring"))
    for name in ("bob", "cléo"):
        inception.vote(name, ("elle", 0, "gare #4"))
    inception.predict(("elle", 0, "elle #6", 0.99))
    tab = inception.open()
    assert tab.chain("elle") == ["la gare", "elle"]
    assert tab.marks(".doubtful") == ["elle", "cela"]
    tab.click("elle")
    expect(reasons(tab).first).to_contain_text("bob, cléo voted for the entity « gare #4 ».")
    tab.press("2")
    tab.wait_until_saved()
    assert inception.stored()[-1] == ("elle", "Marie #1")


def test_a_vote_that_the_text_cannot_draw_is_announced_and_on_a_card(inception):
    inception.add("Paul la", Entity="Paul #10")
    inception.add("le toit", Entity="toit #16")
    inception.add("la gare", Entity="gare #4")
    inception.vote("anna", ("la connaît", 0, "x"))
    inception.run(
        """const [, source, target] = inception.annotations.map(({ span }) => span);
        inception.versions.bob = [{ layer: "Link", source, target, values: { Type: "ASSOC" } }]"""
    )
    tab = inception.open()
    announced = "« Paul la » (passage 1), « le toit » (passage 1)"
    expect(tab.frame.locator(".model")).to_contain_text(announced)
    tab.click("Paul")
    expect(reasons(tab)).to_contain_text(["anna voted for the mention « la connaît »"])
    tab.click("toit")
    expect(reasons(tab)).to_contain_text(["Only bob drew the link ASSOC to « la gare »"])


def test_votes_that_differ_on_a_feature_alone_say_so(inception):
    for name in ("anna", "bob"):
        inception.vote(name, ("Paul", 0, "Paul #10"))
    inception.run("inception.versions.anna[0].values.GENRE = 'M'")
    tab = inception.open()
    tab.click("Paul")
    expect(reasons(tab)).to_contain_text(["anna", "bob", "differ on a type or a feature"])
    tab.press(" ")
    tab.wait_until_saved()
    assert inception.stored(feature="GENRE") == [("Paul", "M")]


def test_a_late_vote_reopens_its_passage_and_a_rejected_one_stays_rejected(inception):
    inception.vote("anna", ("Marie", 0, "Marie #1"), ("Paul", 0, "Paul #10"))
    tab = inception.open()
    tab.click("Paul", button="right")
    tab.confirm()
    tab.wait_until_saved()
    assert inception.stored() == [("Marie", "Marie #1")]
    inception.vote("bob", ("le toit", 0, "toit #16"))
    again = inception.open()
    assert again.marks(".suggested") == ["le toit"]
    expect(again.frame.locator(".progress")).to_contain_text("0 of")
