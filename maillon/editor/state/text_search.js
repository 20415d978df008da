// Finding words in the text, and making mentions of them.

import { cross, keyOf, snapped } from "./spans.js";

/** @import {Operation} from "./operations.js" */
/** @import {Speech} from "./speech.js" */
/** @import {Span} from "./types.js" */

const UNSEEN = { type: null, features: {}, new: 1, antecedents: [] };

/**
 * Without case, accents, ligatures or curly apostrophes.
 * @param {string} text
 */
export const plain = (text) =>
  text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replaceAll("’", "'")
    .replaceAll("œ", "oe")
    .replaceAll("æ", "ae");

export class TextSearch {
  #plain = "";
  /**
   * For each unit of the plain text, and for its end, the offset in the real one.
   * @type {number[]}
   */
  #offsets = [];

  /** @param {Speech} speech */
  constructor(speech) {
    this.speech = speech;
    /** @type {Map<string, string>} */
    const known = new Map();
    let offset = 0;
    for (const character of speech.text) {
      const letters = known.get(character) ?? plain(character);
      known.set(character, letters);
      this.#plain += letters;
      while (this.#offsets.length < this.#plain.length) this.#offsets.push(offset);
      offset += character.length;
    }
    this.#offsets.push(offset);
  }

  /**
   * @param {string} query
   * @returns {Span[]}
   */
  hits(query) {
    const words = plain(query).trim();
    if (!words) return [];
    const escaped = words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    const pattern = new RegExp(escaped.replace(/'\s*/g, "'\\s*").replace(/\s+/g, "\\s+"), "g");
    return [...this.#plain.matchAll(pattern)]
      .map(({ 0: found, index }) => {
        const end = index + found.trimEnd().length;
        return /** @type {Span} */ ([this.#offsets[index], this.#offsets[end]]);
      })
      .filter((hit) => keyOf(this.speech.piecesOf([hit])) === keyOf([hit]));
  }

  /** @param {Span} hit */
  isWholeWords(hit) {
    return String(snapped(this.speech.words, hit)) === String(hit);
  }
}

/**
 * It leaves alone what a person has decided about these words. Returns how many it marked.
 * @param {Operation} operation
 * @param {Span[]} hits
 * @param {string | null} entity Null leaves each one's entity for the model to suggest.
 */
export function markHits(operation, hits, entity) {
  const { doc } = operation;
  const isOpen = (/** @type {Span} */ hit) => {
    const mention = doc.on([hit]);
    const neighbours = [...doc.touching[doc.passageAt(hit[0])]];
    if (mention?.own || (mention && doc.isDecided(mention)))
      return Boolean(entity) && !doc.isDecided(mention);
    const isCrossed = neighbours.some(({ own }) => own?.spans.some((span) => cross(span, hit)));
    return !isCrossed && !operation.get("rejected", keyOf([hit]));
  };
  const open = hits.filter(isOpen);
  for (const hit of open) {
    const mention = doc.on([hit]);
    const values = mention?.suggestion ?? UNSEEN;
    if (mention && entity) operation.assign(mention, entity);
    else if (mention?.referring === false) operation.confirm(mention);
    else operation.draw([hit], entity, { ...UNSEEN, ...values, isGuess: !entity });
  }
  return open.length;
}
