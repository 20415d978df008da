from contextlib import ExitStack

import pytest
from reviewing import Tab, reviewing, sessions

TALK = (
    """Léa : bonjour je cherche la gare vous savez elle est loin
Agent : oui la gare est derrière le musée
Léa : et le musée il ouvre à quelle heure 😀
Agent : à dix heures mais le guichet euh principal ferme tôt
"""
    + "Léa : merci\nAgent : voilà\n" * 3
    + "Léa : et le musée il est gratuit\nAgent : oui il est gratuit\n"
)


@pytest.fixture
def talk(tmp_path):
    (tmp_path / "talk.txt").write_text(TALK, "utf-8")
    return "talk.txt"


@pytest.fixture
def start(tmp_path):
    with ExitStack() as servers:
        yield lambda *arguments, **options: servers.enter_context(
            reviewing(tmp_path, *arguments, **options)
        )


@pytest.fixture
def context(browser):
    with browser.new_context(viewport={"width": 1366, "height": 768}, locale="en-GB") as context:
        yield context


@pytest.fixture
def server(start, talk):
    return start(talk, "--no-learning")


@pytest.fixture
def editor():
    with sessions() as call:
        yield call


@pytest.fixture
def tab(context, server):
    return Tab(context, server, "talk")
