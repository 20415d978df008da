// Who chose what, from the remarks that `maillon merge` leaves on a mention.

import { say } from "./strings.js";

/** @import {Sheet} from "./sheet.js" */
/** @import {Shown, Span} from "./types.js" */

/** @type {[RegExp, (...parts: string[]) => string][]} */
const REMARKS = [
  [/^marked by (.*)$/s, say.votes.marked],
  [/^not marked by (.*)$/s, say.votes.notMarked],
  [/^left out « (.*) », marked by (.*)$/s, say.votes.leftOut],
  [/^(.*) links it to « (.*) »$/s, say.votes.links],
  [/^(.*) keeps it apart from « (.*) »$/s, say.votes.apart],
  [/^(.*) leaves it alone$/s, say.votes.alone],
  [/^(\S+) to « (.*) »: only (.*)$/s, say.votes.bridge],
  [/^(\S+): (.*)$/s, say.votes.values],
];

/**
 * A remark on a mention that was left out comes with its place, so that it can be marked after all.
 * @param {Sheet} sheet
 * @param {Shown} shown
 * @param {string} votes
 */
export function votesOf(sheet, shown, votes) {
  const remarks = votes.split(/; (?![^«]*»)/).filter(Boolean);
  return remarks.map((remark) => {
    const [pattern, phrase] = REMARKS.find(([known]) => known.test(remark)) ?? [];
    const parts = pattern?.exec(remark)?.slice(1) ?? [];
    const place = phrase === say.votes.leftOut && nearest(sheet.text, parts[0], shown.spans[0][0]);
    return {
      sentence: phrase?.(...parts) ?? remark,
      leftOut: place && !sheet.on([place]) && place,
    };
  });
}

/**
 * Where these whole words stand nearest to an offset.
 * @param {string} text
 * @param {string} words
 * @param {number} offset
 * @returns {Span | undefined}
 */
function nearest(text, words, offset) {
  const isWordEdge = (/** @type {number} */ at) => !/^\p{L}{2}$/u.test(text.slice(at - 1, at + 1));
  const starts = [];
  for (let at = text.indexOf(words); at >= 0; at = text.indexOf(words, at + 1)) {
    if (isWordEdge(at) && isWordEdge(at + words.length)) starts.push(at);
  }
  const [start] = starts.sort((a, b) => Math.abs(a - offset) - Math.abs(b - offset));
  return start === undefined ? undefined : [start, start + words.length];
}
