// How good the suggestions have been in the last confirmed passages.

/** @import {Count, Tally} from "./types.js" */

const FEWEST_MENTIONS = 20;

/**
 * In percent, with the corrections and for the model alone. Null while too few mentions tell.
 * @param {Tally | null} tally
 */
export function sharesRight(tally) {
  if (!tally || tally.taught.right + tally.taught.missed < FEWEST_MENTIONS) return null;
  return { taught: shareRight(tally.taught), untaught: shareRight(tally.untaught) };
}

/**
 * A missed mention is an error too, or suggesting less would look better. 100 means none at all.
 * @param {Count} count
 */
function shareRight(count) {
  return Math.floor((100 * count.right) / (count.right + count.false + count.missed));
}
