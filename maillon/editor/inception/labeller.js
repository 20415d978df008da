// Labels such as "gare #4", made as `glozz_io/chains/labels.py` makes them without a parser. One
// table of mentions tests both.

import { countBefore } from "../state/spans.js";
import { normalised } from "../state/wordings.js";

/** @import {Span} from "../state/types.js" */

/**
 * @typedef {object} Rules
 * @property {string[]} pronouns
 * @property {string[]} before_the_head Determiners and short adjectives.
 * @property {string[]} titles
 * @property {number} words_read
 * @property {number} longest_word
 */

const MADE = /^([^\s+]+)\+*\d* #\d{1,7}$/;

/**
 * The word of a label that Maillon made.
 * @param {string} label
 */
export const wordOf = (label) => MADE.exec(label)?.[1];

export class Labeller {
  /**
   * @param {string} text
   * @param {Span[]} tokens
   * @param {Rules} rules
   */
  constructor(text, tokens, rules) {
    this.text = text;
    this.tokens = tokens;
    this.rules = rules;
    this.functionWords = new Set([...rules.pronouns, ...rules.before_the_head]);
  }

  /**
   * The mention's name or main word, and that word's place in the text.
   * @param {Span} span
   * @param {(label: string) => boolean} isTaken
   */
  label([start, end], isTaken) {
    const first = countBefore(this.tokens, (token) => token[1] > start);
    const stop = countBefore(this.tokens, (token) => token[0] >= end);
    const words = this.tokens
      .slice(first, stop)
      .map((span) => normalised(this.text.slice(...span)));
    const rank = this.#tellingWord(words);
    const letters = [...(words[rank] ?? "entité")].slice(0, this.rules.longest_word);
    // On screen, a bar parts the features.
    const word = letters.join("").replaceAll("|", "/");
    for (let marks = ""; ; marks += "+") {
      const label = `${word}${marks} #${first + rank + 1}`;
      if (!isTaken(label)) return label;
    }
  }

  /** @param {Span} span */
  isOnWords([start, end]) {
    const first = this.tokens[countBefore(this.tokens, (token) => token[1] > start)];
    const last = this.tokens[countBefore(this.tokens, (token) => token[1] >= end)];
    return first?.[0] === start && last?.[1] === end;
  }

  /** @param {string[]} words */
  #tellingWord(words) {
    const { before_the_head, titles, words_read } = this.rules;
    const canBeHead = (/** @type {string} */ word) =>
      !before_the_head.includes(word.toLowerCase()) && /[\p{L}\p{N}_]$/u.test(word);
    const isPreamble = (/** @type {string} */ word) =>
      titles.includes(word.toLowerCase()) || /^(\.|de|d'|\d.*)$/.test(word);
    const opening = words.slice(0, words_read);
    const head = opening.some(canBeHead) ? opening.findIndex(canBeHead) : opening.length - 1;
    const preamble = words.slice(head, head + words_read).findIndex((word) => !isPreamble(word));
    return head + Math.max(preamble, 0);
  }
}
