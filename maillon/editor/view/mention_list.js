// One entity's mentions, grouped by their wordings or in the order of the text.

import { _ } from "../messages.js";
import { NOTHING_FOUND } from "../phrases.js";
import { plain } from "../state/text_search.js";
import { fill, h } from "./dom.js";
import { aroundOf, inContext } from "./quoting.js";

/** @import {Mention} from "../state/types.js" */
/** @import {Group} from "../state/wordings.js" */
/** @import {EntityPanel} from "./entity_panel.js" */

export const ROWS_AT_A_TIME = 100;
/** Up to that many mentions, every group is open. */
const FEW = 12;

export class MentionList {
  isGrouped = true;
  /**
   * By the key of a group that she has opened or closed, or "" for the text's order: the rows shown.
   * @type {Map<string, number>}
   */
  #rows = new Map();
  /** @type {Set<string>} */
  #ticked = new Set();

  /** @param {EntityPanel} panel */
  constructor(panel) {
    this.panel = panel;
    this.editor = panel.editor;
  }

  /**
   * Begins afresh, with the chosen mention in the list.
   * @param {string | null} entity
   */
  open(entity) {
    const { doc, selected } = this.editor;
    this.#rows.clear();
    if (!selected || selected.entity !== entity) return;
    const mentions = doc.mentionsOf(entity);
    for (const group of [{ key: "", mentions }, ...doc.wordings.groups(mentions)]) {
      const rank = group.mentions.indexOf(selected);
      if (rank >= 0) this.#rows.set(group.key, rank + ROWS_AT_A_TIME);
    }
  }

  /**
   * @param {Mention[]} all
   * @param {string} query It is sought in the mentions, and if none has it, in their contexts.
   */
  elements(all, query) {
    const { doc, state } = this.editor;
    const having = (/** @type {(mention: Mention) => string} */ textOf) =>
      all.filter((mention) => plain(textOf(mention)).includes(query));
    let mentions = query ? having((mention) => doc.wordsOf(mention)) : all;
    if (!mentions.length) mentions = having((mention) => aroundOf(doc, mention).join(""));
    if (!mentions.length) return [h("p", {}, NOTHING_FOUND)];
    this.#ticked = new Set(state.selection.ticked);
    if (!this.isGrouped) return this.#mentionRows("", mentions, ROWS_AT_A_TIME);
    const groups = doc.wordings.groups(mentions);
    const atFirst = mentions.length <= FEW || groups.length === 1 ? ROWS_AT_A_TIME : 0;
    const singles = groups.flatMap((group) => (group.mentions[1] ? [] : group.mentions));
    const grouped = groups.flatMap((group) => {
      if (!group.mentions[1]) return [];
      const rows = this.#mentionRows(group.key, group.mentions, atFirst);
      for (const row of rows) row.classList.add("member");
      return [this.#groupRow(group, rows.length > 0), ...rows];
    });
    return [...grouped, ...singles.map((mention) => this.#mentionRow(mention))];
  }

  /**
   * @param {string} key
   * @param {Mention[]} mentions
   * @param {number} atFirst
   */
  #mentionRows(key, mentions, atFirst) {
    const count = this.#rows.get(key) ?? atFirst;
    const rows = mentions.slice(0, count).map((mention) => this.#mentionRow(mention));
    const more = () => this.#rows.set(key, count + ROWS_AT_A_TIME);
    const isCut = count && count < mentions.length;
    return isCut ? [...rows, this.panel.button(_("Show more"), "", more)] : rows;
  }

  /**
   * @param {Group} group
   * @param {boolean} isOpen
   */
  #groupRow({ key, words, mentions }, isOpen) {
    const toggle = () => this.#rows.set(key, isOpen ? 0 : ROWS_AT_A_TIME);
    const head = this.panel.button("", "", toggle);
    Object.assign(head, { className: "head", tabIndex: -1, ariaExpanded: String(isOpen) });
    head.dataset.key = `open ${key}`;
    fill(head, h("span", { lang: "fr" }, words), h("small", {}, String(mentions.length)));
    const tick = this.#tick(mentions, `group ${key}`, `${words} (${mentions.length})`);
    return h("div.row.head.group", {}, tick, head);
  }

  /** @param {Mention} mention */
  #mentionRow(mention) {
    const { editor } = this;
    const tick = this.#tick([mention], mention.id, editor.doc.wordsOf(mention));
    const context = inContext(editor, mention);
    context.onclick = () => this.panel.showInText(mention.id);
    return h(`div.row.head${mention === editor.selected ? ".current" : ""}`, {}, tick, context);
  }

  /**
   * @param {Mention[]} mentions
   * @param {string} key
   * @param {string} label
   */
  #tick(mentions, key, label) {
    const ids = mentions.map(({ id }) => id);
    const count = ids.filter((id) => this.#ticked.has(id)).length;
    return h("input", {
      type: "checkbox",
      checked: count === ids.length,
      indeterminate: count > 0 && count < ids.length,
      "aria-label": label,
      "data-key": key,
      onchange: () => {
        this.editor.state.apply({ type: "tick", mentions: ids });
        this.panel.draw();
      },
    });
  }
}
