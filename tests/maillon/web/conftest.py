from contextlib import ExitStack

import pytest
from library_site import Site
from reviewing import Tab, reviewing, sessions
from werkzeug.test import Client

import glozz_io
from glozz_io.disk.source import Options
from maillon.corpus.library import Library, Location
from maillon.web.routes import application
from maillon.web.served import Served
from recommender.settings import ServerSettings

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


class Review:
    """In this process, and without a browser."""

    def __init__(self, home, documents, format="json", **settings):
        glozz_io.write(documents, home / "in", format, overwrite=True)
        settings = ServerSettings(data_dir=home / "data", **{"learn_after": 1e9} | settings)
        location = Location(home / "out", (home / "in",), Options())
        self.served = Served(location, Library(Options()), settings, application)
        self.client = Client(self.served)

    @property
    def folder(self):
        return self.served.corpus

    @property
    def assistant(self):
        return self.served.assistant

    def close(self):
        self.served.close()

    def step(self, name, *changes):
        return self.client.post(f"/documents/{name}/steps", json={"steps": [changes]})

    def passage(self, name, number):
        opening = self.client.get(f"/documents/{name}/opening").json
        passage = opening["layout"]["passages"][number]
        return {"spans": [[passage["start"], passage["end"]]]}

    def confirm(self, name, number, *changes):
        return self.step(
            name, ["confirmed", str(number), None, self.passage(name, number)], *changes
        )

    def reopen(self, name, number):
        return self.step(name, ["confirmed", str(number), self.passage(name, number), None])

    def suggestions(self, name, **question):
        return self.client.post(f"/documents/{name}/suggestions", json={"focus": 0} | question).json

    def saved(self, name):
        return glozz_io.read(self.folder.path / f"{name}.json")[0]


@pytest.fixture
def review(tmp_path):
    opened = []

    def start(*arguments, **options):
        while opened:
            opened.pop().close()
        opened.append(Review(tmp_path, *arguments, **options))
        return opened[0]

    yield start
    for each in opened:
        each.close()


@pytest.fixture
def site(tmp_path, request):
    yield (site := Site(tmp_path, getattr(request, "param", glozz_io.Limits())))
    site.corpora.close()
