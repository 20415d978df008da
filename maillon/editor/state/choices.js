// The likeliest entities for a mention, from the model's antecedents and the chains on screen.

/** @import {AnnotatedDocument} from "./annotated_document.js" */
/** @import {Prediction} from "./types.js" */

/**
 * @typedef {{antecedent: string, probability: number}} Choice The antecedent is a mention's id.
 * @typedef {{choices: Choice[], alone: number, anchors: Prediction["anchors"], isGuess?: boolean}} Choices
 */

const MOST_CHOICES = 5;

/**
 * @param {AnnotatedDocument} doc
 * @param {Prediction} prediction
 * @returns {Choices}
 */
export function choicesOf(doc, prediction) {
  /** @type {Map<string, Choice>} */
  const byEntity = new Map();
  let total = prediction.new;
  for (const [span, probability] of prediction.antecedents) {
    const antecedent = doc.between(span);
    if (!antecedent?.entity) continue;
    const choice = byEntity.get(antecedent.entity) ?? { antecedent: antecedent.id, probability: 0 };
    choice.probability += probability;
    total += probability;
    byEntity.set(antecedent.entity, choice);
  }
  const choices = [...byEntity.values()]
    .sort((a, b) => b.probability - a.probability)
    .slice(0, MOST_CHOICES)
    .map((choice) => ({ ...choice, probability: choice.probability / total }));
  const { anchors, isGuess } = prediction;
  return { choices, alone: total ? prediction.new / total : 1, anchors, isGuess };
}
