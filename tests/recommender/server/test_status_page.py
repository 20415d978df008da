"""What the status page explains, and the plugin that it hands out."""

import io
import json
import zipfile

import pytest
from projects import Project, draw
from samples import DIALOGUE, span_of

import recommender
from glozz_io.text.segmentation import segmented

PLAIN = Project(segmented("talk", DIALOGUE))


@pytest.fixture
def server(shipped, tmp_path):
    app = recommender.create_app(shipped, tmp_path / "data", learn_after=1e9)
    yield app.test_client()
    app.extensions["maillon"].close()


def test_it_says_why_nothing_is_learned(server):
    PLAIN.suggested(server, cas := PLAIN.open("talk"))
    assert "documents that have not been opened" in server.get("/").text
    draw(cas, span_of(DIALOGUE, "la gare"), "a")
    server.post("/chains/train", json=PLAIN.request(cas))
    assert "Too few mentions in 1 document" in server.get("/").text
    astray = PLAIN.request(cas)
    astray["metadata"]["layer"] = "webanno.custom.Lost<b>"
    server.post("/chains/train", json=astray)
    assert server.post("/chains/predict", json=astray).status_code == 400
    refused, projects = server.get("/").text.split("Refused requests")[1].split("<h2>Projects")
    assert all("has no layer &#34;webanno.custom.Lost&lt;b&gt;" in x for x in (refused, projects))


def test_a_project_that_has_gone_silent_is_not_said_to_be_served(shipped, tmp_path):
    pages = []
    for asks in (True, False):
        app = recommender.create_app(shipped, tmp_path / "data", learn_after=1e9)
        if asks:
            PLAIN.suggested(app.test_client(), PLAIN.open("talk"))
        pages.append(app.test_client().get("/").text)
        app.extensions["maillon"].close()
    assert [("Serving" in page, "No request since" in page) for page in pages] == [
        (True, False),
        (False, True),
    ]


def test_a_trial_and_its_errors_are_pages_that_lead_back(server):
    result, error = (server.post("/try", data={"text": text}) for text in ("il pleut", " "))
    assert "the model ancor" in result.text
    assert (error.status_code, error.mimetype) == (400, "text/html")
    assert all('<a href="/">' in page.text for page in (result, error))


def test_the_zip_holds_what_the_command_installs(server, maillon, tmp_path):
    code, _, said = maillon("plugin", "home")
    assert (code, "Restart INCEpTION" in said) == (0, True)
    editors, archive = (
        tmp_path / "home/editors",
        zipfile.ZipFile(io.BytesIO(server.get("/plugin.zip").data)),
    )
    assert all((editors / name).read_bytes() == archive.read(name) for name in archive.namelist())
    described = json.loads(archive.read("maillon/plugin.json"))
    assert all((editors / "maillon" / path).is_file() for path in described["scripts"])
    (editors / "maillon/plugin.json").write_text("{}")
    assert (maillon("plugin", "home")[0], maillon("plugin", "home", "--overwrite")[0]) == (1, 0)
    assert "is no folder" in maillon("plugin", "no/such/home")[2]
