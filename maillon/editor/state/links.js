// Links that join no chains: bridging, a group's members, and the scheme's other relations.

import { _ } from "../messages.js";
import { EXPLETIVE_HAS_NO_LINK } from "../phrases.js";
import { hull, keyOf } from "./spans.js";

/** @import {AnnotatedDocument} from "./annotated_document.js" */
/** @import {RelationTypes, Mention} from "./types.js" */

/**
 * The links from or to a mention, each with its id.
 * @param {AnnotatedDocument} doc
 * @param {string} id
 */
export const linksOf = (doc, id) =>
  [...doc.work.table("links")].filter(([, link]) => link.source === id || link.target === id);

/**
 * Why no link can be drawn between them, if there is a reason.
 * @param {AnnotatedDocument} doc
 * @param {Mention} source
 * @param {Mention} anchor
 */
export function obstacleToLink(doc, source, anchor) {
  if (!source.referring || !anchor.referring) return EXPLETIVE_HAS_NO_LINK;
  if (source.id === anchor.id) return _("A link needs two different mentions.");
  const isLinked = linksOf(doc, source.id).some(([, link]) => link.target === anchor.id);
  return isLinked
    ? _("It has a link to that mention already. Click the link’s type to change it.")
    : null;
}

/** @param {RelationTypes} relations */
export const linkTypes = ({ bridging, pronoun_bridging, member, other }) =>
  [...new Set([bridging, pronoun_bridging, member, ...other])].filter(Boolean);

/**
 * The bridging link that the model is sure of, unless the person has settled the matter.
 * @param {AnnotatedDocument} doc
 * @param {Mention} mention
 */
export function suggestedLink(doc, mention) {
  const place = keyOf([hull(mention.spans)]);
  const link = doc.suggestedLinks.get(place);
  if (!link || doc.work.table("declined_links").has(place)) return undefined;
  const anchor = doc.between(link.anchor);
  const isLinked = linksOf(doc, mention.id).some(([, { source }]) => source === mention.id);
  const isOther = anchor?.entity && mention.entity && anchor.entity !== mention.entity;
  return anchor && isOther && !isLinked ? { anchor, score: link.score } : undefined;
}
