// The likeliest entities for a mention, from the model's antecedents and the chains on screen.

/** @import {Sheet} from "./annotated_document.js" */
/** @import {Opinion} from "./types.js" */

/**
 * @typedef {{antecedent: string, probability: number}} Choice The antecedent is a mention's id.
 * @typedef {{choices: Choice[], alone: number, anchors: Opinion["anchors"], isGuess?: boolean}} Choices
 */

const MOST_CHOICES = 5;

/**
 * @param {Sheet} sheet
 * @param {Opinion} opinion
 * @returns {Choices}
 */
export function choicesOf(sheet, opinion) {
  /** @type {Map<string, Choice>} */
  const byEntity = new Map();
  let total = opinion.new;
  for (const [span, probability] of opinion.antecedents) {
    const antecedent = sheet.between(span);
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
  const { anchors, isGuess } = opinion;
  return { choices, alone: total ? opinion.new / total : 1, anchors, isGuess };
}
