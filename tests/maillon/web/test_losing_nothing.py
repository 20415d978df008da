import json
import sys

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reviewing import Tab
from samples import rich_document

import glozz_io

NAMES = (
    "confirmPassage reopenPassage draw reject resize assign expletive link values merge split "
    "rename confirmEntity declineLink declineMerge undo redo"
).split()


def groups(pairs):
    found = {}
    for name, entity in pairs:
        found.setdefault(entity, set()).add(name)
    return sorted(map(sorted, found.values()))


@pytest.mark.parametrize("name", ["talk", "école"])
def test_any_operations_are_saved_as_shown_and_can_be_undone(name, start, editor, talk, tmp_path):
    glozz_io.write(rich_document(), tmp_path / "rich.json")
    server = start(talk, "rich.json", "--no-learning")
    tab = editor("open", f"http://127.0.0.1:{server.port}/documents/{name}/")
    file = tmp_path / "out" / f"{name}.json"
    first = file.read_bytes()
    numbers = st.integers(0, 99)

    @settings(max_examples=settings().max_examples // 3)
    @given(st.lists(st.tuples(st.sampled_from(NAMES), numbers, numbers), min_size=4, max_size=16))
    def check(gestures):
        try:
            for half in (gestures[::2], gestures[1::2]):
                editor("operate", tab, half)
                editor("wait", tab)
            assert editor("told", tab) == {"refused": 0, "notices": []}
            shown = editor("ownMentions", tab)
            (saved,) = glozz_io.read(file)
            assert sorted(row[:3] for row in shown) == sorted(
                [m.id, " ".join(saved.text_of(m).split()), m.referring] for m in saved.mentions
            )
            chains = groups((row[0], row[3]) for row in shown if row[2])
            assert chains == sorted(map(sorted, saved.chains))
        finally:
            editor("undoAll", tab)
        assert file.read_bytes() == first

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
