// Annotators who marked one mention with different boundaries have one dispute, and not two. It is the
// rule of `maillon/campaign/merging/boundaries.py`. One table of annotators tests both.

import { hull } from "../state/spans.js";

/** @import {Span} from "../state/types.js" */

/**
 * For each mention that at least half of the annotators marked, the places that it was given.
 * @template {{spans: Span[], by: string[]}} Place
 * @param {Place[]} places In the text's order.
 * @param {number} annotators
 * @param {(words: Span) => boolean} isPossessive
 */
export function rivalBoundaries(places, annotators, isPossessive) {
  const disputed = places.filter(({ by }) => by.length > 0 && by.length < annotators);
  const groupOf = new Map(disputed.map((place) => [place, [place]]));
  for (const { one, other } of likenesses(disputed, isPossessive)) {
    const joined = [...new Set([one, other].flatMap((place) => groupOf.get(place) ?? []))];
    const voters = joined.flatMap(({ by }) => by);
    if (new Set(voters).size === voters.length)
      for (const place of joined) groupOf.set(place, joined);
  }
  return [...new Set(groupOf.values())].filter(
    (group) => group.length > 1 && 2 * group.flatMap(({ by }) => by).length >= annotators,
  );
}

/**
 * Two that begin alike, or share half of their stretch. The likeliest come first.
 * @template {{spans: Span[]}} Place
 * @param {Place[]} places
 * @param {(words: Span) => boolean} isPossessive
 */
function likenesses(places, isPossessive) {
  const pairs = [];
  for (const [rank, one] of places.entries()) {
    const [start, end] = hull(one.spans);
    for (let later = rank + 1; places[later]?.spans[0][0] < end; later++) {
      const other = places[later];
      const [from, to] = hull(other.spans);
      const share = (Math.min(end, to) - from) / (Math.max(end, to) - start);
      if (!isPossessive([from, to]) && (start === from || share >= 0.5))
        pairs.push({ one, other, share });
    }
  }
  return pairs.sort((a, b) => b.share - a.share);
}
