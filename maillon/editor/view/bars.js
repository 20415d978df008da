// The bar above the text, which says what is saved, and the one below, which shows the keys.

import { strings } from "../strings.js";
import { showCast } from "./cast_screen.js";
import { exportWork, showHelp } from "./dialogs.js";
import { button, fill, h } from "./dom.js";

/** @import {Editor} from "./editor.js" */

const NOTICE_MS = 7000;
const MOST_NAMED = 5;

export class Bars {
  progress = h("span.progress");
  model = h("span.model");
  saved = h("span.saved", { role: "status" });
  notice = h("div.notice", { role: "status" });
  keys = h("footer");
  #message = "";
  /** @type {HTMLElement | null} */
  #report = null;
  #timer = 0;
  /** @type {unknown[]} */
  #drawnNotice = [];
  /** @type {unknown} */
  #drawnKeys;

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    const inTurn = (/** @type {() => unknown} */ action) => () => editor.inTurn(action);
    const { home, exported, cast } = editor.session.adapter;
    this.header = h(
      "header",
      {},
      home && h("a", { href: home }, `← ${strings.documents}`),
      home && h("h1", {}, editor.opening.id),
      this.progress,
      this.model,
      this.saved,
      button(
        strings.undo,
        "",
        inTurn(() => editor.undo()),
      ),
      button(
        strings.redo,
        "",
        inTurn(() => editor.redo()),
      ),
      cast &&
        button(
          strings.cast.button,
          "N",
          inTurn(() => showCast(editor)),
        ),
      exported &&
        button(
          strings.export,
          "",
          inTurn(() => exportWork(editor)),
        ),
      button(
        strings.keys,
        "?",
        inTurn(() => showHelp(editor)),
      ),
    );
  }

  draw() {
    const { doc, session } = this.editor;
    const { count, trouble } = session.saving;
    this.progress.textContent = strings.progress(doc.done.size, doc.passages.length);
    this.model.textContent = this.#modelLine();
    this.model.title = session.status?.remark ?? "";
    this.model.classList.toggle("remark", Boolean(session.status?.remark));
    const [state, words] = trouble
      ? ["failing", strings.notSaved(count)]
      : count
        ? ["saving", strings.saving(count)]
        : ["saved", session.refusal ? strings.refusedCount(session.refusal.count) : strings.saved];
    if (this.saved.textContent !== words) this.saved.textContent = words;
    this.saved.dataset.state = state;
    this.saved.classList.toggle("refused", Boolean(session.refusal));
    this.#drawNotice();
    this.#drawKeys();
  }

  /** @param {string} message */
  tell(message) {
    this.#message = message;
    this.#drawNotice();
    clearTimeout(this.#timer);
    if (message) this.#timer = setTimeout(() => this.tell(""), NOTICE_MS);
  }

  /**
   * Unlike a message, it stays until it is closed.
   * @param {HTMLElement} report
   */
  report(report) {
    this.#report = report;
    this.#drawNotice();
  }

  dismiss() {
    this.#report = null;
    this.editor.outcome.clear();
    this.editor.session.refusal = null;
    this.draw();
  }

  /** None of its parts hides another. */
  #drawNotice() {
    const { refusal, saving } = this.editor.session;
    const outcome = this.editor.outcome.element;
    const parts = [refusal, this.#report, outcome, saving.trouble, this.#message];
    if (parts.every((part, rank) => part === this.#drawnNotice[rank])) return;
    this.#drawnNotice = parts;
    const places = refusal?.passages.map((passage) => passage + 1) ?? [];
    const words = refusal?.words.map((one) => `« ${one} »`) ?? [];
    if (words.length > MOST_NAMED) words.splice(MOST_NAMED, Infinity, "…");
    fill(
      this.notice,
      refusal &&
        h(
          "p",
          {},
          refusal.cause || strings.refused(refusal.count),
          " ",
          strings.lookAt(places),
          words.length > 0 && ` ${strings.concerns(words.join(", "))}`,
        ),
      this.#report,
      (refusal || this.#report) && button(strings.close, strings.escapeKey, () => this.dismiss()),
      outcome,
      saving.trouble && h("p", {}, strings.willRetry(saving.trouble)),
      this.#message && h("p", {}, this.#message),
    );
  }

  #modelLine() {
    const { status, isReading, read, doc } = this.editor.session;
    if (status?.remark !== undefined) return status.remark;
    const share = read.reduce((sum, [start, end]) => sum + end - start, 0) / (doc.text.length || 1);
    const activity =
      isReading && share < 1
        ? strings.reading(Math.floor(100 * share))
        : strings.learning[status?.learning ?? ""];
    return [status && strings.model(status.base, status.version), activity]
      .filter(Boolean)
      .join(" · ");
  }

  #drawKeys() {
    const { cursor, picker, selected, panel } = this.editor;
    const mode =
      (picker.isOpen && "picker") ||
      (cursor.isOpen && "words") ||
      (panel.element.contains(document.activeElement) && "panel") ||
      (selected ? "mention" : "passage");
    if (mode === this.#drawnKeys) return;
    this.#drawnKeys = mode;
    const lines = strings.keyLines[mode].filter(
      ([key]) => key !== "P" || this.editor.session.adapter.recording,
    );
    fill(this.keys, ...lines.map(([key, effect]) => h("span", {}, h("kbd", {}, key), effect)));
  }
}
