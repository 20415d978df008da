import re

import pytest
from inception import ask, labels, make_cas, predict_request
from samples import DIALOGUE

import recommender
from model.inference import span_scores
from recommender.assistant.work_queue import WorkQueue

TEXT = "\n".join([DIALOGUE] * 20)


@pytest.fixture
def hurried(shipped, monkeypatch):
    monkeypatch.setattr(span_scores, "BLOCK_WORDS", 32)
    monkeypatch.setattr(shipped.predictor.engine, "threads", 2)
    return recommender.create_app(shipped, learning=False, reading_seconds=0).test_client()


def test_each_request_goes_further_and_ends_with_the_whole_answer(hurried, client):
    request = predict_request(make_cas(TEXT))
    answers = [ask(hurried, request) for _ in range(8)]
    reached = [max(found.end for found in answer) for answer in answers]
    assert reached[0] < reached[1] < reached[2] < len(TEXT)
    said = ["go further" in "".join(s.nom_score_explanation for s in a) for a in answers]
    assert (said[0], said[-1]) == (True, False)
    assert len(labels(answers[-1])) > 100
    assert labels(answers[-1]) == labels(ask(client, request))


def test_the_first_answer_starts_at_the_annotators_work(hurried):
    start = TEXT.index("la gare", len(TEXT) // 2)
    found = ask(hurried, predict_request(make_cas(TEXT, [((start, start + 7), "SNCF")])))
    assert 0 < min(s.begin for s in found) < start < max(s.end for s in found) < len(TEXT) - 100
    assert "SNCF" in labels(found).values()


def test_every_suggestion_says_which_stretch_was_read_in_inceptions_units(hurried):
    text = "😀 " * 5 + "\n".join([TEXT] * 4)  # the memory reads further around the work
    start = text.index("la gare", len(text) // 2)
    found = ask(hurried, predict_request(make_cas(text, [((start, start + 7), "SNCF")])))
    [stretch] = {
        re.search(r"(\d+) to (\d+) for now", s.nom_score_explanation).groups() for s in found
    }
    first, last = (int(offset) - 5 for offset in stretch)
    assert 0 < first <= min(s.begin for s in found)
    assert max(s.end for s in found) <= last < len(text)


def test_the_first_answer_covers_the_range_that_is_asked_for(hurried):
    asked = {"begin": len(TEXT) - 100, "end": len(TEXT)}
    assert len(ask(hurried, predict_request(make_cas(TEXT), range=asked))) >= 3


def test_a_job_leaves_time_for_those_that_wait(monkeypatch):
    queue, now = WorkQueue(), [0.0]
    monkeypatch.setattr("recommender.assistant.work_queue.time.monotonic", lambda: now[0])
    has_time = queue.fair_share(deadline=16)
    now[0] = 3
    assert has_time()
    queue._waiting = dict.fromkeys(range(7))
    assert not has_time()


def test_a_range_gets_the_same_labels_as_the_whole_text(client):
    late = TEXT.index("la gare", 500)
    cas = make_cas(TEXT, [((late, late + 7), "SNCF")])
    part = labels(ask(client, predict_request(cas, range={"begin": 0, "end": 200})))
    whole = labels(ask(client, predict_request(cas)))
    assert "SNCF" in part.values()
    assert part == {span: label for span, label in whole.items() if span[1] <= 200}
