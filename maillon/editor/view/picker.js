// Choosing an entity or a mention: by searching its words, or by a click in the text.

import { strings } from "../strings.js";
import { fill, h, plain } from "./dom.js";
import { entityLabel, inContext } from "./quoting.js";

/** @import {Editor} from "./editor.js" */
/** @import {Mention} from "../state/types.js" */

const MOST_ROWS = 30;
const MOST_LIKELY = 3;

export class Picker {
  isOpen = false;
  /** @type {Mention[]} */
  #found = [];
  #current = 0;
  /** @type {Mention[]} */
  #likeliest = [];
  /** @type {{kind: string, onChoice: (mention: Mention) => unknown}} */
  #request = { kind: "", onChoice: () => {} };
  /** @type {{mention: Mention, words: string}[]} */
  #nearestFirst = [];

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.title = h("h2");
    this.input = /** @type {HTMLInputElement} */ (
      h("input", {
        type: "search",
        placeholder: strings.searchHint,
        "aria-label": strings.searchHint,
      })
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
   * @param {(mention: Mention) => unknown} onChoice
   * @param {string | null} except An entity that is not offered.
   */
  open(title, kind, onChoice, except = this.editor.selected?.entity ?? null) {
    const { doc } = this.editor;
    const here = this.editor.place(1).spans[0][0];
    // What comes later is a less likely antecedent than what came as long before.
    const distance = (/** @type {Mention} */ { spans: [[start]] }) =>
      start < here ? here - start : 4 * (start - here);
    const names = doc.work.table("names");
    this.#nearestFirst = [...doc.mentions.values()]
      .filter((mention) => mention.entity && mention.entity !== except)
      .sort((a, b) => distance(a) - distance(b))
      .map((mention) => {
        const name = names.get(mention.entity ?? "") ?? "";
        return {
          mention,
          words: plain(` ${doc.wordsOf(mention)} ${name}`).replace(/['-]/g, "$& "),
        };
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
   * @param {(Mention | undefined)[]} mentions
   */
  putFirst(mentions) {
    if (!this.isOpen || this.input.value || this.#current) return;
    const entities = new Set([this.editor.selected?.entity]);
    const isNew = (/** @type {Mention} */ { entity }) =>
      !entities.has(entity) && entities.add(entity);
    this.#likeliest = mentions
      .flatMap((mention) => (mention?.entity && isNew(mention) ? [mention] : []))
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

  /** @param {Mention} mention */
  choose(mention) {
    this.close();
    const present = this.editor.doc.mentions.get(mention.id);
    if (present) this.#request.onChoice(present);
    else this.editor.tell(strings.gone);
  }

  #search() {
    const query = plain(this.input.value.trim()).replace(/['-]/g, "$& ").trim();
    const isMatch = (/** @type {{mention: Mention, words: string}} */ { mention, words }) =>
      words.includes(` ${query}`) || this.editor.styles.hasNumber(mention.entity, query);
    this.#found = query ? [] : [...this.#likeliest];
    const seen = new Set(this.#found.map(({ id }) => /** @type {string | null} */ (id)));
    for (const { mention } of this.#nearestFirst.filter(isMatch)) {
      const key = this.#request.kind === "entities" ? mention.entity : mention.id;
      if (!seen.has(key) && this.#found.length < MOST_ROWS) this.#found.push(mention);
      seen.add(key);
    }
    this.#current = 0;
    this.#draw();
  }

  #draw() {
    const { editor } = this;
    const rows = this.#found.map((mention, rank) =>
      h(
        "div.row",
        {
          role: "option",
          "aria-selected": rank === this.#current,
          "data-mention": mention.id,
          onclick: () => editor.inTurn(() => this.choose(mention)),
        },
        h(
          "span.head",
          {},
          entityLabel(editor, mention.entity ?? ""),
          h(
            "small",
            {},
            this.#likeliest.includes(mention)
              ? strings.likely
              : String(editor.doc.sizeOf(mention.entity)),
          ),
        ),
        inContext(editor, mention),
      ),
    );
    fill(this.rows, ...rows, !rows.length && h("p", {}, strings.nothingFound));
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
