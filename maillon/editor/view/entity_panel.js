// The list of entities with the likely merges and splits, or one entity's mentions in context.

import { _, ngettext } from "../messages.js";
import { inTextOrder } from "../state/spans.js";
import { plain } from "../state/text_search.js";
import { button, fill, h } from "./dom.js";
import { MentionList, ROWS_AT_A_TIME } from "./mention_list.js";
import { Proposals } from "./proposals.js";
import { entityLabel } from "./quoting.js";

/** @import {Editor} from "./editor.js" */

const PAUSE_MS = 300;
const CONTROLS = "button:not([tabindex='-1']), input";

export class EntityPanel {
  #proposals;
  #mentions;
  #rows = ROWS_AT_A_TIME;
  #timer = 0;
  #isDue = false;
  /** The part of the selection that it was last drawn for. */
  #drawnFor = "";
  /** @type {string[]} */
  #listed = [];

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.#proposals = new Proposals(this);
    this.#mentions = new MentionList(this);
    this.filter = /** @type {HTMLInputElement} */ (h("input", { type: "search" }));
    this.top = h("div");
    this.list = h("div.scrolling.rows");
    this.element = h(
      "section.entities",
      { "aria-label": _("Entities") },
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
        this.#proposals.merges = await session.adapter.merges().catch(() => []);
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
    if (entity !== this.entity) this.filter.value = "";
    this.editor.state.apply({ type: "open", entity });
    this.#rows = ROWS_AT_A_TIME;
    this.#mentions.open(entity);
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
    this.element.classList.toggle("one", Boolean(this.entity));
    this.filter.placeholder = this.entity ? _("Search its mentions") : _("Search the entities");
    this.filter.ariaLabel = this.filter.placeholder;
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
  button(label, key, action) {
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
    const matches = (/** @type {string} */ entity) =>
      plain(doc.cast.nameOf(entity) ?? "").includes(query) ||
      doc.mentionsOf(entity).some((mention) => plain(doc.wordsOf(mention)).includes(query));
    const entities = [...doc.entities.keys()]
      .filter((entity) =>
        query ? matches(entity) : doc.sizeOf(entity) > 1 || doc.cast.nameOf(entity),
      )
      .map((entity) => ({ entity, size: doc.sizeOf(entity), first: doc.firstOf(entity) }))
      .sort((a, b) => b.size - a.size || inTextOrder(a.first, b.first));
    const rows = entities.slice(0, this.#rows).map(({ entity }) => this.entityRow(entity));
    fill(this.top, h("h2", {}, `${_("Entities")} (${entities.length})`));
    const { first = [], last = null } = query ? {} : this.#proposals.elements();
    fill(this.list, ...first, ...rows, this.#more(entities.length), last);
  }

  /** @param {string} entity */
  entityRow(entity) {
    const { editor } = this;
    const row = this.button("", "", () => this.open(entity));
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
    const { actions, entities } = editor;
    const mentions = editor.doc.mentionsOf(entity);
    const ticked = editor.state.selection.ticked.length;
    const order = this.#mentions.isGrouped ? _("In text order") : _("By wording");
    const turn = this.button(order, "", () => {
      this.#mentions.isGrouped = !this.#mentions.isGrouped;
    });
    const onTicked = [
      this.button(_("Split off the ticked ({count})", { count: ticked }), "S", () =>
        entities.split(),
      ),
      this.button(_("Move them to…"), "F", () => actions.searchEntity()),
    ];
    const onAll = [
      this.button(_("Confirm all"), "C", () => actions.confirmEntity(entity)),
      this.button(_("Rename"), "R", () => entities.rename(entity)),
      this.button(_("Merge"), "M", () => actions.pickMerge(entity)),
      editor.selected?.entity === entity &&
        this.button(_("Split from here"), "S", () => entities.split()),
    ];
    fill(
      this.top,
      h(
        "h2.head",
        {},
        entityLabel(editor, entity),
        h("small", {}, ngettext("{count} mention", "{count} mentions", mentions.length)),
        this.button(_("← All"), "", () => this.open(null)),
      ),
      h("div.buttons", {}, ...(ticked ? onTicked : onAll), turn),
    );
    fill(this.list, ...this.#mentions.elements(mentions, plain(this.filter.value.trim())));
  }

  /** @param {string} id */
  showInText(id) {
    this.editor.inTurn(() => {
      const mention = this.editor.doc.mentions.get(id);
      if (mention) this.editor.show(mention, true);
    });
  }

  /** @param {number} count */
  #more(count) {
    return (
      count > this.#rows &&
      this.button(_("Show more"), "", () => {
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
    const group = /** @type {HTMLElement | null} */ (target.closest(".group")?.lastElementChild);
    if (step) {
      const next = controls[controls.indexOf(target) + step];
      next?.focus();
      if (next?.matches("[type=checkbox]")) this.showInText(next.dataset.key ?? "");
    } else if (event.key === " " && target.matches("[type=checkbox]")) {
      // The browser waits for the key's release, by when the row may have been drawn anew.
      if (!event.repeat) target.click();
    } else if (group && (event.key === "Enter" || event.key === "ArrowRight")) group.click();
    else if (target === this.filter && event.key !== "Escape") return;
    else if (event.key === "/") this.filter.focus();
    else if (event.key === "ArrowLeft" && this.entity && !event.shiftKey) this.enter(null);
    else if (
      event.key === "Escape" ||
      (event.key === "Enter" && target.matches("[type=checkbox]"))
    ) {
      this.editor.view.takeKeys();
    } else return;
    event.preventDefault();
  }
}
