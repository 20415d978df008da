// The bar above the text, which says what is saved, and the one below, which shows the keys.

import { _, ngettext } from "../messages.js";
import { ESCAPE_KEY } from "../phrases.js";
import { showCast } from "./cast_screen.js";
import { exportWork, showHelp } from "./dialogs.js";
import { button, fill, h } from "./dom.js";
import { KEY_LINES, usable } from "./key_lists.js";

/** @import {Refusal} from "../state/session.js" */
/** @import {Editor} from "./editor.js" */

const NOTICE_MS = 7000;
const MOST_NAMED = 5;
/** @type {Record<string, string>} */
const LEARNING = {
  learning: _("learns from each correction, and is training"),
  installing: _("learns from each correction, and is getting ready to train"),
  failing: _("learns from each correction, but training failed: see the terminal"),
  impossible: _("learns from each correction"),
  waiting: _("learns from each correction"),
  off: _("learns from this document only"),
};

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
    /** @type {(label: string, key: string, action: () => unknown) => HTMLElement} */
    const control = (label, key, action) => button(label, key, () => editor.inTurn(action));
    const { home, exported, cast } = editor.session.adapter;
    const { corrector } = editor;
    this.doubts = control("", "", () => editor.actions.nextDoubt(1));
    this.notes = control("", "", () => editor.notes.next(1));
    this.doubts.className = "doubts";
    this.notes.className = "notes";
    this.header = h(
      "header",
      {},
      home && h("a", { href: home }, `← ${_("Documents")}`),
      home && h("h1", { translate: false }, editor.opening.id),
      h("div.standing", {}, this.progress, this.doubts, this.notes, corrector.reminder, this.model),
      this.saved,
      h(
        "div.controls",
        {},
        control(_("Undo"), "", () => editor.undo()),
        control(_("Redo"), "", () => editor.redo()),
        control(_("Search"), "/", () => editor.finder.open()),
        cast && control(_("Cast"), "N", () => showCast(editor)),
        editor.opening.has_guidelines &&
          control(_("Guidelines"), "F1", () => editor.guidelines.toggle()),
        exported && control(_("Export"), "", () => exportWork(editor)),
        control(_("Keys"), "?", () => showHelp(editor)),
      ),
    );
  }

  draw() {
    const { doc, session } = this.editor;
    const { count, trouble } = session.saving;
    this.progress.textContent = _("{done} of {total} passages confirmed", {
      done: doc.done.size,
      total: doc.passages.length,
    });
    this.#drawCounts();
    this.model.textContent = this.#modelLine();
    this.model.title = session.status?.remark ?? "";
    this.model.classList.toggle("remark", Boolean(session.status?.remark));
    const [state, words] = trouble
      ? ["failing", _("Not saved ({count})", { count })]
      : count
        ? ["saving", _("Saving… ({count})", { count })]
        : [
            "saved",
            session.refusal ? _("Refused ({count})", { count: session.refusal.count }) : _("Saved"),
          ];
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
    fill(
      this.notice,
      refusal && h("p", {}, refusalInWords(refusal)),
      this.#report,
      (refusal || this.#report) && button(_("Close"), ESCAPE_KEY, () => this.dismiss()),
      outcome,
      saving.trouble &&
        h(
          "p",
          {},
          _("Your last changes are not saved yet. Keep this page open: it tries again. {cause}", {
            cause: saving.trouble,
          }),
        ),
      this.#message && h("p", {}, this.#message),
    );
  }

  #drawCounts() {
    const { mentions, work } = this.editor.doc;
    let doubts = 0;
    for (const { doubtful } of mentions.values()) doubts += Number(doubtful);
    const notes = work.table("notes").size;
    const left = doubts
      ? ngettext("{count} doubt left", "{count} doubts left", doubts)
      : _("No doubt");
    /** @type {[HTMLElement, string, string][]} */
    const counts = [
      [this.doubts, "D", left],
      [this.notes, "Z", ngettext("{count} note", "{count} notes", notes)],
    ];
    for (const [element, key, words] of counts) {
      if (element.textContent !== key + words) fill(element, h("kbd", {}, key), words);
    }
    this.notes.hidden = !notes;
  }

  #modelLine() {
    const { status, isReading, read, doc } = this.editor.session;
    if (status?.remark !== undefined) return status.remark;
    const share = read.reduce((sum, [start, end]) => sum + end - start, 0) / (doc.text.length || 1);
    const activity =
      isReading && share < 1
        ? _("reading, {share}%", { share: Math.floor(100 * share) })
        : LEARNING[status?.learning ?? ""];
    const { base: name = "", version = 0 } = status ?? {};
    const model = version
      ? _("Your model, version {version}", { version })
      : _("Model {name}", { name });
    return [status && model, activity].filter(Boolean).join(" · ");
  }

  #drawKeys() {
    const { cursor, picker, selected, panel, finder } = this.editor;
    const mode =
      (picker.isOpen && "picker") ||
      (finder.element.contains(document.activeElement) && "finder") ||
      (cursor.isOpen && "words") ||
      (panel.element.contains(document.activeElement) && "panel") ||
      (selected ? "mention" : "passage");
    if (mode === this.#drawnKeys) return;
    this.#drawnKeys = mode;
    const lines = usable(KEY_LINES[mode], this.editor.session.adapter);
    fill(this.keys, ...lines.map(([key, effect]) => h("span", {}, h("kbd", {}, key), effect)));
  }
}

/** @param {Refusal} refusal */
function refusalInWords({ cause, count, passages, words }) {
  const numbers = passages.map((passage) => passage + 1).join(", ");
  const quoted = words.map((one) => `« ${one} »`);
  if (quoted.length > MOST_NAMED) quoted.splice(MOST_NAMED, Infinity, "…");
  const sentences = [
    cause ||
      ngettext(
        "One of your changes was not made, since the same thing has been changed in another tab or program.",
        "{count} of your changes were not made, since the same thing has been changed in another tab or program.",
        count,
      ),
    numbers &&
      ngettext("Check passage {numbers}.", "Check passages {numbers}.", passages.length, {
        numbers,
      }),
    quoted[0] && _("It concerns {mentions}.", { mentions: quoted.join(", ") }),
  ];
  return sentences.filter(Boolean).join(" ");
}
