// The field that searches the text. Its hits can all become mentions at once.

import { _, ngettext } from "../messages.js";
import { countBefore } from "../state/spans.js";
import { markHits, plain, TextSearch } from "../state/text_search.js";
import { button, fill, h } from "./dom.js";

/** @import {Span} from "../state/types.js" */
/** @import {Editor} from "./editor.js" */

export class Finder {
  /** @type {Span[]} */
  hits = [];
  #current = 0;
  #hasGoneToIt = false;
  /** @type {TextSearch | undefined} */
  #search;
  /**
   * Gives the entity that was chosen when the search began.
   * @type {() => string | null}
   */
  #entity = () => null;
  #count = h("span.count", { role: "status" });
  #offers = h("div.buttons");

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    const label = _("Search the text");
    this.input = /** @type {HTMLInputElement} */ (
      h("input", { type: "search", placeholder: label, "aria-label": label, lang: "fr" })
    );
    /** @type {(sign: string, title: string, action: () => void) => HTMLElement} */
    const icon = (sign, title, action) =>
      Object.assign(this.#button(sign, "", action), { title, ariaLabel: title });
    const line = h(
      "div.head",
      {},
      this.input,
      this.#count,
      icon("↑", _("Previous hit"), () => this.#step(-1)),
      icon("↓", _("Next hit"), () => this.#step(1)),
      icon("✕", _("Close"), () => this.close()),
    );
    this.element = h("div.finder", { role: "search", hidden: true }, line, this.#offers);
    this.input.addEventListener("input", () => editor.inTurn(() => this.#find()));
    this.input.addEventListener("keydown", (event) => this.#onKey(event));
  }

  get isOpen() {
    return !this.element.hidden;
  }

  /** @returns {Span | undefined} */
  get current() {
    return this.hits[this.#current];
  }

  open() {
    const { doc, selected, cursor } = this.editor;
    const spans = cursor.isOpen ? [cursor.span] : selected?.spans;
    cursor.close();
    if (spans?.length === 1) this.input.value = doc.wordsOf({ spans });
    this.#entity = doc.track(selected?.entity ?? null);
    this.element.hidden = false;
    this.input.focus();
    this.input.select();
    this.#find();
  }

  close() {
    const { view, passage } = this.editor;
    this.element.hidden = true;
    this.hits = [];
    view.takeKeys();
    view.reveal(passage);
  }

  /** The text may have been corrected since the hits were found. */
  refresh() {
    if (this.isOpen && this.#search?.speech !== this.editor.speech) this.#find();
  }

  #find() {
    const { speech, doc, selected, passage } = this.editor;
    if (this.#search?.speech !== speech) this.#search = new TextSearch(speech);
    this.hits = this.#search.hits(this.input.value);
    const here = selected?.spans[0][0] ?? doc.passages[passage]?.start ?? 0;
    this.#current = countBefore(this.hits, ([start]) => start >= here) % (this.hits.length || 1);
    this.#hasGoneToIt = String(selected?.spans) === String(this.current);
    if (this.current) this.editor.view.reveal(doc.passageAt(this.current[0]));
    this.#draw();
  }

  /** @param {number} direction */
  #step(direction) {
    const { editor, hits } = this;
    if (!hits.length) return;
    if (this.#hasGoneToIt || direction < 0)
      this.#current = (this.#current + direction + hits.length) % hits.length;
    this.#hasGoneToIt = true;
    const hit = hits[this.#current];
    editor.goTo(editor.doc.passageAt(hit[0]));
    editor.select(editor.doc.on([hit]));
    this.#draw();
  }

  get #wholeWords() {
    return this.hits.filter((hit) => this.#search?.isWholeWords(hit));
  }

  /** @param {string | null} entity */
  #markAll(entity) {
    const { editor } = this;
    const hits = this.#wholeWords;
    if (!hits.length) return;
    const marked = editor.perform((operation) => markHits(operation, hits, entity));
    const left = hits.length - marked;
    const sentences = [
      marked > 0 &&
        ngettext(
          "Marked {count} hit. Ctrl+Z takes it back.",
          "Marked {count} hits. Ctrl+Z takes them back.",
          marked,
        ),
      left > 0 &&
        ngettext("{count} stays as you had decided.", "{count} stay as you had decided.", left),
    ];
    editor.tell(sentences.filter(Boolean).join(" "));
    this.close();
  }

  #draw() {
    const total = this.hits.length;
    const whole = this.#wholeWords.length;
    const entity = this.#entity();
    const none = this.input.value.trim() ? _("Not found") : "";
    this.#count.textContent = total
      ? _("{number} of {total}", { number: this.#current + 1, total })
      : none;
    const key = _("Alt+Enter");
    const plainly = ngettext("Mark it as a mention", "Mark all {count} as mentions", whole);
    const title = entity ? this.editor.styles.titleOf(entity) : "";
    const inEntity = ngettext("Mark it as « {title} »", "Mark all {count} as « {title} »", whole, {
      title,
    });
    const [keyInEntity, keyPlainly] = this.#evidentEntity ? [key, ""] : ["", key];
    fill(
      this.#offers,
      whole > 0 && this.#button(plainly, keyPlainly, () => this.#markAll(null)),
      whole > 0 &&
        entity &&
        this.#button(inEntity, keyInEntity, () => this.#markAll(this.#entity())),
    );
  }

  /** The chosen one, if it is its own words that are sought. */
  get #evidentEntity() {
    const { doc } = this.editor;
    const query = plain(this.input.value.trim());
    const isSought = doc.mentionsOf(this.#entity()).some((m) => plain(doc.wordsOf(m)) === query);
    return isSought ? this.#entity() : null;
  }

  /**
   * @param {string} label
   * @param {string} key
   * @param {() => unknown} action
   */
  #button(label, key, action) {
    return button(label, key, () => this.editor.inTurn(action));
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const { key, altKey, shiftKey } = event;
    const direction = { ArrowDown: 1, ArrowUp: -1, Enter: shiftKey ? -1 : 1 }[key];
    if (key === "Escape") this.editor.inTurn(() => this.close());
    else if (key === "Enter" && altKey)
      this.editor.inTurn(() => this.#markAll(this.#evidentEntity));
    else if (direction) this.editor.inTurn(() => this.#step(direction));
    else return;
    event.preventDefault();
  }
}
