// Brings up to date what release 0.2.0 left in a browser. Its records said `true`, and their keys
// held the offsets. This is the only place that reads a key.

import { keyOf } from "./spans.js";
import { BLANK_VOTE } from "./votes.js";

/** @import {Change, Layout, Span, Step} from "./types.js" */
/** @import {Memory} from "./session.js" */

const DECLINED_LINK = "link:";

/**
 * @param {string} key Such as "12-18,25-30".
 * @returns {Span[]}
 */
export const spansIn = (key) =>
  [...key.matchAll(/(\d+)-(\d+)/g)].map(([, start, end]) => [Number(start), Number(end)]);

/**
 * One table held the declined links and merges. In INCEpTION, an entity's key has a space too.
 * @param {string} key
 */
export function declinedIn(key) {
  if (key.startsWith(DECLINED_LINK)) return { spans: spansIn(key) };
  return { entities: key.split(key.includes(" #") ? /(?<= #\d+) / : " ") };
}

/**
 * @param {Memory} memory
 * @param {Layout["passages"]} passages
 * @returns {Memory}
 */
export function currentMemory(memory, passages) {
  const current = (/** @type {Step} */ step) => step.map((one) => currentChange(one, passages));
  return {
    sending: memory.sending.map(current),
    waiting: memory.waiting.map(current),
    past: memory.past.map((gesture) => ({ ...gesture, step: current(gesture.step) })),
    future: memory.future.map((gesture) => ({ ...gesture, step: current(gesture.step) })),
    refusal: memory.refusal ? { ...memory.refusal, words: memory.refusal.words ?? [] } : null,
  };
}

/**
 * A mention's votes were sentences. They become a remark, as in `formats/migrations.py`.
 * @param {string} mention
 * @param {any} record
 */
function withVotes(mention, record) {
  if (typeof record?.votes !== "string") return record;
  const remark = { mention, kind: "remark", ...BLANK_VOTE, text: record.votes };
  return { ...record, votes: record.votes ? [remark] : [] };
}

/**
 * @param {Change} change
 * @param {Layout["passages"]} passages
 * @returns {Change}
 */
function currentChange(change, passages) {
  const [table, key, before, after] = change;
  if (table === "mentions") return [table, key, withVotes(key, before), withVotes(key, after)];
  if (before !== true && after !== true) return change;
  const states = (/** @type {object} */ record) =>
    /** @type {[unknown, unknown]} */ ([before && record, after && record]);
  if (table === "rejected") return [table, key, ...states({ spans: spansIn(key) })];
  if (table === "confirmed") {
    const { start = 0, end = 0 } = passages[Number(key)] ?? {};
    return [table, key, ...states({ spans: [[start, end]] })];
  }
  const declined = declinedIn(key);
  if (declined.spans) return ["declined_links", keyOf(declined.spans), ...states(declined)];
  return ["declined_merges", key, ...states(declined)];
}
