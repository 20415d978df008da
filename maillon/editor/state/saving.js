// Sends steps in order, behind the screen, until each is on disk.

/** @import {Adapter, Outcome, Step} from "./types.js" */

const RETRY_MS = 1500;

export class Saving {
  /**
   * After a failure, these go again exactly as they were, so that the server can tell if it has them.
   * @type {Step[]}
   */
  sending = [];
  /** @type {Step[]} */
  waiting = [];
  /** Why the last try failed. */
  trouble = "";
  #isRunning = false;
  /** @type {WeakMap<Step, string[]>} */
  #neededEntities = new WeakMap();

  /**
   * @param {Adapter} adapter
   * @param {object} listener
   * @param {() => void} listener.onChange
   * @param {(refused: Step[], isStale: boolean, cause?: string) => void} listener.onSaved
   */
  constructor(adapter, listener) {
    this.adapter = adapter;
    this.listener = listener;
  }

  get count() {
    return this.sending.length + this.waiting.length;
  }

  /**
   * @param {Step} step
   * @param {string[]} neededEntities
   */
  add(step, neededEntities) {
    this.#neededEntities.set(step, neededEntities);
    this.waiting.push(step);
    this.run();
  }

  async finished() {
    while (this.count) await new Promise((resolve) => setTimeout(resolve, 50));
  }

  async run() {
    this.listener.onChange();
    if (this.#isRunning) return;
    this.#isRunning = true;
    while (this.count) {
      if (!this.sending.length) this.sending = this.waiting.splice(0);
      const outcome = await this.#send();
      if (outcome) {
        const { ranks, isStale, cause } = outcome;
        const refused = outcome.refused ? (ranks?.map((n) => this.sending[n]) ?? this.sending) : [];
        this.sending = [];
        this.trouble = "";
        this.listener.onSaved(refused, isStale, cause);
      }
      this.listener.onChange();
      if (!outcome) await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    this.#isRunning = false;
  }

  /** @returns {Promise<Outcome | null>} */
  async #send() {
    const neededEntities = this.sending.map((step) => this.#neededEntities.get(step) ?? []);
    try {
      return await this.adapter.save(this.sending, neededEntities);
    } catch (error) {
      this.trouble = /** @type {Error} */ (error).message;
      const isFinal = error instanceof RangeError;
      return isFinal ? { refused: this.sending.length, isStale: true, cause: this.trouble } : null;
    }
  }
}
