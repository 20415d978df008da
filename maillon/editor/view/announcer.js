// Says to a screen reader where the person is, since the keyboard's focus stays on the whole text.

import { _, ngettext } from "../messages.js";
import { notesOf, notesOn } from "../state/notes.js";
import { fill, h } from "./dom.js";
import { wordingOf } from "./note_actions.js";

/** @import {Mention} from "../state/types.js" */
/** @import {Editor} from "./editor.js" */

export class Announcer {
  element = h("div.spoken", { role: "status" });
  #said = "";

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
  }

  draw() {
    const { quoted, sentences } = this.#place();
    const said = [quoted, ...sentences].join(" ");
    if (said === this.#said) return;
    this.#said = said;
    fill(this.element, h("span", { lang: "fr" }, quoted), ` ${sentences.join(". ")}`);
  }

  #place() {
    const { cursor, doc, selected, passage, notes } = this.editor;
    if (cursor.isOpen) return { quoted: doc.wordsOf({ spans: [cursor.span] }), sentences: [] };
    const { current } = notes;
    if (selected) return { quoted: doc.wordsOf(selected), sentences: this.#about(selected) };
    if (current) return { quoted: doc.wordsOf(current), sentences: [wordingOf(current)] };
    const { lines = [] } = doc.passages[passage] ?? {};
    const turns = lines.map(({ speaker, start, end }) =>
      [speaker, doc.text.slice(start, end)].filter(Boolean).join(" : "),
    );
    const sentences = [
      _("Passage {number} of {total}", { number: passage + 1, total: doc.passages.length }),
      doc.done.has(passage) ? _("It is confirmed") : "",
      ...notesOf(doc)
        .filter((note) => doc.passageOf(note) === passage)
        .map(wordingOf),
    ];
    return { quoted: turns.join(" "), sentences: sentences.filter(Boolean) };
  }

  /** @param {Mention} mention */
  #about(mention) {
    const { doc, styles, card } = this.editor;
    const size = doc.sizeOf(mention.entity);
    const entity = ngettext(
      "Entity « {title} », with {count} mention",
      "Entity « {title} », with {count} mentions",
      size,
      { title: mention.entity ? styles.titleOf(mention.entity) : "" },
    );
    return [
      size ? entity : "",
      mention.referring ? "" : _("expletive"),
      card.statusOf(mention),
      mention.doubtful && !mention.isSettled ? _("doubtful") : "",
      ...notesOn(doc, mention.spans).map(wordingOf),
    ].filter(Boolean);
  }
}
