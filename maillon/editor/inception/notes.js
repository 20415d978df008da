// The part of a person's work that is no annotation: the passages that they confirmed, and what they
// said of suggestions. It is kept in their preferences for the project, so it follows them to any
// browser, and neither a curator nor an export sees it.

import { keyOf, pairKey, passageAt } from "../state/spans.js";

/** @import {Layout, Span, Tables} from "../state/types.js" */
/** @import {Work} from "../state/work.js" */
/** @import {Client} from "./client.js" */

/**
 * @typedef {object} Note
 * @property {2} version
 * @property {number} time
 * @property {Span[]} confirmed
 * @property {string} [counts] For each confirmed passage, one digit: how many mentions it had.
 * @property {boolean} [cutsAtFirstPause] How this document's passages are cut.
 * @property {Span[][]} [rejected]
 * @property {[Span, string][]} [hints]
 * @property {Record<string, string>} [names]
 * @property {Span[]} [declinedLinks]
 * @property {string[][]} [declinedMerges] Pairs of labels.
 */

/** INCEpTION keeps 64,000 characters for all of a project's documents. */
const ROOM = 60_000;
const BASE = 36;

export class Notes {
  /**
   * @param {Client} client
   * @param {string} key The document's.
   * @param {Layout["passages"]} passages
   * @param {Partial<Note>} first As it was when the document was opened.
   */
  constructor(client, key, passages, first) {
    this.first = first;
    this.client = client;
    this.key = key;
    this.passages = passages;
  }

  /**
   * Notes stay when INCEpTION resets a document or deletes a curation. So a passage that has lost
   * mentions is no longer confirmed, and if all are lost, nothing of the note holds.
   * @param {(label: string) => string} keyOfLabel
   * @param {number[]} starts Of the mentions that INCEpTION has now.
   * @returns {Tables}
   */
  read(keyOfLabel, starts) {
    const note = this.first;
    const numbers = this.passages.flatMap(({ start, end }, number) =>
      note.confirmed?.some((run) => run[0] <= start && end <= run[1]) ? [number] : [],
    );
    const counts = this.#counts(starts);
    // With a note that has no counts, only the loss of every mention shows.
    const had = (/** @type {number} */ rank) =>
      note.counts ? Number.parseInt(note.counts[rank], BASE) : Number(!starts.length);
    const lost = new Set(numbers.filter((number, rank) => counts[number] < had(rank)));
    const isReset = lost.size > 0 && !starts.length;
    const kept = isReset ? {} : note;
    const { rejected = [], hints = [], names = {}, declinedLinks = [], declinedMerges = [] } = kept;
    const byPlace = (/** @type {Span[][]} */ places) =>
      Object.fromEntries(places.map((spans) => [keyOf(spans), { spans }]));
    const pairs = declinedMerges.map((labels) => labels.map(keyOfLabel).sort());
    const confirmed = numbers.filter((number) => !isReset && !lost.has(number));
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
      rejected: byPlace(rejected.filter(([[start]]) => !lost.has(passageAt(this.passages, start)))),
      declined_links: byPlace(declinedLinks.map((span) => [span])),
      declined_merges: Object.fromEntries(
        pairs.map((entities) => [pairKey(entities), { entities }]),
      ),
      confirmed: Object.fromEntries(
        confirmed.map((number) => {
          const { start, end } = this.passages[number];
          return [number, { spans: [[start, end]] }];
        }),
      ),
    };
  }

  /**
   * @param {Work} work
   * @param {(key: string) => string} labelOf
   * @param {boolean} hasVotes INCEpTION remembers that a suggestion was rejected, but not a vote.
   */
  async write(work, labelOf, hasVotes) {
    const note = this.#noteOf(work, labelOf, hasVotes);
    // Another tab may have another document open.
    const notes = await this.client.preferences();
    notes[this.key] = note;
    const oldestFirst = Object.keys(notes)
      .filter((key) => key !== "relations")
      .sort((a, b) => notes[a].time - notes[b].time);
    const isFull = () => JSON.stringify(notes).length > ROOM;
    for (const key of oldestFirst) {
      const { version, time, confirmed, counts, cutsAtFirstPause } = notes[key];
      if (isFull()) notes[key] = { version, time, confirmed, counts, cutsAtFirstPause };
    }
    for (const key of oldestFirst) if (isFull()) delete notes[key];
    await this.client.keepPreferences(notes);
  }

  /**
   * @param {Work} work
   * @param {(key: string) => string} labelOf
   * @param {boolean} hasVotes
   * @returns {Note}
   */
  #noteOf(work, labelOf, hasVotes) {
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
      version: 2,
      cutsAtFirstPause: this.first.cutsAtFirstPause,
      time: Math.round(Date.now() / 1000),
      confirmed,
      counts: this.#counts([...work.table("mentions").values()].map(({ spans }) => spans[0][0]))
        .filter((_, number) => work.table("confirmed").has(String(number)))
        .map((count) => Math.min(count, BASE - 1).toString(BASE))
        .join(""),
      rejected: [...work.table("rejected").values()]
        .map(({ spans }) => spans)
        .filter(([[start]]) => hasVotes || isOpen(start)),
      hints: [...work.table("hints").values()].map(({ spans, entity }) => [
        spans[0],
        labelOf(entity),
      ]),
      names: Object.fromEntries(names.map(([key, name]) => [labelOf(key), name])),
      declinedLinks: [...work.table("declined_links").values()].map(({ spans }) => spans[0]),
      declinedMerges: [...work.table("declined_merges").values()].map(({ entities }) =>
        entities.map(labelOf),
      ),
    };
  }

  /**
   * How many mentions each passage has.
   * @param {number[]} starts
   */
  #counts(starts) {
    const counts = this.passages.map(() => 0);
    for (const start of starts) counts[passageAt(this.passages, start)] += 1;
    return counts;
  }
}
