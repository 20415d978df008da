import pytest

import recommender


@pytest.fixture(scope="session")
def client(shipped):
    return recommender.create_app(shipped, learning=False).test_client()
