// News of the suggestions that must not change under the person's eyes. It waits here.

import { same } from "./work.js";

/** @import {Answer, Suggestion} from "./types.js" */

/**
 * Whether a change has to wait. Either side is missing for one that comes or goes.
 * @typedef {(shown: Suggestion | undefined, next: Suggestion | undefined) => boolean} Holding
 */

export class HeldBack {
  /** @type {Map<string, Suggestion | undefined>} */
  #waiting = new Map();

  get isEmpty() {
    return !this.#waiting.size;
  }

  /**
   * By id, what can change now, of this answer and of those that waited.
   * @param {Map<string, Suggestion>} shown
   * @param {Pick<Answer, "is_whole" | "changed" | "removed">} answer
   * @param {Holding} holds
   */
  admitted(shown, { is_whole, changed, removed }, holds) {
    const news = is_whole ? new Map() : this.#waiting;
    for (const id of is_whole ? shown.keys() : removed) news.set(id, undefined);
    for (const suggestion of changed) news.set(suggestion.id, suggestion);
    this.#waiting = new Map();
    for (const [id, next] of news) {
      const old = shown.get(id);
      if (!holds(old, next) || same(claimsOf(old), claimsOf(next))) continue;
      this.#waiting.set(id, next);
      news.delete(id);
    }
    return /** @type {Map<string, Suggestion | undefined>} */ (news);
  }
}

/**
 * Its scores and its reason can change freely: Enter confirms neither.
 * @param {Suggestion | undefined} suggestion
 */
function claimsOf(suggestion) {
  if (!suggestion) return null;
  const { spans, entity, referring, type, features, doubtful } = suggestion;
  return { spans, entity, referring, type, features, doubtful };
}
