// The merges and splits that Maillon proposes, above the list of entities.

import { _ } from "../messages.js";
import { pairKey } from "../state/spans.js";
import { likelySplits } from "../state/splits.js";
import { h } from "./dom.js";
import { inContext } from "./quoting.js";

/** @import {Split} from "../state/splits.js" */
/** @import {Merge} from "../state/types.js" */
/** @import {EntityPanel} from "./entity_panel.js" */

export class Proposals {
  /** @type {Merge[]} */
  merges = [];
  #showsAll = false;

  /** @param {EntityPanel} panel */
  constructor(panel) {
    this.panel = panel;
    this.editor = panel.editor;
  }

  /** Only the one that would mend most is shown at first, and never a merge of two singletons. */
  elements() {
    const { doc } = this.editor;
    const isOpen = (/** @type {Merge} */ { entities }) =>
      entities.every((entity) => doc.sizeOf(entity)) &&
      !doc.work.table("declined_merges").has(pairKey(entities));
    const merges = this.merges.filter(isOpen).map((merge) => {
      const [fewer, more] = merge.entities.map((e) => doc.sizeOf(e)).sort((a, b) => a - b);
      const worth = more > 1 ? fewer : 0;
      return { worth, isByName: Boolean(merge.name), draw: () => this.#merge(merge) };
    });
    const splits = likelySplits(doc).map((split) => {
      return { worth: split.group.mentions.length, isByName: true, draw: () => this.#split(split) };
    });
    const all = [...merges, ...splits].sort(
      (a, b) =>
        Math.sign(b.worth) - Math.sign(a.worth) ||
        Number(b.isByName) - Number(a.isByName) ||
        b.worth - a.worth,
    );
    const shown = this.#showsAll ? all : all.slice(0, 1).filter(({ worth }) => worth);
    const elements = shown.map(({ draw }) => draw());
    const rest = all.length - shown.length;
    const label = shown.length
      ? _("{count} more", { count: rest })
      : _("Merges of single mentions ({count})", { count: rest });
    const more = this.panel.button(label, "", () => {
      this.#showsAll = true;
    });
    if (rest) elements[0]?.lastElementChild?.append(more);
    return { first: elements, last: rest && !shown.length ? more : null };
  }

  /** @param {Merge} merge */
  #merge({ entities, name }) {
    const { editor, panel } = this;
    return h(
      "div.proposal.merge",
      {},
      h(
        "small",
        {},
        name
          ? _("Both have the name « {name} », or another of its forms", { name })
          : _("These may be one entity"),
      ),
      ...entities.map((entity) => panel.entityRow(entity)),
      h(
        "div.buttons",
        {},
        panel.button(_("Merge"), "", () => editor.entities.merge(entities)),
        panel.button(_("Keep apart"), "", () =>
          editor.perform((operation) => operation.declineMerge(entities)),
        ),
      ),
    );
  }

  /** @param {Split} split */
  #split({ entity, group, home }) {
    const { editor, panel } = this;
    // The suggestions may have changed under the pointer.
    const present = () =>
      group.mentions
        .flatMap(({ id }) => editor.doc.mentions.get(id) ?? [])
        .filter((mention) => mention.entity === entity);
    const keep = () =>
      editor.perform((operation) => {
        for (const mention of present()) operation.settle(mention, entity);
      });
    const example = panel.button("", "", () => present()[0] && editor.show(present()[0]));
    example.className = "row";
    example.append(inContext(editor, group.mentions[0]));
    const label = home
      ? _("Move to « {title} »", { title: editor.styles.titleOf(home) })
      : _("Split off");
    return h(
      "div.proposal.split",
      {},
      h(
        "small",
        {},
        _("« {words} » ({count}) may not belong in this entity", {
          words: group.words,
          count: group.mentions.length,
        }),
      ),
      panel.entityRow(entity),
      example,
      h(
        "div.buttons",
        {},
        panel.button(label, "", () => editor.entities.move(present(), home)),
        panel.button(_("Keep together"), "", keep),
      ),
    );
  }
}
