// The part of a person's work that is no annotation: the passages that they confirmed, what they said
// of suggestions, and what has yet to be saved. `glozz_io/formats/inception/progress.py` reads it too.

import { keyOf, pairKey, passageAt } from "../state/spans.js";
import { sizeOf } from "./plan.js";

/** @import {Layout, Span, Tables} from "../state/types.js" */
/** @import {Work} from "../state/work.js" */
/** @import {Curation} from "./disputes.js" */
/** @import {Labels} from "./labels.js" */
/** @import {InDocument, InPreferences} from "./note_stores.js" */
/** @import {Marked, Plan} from "./plan.js" */

/**
 * @typedef {object} Note
 * @property {2} version
 * @property {Span[]} confirmed
 * @property {string} [counts] For each confirmed passage, one digit: how many mentions it had.
 * @property {boolean} [cutsAtFirstPause] How this document's passages are cut.
 * @property {Span[][]} [rejected]
 * @property {[Span, string][]} [hints]
 * @property {Record<string, string>} [names]
 * @property {Span[]} [declinedLinks]
 * @property {string[][]} [declinedMerges] Pairs of labels.
 * @property {[id: string, span: Span, text: string][]} [remarks] The notes that the person wrote.
 * @property {[wording: string, character: string][]} [cast] The rows that the person has checked.
 * @property {number} [settled] About how many mentions have no doubt. Work in another editor shows by it.
 * @property {[Span, string][]} [owed] The person's mentions that may not be annotations yet.
 * @property {[offset: number, time: number]} [wanted] Where the model is asked to read.
 * @property {Curation} [curation]
 * @property {Plan} [begun] Changes that may have been made only in part.
 */

const BASE = 36;
/** So that one mention more or less does not cost a new note. */
const ROUNDING = 5;

export class Notes {
  /** As it was last stored, if that is known. */
  #stored = "";
  #isAhead;
  /** @type {Partial<Note>} */
  #latest;
  /** @type {(isCurated: (spans: Span[]) => boolean) => Curation | undefined} */
  curation = () => undefined;

  /**
   * @param {InDocument | InPreferences} store
   * @param {Labels} labels
   * @param {Layout["passages"]} passages
   * @param {Partial<Note>} first As it was when the document was opened.
   */
  constructor(store, labels, passages, first) {
    this.store = store;
    this.isInDocument = store.isInDocument;
    this.labels = labels;
    this.passages = passages;
    this.first = this.#latest = first;
    this.#isAhead = Boolean(first.owed || first.begun);
  }

  /** Whether the note speaks of changes that are under way. */
  get isAhead() {
    return this.#isAhead;
  }

  /**
   * Preferences stay when INCEpTION resets a document or deletes a curation. So a passage that has
   * lost mentions is no longer confirmed, and if all are lost, nothing of the note holds.
   * @param {number[]} starts Of the mentions that INCEpTION has now.
   * @returns {Tables}
   */
  read(starts) {
    const keyOfLabel = (/** @type {string} */ label) => this.labels.keyOf(label);
    const note = this.first;
    const numbers = this.passages.flatMap(({ start, end }, number) =>
      note.confirmed?.some((run) => run[0] <= start && end <= run[1]) ? [number] : [],
    );
    const counts = this.#counts(starts);
    // With a note that has no counts, only the loss of every mention shows.
    const had = (/** @type {number} */ rank) =>
      note.counts ? Number.parseInt(note.counts[rank], BASE) : Number(!starts.length);
    const lost = new Set(numbers.filter((n, rank) => !this.isInDocument && counts[n] < had(rank)));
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
      cast: Object.fromEntries(
        (note.cast ?? []).map(([words, character]) => [words, { character }]),
      ),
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
      notes: Object.fromEntries(
        (note.remarks ?? []).map(([id, span, text]) => [id, { spans: [span], text, by: null }]),
      ),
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

  /** @param {Work} work */
  write(work) {
    return this.#keep(this.#noteOf(work));
  }

  /**
   * Before changes that take several requests, so that the next opening can finish them.
   * @param {Work} work
   * @param {Marked[]} owed
   * @param {Plan | null} begun
   */
  async writeAhead(work, owed, begun) {
    const [{ old, now } = { old: null, now: null }] = begun?.changes ?? [];
    const isOneRequest = old?.spans.length === 1 && (!now || now.referring === old.referring);
    const isShort = !begun || (sizeOf(begun) === 1 && isOneRequest && !now?.spans[1]);
    if (!this.isInDocument || (isShort && !owed.length && !this.#isAhead)) return;
    await this.#keep({
      ...this.#noteOf(work),
      owed: owed.map(({ spans, label }) => [spans[0], label]),
      begun: isShort ? undefined : begun,
    });
  }

  /**
   * INCEpTION asks the model again only after a change. This one says nothing new of the work.
   * @param {number} offset
   */
  askFor(offset) {
    return this.#keep({ version: 2, confirmed: [], ...this.#latest, wanted: [offset, Date.now()] });
  }

  /** INCEpTION's own undo button can change it. */
  distrust() {
    this.#stored = "";
  }

  /** @param {Note} note */
  async #keep(note) {
    const content = JSON.stringify(note);
    if (content === this.#stored) return;
    this.#stored = "";
    await this.store.write(note);
    this.#stored = content;
    this.#latest = note;
    this.#isAhead = Boolean(note.owed);
  }

  /**
   * @param {Work} work
   * @returns {Note}
   */
  #noteOf(work) {
    const labelOf = (/** @type {string} */ key) => this.labels.labelOf(key, work);
    const mentions = [...work.table("mentions").values()];
    /** @type {Span[]} */
    const confirmed = [];
    this.passages.forEach(({ start, end }, number) => {
      if (!work.table("confirmed").has(String(number))) return;
      const run = work.table("confirmed").has(String(number - 1)) ? confirmed.pop() : undefined;
      confirmed.push([run?.[0] ?? start, end]);
    });
    const labelled = new Set(mentions.map(({ entity }) => entity));
    const names = [...work.table("names")].filter(([key]) => !labelled.has(key));
    const settled = mentions.filter((m) => m.referring && !m.doubtful && m.spans.length === 1);
    const places = new Set(mentions.map(({ spans }) => keyOf(spans)));
    const counts = this.#counts(mentions.map(({ spans }) => spans[0][0]))
      .filter((_, number) => work.table("confirmed").has(String(number)))
      .map((count) => Math.min(count, BASE - 1).toString(BASE));
    return {
      version: 2,
      cutsAtFirstPause: this.first.cutsAtFirstPause,
      confirmed,
      curation: this.curation((spans) => places.has(keyOf(spans))),
      ...(this.isInDocument
        ? { settled: Math.round(settled.length / ROUNDING) * ROUNDING }
        : { counts: counts.join("") }),
      rejected: [...work.table("rejected").values()].map(({ spans }) => spans),
      hints: [...work.table("hints").values()].map(({ spans, entity }) => [
        spans[0],
        labelOf(entity),
      ]),
      names: Object.fromEntries(names.map(([key, name]) => [labelOf(key), name])),
      remarks: [...work.table("notes")].map(([id, { spans, text }]) => [id, spans[0], text]),
      cast: [...work.table("cast")].map(([wording, { character }]) => [wording, character]),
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
