// What the editor and `maillon/web/correcting_calls.py` tell each other of a change of the text.

/** @import {Rewriting} from "./turns.js" */
/** @import {Answer, Opening, Span} from "./types.js" */

/**
 * @typedef {{id: string, fate: string, old: string, new: string, place: Span}} Disturbed
 *   A person's mention that is lost, or should be checked.
 *
 * @typedef {object} Corrected
 * @property {string} id
 * @property {Opening} opening
 * @property {Answer} answer The suggestions that it left, which stand until the model answers.
 * @property {Record<string, string>} moved The new ids of suggested entities, by their old ones.
 * @property {Disturbed[]} disturbed
 * @property {[string, string][]} renamed The names that quoted a word which has gone.
 * @property {string} copy The file that keeps the work as it was, if any.
 *
 * @typedef {object} Difference
 * @property {"words" | "speaker" | "cut" | "join" | "moved" | "times"} kind
 * @property {string} before
 * @property {string} old
 * @property {string} new
 * @property {string} after
 *
 * @typedef {object} Correcting
 * @property {(rewritings: Rewriting[]) => Promise<Corrected>} rewrite
 * @property {(choice: {mention: string, rank: number, annotator: string}) => Promise<Corrected>} settle
 * @property {(id: string, undoes: boolean) => Promise<Corrected>} travel
 * @property {() => Promise<{differences: Difference[], disturbed: Disturbed[], mentions: number}>} source
 * @property {() => Promise<Corrected>} takeSource
 * @property {() => Promise<unknown>} declineSource
 * @property {() => Promise<Opening>} reopen
 * @property {(listener: () => void) => void} onOutdated The text has been changed elsewhere.
 */

export {};
