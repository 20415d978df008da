// The list of entities with the likely merges, or one entity's mentions in context.

import { inTextOrder, pairKey } from "../state/spans.js";
import { strings } from "../strings.js";
import { rename } from "./dialogs.js";
import { button, fill, h, plain } from "./dom.js";
import { entityLabel, inContext } from "./quoting.js";

/** @import {Editor} from "./editor.js" */
/** @import {Merge, Mention} from "../state/types.js" */

const ROWS_AT_A_TIME = 100;
const PAUSE_MS = 300;
const CONTROLS = "button, input";

export class EntityPanel {
  /** @type {Merge[]} */
  #merges = [];
  #rows = ROWS_AT_A_TIME;
  #showsAllMerges = false;
  #timer = 0;
  #isDue = false;
  /** The part of the selection that it was last drawn for. */
  #drawnFor = "";
  /** @type {string[]} */
  #listed = [];

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.filter = /** @type {HTMLInputElement} */ (
      h("input", { type: "search", placeholder: strings.filter, "aria-label": strings.filter })
    );
    this.top = h("div");
    this.list = h("div.scrolling.rows");
    this.element = h(
      "section.entities",
      { "aria-label": strings.entities },
      this.top,
      this.filter,
      this.list,
    );
    this.filter.addEventListener("input", () => this.draw());
    this.element.addEventListener("keydown", (event) => this.#onKey(event));
    this.element.addEventListener("mouseleave", () => this.#isDue && this.draw());
  }

  /** It goes through every entity, so it waits for a pause. Nor does it move under the pointer. */
  drawSoon() {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(async () => {
      const { session } = this.editor;
      if (session.isFresh && !session.isPartial && !this.entity)
        this.#merges = await session.adapter.merges().catch(() => []);
      this.#isDue = true;
      if (!this.element.matches(":hover") || !this.list.querySelector(".row")) this.draw();
    }, PAUSE_MS);
  }

  /** Not even under the pointer may it show an entity that is gone. */
  drawIfStale() {
    const isGone = (/** @type {string} */ entity) => !this.editor.doc.sizeOf(entity);
    if (this.#drawnFor !== this.#selection || this.#listed.some(isGone)) this.draw();
  }

  /** The one whose mentions are listed. */
  get entity() {
    return this.editor.state.selection.entity;
  }

  get #selection() {
    const { entity, mention, ticked } = this.editor.state.selection;
    return entity ? JSON.stringify([entity, mention, ticked]) : "";
  }

  /**
   * Shows an entity, or else the list, and brings the keyboard there.
   * @param {string | null} entity
   */
  enter(entity) {
    this.open(entity);
    const own = this.list.querySelector(
      `[data-key="${CSS.escape(this.editor.selected?.id ?? "")}"]`,
    );
    /** @type {HTMLElement} */ (own ?? this.list.querySelector(CONTROLS) ?? this.filter).focus();
  }

  /** @param {string | null} entity */
  open(entity) {
    const rank = this.editor.doc
      .mentionsOf(entity)
      .findIndex(({ id }) => id === this.editor.selected?.id);
    this.editor.state.apply({ type: "open", entity });
    this.#rows = Math.max(0, rank) + ROWS_AT_A_TIME;
    this.draw();
    this.list.scrollTop = 0;
    if (!entity) this.drawSoon();
  }

  draw() {
    const focused = this.element.contains(document.activeElement) ? document.activeElement : null;
    const key = focused?.getAttribute("data-key") ?? "";
    this.#isDue = false;
    this.#drawnFor = this.#selection;
    this.#listed = [];
    this.filter.hidden = Boolean(this.entity);
    if (this.entity) this.#drawEntity(this.entity);
    else this.#drawList();
    if (focused && !focused.isConnected) {
      const again = this.element.querySelector(`[data-key="${CSS.escape(key)}"]`);
      const next = again ?? this.list.querySelector(CONTROLS) ?? this.editor.view.element;
      /** @type {HTMLElement} */ (next).focus({ preventScroll: true });
    }
  }

  /**
   * @param {string} label
   * @param {string} key
   * @param {() => unknown} action
   */
  #button(label, key, action) {
    const element = button(label, key, () =>
      this.editor.inTurn(() => {
        action();
        this.draw();
      }),
    );
    element.dataset.key = label;
    return element;
  }

  #drawList() {
    const { editor } = this;
    const { doc } = editor;
    const query = plain(this.filter.value.trim());
    const names = doc.work.table("names");
    const matches = (/** @type {string} */ entity) =>
      plain(names.get(entity) ?? "").includes(query) ||
      doc.mentionsOf(entity).some((mention) => plain(doc.wordsOf(mention)).includes(query));
    const entities = [...doc.entities.keys()]
      .filter((entity) => (query ? matches(entity) : doc.sizeOf(entity) > 1 || names.has(entity)))
      .map((entity) => ({ entity, size: doc.sizeOf(entity), first: doc.firstOf(entity) }))
      .sort((a, b) => b.size - a.size || inTextOrder(a.first, b.first));
    const rows = entities.slice(0, this.#rows).map(({ entity }) => this.#entityRow(entity));
    fill(this.top, h("h2", {}, `${strings.entities} (${entities.length})`));
    fill(this.list, ...(query ? [] : this.#proposals()), ...rows, this.#more(entities.length));
  }

  #proposals() {
    const { editor } = this;
    const isOpen = (/** @type {Merge} */ { entities }) =>
      entities.every((entity) => editor.doc.sizeOf(entity)) &&
      !editor.doc.work.table("declined_merges").has(pairKey(entities));
    const merges = this.#merges.filter(isOpen);
    const showAll = () => {
      this.#showsAllMerges = true;
    };
    return (this.#showsAllMerges ? merges : merges.slice(0, 1)).map(({ entities, name }) =>
      h(
        "div.merge",
        {},
        h("small", {}, name ? strings.sameName(name) : strings.maybeSame),
        ...entities.map((entity) => this.#entityRow(entity)),
        h(
          "div.buttons",
          {},
          this.#button(strings.merge, "", () => editor.actions.merge(entities)),
          this.#button(strings.keepApart, "", () =>
            editor.perform((operation) => operation.declineMerge(entities)),
          ),
          !this.#showsAllMerges &&
            merges.length > 1 &&
            this.#button(strings.otherMerges(merges.length - 1), "", showAll),
        ),
      ),
    );
  }

  /** @param {string} entity */
  #entityRow(entity) {
    const { editor } = this;
    const row = this.#button("", "", () => this.open(entity));
    this.#listed.push(entity);
    row.className = "row head";
    row.dataset.key = entity;
    return fill(
      row,
      entityLabel(editor, entity),
      h("small", {}, String(editor.doc.sizeOf(entity))),
    );
  }

  /** @param {string} entity */
  #drawEntity(entity) {
    const { editor } = this;
    const mentions = editor.doc.mentionsOf(entity);
    fill(
      this.top,
      h(
        "h2.head",
        {},
        entityLabel(editor, entity),
        h("small", {}, strings.mentions(mentions.length)),
        this.#button(strings.allEntities, "", () => this.open(null)),
      ),
      h(
        "div.buttons",
        {},
        this.#button(strings.confirmAll, "C", () => editor.actions.confirmEntity(entity)),
        this.#button(strings.rename, "R", () => rename(editor, entity)),
        this.#button(strings.mergeWith, "M", () => editor.actions.pickMerge(entity)),
        editor.state.selection.ticked.length
          ? this.#button(strings.splitTicked, "S", () => editor.actions.split())
          : editor.selected?.entity === entity &&
              this.#button(strings.splitHere, "S", () => editor.actions.split()),
      ),
    );
    const rows = mentions.slice(0, this.#rows).map((mention) => this.#mentionRow(mention));
    fill(this.list, ...rows, this.#more(mentions.length));
  }

  /** @param {Mention} mention */
  #mentionRow(mention) {
    const { editor } = this;
    const { id } = mention;
    const tick = h("input", {
      type: "checkbox",
      checked: editor.state.selection.ticked.includes(id),
      "aria-label": editor.doc.wordsOf(mention),
      "data-key": id,
      onchange: () => {
        editor.state.apply({ type: "tick", mention: id });
        this.draw();
      },
    });
    const context = inContext(editor, mention);
    context.onclick = () => this.#showInText(id);
    return h(`div.row.head${mention === editor.selected ? ".current" : ""}`, {}, tick, context);
  }

  /** @param {string} id */
  #showInText(id) {
    this.editor.inTurn(() => {
      const mention = this.editor.doc.mentions.get(id);
      if (mention) this.editor.show(mention, true);
    });
  }

  /** @param {number} count */
  #more(count) {
    return (
      count > this.#rows &&
      this.#button(strings.more, "", () => {
        this.#rows += ROWS_AT_A_TIME;
      })
    );
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const controls = /** @type {HTMLElement[]} */ ([
      ...this.element.querySelectorAll(`:is(${CONTROLS}):not([hidden])`),
    ]);
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const target = /** @type {HTMLElement} */ (event.target);
    if (step) {
      const next = controls[controls.indexOf(target) + step];
      next?.focus();
      if (next?.matches("[type=checkbox]")) this.#showInText(next.dataset.key ?? "");
    } else if (event.key === " " && target.matches("[type=checkbox]")) {
      // The browser waits for the key's release, by when the row may have been drawn anew.
      if (!event.repeat) target.click();
    } else if (event.key === "ArrowLeft" && this.entity && !event.shiftKey) this.enter(null);
    else if (
      event.key === "Escape" ||
      (event.key === "Enter" && target.matches("[type=checkbox]"))
    ) {
      this.editor.view.element.focus({ preventScroll: true });
    } else return;
    event.preventDefault();
  }
}
