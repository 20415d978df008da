// Each entity's colour, number and title. Colours and numbers are given on first sight, and a colour
// changes only when its chain comes near another that looks like it. A character has those of its
// place in the cast, in every document.

import { _ } from "../messages.js";

/** @import {AnnotatedDocument} from "./annotated_document.js" */
/** @import {Opening} from "./types.js" */

const LONGEST_TITLE = 40;

export class EntityStyles {
  /** @type {Map<string, number>} */
  #colours = new Map();
  /** @type {Map<string, number>} */
  #numbers = new Map();
  #lastNumber = 0;

  /**
   * @param {AnnotatedDocument} doc
   * @param {Opening} opening
   */
  constructor(doc, { palette, distances, distinct, kept_for_characters }) {
    this.doc = doc;
    this.palette = palette;
    // Suggestions are pale, so they need more room between their colours.
    this.distinct = 1.5 * distinct;
    this.distances = distances;
    this.keptForCharacters = kept_for_characters;
  }

  /**
   * Only chains and characters have one.
   * @param {string | null} entity
   */
  colourOf(entity) {
    const place = this.#placeInCast(entity);
    if (place) return this.characterColour(place);
    if (!entity || this.doc.sizeOf(entity) < 2) return null;
    const known = this.#colours.get(entity);
    const isFree = known !== undefined && known >= this.#reserved;
    const colour = isFree ? known : this.#clearest(entity, []);
    this.#colours.set(entity, colour);
    return this.palette[colour];
  }

  /** @param {Record<string, string>} moved After a correction of the text, the new ids by the old. */
  follow(moved) {
    /** @type {(styles: Map<string, number>) => Map<string, number>} */
    const renamed = (styles) => {
      const isMoved = (/** @type {string} */ entity) => Object.hasOwn(moved, entity);
      const all = [...styles].sort(([a], [b]) => Number(isMoved(a)) - Number(isMoved(b)));
      return new Map(
        all.map(([entity, style]) => [isMoved(entity) ? moved[entity] : entity, style]),
      );
    };
    this.#colours = renamed(this.#colours);
    this.#numbers = renamed(this.#numbers);
  }

  /** @param {number} place In the cast. `glozz_io/pages/colours.py` gives the same. */
  characterColour(place) {
    return this.palette[(place - 1) % this.palette.length];
  }

  /** @param {string | null} entity */
  numberOf(entity) {
    const place = this.#placeInCast(entity);
    if (place) return String(place);
    if (!entity || this.doc.sizeOf(entity) < 2) return "";
    const places = [...this.doc.cast.numbers.values()];
    const known = this.#numbers.get(entity);
    const isTaken = (/** @type {number} */ n) => n <= this.#reserved || places.includes(n);
    if (!known || isTaken(known)) {
      do this.#lastNumber += 1;
      while (isTaken(this.#lastNumber));
      this.#numbers.set(entity, this.#lastNumber);
    }
    return String(this.#numbers.get(entity));
  }

  /**
   * @param {string | null} entity
   * @param {string} digits
   */
  hasNumber(entity, digits) {
    return (this.#placeInCast(entity) || this.#numbers.get(entity ?? "")) === Number(digits);
  }

  /**
   * Its title, which says which one it is if a character has the same.
   * @param {string} entity
   */
  distinctTitleOf(entity) {
    const title = this.titleOf(entity);
    if (this.doc.cast.bearersOf(title).every((other) => other === entity)) return title;
    return `${title} (${this.numberOf(entity) || _("new")})`;
  }

  /**
   * Its name, or else a proper name that it has, a noun, or its first mention.
   * @param {string} entity
   */
  titleOf(entity) {
    const name = this.doc.cast.nameOf(entity);
    if (name) return name;
    const mentions = this.doc.mentionsOf(entity);
    const nouns = mentions.filter((mention) => !this.doc.wordings.isPronoun(mention));
    const proper = nouns.find((mention) =>
      /^(\S+ ){0,2}\p{Lu}\S+$/u.test(this.doc.wordsOf(mention)),
    );
    const best = proper ?? nouns[0] ?? mentions[0];
    const words = best ? this.doc.wordsOf(best) : "";
    return words.length > LONGEST_TITLE ? `${words.slice(0, LONGEST_TITLE)}…` : words;
  }

  /**
   * Makes each chain of these passages differ from those in its own passages and the next ones. The
   * characters keep their colours, and then the longer chains.
   * @param {number[]} passages
   */
  settle(passages) {
    for (const { entity } of passages.flatMap((n) => this.doc.starting[n])) this.numberOf(entity);
    const around = passages.map((passage) => this.#chainsIn([passage, passage + 1]));
    const chains = [...this.#chainsIn(passages)].sort(
      (a, b) =>
        Math.sign(this.#placeInCast(b)) - Math.sign(this.#placeInCast(a)) ||
        this.doc.sizeOf(b) - this.doc.sizeOf(a) ||
        Number(this.numberOf(a)) - Number(this.numberOf(b)),
    );
    chains.forEach((entity, rank) => {
      const place = this.#placeInCast(entity);
      if (place) {
        this.#colours.set(entity, (place - 1) % this.palette.length);
        return;
      }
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

  /** How many of the first colours and numbers no other chain takes, even where theirs is absent. */
  get #reserved() {
    return this.doc.cast.numbers.size ? this.keptForCharacters : 0;
  }

  /**
   * 0 if it is no character.
   * @param {string | null} entity
   */
  #placeInCast(entity) {
    const { cast } = this.doc;
    return cast.numbers.get(cast.characterOf(entity) ?? "") ?? 0;
  }

  /** @param {Iterable<number>} passages */
  #chainsIn(passages) {
    /** @type {Set<string>} */
    const chains = new Set();
    for (const passage of passages) {
      for (const { entity } of this.doc.touching[passage] ?? []) {
        if (entity && this.doc.sizeOf(entity) > 1) chains.add(entity);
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
    const passages = [...(this.doc.entities.get(entity) ?? [])].map((m) => this.doc.passageOf(m));
    const near = this.#chainsIn(new Set(passages.flatMap((n) => [n - 2, n - 1, n, n + 1, n + 2])));
    near.delete(entity);
    const others = [...new Set([...near].flatMap((other) => this.#colours.get(other) ?? []))];
    const reserved = this.#reserved;
    const merits = this.palette.map((_, colour) =>
      colour < reserved
        ? -1
        : 1000 * Math.min(this.#clearance(colour, closest), this.distinct) +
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
