// Which stretch of the text the model has read, and how well it has done. INCEpTION passes on nothing
// but suggestions, so each one's explanation ends with this, in JSON.

import { around, keyOf } from "../state/spans.js";

/** @import {AnnotatedDocument} from "../state/annotated_document.js" */
/** @import {Count, ExplanationData, Span, Tally} from "../state/types.js" */
/** @import {Annotation, Client, Snapshot} from "./client.js" */

/** `recommender/inception/explanations.py` writes this. */
const DATA = /\{[^{}]*\}$/;

const PATIENCE_MS = 25_000;
const MOST_REMINDERS = 3;

/** @typedef {{offers: Annotation[], explanation: string}} Evidence */

/**
 * @param {Client} client
 * @param {Snapshot} snapshot Of the whole document.
 * @returns {Promise<Evidence>}
 */
export async function evidenceIn(client, { offers }) {
  const [last] = offers.toSorted((a, b) => b.span[0] - a.span[0]);
  const details = last && (await client.details(last).catch(() => null));
  return { offers, explanation: details?.get("Score explanation") ?? "" };
}

/**
 * @param {string} explanation
 * @returns {ExplanationData}
 */
export const dataIn = (explanation) => JSON.parse(DATA.exec(explanation)?.[0] ?? "{}");

/** @type {(numbers: number[]) => Count} */
const countOf = ([right, wrong, missed]) => ({ right, false: wrong, missed });

export class Reading {
  /** @type {Span[]} */
  stretches = [];
  /** Of the text, if the model has said that it has more to read. */
  share = 1;
  /** @type {Tally | null} */
  record = null;
  /** @type {ExplanationData} */
  data = {};
  /** @type {Annotation[]} */
  #offers = [];
  #asked = { state: "", time: 0, reminders: 0 };

  /** @param {AnnotatedDocument} doc */
  constructor(doc) {
    this.doc = doc;
  }

  /** @param {Evidence} evidence */
  take({ offers, explanation }) {
    // Suggestions that the person has used up were read. If others vanish, the server has gone.
    if (!offers.length && this.#offers.every(({ span }) => this.#isSettled(span))) return;
    this.#offers = offers;
    const { length } = this.doc.text;
    this.data = dataIn(explanation);
    const { read: [start, end] = [0, length], record } = this.data;
    this.record = record ? { taught: countOf(record[0]), untaught: countOf(record[1]) } : null;
    this.share = (end - start) / length;
    this.stretches = explanation ? [[start, end]] : this.#betweenOffers();
  }

  /**
   * Whether to ask now for a passage that is unread. Silence may mean that the document is blind.
   * @param {number} passage
   */
  isTimeToAsk(passage) {
    const [time, isPartial] = [performance.now(), this.share < 1];
    const state = isPartial ? `${this.stretches} ${passage}` : "silent";
    if (state !== this.#asked.state) {
      this.#asked = { state, time, reminders: 0 };
      return isPartial;
    }
    const { reminders } = this.#asked;
    if (time - this.#asked.time < PATIENCE_MS || reminders === MOST_REMINDERS) return false;
    this.#asked = { state, time, reminders: reminders + 1 };
    return true;
  }

  /**
   * The model reads one stretch, so what lies between two suggestions has been read.
   * @returns {Span[]}
   */
  #betweenOffers() {
    if (!this.#offers.length) return [];
    const { doc } = this;
    const [start, end] = around(this.#offers.map(({ span }) => span));
    const first = doc.passages[doc.passageAt(start)];
    const last = doc.passages[doc.passageAt(end - 1)];
    return [[first.start, last.end]];
  }

  /** @param {Span} span */
  #isSettled(span) {
    const { doc } = this;
    return (
      Boolean(doc.on([span])?.own) ||
      doc.work.table("rejected").has(keyOf([span])) ||
      doc.isConfirmed(doc.passageAt(span[0]))
    );
  }
}
