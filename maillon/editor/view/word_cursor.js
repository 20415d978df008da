// Choosing words by keyboard, to draw a mention or to add a piece to one.

import { countBefore } from "../state/spans.js";

/** @import {Editor} from "./editor.js" */
/** @import {Span} from "../state/types.js" */

export class WordCursor {
  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
  }

  get words() {
    return this.editor.speech.words;
  }

  get #choice() {
    const { pending } = this.editor.state.selection;
    return pending?.kind === "words" ? pending : null;
  }

  get isOpen() {
    return Boolean(this.#choice);
  }

  get isForPiece() {
    return Boolean(this.#choice?.isForPiece);
  }

  /** @param {boolean} isForPiece */
  open(isForPiece) {
    const { selected, doc, passage } = this.editor;
    const start = selected?.spans[0][0] ?? doc.passages[passage]?.start ?? 0;
    const head = countBefore(this.words, (word) => word[1] > start);
    if (this.words.length) this.#moveTo(head, null, isForPiece);
  }

  /** @param {Span} span */
  openOn([start, end]) {
    const first = countBefore(this.words, (word) => word[1] > start);
    const last = countBefore(this.words, (word) => word[0] >= end) - 1;
    if (first <= last) this.#moveTo(last, first, this.isForPiece);
  }

  close() {
    if (this.isOpen) this.editor.state.apply({ type: "pending", pending: null });
  }

  /**
   * @param {number} words
   * @param {boolean} takesMore
   */
  move(words, takesMore) {
    const choice = this.#choice;
    if (choice)
      this.#moveTo(choice.head + words, takesMore ? choice.anchor : null, choice.isForPiece);
  }

  /**
   * @param {number} word
   * @param {number | null} anchor Null takes that word alone.
   * @param {boolean} isForPiece
   */
  #moveTo(word, anchor, isForPiece) {
    const { state, view, doc } = this.editor;
    const head = Math.max(0, Math.min(this.words.length - 1, word));
    state.apply({
      type: "pending",
      pending: { kind: "words", anchor: anchor ?? head, head, isForPiece },
    });
    view.reveal(doc.passageAt(this.words[head][0]));
  }

  finish() {
    const { isForPiece, span } = this;
    this.close();
    return isForPiece ? this.editor.actions.togglePiece(span) : this.editor.actions.draw(span);
  }

  /** @returns {Span} */
  get span() {
    const { anchor = 0, head = 0 } = this.#choice ?? {};
    return [this.words[Math.min(anchor, head)][0], this.words[Math.max(anchor, head)][1]];
  }

  marks() {
    const style = { id: "", classes: "cursor", colour: null, tag: "", title: "" };
    return this.isOpen ? [{ ...style, spans: this.editor.speech.piecesOf([this.span]) }] : [];
  }
}
