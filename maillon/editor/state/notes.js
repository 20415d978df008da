// A person's remarks on some words. One without any text says "come back to this".

import { hull, inTextOrder, keyOf } from "./spans.js";

/** @import {AnnotatedDocument} from "./annotated_document.js" */
/** @import {Records, Span} from "./types.js" */
/** @typedef {Records["notes"] & {id: string}} Note */

const LEAST_CONTEXT = 6;

/**
 * @param {AnnotatedDocument} doc
 * @returns {Note[]} In the order of the text.
 */
export const notesOf = (doc) =>
  [...doc.work.table("notes")]
    .map(([id, note]) => ({ ...note, id }))
    .sort((a, b) => inTextOrder(a, b) || a.id.localeCompare(b.id));

/**
 * @param {AnnotatedDocument} doc
 * @param {Span[]} spans
 */
export const notesOn = (doc, spans) =>
  notesOf(doc).filter((note) => keyOf(note.spans) === keyOf([hull(spans)]));

/**
 * @param {AnnotatedDocument} doc
 * @param {{spans: Span[]}} note
 */
export function isOnPassage(doc, note) {
  const { start, end } = doc.passages[doc.passageOf(note)] ?? {};
  return note.spans[0][0] === start && note.spans[0][1] === end;
}

/**
 * Where the words of an earlier text are in a corrected one: the place that has most of what stood
 * around them.
 * @param {Span} span
 * @param {string} before
 * @param {string} after
 * @returns {Span | undefined}
 */
export function foundAgain([start, end], before, after) {
  if (before === after) return [start, end];
  const words = before.slice(start, end);
  /** @type {(from: number, to: number, way: number) => number} */
  const shared = (from, to, way) => {
    let count = 0;
    while (before[from + way * count] && before[from + way * count] === after[to + way * count])
      count++;
    return count;
  };
  let [best, most] = [-1, -1];
  for (let at = words ? after.indexOf(words) : -1; at >= 0; at = after.indexOf(words, at + 1)) {
    const around = shared(start - 1, at - 1, -1) + shared(end, at + words.length, 1);
    if (around > most) [best, most] = [at, around];
  }
  // The same words elsewhere, between other neighbours, are not these.
  const isAmongNeighbours = most >= Math.min(LEAST_CONTEXT, before.length - words.length);
  return isAmongNeighbours ? [best, best + words.length] : undefined;
}
