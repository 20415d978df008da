"""The editor's adapter for INCEpTION, against a stand-in that has INCEpTION's traps."""

from playwright.sync_api import expect
from samples import span_of

from recommender.inception.explanations import ending

OFFERS = [
    ("Marie", 0, "Marie #1", 0.99),
    ("la gare", 0, "gare #4", 0.99),
    ("elle", 0, "Marie #1", 0.55, "Refers back to « Marie ». Or else: « gare #4 » 40%"),
    ("Paul", 0, "Paul #10", 0.99),
    ("le toit", 0, "toit #16", 0.99),
    ("Marie", 1, "Marie #60", 0.9),
]
CONFIRMED = [(words, label) for words, _, label, *_ in OFFERS[:5]]


def opened(inception):
    inception.predict(*OFFERS)
    return inception.open()


def confirmed(inception):
    tab = opened(inception)
    tab.confirm()
    tab.wait_until_saved()
    inception.changes()
    return tab


def test_a_passage_is_accepted_at_once_and_undone_by_one_key(inception):
    inception.add("Paul", layer="Turn", Speaker="spk2")
    tab = opened(inception)
    lines = tab.frame.locator("main .u").all_text_contents()
    assert lines[:2] == [
        "Marie cherche la gare\u202f: elle est loin.",
        "spk2Paul la connaît, et le toit fuit.",
    ]
    tab.confirm()
    tab.wait_until_saved()
    assert inception.stored() == CONFIRMED
    assert inception.changes() == ["accept best"]
    inception.predict(OFFERS[5])  # Maillon no longer suggests what is annotated
    tab.press("Control+z")
    tab.wait_until_saved()
    assert inception.stored() == []
    assert tab.marks(".suggested")[:5] == [words for words, _ in CONFIRMED]
    tab.press("Control+y")
    tab.wait_until_saved()
    assert inception.stored() == CONFIRMED


def test_the_models_alternatives_are_on_the_digits(inception):
    tab = opened(inception)
    tab.click("elle")
    expect(tab.frame.locator(".choices [data-digit='2']")).to_contain_text("40")
    tab.press("2")
    tab.wait_until_saved()
    assert inception.stored() == [("elle", "gare #4")]


def test_a_change_shows_at_once_is_counted_and_holds_the_page(inception):
    tab = opened(inception)
    inception.run("inception.pause()")
    tab.click("Paul", button="right")
    tab.confirm()
    expect(tab.frame.locator(".saved")).to_have_text("Saving… (2)")
    assert tab.marks(":not(.suggested)") == ["Marie", "la gare", "elle", "le toit"]
    tab.page.get_by_text("Finish").click()
    assert "2 changes are still on the way" in tab.notice
    warns = "!dispatchEvent(new Event('beforeunload', {cancelable: true}))"
    assert (tab.frame.evaluate(warns), inception.stored()) == (True, [])
    inception.run("inception.resume()")
    tab.wait_until_saved()
    assert (len(inception.stored()), tab.frame.evaluate(warns)) == (4, False)
    assert inception.changes() == ["accept best"]


def test_suggestions_follow_a_correction_before_it_is_saved_and_then_the_model(inception):
    tab = opened(inception)
    inception.run("inception.pause()")
    tab.click("Marie")
    tab.click("Paul", key="Shift")
    assert tab.chain("Paul") == ["Marie", "elle", "Paul"]
    inception.run("inception.resume()")
    tab.wait_until_saved()
    inception.predict(("elle", 0, "gare #4", 0.9), *OFFERS[3:], OFFERS[1])
    tab.frame.wait_for_function("() => editor.session.hasJustChanged", polling=10)
    tab.frame.evaluate("editor.inTurn(() => editor.actions.confirmPassage())")
    assert "have just changed" in tab.notice
    assert (tab.chain("elle"), len(inception.stored())) == (["la gare", "elle"], 1)


def test_a_withdrawn_offer_is_drawn_and_none_is_stacked(inception):
    inception.run("inception.beOfLastRelease()")
    inception.add("Paul", Entity="Paul #99")
    tab = opened(inception)
    inception.run("inception.pause()")
    tab.confirm()
    inception.run("inception.incoming = inception.offers.slice(0, 1); inception.resume()")
    tab.wait_until_saved()
    assert inception.stored() == [*CONFIRMED[:3], ("Paul", "Paul #99"), CONFIRMED[4]]
    assert tab.page.locator(".alert-danger").count() == 0


def test_merging_splitting_and_renaming_relabel_and_never_join_by_a_name(inception):
    tab = confirmed(inception)
    tab.click("Marie")
    tab.rename("La | dame")
    tab.click("Paul")
    tab.rename("La | dame")
    expect(tab.frame.locator("dialog")).to_contain_text("already")
    tab.press("Escape")
    tab.rename("La / dame")
    tab.click("elle")
    tab.press("s")
    tab.wait_until_saved()
    assert [label for _, label in inception.stored()] == [
        *("La / dame", "gare #4", "elle #6", "La / dame (2)", "toit #16")
    ]
    tab.press("m")
    tab.click("gare")
    tab.wait_until_saved()
    assert len({label for words, label in inception.stored() if words in ("elle", "la gare")}) == 1
    tab.press(*["Control+z"] * 4)
    tab.wait_until_saved()
    assert inception.stored() == CONFIRMED


def test_ticked_mentions_are_moved(inception):
    tab = confirmed(inception)
    tab.click("elle")
    tab.press("e", "Space", "f", "p", "a", "u", "Enter")
    tab.wait_until_saved()
    assert len({label for words, label in inception.stored() if words in ("elle", "Paul")}) == 1
    assert "now has 2 mentions" in tab.notice


def test_the_cast_names_the_characters_and_a_change_of_it_is_noted(inception):
    cast = {"cast": [["Marie", "Marie Curie", 3]], "characters": [["Marie #1", "Marie Curie"]]}
    proposed = [["Marie", "Marie Curie", 2, ["[Marie] cherche"]], ["Paul", "Paul", 1, []]]
    inception.predict(*OFFERS[:5], (*OFFERS[5], ending(None, proposed=proposed, **cast)))
    tab = inception.open()
    expect(tab.frame.locator("aside").get_by_text("Marie Curie").first).to_be_visible()
    tab.press("n")
    expect(tab.frame.locator("dialog.cast")).to_contain_text("your copy of this document only")
    assert tab.frame.locator("dialog.cast span.entity").all_text_contents() == ["3", ""]
    tab.frame.locator("dialog.cast tbody input").last.fill("Paul Langevin")
    tab.frame.locator("dialog.cast button.main").click()
    inception.page.wait_for_function("inception.note.cast")
    checked = {"Marie": "Marie Curie", "Paul": "Paul Langevin"}
    assert dict(inception.run("return inception.note.cast")) == checked
    assert inception.open().frame.evaluate("editor.doc.cast.isChecked('Paul Langevin')")


def test_passages_are_cut_alike_when_the_frame_gets_an_error_page(inception):
    passages = opened(inception).frame.evaluate("editor.doc.passages")
    text = inception.run("return inception.text").replace("\n", "<br/> ")
    view = f'<html xmlns="http://www.w3.org/1999/xhtml"><body>{text}</body></html>'

    def answer(route):
        if route.request.is_navigation_request():
            route.fulfill(status=500, content_type="text/html", body="<!doctype html><p>Error")
        else:
            route.fulfill(body=view)

    inception.page.route("**/view", answer)
    assert inception.open().frame.evaluate("editor.doc.passages") == passages


def test_no_key_is_offered_that_can_do_nothing_here(inception):
    tab = opened(inception)
    tab.press("?")
    keys = set(tab.frame.locator("kbd").all_text_contents())
    assert keys & {"Q", "J", "J, F2", "H", "P"} == {"Q"}


def test_a_drawn_mention_has_the_models_entity_before_the_model_has_heard_of_it(inception):
    spare = [
        span_of(inception.run("return inception.text"), "la", 1),
        [["gare #4", 0.7], ["Marie #1", 0.2], [None, 0.1]],
    ]
    inception.predict(*OFFERS[:5], (*OFFERS[5], ending(None, spares=[spare])))
    tab = inception.open()
    assert "la" not in tab.marks()
    tab.select("la", 1)
    assert tab.chain("la gare") == ["la gare", "la"]
    expect(tab.frame.locator(".choices [data-digit='2']")).to_contain_text("20")


def test_each_kind_of_mention_goes_to_its_own_layer(inception):
    tab = confirmed(inception)
    tab.select("il", 0)
    tab.press("x")
    tab.click("Paul")
    tab.select("fuit", key="Control")
    tab.select("el", 1, key="Alt")
    tab.wait_until_saved()
    expect(tab.frame.locator("main .m").last).to_have_text("cela")
    assert inception.stored("Non-referring") == [("il", "")]
    assert inception.stored("Piece") == [("Paul", "Paul #10"), ("fuit", "Paul #10")]
    assert inception.stored()[-2:] == [CONFIRMED[4], ("cela", "")]
    tab.press("Control+z")
    tab.wait_until_saved()
    assert inception.stored()[-1] == CONFIRMED[4]


def test_undoing_a_deletion_brings_back_features_doubt_and_links(inception):
    roof = inception.add("le toit", Entity="toit #16", GENRE="M", Doubt="?")
    station = inception.add("la gare", Entity="gare #4")
    inception.run("inception.addArc(...given); inception.drawsArcs = false", roof, station, "ASSOC")
    tab = inception.open()
    assert tab.marks(".doubtful") == ["le toit"]
    tab.click("toit", button="right")
    tab.wait_until_saved()
    assert (inception.stored(), inception.arcs()) == ([("la gare", "gare #4")], [])
    tab.press("Control+z")
    tab.wait_until_saved()
    assert [inception.stored(feature=name)[1][1] for name in ("GENRE", "Doubt")] == ["M", "?"]
    assert inception.arcs() == [("le toit", "la gare", "ASSOC")]
    tab.confirm()
    tab.wait_until_saved()
    assert inception.stored(feature="Doubt")[1] == ("le toit", "")


def test_a_mention_leaves_chains_that_an_arc_had_joined(inception):
    first, _ = inception.add("Marie", Entity="Marie #1"), inception.add("Marie", 1, Entity="b")
    inception.run(
        "inception.addArc(...given)", inception.add("elle", Entity="b"), first, "same entity"
    )
    inception.add("la gare", Entity="gare #4")
    tab = inception.open()
    assert tab.chain("Marie") == ["Marie", "elle", "Marie"]
    tab.click("elle")
    tab.click("gare", key="Shift")
    tab.wait_until_saved()
    assert [label for _, label in inception.stored()] == [
        *("Marie #1", "gare #4", "gare #4", "Marie #1")
    ]
    assert inception.arcs() == []


def test_a_refusal_is_shown_with_the_true_state(inception):
    tab = opened(inception)
    inception.run("inception.refusal = 'Modified by another session'")
    tab.confirm()
    expect(tab.frame.locator(".notice")).to_contain_text("Modified by another session")
    expect(tab.frame.locator("main .m:not(.suggested)")).to_have_count(0)
    expect(tab.frame.locator(".progress")).to_contain_text("0 of")


def test_a_request_that_is_lost_is_sent_again(inception):
    inception.page.clock.install()
    tab = opened(inception)
    inception.run("inception.isOffline = true")
    tab.confirm()
    tab.page.clock.fast_forward(21_000)
    expect(tab.frame.locator(".saved")).to_have_text("Not saved (1)")
    inception.run("inception.isOffline = false")
    tab.page.clock.fast_forward(21_000)
    tab.wait_until_saved()
    assert inception.stored() == CONFIRMED


def test_a_finished_document_is_read_only(inception):
    tab = confirmed(inception)
    inception.run("inception.finish()")
    tab.click("Paul", button="right")
    tab.press("Control+z")
    assert "finished or locked" in tab.notice
    assert ("Paul" in tab.marks(), inception.changes()) == (True, [])


def test_on_another_page_only_official_calls_are_made(inception):
    inception.run("document.querySelector('#annotationDetailEditorPanel').remove()")
    tab = opened(inception)
    expect(tab.frame.locator(".model")).to_contain_text("Only confirming and rejecting")
    tab.select("loin")
    assert "Drawing, deleting" in tab.notice
    tab.confirm()
    tab.click("elle")
    tab.press("0")
    tab.wait_until_saved()
    assert (inception.stored(), inception.changes()) == (CONFIRMED, ["accept"] * 5)


def test_work_goes_on_after_another_editor_and_a_new_visit(inception):
    tab = confirmed(inception)
    tab.click("Marie", 1, button="right")
    tab.wait_until_saved()
    inception.run("inception.annotations[3].values.Entity = 'gare #4'; inception.render()")
    tab.frame.wait_for_function("() => editor.doc.sizeOf('gare #4') === 2")
    inception.predict(("Marie", 1, "Marie #1", 0.9), ("cela", 0, "cela #67", 0.9))
    again = inception.open()
    assert "Enfin" in again.frame.locator(".passage.focus").text_content()
    assert (again.marks(".suggested"), again.chain("elle")) == (["cela"], ["la gare", "elle"])


def test_bridging_begins_with_the_anchors_that_maillon_explained(inception):
    inception.add("la gare", Entity="gare #4")
    inception.add("Paul", Entity="Paul #9")
    why = "First mention of this entity, which is a new one. If bridging: « gare #4 », « Paul #9 »"
    inception.predict(("le toit", 0, "toit #14", 0.9, why))
    tab = inception.open()
    tab.click("toit")
    tab.press("b")
    tab.frame.get_by_text("likely", exact=True).first.wait_for()
    tab.press("Enter")
    tab.wait_until_saved()
    assert inception.arcs() == [("le toit", "la gare", "ASSOC")]


def test_a_passage_that_the_model_has_not_reached_is_not_confirmed_by_enter(inception):
    why = "A new entity" + ending((0, 90))
    inception.predict(*[(*offer[:4], why) for offer in OFFERS[:5]])
    tab = inception.open()
    expect(tab.frame.locator(".model")).to_contain_text("The model has read 3")
    tab.frame.evaluate("editor.goTo(editor.doc.passages.length - 1)")
    tab.confirm()
    assert "has not read this passage" in tab.notice
    expect(tab.frame.locator(".progress")).to_contain_text("0 of")
    inception.page.wait_for_function("inception.note.wanted")
    assert (inception.run("return inception.note.confirmed"), inception.stored()) == ([], [])
    inception.predict(*[(*offer[:4], "A new entity") for offer in OFFERS[:5]])
    expect(tab.frame.locator(".passage.unread")).to_have_count(0)
    tab.confirm()
    expect(tab.frame.locator(".progress")).to_contain_text("1 of")


def test_a_first_passage_that_is_unread_is_asked_for_at_the_opening(inception):
    inception.predict((*OFFERS[0], "A new entity" + ending((0, 20))))
    tab = inception.open()
    inception.page.wait_for_function("inception.note.wanted?.[0] === 0")
    tab.wait_until_saved()


def test_once_the_server_has_died_a_bare_passage_is_not_confirmed_by_enter(inception):
    tab = opened(inception)
    seen = tab.frame.locator(".focus .m").all_text_contents()
    inception.predict()
    expect(tab.frame.locator("main .m")).to_have_text(seen)
    tab.press("ArrowDown", "ArrowUp")
    assert tab.marks() == []
    tab.confirm()
    assert "has not read this passage" in tab.notice
    again = inception.open()
    again.confirm()
    expect(again.frame.locator(".progress")).to_contain_text("0 of")
    again.press("Control+Enter")
    expect(again.frame.locator(".progress")).to_contain_text("1 of")


def test_saving_goes_on_after_a_reload_in_the_middle_of_a_passage(inception):
    inception.run("inception.beOfLastRelease()")
    tab = opened(inception)
    inception.run("inception.changesLeft = 2")
    tab.confirm()
    inception.page.wait_for_function("inception.isOffline")
    assert inception.stored() == CONFIRMED[:2]
    inception.run("inception.changesLeft = Infinity; inception.isOffline = false")
    again = inception.open()
    again.wait_until_saved()
    assert inception.stored() == CONFIRMED
    expect(again.frame.locator(".progress")).to_contain_text("1 of")


def test_a_new_entity_stays_one_across_a_reload_while_it_is_saved(inception):
    tab = confirmed(inception)
    tab.click("elle")
    tab.press("0")
    tab.wait_until_saved()
    inception.run("inception.isOffline = true")
    tab.click("Paul")
    tab.click("elle", key="Shift")
    expect(tab.frame.locator(".saved")).to_have_text("Saving… (1)")
    inception.run("inception.isOffline = false")
    inception.open().wait_until_saved()
    assert inception.stored()[2:4] == [("elle", "elle #6"), ("Paul", "elle #6")]


def test_a_shortcut_is_not_typed_into_the_label_unless_one_clicks_there(inception):
    tab = confirmed(inception)
    field = inception.page.locator("#featureEditorHead0")
    tab.click("Paul")
    tab.press("t")
    expect(field).to_have_value("Paul #10")
    expect(field).to_be_visible()
    tab.press("d")
    tab.click("gare")
    tab.wait_until_saved()
    assert inception.stored() == CONFIRMED
    tab.press("t")
    expect(field).to_have_value("gare #4")
    field.click()
    expect(field).to_be_focused()
    tab.page.keyboard.press("Escape")
    expect(tab.frame.locator("main")).to_be_focused()
    assert inception.run("return inception.mishaps.splice(0)") == ["key Escape"]


def test_an_explanation_gives_the_correction_behind_a_suggestion_and_the_record(inception):
    record = [[27, 2, 1], [15, 2, 13]]
    here = ending(None, reason=["(mention)", "yes", "Marie", [0, 5]], record=record)
    elsewhere = ending(None, reason=["(mention)", "yes", "<b>{le mur}", None], record=record)
    explained = [(*OFFERS[0], ending(None, record=record)), (*OFFERS[3], here)]
    inception.predict(*explained, (*OFFERS[4], elsewhere))
    tab = inception.open()
    expect(tab.frame.locator(".record")).to_contain_text("90% (the model alone: 50%)")
    expect(tab.frame.locator(".m:has(> .tag[data-tag*='*'])")).to_have_text(["Paul", "le toit"])
    tab.click("toit")
    expect(tab.frame.locator(".learned")).to_contain_text("another document for « <b>{le mur} »")
    tab.click("Paul")
    tab.frame.get_by_role("button", name="See it").click()
    assert tab.marks(".correction") == ["Marie"]


def test_the_keys_that_correct_the_text_say_what_to_do_instead(inception):
    tab = opened(inception)
    for key in ("j", "h"):
        tab.press(key)
        assert "Leave a note" in tab.notice and "--onto" in tab.notice
        assert tab.frame.locator("dialog").count() == 0
