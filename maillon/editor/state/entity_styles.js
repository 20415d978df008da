// Each entity's colour, number and title. Colours and numbers are given on first sight, and a colour
// changes only when its chain comes near another that looks like it.

import { hull } from "./spans.js";

/** @import {Sheet} from "./annotated_document.js" */
/** @import {Opening, Shown} from "./types.js" */

const LONGEST_TITLE = 40;

export class Looks {
  /** @type {Map<string, number>} */
  #colours = new Map();
  /** @type {Map<string, number>} */
  #numbers = new Map();

  /**
   * @param {Sheet} sheet
   * @param {Opening} opening
   */
  constructor(sheet, { palette, distinct, pronouns }) {
    this.sheet = sheet;
    this.palette = palette;
    // Suggestions are pale, so they need more room between their colours.
    this.distinct = 1.5 * distinct;
    this.pronouns = new Set(pronouns);
    this.distances = palette.map((a) =>
      palette.map((b) => Math.hypot(...a.lab.map((value, axis) => value - b.lab[axis]))),
    );
  }

  /**
   * Only chains have one.
   * @param {string | null} entity
   */
  colourOf(entity) {
    if (!entity || this.sheet.sizeOf(entity) < 2) return null;
    const colour = this.#colours.get(entity) ?? this.#clearest(entity, []);
    this.#colours.set(entity, colour);
    return this.palette[colour].colour;
  }

  /** @param {string | null} entity */
  numberOf(entity) {
    if (!entity || this.sheet.sizeOf(entity) < 2) return "";
    if (!this.#numbers.has(entity)) this.#numbers.set(entity, this.#numbers.size + 1);
    return String(this.#numbers.get(entity));
  }

  /**
   * @param {string | null} entity
   * @param {string} digits
   */
  hasNumber(entity, digits) {
    return this.#numbers.get(entity ?? "") === Number(digits);
  }

  /**
   * Its name, or else a proper name that it has, a noun, or its first mention.
   * @param {string} entity
   */
  titleOf(entity) {
    const name = this.sheet.work.table("names").get(entity);
    if (name) return name;
    const mentions = this.sheet.mentionsOf(entity);
    const nouns = mentions.filter((shown) => !this.isPronoun(shown));
    const proper = nouns.find((shown) => /^(\S+ ){0,2}\p{Lu}\S+$/u.test(this.sheet.wordsOf(shown)));
    const best = proper ?? nouns[0] ?? mentions[0];
    const words = best ? this.sheet.wordsOf(best) : "";
    return words.length > LONGEST_TITLE ? `${words.slice(0, LONGEST_TITLE)}…` : words;
  }

  /**
   * Makes each chain of these passages differ from those in its own passages and the next ones. The
   * longer chains keep their colours.
   * @param {number[]} passages
   */
  settle(passages) {
    for (const { entity } of passages.flatMap((n) => this.sheet.starting[n])) this.numberOf(entity);
    const around = passages.map((passage) => this.#chainsIn([passage, passage + 1]));
    const chains = [...this.#chainsIn(passages)].sort(
      (a, b) =>
        this.sheet.sizeOf(b) - this.sheet.sizeOf(a) ||
        Number(this.numberOf(a)) - Number(this.numberOf(b)),
    );
    chains.forEach((entity, rank) => {
      const isNear = (/** @type {string} */ other) =>
        around.some((near) => near.has(entity) && near.has(other));
      const taken = chains
        .slice(0, rank)
        .filter(isNear)
        .flatMap((other) => this.#colours.get(other) ?? []);
      const present = this.#colours.get(entity);
      const clearance = present === undefined ? -1 : this.#clearance(present, taken);
      if (clearance >= this.distinct) return;
      const colour = this.#clearest(entity, taken);
      if (this.#clearance(colour, taken) > clearance) this.#colours.set(entity, colour);
    });
  }

  /** @param {Shown} shown */
  isPronoun(shown) {
    const words = this.sheet.text.slice(...hull(shown.spans));
    const plain = words.toLowerCase().replace("’", "'").replace(/^-/, "");
    return (shown.own ?? shown.suggestion)?.type === "PR" || this.pronouns.has(plain);
  }

  /** @param {Iterable<number>} passages */
  #chainsIn(passages) {
    /** @type {Set<string>} */
    const chains = new Set();
    for (const passage of passages) {
      for (const { entity } of this.sheet.touching[passage] ?? []) {
        if (entity && this.sheet.sizeOf(entity) > 1) chains.add(entity);
      }
    }
    return chains;
  }

  /**
   * The colour that differs most from those of the chains that this one passes near.
   * @param {string} entity
   * @param {number[]} closest The colours that matter most.
   */
  #clearest(entity, closest) {
    const passages = [...(this.sheet.members.get(entity) ?? [])].map((m) =>
      this.sheet.passageOf(m),
    );
    const near = this.#chainsIn(new Set(passages.flatMap((n) => [n - 2, n - 1, n, n + 1, n + 2])));
    near.delete(entity);
    const others = [...new Set([...near].flatMap((other) => this.#colours.get(other) ?? []))];
    const merits = this.palette.map(
      (_, colour) =>
        1000 * Math.min(this.#clearance(colour, closest), this.distinct) +
        Math.min(this.#clearance(colour, others), 1.5 * this.distinct),
    );
    const best = Math.max(...merits);
    const equals = merits.flatMap((merit, colour) => (merit === best ? [colour] : []));
    return equals[this.#colours.size % equals.length];
  }

  /**
   * @param {number} colour
   * @param {number[]} others
   */
  #clearance(colour, others) {
    return Math.min(...others.map((other) => this.distances[colour][other]));
  }
}
