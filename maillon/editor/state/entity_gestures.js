// Merging, moving and naming, with what each means for the cast. All of a gesture is one step.

import { isSameName } from "./cast.js";

/** @import {AnnotatedDocument} from "./annotated_document.js" */
/** @import {Operation} from "./operations.js" */
/** @import {Mention} from "./types.js" */

/** @typedef {{wordings: string[], character: string} | null} Recasting What the cast now says. */

/**
 * @param {Operation} operation
 * @param {string} from
 * @param {string} into
 * @returns {{droppedName: string | undefined, recasting: Recasting}}
 */
export function mergeEntities(operation, from, into) {
  const { cast } = operation.doc;
  const [lost, kept] = [cast.nameOf(from), cast.nameOf(into)];
  const [character, heir] = [cast.characterOf(from), cast.characterOf(into) ?? kept];
  operation.merge(from, into);
  const recasting = character && heir ? recast(operation, cast.rowsOf(character), heir) : null;
  return { droppedName: kept && lost !== kept ? lost : undefined, recasting };
}

/**
 * A character changes its name in the whole cast.
 * @param {Operation} operation
 * @param {string} entity
 * @param {string} name
 * @returns {Recasting}
 */
export function nameEntity(operation, entity, name) {
  const { cast } = operation.doc;
  const character = cast.characterOf(entity);
  operation.rename(entity, name);
  return character ? recast(operation, cast.rowsOf(character), name) : null;
}

/**
 * A wording that goes whole changes character in the cast too.
 * @param {Operation} operation
 * @param {Mention[]} mentions
 * @param {string | null} target Null is a new entity.
 * @returns {{entity: string, recasting: Recasting, hasWholeGroup: boolean}}
 */
export function moveMentions(operation, mentions, target) {
  const { doc } = operation;
  const { cast, wordings } = doc;
  const entity = operation.move(mentions, target);
  const moving = new Set(mentions);
  const sources = new Set(mentions.map((mention) => mention.entity));
  const staying = [...doc.mentions.values()].filter(
    (m) => m.entity !== entity && !moving.has(m) && (sources.has(m.entity) || doc.isDecided(m)),
  );
  const divided = new Set(staying.map((mention) => wordings.keyOf(doc.wordsOf(mention))));
  const whole = wordings.groups(mentions).filter((g) => !g.isPronoun && !divided.has(g.key));
  const character = cast.characterOf(entity);
  const rows = whole.flatMap(({ words }) => {
    const row = cast.rowOf(words);
    if (row) return row.character ? [row] : [];
    return character && wordings.nameIn(words) ? [{ wording: words, character: "" }] : [];
  });
  const isFree = (/** @type {string} */ name) =>
    ![...cast.numbers.keys()].some((other) => isSameName(name, other)) &&
    !cast.bearersOf(name).length;
  const name = character ?? cast.nameOf(entity) ?? rows.map((row) => row.wording).find(isFree);
  const recasting = name ? recast(operation, rows, name) : null;
  if (recasting && !cast.nameOf(entity)) operation.rename(entity, recasting.character);
  return { entity, recasting, hasWholeGroup: whole.some((group) => group.mentions[1]) };
}

/**
 * Those that may have to go where a mention went: the same words in the entity that it left, and
 * the same name anywhere. What she has confirmed is offered only if this one was confirmed too.
 * @param {AnnotatedDocument} doc
 * @param {Mention} moved As it was before.
 */
export function wordedAlike(doc, moved) {
  const { wordings } = doc;
  const target = doc.mentions.get(moved.id)?.entity;
  if (!target || !moved.entity || target === moved.entity || wordings.isPronoun(moved)) return [];
  const words = doc.wordsOf(moved);
  const isName = (/** @type {string} */ own) => Boolean(wordings.nameIn(own));
  const isAlike = (/** @type {string} */ own) => wordings.keyOf(own) === wordings.keyOf(words);
  const pool = isName(words) ? doc.mentions.values() : (doc.entities.get(moved.entity) ?? []);
  return [...pool].filter((other) => {
    if (!other.entity || other.entity === target || !isAlike(doc.wordsOf(other))) return false;
    if (other.entity === moved.entity) return moved.isSettled || !other.isSettled;
    return !doc.isDecided(other) && isName(doc.wordsOf(other));
  });
}

/**
 * The rows that she has checked on the cast's screen.
 * @param {Operation} operation
 * @param {{wording: string, character: string, isMoved: boolean}[]} rows
 */
export function checkCast(operation, rows) {
  const { doc } = operation;
  const moved = new Set(rows.flatMap((r) => (r.isMoved ? [doc.wordings.keyOf(r.wording)] : [])));
  for (const { wording, character } of rows) operation.set("cast", wording, { character });
  // Or an earlier merge or move would overrule what she says now.
  for (const [id, hint] of doc.work.table("hints")) {
    if (moved.has(doc.wordings.keyOf(doc.wordsOf(hint)))) operation.set("hints", id, null);
  }
}

/**
 * @param {Operation} operation
 * @param {{wording: string, character: string}[]} rows
 * @param {string} character
 * @returns {Recasting}
 */
function recast(operation, rows, character) {
  const wordings = rows.filter((row) => row.character !== character).map((row) => row.wording);
  for (const wording of wordings) operation.set("cast", wording, { character });
  return wordings.length ? { wordings, character } : null;
}
