// From INCEpTION's annotations to the editor's tables, and from a mention to its annotations.

import { inTextOrder, joined, keyOf } from "../state/spans.js";
import { EXPLETIVE, MENTION, PIECE, UNOFFERED } from "./client.js";
import { wordOf } from "./labeller.js";

/** @import {Span, Tables} from "../state/types.js" */
/** @import {Work} from "../state/work.js" */
/** @import {Annotation, Snapshot} from "./client.js" */
/** @import {Labels} from "./labels.js" */
/** @import {Marked} from "./plan.js" */

/** @typedef {Pick<Annotation, "layer" | "span" | "label" | "doubtful" | "number">} Wanted */

export const JOINING =
  /^(same|m[eê]me)([ _-].*)?$|^(identi|cor[eé]f)\w*$|^ident$|^(=|DIRECTE|INDIRECTE|ANAPHORE)$/i;

/**
 * Mentions and links keep the ids that they have in `known`.
 * @param {Snapshot} snapshot
 * @param {Work} known
 * @param {Labels} labels
 */
export function tablesOf(snapshot, known, labels) {
  const ids = new Map([...known.table("mentions")].map(([id, { spans }]) => [keyOf(spans), id]));
  /** @type {Tables["mentions"]} */
  const mentions = {};
  const names = Object.fromEntries(known.table("names"));
  /** @type {Map<string, string>} */
  const idByVid = new Map();
  /** @type {Map<string, string>} */
  const labelById = new Map();
  for (const annotations of byMention(snapshot.annotations)) {
    const spans = joined(
      labels.text,
      annotations.map(({ span }) => span),
    );
    let id = ids.get(keyOf(spans)) ?? `m${keyOf(spans)}`;
    while (!ids.has(keyOf(spans)) && known.table("mentions").has(id)) id += "+";
    const found = new Set(annotations.map(({ label }) => label).filter(Boolean));
    const [label] = found.size === 1 ? found : [];
    const entity = label ? labels.keyOf(label) : null;
    if (entity && label && !wordOf(label) && !known.table("names").has(entity))
      names[entity] = label;
    const referring = found.size > 0 || annotations.every(({ layer }) => layer !== EXPLETIVE);
    const doubtful = annotations.some((annotation) => annotation.doubtful);
    mentions[id] = {
      spans,
      entity,
      referring,
      doubtful,
      type: null,
      features: {},
      predicted: {},
      votes: [],
    };
    labelById.set(id, label ?? "");
    for (const { vid } of annotations) idByVid.set(vid, id);
  }
  const arcs = snapshot.arcs
    .map(({ type, source, target }) => ({
      type: type || "ASSOC",
      source: idByVid.get(source) ?? "",
      target: idByVid.get(target) ?? "",
    }))
    .filter(({ source, target }) => source && target);
  const linkIds = new Map([...known.table("links")].map(([id, link]) => [endsOf(link), id]));
  const bridging = arcs.filter(({ type }) => !JOINING.test(type));
  const links = Object.fromEntries(
    bridging.map((arc) => [linkIds.get(endsOf(arc)) ?? endsOf(arc), arc]),
  );
  const joins = arcs.filter(({ type }) => JOINING.test(type));
  return { mentions, links, names, labelById, joinedByArcs: join(mentions, joins) };
}

/**
 * As it will be once these mentions have been saved.
 * @param {Snapshot} snapshot
 * @param {{spans: Span[], label: string}[]} owed
 * @returns {Snapshot}
 */
export function withOwed(snapshot, owed) {
  const labels = new Map(owed.map(({ spans, label }) => [keyOf(spans), label]));
  const mentions = snapshot.annotations.filter(({ layer }) => layer === MENTION);
  const places = new Set(mentions.map(({ span }) => keyOf([span])));
  const labelled = snapshot.annotations.map((one) =>
    one.layer === MENTION && !one.label
      ? { ...one, label: labels.get(keyOf([one.span])) ?? "" }
      : one,
  );
  const added = owed
    .filter(({ spans }) => !places.has(keyOf(spans)))
    .map(({ spans: [span], label }) => ({ ...UNOFFERED, span, label }));
  return { ...snapshot, annotations: [...labelled, ...added] };
}

/**
 * @param {Snapshot} snapshot
 * @param {string} text
 */
export function mentionPlaces({ annotations }, text) {
  const pieces = [...byMention(annotations)].map((parts) => parts.map(({ span }) => span));
  return new Set(pieces.map((spans) => keyOf(joined(text, spans))));
}

/** @param {Snapshot} snapshot */
export const mentionStarts = ({ annotations }) =>
  [...byMention(annotations)].map((pieces) => Math.min(...pieces.map(({ span }) => span[0])));

/**
 * @param {Omit<Marked, "id"> | null} mention
 * @returns {Wanted[]}
 */
export function annotationsOf(mention) {
  if (!mention) return [];
  const { spans, label, referring } = mention;
  const layer = spans.length > 1 ? PIECE : referring ? MENTION : EXPLETIVE;
  const number = layer === PIECE ? keyOf(spans) : "";
  const doubtful = mention.doubtful && layer === MENTION;
  return spans.map((span) => ({ layer, span, label, doubtful, number }));
}

/** @param {{source: string, target: string}} link */
const endsOf = ({ source, target }) => `${source}>${target}`;

/**
 * Annotations that are stacked on one span are one mention, as are pieces with one number.
 * @param {Annotation[]} annotations
 */
function byMention(annotations) {
  const isPiece = (/** @type {Annotation} */ { layer, number }) => layer === PIECE && number;
  const parts = annotations
    .filter(({ span }) => span[0] < span[1])
    .filter((part) => isPiece(part) || [MENTION, EXPLETIVE].includes(part.layer));
  const groups = groupedBy(parts, (part) =>
    isPiece(part) ? `piece ${part.number}` : keyOf([part.span]),
  );
  return groups.values();
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T) => string} groupOf
 */
export function groupedBy(items, groupOf) {
  /** @type {Map<string, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const group = groupOf(item);
    groups.set(group, [...(groups.get(group) ?? []), item]);
  }
  return groups;
}

/**
 * An arc from INCEpTION's own editor makes one entity of two labels. It goes by the earlier one.
 * @param {Tables["mentions"]} mentions
 * @param {{source: string, target: string}[]} arcs
 * @returns {Set<string>} The entities that such arcs hold together.
 */
function join(mentions, arcs) {
  const all = arcs.length ? Object.values(mentions).sort(inTextOrder) : [];
  for (const { source, target } of arcs) {
    const ends = [mentions[source], mentions[target]];
    const keys = ends.map(({ entity }) => entity).filter(Boolean);
    const members = all.filter(
      (mention) => ends.includes(mention) || keys.includes(mention.entity),
    );
    const entity = members.find((member) => member.entity)?.entity ?? `${keyOf(members[0].spans)}+`;
    for (const member of members) member.entity = entity;
  }
  return new Set(arcs.map(({ source }) => mentions[source].entity ?? ""));
}
