"""INCEpTION 41.4 in a browser, worked by mouse and by the names on screen."""

import re
from contextlib import contextmanager

from processes import wait_for

SUGGESTION_GREY = "#cccccc"
_BOXES = """() => [...document.querySelectorAll('svg g.span')].map(box => ({
    id: box.firstElementChild.dataset.spanId,
    colour: box.firstElementChild.getAttribute('fill'),
    label: box.querySelector('text').textContent.replace(/ \\[[\\d.,]+\\]$/, ''),
}))"""
_PLACE_OF_WORDS = """words => {
    const chunks = [...document.querySelectorAll('svg g.text text[data-chunk-id]:not(.spacing)')];
    const at = chunks.findIndex((_, n) => words.every((w, k) => chunks[n + k]?.textContent === w));
    const [first, last] = [at, at + words.length - 1].map(n => chunks[n].getBoundingClientRect());
    const middle = box => box.top + box.height / 2;
    return [first.left + 1, middle(first), last.right - 1, middle(last)];
}"""
_OVERFLOW = """() => {
    const editor = document.querySelector('svg g.text').closest('svg');
    let widest = 0;
    for (let box = editor.parentElement; box; box = box.parentElement)
        widest = Math.max(widest, box.scrollWidth - box.clientWidth);
    return widest;
}"""


class Inception:
    def __init__(self, page, url):
        self.page, self.url = page, url.rstrip("/")

    def log_in(self, user, password):
        self.page.goto(self.url)
        self.page.fill("[name=username]", user)
        self.page.fill("[name=password]", password)
        self.page.keyboard.press("Enter")
        self.page.get_by_text("Log out").wait_for()

    def import_project(self, path):
        self.page.goto(self.url)
        self._settle()
        for close in self.page.locator(".modal .btn-close:visible").all():  # on a new instance
            close.click()
        self.page.get_by_text("Import project").first.click()
        self.page.locator("input[type=file]").first.set_input_files(path)
        with self._request():
            self.page.locator("button[name=import]").click()
        self.project = f"{self.url}/p/{path.stem}"
        self.page.wait_for_timeout(8000)  # a project that is opened half imported is damaged
        wait_for(lambda: path.stem in self.page.goto(self.project).url, 120)  # it runs behind

    def add_annotator(self, name, password):
        self.page.goto(f"{self.url}/admin/users")
        self.page.get_by_role("button", name="Create").first.click()
        for field, value in [
            ("username", name),
            ("password", password),
            ("repeatPassword", password),
        ]:
            self.page.locator(f'[name$="{field}"]').first.fill(value)
        with self._request():
            self.page.locator('[name$="save"]').click()
        self.page.goto(f"{self.project}/settings/users")
        self.page.locator(".k-multiselect").first.click()
        self.page.keyboard.type(name, delay=50)
        self.page.get_by_role("option", name=name).click()
        with self._request():
            self.page.locator('[name="add"]').click()

    def choose_editor(self, document, editor):
        self._choose(document, "annotate")
        self.page.locator("svg g.span, iframe").first.wait_for()
        self.press("Preferences")
        choice = self.page.locator('select[name$="editor"]')
        choice.select_option(label=choice.locator("option", has_text=editor).first.text_content())
        self._settle()
        with self._request():
            self.page.locator('[name$="save"]').click()

    def open(self, document, page="annotate"):
        self._choose(document, page)
        self.page.locator("svg g.span").first.wait_for()
        self._settle()

    def open_in_plugin(self, document, page="annotate"):
        self._choose(document, page)
        return self.editor_frame()

    def editor_frame(self):
        self.page.frame_locator("iframe").locator("main .m").first.wait_for()
        return self.page.frames[1]

    def wait_until_saved(self):
        saved = self.page.frame_locator("iframe").locator(".saved[data-state=saved]")
        saved.wait_for(timeout=900_000)

    def _choose(self, document, page):
        self.page.goto(f"{self.project}/{page}")
        self.page.get_by_text(f"{document}.xmi").click()

    def boxes(self, suggested):
        found = self.page.evaluate(_BOXES)
        return [box for box in found if (box["colour"] == SUGGESTION_GREY) == suggested]

    def box(self, label, suggested):
        return next(box for box in self.boxes(suggested) if box["label"] == label)

    def labels(self, suggested):
        return [box["label"] for box in self.boxes(suggested)]

    def accept(self, box):
        with self._request():
            self._element(box).click()

    def accept_arc(self, label):
        """A suggested one has a sign before its label."""
        with self._request():
            self.page.locator("svg text", has_text=re.compile(rf"\S {label}")).first.click()

    def reject(self, box):
        with self._request():
            self._element(box).dblclick()

    def draw(self, words):
        left, top, right, bottom = self.page.evaluate(_PLACE_OF_WORDS, words.split())
        self._drag((left, top), (right, bottom))

    def join(self, source, target):
        ends = [self._element(box).bounding_box() for box in (source, target)]
        self._drag(*((e["x"] + e["width"] / 2, e["y"] + e["height"] / 2) for e in ends))
        with self._request():
            self.page.locator("label", has_text="same entity").click()

    def refresh_until(self, condition):
        """New suggestions come in the background, and show at the next drawing of the page."""

        def refreshed():
            self.press("Refresh document")
            return condition()

        return wait_for(refreshed, 60)

    def press(self, title):
        with self._request():
            self.page.locator(f'[title^="{title}"]:visible').first.click()

    def finish(self):
        """Whoever could not reopen the document is asked first."""
        self.press("Toggle state")
        for confirm in self.page.locator(".modal:visible").locator(".btn-primary").all():
            with self._request():
                confirm.click()

    def export(self, path):
        self.page.goto(f"{self.project}/settings/details")
        self.page.get_by_text("Export", exact=True).click()
        self.page.get_by_text("Secondary format", exact=True).wait_for()
        self.page.locator("select:visible").first.select_option(label="UIMA CAS XMI (XML 1.0)")
        self._settle()
        self.page.get_by_text("Start export").first.click()
        with self.page.expect_download() as download:
            self.page.get_by_text("Download").click()
        download.value.save_as(path)

    @property
    def errors(self):
        return self.page.locator(".alert-danger:visible").all_inner_texts()

    @property
    def sideways_pixels(self):
        return self.page.evaluate(_OVERFLOW)

    def _element(self, box):
        return self.page.locator(f'svg g.span > [data-span-id="{box["id"]}"]').first

    def _drag(self, start, end):
        mouse = self.page.mouse
        with self._request():
            mouse.move(*start)
            mouse.down()
            mouse.move(*end, steps=8)
            mouse.up()

    @contextmanager
    def _request(self):
        with self.page.expect_response(lambda response: response.request.resource_type == "xhr"):
            yield
        self._settle()

    def _settle(self):
        self.page.wait_for_timeout(1500)
