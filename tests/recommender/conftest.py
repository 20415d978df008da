import pytest
from inception import cas_of, train_request

import recommender
from recommender.store.store import Store


class Campaign:
    """A server in this process, on the data folder `data`. It learns only if it is told to."""

    def __init__(self, model, folder):
        self.model, self.folder, self.service = model, folder, None
        self.restart()
        self.store = Store(folder)

    def restart(self, **settings):
        if self.service:
            self.service.close()
        app = recommender.create_app(self.model, self.folder, **{"learn_after": 1e9} | settings)
        self.client, self.service = app.test_client(), app.extensions["maillon"]

    def send(self, documents, **metadata):
        request = train_request(map(cas_of, documents), **metadata)
        assert self.client.post("/chains/train", json=request).status_code == 204


@pytest.fixture
def running(shipped, tmp_path):
    running = Campaign(shipped, tmp_path / "data")
    yield running
    running.service.close()


@pytest.fixture
def models(maillon):
    return lambda *arguments: maillon("models", *arguments, "--data-dir", "data")
