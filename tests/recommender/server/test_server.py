import json
import logging
import os
import signal
import socket
import threading

import pytest
from inception import make_cas, predict_request, suggestions
from processes import serving
from samples import DIALOGUE, marked_words

from glozz_io import Document
from recommender.assistant import model_cache
from recommender.assistant.reading_ahead import ReadingAhead
from recommender.assistant.work_queue import WorkQueue
from recommender.errors import BusyError
from recommender.server.running import RedactingFormatter

SECRET = "s3cr3t-w0rd"
BODY = json.dumps(predict_request(make_cas(DIALOGUE))).encode()
HEAD = (
    f"POST /{SECRET}/chains/predict HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(BODY)}\r\n"
)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server"), "--secret", SECRET) as server:
        yield server


def send(server, data):
    connection = socket.create_connection(("127.0.0.1", server.port), timeout=120)
    connection.sendall(data)
    return connection


def test_every_route_is_under_the_secret(server):
    assert [server.call(path)[0] for path in ("/", "/health", "/wrong/health")] == [404] * 3
    assert server.call("/chains/predict", {})[0] == 404
    assert server.call(f"/{SECRET}/health")[0] == 200
    page = server.call(f"/{SECRET}/")[1]
    assert (
        f"http://127.0.0.1:{server.port}/{SECRET}/chains" in page
        and f'action="/{SECRET}/try"' in page
    )


def test_a_request_with_upgrade_h2c_keeps_its_body(server):
    upgrade = (
        "Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAEAAEAA\r\n\r\n"
    )
    with (
        send(server, (HEAD + upgrade).encode() + BODY) as connection,
        connection.makefile("rb") as reply,
    ):
        assert reply.readline().startswith(b"HTTP/1.1 200")
        while reply.readline().strip():
            pass
        assert suggestions(json.loads(reply.readline())["document"])


def test_a_client_that_hangs_up_harms_nobody(server):
    for body in (BODY[:100], BODY):
        send(server, (HEAD + "\r\n").encode() + body).close()
    assert server.call(f"/{SECRET}/chains/predict", json.loads(BODY))[0] == 200
    assert SECRET not in server.log.read_text(
        "utf-8", "replace"
    ) and "Traceback" not in server.log.read_text("utf-8", "replace")


def test_a_logged_path_loses_its_secret():
    record = logging.makeLogRecord(
        {"msg": "Exception while serving %s", "args": (f"/{SECRET}/try",)}
    )
    assert RedactingFormatter(SECRET).format(record).endswith("serving /<secret>/try")


def test_an_oversized_request_is_refused_from_its_headers(server):
    head = HEAD.replace(str(len(BODY)), str(300 << 20))
    with send(server, (head + "\r\n").encode()) as connection, connection.makefile("rb") as reply:
        text = reply.read().decode()
    assert text.startswith("HTTP/1.1 413") and "--max-mb" in text


def test_a_port_in_use_and_an_open_host_are_refused(server, maillon):
    code, _, err = maillon("serve", "--port", server.port)
    assert (code, "give another --port" in err) == (1, True)
    # The port is taken, so this could not listen even if the check failed.
    code, _, err = maillon("serve", "--host", "0.0.0.0", "--port", server.port)
    assert (code, "--secret" in err) == (2, True)


@pytest.mark.skipif(os.name == "nt", reason="sends a signal")
def test_sigterm_stops_it_cleanly(tmp_path):
    with serving(tmp_path, "--no-learning") as server:
        assert (
            server.call(
                "/chains/train", json.loads(BODY) | {"documents": [json.loads(BODY)["document"]]}
            )[0]
            == 204
        )
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(60) == 0
    assert (
        "Traceback" not in server.log.read_text("utf-8", "replace")
        and not (tmp_path / "data").exists()
    )


def test_the_status_page_tries_a_text(client):
    page = client.post("/try", data={"text": DIALOGUE + " <script>"}).text
    assert "la gare" in marked_words(page)
    assert "<script>" not in page


def test_stale_work_is_dropped_and_the_queue_is_bounded():
    queue, started, release = WorkQueue(length=1), threading.Event(), threading.Event()
    queue.submit("running", lambda: (started.set(), release.wait()))
    started.wait()
    stale, fresh = (
        queue.submit("document", lambda: 1 / 0),
        queue.submit("document", lambda: "fresh"),
    )
    with pytest.raises(BusyError):
        queue.submit("another", int)
    release.set()
    assert stale.result() == fresh.result() == "fresh"


def test_a_text_is_encoded_once_and_the_cache_is_bounded(shipped, monkeypatch):
    monkeypatch.setattr(model_cache, "CACHED_WORDS", 500)
    kept = model_cache.ModelCache(shipped, ReadingAhead(WorkQueue()))

    def read(text):
        return kept.text(shipped, Document("a", text), chain_speakers=False, states=None)

    first = read("un")
    assert read("un") is first
    for text in ("deux", "trois"):
        read(text)
    assert read("un") is not first


def test_a_kept_reading_predicts_as_a_fresh_one(shipped):
    from model.inference.prediction import GivenMention

    predictor, document = shipped.predictor, Document("t", "\n".join([DIALOGUE] * 25))
    given = [GivenMention([(len(document.text) - 14, len(document.text))], "x")]
    kept = predictor.read(document)
    kept.predict()
    cached, fresh = (
        [(m.span, m.choices[0].entity) for m in scored_text.predict(given).mentions]
        for scored_text in (kept, predictor.read(document))
    )
    assert cached == fresh


def test_the_page_tries_either_shipped_model_and_no_folder(client):
    assert all(f'<option value="{x}"' in client.get("/").text for x in ("ancor", "democrat"))
    tried = {
        name: client.post("/try", data={"text": "Anne ouvre sa porte.", "model": name})
        for name in ("ancor", "democrat", "model")
    }
    assert ["sa" in marked_words(tried[name].text) for name in ("ancor", "democrat")] == [
        False,
        True,
    ]
    assert tried["model"].status_code == 400 and "ancor, democrat" in tried["model"].text
