// What one step of the editor asks of INCEpTION, in an order that it accepts.

import { hull, keyOf } from "../state/spans.js";
import { same } from "../state/work.js";
import { annotationsOf, JOINING } from "./tables.js";

/** @import {OwnMention, Span, Step} from "../state/types.js" */
/** @import {Work} from "../state/work.js" */
/** @import {Wanted} from "./tables.js" */
/** @import {Writer} from "./writer.js" */

/** Mentions that lie closer than this many characters share their looks at INCEpTION. */
const NEAR = 600;

/**
 * A step takes many requests, so a reload can leave it half done. This is what remains of it.
 * @param {Step} step
 * @param {Work} saved
 * @returns {Step}
 */
export function remainderOf(step, saved) {
  return step.flatMap(([table, key, old, now]) => {
    const present = saved.tables[table].get(key) ?? null;
    if (same(present, now)) return [];
    // It was drawn, and is still waiting for its label.
    const isBegun = table === "mentions" && !old && same(present, { ...now, entity: null });
    return /** @type {Step} */ ([[table, key, isBegun ? present : old, now]]);
  });
}

/**
 * Returns whether INCEpTION has put a mention on wider words than were asked for.
 * @param {Writer} writer
 * @param {Step} step
 * @param {Work} work As it is after the step.
 * @param {Set<string>} relabelled The entities all of whose mentions need their label again.
 * @param {(key: string) => string} labelOf
 */
export async function send(writer, step, work, relabelled, labelOf) {
  const mentions = work.table("mentions");
  /** @type {Map<string, OwnMention | null>} */
  const before = new Map(changesIn(step, "mentions").map(([, id, old]) => [id, old]));
  for (const [id, mention] of mentions) {
    if (relabelled.has(mention.entity ?? "") && !before.has(id)) before.set(id, mention);
  }
  const spanOf = (/** @type {OwnMention | null | undefined} */ mention) =>
    mention?.spans[0] ?? [0, 0];
  for (const [, , link] of changesIn(step, "links").filter(([, , old]) => old)) {
    const [source, target] = [link.source, link.target].map((id) =>
      spanOf(before.get(id) ?? mentions.get(id)),
    );
    await writer.turnTo(around([source, target]));
    await writer.unlink(
      source,
      (type, end) => !JOINING.test(type) && keyOf([end ?? target]) === keyOf([target]),
    );
  }
  const changes = [...before].map(([id, old]) => {
    const now = mentions.get(id) ?? null;
    const wanted = annotationsOf(now, now?.entity ? labelOf(now.entity) : "");
    return { old, now, wanted, range: around([...(old?.spans ?? []), ...(now?.spans ?? [])]) };
  });
  changes.sort((a, b) => a.range[0] - b.range[0]);
  let isWidened = false;
  /** @type {Span} */
  let inSight = [0, 0];
  for (const { old, now, wanted, range } of changes) {
    if (range[1] > inSight[1]) {
      const near = changes.filter(
        (other) => other.range[0] >= range[0] && other.range[1] <= range[1] + NEAR,
      );
      inSight = around(near.map((other) => other.range));
      await writer.turnTo(inSight);
      const inPlace = near.filter((other) => !other.old || other.old.spans === other.now?.spans);
      await writer.acceptOffered(inPlace.flatMap((other) => other.wanted));
    }
    const spans = await change(writer, annotationsOf(old, ""), wanted);
    if (!now || keyOf(spans) === keyOf(now.spans)) continue;
    // In place, since the undoings and the steps that wait share this list, and must agree.
    now.spans.splice(0, spans.length, ...spans);
    isWidened = true;
  }
  for (const [, , , link] of changesIn(step, "links").filter(([, , , now]) => now)) {
    const [source, target] = [link.source, link.target].map((id) => spanOf(mentions.get(id)));
    await writer.turnTo(around([source, target]));
    await writer.link(source, target, link.type);
  }
  for (const [, , , rejected] of changesIn(step, "rejected")) {
    if (rejected?.spans.length !== 1) continue;
    await writer.turnTo(rejected.spans[0]);
    await writer.reject(rejected.spans[0]);
  }
  return isWidened;
}

/**
 * What is new is made before what is old is deleted, so that a failure loses nothing.
 * @param {Writer} writer
 * @param {Wanted[]} old
 * @param {Wanted[]} wanted
 */
async function change(writer, old, wanted) {
  const isAlike = (/** @type {Wanted} */ a, /** @type {Wanted} */ b) =>
    a.layer === b.layer && a.number === b.number;
  const stays = old.length > 0 && wanted.length > 0 && isAlike(old[0], wanted[0]);
  if (stays && old.length === 1 && keyOf([old[0].span]) !== keyOf([wanted[0].span]))
    wanted[0].span = await writer.move(old[0], wanted[0].span);
  const spans = [];
  for (const annotation of wanted) spans.push(await writer.put(annotation, !stays));
  for (const annotation of stays ? [] : old) await writer.remove(annotation);
  return spans;
}

/**
 * @param {Step} step
 * @param {string} name
 */
export const changesIn = (step, name) => step.filter(([table]) => table === name);

/**
 * @param {Span[]} spans
 * @returns {Span}
 */
export const around = (spans) => [
  hull(spans.toSorted((a, b) => a[0] - b[0]))[0],
  Math.max(...spans.map(([, end]) => end)),
];
