// The bar above the text, which says what is saved, and the one below, which shows the keys.

import { exportWork, showHelp } from "./dialogs.js";
import { button, fill, h } from "./dom.js";
import { say } from "./strings.js";

/** @import {Editor} from "./editor.js" */

const NOTICE_MS = 7000;

export class Bars {
  progress = h("span.progress");
  model = h("span.model");
  saved = h("span.saved", { role: "status" });
  notice = h("p.notice", { role: "status" });
  keys = h("footer");
  #timer = 0;
  /** @type {unknown} */
  #shownKeys;

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    const inTurn = (/** @type {() => unknown} */ action) => () => editor.inTurn(action);
    const { home, exported } = editor.session.adapter;
    this.header = h(
      "header",
      {},
      home && h("a", { href: home }, `← ${say.documents}`),
      home && h("h1", {}, editor.opening.id),
      this.progress,
      this.model,
      this.saved,
      button(
        say.undo,
        "",
        inTurn(() => editor.undo()),
      ),
      button(
        say.redo,
        "",
        inTurn(() => editor.redo()),
      ),
      exported && button(say.export, "", () => exportWork(editor)),
      button(say.keys, "?", () => showHelp(editor)),
    );
  }

  draw() {
    const { sheet, session } = this.editor;
    const { count, trouble } = session.saving;
    this.progress.textContent = say.progress(sheet.done.size, sheet.passages.length);
    this.model.textContent = this.#modelLine();
    this.model.title = session.status?.remark ?? "";
    this.model.classList.toggle("remark", Boolean(session.status?.remark));
    const [state, words] = trouble
      ? ["failing", say.notSaved(count)]
      : count
        ? ["saving", say.saving(count)]
        : ["saved", say.saved];
    if (this.saved.textContent !== words) this.saved.textContent = words;
    this.saved.dataset.state = state;
    if (trouble) this.tell(say.willRetry(trouble));
    else if (this.notice.dataset.isTrouble) this.tell("");
    this.notice.dataset.isTrouble = trouble ? "yes" : "";
    this.#drawKeys();
  }

  /** @param {string} message */
  tell(message) {
    if (this.notice.textContent !== message) this.notice.textContent = message;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.notice.replaceChildren(), NOTICE_MS);
  }

  #modelLine() {
    const { status, isReading, read, sheet } = this.editor.session;
    if (status?.remark !== undefined) return status.remark;
    const share =
      read.reduce((sum, [start, end]) => sum + end - start, 0) / (sheet.text.length || 1);
    const activity =
      isReading && share < 1
        ? say.reading(Math.floor(100 * share))
        : say.learning[status?.learning ?? ""];
    return [status && say.model(status.base, status.version), activity].filter(Boolean).join(" · ");
  }

  #drawKeys() {
    const { cursor, picker, selected, panel } = this.editor;
    const mode =
      (picker.isOpen && "picker") ||
      (cursor.isOpen && "words") ||
      (panel.element.contains(document.activeElement) && "panel") ||
      (selected ? "mention" : "passage");
    if (mode === this.#shownKeys) return;
    this.#shownKeys = mode;
    const lines = say.keyLines[mode].filter(
      ([key]) => key !== "P" || this.editor.session.adapter.recording,
    );
    fill(this.keys, ...lines.map(([key, effect]) => h("span", {}, h("kbd", {}, key), effect)));
  }
}
