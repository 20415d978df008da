// The editor's steps, as the adapter takes them.

import { keyOf } from "../state/spans.js";
import { composed, same } from "../state/work.js";

/** @import {Step} from "../state/types.js" */
/** @import {Work} from "../state/work.js" */

/**
 * All that these steps come to, less what was saved of them before a reload.
 * @param {Step[]} steps
 * @param {Work} saved
 * @returns {Step}
 */
function remainderOf(steps, saved) {
  return composed([], steps.flat()).flatMap(([table, key, old, now]) => {
    const present = saved.tables[table].get(key) ?? null;
    if (same(present, now)) return [];
    // It was drawn, and is still waiting for its label.
    const isBegun = table === "mentions" && !old && same(present, { ...now, entity: null });
    return /** @type {Step} */ ([[table, key, isBegun ? present : old, now]]);
  });
}

/**
 * Leaves out the steps that no longer fit what is saved, and with them those that build on them.
 * @param {Step[]} steps
 * @param {Work} saved
 * @returns {{step: Step, misfits: number[]}} What the others come to, and the ranks of those.
 */
export function sifted(steps, saved) {
  const whole = remainderOf(steps, saved);
  if (canBeMade(whole, saved)) return { step: whole, misfits: [] };
  // A record that is as the last step wants it may have been saved before a reload.
  const open = new Set(whole.map(([table, key]) => `${table} ${key}`));
  const work = saved.copy();
  /** @type {Step} */
  const kept = [];
  const misfits = steps.flatMap((step, rank) => {
    const rest = remainderOf([step.filter(([table, key]) => open.has(`${table} ${key}`))], work);
    if (!canBeMade(rest, work)) return [rank];
    work.apply(rest);
    kept.push(...rest);
    return [];
  });
  return { step: remainderOf([kept], saved), misfits };
}

/**
 * @param {Step} step
 * @param {Work} work
 */
function canBeMade(step, work) {
  const changed = new Map(changesIn(step, "mentions").map(([, id, , now]) => [id, now]));
  const isThere = (/** @type {string} */ id) =>
    changed.has(id) ? changed.get(id) : work.table("mentions").has(id);
  const links = changesIn(step, "links").flatMap(([, , , now]) => now ?? []);
  return work.fits(step) && links.every(({ source, target }) => isThere(source) && isThere(target));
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
