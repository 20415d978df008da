// In INCEpTION an entity is a label, which changes when it is renamed. In the editor it is a key,
// which never does. An entity that comes from INCEpTION has its first label as its key.

import { countBefore } from "../state/spans.js";

/** @import {Opening} from "../state/types.js" */
/** @import {Work} from "../state/work.js" */

const MADE = /^(\S+?)\+*\d* #\d+$/;
const LONGEST_WORD = 20;

/**
 * The word of a label that Maillon made, such as "gare #4".
 * @param {string} label
 */
export const wordOf = (label) => MADE.exec(label)?.[1];

export class Labels {
  /**
   * By every label that has been seen, the entity that had it last.
   * @type {Map<string, string>}
   */
  #keys;
  /** @type {Map<string, string>} */
  #labels;
  #storageKey;

  /**
   * @param {Pick<Opening, "layout" | "words" | "pronouns">} opening
   * @param {string} documentKey
   */
  constructor({ layout, words, pronouns }, documentKey) {
    this.#storageKey = `maillon labels ${parent.location.pathname} ${documentKey}`;
    const { keys, labels } = JSON.parse(sessionStorage.getItem(this.#storageKey) ?? "{}");
    sessionStorage.removeItem(this.#storageKey);
    this.#keys = new Map(keys);
    this.#labels = new Map(labels);
    this.text = layout.text;
    this.words = words;
    this.functionWords = new Set([
      ...pronouns,
      ..."un une des du de d' au aux cet cette ces".split(" "),
    ]);
  }

  /** Steps that wait for a reload know their entities by these keys. */
  keepForReload() {
    const kept = { keys: [...this.#keys], labels: [...this.#labels] };
    sessionStorage.setItem(this.#storageKey, JSON.stringify(kept));
  }

  /** @param {string} label */
  keyOf(label) {
    if (!this.#keys.has(label)) this.#give(label, label);
    return /** @type {string} */ (this.#keys.get(label));
  }

  /**
   * @param {string} key
   * @param {Work} work
   */
  labelOf(key, work) {
    const present = this.#labels.get(key);
    if (present && this.#keys.get(present) === key) return present;
    const name = work.table("names").get(key);
    const label =
      name || !/^\d+-\d+[\d,+-]*$/.test(key) ? this.#free(name ?? key, key, work) : this.#made(key);
    this.#give(key, label);
    return label;
  }

  /**
   * Its name has changed.
   * @param {string} key
   */
  forget(key) {
    this.#labels.delete(key);
  }

  /**
   * @param {string} key
   * @param {string} label
   */
  #give(key, label) {
    this.#keys.set(label, key);
    this.#labels.set(key, label);
  }

  /**
   * Two entities with one label would be one entity.
   * @param {string} name
   * @param {string} key
   * @param {Work} work
   */
  #free(name, key, work) {
    const records = [...work.table("mentions").values(), ...work.table("hints").values()];
    const others = new Set(records.map(({ entity }) => entity).filter((e) => e && e !== key));
    // On screen, a bar parts the features, and a question mark alone is a doubt.
    const plain = name.replaceAll("|", "/").replace(/^\?$/, "??");
    for (let number = 1; ; number++) {
      const label = number > 1 ? `${plain} (${number})` : plain;
      if (!others.has(this.#keys.get(label) ?? null)) return label;
    }
  }

  /**
   * From 1. For the server, a hyphen is part of a token.
   * @param {number} rank
   */
  #placeOf(rank) {
    const isHyphen = (/** @type {number[]} */ [start, end]) =>
      end - start === 1 &&
      /\p{L}-|-\p{L}/u.test(this.text.slice(start - 1, end + 1)) &&
      this.text[start] === "-";
    return this.words.slice(0, rank + 1).filter((word) => !isHyphen(word)).length;
  }

  /**
   * As the server would, from the place that the key begins with.
   * @param {string} key
   */
  #made(key) {
    const [start, end] = key.split(/\D/, 2).map(Number);
    const first = countBefore(this.words, (word) => word[1] > start);
    const stop = Math.max(
      first + 1,
      countBefore(this.words, (word) => word[0] >= end),
    );
    const words = this.words
      .slice(first, stop)
      .map((span) => this.text.slice(...span).replace("’", "'"));
    const full = words.findIndex((word) => !this.functionWords.has(word.toLowerCase()));
    const rank = full < 0 ? words.length - 1 : full;
    for (let marks = ""; ; marks += "+") {
      const label = `${words[rank].replace(/\|/g, "/").slice(0, LONGEST_WORD)}${marks} #${this.#placeOf(first + rank)}`;
      if ((this.#keys.get(label) ?? key) === key) return label;
    }
  }
}
