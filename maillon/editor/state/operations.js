// What each gesture changes in the work. Nothing here touches the page or the server.
//
// A suggestion becomes a person's mention only when they act on that mention, or confirm its passage
// or its entity. Where a gesture says something of other suggestions, as a merge does, it leaves
// hints: those stay suggestions, and are not saved as mentions.

import { declinedLink, linksOf } from "./links.js";
import { inTextOrder, joined, keyOf } from "./spans.js";
import { Edit } from "./work.js";

/** @import {Sheet} from "./annotated_document.js" */
/** @import {Opinion, OwnMention, Shown, Span, Values} from "./types.js" */

export class Operation extends Edit {
  /** @type {Set<string>} */
  #anchored = new Set();

  /** @param {Sheet} sheet */
  constructor(sheet) {
    super(sheet.work);
    this.sheet = sheet;
  }

  /**
   * @param {Shown} shown
   * @param {Partial<OwnMention>} changes
   */
  confirm(shown, changes = {}) {
    const { spans, referring, suggestion } = shown;
    const before = this.get("mentions", shown.id) ?? {
      ...predictedValues(suggestion?.type ?? null, suggestion?.features ?? {}),
      spans,
      referring,
      votes: "",
    };
    const mention = { ...before, entity: shown.entity, doubtful: false, ...changes };
    if (mention.referring) mention.entity ??= this.#newEntity(mention.spans);
    this.#anchor(mention.entity);
    this.set("hints", shown.id, null);
    this.set("mentions", shown.id, mention);
  }

  /** @param {number} passage */
  confirmPassage(passage) {
    for (const shown of this.sheet.starting[passage]) this.confirm(shown);
    this.set("confirmed", String(passage), true);
  }

  /** @param {number} passage */
  reopenPassage(passage) {
    this.set("confirmed", String(passage), null);
  }

  /** @param {Shown} shown */
  reject(shown) {
    this.#leave(shown);
    this.set("mentions", shown.id, null);
    this.set("hints", shown.id, null);
    for (const [id] of linksOf(this.sheet, shown.id)) this.set("links", id, null);
  }

  /**
   * Returns the new mention's id.
   * @param {Span[]} spans
   * @param {string | null} entity
   * @param {Opinion} opinion After a guess, the entity stays open for the model to suggest.
   */
  draw(spans, entity, { type, features, isGuess }) {
    const id = unused(`m${keyOf(spans)}`, (name) => Boolean(this.get("mentions", name)));
    if (!isGuess) this.#anchor(entity);
    this.set("rejected", keyOf(spans), null);
    this.set("hints", id, null);
    this.set("mentions", id, {
      ...predictedValues(type, features),
      spans,
      entity: isGuess ? null : (entity ?? this.#newEntity(spans)),
      referring: true,
      doubtful: false,
      votes: "",
    });
    return id;
  }

  /**
   * @param {Shown} shown
   * @param {Span[]} pieces
   */
  resize(shown, pieces) {
    const spans = joined(this.sheet.text, pieces);
    if (!spans.length || this.sheet.on(spans)?.own) return;
    this.#leave(shown);
    this.set("rejected", keyOf(spans), null);
    this.confirm(shown, { spans });
  }

  /**
   * @param {Shown} shown
   * @param {string | null} entity Null is a new one.
   */
  assign(shown, entity) {
    const isAlone = this.sheet.sizeOf(shown.entity) === 1;
    this.confirm(shown, { entity: entity ?? (isAlone ? shown.entity : null), referring: true });
    if (!shown.referring) this.#setDefiniteness(shown.id, null);
  }

  /** @param {Shown} shown */
  toggleExpletive(shown) {
    if (!shown.referring) return this.assign(shown, null);
    this.confirm(shown, { entity: null, referring: false });
    for (const [id] of linksOf(this.sheet, shown.id)) this.set("links", id, null);
    this.#setDefiniteness(shown.id, "EXPL");
  }

  /**
   * A value that is set is the person's, even if the model had predicted it.
   * @param {Shown} shown
   * @param {Values} values By feature, or under "type". An empty one is removed.
   */
  setValues(shown, values) {
    this.confirm(shown);
    this.#setValues(shown.id, values);
  }

  /**
   * @param {Shown} source
   * @param {Shown} anchor
   * @param {string} type
   */
  link(source, anchor, type) {
    const isLinked = linksOf(this.sheet, source.id).some(([, link]) => link.target === anchor.id);
    if (isLinked || source.id === anchor.id || !source.referring || !anchor.referring) return;
    this.confirm(source);
    if (!anchor.own) this.confirm(anchor);
    const name = `b${keyOf(source.spans)}_${keyOf(anchor.spans)}`;
    const id = unused(name, (key) => Boolean(this.get("links", key)));
    this.set("links", id, { type, source: source.id, target: anchor.id });
  }

  /** @param {string} id */
  unlink(id) {
    const source = this.get("mentions", this.get("links", id)?.source ?? "");
    if (source) this.declineLink(source.spans);
    this.set("links", id, null);
  }

  /** @param {Span[]} spans */
  declineLink(spans) {
    this.set("apart", declinedLink(spans), true);
  }

  /**
   * @param {string} id
   * @param {string} type
   */
  retypeLink(id, type) {
    const link = this.get("links", id);
    if (link) this.set("links", id, { ...link, type });
  }

  /**
   * The other suggestions of `from` follow its first mention.
   * @param {string} from
   * @param {string} into
   */
  merge(from, into) {
    if (from === into) return;
    this.#anchor(into);
    this.sheet.mentionsOf(from).forEach((shown, rank) => {
      const follows = !shown.isSettled && !shown.suggestion?.fixed && !this.get("hints", shown.id);
      if (rank === 0 || !follows) this.#move(shown, into);
    });
    this.set("names", into, this.get("names", into) ?? this.get("names", from));
    this.set("names", from, null);
  }

  /**
   * Makes a new entity of some mentions of one.
   * @param {Shown[]} mentions
   */
  split(mentions) {
    const [first] = [...mentions].sort(inTextOrder);
    const leaving = new Set(mentions.map((shown) => shown.id));
    const staying = this.sheet.mentionsOf(first.entity).find((shown) => !leaving.has(shown.id));
    if (!staying?.entity) return;
    this.#move(staying, staying.entity);
    const entity = this.#newEntity(first.spans);
    for (const shown of mentions) this.#move(shown, entity);
  }

  /**
   * @param {string} entity
   * @param {string} name
   */
  rename(entity, name) {
    this.#anchor(entity);
    this.set("names", entity, name.trim() || null);
  }

  /** @param {string} entity */
  confirmEntity(entity) {
    for (const shown of this.sheet.mentionsOf(entity)) this.confirm(shown);
  }

  /** @param {[string, string]} entities */
  keepApart(entities) {
    for (const entity of entities) this.#anchor(entity);
    this.set("apart", pairKey(entities), true);
  }

  /**
   * Its old place must not be suggested again, unless another mention has it too.
   * @param {Shown} shown
   */
  #leave(shown) {
    const key = keyOf(shown.spans);
    const neighbours = this.sheet.starting[this.sheet.passageOf(shown)];
    const hasTwin = neighbours.some((other) => other.id !== shown.id && keyOf(other.spans) === key);
    if (!hasTwin) this.set("rejected", key, true);
  }

  /**
   * A suggested entity is known only by its first mention, so that one has to keep it from now on.
   * @param {string | null} entity
   */
  #anchor(entity) {
    if (!entity || this.#anchored.has(entity)) return;
    this.#anchored.add(entity);
    let first;
    for (const shown of this.sheet.members.get(entity) ?? []) {
      if (!first || inTextOrder(shown, first) < 0) first = shown;
    }
    if (first && !this.get("mentions", first.id)?.entity) this.#move(first, entity);
  }

  /**
   * @param {Shown} shown
   * @param {string} entity
   */
  #move(shown, entity) {
    const own = this.get("mentions", shown.id);
    if (own?.entity) this.set("mentions", shown.id, { ...own, entity });
    else this.set("hints", shown.id, { spans: shown.spans, entity });
  }

  /**
   * The model names an entity after its first mention's place, and never adds a sign.
   * @param {Span[]} spans
   */
  #newEntity(spans) {
    const isTaken = (/** @type {string} */ key) =>
      this.sheet.members.has(key) || this.#anchored.has(key) || Boolean(this.get("names", key));
    const entity = unused(`${keyOf(spans)}+`, isTaken);
    this.#anchored.add(entity);
    return entity;
  }

  /**
   * In a scheme that has this feature, it tells an expletive too.
   * @param {string} id
   * @param {string | null} value
   */
  #setDefiniteness(id, value) {
    const present = this.get("mentions", id)?.features.DEF;
    if (value ? present : present === "EXPL") this.#setValues(id, { DEF: value ?? "" });
  }

  /**
   * @param {string} id
   * @param {Values} values
   */
  #setValues(id, values) {
    const own = /** @type {OwnMention} */ (this.get("mentions", id));
    const { type, ...features } = { type: own.type ?? "", ...own.features, ...values };
    this.set("mentions", id, {
      ...own,
      type: type || null,
      features: filtered(features, (_, value) => Boolean(value)),
      predicted: filtered(own.predicted, (name) => !Object.hasOwn(values, name)),
    });
  }
}

/** @param {string[]} entities */
export const pairKey = (entities) => [...entities].sort().join(" ");

/**
 * @param {string | null} type
 * @param {Values} features
 */
const predictedValues = (type, features) => ({
  type,
  features,
  predicted: type ? { type, ...features } : features,
});

/**
 * @param {Values} values
 * @param {(name: string, value: string) => boolean} isKept
 */
const filtered = (values, isKept) =>
  Object.fromEntries(Object.entries(values).filter(([name, value]) => isKept(name, value)));

/**
 * @param {string} name
 * @param {(name: string) => boolean} isTaken
 * @returns {string}
 */
const unused = (name, isTaken) => (isTaken(name) ? unused(`${name}+`, isTaken) : name);
