// The editor's home in INCEpTION. It talks to INCEpTION only, which asks Maillon for suggestions.

import { _ } from "../messages.js";
import { around, keyOf } from "../state/spans.js";
import { same, Work } from "../state/work.js";
import { percent } from "../view/quoting.js";
import { DocumentsCast } from "./cast_home.js";
import { EXPLETIVE, MENTION, PIECE } from "./client.js";
import { Disputes } from "./disputes.js";
import { Offers } from "./offers.js";
import { annotationsFor } from "./plan.js";
import { evidenceIn, Reading } from "./reading.js";
import { CANNOT_LINK, CHANGED_ELSEWHERE, GESTURES_ARE_OFF } from "./refusals.js";
import { Saver } from "./saver.js";
import { changesIn, restoreIds, sifted } from "./steps.js";
import { annotationsOf, tablesOf, withOwed } from "./tables.js";
import { passagesHidingVotes } from "./versions.js";

/** @import {Operation} from "../state/operations.js" */
/** @import {Session} from "../state/session.js" */
/** @import {Adapter, Span, Step, Tables, Vote} from "../state/types.js" */
/** @import {Snapshot} from "./client.js" */
/** @import {Labels} from "./labels.js" */
/** @import {Notes} from "./notes.js" */
/** @import {Failure} from "./plan.js" */
/** @import {Evidence} from "./reading.js" */
/** @import {Writer} from "./writer.js" */

/** INCEpTION says when suggestions are added, but not when they only change. */
const LOOK_AGAIN_MS = [2000, 6000, 20_000];
/** What the first two of those looks bring is the answer to the gesture. The rest is held back. */
const ANSWER_MS = 8000;
const MOST_NAMED = 8;

/** @implements {Adapter} */
export class InceptionAdapter {
  home = null;
  recording = null;
  exported = null;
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
  /** @type {DocumentsCast} */
  #cast = /** @type {any} */ (null);
  #snapshot;
  #firstEvidence;
  #writer;
  #saver;
  #isChangedElsewhere = false;
  /**
   * Where the model is to read, until that has had its turn among the steps.
   * @type {number | null}
   */
  #wanted = null;
  #writes = 0;
  #answersUntil = 0;
  #isLooking = false;
  #mustLookAgain = false;
  #isExplaining = false;
  /** @type {number[]} */
  #timers = [];

  /**
   * @param {{writer: Writer, labels: Labels, notes: Notes}} parts
   * @param {string} key The document's.
   * @param {Snapshot} snapshot
   * @param {Tables} noted
   * @param {Evidence} evidence
   */
  constructor({ writer, labels, notes }, key, snapshot, noted, evidence) {
    this.client = writer.client;
    this.page = writer.page;
    this.labels = labels;
    this.notes = notes;
    this.key = `maillon ${parent.location.pathname} ${key}`;
    this.#writer = writer;
    this.#saver = new Saver(writer, notes, labels);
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
    this.#disputes = new Disputes(this.client, this.labels, session, this.notes.first.curation);
    this.#disputes.take(this.#snapshot);
    this.notes.curation = (isCurated) => this.#disputes.noted(isCurated);
    this.#saver.voteFor = (mention) => this.#disputes.voteFor(mention);
    this.#reading = new Reading(session.doc);
    this.#cast = new DocumentsCast(session.doc, this.labels);
    this.#takeEvidence(this.#firstEvidence);
    this.#expectPredictions();
    // By then the editor is built, and has the steps that waited for a reload.
    queueMicrotask(() => {
      if (this.notes.isAhead) this.#saveAgain();
      this.#readVotes();
    });
  }

  /** Only where the model suggests, and the person's changes can reach it. */
  get cast() {
    return this.notes.isInDocument && !this.page.isCuration ? this.#cast : null;
  }

  /** INCEpTION gives a curator's editor the annotators' mentions, but not their notes. */
  get onNotes() {
    return this.notes.isInDocument
      ? _(
          "A note is in the export, but does not show in a curation. It is never learned or published.",
        )
      : _("In this project, nobody else sees a note, and no export has it.");
  }

  /** Whether to leave now would leave a curation half merged. */
  get isMerging() {
    return this.#disputes.isBusy && !this.page.isReadOnly;
  }

  /** @param {Operation} operation */
  complete(operation) {
    this.#disputes.addLinks(operation);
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
    if (this.page.isReadOnly)
      return _("This document is finished or locked, so it cannot be changed.");
    const mentions = changesIn(step, "mentions");
    if (!this.page.canWrite(MENTION)) {
      const isOfficial = mentions.every(([, , old, now]) =>
        old
          ? !now && this.#accepted.has(keyOf(old.spans))
          : this.#offers.has(now.spans, now.entity),
      );
      const hasOthers = step.some(([table]) => table === "links" || table === "names");
      return isOfficial && !hasOthers ? "" : GESTURES_ARE_OFF;
    }
    const { work } = this.#session.doc;
    const after = (/** @type {string} */ id) =>
      (mentions.find(([, key]) => key === id) ?? [0, 0, 0, work.table("mentions").get(id)])[3];
    const changed = new Map(changesIn(step, "links").map(([, id, , link]) => [id, link]));
    const ends = [...new Map([...work.table("links"), ...changed]).values()]
      .flatMap((link) => (link ? [link.source, link.target] : []))
      .flatMap((id) => after(id) ?? []);
    if (ends.some(({ spans, referring }) => spans.length > 1 || !referring)) return CANNOT_LINK;
    for (const [, , , now] of mentions.filter(([, , , mention]) => mention)) {
      if (now.spans.length > 1 && !now.referring) return CANNOT_LINK;
      const layer = now.spans.length > 1 ? PIECE : now.referring ? MENTION : EXPLETIVE;
      if (!this.page.canWrite(layer))
        return _("This project has no layer “{title}”, so it cannot hold that.", { title: layer });
    }
    return "";
  }

  /** @param {Step[]} steps */
  async save(steps) {
    const wanted = this.#wanted;
    this.#wanted = null;
    if (wanted !== null && steps.length === 1 && !steps[0].length) return this.#askFor(wanted);
    if (restoreIds(steps, this.#saved)) await this.work();
    const { step, misfits } = sifted(steps, this.#saved);
    this.#writes += 1;
    const after = this.#saved.copy();
    after.apply(step);
    // The person confirmed these with a change that they do not have.
    const lacking = misfits.flatMap((rank) => this.#session.doc.passagesOf(steps[rank]));
    for (const [, number] of changesIn(step, "confirmed"))
      if (lacking.includes(Number(number))) after.table("confirmed").delete(number);
    try {
      await this.#prepareLabels(step);
      if (!this.notes.isInDocument) await this.#reject(step);
      const { failures, isWidened } = await this.#saver.save(after, {
        isOvertaken: () => this.#session.saving.waiting.length > 0,
        lookAfresh: () => this.client.refresh().then(() => this.#takeLook()),
      });
      this.#saved = after;
      const refusal = failures.length ? await this.#refusalOf(steps, failures) : null;
      const ranks = [...new Set([...misfits, ...(refusal?.ranks ?? [])])];
      if (!ranks.length) return { refused: 0, isStale: isWidened };
      const cause = refusal?.cause ?? CHANGED_ELSEWHERE;
      return { refused: ranks.length, ranks, isStale: true, cause };
    } catch (error) {
      if (error instanceof RangeError) await this.work();
      throw error;
    } finally {
      this.#writes += 1;
      this.#answersUntil = performance.now() + ANSWER_MS;
      this.#expectPredictions();
    }
  }

  async work() {
    const tables = this.#adopt(await this.client.look());
    if (this.#isChangedElsewhere && this.notes.isInDocument) {
      this.notes.distrust();
      setTimeout(() => this.#saveAgain());
    }
    this.#isChangedElsewhere = false;
    return tables;
  }

  /** @param {number} focus */
  async suggestions(focus) {
    const { doc } = this.#session;
    this.prepare(doc.passageAt(focus));
    /** @type {Span[]} */
    const read = this.#isCuration ? this.#disputes.read : this.#reading.stretches;
    // Asking again here would not make the model read on: only a change in the document does.
    const state = { read, is_whole: false, is_finished: true, is_near: false };
    const changes = this.#offers.changes(this.#isCuration ? this.#disputes.suggestions() : null);
    const follows_gesture = performance.now() < this.#answersUntil;
    const { record } = this.#reading;
    const links = this.#isCuration ? [] : this.#snapshot.links;
    return { ...changes, links, ...state, ...(this.cast?.inForce ?? {}), follows_gesture, record };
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
    /** @type {(Vote | Promise<Vote | Vote[]>)[]} */
    const remarks = this.#disputes.votesOn(spans);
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
    setTimeout(() => this.#readOn()); // the first call comes while the editor is being built
    const remark =
      (this.page.isReadOnly && _("Read-only")) ||
      (!this.page.canWrite(MENTION) &&
        _("Only confirming and rejecting suggestions work on this page")) ||
      this.#disputes.notice() ||
      (this.#isCuration ? "" : this.#remarkOnModel()) ||
      (this.notes.isInDocument && this.page.isRobotClosed
        ? _("Saving is much quicker while the robot’s sidebar is open")
        : "");
    return { base: "", version: 0, learning: "", isStale: false, remark };
  }

  /** @param {Span[]} spans */
  async showFeatures(spans) {
    const { doc, saving } = this.#session;
    const own = doc.on(spans)?.own;
    if (!own) return;
    const [annotation] = annotationsOf({ ...own, label: "" });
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
    if (this.#isWriting) this.#saver.hasNews = true;
    else this.client.refresh().catch(() => {});
  }

  /** Takes in the suggestions, and whatever has been changed by other means. */
  async look() {
    this.#mustLookAgain = this.#isLooking;
    if (this.#isLooking) return;
    this.#isLooking = true;
    const writes = this.#writes;
    const snapshot = await this.#takeLook().catch(() => null);
    this.#isLooking = false;
    if (snapshot && writes === this.#writes && !this.#isWriting && this.#differs(snapshot)) {
      this.#isChangedElsewhere = true;
      this.#session.takeNews(true);
    }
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

  /** Has the model read the passages in focus, without waiting for an edit. */
  #readOn() {
    const session = this.#session;
    const { passage } = session.state.selection;
    const unread = [passage, passage + 1].find((n) => session.lacksSuggestions(n));
    const mayAsk = this.notes.isInDocument && !this.#isCuration && !this.page.isReadOnly;
    if (unread === undefined || !mayAsk || this.#isWriting || this.notes.isAhead) return;
    if (!this.#reading.isTimeToAsk(unread)) return;
    this.#wanted = session.doc.passages[unread].start;
    this.#saveAgain();
  }

  /**
   * It is no gesture, so its failure is not reported.
   * @param {number} offset
   */
  async #askFor(offset) {
    await this.notes.askFor(offset).catch(() => {});
    this.#expectPredictions();
    return { refused: 0, isStale: false };
  }

  #remarkOnModel() {
    const { share } = this.#reading;
    if (share < 1 && this.notes.isInDocument)
      return _("The model has read {share} so far", { share: percent(Math.min(share, 0.99)) });
    if (share < 1)
      return _("The model has read {share} so far. Each change takes it further", {
        share: percent(Math.min(share, 0.99)),
      });
    const isBare = this.#offers.isEmpty && !this.#saved.table("mentions").size;
    return isBare ? _("No suggestions. The document is blind, or Maillon has not answered") : "";
  }

  get #isWriting() {
    return this.#session.saving.count > 0;
  }

  async #takeLook() {
    const snapshot = await this.client.look();
    const evidence = await evidenceIn(this.client, snapshot);
    this.#snapshot = snapshot;
    this.#saver.notice(snapshot);
    this.#offers.take(snapshot);
    this.#disputes.take(snapshot);
    this.#takeEvidence(evidence);
    this.#session.takeNews();
    this.#readVotes();
    return snapshot;
  }

  /** @param {Evidence} evidence */
  #takeEvidence(evidence) {
    this.#reading.take(evidence);
    this.#offers.brief(this.#reading.data);
    this.#cast.take(this.#reading.data);
  }

  /**
   * Whether the work has been changed by other means, or a vote has come for a confirmed passage.
   * @param {Snapshot} snapshot
   */
  #differs(snapshot) {
    const found = tablesOf(withOwed(snapshot, this.#saver.owed), this.#saved, this.labels);
    const known = this.#saved.toTables();
    const isAlike = same(found.mentions, known.mentions) && same(found.links, known.links);
    return !isAlike || passagesHidingVotes(snapshot, known, this.#layout).length > 0;
  }

  /** After a failure, the next look starts it again. */
  #readVotes() {
    this.#disputes.readOn(!this.page.isReadOnly && this.page.canWrite(MENTION)).catch(() => {});
  }

  /** Saves what the note has ahead of the annotations, or the other way round. */
  #saveAgain() {
    if (!this.page.isReadOnly && !this.#isWriting) this.#session.saving.add([], []);
  }

  /** @param {Step} step */
  async #prepareLabels(step) {
    const renamed = changesIn(step, "names").map(([, key]) => key);
    const mentions = changesIn(step, "mentions");
    const left = mentions.flatMap(([, , old, now]) =>
      old && old.entity !== now?.entity ? [old.entity] : [],
    );
    for (const key of [...renamed, ...left]) {
      if (!this.#joinedByArcs.has(key)) continue;
      await this.#saver.replaceArcs(this.labels.labelOf(key, this.#saved));
      this.#joinedByArcs.delete(key);
    }
    for (const key of renamed) this.labels.forget(key);
    for (const [, , old, now] of mentions) if (!old) this.#accepted.add(keyOf(now.spans));
  }

  /**
   * Where Maillon's server does not get the note, INCEpTION has to hide what was rejected.
   * @param {Step} step
   */
  async #reject(step) {
    for (const [, , , rejected] of changesIn(step, "rejected")) {
      if (rejected?.spans.length !== 1) continue;
      await this.#writer.turnTo(rejected.spans[0]);
      await this.#writer.reject(rejected.spans[0]);
    }
  }

  /**
   * A passage that lacks one of its mentions is not confirmed.
   * @param {Step[]} steps
   * @param {Failure[]} failures
   */
  async #refusalOf(steps, failures) {
    const { doc } = this.#session;
    // A step that renames an entity speaks of none of its mentions.
    const mentions = this.#saved.table("mentions");
    const ids = new Set(failures.flatMap(({ id }) => [id, mentions.get(id)?.entity]));
    for (const { span } of failures)
      this.#saved.table("confirmed").delete(String(doc.passageAt(span[0])));
    await this.work();
    await this.notes.write(this.#saved).catch(() => {});
    const ranks = steps.flatMap((step, rank) => (step.some(([, id]) => ids.has(id)) ? [rank] : []));
    if (ranks.length) return { ranks, cause: failures[0].cause };
    const words = failures.map(({ span }) => `« ${doc.wordsOf({ spans: [span] })} »`);
    const cause = `${failures[0].cause} ${_("It concerns {mentions}.", { mentions: words.slice(0, MOST_NAMED).join(", ") })}`;
    return { ranks: [steps.length - 1], cause };
  }

  /** @param {Snapshot} snapshot */
  #adopt(snapshot) {
    const read = (/** @type {Snapshot} */ one) => tablesOf(one, this.#saved, this.labels);
    const { joinedByArcs, labelById, ...written } = read(snapshot);
    const { mentions, links, names } = read(withOwed(snapshot, this.#saver.owed));
    const tables = { ...this.#saved.toTables(), mentions, links, names };
    for (const id of Object.keys(mentions)) if (mentions[id].entity) delete tables.hints[id];
    for (const number of passagesHidingVotes(snapshot, tables, this.#layout))
      delete tables.confirmed[number];
    this.#joinedByArcs = joinedByArcs;
    this.#saved = new Work(tables);
    // Chains that an arc joins keep their own labels, until one of their mentions leaves.
    const labelOf = (/** @type {string} */ id, /** @type {string} */ entity) =>
      joinedByArcs.has(entity) ? this.labels.labelOf(entity, this.#saved) : labelById.get(id) || "";
    this.#saver.adopt(annotationsFor(new Work({ ...tables, ...written }), labelOf));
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
