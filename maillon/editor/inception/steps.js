// The editor's steps, as the adapter takes them.

import { keyOf } from "../state/spans.js";
import { same } from "../state/work.js";

/** @import {Change, Step} from "../state/types.js" */
/** @import {Work} from "../state/work.js" */

/**
 * All that these steps come to, less what was saved of them before a reload.
 * @param {Step[]} steps
 * @param {Work} saved
 * @returns {Step}
 */
export function remainderOf(steps, saved) {
  /** @type {Map<string, Change>} */
  const net = new Map();
  for (const [table, key, old, now] of steps.flat()) {
    const [, , first = old] = net.get(`${table} ${key}`) ?? [];
    net.set(`${table} ${key}`, [table, key, first, now]);
  }
  return [...net.values()].flatMap(([table, key, old, now]) => {
    const present = saved.tables[table].get(key) ?? null;
    if (same(present, now)) return [];
    // It was drawn, and is still waiting for its label.
    const isBegun = table === "mentions" && !old && same(present, { ...now, entity: null });
    return /** @type {Step} */ ([[table, key, isBegun ? present : old, now]]);
  });
}

/**
 * A mention keeps its id when it is resized, but is read under that of its place after a reload.
 * Gives back the ids that these steps know, and says whether there were any.
 * @param {Step[]} steps
 * @param {Work} saved
 */
export function restoreIds(steps, saved) {
  const mentions = saved.table("mentions");
  const changes = changesIn(steps.flat(), "mentions");
  const known = new Set(changes.map(([, id]) => id));
  let hasRestored = false;
  const drawn = new Set(changes.flatMap(([, id, old]) => (old ? [] : id)));
  for (const [, id, old, now] of changes.filter(([, id]) => !drawn.has(id))) {
    for (const { spans } of [old, now ?? old]) {
      const place = `m${keyOf(spans)}`;
      const found = mentions.get(place);
      if (!found || !same(found.spans, spans) || mentions.has(id) || known.has(place)) continue;
      mentions.delete(place);
      mentions.set(id, found);
      hasRestored = true;
    }
  }
  return hasRestored;
}

/**
 * @param {Step} step
 * @param {string} name
 */
export const changesIn = (step, name) => step.filter(([table]) => table === name);
