// What can be in a mention: all of the text but the speakers' names, and whatever else is not shown.

import { countBefore, joined } from "./spans.js";

/** @import {Layout, Span} from "./types.js" */

export class Speech {
  /**
   * @param {Layout} layout
   * @param {Span[]} words
   */
  constructor({ text, passages }, words) {
    const lines = passages.flatMap((passage) => passage.lines);
    // INCEpTION's text shows a name as a line of its own, before its turn.
    const isName = (/** @type {number} */ rank) =>
      !lines[rank].speaker &&
      Boolean(lines[rank + 1]?.speaker) &&
      /:\s*$/.test(text.slice(lines[rank].start, lines[rank + 1].start));
    this.text = text;
    this.stretches = joined(
      text,
      lines.flatMap(({ start, end }, rank) => (isName(rank) ? [] : [[start, end]])),
    );
    this.words = words.filter((word) => this.piecesOf([word]).length);
  }

  /**
   * Words that run over two turns come in two pieces, without the name between them.
   * @param {Span[]} spans
   * @returns {Span[]}
   */
  piecesOf(spans) {
    return spans.flatMap(([start, end]) => {
      const first = countBefore(this.stretches, (stretch) => stretch[1] > start);
      const stop = countBefore(this.stretches, (stretch) => stretch[0] >= end);
      return this.stretches
        .slice(first, stop)
        .map(([from, to]) => /** @type {Span} */ ([Math.max(start, from), Math.min(end, to)]));
    });
  }
}
