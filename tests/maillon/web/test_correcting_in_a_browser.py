import wave
import zipfile

from reviewing import Tab
from samples import campaign, chains_of

import glozz_io
from glozz_io import Document, Mention
from glozz_io.document import set_chains


def mention_on(document, words):
    return next(mention for mention in document.mentions if document.text_of(mention) == words)


def test_enter_saves_one_passage_and_no_other_suggestion(tab):
    first_bytes, places = tab.file.read_bytes(), [tab.letter(n) for n in range(10, 170, 9)[:4]]
    assert tab.saved().annotated.ranges == []
    assert tab.marks(":not(.suggested)") == []
    tab.press("Enter")
    saved = tab.saved()
    ((start, end),) = saved.annotated.ranges
    assert saved.text[start:end].startswith("bonjour je")
    assert saved.text[start:end].endswith("voilà")
    assert ["la gare", "elle", "la gare"] in chains_of(saved)
    assert max(mention.end for mention in saved.mentions) < end
    assert mention_on(saved, "la gare").confirmed_values() == {}
    assert mention_on(saved, "la gare").features["NEW"] == "YES"
    assert "gratuit" in tab.page.inner_text(".passage.focus")
    assert "le musée" in tab.marks(".suggested")
    assert tab.page.inner_text(".saved") == "Saved"
    assert [tab.letter(n) for n in range(10, 170, 9)[:4]] == places
    tab.press("Control+z")
    assert tab.file.read_bytes() == first_bytes
    assert tab.marks(":not(.suggested)") == []
    tab.press("Control+y")
    assert tab.saved() == saved


def test_mentions_are_mended_with_the_pointer(tab):
    tab.click("vous", button="right")
    tab.click("elle", button="right")
    assert {"vous", "elle"}.isdisjoint(tab.marks())
    tab.select("ll")
    assert tab.chain("elle") == ["la gare", "elle", "la gare"]
    tab.click("le musée", key="Shift")
    assert tab.chain("elle")[:2] == ["elle", "le musée"]
    tag = tab.page.locator(".m.here > .tag").bounding_box()
    tab.drag((tag["x"] + 4, tag["y"] + 4), tab.point("la gare"))
    assert tab.chain("elle") == ["la gare", "elle", "la gare"]
    tab.select("le guichet")
    tab.select("principal", key="Control")
    tab.press("b")
    tab.click("le musée")
    saved = tab.saved()
    ((link),) = saved.relations
    assert (link.type, link.source) == ("ASSOC", mention_on(saved, "le guichet … principal").id)
    tab.page.reload()
    tab.wait()
    assert "vous" not in tab.marks()


def test_mentions_are_mended_by_keyboard_alone(tab):
    tab.press("ArrowRight", "x", "ArrowRight", "Shift+ArrowRight", "Control+ArrowRight")
    assert chains_of(tab.saved()) == [["gare vous"]]
    assert not mention_on(tab.saved(), "je").referring
    tab.press("Escape", "w", "Shift+ArrowRight", "Enter", "t")
    tab.page.select_option("[data-name='value GENRE']", "UNK")
    tab.page.fill("[data-name=name]", "FONCTION")
    tab.page.fill("[data-name=value]", "<b>sujet")
    tab.press("Enter")
    drawn = mention_on(tab.saved(), "bonjour je")
    assert drawn.confirmed_values() == {"GENRE": "UNK", "FONCTION": "<b>sujet"}
    tab.press("f", "M", "u", "s", "e", "Enter")
    assert tab.chain("bonjour je")[:2] == ["bonjour je", "le musée"]
    tab.click("il ouvre")
    tab.page.wait_for_selector(".choices")
    tab.press("0")
    assert tab.chain("il")[0] == "il"
    tab.press("1")
    assert "le musée" in tab.chain("il")[:2]


def test_entities_are_merged_split_and_named_without_confirming_their_mentions(tab):
    museum = tab.chain("le musée")
    tab.click("la gare")
    tab.press("m", "m", "u", "s", "Enter")
    assert len(tab.chain("la gare")) == 3 + len(museum)
    tab.click("le musée")
    tab.press("s")
    assert tab.chain("la gare") == ["la gare", "elle", "la gare"]
    tab.press("r")
    tab.page.keyboard.type("<i>Louvre")
    tab.press("Enter", "e", "ArrowDown", "Space", "s")
    assert len(tab.chain("le musée")) == len(museum) - 1
    assert tab.saved().mentions == []
    tab.page.reload()
    tab.wait()
    tab.click("le musée")
    tab.press("c")
    assert {mention.entity for mention in tab.saved().mentions} == {"<i>Louvre"}
    assert len(tab.saved().mentions) == len(museum) - 1
    tab.page.wait_for_selector(".entities :text('<i>Louvre')")


def test_a_character_in_two_pieces_is_proposed_as_a_merge(start, context, tmp_path):
    (story,) = campaign(1)
    name = story.text_of(story.mentions[0])
    whole, *others = story.chains
    set_chains(story, [whole[:3], whole[3:], *others])
    glozz_io.write(story, tmp_path / "story.json")
    tab = Tab(context, start("story.json", "--no-learning"), story.id)
    assert name in tab.page.inner_text(".merge")
    tab.page.get_by_role("button", name="Merge", exact=True).click()
    tab.wait()
    assert tab.saved().chains[0] == whole


def test_a_merge_is_adjudicated_in_french_without_losing_ones_place(start, browser, maillon):
    text = "Léa voit Zoé\n" + "oui\n" * 40 + "elle rit de la blague"
    spans = {
        word: (text.index(word), text.index(word) + len(word))
        for word in ("Léa", "Zoé", "elle", "la blague")
    }
    for name, chains in (
        ("anna", [["Léa", "elle"], ["Zoé"], ["la blague"]]),
        ("bob", [["Léa"], ["Zoé", "elle"]]),
    ):
        document = Document("t", text, mentions=[Mention(w, [spans[w]]) for c in chains for w in c])
        set_chains(document, chains)
        glozz_io.write(document, f"{name}.json")
    assert maillon("merge", "anna.json", "bob.json", "-o", "merged", "--no-model")[0] == 0
    with browser.new_context(locale="fr-FR") as context:
        tab = Tab(context, start("merged", "--no-learning"), "t")
        tab.press("Shift+D", "Shift+D")
        assert tab.marks(".here") == ["elle"]
        reasons = tab.page.inner_text(".reasons").replace("\xa0", " ")
        assert "anna la relie à « Léa »" in reasons
        assert "bob la relie à « Zoé »" in reasons
        assert "disputée" in tab.page.inner_text(".card h2")
        place = tab.point("elle")
        tab.press("v")
        assert tab.point("elle") != place
        tab.press("Escape")
        assert tab.point("elle") == place
        tab.press("Space")
        assert "Non marquée par bob" in tab.page.inner_text(".reasons")
        assert not mention_on(tab.saved(), "elle").doubtful
        disputes = sum(mention.doubtful for mention in tab.saved().mentions)
        tab.page.get_by_role("button", name="Exporter").click()
        tab.page.keyboard.press("Enter")
        assert f"non tranchés\xa0: {disputes}." in tab.page.inner_text(".report")


def test_the_page_exports_and_plays_the_turn(start, context, tmp_path):
    lines = "[00:00:01] Léa : je cherche la gare\n[00:00:20] Agent : elle est loin\n"
    (tmp_path / "talk.txt").write_text(lines, "utf-8")
    with wave.open(str(tmp_path / "talk.wav"), "wb") as recording:
        recording.setparams((1, 1, 8000, 0, "NONE", ""))
        recording.writeframes(bytes(8000 * 30))
    tab = Tab(context, start("talk.txt", "--no-learning", "--annotator", "anna"), "talk")
    tab.click("elle")
    tab.press("p")
    tab.page.wait_for_function(
        "() => !editor.player.audio.paused && editor.player.audio.currentTime >= 20"
    )
    tab.press("Enter")
    assert tab.saved().annotated.ranges is None
    tab.page.get_by_role("button", name="Export").click()
    tab.page.select_option("dialog select", "glozz")
    with tab.page.expect_download() as download:
        tab.page.keyboard.press("Enter")
    with zipfile.ZipFile(download.value.path()) as archive:
        archive.extractall(tmp_path / "glozz")
    (again,) = glozz_io.read(tmp_path / "glozz")
    assert chains_of(again) == chains_of(tab.saved()) != []
    assert {mention.metadata["author"] for mention in again.mentions} == {"anna"}
