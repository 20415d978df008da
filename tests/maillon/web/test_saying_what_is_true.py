"""Keys do what they were pressed for, and the page says what was confirmed and exported."""

from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect
from reviewing import Tab
from samples import DIALOGUE

import glozz_io
from glozz_io import Document
from glozz_io.privacy.blind import make_blind

HOLD_THE_MODEL = """() => {
  const { adapter } = editor.session, { prediction } = adapter;
  const held = new Promise((resolve) => (window.release = resolve));
  adapter.prediction = (spans) => held.then(() => prediction(spans));
}"""


def test_enter_confirms_no_unread_passage_when_the_server_has_died(context, server):
    def answer_for_the_first_passage(route):
        if route.request.post_data_json["since"]:
            route.abort()
            return
        answer = route.fetch().json()
        early = [found for found in answer["changed"] if found["spans"][0][0] < 100]
        route.fulfill(json=answer | {"changed": early, "read": [[0, 100]], "is_finished": False})

    page = context.new_page()
    page.route("**/suggestions*", answer_for_the_first_passage)
    page.goto(f"http://127.0.0.1:{server.port}/documents/talk/")
    expect(page.locator(".notice")).to_contain_text("not up to date", timeout=30_000)
    server.process.kill()
    for key in ("Enter", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    assert "has not read this passage" in page.inner_text(".notice")
    assert page.inner_text(".progress").startswith("0 of 2")
    page.keyboard.press("Control+Enter")
    assert page.inner_text(".progress").startswith("1 of 2")


def test_a_blind_passage_is_confirmed_by_enter_once_it_has_a_mention(start, context, tmp_path):
    documents = [Document("t", "\n".join([DIALOGUE] * 8))]
    make_blind(documents, 1)
    glozz_io.write(documents, tmp_path / "in")
    tab = Tab(context, start("in", "--no-learning"), "t")
    tab.press("Enter")
    assert tab.saved().annotated.ranges == []
    tab.select("la gare")
    tab.press("Enter", "Enter")
    assert tab.page.inner_text(".progress").startswith("1 of")
    tab.page.get_by_role("button", name="Confirm it as it is").click()
    assert tab.page.inner_text(".progress").startswith("2 of")


def test_keys_typed_while_the_editor_waits_go_to_the_field_that_they_were_for(tab):
    tab.page.evaluate(HOLD_THE_MODEL)
    for key in ("w", "Enter", "f"):
        tab.page.keyboard.press(key)
    tab.page.keyboard.type("musex")
    for key in ("Backspace", "Enter", "r"):
        tab.page.keyboard.press(key)
    tab.page.keyboard.type("Crux 2\n")
    tab.page.evaluate("release()")
    tab.wait()
    assert tab.chain("bonjour")[:2] == ["bonjour", "le musée"]
    assert [mention.entity for mention in tab.saved().mentions] == ["Crux 2"]
    assert tab.saved().annotated.ranges == []


def test_the_panel_follows_a_merge_under_the_pointer_and_renames_what_is_left(tab):
    tab.click("la gare")
    tab.press("c", "e")
    panel = tab.page.locator(".entities")
    panel.hover()
    tab.press("m", "m", "u", "s", "Enter")
    assert f"{len(tab.chain('la gare'))} mentions" in panel.locator("h2").inner_text()
    panel.get_by_role("button", name="Rename").click()
    tab.page.keyboard.type("Orsay\n")
    tab.wait()
    assert {mention.entity for mention in tab.saved().mentions} == {"Orsay"}


def test_a_gesture_that_cannot_be_made_says_why_and_its_letters_are_no_commands(tab):
    first = tab.file.read_bytes()
    tab.press("x")
    assert "No mention is chosen" in tab.notice
    for key in "fmbr":
        tab.press(key, *"muse", "Enter")
        assert tab.marks(".here") == ["le musée"]
        tab.press("Escape")
    assert tab.file.read_bytes() == first
    tab.click("je")
    tab.press("x")
    expletive = tab.file.read_bytes()
    assert tab.page.get_by_role("button", name="Bridging").count() == 0
    tab.press("b", *"xu")
    assert "can have no link" in tab.page.inner_text(".picker")
    tab.press("Enter")
    tab.click("la gare")
    tab.press("b")
    tab.click("je")
    assert "can have no link" in tab.notice
    assert tab.file.read_bytes() == expletive


def test_a_doubt_gives_the_probability_of_what_it_names(tab):
    def doubt_everything(route):
        answer = route.fetch().json()
        for found in answer["changed"]:
            found |= {"score": 0.83, "chain_score": 1, "doubtful": True}
        route.fulfill(json=answer)

    tab.page.route("**/suggestions*", doubt_everything)
    tab.page.reload()
    tab.wait()
    tab.press("d")
    assert "only 83\u202f% likely to be a mention" in tab.page.inner_text(".reasons")


@pytest.mark.parametrize("is_on_the_list", [False, True])
def test_an_export_says_what_it_left_out_and_asks_first_if_it_is_empty(tab, is_on_the_list):
    page, downloads = tab.page, []
    page.on("download", lambda download: downloads.append(download))
    editor = page.url

    def export(format):
        if is_on_the_list:
            page.goto(urljoin(editor, "/"))
        else:
            page.get_by_role("button", name="Export").click()
        page.select_option("select", format)
        page.locator("form button").first.click()
        return page.inner_text(".report")

    assert "would be empty" in export("json")
    assert downloads == []
    with page.expect_download():
        page.get_by_role("button", name="all the same").click()
    assert "2 of 2" in page.inner_text(".report")
    page.goto(editor)
    tab.wait()
    tab.press("Enter")
    with page.expect_download():
        report = export("conll")
    assert "not confirmed: 1 of 2. Their suggestions are left out" in report
    assert "mention features" in report
