// Replacing a misheard word throughout the text, after seeing each place.

import { _, ngettext } from "../messages.js";
import { CorrectingWindow } from "./correcting_window.js";
import { button, fill, h } from "./dom.js";

/** @import {Span} from "../state/types.js" */
/** @import {Editor} from "./editor.js" */

const CONTEXT = 45;
const ROWS_AT_A_TIME = 200;

export class Replacing {
  #list = h("div.hits.scrolling");
  #count = h("p", { role: "status" });
  /** @type {Span[]} */
  #hits = [];
  /**
   * By the ranks of their turns, the speakers who are called so.
   * @type {number[]}
   */
  #spoken = [];
  /**
   * The hits that are ticked, and `#spoken` if it is.
   * @type {Set<Span | number[]>}
   */
  #ticked = new Set();
  #rows = ROWS_AT_A_TIME;

  /**
   * @param {Editor} editor
   * @param {string} words
   */
  constructor(editor, words) {
    const { corrector } = editor;
    /** @type {(oninput: () => void) => HTMLInputElement} */
    const field = (oninput) =>
      /** @type {HTMLInputElement} */ (
        h("input", { value: words, lang: "fr", autocomplete: "off", oninput })
      );
    this.transcript = corrector.transcript;
    this.sought = field(() => this.#find());
    this.typed = field(() => this.#draw());
    this.window = new CorrectingWindow(editor, _("Replace throughout this document"), () =>
      corrector.rewrite(this.#rewritings),
    );
    const fields = h(
      "div.fields",
      {},
      h("label", {}, _("Replace"), this.sought),
      h("label", {}, _("with"), this.typed),
    );
    this.window.show([fields, this.#count, this.#list]);
    this.#find();
    const first = words ? this.typed : this.sought;
    first.focus();
    first.select();
  }

  get #words() {
    return this.typed.value.trim();
  }

  get #rewritings() {
    const hits = this.#hits.filter((hit) => this.#ticked.has(hit));
    const spoken = this.#ticked.has(this.#spoken) ? this.#spoken : [];
    return this.transcript.replacing(hits, this.#words, spoken);
  }

  /** A hit with other capitals may be another word, so it waits for her tick. */
  #find() {
    const { transcript } = this;
    const sought = this.sought.value.trim();
    const exact = new Set(transcript.hits(sought).map(([start]) => start));
    this.#hits = transcript.hits(sought, false);
    this.#spoken = transcript.turns.flatMap(([, , name], rank) => (name === sought ? [rank] : []));
    this.#ticked = new Set(this.#hits.filter(([start]) => exact.has(start)));
    if (this.#spoken.length) this.#ticked.add(this.#spoken);
    this.#rows = ROWS_AT_A_TIME;
    this.#draw();
  }

  #draw() {
    const spoken = this.#spoken.length;
    const speaker = ngettext(
      "The speaker of {count} turn:",
      "The speaker of {count} turns:",
      spoken,
    );
    const more = () => {
      this.#rows += ROWS_AT_A_TIME;
      this.#draw();
    };
    fill(
      this.#list,
      spoken > 0 && this.#row(this.#spoken, `${speaker} `, this.sought.value.trim(), ""),
      ...this.#hits.slice(0, this.#rows).map((hit) => this.#hit(hit)),
      this.#hits.length > this.#rows && button(_("Show more"), "", more),
    );
    this.#drawCount();
  }

  #drawCount() {
    const total = this.#hits.length + Math.sign(this.#spoken.length);
    const { size } = this.#ticked;
    const found = total
      ? ngettext("{count} hit.", "{count} hits. Untick those that are right as they are.", total)
      : _("Not found");
    this.#count.textContent = this.sought.value.trim() ? found : "";
    const label = this.#words
      ? ngettext("Replace {count} hit", "Replace {count} hits", size)
      : ngettext("Delete {count} hit", "Delete {count} hits", size);
    this.window.offer(label, size > 0 && this.#words !== this.sought.value.trim());
  }

  /** @param {Span} hit */
  #hit(hit) {
    const { text, turns } = this.transcript;
    const [start, end] = hit;
    const [first, last] = turns[this.transcript.rankAt(start)];
    const before = text.slice(Math.max(first, start - CONTEXT), start);
    const after = text.slice(end, Math.min(last, end + CONTEXT));
    return this.#row(
      hit,
      start - CONTEXT > first ? before.replace(/^\S*/, "…") : before,
      text.slice(start, end),
      end + CONTEXT < last ? after.replace(/\S*$/, "…") : after,
    );
  }

  /**
   * @param {Span | number[]} hit
   * @param {string} before
   * @param {string} old
   * @param {string} after
   */
  #row(hit, before, old, after) {
    const onchange = () => {
      if (!this.#ticked.delete(hit)) this.#ticked.add(hit);
      this.#drawCount();
    };
    const box = h("input", { type: "checkbox", checked: this.#ticked.has(hit), onchange });
    const isChanged = old !== this.#words;
    const words = isChanged ? [h("del", {}, old), h("ins", {}, this.#words)] : [h("b", {}, old)];
    return h("label.tick", {}, box, h("span", { lang: "fr" }, before, ...words, after));
  }
}
