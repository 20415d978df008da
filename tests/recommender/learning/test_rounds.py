"""What a round starts from, and what serves after it. Tuning itself is tested with the model."""

import shutil

import pytest
from learned import pretend_to_learn
from samples import campaign

from model.retraining.from_corrections import Retraining
from recommender.learning import worker
from recommender.learning.rounds import Round
from recommender.store.records import Scope

ONE, STORIES = Scope("1"), campaign(4)


@pytest.fixture
def learn(running, monkeypatch):
    """Runs a round after version 1, with this verdict. Gives what tuning was asked to do."""
    running.send(STORIES[:3])
    first = pretend_to_learn(running.store, ONE, base_sha256=running.model.sha256)

    def run(improved):
        asked = []

        def retrain(documents, output, base, tuning):
            asked.append(tuning)
            if improved:
                shutil.copytree(first, output)
            scores = {"before": {"CoNLL": 0.5}, "after": {"CoNLL": 0.6}}
            newest = [documents[-1].id]
            return Retraining(improved, learned=newest, continued=tuning.may_continue, **scores)

        monkeypatch.setattr(worker, "retrain_model", retrain)
        worker.learn(Round.begin(running.store, ONE), running.service.setup)
        return asked[0]

    return run


def test_a_round_goes_on_from_the_version_that_serves_and_inherits_its_texts(running, learn):
    running.send(STORIES)
    tuning = learn(improved=True)
    assert (tuning.current, tuning.may_continue) == (running.store.model_folder(ONE, 1), True)
    assert running.store.scope_record(ONE).chosen == 2
    assert running.store.versions(ONE)[1].learned == {f"{number}-anna" for number in range(4)}


def test_a_round_that_gains_nothing_changes_nothing(running, learn):
    running.send(STORIES)
    learn(improved=False)
    assert running.store.scope_record(ONE).chosen == 1


@pytest.mark.parametrize(("improved", "serves"), [(True, 2), (False, 0)])
def test_a_version_that_learned_withdrawn_work_gives_way(running, learn, improved, serves):
    running.send(STORIES[:2])
    tuning = learn(improved)
    assert (tuning.current, tuning.may_continue) == (None, False)
    assert running.store.scope_record(ONE).chosen == serves
