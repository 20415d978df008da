// The cast of one document. Maillon's server says what the project gave it and what it finds there,
// and the person's changes go back in the document's note.

/** @import {AnnotatedDocument} from "../state/annotated_document.js" */
/** @import {CastHome, ExplanationData, RowToCheck} from "../state/types.js" */
/** @import {Labels} from "./labels.js" */

/** @implements {CastHome} */
export class DocumentsCast {
  table = "";
  isOfOneDocument = true;
  /** @type {ExplanationData} */
  #data = {};

  /**
   * @param {AnnotatedDocument} doc
   * @param {Labels} labels
   */
  constructor(doc, labels) {
    this.doc = doc;
    this.labels = labels;
  }

  /** @param {ExplanationData} data */
  take(data) {
    this.#data = data;
  }

  /** Its part of an answer. */
  get inForce() {
    const { cast = [], characters = [] } = this.#data;
    return {
      cast: cast.map(([wording, character, number]) => ({ wording, character, number })),
      characters: Object.fromEntries(
        characters.map(([label, name]) => [this.labels.keyOf(label), name]),
      ),
    };
  }

  /** The server may not have heard of the last change yet. */
  async rows() {
    const { cast, work } = this.doc;
    const proposed = this.#data.proposed ?? [];
    const checked = [...work.table("cast").keys()].filter((w) => proposed.every(([p]) => p !== w));
    /** @type {(wording: string, found?: string, count?: number, contexts?: string[]) => RowToCheck} */
    const rowOf = (wording, found = "", count = 0, contexts = []) => {
      const declared = cast.rowOf(wording);
      const character = declared?.character ?? found;
      const number = cast.numbers.get(character) ?? 0;
      const state = { is_declared: Boolean(declared), is_here: true };
      return { wording, character, number, count, documents: 1, contexts, ...state };
    };
    return [...proposed.map((row) => rowOf(...row)), ...checked.map((wording) => rowOf(wording))];
  }

  /** No document opens on the cast's screen here. */
  async skip() {}
}
