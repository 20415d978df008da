// The editor's steps, as the adapter takes them.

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
 * @param {Step} step
 * @param {string} name
 */
export const changesIn = (step, name) => step.filter(([table]) => table === name);
