from dataclasses import replace

import pytest
from samples import campaign, rich_document, span_of

import glozz_io
from glozz_io import Coverage, Mention, Relation
from glozz_io.document import set_chains
from glozz_io.pages.differences import differences_page
from glozz_io.text.segmentation import segmented


@pytest.fixture
def page(browser):
    with browser.new_context(offline=True) as context:
        yield context.new_page()


@pytest.fixture
def show(page, tmp_path):
    def show(document):
        glozz_io.write(document, tmp_path / "t.html")
        page.goto((tmp_path / "t.html").as_uri())
        return lambda selector: page.locator(selector).all_text_contents()

    return show


@pytest.fixture
def compare(page):
    def compare(key, response):
        page.goto("about:blank")
        page.set_content(differences_page([(key, response)], ("anna", "bob"), ""))
        page.wait_for_selector(".passage")
        marks = page.evaluate("JSON.parse(document.querySelector('#content').textContent).marks")
        return [" ".join(mark["groups"]) for mark in marks]

    return compare


def version(text, *chains):
    document = segmented("t", text)
    document.mentions = [Mention(w, [span_of(text, w)]) for chain in chains for w in chain]
    set_chains(document, chains)
    return document


def test_the_page_shows_speakers_nesting_chains_and_doubt(show):
    document = rich_document()
    document.mentions[2].doubtful = True
    texts = show(document)
    assert texts(".u p") == document.text.split("\n")
    assert texts(".u i") == ["spk1", "spk2"]
    assert texts(".m .m") == ["Léa"]
    assert texts(".doubtful") == ["elle"]
    assert texts("ul button") == ["l'école de Léa … primaire 3"]
    assert texts("[src], [href]") == []


def test_a_chain_is_named_after_its_noun_and_never_after_a_possessive(show):
    document = version("Mon chat me suit, dit Léa.", ["Mon", "me", "Léa"])
    document.mentions[0].type = "N"
    assert show(document)("ul button") == ["Léa 3"]


def test_text_stays_text_even_where_mentions_cross(show):
    document = segmented("<i>", "😀 <script>b</script> c\nd <!--title")
    document.mentions = [Mention("x", [(0, 11)], '"><b>'), Mention("y", [(2, 24)])]
    set_chains(document, [["x", "y"]])
    texts = show(document)
    assert texts(".u p") == document.text.split("\n")
    assert texts("[data-mark='0']") == ["😀 <script>b"]
    assert texts("main b:not(.tag)") == []


def test_doubts_are_walked_by_key_with_their_scores(page, show):
    (story,) = campaign(1, sentences=40)
    for mention in story.mentions[50::50]:
        mention.doubtful, mention.score = True, 0.75
    page.set_viewport_size({"width": 500, "height": 700})
    show(story)
    assert page.locator("aside").bounding_box()["y"] < page.locator("main").bounding_box()["y"]
    for key in "nnnp":
        page.keyboard.press(key)
    assert "2 of 3" in page.inner_text("footer")
    assert "mention 75%" in page.inner_text("footer")
    assert 0 < page.locator(".here").bounding_box()["y"] < 700
    colours = page.eval_on_selector_all("ul button", "all => all.map(b => b.style.cssText)")
    assert len(set(colours)) == len(colours) > 3


def test_a_link_disagreement_names_both_annotators_and_shows_both_chains(page, compare):
    text = "Paul voit Marc il rit dehors"
    key = version(text, ["Paul", "il"], ["Marc"], ["dehors"])
    response = version(text, ["Paul"], ["Marc", "il"], ["voit"])
    assert compare(key, response) == ["same", "response", "same", "link", "key"]
    assert page.inner_text("button[data-group=key]").startswith("Only in anna")
    page.click("button[data-group=link]")
    assert "anna: to …« Paul » voit" in page.inner_text("footer")
    assert "bob: to …Paul voit « Marc » il" in page.inner_text("footer")
    assert page.locator(".first").all_text_contents() == ["Paul", "il"]
    assert page.locator(".second").all_text_contents() == ["Marc", "il"]


def test_a_boundary_is_one_difference_and_hides_no_link(compare):
    text = "le chat noir voit Marc il rit"
    key = version(text, ["le chat", "il"])
    assert compare(key, version(text, ["le chat noir", "il"])) == ["boundary", "same"]
    assert compare(key, version(text, ["le chat noir"], ["il"])) == ["boundary", "link"]
    assert compare(key, version(text, ["Marc", "il"])) == ["key", "response", "link"]


def test_types_features_relations_and_expletives_differ_too(compare):
    key, response = rich_document(), rich_document()
    assert set(compare(key, response)) == {"same"}
    response.mentions[0].spans[0] = span_of(key.text, "l'école")
    response.mentions[1].features["GENRE"] = "M"
    response.mentions[2].type = "N"
    response.mentions[3].referring = True
    response.relations[1:] = [Relation("r", "DIRECTE", "a_6", "a_1")]
    assert compare(key, response) == [
        *("boundary", "features", "type", "type", "relations", "relations")
    ]


def test_a_stretch_that_one_side_has_not_reached_is_no_difference(compare, maillon):
    text = "Paul voit Marc\nil rit dehors"
    whole = version(text, ["Paul", "il"], ["Marc"], ["dehors"])
    begun = replace(version(text, ["Paul"], ["Marc"]), annotated=Coverage(ranges=[(0, 14)]))
    for pair in ((whole, begun), (begun, whole)):
        assert compare(*pair) == ["same", "same", "unreached", "unreached"]
    glozz_io.write(whole, "anna.json")
    glozz_io.write(begun, "bob.json")
    assert maillon("score", "anna.json", "bob.json", "--html", "d.html")[0] == 0
    with open("d.html", encoding="utf-8") as file:
        assert "Key: anna. Response: bob. CoNLL 66.7, mention F1 100.0" in file.read()
