"""A real `maillon review`, and its page in Chromium."""

import json
from contextlib import contextmanager
from pathlib import Path

from node import javascript
from processes import running

import glozz_io

FIND = """([words, occurrence]) => {
  let start = -1;
  for (let n = 0; n <= occurrence; n++) start = editor.doc.text.indexOf(words, start + 1);
  return [start, start + words.length];
}"""
LETTER = """(offset) => {
  const line = [...document.querySelectorAll("main p")].findLast((p) => p.dataset.start <= offset);
  const walker = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
  let rest = offset - line.dataset.start;
  while (walker.nextNode() && rest >= walker.currentNode.length) rest -= walker.currentNode.length;
  const range = document.createRange();
  range.setStart(walker.currentNode, rest);
  range.setEnd(walker.currentNode, rest + 1);
  return range.getBoundingClientRect().toJSON();
}"""


@contextmanager
def sessions():
    """Gives a function that calls `sessions.js`."""
    with javascript(Path(__file__).with_name("sessions.js")) as call:
        yield call


@contextmanager
def reviewing(folder, *arguments, port=0):
    options = ["-o", "out", "--no-browser", "--port", str(port), "--data-dir", "data"]
    with running(folder, "review", *arguments, *options) as server:
        yield server


class Tab:
    def __init__(self, context, server, name):
        self.page, self.errors = context.new_page(), []
        self.frame = self.page.main_frame
        self.file = server.log.with_name("out") / f"{name}.json"
        self.page.on("pageerror", lambda error: self.errors.append(error.stack))
        self.page.on("dialog", lambda dialog: dialog.accept())
        self.page.set_default_timeout(30_000)
        self.page.goto(f"http://127.0.0.1:{server.port}/")
        self.page.get_by_role("link", name=name, exact=True).click()
        self.wait()

    @classmethod
    def on(cls, page):
        """For a page that is on its way to the editor."""
        tab = cls.__new__(cls)
        tab.page, tab.frame, tab.errors = page, page.main_frame, []
        page.on("pageerror", lambda error: tab.errors.append(error.stack))
        page.locator(".passage").first.wait_for()
        tab.wait()
        return tab

    def wait(self):
        self.frame.wait_for_function(
            "() => document.body.ariaBusy === 'false' && !editor.session.isReading", polling=20
        )
        assert not self.errors, self.errors

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
        self.wait()

    def letter(self, offset):
        return self.frame.evaluate(LETTER, offset)

    def point(self, words, occurrence=0):
        box = self.letter(self.frame.evaluate(FIND, [words, occurrence])[0])
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def click(self, words, occurrence=0, key=None, **options):
        with self.holding(key):
            self.page.mouse.click(*self.point(words, occurrence), **options)
        self.wait()

    def select(self, words, occurrence=0, key=None):
        start, end = self.frame.evaluate(FIND, [words, occurrence])
        first, last = self.letter(start), self.letter(end - 1)
        with self.holding(key):
            self.drag((first["left"] + 1, first["y"] + 9), (last["right"] - 1, last["y"] + 9))

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end)
        self.page.mouse.up()
        self.wait()

    @contextmanager
    def holding(self, key):
        if key:
            self.page.keyboard.down(key)
        yield
        if key:
            self.page.keyboard.up(key)

    def marks(self, selector=""):
        return self.frame.locator(f"main .m{selector}").all_text_contents()

    def chain(self, words, occurrence=0):
        """On screen, suggestions included."""
        span = self.frame.evaluate(FIND, [words, occurrence])
        return self.frame.evaluate(
            """(span) => editor.doc.mentionsOf(editor.doc.on([span]).entity)
            .map((mention) => editor.doc.wordsOf(mention))""",
            span,
        )

    def saved(self):
        (document,) = glozz_io.read(self.file)
        return document

    def stored(self):
        return json.loads(self.file.read_bytes())

    @property
    def notice(self):
        return self.frame.locator(".notice").text_content()


class PluginTab(Tab):
    """The editor in a frame of INCEpTION's page, or of its stand-in."""

    def __init__(self, frame):
        self.page, self.frame, self.errors = frame.page, frame, []
        self.page.on("pageerror", lambda error: self.errors.append(error.stack))
        self.wait()

    def letter(self, offset):
        box, corner = super().letter(offset), self.frame.frame_element().bounding_box()
        moved = {name: box[name] + corner["x"] for name in ("x", "left", "right")}
        return box | moved | {"y": box["y"] + corner["y"]}

    def wait_until_saved(self):
        self.frame.locator(".saved[data-state=saved]").wait_for()
        self.wait()

    def confirm(self):
        """Enter, once the passage has stopped changing by itself."""
        self.wait()
        self.press("Enter")

    def rename(self, name):
        self.press("r")
        self.page.keyboard.type(name)
        self.press("Enter")
