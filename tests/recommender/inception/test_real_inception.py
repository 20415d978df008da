"""The whole round in a running INCEpTION. docs/architecture.md says how to start this test."""

import os
import shutil
import time
from dataclasses import replace

import pytest
from browser import Inception
from processes import serving, wait_for
from samples import chains_of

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


@pytest.fixture
def inception():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(90_000)
        driver = Inception(page, os.environ["MAILLON_INCEPTION_URL"])
        driver.log_in(
            os.environ.get("MAILLON_INCEPTION_USER", "admin"),
            os.environ["MAILLON_INCEPTION_PASSWORD"],
        )
        yield driver
        browser.close()


@pytest.fixture(params=["interview", "talk"])
def transcript(request):
    if request.param == "interview":
        document = next(d for d in request.getfixturevalue("dev") if len(d.tokens) > 3000)
        return replace(document, mentions=[], chains=[], relations=[], annotated=unannotated())
    document = replace(segmented("talk", TALK), annotated=unannotated())
    for number, utterance in enumerate(document.utterances):
        utterance.speaker, utterance.start_time = f"spk{number % 2}", 2.0 * number
    return document


def test_from_the_import_to_the_curated_export(inception, transcript, maillon, tmp_path):
    glozz_io.write(transcript, tmp_path / "in.json")
    project = tmp_path / f"round-{time.time_ns()}.zip"
    with serving(tmp_path, "--learn-after", "1e9") as server:
        url = f"http://127.0.0.1:{server.port}"
        assert maillon("project", "in.json", "-o", project, "--url", url)[0] == 0
        inception.import_project(project)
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
        inception.join(
            inception.box(later, suggested=False), inception.box(earlier, suggested=False)
        )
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

        inception.press("Toggle state")
        inception.open(transcript.id, "curate-split")
        inception.press("Toggle state")
        inception.export(tmp_path / "export.zip")

    code, _, said = maillon("annotate", "export.zip", "--keep-chains", "-o", "out.json")
    assert (code, "took the curated version" in said) == (0, True)
    (curated,) = glozz_io.read(tmp_path / "out.json")
    assert (curated.utterances, curated.source) == (transcript.utterances, transcript.source)
    assert [drawn] in chains_of(curated)
    assert [mention.entity for mention in curated.mentions].count(earlier) == 2
    assert all(mention.type and mention.features["GENRE"] for mention in curated.mentions)
