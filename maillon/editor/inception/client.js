// INCEpTION's official calls. Those that change something answer nothing, not even a refusal, but all
// are done in order. So the only way to know what happened is to look afterwards.

import { _ } from "../messages.js";
import { CLOSED } from "./refusals.js";

/** @import {Span, SuggestedLink} from "../state/types.js" */

/**
 * @typedef {object} Annotation
 * @property {string} vid
 * @property {string} layer Its title.
 * @property {Span} span
 * @property {string} label An entity's, or on a turn, the speaker's name.
 * @property {boolean} doubtful
 * @property {string} number On a piece, that of its mention.
 * @property {number} score A suggestion's likelihood, or a vote's share of the annotators.
 * @property {number} layerId
 *
 * @typedef {{vid: string | null, type: string, source: string, target: string}} Arc
 *   It has no vid while INCEpTION does not draw it.
 * @typedef {object} Snapshot
 * @property {string} text
 * @property {Annotation[]} annotations
 * @property {Annotation[]} offers The model's suggestions.
 * @property {Annotation[]} owedOffers What the saving recommender offers: mentions of the person's.
 * @property {Annotation[]} votes In a curation, what annotators marked and the curator has not.
 * @property {{vid: string, layerId: number, score: number, type: string, source: Span, target: Span}[]} arcVotes
 * @property {Arc[]} arcs
 * @property {SuggestedLink[]} links
 * @property {string | undefined} selected
 */

export const MENTION = "Mention";
export const EXPLETIVE = "Non-referring";
export const PIECE = "Piece";
export const TURN = "Turn";
export const PROGRESS = "Progress";
export const NOTE = "Editor's note";
export const DOUBT = "?";
/** For a mention that INCEpTION does not have. */
export const UNOFFERED = {
  vid: "",
  layer: MENTION,
  layerId: 0,
  score: 0,
  doubtful: false,
  number: "",
};
const LINK_LAYERS = ["Link", "Bridging"];
/** A request that fails on the network never settles. */
const PATIENCE_MS = 20_000;
const UNDRAWN_ARC = /^\s*(⏺➡|➡⏺)((?:Link|Bridging)\n.*?(?:\nlabel(?: = (.*))?)?)$/s;

export class Client {
  /** Once INCEpTION shows another document, the same address would write to that one. */
  isClosed = false;

  /**
   * @param {any} diam
   * @param {{diamAjaxCallbackUrl: string, userPreferencesKey: string | null, editorFactoryId: string}} properties
   * @param {number} owedScore That of the saving recommender's offers.
   */
  constructor(diam, properties, owedScore) {
    this.owedScore = owedScore;
    this.calls = diam.createAjaxClient(properties.diamAjaxCallbackUrl);
    this.key = properties.userPreferencesKey ?? `annotation/${properties.editorFactoryId}`;
  }

  /**
   * @param {Span} [range] All that overlaps it. Without it, the whole document.
   * @returns {Promise<Snapshot>}
   */
  async look(range, includeText = false) {
    const options = { format: "compact_v2", clipSpans: false, clipArcs: false, includeText, range };
    return snapshotOf(await this.#ask("loadAnnotations", options), this.owedScore);
  }

  /**
   * @param {string} call
   * @param {unknown[]} parameters
   */
  send(call, ...parameters) {
    if (this.isClosed) throw new Error(CLOSED);
    return this.calls[call](...parameters);
  }

  /**
   * What INCEpTION shows when the pointer rests on it.
   * @param {{vid: string, layerId: number}} annotation
   * @returns {Promise<Map<string, string>>}
   */
  async details({ vid, layerId }) {
    // A layer's id may be 0, which INCEpTION takes for none unless it comes in this form.
    const groups = await this.#ask("loadLazyDetails", { vid, layer: { id: layerId } });
    const details = groups.flatMap((/** @type {any} */ group) => group.details);
    return new Map(details.map((/** @type {any} */ { label, value }) => [label, value]));
  }

  /** @param {Annotation} holder */
  async noteOn(holder) {
    return (await this.details(holder)).get("note") ?? "";
  }

  /** Puts the latest suggestions in force. */
  refresh() {
    return this.#ask("refreshAnnotations");
  }

  /** @returns {Promise<Record<string, any>>} */
  async preferences() {
    return { ...(await this.#ask("loadPreferences", this.key)) };
  }

  /** @param {Record<string, any>} preferences */
  keepPreferences(preferences) {
    return this.#ask("savePreferences", this.key, preferences);
  }

  /**
   * @param {string} call
   * @param {unknown[]} parameters
   * @returns {Promise<any>}
   */
  #ask(call, ...parameters) {
    return new Promise((resolve, reject) => {
      const fail = () => reject(new Error(_("INCEpTION does not answer.")));
      const timer = setTimeout(fail, PATIENCE_MS);
      this.send(call, ...parameters)
        .then(resolve, fail)
        .then(() => clearTimeout(timer));
    });
  }
}

/**
 * @param {any} answer
 * @param {number} owedScore
 * @returns {Snapshot}
 */
function snapshotOf(answer, owedScore) {
  const { layers = [], window: [start] = [0], spans = [], relations = [], ...rest } = answer;
  const titles = new Map(layers.map((/** @type {any} */ { id, name }) => [id, name]));
  /** @type {Annotation[]} */
  const all = [];
  for (const [layerId, vid, [[begin, end]], { l = "", s = 0 } = {}] of spans) {
    const layer = titles.get(layerId);
    const span = /** @type {Span} */ ([start + begin, start + end]);
    all.push({ vid: String(vid), layer, layerId, span, score: s, ...valuesOf(layer, l) });
  }
  /** @type {Arc[]} */
  const arcs = [];
  /** @type {SuggestedLink[]} */
  const links = [];
  /** @type {Snapshot["arcVotes"]} */
  const arcVotes = [];
  const spanByVid = new Map(all.map(({ vid, span }) => [vid, span]));
  for (const [layerId, id, [[source], [target]], { l = "", s = 0 } = {}] of relations) {
    if (!LINK_LAYERS.includes(titles.get(layerId))) continue;
    const vid = String(id);
    const [from, to] = [source, target].map((end) => spanByVid.get(String(end)));
    if (isStored(vid)) arcs.push({ vid, type: l, source: String(source), target: String(target) });
    if (!from || !to) continue;
    if (isOffer(vid)) links.push({ source: from, anchor: to, score: s });
    if (isVote(vid)) arcVotes.push({ vid, layerId, score: s, type: l, source: from, target: to });
  }
  const focus = rest.annotationMarkers?.find((/** @type {any} */ [kind]) => kind === "focus");
  const offers = all.filter(({ vid, layer }) => isOffer(vid) && layer === MENTION);
  return {
    text: rest.text ?? "",
    annotations: all.filter(({ vid }) => isStored(vid)),
    offers: offers.filter(({ score }) => score !== owedScore),
    owedOffers: offers.filter(({ score }) => score === owedScore),
    votes: all.filter(({ vid }) => isVote(vid)),
    arcVotes,
    arcs: [...arcs, ...undrawnArcs(spans)],
    links,
    selected: focus && String(focus[1][0]),
  };
}

// What is drawn but not stored has, before a colon, the name of whatever drew it.
const isStored = (/** @type {string} */ vid) => !vid.includes(":");
const isOffer = (/** @type {string} */ vid) => vid.startsWith("rec:");
const isVote = (/** @type {string} */ vid) => vid.startsWith("cur:");

/**
 * A label on screen is the visible features that have a value, in their order.
 * @param {string} layer
 * @param {string} caption
 */
function valuesOf(layer, caption) {
  const parts = caption.split(" | ");
  const doubtful = parts.includes(DOUBT) && layer === MENTION;
  const number = (layer === PIECE && parts.shift()) || "";
  const label = layer === MENTION && parts[0] === DOUBT ? "" : (parts[0] ?? "");
  return { label: label.trim() ? label : "", doubtful, number };
}

/**
 * Where arcs show only once an end is selected, both ends have the same remark instead.
 * @param {any[]} spans
 */
function undrawnArcs(spans) {
  /** @type {Map<string, {type: string, sources: string[], targets: string[]}>} */
  const ends = new Map();
  for (const [, vid, , { cm = [] } = {}] of spans) {
    for (const [remark] of cm) {
      const [, sign, arc, type = ""] = UNDRAWN_ARC.exec(remark) ?? [];
      if (!arc) continue;
      const found = ends.get(arc) ?? { type, sources: [], targets: [] };
      ends.set(arc, found);
      (sign === "⏺➡" ? found.sources : found.targets).push(String(vid));
    }
  }
  return [...ends.values()].flatMap(({ type, sources, targets }) =>
    sources
      .slice(0, targets.length)
      .map((source, rank) => ({ vid: null, type, source, target: targets[rank] })),
  );
}
