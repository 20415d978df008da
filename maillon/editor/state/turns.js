// Turns as a person retypes them, and what the server is told of that.

import { countBefore } from "./spans.js";

/** @import {Span} from "./types.js" */

/**
 * @typedef {[start: number, end: number, speaker: string | null]} Turn
 * @typedef {{speaker: string | null, words: string}} Said
 * @typedef {{first: number, stop: number, turns: Said[], hits?: Span[][]}} Rewriting
 *   The turns from `first` to just before `stop` become these.
 * @typedef {Said & {origin: {first: number, stop: number}}} Row
 *   Rows that come from cutting and joining the same turns share their origin.
 */

export class Transcript {
  /**
   * @param {string} text
   * @param {Turn[]} turns
   */
  constructor(text, turns) {
    this.text = text;
    this.turns = turns;
  }

  get speakers() {
    return [...new Set(this.turns.flatMap(([, , speaker]) => speaker ?? []))];
  }

  /**
   * The last turn that begins there or before.
   * @param {number} offset
   */
  rankAt(offset) {
    return Math.max(0, countBefore(this.turns, ([start]) => start > offset) - 1);
  }

  /**
   * @param {number} rank
   * @returns {Said}
   */
  said(rank) {
    const [start, end, speaker] = this.turns[rank];
    return { speaker, words: this.text.slice(start, end) };
  }

  /**
   * Of whole words, with these very letters, so that "Marie" is not found in "se marie".
   * @param {string} words
   * @returns {Span[]}
   */
  hits(words, heedsCase = true) {
    const escaped = words.trim().replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
    if (!escaped) return [];
    const loose = escaped.replace(/\s+/g, "\\s+").replace(/['’]/g, "['’]");
    const edge = "(?:(?<![\\p{L}\\p{N}\\p{M}])|(?![\\p{L}\\p{N}\\p{M}]))";
    const pattern = new RegExp(edge + loose + edge, heedsCase ? "gu" : "giu");
    return [...this.text.matchAll(pattern)].flatMap(({ 0: found, index }) => {
      const [start, end] = this.turns[this.rankAt(index)];
      const isSaid = start <= index && index + found.length <= end;
      return isSaid ? [/** @type {Span} */ ([index, index + found.length])] : [];
    });
  }

  /**
   * @param {Span[]} spans In order, each inside a turn.
   * @param {string} words
   * @param {number[]} given The ranks of the turns whose speaker becomes `words` too.
   * @returns {Rewriting[]}
   */
  replacing(spans, words, given = []) {
    /** @type {Map<number, Said>} */
    const changed = new Map(given.map((rank) => [rank, { ...this.said(rank), speaker: words }]));
    for (const [start, end] of spans.toReversed()) {
      const rank = this.rankAt(start);
      const said = changed.get(rank) ?? this.said(rank);
      const [origin] = this.turns[rank];
      const before = said.words.slice(0, start - origin);
      const after = said.words.slice(end - origin);
      const kept = words || !/\s$/.test(before) ? after : after.trimStart();
      changed.set(rank, { ...said, words: before + words + kept });
    }
    return [...changed].map(([first, said]) => {
      const [origin, end] = this.turns[first];
      const own = spans.filter(([start]) => origin <= start && start < end);
      const hits = this.#places(first, own, words);
      return { first, stop: first + 1, turns: [said], hits };
    });
  }

  /**
   * In their turn and in code points, where these spans are and where the words will be.
   * @param {number} rank
   * @param {Span[]} spans
   * @param {string} words
   * @returns {Span[][]}
   */
  #places(rank, spans, words) {
    const { length } = [...words];
    let shift = 0;
    return spans.map((span) => {
      const [start, end] = span.map((at) => [...this.text.slice(this.turns[rank][0], at)].length);
      const place = start + shift;
      shift += length - (end - start);
      return [
        [start, end],
        [place, place + length],
      ];
    });
  }
}

/** Some turns that follow each other, while they are being retyped. */
export class Retyping {
  /**
   * @param {Transcript} transcript
   * @param {number} first
   * @param {number} stop
   */
  constructor(transcript, first, stop) {
    this.transcript = transcript;
    this.rows = Array.from({ length: stop - first }, (_, n) => this.#rowOf(first + n));
  }

  /**
   * @param {number} row
   * @param {number} at In its words.
   */
  cut(row, at) {
    const { words } = this.rows[row];
    this.rows.splice(row + 1, 0, { ...this.rows[row], words: words.slice(at).trimStart() });
    this.rows[row].words = words.slice(0, at).trimEnd();
  }

  /**
   * With the turn before or after, even one that has no row yet. Returns the place of the seam.
   * @param {number} row
   * @param {-1 | 1} direction
   */
  join(row, direction) {
    const { rows } = this;
    let upper = direction < 0 ? row - 1 : row;
    if (!rows[row + direction]) {
      const { first, stop } = rows[row].origin;
      const rank = direction < 0 ? first - 1 : stop;
      if (!this.transcript.turns[rank]) return null;
      upper = Math.max(0, upper);
      rows.splice(direction < 0 ? 0 : rows.length, 0, this.#rowOf(rank));
    }
    const [kept, [gone]] = [rows[upper], rows.splice(upper + 1, 1)];
    const at = kept.words.trimEnd().length;
    kept.words = `${kept.words.trimEnd()} ${gone.words.trimStart()}`.trim();
    kept.origin.stop = gone.origin.stop;
    for (const other of rows) if (other.origin === gone.origin) other.origin = kept.origin;
    return { row: upper, at };
  }

  /** @returns {Rewriting[]} */
  get rewritings() {
    return [...new Set(this.rows.map((row) => row.origin))].flatMap((origin) => {
      const own = this.rows.filter((row) => row.origin === origin);
      const turns = own.map(({ speaker, words }) => ({ speaker: speaker || null, words }));
      const was = JSON.stringify([this.transcript.said(origin.first)]);
      const isSame = origin.stop === origin.first + 1 && JSON.stringify(turns) === was;
      return isSame ? [] : [{ ...origin, turns }];
    });
  }

  /**
   * @param {number} rank
   * @returns {Row}
   */
  #rowOf(rank) {
    return { ...this.transcript.said(rank), origin: { first: rank, stop: rank + 1 } };
  }
}
