// Maillon's suggestions, as they come through INCEpTION: a span, a label and a score each, and an
// explanation on request. They come seconds after a correction, so until then they follow it here.

import { hull, keyOf } from "../state/spans.js";
import { same } from "../state/work.js";
import { MENTION, UNOFFERED } from "./client.js";
import { guessedPrediction, mainWordOf, nearestMate } from "./guesses.js";
import { wordOf } from "./labeller.js";
import { dataIn } from "./reading.js";

/** @import {AnnotatedDocument} from "../state/annotated_document.js" */
/** @import {ExplanationData, Merge, Prediction, Reason, Span, Suggestion} from "../state/types.js" */
/** @import {Annotation, Client, Snapshot} from "./client.js" */
/** @import {Labels} from "./labels.js" */

/**
 * @typedef {{label: string | null, probability: number}} Alternative No label is a new entity.
 * @typedef {object} Offer All that is suggested on one span.
 * @property {Annotation} best
 * @property {Alternative[]} others
 * @property {string[]} [anchors] The labels of its likeliest ones, should it be bridging.
 * @property {Reason} [reason]
 * @property {Promise<void>} [explaining]
 * @property {boolean} isExplained Whether `others` is complete.
 * @property {boolean} opens Whether the best label begins an entity.
 * @property {boolean} isKept It is still wanted if the gesture that settled it is undone.
 * @property {boolean} [isWithdrawn] The model no longer makes it, so it knows what became of it.
 */

const DOUBT = 0.86;
const EVEN = 0.5;
const PATIENCE_MS = 150;
const ALTERNATIVE = /(?:« (.+?) »|a new entity) (\d+)%/g;

export class Offers {
  /**
   * INCEpTION cannot suggest these, so they come in an explanation.
   * @type {Span[]}
   */
  #expletives = [];
  /**
   * What would be offered on a span that is not suggested, were it drawn.
   * @type {Map<string, Offer>}
   */
  #spares = new Map();
  /** @type {Map<string, Offer>} */
  #byPlace = new Map();
  /**
   * By entity, the earliest span that has had its label.
   * @type {Map<string, Span>}
   */
  #origins = new Map();
  /** @type {Map<string, Suggestion>} */
  #sent = new Map();
  /**
   * Passages that came annotated. An unlikely span there was passed over, by a person or the model.
   * @type {Set<number>}
   */
  #annotated;

  /**
   * @param {Client} client
   * @param {Labels} labels
   * @param {AnnotatedDocument} doc
   * @param {Snapshot} snapshot
   * @param {string} name The document's.
   */
  constructor(client, labels, doc, snapshot, name) {
    this.name = name;
    this.client = client;
    this.labels = labels;
    this.doc = doc;
    this.take(snapshot);
    const lead = doc.starting.map((own) => own.length);
    for (const { best } of this.#byPlace.values()) lead[doc.passageAt(best.span[0])] -= 1;
    this.#annotated = new Set(lead.flatMap((count, number) => (count > 0 ? [number] : [])));
  }

  get isEmpty() {
    return !this.#byPlace.size;
  }

  /** @param {number} passage */
  cameAnnotated(passage) {
    return this.#annotated.has(passage);
  }

  /** @param {Snapshot} snapshot Of the whole document. */
  take({ offers, annotations: all }) {
    const annotations = all.filter(({ layer }) => layer === MENTION);
    const earlier = this.#byPlace;
    const labelled = new Set(annotations.filter(({ label }) => label).map((a) => keyOf([a.span])));
    this.#byPlace = new Map();
    for (const best of offers.toSorted((a, b) => b.score - a.score)) {
      const place = keyOf([best.span]);
      const better = this.#byPlace.get(place);
      const old = earlier.get(place);
      const isAsBefore =
        old?.best.label === best.label && Math.abs(old.best.score - best.score) < 0.03;
      if (labelled.has(place) || better?.isExplained) continue;
      if (better)
        better.others.push({
          label: best.label,
          probability: best.score,
        });
      else if (old?.isExplained && isAsBefore)
        this.#byPlace.set(place, { ...old, best, isWithdrawn: false });
      else
        this.#byPlace.set(place, {
          best,
          others: [],
          reason: old?.best.label === best.label ? old.reason : undefined,
          isExplained: false,
          opens: false,
          isKept: false,
        });
    }
    for (const [place, offer] of earlier) {
      const isSettled =
        this.doc.on([offer.best.span])?.own || this.doc.work.table("rejected").has(place);
      if (!this.#byPlace.has(place) && (isSettled || offer.isKept))
        this.#byPlace.set(place, { ...offer, isKept: true, isWithdrawn: true });
    }
    for (const { label, span } of [
      ...annotations,
      ...[...this.#byPlace.values()].map(({ best }) => best),
    ]) {
      const key = label && this.labels.keyOf(label);
      if (key && span[0] < (this.#origins.get(key)?.[0] ?? Infinity)) this.#origins.set(key, span);
    }
  }

  /** @param {ExplanationData} data */
  brief({ expletives = [], spares = [] }) {
    this.#expletives = expletives;
    // Once it is drawn, a span is no spare any more, and its offer may be a moment behind.
    const drawn = [...this.#spares].filter(([, { best }]) => this.doc.on([best.span])?.own);
    this.#spares = new Map(drawn);
    for (const [span, choices] of spares) {
      const [first, ...others] = choices.map(([label, probability]) => ({ label, probability }));
      const best = { ...UNOFFERED, span, label: first.label ?? "", score: first.probability };
      const state = { isExplained: true, explaining: Promise.resolve(), isKept: false };
      this.#spares.set(keyOf([span]), { best, others, opens: !first.label, ...state });
    }
  }

  /**
   * How the suggestions differ from those of the last call.
   * @param {Suggestion[] | null} disputed In a curation, the annotators' votes take the model's place.
   */
  changes(disputed) {
    const entityOf = this.#following();
    const moved = this.#movedAlong(entityOf);
    /** @type {Map<string, Suggestion>} */
    const now = new Map();
    for (const [place, offer] of disputed ? [] : this.#byPlace) {
      const { span, score, label } = offer.best;
      offer.isKept ||= this.doc.work.table("mentions").has(`m${place}`);
      const entity = moved.get(place) ?? entityOf(label);
      if (score >= EVEN || !this.cameAnnotated(this.doc.passageAt(span[0])))
        now.set(`m${place}`, suggestion(`m${place}`, [span], entity, score, offer));
    }
    for (const span of disputed ? [] : this.#expletives) {
      const id = `m${keyOf([span])}`;
      now.set(id, { ...suggestion(id, [span], null, 1, undefined), referring: false });
    }
    for (const [id, { spans, entity, referring }] of this.doc.work.table("mentions")) {
      if (entity || !referring) continue;
      const offer = this.#offerOn(spans);
      const label = (offer ?? this.#nearMiss(spans))?.best.label;
      const guess = label
        ? entityOf(label)
        : (!offer && this.#guessedEntity(spans)) || `${keyOf(spans)}+`;
      now.set(id, suggestion(id, spans, guess, offer?.best.score ?? 1, offer));
    }
    for (const vote of disputed ?? []) now.set(vote.id, vote);
    for (const [id, { spans, entity }] of this.doc.work.table("hints")) {
      if (!now.has(id)) now.set(id, suggestion(id, spans, entity, 1, undefined));
    }
    const changed = [...now.values()].filter((found) => !same(found, this.#sent.get(found.id)));
    const removed = [...this.#sent.keys()].filter((id) => !now.has(id));
    this.#sent = now;
    return { changed, removed };
  }

  /**
   * Whether accepting what INCEpTION offers would make this mention.
   * @param {Span[]} spans
   * @param {string | null} entity
   */
  has(spans, entity) {
    const label = this.#byPlace.get(keyOf(spans))?.best.label;
    return Boolean(label) && this.labels.keyOf(label ?? "") === entity;
  }

  /**
   * Fetches the alternatives of the doubts that the person is about to meet.
   * @param {number} passage
   */
  prepare(passage) {
    for (const { spans, doubtful, own } of this.doc.starting.slice(passage, passage + 2).flat()) {
      const offer = this.#byPlace.get(keyOf(spans));
      if (offer && doubtful && !own) this.#explain(offer);
    }
  }

  /**
   * Only its explanation tells that a correction has changed a suggestion. Fetches one that a
   * passage lacks, and says whether it got one.
   * @param {number} passage
   */
  async explainNext(passage) {
    const suggested = this.doc.starting[passage]?.filter(({ isSettled }) => !isSettled) ?? [];
    const offers = suggested.map(({ spans }) => this.#byPlace.get(keyOf(spans)));
    const offer = offers.find((one) => one && !one.explaining);
    if (offer) await this.#explain(offer);
    return Boolean(offer?.isExplained);
  }

  /**
   * It hardly waits: what the model has not said in time is guessed.
   * @param {Span[]} spans
   * @returns {Promise<Prediction>}
   */
  async prediction(spans) {
    const guess = guessedPrediction(this.doc, spans, this.labels.functionWords);
    const offer = this.#offerOn(spans);
    if (!offer || !(offer.isExplained || this.doc.on(spans))) return guess;
    const explaining = this.#explain(offer);
    await Promise.race([explaining, new Promise((end) => setTimeout(end, PATIENCE_MS))]);
    const entityOf = this.#following();
    const rest = offer.others.reduce((sum, { probability }) => sum + probability, 0);
    const best = {
      label: offer.opens ? null : offer.best.label,
      probability: Math.max(0.01, 1 - rest),
    };
    const nearest = (/** @type {string | null} */ label) =>
      nearestMate(this.doc, label && entityOf(label), spans);
    const anchors = explaining.then(() => offer.anchors?.flatMap(nearest));
    const prediction = { ...guess, new: 0, anchors, isGuess: !offer.isExplained };
    for (const { label, probability } of [best, ...offer.others]) {
      const [mate] = nearest(label);
      if (mate) prediction.antecedents.push([mate, probability]);
      else prediction.new += probability;
    }
    return prediction;
  }

  /**
   * Entities whose labels have the same name.
   * @returns {Merge[]}
   */
  merges() {
    /** @type {Map<string, string>} */
    const firsts = new Map();
    const bySize = [...this.doc.entities.keys()].sort(
      (a, b) => this.doc.sizeOf(b) - this.doc.sizeOf(a),
    );
    return bySize.flatMap((entity) => {
      const name = wordOf(this.labels.presentLabel(entity) ?? "") ?? "";
      if (!/^\p{Lu}\p{Ll}{2}/u.test(name) || this.labels.functionWords.has(name.toLowerCase()))
        return [];
      const first = firsts.get(name);
      if (!first) firsts.set(name, entity);
      return first ? [{ entities: /** @type {[string, string]} */ ([first, entity]), name }] : [];
    });
  }

  /** @param {Span[]} spans */
  #offerOn(spans) {
    return this.#byPlace.get(keyOf(spans)) ?? this.#spares.get(keyOf(spans));
  }

  /** A label that nobody has any more stands for the entity that its first mention went to. */
  #following() {
    const { work } = this.doc;
    const decided = [...work.table("hints").values(), ...work.table("mentions").values()];
    const inUse = new Set(decided.map(({ entity }) => entity));
    const byPlace = new Map(decided.map(({ spans, entity }) => [keyOf(spans), entity]));
    return (/** @type {string} */ label) => {
      const key = this.labels.keyOf(label);
      const origin = this.#origins.get(key);
      return (!inUse.has(key) && origin && byPlace.get(keyOf([origin]))) || key;
    };
  }

  /**
   * Until the model has heard that a mention was moved, those after it in its chain go with it, if
   * they have the same words. Returns their entities, by place.
   * @param {(label: string) => string} entityOf
   */
  #movedAlong(entityOf) {
    const { doc } = this;
    const standing = [...this.#byPlace].filter(([, offer]) => !offer.isWithdrawn);
    standing.sort(([, a], [, b]) => a.best.span[0] - b.best.span[0]);
    /** @type {Map<string, {entity: string, passage: number}>} */
    const latest = new Map();
    /** @type {Map<string, string>} */
    const moved = new Map();
    for (const [place, { best }] of standing) {
      const kind = `${entityOf(best.label)} ${doc.text.slice(...best.span).toLowerCase()}`;
      const passage = doc.passageAt(best.span[0]);
      const chosen = doc.work.table("mentions").get(`m${place}`)?.entity;
      const leader = latest.get(kind);
      if (chosen) latest.set(kind, { entity: chosen, passage });
      else if (leader && passage <= leader.passage + 1) moved.set(place, leader.entity);
    }
    return moved;
  }

  /**
   * What was offered on the same main word with other boundaries.
   * @param {Span[]} spans
   */
  #nearMiss(spans) {
    const [start, end] = hull(spans);
    const wordIn = (/** @type {Span[]} */ own) =>
      mainWordOf(this.doc, own, this.labels.functionWords);
    const word = wordIn(spans);
    return [...this.#byPlace.values()].find(
      ({ best: { span } }) => word && span[0] < end && start < span[1] && wordIn([span]) === word,
    );
  }

  /** @param {Span[]} spans */
  #guessedEntity(spans) {
    const { antecedents, new: alone } = guessedPrediction(
      this.doc,
      spans,
      this.labels.functionWords,
    );
    const [span, weight] = antecedents[0] ?? [];
    return span && weight > alone && this.doc.on([span])?.entity;
  }

  /** @param {Offer} offer */
  #explain(offer) {
    offer.explaining ??= this.client.details(offer.best).then(
      (details) => {
        const explanation = details.get("Score explanation");
        if (!explanation) return;
        offer.reason = this.#reasonIn(explanation);
        const [entities, anchors = ""] = explanation.split(". If bridging: ");
        offer.anchors = [...anchors.split(". Your labels")[0].matchAll(/« (.+?) »/g)].map(
          ([, label]) => label,
        );
        const listed = [...(entities.split(". Or else: ")[1] ?? "").matchAll(ALTERNATIVE)];
        const others = listed.map(([, label, share]) => ({
          label: label ?? null,
          probability: Number(share) / 100,
        }));
        offer.opens ||= /^(First mention|A new entity)/.test(explanation);
        if (others.length) offer.others = others;
        offer.isExplained = true;
      },
      () => {
        offer.explaining = undefined;
      },
    );
    return offer.explaining;
  }

  /**
   * @param {string} explanation
   * @returns {Reason | undefined}
   */
  #reasonIn(explanation) {
    const { reason } = dataIn(explanation);
    if (!reason) return undefined;
    const [question, answer, wording, span] = reason;
    const document = span ? this.name : null;
    return { question, answer, document, span: span ?? [0, 0], before: "", wording, after: "" };
  }
}

/**
 * @param {string} id
 * @param {Span[]} spans
 * @param {string | null} entity
 * @param {number} product Of the mention's probability and the entity's.
 * @param {Offer | undefined} offer
 * @returns {Suggestion}
 */
function suggestion(id, spans, entity, product, offer) {
  const rest = offer?.others.reduce((sum, { probability }) => sum + probability, 0) ?? 0;
  const chain_score = offer?.isExplained ? Math.max(product, 1 - rest) : product;
  const score = chain_score ? product / chain_score : 1;
  const nothing = { type: null, features: {}, fixed: false, other_span: null };
  return {
    id,
    spans,
    entity,
    referring: true,
    score,
    chain_score,
    doubtful: product < DOUBT,
    reason: offer?.reason,
    ...nothing,
  };
}
