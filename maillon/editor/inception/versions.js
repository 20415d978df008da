// In a curation, what each annotator marked. INCEpTION sends one vote for all who marked the very same,
// with their share of the annotators. Their names, and the type and features, take a request each.

import { cross, inTextOrder, joined, keyOf, passageAt } from "../state/spans.js";
import { EXPLETIVE, MENTION, PIECE } from "./client.js";
import { sum } from "./election.js";
import { groupedBy, mentionPlaces } from "./tables.js";

/** @import {Layout, Span, Tables, Values} from "../state/types.js" */
/** @import {Annotation, Client, Snapshot} from "./client.js" */

/**
 * @typedef {Annotation & {spans: Span[]}} Version Of a mention, in one piece or in several.
 * @typedef {{vid: string, layerId: number, score: number}} AnyVote
 */

/** These details are no values of the annotator's, or only repeat the chains. */
const NO_VALUES = ["Text", "Annotators", "votes", "Who said what", "NEW"];

/** One of those who cast it. A vote's vid is `cur:12-anna!12`. */
const voterOf = (/** @type {AnyVote} */ { vid }) => /-(.*)!/s.exec(vid)?.[1] ?? "";

/**
 * By place, from the most shared.
 * @param {Snapshot} snapshot
 * @param {string} text
 */
function versionsByPlace({ votes }, text) {
  const mentions = groupedBy(
    votes.filter(({ layer }) => [MENTION, EXPLETIVE, PIECE].includes(layer)),
    (vote) => (vote.number ? `${voterOf(vote)} ${vote.number}` : vote.vid),
  );
  /** @type {Version[]} */
  const all = [...mentions.values()].map((pieces) => {
    const spans = pieces.map(({ span }) => span);
    return { ...pieces[0], spans: joined(text, spans) };
  });
  all.sort((a, b) => b.score - a.score || voterOf(a).localeCompare(voterOf(b)));
  return groupedBy(
    all.filter(({ spans }) => spans.length),
    ({ spans }) => keyOf(spans),
  );
}

/**
 * A confirmed passage shows no suggestion, so it has to be reopened for a vote that came later.
 * @param {Snapshot} snapshot
 * @param {Tables} tables
 * @param {Layout} layout
 */
export function passagesHidingVotes(snapshot, { mentions, rejected, confirmed }, layout) {
  const own = Object.values(mentions).map(({ spans }) => spans);
  const taken = new Set(own.map(keyOf));
  const passageOf = (/** @type {Span} */ [start]) => passageAt(layout.passages, start);
  return [...versionsByPlace(snapshot, layout.text)]
    .filter(([place]) => !taken.has(place) && !rejected[place])
    .map(([, [version]]) => version.spans[0])
    .filter((span) => confirmed[passageOf(span)])
    .filter((span) => !own.some((pieces) => pieces.some((piece) => cross(piece, span))))
    .map(passageOf);
}

export class Versions {
  /**
   * In the text's order. INCEpTION sends none for a place that is curated, so those are remembered.
   * @type {Map<string, Version[]>}
   */
  byPlace = new Map();
  /** @type {Snapshot["arcVotes"]} */
  arcs = [];
  /** @type {string[]} */
  annotators = [];
  /** It may exceed the names: somebody whose work is all merged has no vote left to be known by. */
  count = 0;
  /** @type {Map<string, Map<string, string>>} */
  #details = new Map();

  /**
   * @param {Client} client
   * @param {string} text
   */
  constructor(client, text) {
    this.client = client;
    this.text = text;
  }

  /** @param {Snapshot} snapshot Of the whole document. */
  take(snapshot) {
    const present = versionsByPlace(snapshot, this.text);
    const curated = this.byPlace.size ? mentionPlaces(snapshot, this.text) : new Set();
    const remembered = [...this.byPlace].filter(([place]) => curated.has(place));
    const all = [...new Map([...present, ...remembered])];
    this.byPlace = new Map(all.sort(([, [a]], [, [b]]) => inTextOrder(a, b)));
    this.arcs = snapshot.arcVotes;
    this.#countAnnotators();
  }

  /**
   * @param {AnyVote} vote
   * @param {AnyVote[]} rivals All on its place.
   */
  votersOf(vote, rivals = []) {
    return this.#knownVoters(vote, rivals) ?? [voterOf(vote)];
  }

  /**
   * @param {Version} version
   * @returns {Values}
   */
  valuesOf(version) {
    const details = [...(this.#details.get(keyFor(version)) ?? [])];
    const isValue = (/** @type {string[]} */ [name, value]) =>
      !NO_VALUES.includes(name) && value !== "Tag not in tagset";
    return Object.fromEntries(details.filter(isValue));
  }

  /**
   * A project may not be set up to tell them.
   * @param {Version} version
   */
  tellsValuesOf(version) {
    const details = this.#details.get(keyFor(version));
    return !details || details.has("NEW") || Object.keys(this.valuesOf(version)).length > 0;
  }

  /** The votes that have to be asked for before any chains can be matched. */
  get unnamed() {
    const places = [...this.byPlace.values(), ...this.arcs.map((arc) => [arc])];
    return places.flatMap((rivals) => rivals.filter((vote) => !this.#knownVoters(vote, rivals)));
  }

  /** The votes whose values have yet to be compared with a rival's. */
  get uncompared() {
    return [...this.byPlace.values()]
      .map((rivals) => rivals.filter(({ layer }) => layer === MENTION))
      .flatMap((rivals) => (rivals[1] ? rivals : []))
      .filter((version) => !this.#details.has(keyFor(version)));
  }

  /** @param {AnyVote[]} votes */
  async ask(votes) {
    for (const vote of votes) this.#details.set(keyFor(vote), await this.client.details(vote));
    this.#countAnnotators();
  }

  /**
   * @param {AnyVote} vote
   * @param {AnyVote[]} rivals
   */
  #knownVoters(vote, rivals) {
    const isSingle = (/** @type {AnyVote} */ { score }) => Math.round(score * this.count) === 1;
    const details = this.#details.get(keyFor(vote));
    if (details) return details.get("Annotators")?.split(", ") ?? [voterOf(vote)];
    if (isSingle(vote)) return [voterOf(vote)];
    const others = rivals.filter((rival) => rival !== vote);
    const haveAllVoted = Math.abs(vote.score + sum(others, ({ score }) => score) - 1) < 0.02;
    if (!haveAllVoted || !others.every(isSingle) || this.annotators.length < this.count)
      return null;
    return this.annotators.filter((name) => !others.some((rival) => voterOf(rival) === name));
  }

  #countAnnotators() {
    const votes = [...[...this.byPlace.values()].flat(), ...this.arcs];
    const listed = (/** @type {AnyVote} */ vote) =>
      this.#details.get(keyFor(vote))?.get("Annotators")?.split(", ") ?? [voterOf(vote)];
    this.annotators = [...new Set([...this.annotators, ...votes.flatMap(listed)])].sort();
    // Each share is a whole number of annotators, give or take its rounding.
    const shares = [...new Set(votes.map(({ score }) => score))];
    const fits = (/** @type {number} */ count) =>
      shares.every((share) => Math.abs(share * count - Math.round(share * count)) < 0.01 * count);
    this.count = this.annotators.length;
    while (!fits(this.count)) this.count += 1;
  }
}

/** A later annotator can join a vote, and change its share. */
const keyFor = (/** @type {AnyVote} */ { vid, score }) => `${vid} ${score}`;
