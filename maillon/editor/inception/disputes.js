// In a curation, what the annotators do not all agree on. INCEpTION sends each version as a vote, whose
// score is a share of the annotators and no likelihood. However small it is, the vote is shown.

import { cross, inTextOrder, joined, keyOf, passageAt } from "../state/spans.js";
import { strings } from "../strings.js";
import { EXPLETIVE, MENTION, PIECE } from "./client.js";
import { nearestMate } from "./guesses.js";
import { groupedBy } from "./tables.js";

/** @import {AnnotatedDocument} from "../state/annotated_document.js" */
/** @import {Layout, Prediction, Mention, Span, Suggestion, Tables, Vote} from "../state/types.js" */
/** @import {Annotation, Client, Snapshot} from "./client.js" */
/** @import {Labels} from "./labels.js" */

/**
 * @typedef {Annotation & {spans: Span[]}} Version An annotator's, of a mention, in one piece or in several.
 * @typedef {{vid: string, layerId: number, vote: Vote}} Remark Its voters have yet to be asked for.
 */

/** One of those who cast it. A vote's vid is `cur:12-anna!12`. */
const voterOf = (/** @type {string} */ vid) => /-(.*)!/s.exec(vid)?.[1] ?? "";

/**
 * By place, the votes for a mention there, from the most shared. A tie always goes to the same
 * annotator, so that their chain stays whole.
 * @param {Snapshot} snapshot
 * @param {string} text
 */
function votesByPlace({ votes }, text) {
  const mentions = groupedBy(
    votes.filter(({ layer }) => [MENTION, EXPLETIVE, PIECE].includes(layer)),
    ({ vid, number }) => (number ? `${voterOf(vid)} ${number}` : vid),
  );
  /** @type {Version[]} */
  const all = [...mentions.values()].map((pieces) => {
    const spans = pieces.map(({ span }) => span);
    return { ...pieces[0], spans: joined(text, spans) };
  });
  all.sort((a, b) => b.score - a.score || voterOf(a.vid).localeCompare(voterOf(b.vid)));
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
  return [...votesByPlace(snapshot, layout.text)]
    .filter(([place]) => !taken.has(place) && !rejected[place])
    .map(([, [vote]]) => vote.spans[0])
    .filter((span) => confirmed[passageOf(span)])
    .filter((span) => !own.some((pieces) => pieces.some((piece) => cross(piece, span))))
    .map(passageOf);
}

export class Disputes {
  /** Whether this document has had any. */
  haveArisen = false;
  /** @type {Map<string, Version[]>} */
  #byPlace = new Map();
  /** @type {Snapshot["arcVotes"]} */
  #arcs = [];

  /**
   * @param {Client} client
   * @param {Labels} labels
   * @param {AnnotatedDocument} doc
   */
  constructor(client, labels, doc) {
    this.client = client;
    this.labels = labels;
    this.doc = doc;
  }

  /** @param {Snapshot} snapshot Of the whole document. */
  take(snapshot) {
    this.#byPlace = votesByPlace(snapshot, this.doc.text);
    this.#arcs = snapshot.arcVotes;
    this.haveArisen ||= this.#byPlace.size > 0;
  }

  /** @returns {Suggestion[]} */
  suggestions() {
    return [...this.#byPlace].map(([place, [vote]]) => ({
      id: `m${place}`,
      spans: vote.spans,
      entity: this.#entityOf(vote),
      referring: vote.layer !== EXPLETIVE,
      type: null,
      features: {},
      score: vote.score,
      chain_score: vote.score,
      doubtful: true,
      fixed: true,
      other_span: null,
      isVote: true,
    }));
  }

  /**
   * On a disputed mention, the entities on offer are those that somebody chose.
   * @param {Span[]} spans
   * @returns {Prediction | undefined}
   */
  prediction(spans) {
    const votes = this.#byPlace.get(keyOf(spans));
    if (!votes) return undefined;
    /** @type {Prediction["antecedents"]} */
    const antecedents = votes.flatMap((vote, rank) => {
      const mate = nearestMate(this.doc, this.#entityOf(vote), spans);
      return mate.map((span) => /** @type {[Span, number]} */ ([span, 1 / (rank + 1)]));
    });
    return { type: null, features: {}, new: 0, antecedents, isGuess: true };
  }

  /**
   * Who chose what, for a mention's card.
   * @param {Mention} mention
   */
  remarksOn(mention) {
    const votes = this.#byPlace.get(keyOf(mention.spans)) ?? [];
    const undrawn = this.#undrawn().filter(({ host }) => host.id === mention.id);
    const remarks = [...votes.map(remarkOf), ...undrawn];
    const records = remarks.map(async (remark) => {
      const details = await this.client.details(remark).catch(() => null);
      return { ...remark.vote, by: [details?.get("Annotators") || voterOf(remark.vid)] };
    });
    // INCEpTION does not tell a vote's type and features, but it keeps votes apart by them.
    const kinds = new Set(votes.map(({ layer, label }) => `${layer} ${label}`));
    if (kinds.size < votes.length && mention.spans.length === 1)
      records.push(Promise.resolve({ kind: "features", by: [] }));
    return records;
  }

  /** For the bar: the mentions whose cards have votes that the text has no way to show. */
  notice() {
    const { doc } = this;
    const overruled = [...this.#byPlace.values()].flat().flatMap((vote) => {
      const mention = doc.on(vote.spans);
      const isAlike =
        mention?.entity === this.#entityOf(vote) &&
        mention.referring === (vote.layer !== EXPLETIVE);
      return mention?.own && !isAlike ? [mention] : [];
    });
    const hosts = new Set([...overruled, ...this.#undrawn().map(({ host }) => host)]);
    const places = [...hosts]
      .sort(inTextOrder)
      .map((mention) => `« ${doc.wordsOf(mention)} » (passage ${doc.passageOf(mention) + 1})`);
    return places.length ? strings.inception.votesOnCards(places.join(", ")) : "";
  }

  /**
   * The votes for links, and for mentions that one of the curator's leaves no room for. Each is
   * told on the card of its `host`.
   * @returns {(Remark & {host: Mention})[]}
   */
  #undrawn() {
    const { doc } = this;
    const links = this.#arcs.flatMap(({ vid, layerId, type, source, target }) => {
      const host = doc.on([source]);
      /** @type {Vote} */
      const vote = { kind: "link", link: type || "ASSOC", target: [target] };
      return host ? [{ vid, layerId, host, vote }] : [];
    });
    const crossed = [...this.#byPlace]
      .filter(([place]) => !doc.work.table("rejected").has(place))
      .flatMap(([, votes]) => votes)
      .flatMap((vote) => {
        const host = [...doc.touching[doc.passageOf(vote)]].find(
          ({ own, spans }) => own && spans.some((span) => cross(span, vote.spans[0])),
        );
        /** @type {Vote} */
        const crossing = { kind: "crossing", target: vote.spans };
        return host ? [{ ...vote, host, vote: crossing }] : [];
      });
    return [...links, ...crossed];
  }

  /** @param {Version} vote */
  #entityOf({ label, layer }) {
    return label && layer !== EXPLETIVE ? this.labels.keyOf(label) : null;
  }
}

/**
 * @param {Version} vote
 * @returns {Remark}
 */
function remarkOf({ vid, layerId, layer, label }) {
  return {
    vid,
    layerId,
    vote: { kind: layer === EXPLETIVE ? "expletive" : "entity", text: label },
  };
}
