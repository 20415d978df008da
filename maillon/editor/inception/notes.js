// The part of a person's work that is no annotation: the passages that they confirmed, and what they
// said of suggestions. It is kept in their preferences for the project, so it follows them to any
// browser, and neither a curator nor an export sees it.

import { keyOf } from "../spans.js";

/** @import {Layout, Span, Tables} from "../types.js" */
/** @import {Work} from "../work.js" */
/** @import {Client} from "./client.js" */

/**
 * @typedef {object} Note
 * @property {number} time
 * @property {Span[]} confirmed
 * @property {string[]} [rejected]
 * @property {[Span, string][]} [hints]
 * @property {Record<string, string>} [names]
 * @property {string[]} [apart]
 */

/** INCEpTION keeps 64,000 characters for all of a project's documents. */
const ROOM = 60_000;

export class Notes {
  /**
   * @param {Client} client
   * @param {string} key The document's.
   * @param {Layout["passages"]} passages
   */
  constructor(client, key, passages) {
    this.client = client;
    this.key = key;
    this.passages = passages;
  }

  /**
   * @param {(label: string) => string} keyOfLabel
   * @returns {Promise<Tables>}
   */
  async read(keyOfLabel) {
    /** @type {Partial<Note>} */
    const note = (await this.client.preferences())[this.key] ?? {};
    const { confirmed = [], rejected = [], hints = [], names = {}, apart = [] } = note;
    const flags = (/** @type {string[]} */ keys) =>
      Object.fromEntries(keys.map((k) => [k, /** @type {const} */ (true)]));
    const numbers = this.passages.flatMap(({ start, end }, number) =>
      confirmed.some((run) => run[0] <= start && end <= run[1]) ? [String(number)] : [],
    );
    return {
      mentions: {},
      links: {},
      names: Object.fromEntries(
        Object.entries(names).map(([label, name]) => [keyOfLabel(label), name]),
      ),
      hints: Object.fromEntries(
        hints.map(([span, label]) => [
          `m${keyOf([span])}`,
          { spans: [span], entity: keyOfLabel(label) },
        ]),
      ),
      rejected: flags(rejected),
      apart: flags(apart),
      confirmed: flags(numbers),
    };
  }

  /**
   * @param {Work} work
   * @param {(key: string) => string} labelOf
   */
  async write(work, labelOf) {
    const note = this.#noteOf(work, labelOf);
    // Another tab may have another document open.
    const notes = await this.client.preferences();
    notes[this.key] = note;
    const oldestFirst = Object.keys(notes)
      .filter((key) => key !== "relations")
      .sort((a, b) => notes[a].time - notes[b].time);
    const isFull = () => JSON.stringify(notes).length > ROOM;
    for (const key of oldestFirst) {
      if (isFull()) notes[key] = { time: notes[key].time, confirmed: notes[key].confirmed };
    }
    for (const key of oldestFirst) if (isFull()) delete notes[key];
    await this.client.keepPreferences(notes);
  }

  /**
   * @param {Work} work
   * @param {(key: string) => string} labelOf
   * @returns {Note}
   */
  #noteOf(work, labelOf) {
    /** @type {Span[]} */
    const confirmed = [];
    this.passages.forEach(({ start, end }, number) => {
      if (!work.table("confirmed").has(String(number))) return;
      const run = work.table("confirmed").has(String(number - 1)) ? confirmed.pop() : undefined;
      confirmed.push([run?.[0] ?? start, end]);
    });
    const isOpen = (/** @type {number} */ at) => !confirmed.some(([a, b]) => a <= at && at < b);
    const labelled = new Set([...work.table("mentions").values()].map(({ entity }) => entity));
    const names = [...work.table("names")].filter(([key]) => !labelled.has(key));
    return {
      time: Math.round(Date.now() / 1000),
      confirmed,
      rejected: [...work.table("rejected").keys()].filter((key) =>
        isOpen(Number.parseInt(key, 10)),
      ),
      hints: [...work.table("hints").values()].map(({ spans, entity }) => [
        spans[0],
        labelOf(entity),
      ]),
      names: Object.fromEntries(names.map(([key, name]) => [labelOf(key), name])),
      apart: [...work.table("apart").keys()],
    };
  }
}
