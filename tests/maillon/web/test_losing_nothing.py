import json
import sys

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reviewing import Tab, operate
from samples import rich_document

import glozz_io

NAMES = (
    "confirmPassage reopenPassage draw reject resize assign expletive link values merge split "
    "rename confirmEntity declineLink undo redo"
).split()
OWN = """() => [...editor.doc.mentions.values()].filter((mention) => mention.own)
  .map(({ id, own }) => [id, editor.doc.wordsOf(own), own.referring, own.entity])"""


def groups(pairs):
    found = {}
    for name, entity in pairs:
        found.setdefault(entity, set()).add(name)
    return sorted(map(sorted, found.values()))


@pytest.mark.parametrize("name", ["talk", "école"])
def test_any_operations_are_saved_as_shown_and_can_be_undone(name, start, context, talk, tmp_path):
    glozz_io.write(rich_document(), tmp_path / "rich.json")
    tab = Tab(context, start(talk, "rich.json", "--no-learning"), name)
    first = tab.file.read_bytes()
    numbers = st.integers(0, 99)

    @settings(max_examples=settings().max_examples // 3)
    @given(st.lists(st.tuples(st.sampled_from(NAMES), numbers, numbers), min_size=4, max_size=16))
    def check(gestures):
        try:
            for half in (gestures[::2], gestures[1::2]):
                operate(tab, half)
                tab.wait()
            assert tab.page.inner_text(".notice") == ""
            shown, saved = tab.page.evaluate(OWN), tab.saved()
            assert sorted(row[:3] for row in shown) == sorted(
                [m.id, " ".join(saved.text_of(m).split()), m.referring] for m in saved.mentions
            )
            chains = groups((row[0], row[3]) for row in shown if row[2])
            assert chains == sorted(map(sorted, saved.chains))
        finally:
            tab.page.evaluate(
                "() => { while (editor.session.past.length) editor.inTurn(() => editor.undo()); "
                "editor.session.future = []; }"
            )
            tab.wait()
        assert tab.file.read_bytes() == first

    check()


def test_kill_9_loses_nothing_and_the_same_command_resumes(tab, server, start, talk, context):
    tab.press("Enter")
    acknowledged = tab.saved()
    server.process.kill()
    server.process.wait()
    tab.page.keyboard.press("Enter")
    tab.page.wait_for_selector(".saved[data-state=failing]")
    assert tab.saved() == acknowledged
    again = start(talk, "--no-learning", port=server.port)
    tab.page.reload()
    tab.wait()
    assert tab.saved().annotated.ranges is None
    tab.press("Control+z")
    assert tab.saved() == acknowledged
    assert "gratuit" in Tab(context, again, "talk").page.inner_text(".passage.focus")
    tab.press("Control+z")
    assert tab.saved().mentions == []


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's file size")
def test_a_full_disk_is_shown_and_the_change_waits(tab, server):
    first, process = tab.file.read_bytes(), psutil.Process(server.process.pid)
    limits = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (len(first), limits[1]))
    tab.page.keyboard.press("Enter")
    tab.page.wait_for_selector(".saved[data-state=failing]")
    assert "Make room" in tab.page.inner_text(".notice")
    assert tab.file.read_bytes() == first
    process.rlimit(psutil.RLIMIT_FSIZE, limits)
    tab.wait()
    assert tab.saved().mentions != []


def test_a_second_tab_overwrites_nothing(tab, server, context):
    other = Tab(context, server, "talk")
    other.page.route("**/status*", lambda route: route.abort())
    other.page.wait_for_timeout(100)
    tab.click("elle", button="right")
    other.press("Enter")
    assert "another tab" in other.page.inner_text(".notice")
    assert tab.saved().mentions == []
    assert "elle" not in other.marks()
    tab.click("vous", button="right")
    other.click("je", button="right")
    assert len(tab.stored()["rejected"]["mentions"]) == 3
    tab.page.wait_for_function("() => editor.doc.work.table('rejected').size === 3")


def test_a_change_by_another_program_is_kept(tab):
    tab.click("la gare")
    tab.press("Space")
    stored = tab.stored()
    stored["mentions"][0]["features"]["NOTE"] = "mine"
    tab.file.write_text(json.dumps(stored), "utf-8")
    tab.click("vous", button="right")
    assert tab.saved().mentions[0].features["NOTE"] == "mine"
