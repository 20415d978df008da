// What each gesture changes in the work. Nothing here touches the page or the server.
//
// A suggestion becomes a person's mention only when they act on that mention, or confirm its passage
// or its entity. Where a gesture says something of other suggestions, as a merge does, it leaves
// hints: those stay suggestions, and are not saved as mentions.

import { linksOf, obstacleToLink } from "./links.js";
import { hull, inTextOrder, joined, keyOf, pairKey } from "./spans.js";
import { Edit } from "./work.js";

/** @import {AnnotatedDocument} from "./annotated_document.js" */
/** @import {Prediction, OwnMention, Mention, Span, Values} from "./types.js" */

export class Operation extends Edit {
  /** @type {Set<string>} */
  #pinned = new Set();

  /** @param {AnnotatedDocument} doc */
  constructor(doc, isExpletiveAValue = true) {
    super(doc.work);
    this.doc = doc;
    this.isExpletiveAValue = isExpletiveAValue;
  }

  /**
   * @param {Mention} mention
   * @param {Partial<OwnMention>} changes
   */
  confirm(mention, changes = {}) {
    const { spans, referring, suggestion } = mention;
    const before = this.get("mentions", mention.id) ?? {
      ...predictedValues(suggestion?.type ?? null, suggestion?.features ?? {}),
      spans,
      referring,
      votes: [],
    };
    const own = { ...before, entity: mention.entity, doubtful: false, ...changes };
    if (own.referring) own.entity ??= this.#newEntity(own.spans);
    this.#pin(own.entity);
    this.set("hints", mention.id, null);
    this.set("mentions", mention.id, own);
  }

  /** @param {number} passage */
  confirmPassage(passage) {
    for (const mention of this.doc.starting[passage]) {
      if (mention.suggestion?.isOutvoted && !mention.own) this.reject(mention);
      else this.confirm(mention);
    }
    const { start, end } = this.doc.passages[passage];
    this.set("confirmed", String(passage), { spans: [[start, end]] });
  }

  /** @param {number} passage */
  reopenPassage(passage) {
    this.set("confirmed", String(passage), null);
  }

  /** @param {Mention} mention */
  reject(mention) {
    this.#leave(mention);
    this.set("mentions", mention.id, null);
    this.set("hints", mention.id, null);
    for (const [id] of linksOf(this.doc, mention.id)) this.set("links", id, null);
  }

  /**
   * Returns the new mention's id.
   * @param {Span[]} spans
   * @param {string | null} entity
   * @param {Prediction} prediction After a guess, the entity stays open for the model to suggest.
   */
  draw(spans, entity, { type, features, isGuess }) {
    const id = unused(`m${keyOf(spans)}`, (name) => Boolean(this.get("mentions", name)));
    if (!isGuess) this.#pin(entity);
    this.set("rejected", keyOf(spans), null);
    this.set("hints", id, null);
    this.set("mentions", id, {
      ...predictedValues(type, features),
      spans,
      entity: isGuess ? null : (entity ?? this.#newEntity(spans)),
      referring: true,
      doubtful: false,
      votes: [],
    });
    return id;
  }

  /**
   * @param {Mention} mention
   * @param {Span[]} pieces
   */
  resize(mention, pieces) {
    const spans = joined(this.doc.text, pieces);
    if (!spans.length || this.doc.on(spans)?.own) return;
    this.#leave(mention);
    this.set("rejected", keyOf(spans), null);
    this.confirm(mention, { spans });
    for (const [id, note] of this.work.table("notes")) {
      const wasOnIt = keyOf(note.spans) === keyOf([hull(mention.spans)]);
      if (wasOnIt) this.set("notes", id, { ...note, spans: [hull(spans)] });
    }
  }

  /**
   * It says nothing about the mention that may be there.
   * @param {Span} span
   * @param {string} text
   * @param {string} [id] Of the note that it replaces.
   */
  note(span, text, id) {
    const key = id ?? unused(`n${keyOf([span])}`, (name) => Boolean(this.get("notes", name)));
    this.set("notes", key, { spans: [span], text, by: null });
  }

  /**
   * @param {Mention} mention
   * @param {string | null} entity Null is a new one.
   */
  assign(mention, entity) {
    const isAlone = this.doc.sizeOf(mention.entity) === 1;
    if (mention.entity && entity !== mention.entity) this.#holdCharacter(mention.entity, [mention]);
    this.confirm(mention, { entity: entity ?? (isAlone ? mention.entity : null), referring: true });
    if (!mention.referring) this.#setDefiniteness(mention.id, null);
  }

  /** @param {Mention} mention */
  toggleExpletive(mention) {
    if (!mention.referring) return this.assign(mention, null);
    this.confirm(mention, { entity: null, referring: false });
    for (const [id] of linksOf(this.doc, mention.id)) this.set("links", id, null);
    if (this.isExpletiveAValue) this.#setDefiniteness(mention.id, "EXPL");
  }

  /**
   * A value that is set is the person's, even if the model had predicted it.
   * @param {Mention} mention
   * @param {Values} values By feature, or under "type". An empty one is removed.
   */
  setValues(mention, values) {
    this.confirm(mention);
    this.#setValues(mention.id, values);
  }

  /**
   * @param {Mention} source
   * @param {Mention} anchor
   * @param {string} type
   */
  link(source, anchor, type) {
    if (obstacleToLink(this.doc, source, anchor)) return;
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
    const place = [hull(spans)];
    this.set("declined_links", keyOf(place), { spans: place });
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
   * The suggested pronouns of `from` follow its other mentions.
   * @param {string} from
   * @param {string} into
   */
  merge(from, into) {
    if (from === into) return;
    const name = !this.doc.cast.nameOf(into) && this.get("names", from);
    this.#pin(into);
    this.doc.mentionsOf(from).forEach((mention, rank) => {
      const isFree = !this.doc.isDecided(mention) && !mention.suggestion?.fixed;
      const follows = rank > 0 && isFree && this.doc.wordings.isPronoun(mention);
      if (!follows) this.#move(mention, into);
    });
    this.set("names", from, null);
    if (name) this.set("names", into, name);
  }

  /**
   * Gives some mentions to another entity, without confirming them. Returns that entity.
   * @param {Mention[]} mentions
   * @param {string | null} target Null is a new one.
   */
  move(mentions, target) {
    const [first] = mentions.toSorted(inTextOrder);
    this.#pin(target);
    const entity = target ?? this.#newEntity(first.spans);
    const leaving = new Set(mentions.map((mention) => mention.id));
    for (const source of new Set(mentions.map((mention) => mention.entity))) {
      if (source && source !== entity) this.#holdTheRest(source, leaving);
    }
    for (const mention of mentions) this.#move(mention, entity);
    return entity;
  }

  /**
   * Keeps a suggestion in an entity, without confirming it.
   * @param {Mention} mention
   * @param {string} entity
   */
  settle(mention, entity) {
    this.#pin(entity);
    this.#move(mention, entity);
  }

  /**
   * @param {string} entity
   * @param {string} name
   */
  rename(entity, name) {
    this.#pin(entity);
    this.set("names", entity, name.trim() || null);
    // An entity that has lost all its mentions still has its name.
    const hinted = new Set([...this.work.table("hints").values()].map((hint) => hint.entity));
    for (const [other, its] of this.work.table("names")) {
      const isGone = other !== entity && !this.doc.sizeOf(other) && !hinted.has(other);
      if (isGone && its === name) this.set("names", other, null);
    }
  }

  /** @param {string} entity */
  confirmEntity(entity) {
    const mentions = this.doc.mentionsOf(entity);
    for (const mention of mentions) if (!mention.suggestion?.isOutvoted) this.confirm(mention);
  }

  /** @param {[string, string]} entities */
  declineMerge(entities) {
    for (const entity of entities) this.#pin(entity);
    this.set("declined_merges", pairKey(entities), { entities: entities.toSorted() });
  }

  /**
   * Its old place must not be suggested again, unless another mention has it too.
   * @param {Mention} mention
   */
  #leave(mention) {
    const key = keyOf(mention.spans);
    const neighbours = this.doc.starting[this.doc.passageOf(mention)];
    const hasTwin = neighbours.some(
      (other) => other.id !== mention.id && keyOf(other.spans) === key,
    );
    if (!hasTwin) this.set("rejected", key, { spans: mention.spans });
  }

  /**
   * A suggested entity is known only by its first mention, so that one has to keep it from now on.
   * @param {string | null} entity
   */
  #pin(entity) {
    if (!entity || this.#pinned.has(entity)) return;
    this.#pinned.add(entity);
    const first = this.doc.sizeOf(entity) ? this.doc.firstOf(entity) : undefined;
    if (first && !this.get("mentions", first.id)?.entity) this.#move(first, entity);
    this.#nameAfterCharacter(entity);
  }

  /**
   * Unless that character is only proposed.
   * @param {string} entity
   */
  #nameAfterCharacter(entity) {
    const { cast } = this.doc;
    const character = cast.characterOf(entity);
    if (!character || this.get("names", entity) || !cast.isChecked(character)) return;
    if (cast.bearersOf(character).every((other) => other === entity))
      this.set("names", entity, character);
  }

  /**
   * Or the model would have the rest of a chain follow the few that leave it. It holds the first
   * that stays, the next after each that leaves, and those with the same name or description.
   * @param {string} source
   * @param {Set<string>} leaving
   */
  #holdTheRest(source, leaving) {
    const { doc } = this;
    const mentions = doc.mentionsOf(source);
    const wordingOf = (/** @type {Mention} */ mention) => doc.wordings.keyOf(doc.wordsOf(mention));
    const nouns = mentions.filter((m) => leaving.has(m.id) && !doc.wordings.isPronoun(m));
    const divided = new Set(nouns.map(wordingOf));
    let isNext = true;
    for (const mention of mentions) {
      const leaves = leaving.has(mention.id);
      if (!leaves && (isNext || divided.has(wordingOf(mention)))) this.#move(mention, source);
      isNext = leaves;
    }
    this.#holdCharacter(source, nouns);
  }

  /**
   * Until it bears its name, a character is wherever she has put most of its wordings. It must not
   * go with a few of them.
   * @param {string} source
   * @param {Mention[]} leaving
   */
  #holdCharacter(source, leaving) {
    const { doc } = this;
    const character = doc.cast.characterOf(source);
    const isOwn = (/** @type {Mention} */ mention) =>
      doc.cast.rowOf(doc.wordsOf(mention))?.character === character;
    const gone = new Set(character ? leaving.filter(isOwn) : []);
    if (!gone.size) return;
    const staying = doc
      .mentionsOf(source)
      .filter((mention) => isOwn(mention) && !gone.has(mention));
    if (staying.length) this.#nameAfterCharacter(source);
    const isNamed = this.get("names", source) === character;
    for (const mention of staying.slice(0, isNamed ? 1 : gone.size + 1))
      this.#move(mention, source);
  }

  /**
   * @param {Mention} mention
   * @param {string} entity
   */
  #move(mention, entity) {
    const own = this.get("mentions", mention.id);
    if (own?.entity) this.set("mentions", mention.id, { ...own, entity });
    else this.set("hints", mention.id, { spans: mention.spans, entity });
  }

  /**
   * The model names an entity after its first mention's place, and never adds a sign.
   * @param {Span[]} spans
   */
  #newEntity(spans) {
    const isTaken = (/** @type {string} */ key) =>
      this.doc.entities.has(key) || this.#pinned.has(key) || Boolean(this.get("names", key));
    const entity = unused(`${keyOf(spans)}+`, isTaken);
    this.#pinned.add(entity);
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
