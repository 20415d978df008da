import json

from playwright.sync_api import expect
from reviewing import Tab

import glozz_io
from glozz_io import Document, Mention
from glozz_io.document import set_chains, unannotated

ONE = """Ce matin-là, Zoé entra chez Mme Roy, qui cousait près de la fenêtre.
Bientôt, Mme Roy leva les yeux, et Zoé lui tendit une lettre.
Alors Luc frappa à la porte, et Zoé courut ouvrir.
Sans un mot, Mme Roy lut la lettre, pendant que Luc attendait.
Enfin, Mme Roy sourit, et Luc s'assit.
"""
TWO = "Le lendemain, Luc revint seul.\nDans le jardin, Mme Roy attendait Luc.\n"


def chapters():
    return [
        Document(name, text, annotated=unannotated()) for name, text in [("one", ONE), ("two", TWO)]
    ]


def test_a_story_is_checked_mended_by_wording_and_named_alike_in_its_chapters(
    start, context, tmp_path
):
    glozz_io.write(chapters(), tmp_path / "in")
    server = start("in", "--no-learning", "--model", "characters")
    tab = Tab(context, server, "one")
    tab.page.get_by_label("The name of Luc").fill("<b>Lucien")
    tab.page.get_by_label("Who is «\xa0Mme Roy\xa0»?").focus()
    tab.page.get_by_label("Who is «\xa0Mme Roy\xa0»?").select_option(label="Is Zoé")
    tab.page.keyboard.press("Escape")
    expect(tab.page.locator("dialog")).to_contain_text("Press Esc again")
    tab.page.get_by_role("button", name="Use this cast").click()
    tab.wait()
    assert tab.chain("Zoé").count("Mme Roy") == 4

    tab.click("Mme Roy")
    tab.press("0")
    assert "3 other «\xa0Mme Roy\xa0» are still in «\xa0Zoé\xa0»" in tab.notice
    before = tab.file.read_bytes()
    tab.press("i")
    assert "Moved 3 mentions" in tab.notice
    assert f"now has {len(tab.chain('Mme Roy'))} mentions" in tab.notice
    assert "Mme Roy" not in tab.chain("Zoé")
    tab.press("Control+z")
    assert (tab.file.read_bytes(), tab.notice) == (before, "")

    tab.click("Zoé")
    tab.press("e", "/", "r", "o", "y")
    tab.page.get_by_label("Mme Roy (3)").click()
    tab.press("f", "l", "u", "c", "Enter")
    assert tab.chain("Luc").count("Mme Roy") == 3
    tab.press("Control+z")

    tab.click("Luc")
    tab.press("r", "z", "o")
    tab.page.keyboard.type("é")
    tab.press("Enter")
    tab.page.locator("dialog p.question").wait_for()
    expect(tab.page.locator("dialog")).to_contain_text("is called «\xa0Zoé\xa0» already")
    tab.press("Enter")
    assert "The name «\xa0<b>Lucien\xa0» is dropped" in tab.notice
    tab.press("Control+z")

    other = Tab(context, server, "two")
    other.press("Enter")
    assert {"<b>Lucien", "Zoé"} <= {entity.name for entity in other.saved().entities}
    other.click("Luc")
    other.press("r", "z", "o")
    other.page.keyboard.type("É")
    other.press("Enter")
    other.page.locator("dialog p.question").wait_for()
    expect(other.page.locator("dialog")).to_contain_text("merge them")
    other.press("Escape")
    label = "() => editor.styles.colourOf(editor.doc.cast.bearersOf('<b>Lucien')[0])"
    assert other.page.evaluate(label) == tab.page.evaluate(label) is not None


def test_a_ticked_mention_leaves_alone_and_a_merge_keeps_all_its_mentions(start, context, tmp_path):
    text = (
        "Une femme entra. Elle sourit. Un homme la vit. Il se leva, et il salua. Il rit. Il sortit."
    )
    (tmp_path / "tale.txt").write_text(text, "utf-8")
    tab = Tab(context, start("tale.txt", "--no-learning", "--model", "characters"), "tale")
    man, woman = tab.chain("Un homme"), tab.chain("Une femme")
    tab.click("Il se")
    tab.press("e", "Space", "s")
    assert tab.chain("Il") == ["Il"]
    assert "Split off 1 mention. The new entity has 1 mention." in tab.notice
    tab.press("Control+z")
    assert (tab.chain("Un homme"), tab.saved().hints) == (man, [])
    tab.click("Un homme")
    tab.press("m", "f", "e", "m", "Enter")
    assert sorted(tab.chain("Un homme")) == sorted(man + woman)
    assert f"now has {len(man + woman)} mentions" in tab.notice


def test_a_skipped_cast_is_used_but_not_stored_and_not_asked_for_again(review):
    opened = review(chapters(), learning=False)
    assert opened.client.get("/documents/one/opening").json["cast"] == "first"
    opened.client.post("/documents/one/cast-skipped")
    opened = review(chapters(), learning=False)
    assert opened.client.get("/documents/one/opening").json["cast"] == "open"
    assert set(opened.suggestions("two")["characters"].values()) == {"Luc", "Mme Roy"}
    opened.confirm("two", 0)
    exported = opened.client.get("/documents/two/export?to=json&suggestions=true").data
    assert not json.loads(exported).get("cast")
    assert opened.saved("two").cast == []
    assert b"Mme Roy" in opened.client.get("/cast.csv").data


def test_speech_is_not_asked_and_a_blind_document_is_shown_nothing(review):
    talk = "".join(f"A : euh ben oui Zoé et Luc {word}\nB : ouais\n" for word in "abc")
    speech = Document("talk", talk, annotated=unannotated())
    blind = Document("blind", ONE, annotated=unannotated(), source={"blind": {}})
    opened = review([speech, blind], learning=False)
    assert opened.client.get("/documents/talk/opening").json["cast"] == "open"
    assert opened.client.get("/documents/blind/opening").json["cast"] is None
    rows = opened.client.get("/documents/talk/cast").json
    assert {row["wording"] for row in rows} == {"Zoé", "Luc"}
    assert opened.suggestions("talk")["cast"] == opened.suggestions("blind")["cast"] == []


def test_two_confirmed_entities_of_one_character_are_proposed_as_a_merge(review):
    mentions = [Mention("a", [(0, 3)]), Mention("b", [(9, 16)])]
    document = Document("t", "Zoé rit. Mme Roy dort.", mentions=mentions)
    set_chains(document, [])
    opened = review([document], learning=False)
    rows = (["cast", words, None, {"character": "Zoé"}] for words in ("Zoé", "Mme Roy"))
    assert opened.step("t", *rows).json["has_renamed"]
    opened.suggestions("t")
    assert opened.client.get("/documents/t/merges").json == [
        {"entities": ["a", "b"], "name": "Zoé"}
    ]


def test_a_change_of_the_cast_overwrites_no_other_tabs(review):
    opened = review(chapters(), learning=False)
    revision = opened.client.get("/documents/two/status").json["revision"]
    assert opened.step("one", ["cast", "Zoé", None, {"character": "A"}]).json["refused"] == 0
    assert opened.client.get("/documents/two/status").json["revision"] != revision
    assert opened.step("two", ["cast", "Zoé", None, {"character": "B"}]).json["refused"] == 1
    assert "already" in opened.step("two", ["cast", "ZOÉ", None, {"character": "B"}]).json["cause"]
    for words, name in (("…", "B"), ("Luc", "B\nC")):
        assert opened.step("two", ["cast", words, None, {"character": name}]).status_code == 400
    assert [row.character for row in opened.saved("one").cast] == ["A"]


def test_a_character_who_is_never_named_in_a_chapter_keeps_his_number_there(review):
    third = Document("three", "Le facteur passa. Il sifflait.", annotated=unannotated())
    opened = review([*chapters(), third], learning=False)
    opened.step("one", *(["cast", name, None, {"character": name}] for name in ("Zoé", "Luc")))
    hint = {"spans": [[0, 10]], "entity": "0-10"}
    opened.step("three", ["hints", "m0-10", None, hint], ["names", "0-10", None, "Luc"])
    (luc,) = [row for row in opened.saved("one").cast if row.character == "Luc"]
    assert opened.saved("three").cast == [luc]
    assert [row["number"] for row in opened.suggestions("three")["cast"]] == [luc.number]
