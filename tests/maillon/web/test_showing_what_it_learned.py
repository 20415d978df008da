"""What the page says of a person's corrections, and how calmly it follows them."""

import re
from dataclasses import replace

from playwright.sync_api import expect
from reviewing import Tab
from stories import Story

import glozz_io

STORY = Story(90, pattern="{} {} {}. <i> 😀")
FIRST_LEARNED = """() => editor.inTurn(() => editor.show(
  editor.doc.next(editor.place(1), 1, (mention) => mention.suggestion?.reason)))"""
IN_FOCUS = "() => editor.doc.starting[editor.passage].map((mention) => editor.doc.wordsOf(mention))"


def test_a_changed_suggestion_quotes_its_correction_and_the_record_is_shown(
    start, context, tmp_path
):
    """She marks only the people, and gives them a type of her own."""
    work = STORY.marked(STORY.people[:60], 60, lambda mention: replace(mention, type="human"))
    glozz_io.write([work], tmp_path / "in")
    tab = Tab(context, start("in", "--no-learning", "--model", "democrat"), STORY.name)
    expect(tab.page.locator(".record")).to_contain_text("Mentions right lately")
    taught, alone = map(int, re.findall(r"\d+", tab.page.inner_text(".record")))
    assert taught > 80 > 60 > alone

    tab.page.evaluate(FIRST_LEARNED)
    tab.wait()
    assert "*" in tab.page.get_attribute(".m.here > .tag", "data-tag")
    quotation, wording = tab.page.locator(".learned"), tab.page.inner_text(".learned b")
    assert "<i>" in quotation.inner_text()
    assert quotation.locator("i").count() == 0
    scrolled = tab.page.evaluate("editor.view.element.scrollTop")
    tab.press("y")
    expect(tab.page.locator(".done .correction")).to_have_text(wording)
    expect(tab.page.locator(".correction")).to_be_in_viewport()
    tab.press("Escape")
    assert tab.marks(".correction") == []
    assert tab.page.evaluate("editor.view.element.scrollTop") == scrolled

    passage, seen = tab.page.evaluate("editor.passage"), tab.page.evaluate(IN_FOCUS)
    tab.press("Enter")
    saved = tab.saved()
    assert [saved.text_of(mention) for mention in saved.mentions][-len(seen) :] == seen
    tab.press("Enter")
    assert tab.page.evaluate("editor.passage") == passage + 2
