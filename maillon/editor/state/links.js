// Links that join no chains: bridging, a group's members, and the scheme's other relations.

import { hull, keyOf } from "./spans.js";

/** @import {Sheet} from "./annotated_document.js" */
/** @import {RelationTypes, Shown, Span} from "./types.js" */

/**
 * The links from or to a mention, each with its id.
 * @param {Sheet} sheet
 * @param {string} id
 */
export const linksOf = (sheet, id) =>
  [...sheet.work.table("links")].filter(([, link]) => link.source === id || link.target === id);

/** @param {RelationTypes} relations */
export const linkTypes = ({ bridging, pronoun_bridging, member, other }) =>
  [...new Set([bridging, pronoun_bridging, member, ...other])].filter(Boolean);

/**
 * In the table of what was proposed and declined.
 * @param {Span[]} spans
 */
export const declinedLink = (spans) => `link:${keyOf([hull(spans)])}`;

/**
 * The bridging link that the model is sure of, unless the person has settled the matter.
 * @param {Sheet} sheet
 * @param {Shown} shown
 */
export function suggestedLink(sheet, shown) {
  const link = sheet.suggestedLinks.get(keyOf([hull(shown.spans)]));
  if (!link || sheet.work.table("apart").has(declinedLink(shown.spans))) return undefined;
  const anchor = sheet.between(link.anchor);
  const isLinked = linksOf(sheet, shown.id).some(([, { source }]) => source === shown.id);
  const isOther = anchor?.entity && shown.entity && anchor.entity !== shown.entity;
  return anchor && isOther && !isLinked ? { anchor, score: link.score } : undefined;
}
