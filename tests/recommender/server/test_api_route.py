import pytest
from samples import DIALOGUE, chains_of

import glozz_io
import recommender
from recommender.assistant.assistant import MOST_TRIALS

ROUTE = "/a-long-secret/api/annotate"


@pytest.fixture
def app(shipped):
    limits = glozz_io.Limits(words=50, megabytes=1)
    return recommender.create_app(shipped, learning=False, secret="a-long-secret", limits=limits)


def test_the_answer_is_a_document_that_maillon_reads(app, read_file):
    reply = app.test_client().post(ROUTE, json={"text": DIALOGUE})
    assert ["la gare", "elle", "la gare"] in chains_of(read_file({"reply.json": reply.data}))


def test_it_is_under_the_secret(app):
    assert app.test_client().post("/api/annotate", json={"text": DIALOGUE}).status_code == 404


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"texte": "oui"}, 400, "`text`"),
        ({"text": "oui " * 51}, 400, "--max-words"),
        ({"text": "oui", "model": "../folder"}, 400, "no shipped model"),
        ({"text": " " * 2_000_000}, 413, "--max-mb"),
    ],
)
def test_a_refusal_names_its_cause(app, body, status, cause):
    reply = app.test_client().post(ROUTE, json=body)
    assert reply.status_code == status
    assert cause in reply.text


def test_it_is_refused_while_too_many_texts_wait(app):
    for _ in range(MOST_TRIALS):
        app.extensions["maillon"].assistant._trials.acquire()
    assert app.test_client().post(ROUTE, json={"text": DIALOGUE}).status_code == 503
