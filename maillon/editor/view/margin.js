// The notes, beside the lines that they are about.

import { language } from "../messages.js";
import { h } from "./dom.js";
import { wordingOf } from "./note_actions.js";
import { rangesOf } from "./selection.js";

/** @import {Note} from "../state/notes.js" */
/** @import {Editor} from "./editor.js" */

/**
 * @param {Editor} editor
 * @param {HTMLElement} passage
 * @param {Note[]} notes
 */
export function drawMargin(editor, passage, notes) {
  passage.querySelector(".margin")?.remove();
  if (!notes.length) return;
  const margin = passage.appendChild(h("div.margin", { lang: language }));
  const frame = margin.getBoundingClientRect();
  let filled = frame.top;
  for (const note of notes) {
    const isCurrent = note.id === editor.state.selection.note;
    const element = h(
      `button.note${isCurrent ? ".current" : ""}`,
      {
        type: "button",
        tabIndex: -1,
        title: wordingOf(note),
        "data-sign": note.text ? "✎" : "⚑",
        onmousedown: (/** @type {Event} */ event) => event.preventDefault(),
        onclick: () => editor.inTurn(() => editor.notes.show(note.id)),
      },
      h("span", {}, wordingOf(note)),
    );
    const [start] = note.spans[0];
    const line = rangesOf(passage, [start, start + 1])[0]?.getBoundingClientRect();
    element.style.marginTop = `${Math.max(0, (line?.top ?? 0) - filled)}px`;
    filled = margin.appendChild(element).getBoundingClientRect().bottom;
  }
  // They must not run into the next passage's notes. So they move up, and else they shrink.
  let excess = filled - frame.bottom;
  for (const { style } of [...margin.querySelectorAll("button")].reverse()) {
    const gap = Number.parseFloat(style.marginTop);
    if (excess > 0) style.marginTop = `${Math.max(0, gap - excess)}px`;
    excess -= gap;
  }
  margin.classList.toggle("crowded", excess > 0);
}
