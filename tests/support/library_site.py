"""`maillon review` with no argument, in this process and without a browser."""

import io
import shutil

from lxml import html
from werkzeug.test import Client

from glozz_io import Document, Mention
from glozz_io.disk.source import Options
from glozz_io.document import set_chains
from glozz_io.editing.draft import Draft
from maillon.corpus.document_file import content_of
from maillon.corpus.library import Library
from maillon.web.corpora import Corpora
from recommender.settings import ServerSettings

_OTHER = "http://other.example"
_FETCH = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "no-cors"}
_FORM = {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Mode": "navigate", "Origin": _OTHER}
_REBOUND = {"Host": "other.example"}
ELSEWHERE = {
    "GET": [_FETCH, _REBOUND],
    "POST": [_FETCH, _FORM, _REBOUND, {"Origin": _OTHER}, {"Origin": "null"}],
}
"""By method, the headers that a browser sends for another site's page."""


def text_of(reply):
    return " ".join(" ".join(html.fromstring(reply.text).find(".//main").itertext()).split())


class Site:
    def __init__(self, home, limits):
        self.home = home
        self.library = Library(Options(limits=limits, data_folder=home / "data"))
        self.settings = ServerSettings(data_dir=home / "data", learning=False, limits=limits)
        self._start()

    def _start(self):
        self.corpora = Corpora(self.library, self.settings, None)
        self.client = Client(self.corpora)

    def restart(self, without_index=False):
        self.corpora.close()
        if without_index:
            shutil.rmtree(self.home / "data" / "index")
        self._start()

    def folder(self, name):
        return self.library.folder / name

    def served(self, name):
        return self.corpora.served(name)

    def get(self, address, **headers):
        return self.client.get(address, follow_redirects=True, headers=headers)

    def post(self, address, **form):
        return self.client.post(address, data=form, follow_redirects=True)

    def drop(self, address, files, **form):
        contents = (x.encode() if isinstance(x, str) else x for x in files.values())
        sent = list(zip(map(io.BytesIO, contents), files, strict=True))
        return self.post(address, files=sent, **form)

    def create(self, name, files):
        return self.drop("/corpora/", files, name=name)

    def confirm(self, corpus, name, number=0, reject=None):
        def edited(state):
            draft, coverage = Draft(state.document), state.document.annotated
            stretch = state.passages.stretch_of(number, range(number))
            draft.set(annotated=type(coverage)(ranges=[(0, stretch[1])]))
            if reject:
                draft.reject_mention(reject)
            return draft.finish().document

        self.served(corpus).corpus.entries[name].change(edited)

    @staticmethod
    def annotated(name, text, *chains):
        ids = [[f"m{start}-{end}" for start, end in chain] for chain in chains]
        mentions = [Mention(f"m{a}-{b}", [(a, b)]) for chain in chains for a, b in chain]
        set_chains(document := Document(name, text, mentions=mentions), ids)
        return content_of(document)
