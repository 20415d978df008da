// Above the made-up dialogue, the lesson of the passage that is in the frame.

/** @import {Editor} from "../../editor/view/editor.js" */

const template = /** @type {HTMLTemplateElement} */ (document.querySelector("template.lessons"));
const box = /** @type {HTMLElement} */ (template.content.firstElementChild);
const lessons = [...box.querySelectorAll("p")];

function show() {
  const { editor } = /** @type {{editor?: Editor}} */ (/** @type {unknown} */ (window));
  if (!editor) return;
  const last = lessons.length - 1;
  const shown = editor.firstUndone(0) == null ? last : Math.min(editor.passage, last);
  for (const [rank, lesson] of lessons.entries()) {
    if (lesson.hidden !== (rank !== shown)) lesson.hidden = rank !== shown;
  }
  if (box.parentElement !== document.body) document.body.append(box);
}

new MutationObserver(show).observe(document.body, { subtree: true, attributeFilter: ["class"] });
show();
