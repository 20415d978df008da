// When two mentions are worded alike, as `glozz_io/cast/wordings.py` has it, and which wordings are
// names or pronouns. One table tests both languages.

import { hull } from "./spans.js";

/** @import {Mention, WordRules} from "./types.js" */

/**
 * The mentions of one wording.
 * @typedef {{key: string, words: string, isPronoun: boolean, mentions: Mention[]}} Group
 * @typedef {{words: string[], title: string}} Name Its words are in lower case.
 */

const WORD = /[\p{L}\p{N}][\p{L}\p{N}\p{M}-]*'?|[^\s.-]/gu;
const INSIDE_A_SENTENCE = /(?<=[\p{L},] |\p{L}'|\bM\. )\p{Lu}[\p{L}\p{M}-]*/gu;
const NO_RULES = { in_full: {}, articles: {}, prepositions: [], titles: {} };

export const withPlainMarks = (/** @type {string} */ word) =>
  word.replace(/[’ʼ‘´`]/g, "'").replace(/[‐‑]/g, "-");

/**
 * One spelling for the variants that keyboards and editors make of a word.
 * @param {string} word
 */
export const normalised = (word) =>
  withPlainMarks(word)
    .normalize("NFKC")
    .replace(/[«»“”„]/g, '"')
    .replaceAll("\u00ad", "")
    .replaceAll("œ", "oe")
    .replaceAll("Œ", "Oe");

export class Wordings {
  /** @type {Map<string, {key: string, name: Name | null}>} */
  #known = new Map();
  /** @type {Set<string> | undefined} */
  #nameWords;

  /**
   * @param {{text: string, wordsOf: (mention: Mention) => string}} doc
   * @param {Partial<WordRules>} rules
   */
  constructor(doc, { pronouns, possessives, wordings = NO_RULES }) {
    this.doc = doc;
    this.pronouns = new Set(pronouns);
    this.possessives = new Set(possessives);
    this.inFull = new Map(Object.entries(wordings.in_full));
    this.articles = new Map(Object.entries(wordings.articles));
    this.titles = new Map(Object.entries(wordings.titles));
    this.prepositions = new Set(wordings.prepositions);
  }

  /** It has been corrected, and may have other names. */
  forgetText() {
    this.#known.clear();
    this.#nameWords = undefined;
  }

  /**
   * The same for "Mme Roy" and "de madame ROY".
   * @param {string} words
   */
  keyOf(words) {
    return this.#read(words).key;
  }

  /**
   * Null unless it is a name, with or without a title.
   * @param {string} words
   */
  nameIn(words) {
    return this.#read(words).name;
  }

  /** @param {Mention} mention */
  isPronoun(mention) {
    const words = this.doc.text.slice(...hull(mention.spans));
    const plain = words.toLowerCase().replace("’", "'").replace(/^-/, "");
    const type = (mention.own ?? mention.suggestion)?.type;
    return (
      type === "PR" || this.possessives.has(plain) || (type !== "N" && this.pronouns.has(plain))
    );
  }

  /**
   * The commonest first, and pronouns last. Each keeps the order of its mentions.
   * @param {Iterable<Mention>} mentions
   * @returns {Group[]}
   */
  groups(mentions) {
    /** @type {Map<string, Group>} */
    const groups = new Map();
    for (const mention of mentions) {
      const words = this.doc.wordsOf(mention);
      const key = this.keyOf(words);
      const group = groups.get(key) ?? { key, words, isPronoun: true, mentions: [] };
      group.isPronoun &&= this.isPronoun(mention);
      // Not "de Luc" for "Luc", nor the capital that began a sentence.
      const isPlainer = words.length < group.words.length || words === group.words.toLowerCase();
      if (isPlainer) group.words = words;
      group.mentions.push(mention);
      groups.set(key, group);
    }
    return [...groups.values()].sort(
      (a, b) => Number(a.isPronoun) - Number(b.isPronoun) || b.mentions.length - a.mentions.length,
    );
  }

  /** @param {string} words */
  #read(words) {
    let known = this.#known.get(words);
    if (!known) {
      const spelt = normalised(words)
        .replace(/^-(t-)?/, "")
        .match(WORD) ?? [words];
      const plain = spelt.map((word) => this.inFull.get(word.toLowerCase()) ?? word.toLowerCase());
      const first = Number(plain.length > 1 && this.prepositions.has(plain[0]));
      if (plain.length > first + 1) plain[first] = this.articles.get(plain[first]) ?? plain[first];
      const key = plain.slice(first).join(" ");
      known = { key, name: this.#name(spelt.slice(first), plain.slice(first)) };
      this.#known.set(words, known);
    }
    return known;
  }

  /**
   * @param {string[]} spelt
   * @param {string[]} plain
   * @returns {Name | null}
   */
  #name(spelt, plain) {
    this.#nameWords ??= new Set(normalised(this.doc.text).match(INSIDE_A_SENTENCE));
    const isOwn = (/** @type {string} */ word) =>
      ![this.titles, this.prepositions, this.articles, this.pronouns].some((own) => own.has(word));
    const words = plain.filter(isOwn);
    const hasCapitals = spelt.every((word, n) => !isOwn(plain[n]) || this.#nameWords?.has(word));
    const title = plain.map((word) => this.titles.get(word)).find(Boolean) ?? "";
    return words.length && hasCapitals ? { words, title } : null;
  }
}
