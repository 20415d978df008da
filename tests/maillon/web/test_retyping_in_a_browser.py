import shutil
from dataclasses import replace

from accessibility import serious_faults
from playwright.sync_api import expect
from reviewing import Tab
from samples import span_of

import glozz_io
from glozz_io import Mention
from glozz_io.text.segmentation import segmented
from maillon.campaign.merging.merge import merge_versions
from maillon.campaign.team import Team


def words(tab, number):
    return tab.page.get_by_label(f"Words of turn {number}", exact=True)


def retype(tab, old, new):
    """In whichever of the open turns has these words."""
    field = next(f for f in tab.page.locator("dialog textarea").all() if old in f.input_value())
    field.fill(field.input_value().replace(old, new, 1))


def turns(tab):
    saved = tab.saved()
    return [(turn.speaker, saved.text[turn.start : turn.end]) for turn in saved.utterances]


def test_words_speakers_and_turns_are_corrected_and_undone_among_other_gestures(context, server):
    tab, other = Tab(context, server, "talk"), Tab(context, server, "talk")
    tab.page.bring_to_front()
    blank = turns(tab)
    tab.press("Enter", "ArrowUp")
    confirmed, gare = tab.file.read_bytes(), tab.chain("la gare")

    tab.click("elle")
    tab.press("j")
    assert serious_faults(tab.page) == []
    tab.page.keyboard.type("si elle")
    tab.press("End", "Delete", "Shift+Enter")
    tab.page.get_by_label("Speaker of turn 2", exact=True).fill("Zoé")
    retype(tab, " derrière le musée", " là")
    tab.press("Enter")
    assert turns(tab)[:2] == [
        ("Léa", "bonjour je cherche la gare vous savez si elle est loin"),
        ("Zoé", "oui la gare est là"),
    ]
    assert tab.chain("la gare") == gare
    assert "« le musée »" in tab.notice
    assert serious_faults(tab.page) == []
    expect(other.page.locator("main")).to_contain_text("si elle")

    tab.click("la gare", 1)
    tab.press("h")
    tab.page.get_by_label("with", exact=True).fill("la halte")
    tab.page.locator("dialog [type=checkbox]").first.uncheck()
    assert serious_faults(tab.page) == []
    tab.press("Enter")
    assert tab.chain("la gare") == ["la gare", "elle", "la halte"]

    tab.page.reload()
    tab.wait()
    tab.press("Control+z", "Control+z")
    assert tab.file.read_bytes() == confirmed
    tab.press("Control+z")
    expect(tab.page.locator(".saved")).to_have_attribute("data-state", "saved")
    assert (turns(tab), tab.saved().mentions) == (blank, [])
    assert other.errors == []


def test_a_note_being_written_follows_its_words_and_is_not_lost_by_closing(context, server):
    tab, other = Tab(context, server, "talk"), Tab(context, server, "talk")
    tab.page.bring_to_front()
    tab.press("Enter", "ArrowUp")
    tab.click("la gare", 1)
    tab.press("q")
    tab.page.keyboard.type("laquelle ?")
    assert tab.page.evaluate("!dispatchEvent(new Event('beforeunload', {cancelable: true}))")

    other.page.bring_to_front()
    other.press("h")
    other.page.get_by_label("Replace", exact=True).fill("elle")
    other.page.get_by_label("with", exact=True).fill("😀 Saint-Jean d'Arc")
    other.press("Enter")
    assert other.chain("la gare") == ["la gare", "😀 Saint-Jean d'Arc", "la gare"]
    tab.page.bring_to_front()
    expect(tab.page.locator("main")).to_contain_text("Saint-Jean")
    tab.press("Enter")
    saved = tab.saved()
    assert [note.span for note in saved.notes] == [span_of(saved.text, "la gare", 1)]
    assert not any(mention.doubtful for mention in saved.mentions)


def test_typed_words_outlast_a_failure_and_a_corrected_source_is_offered(context, start, talk):
    server = start(talk, "--no-learning")
    tab = Tab(context, server, "talk")
    tab.press("Enter", "ArrowUp", "j")
    retype(tab, "bonjour", "bonsoir")
    tab.page.route("**/rewritings*", lambda route: route.abort(), times=1)
    tab.press("Enter")
    expect(tab.page.get_by_role("alert")).to_contain_text("Nothing was changed")
    tab.page.get_by_role("button", name="Save").click()
    tab.wait()
    server.process.terminate()
    server.process.wait()
    source = server.log.with_name(talk)
    source.write_text(source.read_text("utf-8").replace("dix heures", "six heures"), "utf-8")

    tab = Tab(context, start(talk, "--no-learning"), "talk")
    assert tab.page.locator("dialog :is(del, ins)").all_text_contents() == ["dix", "six"]
    assert serious_faults(tab.page) == []
    tab.press("Escape")
    tab.page.get_by_role("button", name="Source corrected").click()
    tab.wait()
    tab.press("Enter")
    assert {"bonsoir", "six"} <= set(tab.saved().text.split())
    expect(tab.page.get_by_role("button", name="Source corrected")).to_be_hidden()


def test_a_recognisers_output_is_corrected_and_annotated_and_opens_as_elan(
    context, start, corpora, tmp_path
):
    shutil.copy(corpora / "samples/speech/smartphone.mp3.words.json", tmp_path / "radio.json")
    tab = Tab(context, start("radio.json", "--no-learning"), "radio")
    heard = tab.saved().utterances
    tab.press("j")
    tab.page.get_by_label("Speaker of turn 1", exact=True).fill("Hôte")
    retype(tab, "Ce qui dit", "Ce qu'il dit")
    words(tab, 2).fill(words(tab, 2).input_value().replace(", mais", " mais"))
    tab.press("Enter")
    while tab.frame.evaluate("editor.doc.done.size < editor.doc.passages.length"):
        tab.press("Enter")
    expect(tab.page.locator(".saved")).to_have_attribute("data-state", "saved")
    work = tab.saved()
    exported = tab.page.request.get(f"{tab.page.url}export?to=eaf")
    (tmp_path / "radio.eaf").write_bytes(exported.body())

    (again,) = glozz_io.read(tmp_path / "radio.eaf", on_diagnostic=lambda _: None)
    assert again.text == work.text
    assert "Ce qu'il dit" in again.text
    assert again.utterances[0].speaker == "Hôte"
    assert [u.start_time for u in again.utterances] == [u.start_time for u in heard]
    chains = [[[m.spans for m in e.mentions] for e in own.entities] for own in (again, work)]
    assert chains[0] == chains[1] != []


def test_an_adjudicator_takes_one_annotators_words_and_speaker(context, start, tmp_path):
    said = "Léa : Gaston vend son chevel au marché\nBen : il est vieux\nBen : oui je sais"
    team = {}
    for name, text in {
        "ana": said,
        "bob": said.replace("chevel", "cheval").replace("Ben : oui", "Léa : oui"),
    }.items():
        marked = [Mention(own, [span_of(text, own)]) for own in ("Gaston", "je")]
        team[name] = [replace(segmented("t", text), mentions=marked, chains=[["Gaston"], ["je"]])]
    both = Team(team)
    merged = merge_versions(both.documents["t"], None, both.text_votes["t"])
    glozz_io.write(merged, tmp_path / "t.json")
    tab = Tab(context, start("t.json", "--no-learning"), "t")
    for mention, dispute in (("Gaston", "« son cheval au » (bob)"), ("je", "Ben (ana), Léa (bob)")):
        tab.click(mention)
        expect(tab.page.locator(".reasons")).to_contain_text(dispute)
        tab.page.get_by_role("button", name="As bob").click()
        tab.wait()
    settled = tab.saved()
    assert (settled.text, settled.votes) == (team["bob"][0].text, [])
    assert not any(mention.doubtful for mention in settled.mentions)
    tab.press("Control+z", "Control+z")
    assert (tab.saved().text, tab.saved().votes) == (said, merged.votes)
