// Which wording and which entity is which character. What a person has checked is in her work, for
// the whole corpus. The rest comes with the suggestions.

/** @import {AnnotatedDocument} from "./annotated_document.js" */
/** @import {Answer, CastRow} from "./types.js" */

export class Cast {
  /** @type {CastRow[]} */
  #inForce = [];
  /**
   * By entity.
   * @type {Map<string, string>}
   */
  #characters = new Map();
  /** @type {{rows: Map<string, Omit<CastRow, "number">>, numbers: Map<string, number>} | null} */
  #index = null;

  /** @param {AnnotatedDocument} doc */
  constructor(doc) {
    this.doc = doc;
  }

  /** @param {Answer} answer */
  receive({ cast = [], characters = {} }) {
    this.#inForce = cast;
    this.#characters = new Map(Object.entries(characters));
    this.refresh();
  }

  /** The work has changed. */
  refresh() {
    this.#index = null;
  }

  /** @param {string} words */
  rowOf(words) {
    return this.#indexed.rows.get(this.doc.wordings.keyOf(words));
  }

  /** @param {string} character */
  rowsOf(character) {
    return [...this.#indexed.rows.values()].filter((row) => row.character === character);
  }

  /**
   * By character, its place in the cast. It is 0 until the server has said.
   */
  get numbers() {
    return this.#indexed.numbers;
  }

  /** @param {string} character */
  isChecked(character) {
    return [...this.doc.work.table("cast").values()].some((row) => row.character === character);
  }

  /** @param {string | null} entity */
  characterOf(entity) {
    const names = this.doc.work.table("names");
    const name = names.get(entity ?? "");
    if (name && this.numbers.has(name)) return name;
    const character = this.#characters.get(entity ?? "");
    return character && this.numbers.has(character) ? character : undefined;
  }

  /**
   * The name that a person gave it, or else its character's.
   * @param {string | null} entity
   */
  nameOf(entity) {
    return this.doc.work.table("names").get(entity ?? "") ?? this.characterOf(entity);
  }

  /**
   * The entities of this document that have this name, whatever its capitals.
   * @param {string} name
   */
  bearersOf(name) {
    const named = new Set([...this.doc.work.table("names").keys(), ...this.#characters.keys()]);
    return [...named].filter(
      (entity) => this.doc.sizeOf(entity) && isSameName(this.nameOf(entity) ?? "", name),
    );
  }

  get #indexed() {
    if (this.#index) return this.#index;
    const checked = [...this.doc.work.table("cast")].map(([wording, { character }]) => {
      return { wording, character };
    });
    const all = [...this.#inForce, ...checked];
    const rows = new Map(all.map((row) => [this.doc.wordings.keyOf(row.wording), row]));
    const known = new Map(this.#inForce.map(({ character, number }) => [character, number]));
    const characters = [...rows.values()].map((row) => row.character).filter(Boolean);
    const numbers = new Map(characters.map((name) => [name, known.get(name) ?? 0]));
    this.#index = { rows, numbers };
    return this.#index;
  }
}

/**
 * @param {string} one
 * @param {string} other
 */
export const isSameName = (one, other) =>
  one.normalize().toLowerCase() === other.normalize().toLowerCase();

/**
 * On one line, with single spaces.
 * @param {string} typed
 */
export const tidied = (typed) => typed.trim().replace(/\s+/g, " ");
