// Entities and mentions as the panels show them.

import { hull } from "../state/spans.js";
import { h } from "./dom.js";

/** @import {Editor} from "./editor.js" */
/** @import {Mention} from "../state/types.js" */

const CONTEXT = 45;

/**
 * Its number on its colour, and its title.
 * @param {Editor} editor
 * @param {string} entity
 */
export function entityLabel({ styles }, entity) {
  const chip = h("b.chip", {}, styles.numberOf(entity));
  chip.style.setProperty("--colour", styles.colourOf(entity) ?? "var(--neutral)");
  return h("span.entity", {}, chip, h("span", { lang: "fr" }, styles.titleOf(entity)));
}

/**
 * A line of a concordance: the mention, between the words before and after it.
 * @param {Editor} editor
 * @param {Mention} mention
 */
export function inContext({ doc }, mention) {
  const [start, end] = hull(mention.spans);
  const before = doc.text.slice(Math.max(0, start - CONTEXT), start).replace(/\s+/g, " ");
  const after = doc.text.slice(end, end + CONTEXT).replace(/\s+/g, " ");
  const state = (mention.isSettled ? "" : ".suggested") + (mention.doubtful ? ".doubtful" : "");
  return h(
    "span.context",
    { lang: "fr" },
    h("span.before", {}, h("span", {}, before)),
    h(`span.words${state}`, {}, doc.wordsOf(mention)),
    h("span.after", {}, after),
  );
}

/** @param {number} probability */
export const percent = (probability) => `${Math.round(100 * probability)}\u202f%`;
