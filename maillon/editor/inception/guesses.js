// Entities to offer where the model has said nothing yet: those worded alike, and the latest.

import { hull, keyOf } from "../state/spans.js";

/** @import {AnnotatedDocument} from "../state/annotated_document.js" */
/** @import {Prediction, Span} from "../state/types.js" */

const PASSAGES_BACK = 12;
/** Small enough that no guess outranks what the model does say. */
const WEIGHT = 1e-4;

/**
 * @param {AnnotatedDocument} doc
 * @param {Span[]} spans
 * @param {Set<string>} functionWords Pronouns and determiners.
 * @returns {Prediction}
 */
export function guessedPrediction(doc, spans, functionWords) {
  const mainWord = (/** @type {Span[]} */ own) => mainWordOf(doc, own, functionWords);
  const passage = doc.passageOf({ spans });
  const word = mainWord(spans);
  const earlier = doc.starting
    .slice(Math.max(0, passage - PASSAGES_BACK), passage + 1)
    .flat()
    .filter((mention) => mention.entity && hull(mention.spans)[1] <= spans[0][0])
    .reverse();
  /** @type {Prediction["antecedents"]} */
  const antecedents = earlier.map((mention, distance) => {
    const isAlike = word && mainWord(mention.spans) === word;
    return [hull(mention.spans), WEIGHT * (Number(Boolean(isAlike)) * 2 + 1 / (distance + 2) ** 2)];
  });
  antecedents.sort((a, b) => b[1] - a[1]);
  return { type: null, features: {}, new: WEIGHT, antecedents, isGuess: true };
}

/**
 * @param {AnnotatedDocument} doc
 * @param {Span[]} spans
 * @param {Set<string>} functionWords
 */
export const mainWordOf = (doc, spans, functionWords) =>
  doc
    .wordsOf({ spans })
    .toLowerCase()
    .split(/\s|(?<=['’])/)
    .find((word) => !functionWords.has(word.replace("’", "'")));

/**
 * The mention that stands for an entity among the choices for `spans`, if it has any other.
 * @param {AnnotatedDocument} doc
 * @param {string | null} entity
 * @param {Span[]} spans
 */
export function nearestMate(doc, entity, spans) {
  const others = doc.mentionsOf(entity).filter((mate) => keyOf(mate.spans) !== keyOf(spans));
  const mate = others.findLast((other) => other.spans[0][0] <= spans[0][0]) ?? others[0];
  return mate ? [hull(mate.spans)] : [];
}
