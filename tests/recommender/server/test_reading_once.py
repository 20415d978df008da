import logging

import pytest
from inception import ask, labels, make_cas, predict_request
from learned import pretend_to_learn
from processes import wait_for
from samples import DIALOGUE, campaign, marked_words

from model.engines.state_cache import KeptStates
from recommender.store.records import Scope

REQUEST = predict_request(make_cas(DIALOGUE))


@pytest.fixture
def computed(monkeypatch):
    """The windows whose states had to be computed."""
    found, get = [], KeptStates.get

    def counting(self, layers, window, like, compute):
        return get(self, layers, window, like, lambda: (found.append(window), compute())[1])

    monkeypatch.setattr(KeptStates, "get", counting)
    return found


def test_a_restart_reads_nothing_again_unless_the_cache_is_damaged(running, computed):
    first = labels(ask(running.client, REQUEST))
    read = len(computed)
    running.restart()
    assert labels(ask(running.client, REQUEST)) == first and len(computed) == read > 0
    for path in running.store.states.glob("*/*"):
        path.write_bytes(path.read_bytes()[:-4] + b"oups")
    running.restart()
    assert labels(ask(running.client, REQUEST)) == first and len(computed) == 2 * read


def test_a_prepared_text_is_not_read_again(running, computed, tmp_path, caplog):
    (tmp_path / "t.txt").write_text(DIALOGUE, "utf-8")
    caplog.set_level(logging.INFO, "maillon")
    running.restart(prepare=[tmp_path / "t.txt"])
    wait_for(lambda: "prepared 1 document" in caplog.text)
    read = len(computed)
    assert ask(running.client, REQUEST) and len(computed) == read > 0


def test_a_learned_version_shares_the_trunk_and_can_be_tried(running):
    running.send(campaign(1))
    pretend_to_learn(running.store, Scope("1"))
    learned = running.service.assistant.models.for_trial(Scope("1"), None)
    assert learned is not running.model
    assert learned.predictor.engine.shares_trunk_with(running.model.predictor.engine)
    assert 'value="/1"' in running.client.get("/").text
    for choice in ({"model": "/1"}, {"project": "1"}):
        page = running.client.post("/try", data={"text": DIALOGUE, **choice}).text
        assert "la gare" in marked_words(page)
