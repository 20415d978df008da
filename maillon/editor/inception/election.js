// Chains by majority, matched by their members and not by their labels. It is the rule of
// `maillon/campaign/merging`, without a model to break ties. One table of annotators tests both.

import { groupedBy } from "./tables.js";

/**
 * @typedef {object} Ballot The votes on one mention, or on several that all annotators treat alike.
 * @property {(string | null)[]} labels By annotator. Null if they gave it no entity.
 * @property {number} count How many mentions it stands for.
 * @property {boolean} isKept Whether at least half of the annotators marked it.
 *
 * @typedef {{labels: Ballot["labels"], count: number, ballots: Ballot[], chain: number}} Group
 */

/**
 * A settled mention is chained as every annotator chained it. Any other one is in dispute.
 * @param {Ballot[]} ballots In the text's order.
 * @returns {Map<Ballot, {chain: number, isSettled: boolean}>} For those that are kept and labelled.
 */
export function electChains(ballots) {
  const chained = ballots.filter(({ isKept, labels }) => isKept && labels.some(Boolean));
  const groups = [...groupedBy(chained, ({ labels }) => JSON.stringify(labels)).values()].map(
    (own) => ({ labels: own[0].labels, count: sum(own, (b) => b.count), ballots: own, chain: 0 }),
  );
  assignChains(groups);
  const settled = settledGroups(groups, ballots);
  return new Map(
    groups.flatMap((group) =>
      group.ballots.map((ballot) => [
        ballot,
        { chain: group.chain, isSettled: settled.has(group) },
      ]),
    ),
  );
}

/**
 * First those whose labels most often go together, from one annotator to another.
 * @param {Group[]} groups
 */
function assignChains(groups) {
  const support = totals(groups, pairsOf);
  const backing = new Map(groups.map((g) => [g, sum(pairsOf(g), (p) => support.get(p) ?? 0)]));
  /** @type {Ballot["labels"][]} Each chain stands for one label of each annotator. */
  const chains = [];
  /** @type {Map<string, Set<number>>} */
  const standingFor = new Map();
  for (const group of groups.toSorted((a, b) => (backing.get(b) ?? 0) - (backing.get(a) ?? 0))) {
    const candidates = votesOf(group).flatMap((vote) => [...(standingFor.get(vote) ?? [])]);
    const leads = candidates.map((chain) => leadOf(chains[chain], group.labels));
    const best = Math.max(0, ...leads);
    group.chain = candidates[leads.indexOf(best)] ?? chains.push([...group.labels]) - 1;
    const chain = chains[group.chain];
    group.labels.forEach((label, voter) => {
      if (!label || (chain[voter] ?? label) !== label) return;
      chain[voter] = label;
      const vote = `${voter} ${label}`;
      standingFor.set(vote, (standingFor.get(vote) ?? new Set()).add(group.chain));
    });
  }
}

/**
 * The largest stay, so that few are doubts, and then those that unsettle the fewest others.
 * @param {Group[]} groups
 * @param {Ballot[]} ballots
 */
function settledGroups(groups, ballots) {
  const sizes = totals(ballots, votesOf);
  const rivals = (/** @type {Group} */ group) => sum(votesOf(group), (v) => sizes.get(v) ?? 0);
  /** @type {Map<string, number>} */
  const chainOf = new Map();
  /** @type {Map<string, string>} */
  const labelOf = new Map();
  /** @type {Set<Group>} */
  const settled = new Set();
  for (const group of groups.toSorted((a, b) => b.count - a.count || rivals(a) - rivals(b))) {
    const { chain } = group;
    const cast = group.labels.flatMap((label, voter) => (label ? [{ label, voter }] : []));
    const fits = cast.every(
      ({ label, voter }) =>
        (chainOf.get(`${voter} ${label}`) ?? chain) === chain &&
        (labelOf.get(`${voter} ${chain}`) ?? label) === label,
    );
    if (!fits) continue;
    for (const { label, voter } of cast) {
      chainOf.set(`${voter} ${label}`, chain);
      labelOf.set(`${voter} ${chain}`, label);
    }
    settled.add(group);
  }
  return settled;
}

/**
 * The annotators who put such mentions in this chain, less those who keep them out.
 * @param {Ballot["labels"]} chain
 * @param {Ballot["labels"]} labels
 */
const leadOf = (chain, labels) =>
  sum(labels, (label, voter) => (label && chain[voter] ? (label === chain[voter] ? 1 : -1) : 0));

/** @param {{labels: Ballot["labels"]}} ballot */
export const votesOf = ({ labels }) =>
  labels.flatMap((label, voter) => (label ? [`${voter} ${label}`] : []));

/** @param {Group} group */
const pairsOf = (group) =>
  votesOf(group).flatMap((one, rank, all) => all.slice(rank + 1).map((next) => `${one}\n${next}`));

/**
 * @template {{count: number}} T
 * @param {T[]} items
 * @param {(item: T) => string[]} keysOf
 */
function totals(items, keysOf) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const item of items) {
    for (const key of keysOf(item)) counts.set(key, (counts.get(key) ?? 0) + item.count);
  }
  return counts;
}

/**
 * @template T
 * @param {T[]} items
 * @param {(item: T, rank: number) => number} valueIn
 */
export const sum = (items, valueIn) =>
  items.reduce((total, item, rank) => total + valueIn(item, rank), 0);
