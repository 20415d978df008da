from own_scheme import SCHEME, TEXT
from reviewing import Tab
from samples import CHILDREN, links_of


def test_a_sure_link_is_suggested_and_saved_only_once_it_is_taken(context, start, tmp_path):
    (tmp_path / "t.txt").write_text(CHILDREN, "utf-8")
    tab = Tab(context, start("t.txt", "--no-learning"), "t")
    tab.click("dernier")
    assert "trois enfants" in tab.page.inner_text(".suggested-link")
    tab.page.locator(".suggested-link button").click()
    tab.wait()
    assert tab.page.locator(".suggested-link").count() == 0
    tab.press("Enter")
    assert links_of(tab.saved()) == []
    tab.click("aîné")
    tab.press("b")
    tab.press("Enter")
    assert links_of(tab.saved()) == [("ASSOC", "l'aîné", "trois enfants")]
    tab.page.get_by_role("button", name="ASSOC").click()
    tab.wait()
    assert links_of(tab.saved()) == [("ASSOC_PRONOM", "l'aîné", "trois enfants")]


def test_a_scheme_gives_the_fields_the_keys_and_the_links(context, start, tmp_path):
    (tmp_path / "t.txt").write_text(TEXT, "utf-8")
    (tmp_path / "s.toml").write_text(SCHEME, "utf-8")
    tab = Tab(context, start("t.txt", "--no-learning", "--scheme", "s.toml"), "t")
    tab.click("ils")
    tab.press("Shift+P", "t")
    assert tab.page.locator("[data-name='value GENRE']").count() == 0
    tab.page.select_option("[data-name='value FONCTION']", "sujet")
    assert tab.page.locator("[data-name=name]").count() == 0
    tab.page.locator("[data-name='value FONCTION']").press("Enter")
    for member in ("Zoé", "Marc"):
        tab.press("g")
        tab.click(member)
    saved = tab.saved()
    assert links_of(saved) == [("MEMBRE", "ils", "Marc"), ("MEMBRE", "ils", "Zoé")]
    assert [m.values() for m in saved.mentions] == [{}, {}, {"type": "PER", "FONCTION": "sujet"}]
    tab.press("b")
    assert "no such link" in tab.page.inner_text(".picker")
