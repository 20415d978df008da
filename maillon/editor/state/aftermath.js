// What the suggestions have done since a gesture on an entity, beyond what the gesture itself did.

/** @import {AnnotatedDocument} from "./annotated_document.js" */
/** @import {Mention} from "./types.js" */

/** @typedef {{mention: Mention, from: string}} Move */

export class Aftermath {
  /**
   * By mention, its entity just after the gesture.
   * @type {Map<string, string>}
   */
  #entities = new Map();

  /**
   * @param {AnnotatedDocument} doc
   * @param {string} entity The one that the gesture made or added to.
   */
  constructor(doc, entity) {
    this.doc = doc;
    this.entity = entity;
    for (const mention of doc.mentions.values()) {
      if (mention.entity) this.#entities.set(mention.id, mention.entity);
    }
  }

  /** @returns {Record<"joined" | "left" | "elsewhere", Move[]>} */
  get moves() {
    const changed = [...this.#entities].flatMap(([id, from]) => {
      const mention = this.doc.mentions.get(id);
      const hasMoved = mention?.entity && mention.entity !== from && !this.doc.isDecided(mention);
      return hasMoved ? [{ mention, from }] : [];
    });
    const heirs = this.#heirs(changed);
    const moves = changed.filter(({ mention, from }) => mention.entity !== heirs.get(from));
    const hasJoined = (/** @type {Move} */ { mention }) => mention.entity === this.entity;
    return {
      joined: moves.filter(hasJoined),
      left: moves.filter(({ from }) => from === this.entity),
      elsewhere: moves.filter((move) => !hasJoined(move) && move.from !== this.entity),
    };
  }

  /**
   * A suggested entity whose first mention has gone goes on under a new key, and has not moved.
   * @param {Move[]} changed
   */
  #heirs(changed) {
    const old = new Set(this.#entities.values());
    /** @type {Map<string, string | null>} */
    const heirs = new Map();
    for (const { mention, from } of changed) {
      const isNew = !this.doc.sizeOf(from) && !old.has(mention.entity ?? "");
      if (isNew && this.doc.sizeOf(mention.entity) > this.doc.sizeOf(heirs.get(from) ?? null))
        heirs.set(from, mention.entity);
    }
    return heirs;
  }
}
