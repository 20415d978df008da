// Choosing an entity or a mention: by searching its words, or by a click in the text.

import { _ } from "../messages.js";
import { GONE, NOTHING_FOUND } from "../phrases.js";
import { plain } from "../state/text_search.js";
import { fill, h } from "./dom.js";
import { entityLabel, inContext } from "./quoting.js";

/** @import {Search} from "../state/editor_state.js" */
/** @import {Editor} from "./editor.js" */
/** @import {Mention} from "../state/types.js" */

const MOST_ROWS = 30;
const MOST_LIKELY = 3;

/** @param {string} words */
const searchable = (words) => plain(words.trim()).replace(/['-]/g, "$& ").trim();

export class Picker {
  /** @type {Mention[]} */
  #found = [];
  #current = 0;
  #nothing = h("p", { role: "status" });
  /** @type {Mention[]} */
  #likeliest = [];
  /** @type {{id: string, words: string, whole: string[]}[]} */
  #nearestFirst = [];

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.title = h("h2", { id: "picker-title" });
    this.input = /** @type {HTMLInputElement} */ (
      h("input", {
        type: "search",
        role: "combobox",
        "aria-label": _("Type a word or a number, or click in the text"),
        "aria-expanded": true,
        "aria-controls": "picker-rows",
      })
    );
    this.rows = h("div.rows", {
      id: "picker-rows",
      role: "listbox",
      "aria-labelledby": "picker-title",
    });
    this.element = h(
      "section.picker",
      { hidden: true },
      this.title,
      this.input,
      this.#nothing,
      this.rows,
    );
    this.input.addEventListener("input", () => this.#search());
    this.input.addEventListener("keydown", (event) => this.#onKey(event));
    this.input.addEventListener("blur", () => document.hasFocus() && this.close());
    this.element.addEventListener("mousedown", (event) => {
      if (event.target !== this.input) event.preventDefault();
    });
  }

  get #request() {
    const { pending } = this.editor.state.selection;
    return pending?.kind === "words" ? null : pending;
  }

  get isOpen() {
    return Boolean(this.#request);
  }

  draw() {
    const request = this.#request;
    const hasChanged = (/** @type {Mention} */ { id, entity }) =>
      this.editor.doc.mentions.get(id)?.entity !== entity;
    if (!request) {
      if (this.element.hidden) return;
      this.element.hidden = true;
      this.editor.view.takeKeys();
    } else if (this.element.hidden || this.title.textContent !== request.title)
      this.#begin(request);
    else if (this.#found.some(hasChanged)) this.#search(this.#found[this.#current]?.id);
  }

  /** @param {Search} request */
  #begin({ kind, title }) {
    const { doc } = this.editor;
    const here = this.editor.place(1).spans[0][0];
    // What comes later is a less likely antecedent than what came as long before.
    const distance = (/** @type {Mention} */ { spans: [[start]] }) =>
      start < here ? here - start : 4 * (start - here);
    this.#nearestFirst = (kind === "refused" ? [] : [...doc.mentions.values()])
      .sort((a, b) => distance(a) - distance(b))
      .map((mention) => {
        const name = doc.cast.nameOf(mention.entity) ?? "";
        const whole = [doc.wordsOf(mention), name].map(searchable);
        const named = name ? [whole[1]] : whole;
        return { id: mention.id, words: ` ${whole.join(" ")}`, whole: named };
      });
    this.#likeliest = [];
    this.element.hidden = false;
    this.title.textContent = title;
    this.input.value = "";
    this.input.placeholder =
      kind === "refused"
        ? _("Press Esc to go back")
        : _("Type a word or a number, or click in the text");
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
    this.editor.state.apply({ type: "pending", pending: null });
    this.editor.draw();
  }

  /** @param {Mention} mention */
  choose(mention) {
    const request = this.#request;
    this.close();
    const present = this.editor.doc.mentions.get(mention.id);
    if (!present) this.editor.tell(GONE);
    else if (request) this.editor.actions.finish(request, present);
  }

  /** @param {string} [current] The id of the mention that is to stay the current one. */
  #search(current) {
    const { doc, styles, selected } = this.editor;
    const { kind, entity: own = selected?.entity } = this.#request ?? {};
    const query = searchable(this.input.value);
    const likeliest = query ? [] : this.#likeliest.map(({ id }) => ({ id, words: " " }));
    const isOfEntities = kind === "assign" || kind === "merge" || kind === "move";
    /** @type {Map<string, Mention>} */
    const found = new Map();
    // « Théodore » comes before « Augustine et Théodore », however near that is.
    const exact = query ? this.#nearestFirst.filter(({ whole }) => whole.includes(query)) : [];
    for (const { id, words } of [...likeliest, ...exact, ...this.#nearestFirst]) {
      const mention = doc.mentions.get(id);
      if (!mention?.entity || mention.entity === own) continue;
      const isMatch = words.includes(` ${query}`) || styles.hasNumber(mention.entity, query);
      const key = isOfEntities ? mention.entity : id;
      if (isMatch && !found.has(key)) found.set(key, mention);
      if (found.size === MOST_ROWS) break;
    }
    this.#found = [...found.values()];
    this.#current = Math.max(
      0,
      this.#found.findIndex(({ id }) => id === current),
    );
    this.#drawRows();
  }

  #drawRows() {
    const { editor } = this;
    const rows = this.#found.map((mention, rank) =>
      h(
        "div.row",
        {
          id: `picker-row-${rank}`,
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
            this.#likeliest.some(({ id }) => id === mention.id)
              ? _("likely")
              : String(editor.doc.sizeOf(mention.entity)),
          ),
        ),
        inContext(editor, mention),
      ),
    );
    const isInVain = !rows.length && this.#request?.kind !== "refused";
    fill(this.rows, ...rows);
    fill(this.#nothing, isInVain && this.#whyNothing());
    this.input.setAttribute("aria-activedescendant", rows[this.#current]?.id ?? "");
    rows[this.#current]?.scrollIntoView({ block: "nearest" });
  }

  #whyNothing() {
    const { cast } = this.editor.doc;
    const typed = searchable(this.input.value);
    const name = [...cast.numbers.keys()].find((own) => searchable(own) === typed);
    return name && !cast.bearersOf(name).length
      ? _("No entity here is « {name} » yet. Press Esc, then R, and give this one that name.", {
          name,
        })
      : NOTHING_FOUND;
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const chosen = this.#found[this.#current];
    if (step) {
      this.#current = Math.max(0, Math.min(this.#found.length - 1, this.#current + step));
      this.#drawRows();
    } else if (
      event.key === "Escape" ||
      (event.key === "Enter" && this.#request?.kind === "refused")
    )
      this.close();
    else if (event.key === "Enter" && chosen) this.editor.inTurn(() => this.choose(chosen));
    else return;
    event.preventDefault();
  }
}
