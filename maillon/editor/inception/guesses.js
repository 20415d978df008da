// Entities to offer where the model has said nothing yet: those worded alike, and the latest.

import { hull, keyOf } from "../state/spans.js";

/** @import {Sheet} from "../state/annotated_document.js" */
/** @import {Opinion, Span} from "../state/types.js" */

const PASSAGES_BACK = 12;
/** Small enough that no guess outranks what the model does say. */
const WEIGHT = 1e-4;

/**
 * @param {Sheet} sheet
 * @param {Span[]} spans
 * @param {Set<string>} small Pronouns and determiners.
 * @returns {Opinion}
 */
export function guessedOpinion(sheet, spans, small) {
  const mainWord = (/** @type {Span[]} */ own) =>
    sheet
      .wordsOf({ spans: own })
      .toLowerCase()
      .split(/\s|(?<=['’])/)
      .find((word) => !small.has(word.replace("’", "'")));
  const passage = sheet.passageOf({ spans });
  const word = mainWord(spans);
  const earlier = sheet.starting
    .slice(Math.max(0, passage - PASSAGES_BACK), passage + 1)
    .flat()
    .filter((shown) => shown.entity && hull(shown.spans)[1] <= spans[0][0])
    .reverse();
  /** @type {Opinion["antecedents"]} */
  const antecedents = earlier.map((shown, distance) => {
    const isAlike = word && mainWord(shown.spans) === word;
    return [hull(shown.spans), WEIGHT * (Number(Boolean(isAlike)) * 2 + 1 / (distance + 2) ** 2)];
  });
  antecedents.sort((a, b) => b[1] - a[1]);
  return { type: null, features: {}, new: WEIGHT, antecedents, isGuess: true };
}

/**
 * The mention that stands for an entity among the choices for `spans`, if it has any other.
 * @param {Sheet} sheet
 * @param {string | null} entity
 * @param {Span[]} spans
 */
export function nearestMate(sheet, entity, spans) {
  const others = sheet.mentionsOf(entity).filter((mate) => keyOf(mate.spans) !== keyOf(spans));
  const mate = others.findLast((other) => other.spans[0][0] <= spans[0][0]) ?? others[0];
  return mate ? [hull(mate.spans)] : [];
}
