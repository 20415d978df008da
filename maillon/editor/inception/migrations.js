// Brings up to date the notes that release 0.2.0 left in a person's preferences.

import { declinedIn, spansIn } from "../state/migrations.js";

/** @import {Note} from "./notes.js" */

/**
 * @param {any} stored Undefined for a document that has no note yet.
 * @returns {Partial<Note>}
 */
export function currentNote(stored) {
  if (!stored || stored.version) return stored ?? {};
  const { rejected = [], apart = [], ...kept } = stored;
  /** @type {ReturnType<typeof declinedIn>[]} */
  const declined = apart.map(declinedIn);
  return {
    ...kept,
    rejected: rejected.map(spansIn),
    declinedLinks: declined.flatMap(({ spans }) => spans ?? []),
    declinedMerges: declined.flatMap(({ entities }) => (entities ? [entities] : [])),
    // Other passages would straddle the ends of what was confirmed, and be reopened.
    cutsAtFirstPause: stored.confirmed.length > 0,
  };
}
