"""Random gestures in a running INCEpTION, with reloads while they are being saved.

After each reload, the work has to be what was on screen before it. It needs what
`inception_editor.py` needs.
"""

from __future__ import annotations

import time
from random import Random
from typing import Any

from inception_editor import PERIOD, Inception, exported, imported, interview
from simulated_annotator import chain_by_place, partition

RELOADS = 20
_GESTURES = [
    *[["Enter"]] * 5,
    *(["ArrowRight", key] for key in ("Delete", "0", "2", "x", "s", " ", "Shift+ArrowRight")),
    ["ArrowUp", "ArrowRight", "Delete"],
    ["ArrowUp", "ArrowRight", "2"],
    ["ArrowUp", "ArrowRight", "r", "NAME", "Enter"],
    ["Control+z"],
]
_LEAVE_UNASKED = "addEventListener('beforeunload', (e) => e.stopImmediatePropagation(), true)"
"""Playwright can hang on the browser's question."""
_WORK = """() => {
  const { mentions, confirmed, rejected } = editor.doc.work.toTables();
  return {
    mentions: Object.values(mentions).map(({ spans, entity }) => [spans, entity]),
    marks: [...Object.keys(confirmed), ...Object.keys(rejected)].sort(),
  };
}"""
_KEEP_AT_THE_END = f"""addEventListener("pagehide", () => {{
  sessionStorage.workAtTheEnd = JSON.stringify(({_WORK})());
}})"""


def chains_of(work: dict[str, Any]) -> set[Any]:
    return partition({tuple(map(tuple, spans)): entity for spans, entity in work["mentions"]})


def parts_of(work: dict[str, Any]) -> set[Any]:
    return chains_of(work) | set(work["marks"])


def make_gestures(inception: Inception, random: Random) -> None:
    keyboard = inception.page.keyboard
    for keys in random.choices(_GESTURES, k=random.randint(2, 6)):
        for key in keys:
            if key == "NAME":
                keyboard.type(f"Nom {random.randrange(1000)}")
            else:
                keyboard.press(key)
            time.sleep(PERIOD / len(keys))


def main() -> None:
    gold, random = interview(), Random(0)
    unsaved = whole = told = 0
    with imported(gold) as inception:
        frame = inception.open_in_plugin(gold.id)
        for _ in range(RELOADS):
            make_gestures(inception, random)
            time.sleep(random.random())
            frame.evaluate(_KEEP_AT_THE_END)
            unsaved += frame.evaluate("editor.session.saving.count") > 0
            frame.evaluate(_LEAVE_UNASKED)
            inception.page.reload()
            frame = inception.editor_frame()
            inception.wait_until_saved()
            frame.wait_for_function("() => document.body.ariaBusy === 'false'")
            time.sleep(2)  # once all is saved, the editor reads the work again
            before = parts_of(frame.evaluate("JSON.parse(sessionStorage.workAtTheEnd)"))
            is_told = frame.evaluate("Boolean(editor.session.refusal)")
            after = parts_of(frame.evaluate(_WORK))
            whole += after == before
            if after != before:
                print("Before:", *before - after, "After:", *after - before, sep="\n", flush=True)
            told += is_told
            if is_told:
                print(frame.locator(".notice").text_content())
                inception.page.keyboard.press("Escape")
        on_screen = chains_of(frame.evaluate(_WORK))
        is_exported = partition(chain_by_place(exported(inception))) == on_screen
    print(f"Of {RELOADS} reloads, {unsaved} came while gestures were being saved")
    print(f"After {whole}, the work was whole. After {told}, the editor named a lost gesture")
    print(f"The export is the screen: {is_exported}")


if __name__ == "__main__":
    main()
