// The editor's home in INCEpTION. It talks to INCEpTION only, which asks Maillon for suggestions.

import { keyOf } from "../state/spans.js";
import { same, Work } from "../state/work.js";
import { strings } from "../strings.js";
import { percent } from "../view/quoting.js";
import { EXPLETIVE, MENTION, PIECE } from "./client.js";
import { Disputes, passagesHidingVotes } from "./disputes.js";
import { Offers } from "./offers.js";
import { evidenceIn, Reading } from "./reading.js";
import { around, changesIn, remainderOf, send } from "./sending.js";
import { annotationsOf, JOINING, tablesOf } from "./tables.js";
import { Writer } from "./writer.js";

/** @import {Session} from "../state/session.js" */
/** @import {Adapter, Span, Step, Tables, Vote} from "../state/types.js" */
/** @import {Client, Snapshot} from "./client.js" */
/** @import {Labels} from "./labels.js" */
/** @import {Notes} from "./notes.js" */
/** @import {Page} from "./page.js" */
/** @import {Evidence} from "./reading.js" */

/** INCEpTION says when suggestions are added, but not when they only change. */
const LOOK_AGAIN_MS = [2000, 6000, 20_000];
/** What the first two of those looks bring is the answer to the gesture. The rest is held back. */
const ANSWER_MS = 8000;
const BETWEEN_LOOKS_MS = 1500;
const STEPS_BETWEEN_NOTES = 10;

/** @implements {Adapter} */
export class InceptionAdapter {
  home = null;
  recording = null;
  exported = null;
  stepsAtOnce = 1;
  /** The work as INCEpTION has it, without the steps that wait. */
  #saved;
  /** @type {Set<string>} */
  #joinedByArcs = new Set();
  /** The places of the suggestions that were accepted on this page. */
  #accepted = new Set();
  /** @type {Session} */
  #session = /** @type {any} */ (null);
  /** @type {Offers} */
  #offers = /** @type {any} */ (null);
  /** @type {Disputes} */
  #disputes = /** @type {any} */ (null);
  /** @type {Reading} */
  #reading = /** @type {any} */ (null);
  #snapshot;
  #firstEvidence;
  #writer;
  #isStale = false;
  #writes = 0;
  #stepsSinceNotes = 0;
  #nextLook = 0;
  #answersUntil = 0;
  #isLooking = false;
  #mustLookAgain = false;
  #isExplaining = false;
  /** @type {number[]} */
  #timers = [];

  /**
   * @param {{client: Client, page: Page, labels: Labels, notes: Notes}} parts
   * @param {Snapshot} snapshot
   * @param {Tables} noted
   * @param {Evidence} evidence
   */
  constructor({ client, page, labels, notes }, snapshot, noted, evidence) {
    this.client = client;
    this.page = page;
    this.labels = labels;
    this.notes = notes;
    this.key = `maillon ${parent.location.pathname} ${notes.key}`;
    this.#writer = new Writer(client, page);
    this.#snapshot = snapshot;
    this.#firstEvidence = evidence;
    this.#saved = new Work(noted);
    this.firstWork = this.#adopt(snapshot);
  }

  /** @param {Session} session */
  join(session) {
    this.#session = session;
    this.#offers = new Offers(
      this.client,
      this.labels,
      session.doc,
      this.#snapshot,
      session.opening.id,
    );
    this.#disputes = new Disputes(this.client, this.labels, session.doc);
    this.#disputes.take(this.#snapshot);
    this.#reading = new Reading(session.doc);
    this.#reading.take(this.#firstEvidence);
    this.#expectPredictions();
  }

  /** Past what was done in INCEpTION's own editor, unless all of the text came annotated. */
  get firstPassage() {
    const { doc } = this.#session;
    const isPassed = (/** @type {number} */ n) => doc.done.has(n) || this.#offers.cameAnnotated(n);
    const last = doc.passages.findLastIndex((_, n) => isPassed(n));
    const hasDoubts = [...doc.mentions.values()].some(({ own }) => own?.doubtful);
    const first = doc.passages.findIndex((_, n) => !isPassed(n));
    return hasDoubts || this.#disputes.haveArisen || last >= doc.passages.length - 2
      ? 0
      : Math.max(first, 0);
  }

  /** @param {Step} step */
  objection(step) {
    if (this.page.isReadOnly) return strings.inception.readOnly;
    const mentions = changesIn(step, "mentions");
    if (!this.page.canWrite(MENTION)) {
      const isOfficial = mentions.every(([, , old, now]) =>
        old
          ? !now && this.#accepted.has(keyOf(old.spans))
          : this.#offers.has(now.spans, now.entity),
      );
      const hasOthers = step.some(([table]) => table === "links" || table === "names");
      return isOfficial && !hasOthers ? "" : strings.inception.off;
    }
    const { work } = this.#session.doc;
    const after = (/** @type {string} */ id) =>
      (mentions.find(([, key]) => key === id) ?? [0, 0, 0, work.table("mentions").get(id)])[3];
    const changed = new Map(changesIn(step, "links").map(([, id, , link]) => [id, link]));
    const ends = [...new Map([...work.table("links"), ...changed]).values()]
      .flatMap((link) => (link ? [link.source, link.target] : []))
      .flatMap((id) => annotationsOf(after(id) ?? null, ""));
    if (ends.some(({ layer }) => layer !== MENTION)) return strings.inception.cannotLink;
    for (const [, , , now] of mentions.filter(([, , , mention]) => mention)) {
      if (now.spans.length > 1 && !now.referring) return strings.inception.cannotLink;
      const layer = now.spans.length > 1 ? PIECE : now.referring ? MENTION : EXPLETIVE;
      if (!this.page.canWrite(layer)) return strings.inception.noLayer(layer);
    }
    return "";
  }

  /** @param {Step[]} steps */
  async save([whole]) {
    const step = remainderOf(whole, this.#saved);
    if (!this.#saved.fits(step)) throw new RangeError(strings.inception.changedElsewhere);
    this.#writes += 1;
    const after = this.#saved.copy();
    after.apply(step);
    try {
      const isWidened = await this.#send(step, after);
      if (++this.#stepsSinceNotes >= STEPS_BETWEEN_NOTES || this.#session.saving.count === 1) {
        await this.#writer.checked(() =>
          this.notes.write(
            after,
            (key) => this.labels.labelOf(key, after),
            this.#disputes.haveArisen,
          ),
        );
        this.#stepsSinceNotes = 0;
      }
      this.#saved = after;
      return { refused: 0, isStale: isWidened };
    } catch (error) {
      if (error instanceof RangeError) await this.work();
      throw error;
    } finally {
      this.#writes += 1;
      this.#answersUntil = performance.now() + ANSWER_MS;
      this.#expectPredictions();
      if (performance.now() > this.#nextLook) this.look();
    }
  }

  async work() {
    this.#isStale = false;
    return this.#adopt(await this.client.look());
  }

  /** @param {number} focus */
  async suggestions(focus) {
    const { doc } = this.#session;
    this.prepare(doc.passageAt(focus));
    /** @type {Span[]} */
    const read = this.#isCuration ? [[0, doc.text.length]] : this.#reading.stretches;
    // Asking again would not make the model read on: only a change does.
    const state = { read, is_whole: false, is_finished: true, is_near: false };
    const changes = this.#offers.changes(this.#disputes.suggestions());
    const follows_gesture = performance.now() < this.#answersUntil;
    const { record } = this.#reading;
    return { ...changes, links: this.#snapshot.links, ...state, follows_gesture, record };
  }

  /** @param {number} passage */
  prepare(passage) {
    this.#offers.prepare(passage);
    if (!this.#isExplaining) this.#explainFocus();
  }

  /** @param {Span[]} spans */
  async prediction(spans) {
    const prediction = this.#disputes.prediction(spans) ?? (await this.#offers.prediction(spans));
    this.#session.takeNews();
    const mention = this.#session.doc.on(spans);
    /** @type {Promise<Vote | Vote[]>[]} */
    const remarks = mention ? this.#disputes.remarksOn(mention) : [];
    const annotation =
      mention?.own?.doubtful &&
      this.#snapshot.annotations.find(
        ({ span, layer }) => layer === MENTION && keyOf([span]) === keyOf(spans),
      );
    if (annotation)
      remarks.push(
        this.client.details(annotation).then(
          (details) => (details.get("votes") ? { kind: "remark", text: details.get("votes") } : []),
          () => [],
        ),
      );
    if (!remarks.length) return prediction;
    return { ...prediction, votes: Promise.all(remarks).then((all) => all.flat()) };
  }

  async merges() {
    return this.#offers.merges();
  }

  async status() {
    const { readOnlyNote, offNote } = strings.inception;
    const remark =
      this.#disputes.notice() ||
      (this.page.isReadOnly && readOnlyNote) ||
      (!this.page.canWrite(MENTION) && offNote) ||
      (this.#isCuration ? "" : this.#remarkOnModel());
    return { base: "", version: 0, learning: "", isStale: false, remark };
  }

  /** @param {Span[]} spans */
  async showFeatures(spans) {
    const { doc, saving } = this.#session;
    const [annotation] = annotationsOf(doc.on(spans)?.own ?? null, "");
    if (!annotation) return;
    await saving.finished();
    await this.#writer.turnTo(around(spans));
    this.page.showPanel();
    await this.#writer.select(annotation);
  }

  /** INCEpTION calls this after each change, ours or not. */
  onRendered() {
    if (!this.#isWriting) this.look();
  }

  /** New suggestions are waiting, and come into force at the next change or refresh. */
  onPredictions() {
    if (!this.#isWriting) this.client.refresh().catch(() => {});
  }

  /** Takes in the suggestions, and whatever has been changed by other means. */
  async look() {
    this.#mustLookAgain = this.#isLooking;
    if (this.#isLooking) return;
    this.#isLooking = true;
    const [began, writes] = [performance.now(), this.#writes];
    const snapshot = await this.client.look().catch(() => null);
    const evidence = snapshot && (await evidenceIn(this.client, snapshot));
    this.#isLooking = false;
    // In a long text a look is slow, and must not take most of the time from saving.
    this.#nextLook =
      performance.now() + Math.max(BETWEEN_LOOKS_MS, 3 * (performance.now() - began));
    if (!snapshot || !evidence) return;
    this.#snapshot = snapshot;
    this.#offers.take(snapshot);
    this.#disputes.take(snapshot);
    this.#reading.take(evidence);
    if (writes === this.#writes && !this.#isWriting) {
      const { mentions, links } = tablesOf(snapshot, this.#saved, this.labels);
      const known = this.#saved.toTables();
      this.#isStale ||= !same(mentions, known.mentions) || !same(links, known.links);
      this.#isStale ||= passagesHidingVotes(snapshot, known, this.#layout).length > 0;
    }
    this.#session.takeNews(this.#isStale);
    if (this.#mustLookAgain) this.onRendered();
  }

  close() {
    if (this.#isWriting) this.labels.keepForReload();
    this.client.isClosed = true;
    this.page.close();
    for (const timer of this.#timers) clearTimeout(timer);
  }

  /** One suggestion at a time, and never in the way of saving. */
  async #explainFocus() {
    const { state } = this.#session;
    this.#isExplaining = true;
    let count = 0;
    while (!this.#isWriting && (await this.#offers.explainNext(state.selection.passage))) count++;
    this.#isExplaining = false;
    if (count) this.#session.takeNews();
  }

  #remarkOnModel() {
    const { share } = this.#reading;
    if (share < 1) return strings.inception.partlyRead(percent(Math.min(share, 0.99)));
    const isBare = this.#offers.isEmpty && !this.#saved.table("mentions").size;
    return isBare ? strings.inception.noSuggestions : "";
  }

  get #isWriting() {
    return this.#session.saving.count > 0;
  }

  /**
   * @param {Step} step
   * @param {Work} after
   */
  async #send(step, after) {
    const renamed = changesIn(step, "names").map(([, key]) => key);
    for (const key of renamed) this.labels.forget(key);
    const moved = changesIn(step, "mentions").filter(
      ([, , old, now]) => old && old.entity !== now?.entity,
    );
    const parted = [...renamed, ...moved.map(([, , old]) => old.entity)].filter((key) =>
      this.#joinedByArcs.has(key),
    );
    const labelOf = (/** @type {string} */ key) => this.labels.labelOf(key, after);
    for (const key of new Set(parted)) await this.#replaceArcs(key);
    for (const [, , old, now] of changesIn(step, "mentions"))
      if (!old) this.#accepted.add(keyOf(now.spans));
    return send(this.#writer, step, after, new Set(renamed), labelOf);
  }

  /**
   * Gives one label to chains that arcs had joined. An arc would otherwise follow a mention that
   * leaves, and join its new entity to the old one.
   * @param {string} key
   */
  async #replaceArcs(key) {
    const labelOf = (/** @type {string} */ entity) => this.labels.labelOf(entity, this.#saved);
    await send(this.#writer, [], this.#saved, new Set([key]), labelOf);
    const spans = [...this.#saved.table("mentions").values()].flatMap((m) =>
      m.entity === key ? [m.spans[0]] : [],
    );
    await this.#writer.turnTo(around(spans));
    for (const span of spans) await this.#writer.unlink(span, (type) => JOINING.test(type));
    this.#joinedByArcs.delete(key);
  }

  /** @param {Snapshot} snapshot */
  #adopt(snapshot) {
    const { joinedByArcs, ...found } = tablesOf(snapshot, this.#saved, this.labels);
    const tables = { ...this.#saved.toTables(), ...found };
    for (const id of Object.keys(found.mentions)) {
      if (found.mentions[id].entity) delete tables.hints[id];
    }
    for (const number of passagesHidingVotes(snapshot, tables, this.#layout))
      delete tables.confirmed[number];
    this.#joinedByArcs = joinedByArcs;
    this.#saved = new Work(tables);
    return tables;
  }

  get #layout() {
    return { text: this.labels.text, passages: this.notes.passages };
  }

  /** There, the annotators have read the text, and their votes take the model's place. */
  get #isCuration() {
    return this.page.isCuration || this.#disputes.haveArisen;
  }

  #expectPredictions() {
    for (const timer of this.#timers) clearTimeout(timer);
    this.#timers = LOOK_AGAIN_MS.map((delay) => setTimeout(() => this.onPredictions(), delay));
  }
}
