/** @import {Span} from "./types.js" */

/** @param {string[]} entities */
export const pairKey = (entities) => entities.toSorted().join(" ");

/** @param {Span[]} spans */
export const keyOf = (spans) => spans.map(([start, end]) => `${start}-${end}`).join(",");

/**
 * From the start of the first piece to the end of the last.
 * @param {Span[]} spans
 * @returns {Span}
 */
export const hull = (spans) => [spans[0][0], spans[spans.length - 1][1]];

/**
 * The same for spans in any order, which may overlap.
 * @param {Span[]} spans
 * @returns {Span}
 */
export const around = (spans) => [
  Math.min(...spans.map(([start]) => start)),
  Math.max(...spans.map(([, end]) => end)),
];

/**
 * By start, and then the longest first.
 * @param {{spans: Span[]}} a
 * @param {{spans: Span[]}} b
 */
export const inTextOrder = (a, b) =>
  a.spans[0][0] - b.spans[0][0] || hull(b.spans)[1] - hull(a.spans)[1];

/**
 * Whether they overlap while neither contains the other.
 * @param {Span} first
 * @param {Span} second
 */
export const cross = ([a, b], [c, d]) => (a < c && c < b && b < d) || (c < a && a < d && d < b);

/**
 * Sorted, with those that overlap or that only white space parts made into one.
 * @param {string} text
 * @param {Span[]} pieces
 */
export function joined(text, pieces) {
  /** @type {Span[]} */
  const spans = [];
  for (const [start, end] of [...pieces].sort((a, b) => a[0] - b[0])) {
    const last = spans.at(-1);
    if (last && !text.slice(last[1], start).trim()) last[1] = Math.max(last[1], end);
    else spans.push([start, end]);
  }
  return spans;
}

/**
 * How many items come before the first that `isPast`, which has to hold for all after it.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => boolean} isPast
 */
export function countBefore(items, isPast) {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (isPast(items[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}

/**
 * @param {{start: number}[]} passages
 * @param {number} offset
 */
export const passageAt = (passages, offset) =>
  Math.max(0, countBefore(passages, ({ start }) => start > offset) - 1);

/**
 * The whole words that a selection touches.
 * @param {Span[]} words
 * @param {Span} selection
 * @returns {Span | null}
 */
export function snapped(words, [start, end]) {
  const first = countBefore(words, (word) => word[1] > start);
  const last = countBefore(words, (word) => word[0] >= end) - 1;
  return first <= last ? [words[first][0], words[last][1]] : null;
}

/**
 * The same pieces with the start or the end moved by a word, unless none would be left.
 * @param {Span[]} words
 * @param {Span[]} spans
 * @param {0 | 1} edge
 * @param {number} direction
 * @returns {Span[] | null}
 */
export function stretched(words, spans, edge, direction) {
  const rank = edge ? spans.length - 1 : 0;
  const offset = spans[rank][edge];
  const next =
    direction > 0
      ? countBefore(words, (word) => word[edge] > offset)
      : countBefore(words, (word) => word[edge] >= offset) - 1;
  if (!words[next]) return null;
  /** @type {Span} */
  const piece = [...spans[rank]];
  piece[edge] = words[next][edge];
  if (piece[0] < piece[1]) return spans.with(rank, piece);
  return spans.length > 1 ? spans.toSpliced(rank, 1) : null;
}

/**
 * The same pieces with the start or the end at that offset, less those that it has passed.
 * @param {Span[]} spans
 * @param {0 | 1} edge
 * @param {number} offset
 * @returns {Span[]}
 */
export function withEdge(spans, edge, offset) {
  const kept = spans.filter(([start, end]) => (edge ? start < offset : offset < end));
  const rank = edge ? kept.length - 1 : 0;
  return kept.map((piece, n) =>
    n === rank ? /** @type {Span} */ (piece.with(edge, offset)) : piece,
  );
}
