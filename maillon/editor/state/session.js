// One open document, apart from its page: the work, its history, saving, and fresh suggestions.

import { _ } from "../messages.js";
import { conflictsIn } from "./conflicts.js";
import { EditorState } from "./editor_state.js";
import { currentMemory } from "./migrations.js";
import { Operation } from "./operations.js";
import { Saving } from "./saving.js";
import { composed, entitiesIn, inverse } from "./work.js";

/** @import {Transaction} from "./editor_state.js" */
/** @import {Adapter, Answer, Opening, Span, Status, Step, Tally} from "./types.js" */

/**
 * @typedef {{passage: number, mention: string | null}} Place Where an undoing goes back to.
 * @typedef {{step: Step, place: Place, correction?: string}} Gesture
 *   A correction of the text has no step, but the id by which the server can undo it.
 * @typedef {{count: number, passages: number[], words: string[], cause: string}} Refusal
 * @typedef {{sending: Step[], waiting: Step[], past: Gesture[], future: Gesture[], refusal: Refusal | null}} Memory
 * @typedef {object} Listener
 * @property {(cause: "work" | "suggestions" | "status") => void} onChange
 * @property {(message: string) => void} onNotice
 */

const POLL_MS = 2000;
const PAUSE_MS = 1500;
const NOTICING_MS = 600;
const REMEMBERED_GESTURES = 200;

export class Session {
  /** @type {Gesture[]} */
  past = [];
  /** @type {Gesture[]} */
  future = [];
  /**
   * The stretches that the model has read.
   * @type {Span[]}
   */
  read = [];
  /** @type {Status | null} */
  status = null;
  /** @type {Tally | null} */
  record = null;
  /** @type {Span[]} */
  setAside = [];
  /**
   * The steps that were not taken, until the person says that they have seen it.
   * @type {Refusal | null}
   */
  refusal = null;
  isReading = true;
  /** Whether the suggestions know of every step. */
  isFresh = false;
  hasFailed = false;
  /** Whether only those near the focus do. The others follow at the next pause. */
  isPartial = false;
  /**
   * Until the work is reloaded, which shows what stood in their way.
   * @type {Step[]}
   */
  #refused = [];
  #steps = 0;
  #pause = 0;
  #hasPaused = false;
  #isAsking = false;
  #isStale = false;
  /** Whether the suggestions have yet to follow a change of the work. */
  #isAnswerDue = false;
  /** @type {{passage: number} | null} */
  #unnoticed = null;
  /** @type {Set<string>} */
  #unsavedEntities = new Set();

  /**
   * @param {Opening} opening
   * @param {Adapter} adapter
   * @param {Listener} listener
   */
  constructor(opening, adapter, listener) {
    this.state = new EditorState(opening.layout, opening.work, opening);
    this.doc = this.state.doc;
    this.opening = opening;
    this.adapter = adapter;
    this.listener = listener;
    this.saving = new Saving(adapter, {
      onChange: () => listener.onChange("status"),
      onSaved: (refused, isStale, cause) => {
        if (refused.length) this.#noteRefusal(refused, cause ?? "");
        this.#isStale ||= isStale || refused.length > 0;
        this.#follow();
      },
    });
  }

  start() {
    this.adapter.join?.(this);
    this.#follow();
    this.#poll();
  }

  /**
   * Does one gesture, and returns what `act` returned.
   * @template T
   * @param {(operation: Operation) => T} act
   */
  perform(act) {
    const { passage, mention } = this.state.selection;
    const operation = new Operation(this.doc, this.opening.is_expletive_a_value);
    const result = act(operation);
    this.adapter.complete?.(operation);
    const { step } = operation;
    if (step.length) {
      this.#check(step);
      this.past.push({ step, place: { passage, mention } });
      this.future = [];
      this.#apply(step);
    }
    return result;
  }

  /**
   * Adds to the last gesture, with which it is then undone.
   * @param {(operation: Operation) => void} act
   */
  amend(act) {
    const { past } = this;
    const [last, count] = [past.at(-1), past.length];
    this.perform(act);
    if (last && past.length > count) last.step = composed(last.step, past.splice(count)[0].step);
  }

  undo() {
    return this.#travel(this.past, this.future, inverse);
  }

  redo() {
    return this.#travel(this.future, this.past, (step) => step);
  }

  /**
   * @param {Opening} opening Of the text as it has been corrected.
   * @param {Answer} [answer] The suggestions that stand until the model has read it again.
   */
  takeText(opening, answer) {
    Object.assign(this.opening, opening);
    this.#awaitAnswer();
    this.read = answer?.read ?? [];
    this.setAside = [];
    this.state.apply({ type: "text", layout: opening.layout, tables: opening.work });
    if (answer) this.state.apply({ type: "suggestions", answer, isFresh: false });
    this.#follow();
  }

  /** The last gesture may change suggestions far away, which must not wait for a pause. */
  followEverywhere() {
    this.#hasPaused = true;
  }

  /** The adapter has other suggestions than it last gave, and if `isStale`, other work. */
  takeNews(isStale = false) {
    this.#isStale ||= isStale;
    this.isFresh = false;
    this.#follow();
  }

  /** Whether the passage in focus has changed by itself too lately for anyone to have seen it. */
  get hasJustChanged() {
    return this.#unnoticed?.passage === this.state.selection.passage;
  }

  /** @param {number} passage */
  hasRead(passage) {
    // Its suggestions stay on screen even if the model has stopped.
    if (passage === this.state.selection.passage && this.doc.holdsBack) return true;
    const { start, end } = this.doc.passages[passage];
    return this.read.some((read) => read[0] <= start && end <= read[1]);
  }

  /**
   * Whether it may look bare only because the model has not read it. Where no suggestion is on
   * its way, as in a blind document, a person's mention shows that they are doing without.
   * @param {number} passage
   */
  lacksSuggestions(passage) {
    const { doc } = this;
    if (!doc.passages[passage] || doc.isConfirmed(passage)) return false;
    const isByHand = !this.isReading && doc.starting[passage].some((mention) => mention.own);
    return !isByHand && !this.hasRead(passage);
  }

  /** What a reload must not lose. */
  memory() {
    const { sending, waiting } = this.saving;
    const past = this.past.slice(-REMEMBERED_GESTURES);
    const future = this.future.slice(-REMEMBERED_GESTURES);
    return { sending, waiting, past, future, refusal: this.refusal };
  }

  /** @param {Memory} memory */
  recall(memory) {
    const { sending, waiting, past, future, refusal } = currentMemory(memory, this.doc.passages);
    Object.assign(this, { past, future, refusal });
    Object.assign(this.saving, { sending, waiting });
    for (const step of [...sending, ...waiting]) {
      if (this.doc.work.fits(step)) this.state.apply({ type: "step", step });
    }
    this.#isStale = this.saving.count > 0;
    this.saving.run();
  }

  /**
   * @param {Gesture[]} from
   * @param {Gesture[]} to
   * @param {(step: Step) => Step} turned
   */
  #travel(from, to, turned) {
    const gesture = from.at(-1);
    if (!gesture) return null;
    const step = turned(gesture.step);
    this.#check(step);
    from.pop();
    if (!this.doc.work.fits(step)) {
      this.listener.onNotice(
        _("That cannot be undone or redone, since the same thing has changed meanwhile."),
      );
      return null;
    }
    to.push(gesture);
    this.state.apply({ type: "forgetMerges" });
    this.#apply(step);
    return gesture;
  }

  /**
   * @param {Step[]} steps
   * @param {string} cause
   */
  #noteRefusal(steps, cause) {
    const { count = 0, passages = [], words = [] } = this.refusal ?? {};
    const all = new Set([...passages, ...steps.flatMap((step) => this.doc.passagesOf(step))]);
    const sorted = [...all].sort((a, b) => a - b);
    this.refusal = { count: count + steps.length, passages: sorted, words, cause };
    this.#refused.push(...steps);
  }

  /** @param {Step} step */
  #check(step) {
    const objection = this.adapter.objection?.(step);
    if (objection) throw new RangeError(objection);
  }

  /** The work is about to change. */
  #awaitAnswer() {
    this.#steps += 1;
    this.#hasPaused = false;
    clearTimeout(this.#pause);
    this.#pause = setTimeout(() => {
      this.#hasPaused = true;
      this.#follow();
    }, PAUSE_MS);
    this.isFresh = false;
    this.#isAnswerDue = true;
  }

  /** @param {Step} step */
  #apply(step) {
    this.#awaitAnswer();
    const neededEntities = this.#neededEntities(step);
    this.state.apply({ type: "step", step });
    this.saving.add(step, neededEntities);
    this.listener.onChange("work");
    // The gesture may not be over, as a merge is not.
    if (this.adapter.join) queueMicrotask(() => this.#follow());
  }

  /**
   * If another tab has merged one of these away, the step would cut its chain in two. Those that
   * unsaved steps bring are left out, or one refusal would take all later steps with it.
   * @param {Step} step
   */
  #neededEntities(step) {
    if (!this.saving.count) this.#unsavedEntities.clear();
    const entities = entitiesIn(step);
    for (const entity of entities) {
      if (!this.doc.isInWork(entity)) this.#unsavedEntities.add(entity);
    }
    return entities.filter((entity) => !this.#unsavedEntities.has(entity));
  }

  /** Asks until the suggestions are up to date. A save that is under way calls this again. */
  async #follow() {
    if (this.#isAsking) return;
    this.#isAsking = true;
    try {
      while (true) {
        const isSending = this.saving.sending.length > 0;
        if (this.#isStale && !this.saving.count) await this.#reloadWork();
        else if (this.#hasToAsk() && (!isSending || this.adapter.join)) await this.#ask();
        else break;
      }
    } catch (error) {
      if (!this.hasFailed)
        this.listener.onNotice(
          _("The suggestions are not up to date. {cause}", {
            cause: /** @type {Error} */ (error).message,
          }),
        );
      this.hasFailed = true;
    }
    this.#isAsking = false;
  }

  /** The offset around which suggestions are wanted first. */
  get #focus() {
    return this.doc.passages[this.state.selection.passage]?.start ?? 0;
  }

  #hasToAsk() {
    const isFarDue = this.isPartial && (this.#hasPaused || !this.#steps);
    return !this.isFresh || this.isReading || isFarDue;
  }

  async #ask() {
    const steps = this.#steps;
    const knowsAll = !this.saving.count || Boolean(this.adapter.join);
    const answer = await this.adapter.suggestions(this.#focus, this.isFresh);
    const isAwaited = this.#isAnswerDue || answer.follows_gesture;
    const isBackground = !isAwaited && this.hasRead(this.state.selection.passage);
    this.isFresh = knowsAll && steps === this.#steps;
    this.#isAnswerDue &&= !this.isFresh;
    this.isReading = !answer.is_finished;
    this.isPartial = answer.is_near;
    this.hasFailed = false;
    this.read = answer.read;
    this.record = answer.record ?? null;
    this.setAside = answer.set_aside ?? [];
    this.#takeIn({ type: "suggestions", answer, isFresh: this.isFresh, isBackground });
    this.listener.onChange("suggestions");
  }

  /**
   * Applies a change that comes after the gesture, if there was one, and leaves time to notice it.
   * @param {Transaction} transaction
   */
  #takeIn(transaction) {
    const seen = this.#inFocus();
    this.state.apply(transaction);
    if (this.#inFocus() === seen) return;
    const change = { passage: this.state.selection.passage };
    this.#unnoticed = change;
    setTimeout(() => {
      if (this.#unnoticed === change) this.#unnoticed = null;
      this.listener.onChange("status");
    }, NOTICING_MS);
  }

  /** What Enter would confirm. A chain that only has a new key is the same chain. */
  #inFocus() {
    const mentions = this.doc.starting[this.state.selection.passage] ?? [];
    const opener = (/** @type {string | null} */ entity) => entity && this.doc.firstOf(entity).id;
    return mentions.map(({ spans, entity }) => `${spans} ${opener(entity)}`).join();
  }

  async #reloadWork() {
    const steps = this.#steps;
    const tables = await this.adapter.work();
    if (steps !== this.#steps || this.saving.count) return;
    this.#isStale = false;
    this.isFresh = false;
    this.#isAnswerDue = true;
    this.#takeIn({ type: "work", tables });
    const conflicts = this.#refused.splice(0).flatMap((step) => conflictsIn(this.doc, step));
    if (this.refusal && conflicts.length) {
      const words = new Set([...this.refusal.words, ...conflicts.map((m) => this.doc.wordsOf(m))]);
      this.refusal = { ...this.refusal, words: [...words] };
    }
    this.listener.onChange("suggestions");
  }

  async #poll() {
    const steps = this.#steps;
    const wasSaved = !this.saving.count;
    const status = await this.adapter.status().catch(() => null);
    if (status) {
      if (this.status && status.lessons !== this.status.lessons) this.isFresh = false;
      if (this.status && status.version !== this.status.version) {
        this.isFresh = false;
        if (status.version > this.status.version)
          this.listener.onNotice(
            _("A better model has taken over: version {version}, learned from your work.", {
              version: status.version,
            }),
          );
      }
      this.#isStale ||= status.isStale && wasSaved && steps === this.#steps;
      this.status = status;
      this.listener.onChange("status");
      this.#follow();
    }
    setTimeout(() => this.#poll(), POLL_MS);
  }
}
