// Which stretch of the text the model has read. INCEpTION passes on nothing but suggestions, so where
// the model has not read it all, each suggestion's explanation ends with that stretch, in JSON.

import { keyOf } from "../state/spans.js";
import { around } from "./sending.js";

/** @import {AnnotatedDocument} from "../state/annotated_document.js" */
/** @import {Span} from "../state/types.js" */
/** @import {Annotation, Client, Snapshot} from "./client.js" */

/** `recommender/inception/focus.py` writes this. */
const DATA = /\{[^{}]*\}$/;

/** @typedef {{offers: Annotation[], explanation: string}} Evidence */

/**
 * @param {Client} client
 * @param {Snapshot} snapshot Of the whole document.
 * @returns {Promise<Evidence>}
 */
export async function evidenceIn(client, { offers }) {
  const details = offers.length ? await client.details(offers[0]).catch(() => null) : null;
  return { offers, explanation: details?.get("Score explanation") ?? "" };
}

export class Reading {
  /** @type {Span[]} */
  stretches = [];
  /** Of the text, if the model has said that it has more to read. */
  share = 1;
  /** @type {Annotation[]} */
  #offers = [];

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
    const [start, end] = JSON.parse(DATA.exec(explanation)?.[0] ?? "{}").read ?? [0, length];
    this.share = (end - start) / length;
    this.stretches = explanation ? [[start, end]] : this.#betweenOffers();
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
