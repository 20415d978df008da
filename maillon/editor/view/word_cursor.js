// Choosing words by keyboard, to draw a mention or to add a piece to one.

import { countBefore } from "../state/spans.js";

/** @import {Editor} from "./editor.js" */
/** @import {Span} from "../state/types.js" */

export class WordCursor {
  isOpen = false;
  isForPiece = false;
  #anchor = 0;
  #head = 0;

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.words = editor.opening.words;
  }

  /** @param {boolean} isForPiece */
  open(isForPiece) {
    const { selected, doc, passage } = this.editor;
    const start = selected?.spans[0][0] ?? doc.passages[passage]?.start ?? 0;
    this.isOpen = this.words.length > 0;
    this.isForPiece = isForPiece;
    this.#head = countBefore(this.words, (word) => word[1] > start);
    this.move(0, false);
  }

  close() {
    this.isOpen = false;
    this.isForPiece = false;
  }

  /**
   * @param {number} words
   * @param {boolean} takesMore
   */
  move(words, takesMore) {
    if (!this.isOpen) return;
    this.#head = Math.max(0, Math.min(this.words.length - 1, this.#head + words));
    if (!takesMore) this.#anchor = this.#head;
    this.editor.view.reveal(this.editor.doc.passageAt(this.words[this.#head][0]));
  }

  finish() {
    const { isForPiece, span } = this;
    this.close();
    return isForPiece ? this.editor.actions.togglePiece(span) : this.editor.actions.draw(span);
  }

  /** @returns {Span} */
  get span() {
    const first = this.words[Math.min(this.#anchor, this.#head)];
    return [first[0], this.words[Math.max(this.#anchor, this.#head)][1]];
  }

  marks() {
    const look = { id: "", classes: "cursor", colour: null, tag: "", title: "" };
    return this.isOpen ? [{ ...look, spans: [this.span] }] : [];
  }
}
