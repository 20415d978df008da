// A person's remarks on some words. One without any text says "come back to this".

import { hull, inTextOrder, keyOf } from "./spans.js";

/** @import {AnnotatedDocument} from "./annotated_document.js" */
/** @import {Records, Span} from "./types.js" */
/** @typedef {Records["notes"] & {id: string}} Note */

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
