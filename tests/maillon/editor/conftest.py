"""The plugin in Chromium, on a stand-in for INCEpTION. No request leaves the browser."""

import mimetypes
from pathlib import Path

import pytest
from reviewing import PluginTab
from samples import span_of

from recommender.inception.plugin import plugin_files

STAND_IN = Path(__file__).parents[2] / "support" / "stand_in"
VIEW = b'<html xmlns="http://www.w3.org/1999/xhtml"><head/><body/></html>'
TEXT = (
    "Marie cherche la gare\u202f: elle est loin.\nPaul la connaît, et le toit fuit.\n"
    + "Puis rien du tout.\n" * 8
    + "Enfin Marie revient, et il pleut sur cela."
)


class StandIn:
    def __init__(self, page):
        self.page = page

    def run(self, script, *arguments):
        return self.page.evaluate(f"async (given) => {{ {script} }}", arguments)

    def add(self, words, occurrence=0, layer="Mention", **values):
        span = span_of(TEXT, words, occurrence)
        return self.run("return inception.add(...given).vid", layer, span, values)

    def predict(self, *offers):
        """Each is its words, their occurrence, a label, a score, and perhaps an explanation."""
        keys = "label", "score", "explanation"
        listed = [
            {"span": span_of(TEXT, words, n), **dict(zip(keys, rest, strict=False))}
            for words, n, *rest in offers
        ]
        self.run("inception.predict(given)", *listed)

    def vote(self, annotator, *marked):
        """Each is its words, their occurrence, a label, and perhaps a layer."""
        listed = [
            {
                "span": span_of(TEXT, words, n),
                "layer": [*layer, "Mention"][0],
                "values": {"Entity": label},
            }
            for words, n, label, *layer in marked
        ]
        self.run("inception.versions[given[0]] = given[1]", annotator, listed)

    def open(self, has_crashed=False):
        self.run("await inception.open(given[0])", has_crashed)
        return PluginTab(self.page.frames[-1])

    def stored(self, layer="Mention", feature="Entity"):
        found = self.run("return inception.annotations")
        own = sorted((a for a in found if a["layer"] == layer), key=lambda a: a["span"])
        return [(TEXT[slice(*a["span"])], a["values"].get(feature, "")) for a in own]

    def arcs(self):
        words = {
            a["vid"]: TEXT[slice(*a["span"])] for a in self.run("return inception.annotations")
        }
        found = self.run("return inception.arcs")
        return [(words[a["source"]], words[a["target"]], a["values"]["Type"]) for a in found]

    def changes(self):
        """The requests for annotations. Making the note's holder is none."""
        others = "load", "refresh", "preferences", "note", "select"
        asked = self.run("return inception.requests.splice(0)")
        asked = [name for name in asked if name not in others]
        return asked[3:] if asked[:3] == ["layer", "draw", "layer"] else asked


@pytest.fixture
def inception(browser):
    files = {f"plugin/{name}": content for name, content in plugin_files().items()}
    files |= {path.name: path.read_bytes() for path in STAND_IN.iterdir()} | {"view": VIEW}

    def answer(route):
        name = route.request.url.removeprefix("http://127.0.0.1/")
        kind = mimetypes.guess_type(name)[0] or "application/xhtml+xml"
        route.fulfill(body=files[name], content_type=f"{kind}; charset=utf-8")

    context = browser.new_context(viewport={"width": 1366, "height": 768}, locale="en")
    context.route("**/*", answer)
    context.set_default_timeout(20_000)
    page = context.new_page()
    page.goto("http://127.0.0.1/page.html")
    stand_in = StandIn(page)
    stand_in.run("inception.text = given[0]", TEXT)
    yield stand_in
    assert stand_in.run("return inception.mishaps") == []
    context.close()
