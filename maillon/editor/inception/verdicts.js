// What the majority of the annotators made of each mention, and the votes wherever they differ.

import { inTextOrder, keyOf } from "../state/spans.js";
import { rivalBoundaries } from "./boundaries.js";
import { EXPLETIVE, MENTION } from "./client.js";
import { electChains, sum, votesOf } from "./election.js";
import { groupedBy, JOINING } from "./tables.js";

/** @import {Span, Vote} from "../state/types.js" */
/** @import {Ballot} from "./election.js" */
/** @import {Version, Versions} from "./versions.js" */

/**
 * @typedef {[spans: Span[], count: number, labels: Record<string, string> | string]} Curated
 *   Curated mentions that the annotators had labelled alike: the last one, how many, and the labels
 *   by annotator, or the one that all of them gave. Their votes are no longer sent.
 *
 * @typedef {object} Findings
 * @property {Span[]} spans
 * @property {Map<string, Version>} chosen By annotator. Empty for a `Curated`.
 * @property {boolean} referring
 * @property {number} [chain]
 * @property {boolean} [isSettled] Whether all who marked it agree on its chain.
 * @property {boolean} [isOtherBoundary] Its dispute is shown on the same mention's elected words.
 * @property {Vote[]} votes Empty if nothing is in dispute.
 * @property {Span[][]} antecedents Those that the annotators chose, if its chain is in dispute.
 * @property {Version[]} likeliest The versions whose type and features have the most support.
 * @typedef {Ballot & Findings} Verdict
 */

/**
 * In the text's order.
 * @param {Versions} versions
 * @param {Curated[]} curated
 * @param {(spans: Span[]) => boolean} isPronoun
 * @param {(words: Span) => boolean} isPossessive
 */
export function verdictsOn(versions, curated, isPronoun, isPossessive) {
  const { annotators } = versions;
  const blank = () => ({ chosen: new Map(), votes: [], antecedents: [], likeliest: [] });
  /** @type {Verdict[]} */
  const verdicts = curated.map(([spans, count, given]) => {
    const labels = annotators.map((name) => (typeof given === "string" ? given : given[name]));
    return { ...blank(), spans, count, labels, isKept: true, referring: true };
  });
  for (const rivals of versions.byPlace.values()) verdicts.push(onMention(rivals, versions));
  verdicts.sort(inTextOrder);
  joinByArcs(verdicts, versions);
  const places = verdicts.map((verdict) => ({
    verdict,
    spans: verdict.spans,
    by: [...verdict.chosen.keys()],
  }));
  for (const rivals of rivalBoundaries(places, versions.count, isPossessive))
    electBoundary(
      rivals.toSorted(inTextOrder).map(({ verdict }) => verdict),
      annotators,
    );
  const elected = electChains(verdicts.filter(({ referring }) => referring));
  for (const verdict of verdicts) Object.assign(verdict, elected.get(verdict));
  const members = groupedBy(
    verdicts.flatMap((verdict) => votesOf(verdict).map((vote) => ({ vote, verdict }))),
    ({ vote }) => vote,
  );
  for (const verdict of verdicts.filter(({ isSettled, chosen }) => !isSettled && chosen.size)) {
    const chainOf = (/** @type {number} */ voter) =>
      members.get(`${voter} ${verdict.labels[voter]}`)?.map((member) => member.verdict) ?? [];
    addChainVotes(verdict, annotators, chainOf, isPronoun);
  }
  return verdicts;
}

/**
 * Those of these that later votes may have to be matched with.
 * @param {Verdict[]} verdicts
 * @param {string[]} annotators
 * @param {(verdict: Verdict) => boolean} isCurated
 * @returns {Curated[]}
 */
export function curatedAmong(verdicts, annotators, isCurated) {
  const open = new Set(verdicts.filter((verdict) => !isCurated(verdict)).flatMap(votesOf));
  const needed = verdicts.filter((one) => isCurated(one) && votesOf(one).some((v) => open.has(v)));
  return [...groupedBy(needed, ({ labels }) => JSON.stringify(labels)).values()].map((alike) => {
    const { spans, labels } = alike[alike.length - 1];
    const given = annotators.flatMap((name, n) => (labels[n] ? [[name, labels[n]]] : []));
    return [spans, sum(alike, ({ count }) => count), Object.fromEntries(given)];
  });
}

/**
 * A mention on which the votes tie is kept.
 * @param {Version[]} rivals
 * @param {Versions} versions
 * @returns {Verdict}
 */
function onMention(rivals, versions) {
  const { annotators, count } = versions;
  const cast = rivals.flatMap((one) =>
    versions.votersOf(one, rivals).map((name) => ({ name, one })),
  );
  const chosen = new Map(
    cast.sort((a, b) => a.name.localeCompare(b.name)).map(({ name, one }) => [name, one]),
  );
  const by = [...chosen.keys()];
  const isKept = 2 * chosen.size >= count;
  /** @type {Vote[]} */
  const votes = [];
  if (chosen.size < count) {
    const against = annotators.filter((name) => !chosen.has(name));
    votes.push({ kind: "marked", by });
    if (against.length) votes.push({ kind: "not-marked", by: against });
    if (!isKept) votes.push({ kind: "outvoted" });
  }
  const refers = [...chosen].map(([name, { layer }]) => [name, layer === EXPLETIVE ? "no" : "yes"]);
  const noes = refers.filter(([, answer]) => answer === "no").length;
  if (noes && noes < chosen.size)
    votes.push({ kind: "value", feature: "referring", values: Object.fromEntries(refers) });
  const { likeliest, votes: onValues } = onValuesOf(chosen, rivals, versions);
  return {
    spans: rivals[0].spans,
    count: 1,
    labels: annotators.map((name) => chosen.get(name)?.label || null),
    isKept,
    chosen,
    referring: 2 * noes <= chosen.size,
    votes: [...votes, ...onValues],
    antecedents: [],
    likeliest,
  };
}

/**
 * The commonest stands for all, with their chains. The others go when the passage is confirmed.
 * @param {Verdict[]} rivals
 * @param {string[]} annotators
 */
function electBoundary(rivals, annotators) {
  const [elected, ...others] = rivals.toSorted((a, b) => b.chosen.size - a.chosen.size);
  const against = annotators.filter((name) => rivals.every(({ chosen }) => !chosen.has(name)));
  /** @type {Vote[]} */
  const votes = rivals.map(({ chosen, spans }) => ({
    kind: "bounded",
    by: [...chosen.keys()],
    target: spans,
  }));
  if (against.length) votes.push({ kind: "not-marked", by: against });
  const isOnPlace = (/** @type {Vote} */ { kind }) =>
    ["marked", "not-marked", "outvoted"].includes(kind);
  elected.votes = [...votes, ...elected.votes.filter((vote) => !isOnPlace(vote))];
  elected.labels = annotators.map(
    (_, n) => rivals.find(({ labels }) => labels[n])?.labels[n] ?? null,
  );
  elected.isKept = true;
  for (const other of others) {
    const labels = other.labels.map(() => null);
    Object.assign(other, { votes: [...votes], labels, isKept: false, isOtherBoundary: true });
  }
}

/**
 * To give no value is a vote too.
 * @param {Map<string, Version>} chosen
 * @param {Version[]} rivals
 * @param {Versions} versions
 */
function onValuesOf(chosen, rivals, versions) {
  const given = [...chosen]
    .filter(([, { layer }]) => layer === MENTION)
    .map(([name, version]) => ({ name, version, values: versions.valuesOf(version) }));
  const features = [...new Set(given.flatMap(({ values }) => Object.keys(values)))].filter((name) =>
    given.some(({ values }) => values[name] !== given[0].values[name]),
  );
  // A value wins a tie against none.
  const support = given.map(({ values }) =>
    sum(features, (name) => {
      const backers = given.filter((other) => other.values[name] === values[name]);
      return backers.length + (values[name] ? 0.5 : 0);
    }),
  );
  const best = given.filter((_, rank) => support[rank] === Math.max(...support));
  const likeliest = best.filter(({ values }) =>
    features.every((f) => values[f] === best[0].values[f]),
  );
  /** @type {Vote[]} */
  const votes = features.map((name) => ({
    kind: "value",
    feature: { mentionType: "type", relationType: "relation" }[name] ?? name,
    values: Object.fromEntries(given.map((one) => [one.name, one.values[name] ?? ""])),
  }));
  if (features.length) votes.push({ kind: "values-taken", by: likeliest.map(({ name }) => name) });
  // Where a project shows no values, INCEpTION still keeps votes apart by them.
  const labels = rivals.filter(({ layer }) => layer === MENTION).map(({ label }) => label);
  const tellsNone = given.every(({ version }) => !versions.tellsValuesOf(version));
  if (tellsNone && new Set(labels).size < labels.length) votes.push({ kind: "features" });
  return { votes, likeliest: likeliest.map(({ version }) => version) };
}

/**
 * In INCEpTION's own editor, an annotator joins two of their chains with an arc.
 * @param {Verdict[]} verdicts
 * @param {Versions} versions
 */
function joinByArcs(verdicts, versions) {
  const joins = versions.arcs.filter(({ type }) => JOINING.test(type));
  const at = new Map(joins.length ? verdicts.map((one) => [keyOf(one.spans), one]) : []);
  for (const arc of joins) {
    for (const voter of versions.votersOf(arc).map((name) => versions.annotators.indexOf(name))) {
      const [from, to] = [arc.source, arc.target].map((end) => at.get(keyOf([end]))?.labels[voter]);
      if (!from || !to) continue;
      for (const { labels } of verdicts) if (labels[voter] === from) labels[voter] = to;
    }
  }
}

/**
 * Each annotator's choice is told by the nearest mention of their chain that nobody disputes.
 * @param {Verdict} verdict
 * @param {string[]} annotators
 * @param {(voter: number) => Verdict[]} chainOf
 * @param {(spans: Span[]) => boolean} isPronoun
 */
function addChainVotes(verdict, annotators, chainOf, isPronoun) {
  const distance = (/** @type {Verdict} */ { spans }) =>
    Math.abs(spans[0][0] - verdict.spans[0][0]);
  const choices = annotators.flatMap((name, voter) => {
    const chain = chainOf(voter);
    const settled = chain.filter(({ isSettled }) => isSettled);
    const nouns = settled.filter(({ spans }) => !isPronoun(spans));
    const [nearest] = (nouns[0] ? nouns : settled).sort((a, b) => distance(a) - distance(b));
    const anchor = nearest ?? chain[0];
    /** @type {Vote["kind"]} */
    const kind = anchor !== verdict ? "joined" : chain.length > 1 ? "opened" : "alone";
    return anchor ? [{ name, kind, anchor }] : [];
  });
  for (const { name, kind, anchor } of choices) {
    verdict.votes.push({ kind, by: [name], target: kind === "joined" ? anchor.spans : [] });
    if (kind === "joined") verdict.antecedents.push(anchor.spans);
  }
  // A mention that is left out has no part in the election.
  verdict.chain ??= choices.find(({ anchor }) => anchor.isSettled)?.anchor.chain;
}
