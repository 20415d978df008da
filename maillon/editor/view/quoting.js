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
  const number = chip(styles.numberOf(entity), styles.colourOf(entity));
  return h("span.entity", {}, number, h("span", { lang: "fr" }, styles.titleOf(entity)));
}

/**
 * @param {string} number
 * @param {string | null} colour
 */
export function chip(number, colour) {
  const element = h("b.chip", {}, number);
  element.style.setProperty("--colour", colour ?? "var(--neutral)");
  return element;
}

/**
 * The words before a mention, its own, and those after it.
 * @param {Editor["doc"]} doc
 * @param {Mention} mention
 */
export function aroundOf(doc, mention) {
  const [start, end] = hull(mention.spans);
  const before = doc.text.slice(Math.max(0, start - CONTEXT), start).replace(/\s+/g, " ");
  const after = doc.text.slice(end, end + CONTEXT).replace(/\s+/g, " ");
  return [before, doc.wordsOf(mention), after];
}

/**
 * @param {Editor} editor
 * @param {Mention} mention
 */
export function inContext({ doc }, mention) {
  const [before, words, after] = aroundOf(doc, mention);
  const state = (mention.isSettled ? "" : ".suggested") + (mention.doubtful ? ".doubtful" : "");
  return concordance(before, words, after, state);
}

/**
 * A line in which some words stand between those before and after them.
 * @param {string} before
 * @param {string} words
 * @param {string} after
 */
export function concordance(before, words, after, classes = "") {
  return h(
    "span.context",
    { lang: "fr" },
    h("span.before", {}, h("span", {}, before)),
    h(`span.words${classes}`, {}, words),
    h("span.after", {}, after),
  );
}

/** @param {number} probability */
export const percent = (probability) => `${Math.round(100 * probability)}\u202f%`;
