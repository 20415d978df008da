"""Each step is applied, or its author is told."""

import json
from collections import Counter

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect
from reviewing import Tab

import glozz_io

# The real adapter, with a line that can be cut, and no news of the other tab until a save.
TAP = """() => {
  const { adapter } = editor.session, { save } = adapter;
  adapter.status = async () => null;
  window.line = { open: Promise.resolve() };
  adapter.save = async (steps, neededEntities) => {
    await line.open;
    return save(steps, neededEntities);
  };
}"""
CUT = "() => { line.open = new Promise((resolve) => (line.mend = resolve)); }"
MEND = "() => { line.mend(); return editor.session.saving.finished(); }"
GO_OFFLINE = """() => {
  const { fetch } = window;
  window.fetch = () => Promise.reject(new TypeError());
  window.goOnline = () => void (window.fetch = fetch);
}"""
NEWS = "() => editor.session.takeNews(true)"
WORK = "() => fetch('work').then((reply) => reply.json()).then(({ work }) => work)"
NAMES = (
    "confirmPassage reopenPassage draw reject resize assign link merge split rename undo".split()
)
numbers = st.integers(0, 5)
gestures = st.lists(st.tuples(st.sampled_from(NAMES), numbers, numbers), min_size=1, max_size=4)


@pytest.fixture
def other(context, server):
    """It hears nothing of the first tab until it saves."""
    other = Tab(context, server, "talk")
    other.page.evaluate(TAP)
    return other


def records(work):
    return {(table, key): x for table, rows in work.items() for key, x in rows.items()}


def test_each_step_is_applied_or_its_author_is_told(server, editor, tmp_path):
    tabs = [editor("open", f"http://127.0.0.1:{server.port}/documents/talk/") for _ in range(2)]

    @settings(max_examples=settings().max_examples // 3)
    @given(st.lists(st.tuples(gestures, gestures), min_size=1, max_size=2))
    @example([([("confirmPassage", 0, 0)], [("reject", 1, 0)])])
    @example([([("resize", 1, 1)], [("resize", 3, 1)]), ([("draw", 0, 5)], [("resize", 2, 5)])])
    def check(rounds):
        saved = records(editor("ask", "work")["work"])
        emptying = [[*place, record, None] for place, record in saved.items()]
        assert editor("ask", "steps", {"steps": [emptying]})["refused"] == 0
        for tab in tabs:
            editor("hearNews", tab)
        expected = {}
        for own_gestures in rounds:
            for tab, own in zip(tabs, own_gestures, strict=True):
                editor("cutLine", tab)
                editor("operate", tab, own)
            for tab in tabs:
                taken, refused = editor("mendLine", tab)
                expected |= {(table, key): x for step in taken for table, key, _, x in step}
                assert editor("told", tab)["refused"] == refused
            work = editor("ask", "work")["work"]
            assert records(work) == {place: x for place, x in expected.items() if x is not None}
            places = Counter(
                ",".join(f"{start}-{end}" for start, end in mention["spans"])
                for mention in work["mentions"].values()
            )
            assert set(places.values()) <= {1}
            assert places.keys().isdisjoint(work["rejected"])
            assert len(glozz_io.read(tmp_path / "out/talk.json")[0].mentions) == len(places)

    check()
    assert editor("told", tabs[1])["refused"] > 0


def test_a_passage_refused_after_an_outage_is_named_until_the_person_has_seen_it(tab, other):
    other.page.evaluate(GO_OFFLINE)
    other.page.keyboard.press("Enter")
    other.page.wait_for_selector(".saved[data-state=failing]")
    tab.click("elle", button="right")
    other.page.evaluate("goOnline()")
    other.wait()
    assert "Check passage 1. It concerns « elle »." in other.notice
    other.page.reload()
    other.wait()
    assert "another tab" in other.notice
    assert other.page.inner_text(".saved") == "Refused (1)"
    other.press("Escape")
    assert (other.notice, other.page.inner_text(".saved")) == ("", "Saved")


def test_rejecting_what_the_other_tab_has_confirmed_is_refused_and_freezes_nothing(tab, other):
    tab.press("Enter")
    other.click("elle", button="right")
    assert "another tab" in other.notice
    assert "elle" in other.marks(":not(.suggested)")
    other.click("elle")
    other.press("x")
    saved = other.saved()
    assert [m.referring for m in saved.mentions if saved.text_of(m) == "elle"] == [False]


@pytest.mark.parametrize(
    ("chosen", "keys"),
    [("la gare", "m m u s Enter"), ("la gare", "r x Enter"), ("le musée", "f g a r Enter")],
)
def test_a_change_to_an_entity_that_was_merged_away_elsewhere_is_refused(tab, other, chosen, keys):
    tab.press("Enter")
    other.page.evaluate(NEWS)
    other.wait()
    tab.click("je")
    tab.press("r", "L", "Enter", "m", "g", "a", "r", "Enter")
    merged = tab.stored()
    other.click(chosen)
    other.press(*keys.split())
    assert "another tab" in other.notice
    assert tab.stored() == merged


def test_a_refused_passage_does_not_take_the_next_one_with_it(tab, other):
    other.page.evaluate(CUT)
    other.page.keyboard.press("Enter")
    other.page.keyboard.press("Enter")
    tab.click("elle", button="right")
    other.page.evaluate(MEND)
    assert other.page.inner_text(".saved") == "Refused (1)"
    assert list(tab.page.evaluate(WORK)["confirmed"]) == ["1"]


def test_a_mention_stored_as_both_kept_and_rejected_can_be_changed(tab):
    tab.click("elle")
    tab.press("Space")
    stored = tab.stored()
    ((start, end),) = tab.saved().mentions[0].spans
    stored["rejected"] = {"mentions": [[[start, end]]]}
    tab.file.write_text(json.dumps(stored), "utf-8")
    tab.press("x")
    expect(tab.page.locator(".saved")).to_have_text("Saved")
    assert not tab.saved().mentions[0].referring
