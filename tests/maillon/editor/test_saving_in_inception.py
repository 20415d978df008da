"""Saving is quick, takes nothing that was not confirmed, and outlasts a crash."""

import pytest
from accessibility import serious_faults
from playwright.sync_api import expect
from test_in_inception import CONFIRMED, confirmed, opened


def has_noted(inception, count):
    inception.page.wait_for_function("(n) => inception.note.owed?.length === n", arg=count)


def test_offers_that_answer_an_earlier_note_are_not_accepted(inception):
    inception.run("inception.isServerUp = false")
    tab = opened(inception)
    tab.confirm()
    has_noted(inception, 5)
    inception.run("inception.pause()")
    tab.click("Paul", button="right")
    inception.run("inception.answerNote(); inception.resume()")
    has_noted(inception, 4)
    inception.page.wait_for_function("inception.owedOffers.length === 5")
    expect(tab.frame.locator(".saved")).to_contain_text("Saving")
    inception.run("inception.answerNote()")
    tab.wait_until_saved()
    assert inception.stored() == [*CONFIRMED[:3], CONFIRMED[4]]
    assert inception.changes() == ["accept best"]
    assert "owed" not in inception.run("return inception.note")
    assert tab.page.locator(".alert-success").count() == 0


def test_without_its_server_a_passage_is_saved_one_by_one(inception):
    inception.page.clock.install()
    inception.run("inception.isServerUp = false")
    tab = opened(inception)
    tab.confirm()
    has_noted(inception, 5)
    tab.frame.wait_for_timeout(100)
    tab.page.clock.fast_forward(16_000)
    tab.wait_until_saved()
    assert (inception.stored(), inception.changes()) == (CONFIRMED, ["accept"] * 5)


def test_the_persons_sidebar_and_layer_stay_as_they_are(inception):
    inception.page.locator("select").select_option("Piece")
    tab = confirmed(inception)
    tab.select("il", 0)
    tab.press("x")
    tab.wait_until_saved()
    assert inception.run("return inception.layer") == "Piece"
    button = inception.page.get_by_text("Accept best").first
    expect(button).to_be_hidden()
    inception.page.get_by_text("Robot").click()
    expect(button).to_be_visible()


def test_the_layer_is_given_back_after_a_crash(inception):
    tab = opened(inception)
    inception.run("inception.changesLeft = 0")
    tab.confirm()
    inception.page.wait_for_function("inception.isOffline")
    assert inception.run("return inception.layer") == "Progress"
    inception.run("inception.changesLeft = Infinity; inception.isOffline = false")
    inception.open(has_crashed=True)
    inception.page.wait_for_function("inception.layer === 'Mention'")


def test_with_the_sidebar_closed_it_saves_all_the_same_and_says_what_is_quicker(inception):
    inception.run("document.querySelector('.k-pane').remove()")
    tab = confirmed(inception)
    assert inception.stored() == CONFIRMED
    expect(tab.frame.locator(".model")).to_contain_text("robot")


def test_a_label_is_posted_once(inception):
    tab = confirmed(inception)
    tab.click("Paul")
    tab.rename("Lui")
    tab.wait_until_saved()
    assert inception.changes() == ["feature"]


def test_after_a_crash_a_noted_passage_is_finished(inception):
    inception.run("inception.isServerUp = false")
    opened(inception).confirm()
    has_noted(inception, 5)
    inception.run("inception.isServerUp = true; inception.answerNote()")
    again = inception.open(has_crashed=True)
    assert again.marks(":not(.suggested)") == [words for words, _ in CONFIRMED]
    again.wait_until_saved()
    assert inception.stored() == CONFIRMED
    expect(again.frame.locator(".progress")).to_contain_text("1 of")


def test_after_a_crash_a_chain_that_was_half_renamed_is_one(inception):
    tab = confirmed(inception)
    inception.run("inception.changesLeft = 2")
    tab.click("Marie")
    tab.rename("Elle")
    inception.page.wait_for_function("inception.isOffline")
    assert [inception.stored()[n][1] for n in (0, 2)] == ["Elle", "Marie #1"]
    inception.run("inception.changesLeft = Infinity; inception.isOffline = false")
    again = inception.open(has_crashed=True)
    again.wait_until_saved()
    assert [inception.stored()[n][1] for n in (0, 2)] == ["Elle", "Elle"]
    assert "begun" not in inception.run("return inception.note")


def test_a_change_to_a_resized_mention_outlasts_a_reload(inception):
    tab = confirmed(inception)
    tab.click("Paul")
    tab.press("Shift+ArrowRight")
    tab.wait_until_saved()
    inception.run("inception.pause()")
    tab.press("Delete")
    again = inception.open()
    again.wait_until_saved()
    assert inception.stored() == [*CONFIRMED[:3], CONFIRMED[4]]
    assert again.frame.evaluate("editor.session.refusal") is None


def delete_elsewhere(inception, *words):
    kept = [number for number, (own, _) in enumerate(inception.stored()) if own not in words]
    inception.run(
        """const mentions = inception.annotations.filter((one) => one.layer === "Mention");
        const gone = mentions.filter((_, number) => !given[0].includes(number));
        inception.annotations = inception.annotations.filter((one) => !gone.includes(one));""",
        kept,
    )


def test_a_step_that_no_longer_fits_takes_only_those_that_build_on_it(inception):
    tab = confirmed(inception)
    tab.click("Paul")
    tab.press("u")
    tab.wait_until_saved()
    inception.run("inception.pause()")
    tab.click("gare")
    tab.rename("Gare")
    tab.click("Paul")
    tab.click("Marie", key="Shift")
    tab.click("toit")
    tab.press("b")
    tab.click("Paul")
    tab.click("elle", button="right")
    tab.confirm()
    delete_elsewhere(inception, "Paul")
    again = inception.open()
    again.wait_until_saved()
    assert inception.stored() == [CONFIRMED[0], ("la gare", "Gare"), CONFIRMED[4]]
    assert again.frame.evaluate("editor.session.refusal.count") == 2
    expect(again.frame.locator(".progress")).to_contain_text("0 of")


def test_mentions_that_have_gone_do_not_stop_the_changes_after_them(inception):
    tab = confirmed(inception)
    inception.run("inception.pause()")
    tab.click("Paul", button="right")
    for words in ("Marie", "gare", "toit"):
        tab.click(words)
        tab.rename(f"Son {words}")
    delete_elsewhere(inception, "Marie", "la gare", "elle")
    inception.run("inception.resume()")
    tab.wait_until_saved()
    assert inception.stored() == [("le toit", "Son toit")]
    assert tab.frame.evaluate("editor.session.refusal.count") == 2


def test_a_mention_drawn_on_anothers_piece_takes_nothing_from_it(inception):
    tab = confirmed(inception)
    tab.click("Paul")
    tab.select("fuit", key="Control")
    tab.wait_until_saved()
    inception.run("inception.pause()")
    tab.click("elle", button="right")
    tab.select("Paul")
    tab.press("0")
    inception.run("inception.resume()")
    tab.wait_until_saved()
    assert tab.frame.evaluate("editor.session.refusal") is None
    assert (len(inception.stored("Piece")), "Paul" in dict(inception.stored())) == (2, True)


@pytest.mark.parametrize("setup", ["", "inception.beOfLastRelease()"])
def test_after_a_reset_nothing_is_confirmed(inception, setup):
    inception.run(setup)
    confirmed(inception)
    inception.run("inception.annotations = []; inception.owedOffers = []")
    again = inception.open()
    expect(again.frame.locator(".progress")).to_contain_text("0 of")
    assert again.marks(".suggested")[:5] == [words for words, _ in CONFIRMED]


def test_in_a_project_of_the_last_release_inception_remembers_a_rejection(inception):
    inception.run("inception.beOfLastRelease()")
    tab = opened(inception)
    tab.click("Paul", button="right")
    tab.confirm()
    tab.wait_until_saved()
    assert inception.changes() == ["reject", *["accept"] * 4]
    expect(inception.open().frame.locator(".progress")).to_contain_text("1 of")


def test_another_documents_badge_does_not_lock_this_one(inception):
    inception.run("inception.showReference()")
    confirmed(inception)
    assert inception.stored() == CONFIRMED


def test_a_link_on_pieces_is_refused_before_it_is_drawn(inception):
    tab = confirmed(inception)
    tab.click("Paul")
    tab.select("fuit", key="Control")
    tab.wait_until_saved()
    tab.click("toit")
    tab.press("b")
    tab.click("Paul")
    assert "neither can have a link" in tab.notice
    assert (tab.frame.evaluate("editor.doc.work.table('links').size"), inception.arcs()) == (0, [])


def test_a_note_is_kept_in_the_document(inception):
    tab = opened(inception)
    tab.click("Paul")
    tab.press("q")
    expect(tab.frame.locator("dialog")).to_contain_text("does not show in a curation")
    tab.page.keyboard.type("lequel ?")
    tab.press("Enter")
    tab.wait_until_saved()
    assert inception.run("return inception.note.remarks") == [["n39-43", [39, 43], "lequel ?"]]
    tab = inception.open()
    assert (tab.frame.locator(".margin").text_content(), inception.stored()) == ("lequel ?", [])
    assert serious_faults(tab.frame) == []
