"""Campaigns do not mix, and nor do annotators."""

import json
import re
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from inception import ask, cas_of, make_cas, predict_request, train_request
from learned import pretend_to_learn
from samples import DIALOGUE, campaign

import glozz_io
from glozz_io.text.resemblance import fingerprint
from recommender.store.records import Scope

ONE, STORIES = Scope("1"), campaign(3)
OTHERS = [glozz_io.Document("t", f"{DIALOGUE} {number}") for number in range(2)]
RELEASES = Path(__file__).parents[2] / "releases"


def held(running):
    return {scope.project: running.store.document_count(scope) for scope in running.store.scopes()}


def folder_that_answers(running, user, document, project="1"):
    chosen = running.store.campaign(project)
    return running.service.assistant.models.for_annotator(chosen, user, document).folder


@pytest.fixture
def route_of(maillon, tmp_path):
    def make(name, *options):
        (tmp_path / "t.txt").write_text(DIALOGUE, "utf-8")
        assert maillon("project", "t.txt", "-o", name, *options)[0] == 0
        settings = zipfile.ZipFile(tmp_path / name).read("exportedproject.json").decode()
        return re.search(r"5050/(project/.*?/chains)", settings)[1]

    return make


def test_projects_with_one_id_are_told_apart_by_their_urls(running, route_of, models):
    for name, count in (("speech.zip", 3), ("books.zip", 2), ("speech.zip", 1)):
        request = train_request(map(cas_of, STORIES[:count]))
        assert running.client.post(f"/{route_of(name)}/train", json=request).status_code == 204
    assert held(running) == {"speech": 3, "books": 2, "speech-2": 1}
    assert "project books: 2 documents" in models()[1]
    assert "<h3>project books</h3>" in running.client.get("/").text
    assert models("delete", "1", "--yes")[0] == 1
    assert models("delete", "books", "--yes")[0] == 0
    assert held(running) == {"speech": 3, "speech-2": 1}


def test_on_a_plain_url_another_text_begins_another_campaign(running):
    running.send(STORIES)
    pretend_to_learn(running.store, ONE)
    running.send(OTHERS)
    assert held(running) == {"1": 3, "1-2": 2}
    assert folder_that_answers(running, "anna", OTHERS[0], "1-2") == running.model.folder
    running.send(STORIES[:2])
    assert held(running) == {"1": 2, "1-2": 2}


def test_opening_another_text_is_enough_and_a_changed_word_is_not(running):
    running.send(STORIES)
    running.send([replace(STORIES[0], text=f"{STORIES[0].text} hein"), *STORIES[1:]])
    assert held(running) == {"1": 3}
    ask(running.client, predict_request(make_cas(DIALOGUE), number=0))
    assert held(running) == {"1": 3, "1-2": 0}


def test_a_plain_url_keeps_the_model_of_its_first_document(running):
    running.model = None
    running.restart()
    for number, text in enumerate(["Marie a un chat. Il dort.", DIALOGUE]):
        ask(running.client, predict_request(make_cas(text), number=number))
    assert folder_that_answers(running, "anna", OTHERS[0]).name == "democrat"


def test_a_model_of_ones_own_reaches_the_server(running, route_of, tmp_path, monkeypatch):
    zipfile.ZipFile(RELEASES / "39fbde5.zip").extractall(tmp_path / "stored")
    route = route_of("p.zip", "--model", "stored/default", "--chain-speakers")
    ask(running.client, predict_request(make_cas(DIALOGUE)), route)
    assert folder_that_answers(running, "anna", OTHERS[0], "p").name == "default"
    assert running.store.campaign("p").chain_speakers
    monkeypatch.setenv("MAILLON_DATA_DIR", str(tmp_path / "elsewhere"))
    reply = running.client.post(f"/{route}/predict", json=predict_request(make_cas(DIALOGUE)))
    assert (reply.status_code, "--model" in reply.text) == (400, True)


def test_nobody_is_suggested_a_colleagues_version_of_a_text(running):
    running.send(STORIES[:1])
    earlier = pretend_to_learn(running.store, ONE)
    running.send(STORIES[:2])
    latest = pretend_to_learn(running.store, ONE)
    retyped = replace(STORIES[1], text=f"alors {STORIES[1].text}")
    assert folder_that_answers(running, "anna", STORIES[0]) == latest
    assert folder_that_answers(running, "bob", STORIES[2]) == latest
    assert folder_that_answers(running, "bob", retyped) == earlier
    assert folder_that_answers(running, "bob", STORIES[0]) == running.model.folder


def test_nor_does_a_given_model_suggest_a_text_that_it_learned(running, tmp_path):
    zipfile.ZipFile(RELEASES / "39fbde5.zip").extractall(tmp_path / "stored")
    manifest = tmp_path / "stored/default/manifest.json"
    provenance = {"learned": [fingerprint(STORIES[0].text)], "start": "democrat"}
    manifest.write_text(
        json.dumps(json.loads(manifest.read_bytes()) | {"provenance": provenance}), "utf-8"
    )
    running.model = manifest.parent
    running.restart()
    assert folder_that_answers(running, "bob", STORIES[1]).name == "default"
    assert folder_that_answers(running, "bob", STORIES[0]).name == "democrat"
