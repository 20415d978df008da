"""How long a person waits in the editor, in Chromium, beside /predict in the same run."""

from __future__ import annotations

from statistics import median

from common import interviews, joined, read, request, serving, xmi
from editor_page import Review, reviewing

from glozz_io import Document

GESTURES = 12
# From a key to the next frame, to "Saved", and to the frame after the new suggestions, in ms.
_STOPWATCH = """() => addEventListener("keydown", async (event) => {
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const when = async (holds) => {
    await frame();
    if (holds()) return performance.now() - event.timeStamp;
    while (!holds()) await new Promise((done) => setTimeout(done, 4));
    await frame();
    return performance.now() - event.timeStamp;
  };
  const { session } = editor;
  const moments = [() => true, () => !session.saving.count, () => session.isFresh];
  window.times = Promise.all(moments.map(when));
}, true)"""
_CONFIRM_AT_ONCE = """(count) => editor.inTurn(() => {
  for (let n = 0; n < count; n++) editor.actions.confirmPassage();
})"""
_FIRST_SCREEN = """() => {
  const { bottom } = window.editor?.view.element.getBoundingClientRect() ?? {};
  const above = window.editor?.view.passages.filter((p) => p.getBoundingClientRect().top < bottom);
  const isReady = document.querySelector("main .m") && !above.some((p) => p.matches(".unread"));
  return isReady && performance.now();
}"""


def gestures(review: Review, document: Document, passages: int) -> list[float]:
    """After that many passages: rejecting a mention and confirming, in turn. Medians, in ms."""
    page = review.page
    review.open(document)
    page.evaluate(_CONFIRM_AT_ONCE, passages)
    review.wait()
    page.wait_for_function("() => !editor.session.isPartial")
    page.wait_for_timeout(2000)
    page.evaluate(_STOPWATCH)
    times = []
    for _ in range(GESTURES):
        page.keyboard.press("ArrowRight")
        page.evaluate("editor.choices")
        for key in ("Delete", "Enter"):
            review.wait()
            page.keyboard.press(key)
            times.append(page.evaluate("window.times"))
    return [median(column) for column in zip(*times, strict=True)]


def main() -> None:
    fresh = interviews(3)
    with serving("--no-learning", "--reading-seconds", "1e9") as server:
        reading = median(server.timed("predict", request({d.id: xmi(d)})) for d in fresh)
        predict = 1000 * median(server.after_edits(fresh[0]))
    long = next(joined(read("ancor-tei/dev"), 40_000))
    long.id = "long"
    with reviewing([*fresh, long]) as review:
        firsts = []
        for document in fresh:
            review.page.goto(f"{review.address}documents/{document.id}/", wait_until="commit")
            firsts.append(review.page.wait_for_function(_FIRST_SCREEN).json_value() / 1000)
            review.page.goto(review.address)
            review.page.wait_for_timeout(2000)
        first = median(firsts)
        print(
            f"First screen {first:.2f} s; /predict on it all {reading:.2f} s: {first / reading:.2f}"
        )
        short = gestures(review, fresh[0], passages=18)
        print(f"Followed in {short[2]:.0f} ms; /predict {predict:.0f}: {short[2] / predict:.2f}")
        for where, passages in (("At the same passage", 18), ("150 passages further", 150)):
            times = gestures(review, long, passages)
            for name, one, other in zip(("shown", "saved", "followed"), short, times, strict=True):
                print(f"{where}, {name}: {one:.0f} ms; long text {other:.0f}: {other / one:.2f}")


if __name__ == "__main__":
    main()
