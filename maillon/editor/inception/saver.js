// Brings INCEpTION's annotations into step with the work. One request for each mention could not keep
// up with a person. So new mentions are first noted as owed, which is one request for all. Maillon's
// saving recommender then offers just those, and its "Accept best" takes them in one more.

import { around, keyOf } from "../state/spans.js";
import { MENTION } from "./client.js";
import { annotationsFor, carryOut, planOf, refusalsAmong, sizeOf } from "./plan.js";
import { JOINING } from "./tables.js";

/** @import {Span} from "../state/types.js" */
/** @import {Work} from "../state/work.js" */
/** @import {Snapshot} from "./client.js" */
/** @import {Labels} from "./labels.js" */
/** @import {Notes} from "./notes.js" */
/** @import {Annotations, Change, Failure, Marked, Plan} from "./plan.js" */
/** @import {Writer} from "./writer.js" */

/**
 * @typedef {{offer: number, accept: number, look: number}} Times
 * @typedef {object} Surroundings
 * @property {() => boolean} isOvertaken Whether further steps are waiting.
 * @property {() => Promise<Snapshot>} lookAfresh At the whole document, with the latest offers.
 */

/** If the saving recommender is silent for so long, mentions are saved one by one. */
const PATIENCE_MS = 15_000;
/** While the person goes on, what is on offer is accepted only so often. */
const BETWEEN_ACCEPTS_MS = 8000;
/** In case INCEpTION does not say that offers have come. */
const BETWEEN_LOOKS_MS = 3000;
/** A mention that has just been drawn is about to get its label, or to become an expletive. */
const BEFORE_DRAWING_MS = 1500;
const ONE_BY_ONE = 5;
const TICK_MS = 30;

export class Saver {
  /** Whether INCEpTION has offers that no look has seen. */
  hasNews = false;
  /** @type {(mention: Marked) => string | undefined} */
  voteFor = () => undefined;
  /** @type {Annotations} */
  #written = { mentions: new Map(), links: new Map() };
  /** @type {Failure[]} */
  #failures = [];
  #isWidened = false;
  #isHelped = true;
  /** The saving recommender's last offers. If they change, it is alive. */
  #offered = "";
  /**
   * The times of these events, while anything is owed.
   * @type {Times | null}
   */
  #last = null;

  /**
   * @param {Writer} writer
   * @param {Notes} notes
   * @param {Labels} labels
   */
  constructor(writer, notes, labels) {
    this.writer = writer;
    this.notes = notes;
    this.labels = labels;
    const blank = { id: "", referring: true, doubtful: false };
    /**
     * The mentions that only the note has so far.
     * @type {Marked[]}
     */
    this.owed = (notes.first.owed ?? []).map(([span, label]) => ({
      ...blank,
      spans: [span],
      label,
    }));
  }

  /** @param {Annotations} written */
  adopt(written) {
    this.#written = written;
  }

  /**
   * Once the note has all of it, further steps may overtake. The last call leaves nothing owed.
   * @param {Work} work
   * @param {Surroundings} surroundings
   */
  async save(work, surroundings) {
    [this.#failures, this.#isWidened] = [[], false];
    const plan = planOf(this.#written, this.#wantedFor(work));
    for (const change of plan.changes) if (change.now) change.vote = this.voteFor(change.now);
    const offerable = new Set(plan.changes.filter((one) => this.#canBeOffered(one, plan)));
    const rest = { ...plan, changes: plan.changes.filter((one) => !offerable.has(one)) };
    const owed = [...offerable].map(({ now }) => /** @type {Marked} */ (now));
    await this.notes.writeAhead(work, owed, sizeOf(rest) ? rest : null);
    this.owed = owed;
    await this.#carryOut(rest, work);
    if ((await this.#payOwed(work, surroundings)) && !this.#failures.length)
      await this.notes.write(work);
    return { failures: this.#failures, isWidened: this.#isWidened };
  }

  /**
   * Gives one label to chains that arcs had joined. An arc would otherwise follow a mention that
   * leaves, and join its new entity to the old one.
   * @param {string} label That of the earliest chain.
   */
  async replaceArcs(label) {
    const members = [...this.#written.mentions.values()].filter((one) => one.label === label);
    const changes = members.map((one) => ({ old: one, now: one }));
    const { failures } = await carryOut(this.writer, { unlinks: [], changes, links: [] });
    const [refusal] = refusalsAmong(failures);
    if (refusal) throw new RangeError(refusal.cause);
    const spans = members.map((member) => member.spans[0]);
    if (spans.length) await this.writer.turnTo(around(spans));
    for (const span of spans) await this.writer.unlink(span, (type) => JOINING.test(type));
  }

  /** @param {Snapshot} snapshot */
  notice({ owedOffers }) {
    const offered = owedOffers.map(({ vid }) => vid).join();
    if (offered && offered !== this.#offered) {
      this.#isHelped = true;
      if (this.#last) this.#last.offer = performance.now();
    }
    this.#offered = offered;
  }

  /** @param {Work} work */
  #wantedFor(work) {
    return annotationsFor(work, (_, entity) => this.labels.labelOf(entity, work));
  }

  /**
   * Accepting an offer makes a mention on whole words, or labels one that has no label.
   * @param {Change} change
   * @param {Plan} plan
   */
  #canBeOffered({ old, now, vote }, { links }) {
    const isPlain = (/** @type {Marked} */ { spans, referring, doubtful }) =>
      spans.length === 1 && referring && !doubtful;
    if (!now || vote || !isPlain(now)) return false;
    const place = keyOf(now.spans);
    if (old && !(isPlain(old) && !old.label && keyOf(old.spans) === place)) return false;
    const isAnEnd = links.some((link) => [link.source, link.target].some(isAt(place)));
    const [span] = now.spans;
    return !isAnEnd && this.labels.labeller.isOnWords(span) && !this.writer.hasValuesFor(span);
  }

  /**
   * @param {Plan} plan
   * @param {Work} work
   */
  async #carryOut(plan, work) {
    const { mentions } = this.#written;
    const { failures, isWidened } = await carryOut(this.writer, plan);
    this.#failures.push(...failures);
    this.#isWidened ||= isWidened;
    for (const { old } of plan.changes) if (old) mentions.delete(keyOf(old.spans));
    for (const { now } of plan.changes) if (now) mentions.set(keyOf(now.spans), now);
    if (plan.unlinks.length || plan.links.length) this.#written.links = this.#wantedFor(work).links;
  }

  /**
   * Returns false if it has left the rest to the next call.
   * @param {Work} work
   * @param {Surroundings} surroundings
   */
  async #payOwed(work, { isOvertaken, lookAfresh }) {
    const since = (/** @type {number} */ time) => performance.now() - time;
    const began = performance.now();
    this.#last ??= { offer: began, accept: began, look: began };
    const last = this.#last;
    const canAccept = () => this.notes.isInDocument && this.writer.page.canAcceptOwed;
    while (this.owed.length) {
      const isLookDue = this.hasNews || (this.#isHelped && since(last.look) > BETWEEN_LOOKS_MS);
      if (canAccept() && isLookDue) {
        this.hasNews = false;
        await this.#acceptIfOwed(await lookAfresh(), last);
        last.look = performance.now();
      }
      const hasLabels = this.owed.some(({ label }) => label);
      if (!hasLabels) last.offer = performance.now();
      this.#isHelped &&= since(last.offer) < PATIENCE_MS;
      if (canAccept() && this.#isHelped && (hasLabels || since(began) < BEFORE_DRAWING_MS))
        await new Promise((resolve) => setTimeout(resolve, TICK_MS));
      else await this.#saveOneByOne(work);
      const mustFinish = !this.notes.isInDocument || this.#failures.length || this.#isWidened;
      if (this.owed.length && isOvertaken() && !mustFinish) return false;
    }
    this.#last = null;
    return true;
  }

  /**
   * Only a few, in case the offers come after all.
   * @param {Work} work
   */
  async #saveOneByOne(work) {
    const some = this.owed.slice(0, this.#failures.length ? Infinity : ONE_BY_ONE);
    const changes = some.map((now) => ({ old: null, now }));
    await this.#carryOut({ unlinks: [], changes, links: [] }, work);
    this.owed = this.owed.slice(some.length);
  }

  /**
   * The offers may answer an earlier note. If one of them is no longer wanted, none is accepted.
   * @param {Snapshot} snapshot No offer can change between this look and the next request.
   * @param {Times} last
   */
  async #acceptIfOwed({ owedOffers }, last) {
    const labels = new Map(this.owed.map(({ spans, label }) => [keyOf(spans), label]));
    const areOwed = owedOffers.every(({ span, label }) => labels.get(keyOf([span])) === label);
    if (!owedOffers.length || !areOwed) return;
    const isDue = performance.now() - last.accept > BETWEEN_ACCEPTS_MS;
    if (owedOffers.length < this.owed.filter(({ label }) => label).length && !isDue) return;
    const annotations = await this.writer.acceptOwed(around(owedOffers.map(({ span }) => span)));
    const found = annotations.filter(({ layer }) => layer === MENTION);
    const saved = new Map(found.map(({ span, label }) => [keyOf([span]), label]));
    const isSaved = (/** @type {Marked} */ { spans, label }) => saved.get(keyOf(spans)) === label;
    const accepted = this.owed.filter(isSaved);
    for (const mention of accepted) this.#written.mentions.set(keyOf(mention.spans), mention);
    this.owed = this.owed.filter((mention) => !isSaved(mention));
    last.accept = performance.now();
  }
}

/** @param {string} place */
const isAt = (place) => (/** @type {Span} */ span) => keyOf([span]) === place;
