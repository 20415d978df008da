// Entities and mentions as the panels show them.

import { hull } from "../state/spans.js";
import { h } from "./dom.js";

/** @import {Editor} from "./editor.js" */
/** @import {Shown} from "../state/types.js" */

const CONTEXT = 45;

/**
 * Its number on its colour, and its title.
 * @param {Editor} editor
 * @param {string} entity
 */
export function entityLabel({ looks }, entity) {
  const chip = h("b.chip", {}, looks.numberOf(entity));
  chip.style.setProperty("--colour", looks.colourOf(entity) ?? "var(--neutral)");
  return h("span.entity", {}, chip, h("span", { lang: "fr" }, looks.titleOf(entity)));
}

/**
 * A line of a concordance: the mention, between the words before and after it.
 * @param {Editor} editor
 * @param {Shown} shown
 */
export function inContext({ sheet }, shown) {
  const [start, end] = hull(shown.spans);
  const before = sheet.text.slice(Math.max(0, start - CONTEXT), start).replace(/\s+/g, " ");
  const after = sheet.text.slice(end, end + CONTEXT).replace(/\s+/g, " ");
  const state = (shown.isSettled ? "" : ".suggested") + (shown.doubtful ? ".doubtful" : "");
  return h(
    "span.context",
    { lang: "fr" },
    h("span.before", {}, h("span", {}, before)),
    h(`span.words${state}`, {}, sheet.wordsOf(shown)),
    h("span.after", {}, after),
  );
}

/** @param {number} probability */
export const percent = (probability) => `${Math.round(100 * probability)}\u202f%`;
