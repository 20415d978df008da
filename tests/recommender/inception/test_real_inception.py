"""The whole round in a running INCEpTION. CONTRIBUTING.md says how to start these tests."""

import os
import secrets
import time
from dataclasses import replace

import own_scheme
import pytest
from browser import Inception
from common import first_words
from processes import serving, wait_for
from reviewing import PluginTab
from samples import CHILDREN, chains_of, links_of
from simulated_annotator import Annotator, chain_by_place, partition

import glozz_io
from glozz_io.document import unannotated
from glozz_io.text.segmentation import segmented
from recommender.learning.stored_projects import project_documents

pytestmark = pytest.mark.skipif(
    not os.environ.get("MAILLON_INCEPTION_URL"),
    reason="MAILLON_INCEPTION_URL does not name a running INCEpTION",
)
TALK = (
    "bonjour je cherche la gare et le vieux musée de la ville\n"
    "la gare est derrière le pont elle ferme à minuit\n"
    "et le musée il ouvre à quelle heure"
)


def logged_in(browser, user, password):
    page = browser.new_page(viewport={"width": 1366, "height": 768}, locale="en")
    page.set_default_timeout(90_000)
    driver = Inception(page, os.environ["MAILLON_INCEPTION_URL"])
    driver.log_in(user, password)
    return driver


@pytest.fixture
def inception(browser):
    user = os.environ.get("MAILLON_INCEPTION_USER", "admin")
    driver = logged_in(browser, user, os.environ["MAILLON_INCEPTION_PASSWORD"])
    yield driver
    driver.page.close()


def bare(document):
    return replace(document, mentions=[], chains=[], relations=[], annotated=unannotated())


@pytest.fixture
def transcript():
    document = bare(segmented("talk", TALK))
    for number, utterance in enumerate(document.utterances):
        utterance.speaker, utterance.start_time = f"spk{number % 2}", 2.0 * number
    return document


@pytest.fixture
def project(inception, maillon, tmp_path):
    """Imports a document, with a server running."""
    with serving(tmp_path, "--learn-after", "1e9") as server:

        def import_(document, *options):
            glozz_io.write(document, tmp_path / "in.json")
            path, url = tmp_path / f"round-{time.time_ns()}.zip", f"http://127.0.0.1:{server.port}"
            assert maillon("project", "in.json", "-o", path, "--url", url, *options)[0] == 0
            inception.import_project(path)

        yield import_


def test_a_simulated_annotator_reaches_the_gold_in_the_plugin(inception, project, dev, tmp_path):
    interview = min((d for d in dev if len(d.tokens) > 2000), key=lambda d: len(d.tokens))
    gold = first_words(interview, 500)
    project(bare(gold))
    frame = inception.open_in_plugin(gold.id)
    annotator = Annotator(frame, gold, lambda: time.sleep(0.4))
    annotator.work()
    inception.wait_until_saved()
    assert partition(annotator.on_screen()) == partition(annotator.gold)
    assert annotator.gestures.total() <= 0.8 * len(annotator.gold)
    assert inception.errors == []
    inception.finish()
    inception.export(tmp_path / "export.zip")
    with pytest.warns(UserWarning, match="took the finished version"):
        (exported,) = glozz_io.read(tmp_path / "export.zip")
    assert partition(chain_by_place(exported)) == partition(annotator.gold)


def test_two_annotators_in_two_editors_and_a_curation(
    browser, inception, project, transcript, maillon, tmp_path
):
    project(transcript, "--no-plugin")
    name, password = f"anna{time.time_ns()}", secrets.token_hex(8)
    inception.add_annotator(name, password)
    anna = logged_in(browser, name, password)
    anna.project = inception.project
    anna.choose_editor("talk", "Maillon")
    tab = PluginTab(anna.open_in_plugin("talk"))
    tab.click("minuit")
    tab.select("derrière", key="Control")
    tab.confirm()
    tab.click("pont")
    tab.press("b")
    tab.click("ville")
    tab.wait_until_saved()
    on_screen = Annotator(tab.frame, transcript, tab.wait).on_screen()

    # She sees the same in INCEpTION's own editor, where the other accepts two of her entities.
    anna.choose_editor("talk", "brat (sentence")
    anna.open("talk")
    agreed = [label for label in anna.labels(suggested=False) if label[:4] in ("gare", "musé")]
    assert (len(set(agreed)), anna.errors) == (2, [])
    anna.finish()
    inception.open("talk")
    for label in agreed:
        inception.accept(inception.box(label, suggested=True))
    inception.finish()
    inception.open("talk", "curate-split")
    inception.finish()
    inception.export(tmp_path / "export.zip")

    assert maillon("convert", "export.zip", "--annotator", name, "-o", "anna.json")[0] == 0
    (hers,) = glozz_io.read(tmp_path / "anna.json")
    assert partition(chain_by_place(hers)) == partition(on_screen)
    assert [relation.type for relation in hers.relations].count("ASSOC") == 1
    code, _, said = maillon("merge", "export.zip", "-o", "merged.json")
    assert (code, "its curation is finished" in said) == (0, True)
    (curated,) = glozz_io.read(tmp_path / "merged.json")
    assert sorted(mention.entity for mention in curated.mentions) == sorted(agreed)
    assert curated.utterances == transcript.utterances


def annotate_talk(driver, name, chain, words, gender):
    """Each calls the station by a name of their own."""
    tab = PluginTab(driver.open_in_plugin("talk"))
    tab.click("gare")
    tab.rename(f"gare de {name}")
    tab.click("elle")
    tab.click(chain, key="Shift")
    tab.click("ville", button="right")
    tab.select(words)
    tab.press("0")
    tab.confirm()
    tab.wait_until_saved()
    tab.click("pont")
    tab.press("t")
    driver.page.locator(".form-row", has_text="GENRE").get_by_text(gender, exact=True).click()
    driver.page.wait_for_timeout(1500)
    driver.finish()


def test_three_annotators_differ_on_a_chain_a_boundary_and_a_feature(
    browser, inception, project, transcript, tmp_path
):
    project(transcript)
    drivers = {"admin": inception}
    for name in (f"anna{time.time_ns()}", f"bob{time.time_ns()}"):
        inception.add_annotator(name, password := secrets.token_hex(8))
        drivers[name] = logged_in(browser, name, password)
        drivers[name].project = inception.project
    choices = ("pont", "ville", "F"), ("gare", "la ville", "M"), ("gare", "la ville", "M")
    for (name, driver), own in zip(drivers.items(), choices, strict=True):
        annotate_talk(driver, name, *own)

    tab = PluginTab(inception.open_in_plugin("talk", "curate"))
    tab.frame.get_by_text("3 disputes to settle").wait_for()
    assert tab.marks(".doubtful") == ["la ville", "le pont", "elle"]
    tab.click("elle")
    tab.frame.get_by_text("admin links it to « le pont »").get_by_role("button").click()
    tab.click("pont")
    tab.frame.get_by_text("GENRE: F (admin), M (anna").wait_for()
    tab.confirm()
    tab.wait_until_saved()
    on_screen = partition(Annotator(tab.frame, transcript, tab.wait).on_screen())
    assert inception.errors == []
    inception.finish()
    inception.export(tmp_path / "export.zip")

    with pytest.warns(UserWarning, match="took the curated version"):
        (curated,) = glozz_io.read(tmp_path / "export.zip")
    assert partition(chain_by_place(curated)) == on_screen
    assert all(chain in chains_of(curated) for chain in (["le pont", "elle"], ["la gare"] * 2))
    values = {TALK[m.start : m.end]: m.features for m in curated.mentions}
    assert ("la ville" in values, "ville" in values) == (True, False)
    assert {words: own for words, own in values.items() if own} == {"le pont": {"GENRE": "M"}}


def test_a_round_in_inceptions_own_editor(inception, project, transcript, maillon, tmp_path):
    project(transcript, "--no-plugin")
    inception.open(transcript.id)
    assert (inception.errors, inception.sideways_pixels) == ([], 0)

    # Three entities: the first, the first that is suggested twice, and one that is wrong.
    labels = inception.labels(suggested=True)
    earlier = labels[0]
    later = next(label for label in labels if label != earlier and labels.count(label) > 1)
    wrong = next(x for x in labels if x not in (earlier, later) and labels.count(x) == 1)
    inception.accept(inception.box(earlier, suggested=True))
    inception.accept(inception.box(later, suggested=True))
    inception.reject(inception.box(wrong, suggested=True))
    inception.join(inception.box(later, suggested=False), inception.box(earlier, suggested=False))
    inception.refresh_until(lambda: later not in inception.labels(suggested=True))
    assert earlier in inception.labels(suggested=True)
    assert wrong not in inception.labels(suggested=True)

    drawn = next(word for word in transcript.text.split() if word in ("cherche", "est"))
    inception.draw(drawn)
    inception.refresh_until(lambda: any(drawn in x for x in inception.labels(suggested=True)))
    inception.accept(next(b for b in inception.boxes(suggested=True) if drawn in b["label"]))

    def learned():
        found = project_documents(tmp_path / "data", None, print)
        return len(found) == 1 and all(m.entity for m in found[0].mentions) and found[0]

    assert sorted(map(len, wait_for(learned, 60).chains)) == [1, 2]
    assert inception.errors == []

    inception.finish()
    inception.open(transcript.id, "curate-split")
    inception.finish()
    inception.export(tmp_path / "export.zip")

    code, _, said = maillon("annotate", "export.zip", "--keep-chains", "-o", "out.json")
    assert (code, "took the curated version" in said) == (0, True)
    (curated,) = glozz_io.read(tmp_path / "out.json")
    assert (curated.utterances, curated.source) == (transcript.utterances, transcript.source)
    assert [drawn] in chains_of(curated)
    assert [mention.entity for mention in curated.mentions].count(earlier) == 2
    assert all(mention.type and mention.features["GENRE"] for mention in curated.mentions)


def test_bridging_is_suggested_in_both_editors(inception, project, tmp_path):
    project(bare(segmented("children", CHILDREN)), "--no-plugin")
    inception.choose_editor("children", "Maillon")
    tab = PluginTab(inception.open_in_plugin("children"))
    tab.click("dernier")
    tab.press("b")
    tab.frame.get_by_text("likely", exact=True).first.wait_for()
    tab.press("Enter")
    tab.confirm()
    tab.wait_until_saved()
    tab.click("aîné")
    tab.frame.locator(".suggested-link").wait_for()
    assert inception.errors == []
    inception.choose_editor("children", "brat (sentence")
    inception.open("children")
    inception.accept_arc("ASSOC")
    assert inception.errors == []
    inception.finish()
    inception.export(tmp_path / "export.zip")
    (exported,) = glozz_io.read(tmp_path / "export.zip", on_diagnostic=print)
    assert links_of(exported) == [("ASSOC", x, "trois enfants") for x in ("l'aîné", "le dernier")]


def test_a_scheme_of_ones_own_comes_back_whole(inception, project, tmp_path):
    (tmp_path / "s.toml").write_text(own_scheme.SCHEME, "utf-8")
    project(own_scheme.annotated(members=["m0"], name="own"), "--scheme", "s.toml")
    tab = PluginTab(inception.open_in_plugin("own"))
    tab.click("ils")
    tab.press("g")
    tab.click("Marc")
    tab.wait_until_saved()
    tab.click("ils")
    tab.press("t")
    inception.page.get_by_text("degré d'animation").first.wait_for()
    assert inception.errors == []
    inception.finish()
    inception.export(tmp_path / "export.zip")
    (exported,) = glozz_io.read(tmp_path / "export.zip", on_diagnostic=print)
    assert own_scheme.content_of(exported) == own_scheme.content_of(own_scheme.annotated())
