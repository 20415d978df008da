import shutil

import pytest
from playwright.sync_api import sync_playwright
from samples import campaign

import glozz_io
from glozz_io.pages.differences import differences_page
from model.scoring.key import scored_chains

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
(STORY,) = campaign(1, sentences=40)


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield browser.new_context(offline=True).new_page()
        browser.close()


def test_doubts_are_walked_by_key_with_their_scores(page, tmp_path):
    for mention in STORY.mentions[50::50]:
        mention.doubtful, mention.score = True, 0.75
    glozz_io.write(STORY, tmp_path / "t.html")
    page.set_viewport_size({"width": 500, "height": 700})
    page.set_content((tmp_path / "t.html").read_text())
    assert page.locator("aside").bounding_box()["y"] < page.locator("main").bounding_box()["y"]
    for key in "nnnp":
        page.keyboard.press(key)
    assert "2 of 3" in (said := page.inner_text("footer")) and "mention 75%" in said
    assert 0 < page.locator(".here").bounding_box()["y"] < 700
    colours = page.eval_on_selector_all("ul button", "all => all.map(b => b.style.cssText)")
    assert len(set(colours)) == len(colours) > 3


def test_a_link_disagreement_shows_both_antecedents_and_both_chains(page):
    key = scored_chains(STORY)
    response = [key[0][:-1], [*key[1], key[0][-1]], *key[2:]]
    page.set_content(differences_page([(STORY, key, response)], ""))
    page.focus("button[data-group=link]")
    page.keyboard.press("Enter")
    assert all(x in page.inner_text("footer") for x in ("1 of ", "Key: to …", "Response: to …"))
    assert [page.locator(side).count() for side in (".first", ".second")] == [
        len(key[0]),
        len(response[1]),
    ]
