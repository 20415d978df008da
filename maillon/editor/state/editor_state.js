// All that the editor shows: the document, and where the person is in it. It changes only through
// `apply`, which leaves nothing that names a mention or an entity that is gone. Views only read it.

import { AnnotatedDocument } from "./annotated_document.js";
import { hull, inTextOrder } from "./spans.js";

/** @import {Choices} from "./choices.js" */
/** @import {Answer, Layout, Span, Step, Suggestion, Tables, Vote, WordRules} from "./types.js" */

/**
 * A gesture that has begun, and waits for words to be chosen, or for a mention to be picked.
 * @typedef {{kind: "words", anchor: number, head: number, isForPiece: boolean}} WordChoice
 * @typedef {object} Search
 * @property {"assign" | "link" | "merge" | "move" | "find" | "refused"} kind
 * @property {string} title
 * @property {string} [linkType]
 * @property {string | null} [entity] The one that is to be merged.
 */

/**
 * @typedef {object} Selection
 * @property {number} passage The one in focus.
 * @property {string | null} mention The id of the chosen one.
 * @property {Span[] | null} bookmark Where the last one was chosen. Arrows and doubts go on from it.
 * @property {boolean} isWalking Through the doubts.
 * @property {string | null} note The id of the one that a walk through the notes has come to.
 * @property {{mention?: string, span?: Span, scrollTop: number} | null} glance
 *   At an antecedent, or at the words of a correction.
 * @property {Choices | null} choices They stay while a mention is chosen, so a digit keeps its meaning.
 * @property {Vote[]} votes Who chose what for that mention, where the work does not say.
 * @property {string | null} entity The one whose mentions the panel lists.
 * @property {readonly string[]} ticked Among those mentions.
 * @property {WordChoice | Search | null} pending
 */

/**
 * @typedef {{type: "step", step: Step}
 *   | {type: "work", tables: Tables}
 *   | {type: "text", layout: Layout, tables: Tables}
 *   | {type: "suggestions", answer: Answer, isFresh: boolean, isBackground?: boolean}
 *   | {type: "merged", from: string, into: string}
 *   | {type: "forgetMerges"}
 *   | {type: "focus", passage: number}
 *   | {type: "choose", mention: string | null, keepsTicks?: boolean}
 *   | {type: "walk"}
 *   | {type: "note", note: string}
 *   | {type: "glance", glance: Selection["glance"]}
 *   | {type: "choices", mention: string, choices: Choices}
 *   | {type: "votes", mention: string, votes: Selection["votes"]}
 *   | {type: "open", entity: string | null}
 *   | {type: "tick", mentions: string[]}
 *   | {type: "pending", pending: Selection["pending"]}} Transaction
 */

const NO_MENTION = { mention: null, isWalking: false, glance: null, choices: null, votes: [] };

export class EditorState {
  /** @type {Readonly<Selection>} */
  #selection = Object.freeze({
    ...NO_MENTION,
    passage: 0,
    bookmark: null,
    note: null,
    entity: null,
    ticked: [],
    pending: null,
  });

  /**
   * @param {Layout} layout
   * @param {Tables} tables
   * @param {Partial<WordRules>} rules
   */
  constructor(layout, tables, rules) {
    this.doc = new AnnotatedDocument(layout, tables, rules);
  }

  get selection() {
    return this.#selection;
  }

  get chosen() {
    return this.doc.mentions.get(this.#selection.mention ?? "");
  }

  /** What a split takes off: the ticked mentions, or else the chosen one and the rest of its chain. */
  get splitting() {
    const { chosen, doc } = this;
    const ticked = this.#selection.ticked.flatMap((id) => doc.mentions.get(id) ?? []);
    if (ticked.length) return ticked.sort(inTextOrder);
    if (!chosen) return [];
    return doc.mentionsOf(chosen.entity).filter((mention) => inTextOrder(mention, chosen) >= 0);
  }

  /** @param {Transaction} transaction */
  apply(transaction) {
    const { doc } = this;
    const wanted = { ...this.#selection, ...this.#selectedBy(transaction) };
    const merging = wanted.pending?.kind === "merge" ? wanted.pending : null;
    const listedNow = doc.track(wanted.entity);
    const mergingNow = doc.track(merging?.entity ?? null);
    this.#changeDocument(transaction);
    if (wanted.passage !== this.#selection.passage) doc.release();

    const entity = listedNow();
    const isListed = (/** @type {string} */ id) => doc.mentions.get(id)?.entity === entity;
    const isGone = (/** @type {string | null | undefined} */ id) => !doc.mentions.has(id ?? "");
    // A walk through the doubts goes on from the bookmark of a mention that was rejected.
    if (isGone(wanted.mention)) Object.assign(wanted, NO_MENTION, { isWalking: wanted.isWalking });
    if (wanted.glance?.mention && isGone(wanted.glance.mention)) wanted.glance = null;
    if (!doc.work.table("notes").has(wanted.note ?? "")) wanted.note = null;
    this.#selection = Object.freeze({
      ...wanted,
      entity,
      ticked: entity && entity === wanted.entity ? wanted.ticked.filter(isListed) : [],
      pending: merging ? { ...merging, entity: mergingNow() } : wanted.pending,
    });
  }

  /** @param {Transaction} transaction */
  #changeDocument(transaction) {
    switch (transaction.type) {
      case "step":
        return this.doc.apply(transaction.step);
      case "work":
        return this.doc.replaceWork(transaction.tables);
      case "text":
        return this.doc.replaceText(transaction.layout, transaction.tables);
      case "suggestions":
        return this.doc.receive(transaction.answer, transaction.isFresh, (shown, next) =>
          transaction.isBackground
            ? this.#isInFocus(shown ?? next)
            : this.#isChosen(shown) && !next,
        );
      case "merged":
        return this.doc.showAsMerged(transaction.from, transaction.into);
      case "forgetMerges":
        return this.doc.forgetMerges();
    }
  }

  /**
   * Whether any of it is drawn in the passage in focus, while that is still to be confirmed.
   * @param {Suggestion | undefined} suggestion
   */
  #isInFocus(suggestion) {
    const { passage } = this.#selection;
    if (!suggestion || this.doc.done.has(passage)) return false;
    const [start, end] = hull(suggestion.spans);
    return this.doc.passageAt(start) <= passage && passage <= this.doc.passageAt(end - 1);
  }

  /**
   * She may have chosen it before the answer to her last gesture came, and be about to act on it.
   * @param {Suggestion | undefined} suggestion
   */
  #isChosen(suggestion) {
    const { chosen } = this;
    return Boolean(chosen && !chosen.own && chosen.id === suggestion?.id);
  }

  /**
   * @param {Transaction} transaction
   * @returns {Partial<Selection> | undefined}
   */
  #selectedBy(transaction) {
    const { mention, ticked } = this.#selection;
    switch (transaction.type) {
      case "focus":
        if (!this.doc.passages[transaction.passage]) return undefined;
        return {
          ...NO_MENTION,
          passage: transaction.passage,
          bookmark: null,
          note: null,
          ticked: [],
        };
      case "text": {
        const passage = Math.min(this.#selection.passage, transaction.layout.passages.length - 1);
        return { ...NO_MENTION, passage, bookmark: null, ticked: [], pending: null };
      }
      case "choose":
        // S is now about this mention, unless it was chosen among the ticks.
        return {
          ...this.#chosenAt(transaction.mention),
          note: null,
          ticked: transaction.keepsTicks ? ticked : [],
        };
      case "walk":
        return { isWalking: true };
      case "note": {
        const { spans = null } = this.doc.work.table("notes").get(transaction.note) ?? {};
        return { note: transaction.note, bookmark: spans };
      }
      case "glance":
        return { glance: transaction.glance };
      case "choices":
        return transaction.mention === mention ? { choices: transaction.choices } : undefined;
      case "votes":
        return transaction.mention === mention ? { votes: transaction.votes } : undefined;
      case "open":
        return { entity: transaction.entity, ticked: [] };
      case "tick": {
        const toggled = new Set(transaction.mentions);
        const others = ticked.filter((id) => !toggled.has(id));
        const wereAllTicked = others.length + toggled.size === ticked.length;
        return { ticked: wereAllTicked ? others : [...others, ...toggled] };
      }
      case "pending":
        return { pending: transaction.pending };
    }
  }

  /** @param {string | null} id */
  #chosenAt(id) {
    const mention = this.doc.mentions.get(id ?? "");
    if (!mention) return NO_MENTION;
    if (id === this.#selection.mention) return {};
    return {
      ...NO_MENTION,
      mention: id,
      passage: this.doc.passageOf(mention),
      bookmark: mention.spans,
    };
  }
}
