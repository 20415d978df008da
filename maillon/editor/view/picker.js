// Choosing an entity or a mention: by searching its words, or by a click in the text.

import { say } from "../strings.js";
import { fill, h, plain } from "./dom.js";
import { entityLabel, inContext } from "./quoting.js";

/** @import {Editor} from "./editor.js" */
/** @import {Shown} from "../state/types.js" */

const MOST_ROWS = 30;
const MOST_LIKELY = 3;

export class Picker {
  isOpen = false;
  /** @type {Shown[]} */
  #found = [];
  #current = 0;
  /** @type {Shown[]} */
  #likeliest = [];
  /** @type {{kind: string, onChoice: (shown: Shown) => unknown}} */
  #request = { kind: "", onChoice: () => {} };
  /** @type {{shown: Shown, words: string}[]} */
  #nearestFirst = [];

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.title = h("h2");
    this.input = /** @type {HTMLInputElement} */ (
      h("input", { type: "search", placeholder: say.searchHint, "aria-label": say.searchHint })
    );
    this.rows = h("div.rows", { role: "listbox" });
    this.element = h("section.picker", { hidden: true }, this.title, this.input, this.rows);
    this.input.addEventListener("input", () => this.#search());
    this.input.addEventListener("keydown", (event) => this.#onKey(event));
    this.input.addEventListener("blur", () => document.hasFocus() && this.close());
    this.element.addEventListener("mousedown", (event) => {
      if (event.target !== this.input) event.preventDefault();
    });
  }

  /**
   * @param {string} title
   * @param {"entities" | "mentions"} kind
   * @param {(shown: Shown) => unknown} onChoice
   * @param {string | null} except An entity that is not offered.
   */
  open(title, kind, onChoice, except = this.editor.selected?.entity ?? null) {
    const { sheet } = this.editor;
    const here = this.editor.place(1).spans[0][0];
    // What comes later is a less likely antecedent than what came as long before.
    const distance = (/** @type {Shown} */ { spans: [[start]] }) =>
      start < here ? here - start : 4 * (start - here);
    const names = sheet.work.table("names");
    this.#nearestFirst = [...sheet.shown.values()]
      .filter((shown) => shown.entity && shown.entity !== except)
      .sort((a, b) => distance(a) - distance(b))
      .map((shown) => {
        const name = names.get(shown.entity ?? "") ?? "";
        return { shown, words: plain(` ${sheet.wordsOf(shown)} ${name}`).replace(/['-]/g, "$& ") };
      });
    this.#request = { kind, onChoice };
    this.#likeliest = [];
    this.isOpen = true;
    this.element.hidden = false;
    this.title.textContent = title;
    this.input.value = "";
    this.input.focus();
    this.#search();
  }

  /**
   * Unless the person has begun to choose.
   * @param {(Shown | undefined)[]} mentions
   */
  putFirst(mentions) {
    if (!this.isOpen || this.input.value || this.#current) return;
    const entities = new Set([this.editor.selected?.entity]);
    const isNew = (/** @type {Shown} */ { entity }) =>
      !entities.has(entity) && entities.add(entity);
    this.#likeliest = mentions
      .flatMap((shown) => (shown?.entity && isNew(shown) ? [shown] : []))
      .slice(0, MOST_LIKELY);
    this.#search();
  }

  close() {
    if (!this.isOpen) return;
    this.isOpen = false;
    this.element.hidden = true;
    this.editor.view.element.focus({ preventScroll: true });
    this.editor.draw();
  }

  /** @param {Shown} shown */
  choose(shown) {
    this.close();
    const present = this.editor.sheet.shown.get(shown.id);
    if (present) this.#request.onChoice(present);
    else this.editor.tell(say.gone);
  }

  #search() {
    const query = plain(this.input.value.trim()).replace(/['-]/g, "$& ").trim();
    const isMatch = (/** @type {{shown: Shown, words: string}} */ { shown, words }) =>
      words.includes(` ${query}`) || this.editor.looks.hasNumber(shown.entity, query);
    this.#found = query ? [] : [...this.#likeliest];
    const seen = new Set(this.#found.map(({ id }) => /** @type {string | null} */ (id)));
    for (const { shown } of this.#nearestFirst.filter(isMatch)) {
      const key = this.#request.kind === "entities" ? shown.entity : shown.id;
      if (!seen.has(key) && this.#found.length < MOST_ROWS) this.#found.push(shown);
      seen.add(key);
    }
    this.#current = 0;
    this.#draw();
  }

  #draw() {
    const { editor } = this;
    const rows = this.#found.map((shown, rank) =>
      h(
        "div.row",
        {
          role: "option",
          "aria-selected": rank === this.#current,
          "data-mention": shown.id,
          onclick: () => editor.inTurn(() => this.choose(shown)),
        },
        h(
          "span.head",
          {},
          entityLabel(editor, shown.entity ?? ""),
          h(
            "small",
            {},
            this.#likeliest.includes(shown)
              ? say.likely
              : String(editor.sheet.sizeOf(shown.entity)),
          ),
        ),
        inContext(editor, shown),
      ),
    );
    fill(this.rows, ...rows, !rows.length && h("p", {}, say.nothingFound));
    rows[this.#current]?.scrollIntoView({ block: "nearest" });
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const chosen = this.#found[this.#current];
    if (step) {
      this.#current = Math.max(0, Math.min(this.#found.length - 1, this.#current + step));
      this.#draw();
    } else if (event.key === "Escape") this.close();
    else if (event.key === "Enter" && chosen) this.editor.inTurn(() => this.choose(chosen));
    else return;
    event.preventDefault();
  }
}
