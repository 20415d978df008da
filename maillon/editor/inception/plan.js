// What separates INCEpTION's annotations from the work, as requests in an order that it accepts.
// A plan is plain data, and carrying it out twice does no harm, so the next opening can finish it.

import { around, keyOf } from "../state/spans.js";
import { same } from "../state/work.js";
import { CHANGED_ELSEWHERE } from "./refusals.js";
import { annotationsOf, JOINING } from "./tables.js";

/** @import {Span} from "../state/types.js" */
/** @import {Work} from "../state/work.js" */
/** @import {Wanted} from "./tables.js" */
/** @import {Writer} from "./writer.js" */

/**
 * @typedef {{id: string, spans: Span[], label: string, referring: boolean, doubtful: boolean}} Marked
 *   A mention, with the label that stands for its entity.
 * @typedef {{id: string, type: string, source: Span, target: Span}} Drawn A link.
 * @typedef {{mentions: Map<string, Marked>, links: Map<string, Drawn>}} Annotations By their places.
 * @typedef {{old: Marked | null, now: Marked | null, vote?: string}} Change
 *   In a curation, a new mention is made from a vote.
 * @typedef {{unlinks: Drawn[], changes: Change[], links: Drawn[]}} Plan
 * @typedef {{id: string, span: Span, cause: string}} Failure
 */

/** Mentions that lie closer than this many characters share their looks at INCEpTION. */
const NEAR = 600;
/** After so many refusals, INCEpTION is taken to refuse the rest too. */
const MOST_REFUSALS = 3;

/**
 * @param {Work} work
 * @param {(id: string, entity: string) => string} labelOf
 * @returns {Annotations}
 */
export function annotationsFor(work, labelOf) {
  const own = work.table("mentions");
  const mentions = [...own].map(([id, { spans, entity, referring, doubtful }]) => {
    const label = entity ? labelOf(id, entity) : "";
    return { id, spans, label, referring, doubtful };
  });
  const links = [...work.table("links")].flatMap(([id, { type, ...ends }]) => {
    const [source, target] = [ends.source, ends.target].map((end) => own.get(end)?.spans[0]);
    return source && target ? [{ id, type, source, target }] : [];
  });
  return {
    mentions: new Map(mentions.map((mention) => [keyOf(mention.spans), mention])),
    links: new Map(links.map((link) => [keyOf([link.source, link.target]), link])),
  };
}

/**
 * @param {Annotations} written
 * @param {Annotations} wanted
 * @returns {Plan}
 */
export function planOf(written, wanted) {
  const left = [...written.mentions].filter(([place]) => !wanted.mentions.has(place));
  const leaving = new Map(left.map(([, mention]) => [mention.id, mention]));
  /** @type {Change[]} */
  const changes = [];
  for (const [place, now] of wanted.mentions) {
    const old = written.mentions.get(place) ?? leaving.get(now.id) ?? null;
    if (old && old === leaving.get(now.id)) leaving.delete(now.id);
    if (!old || !same({ ...old, id: now.id }, now)) changes.push({ old, now });
  }
  changes.push(...[...leaving.values()].map((old) => ({ old, now: null })));
  const lacking = (/** @type {Annotations} */ one, /** @type {Annotations} */ other) =>
    [...one.links].flatMap(([ends, link]) =>
      other.links.get(ends)?.type === link.type ? [] : [link],
    );
  return { unlinks: lacking(written, wanted), changes, links: lacking(wanted, written) };
}

/** @param {Plan} plan */
export const sizeOf = ({ unlinks, changes, links }) =>
  unlinks.length + changes.length + links.length;

/**
 * That an annotation has gone says nothing of what INCEpTION will do with the others.
 * @param {Failure[]} failures
 */
export const refusalsAmong = (failures) =>
  failures.filter(({ cause }) => cause !== CHANGED_ELSEWHERE);

/**
 * What INCEpTION refuses is passed over. Where it widens a mention to whole words, the mention's
 * spans are changed in place, since the undoings and the steps that wait share that list.
 * @param {Writer} writer
 * @param {Plan} plan
 */
export async function carryOut(writer, { unlinks, changes, links }) {
  /** @type {Failure[]} */
  const failures = [];
  let isWidened = false;

  /** @type {(id: string, span: Span, requests: () => Promise<unknown>) => Promise<void>} */
  async function attempt(id, span, requests) {
    try {
      const refusals = refusalsAmong(failures);
      if (refusals.length >= MOST_REFUSALS) throw new RangeError(refusals[0].cause);
      await requests();
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      failures.push({ id, span, cause: error.message });
    }
  }

  for (const { id, source, target } of unlinks) {
    await writer.turnTo(around([source, target]));
    const isIt = (/** @type {string} */ type, end = target) =>
      !JOINING.test(type) && keyOf([end]) === keyOf([target]);
    await attempt(id, source, () => writer.unlink(source, isIt));
  }
  for (const near of neighbourhoods(changes)) {
    await writer.turnTo(around(near.map(rangeOf)));
    const inPlace = near.filter(({ old, now }) => !old || same(old.spans, now?.spans));
    await writer.acceptOffered(
      inPlace.flatMap(({ now, vote }) => annotationsOf(now).map((one) => ({ ...one, vote }))),
    );
    for (const { old, now } of near) {
      const { id, spans: asked } = /** @type {Marked} */ (now ?? old);
      await attempt(id, asked[0], async () => {
        const spans = await change(writer, annotationsOf(old), annotationsOf(now));
        if (!now || same(spans, asked)) return;
        asked.splice(0, spans.length, ...spans);
        isWidened = true;
      });
    }
  }
  for (const { id, type, source, target } of links) {
    await writer.turnTo(around([source, target]));
    await attempt(id, source, () => writer.link(source, target, type));
  }
  return { failures, isWidened };
}

/** @param {Change} change */
const rangeOf = ({ old, now }) => around([...(old?.spans ?? []), ...(now?.spans ?? [])]);

/** @param {Change[]} changes */
function neighbourhoods(changes) {
  /** @type {Change[][]} */
  const groups = [];
  for (const one of changes.toSorted((a, b) => rangeOf(a)[0] - rangeOf(b)[0])) {
    const group = groups.at(-1);
    if (group && rangeOf(one)[1] <= rangeOf(group[0])[1] + NEAR) group.push(one);
    else groups.push([one]);
  }
  return groups;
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
