// What is on screen: a person's work, and the suggestions that it leaves room for. A change
// recomputes only the passages that it touches, so a gesture costs the same in a long text.
// Only `EditorState` changes it.

import { Cast } from "./cast.js";
import { HeldBack } from "./held_back.js";
import { cross, hull, inTextOrder, keyOf, passageAt } from "./spans.js";
import { Wordings } from "./wordings.js";
import { Work } from "./work.js";

/** @import {Holding} from "./held_back.js" */
/** @import {Answer, Layout, OwnMention, Mention, Span, Step, SuggestedLink, Suggestion, Tables, WordRules} from "./types.js" */

export class AnnotatedDocument {
  /** @type {Map<string, Mention>} */
  mentions = new Map();
  /** @type {Map<string, Set<Mention>>} */
  entities = new Map();
  /**
   * By the place of their source.
   * @type {Map<string, SuggestedLink>}
   */
  suggestedLinks = new Map();
  /** @type {Map<string, Suggestion>} */
  #suggestions = new Map();
  #heldBack = new HeldBack();
  /**
   * Until the model answers: what an undoing has made a suggestion again.
   * @type {Map<string, Suggestion>}
   */
  #restored = new Map();
  /**
   * Until the model answers: the entity that another has been merged into.
   * @type {Map<string, string>}
   */
  #merged = new Map();
  text = "";
  /** @type {Layout["passages"]} */
  passages = [];
  /**
   * By passage, the ids of all that starts there, or once did.
   * @type {Set<string>[]}
   */
  candidates = [];
  /**
   * By passage, what starts there, in order.
   * @type {Mention[][]}
   */
  starting = [];
  /**
   * By passage, all that has to be drawn there.
   * @type {Set<Mention>[]}
   */
  touching = [];
  /**
   * The passages that need no more work.
   * @type {Set<number>}
   */
  done = new Set();

  /**
   * @param {Layout} layout
   * @param {Tables} tables
   * @param {Partial<WordRules>} rules
   */
  constructor(layout, tables, rules = {}) {
    this.work = new Work(tables);
    /** @type {Wordings} */
    this.wordings = new Wordings(this, rules);
    /** @type {Cast} */
    this.cast = new Cast(this);
    this.replaceText(layout, tables);
  }

  /**
   * Nothing that had a place in the text before stays.
   * @param {Layout} layout
   * @param {Tables} tables
   */
  replaceText({ text, passages }, tables) {
    this.text = text;
    this.passages = passages;
    this.work = new Work(tables);
    this.wordings.forgetText();
    this.#heldBack = new HeldBack();
    for (const placed of [this.mentions, this.entities, this.suggestedLinks, this.done])
      placed.clear();
    for (const unsettled of [this.#suggestions, this.#restored, this.#merged]) unsettled.clear();
    this.candidates = passages.map(() => new Set());
    this.starting = passages.map(() => []);
    this.touching = passages.map(() => new Set());
    this.replaceWork(tables);
  }

  /** @param {Tables} tables */
  replaceWork(tables) {
    for (const [id, own] of this.work.table("mentions")) {
      // A passage that is no longer confirmed must not look bare until the model answers.
      const passage = this.passageOf(own);
      if (this.isConfirmed(passage) && !tables.confirmed[passage] && !tables.mentions[id])
        this.#restored.set(id, asSuggestion(id, own));
    }
    this.work = new Work(tables);
    this.cast.refresh();
    for (const [id, own] of this.work.table("mentions")) this.#note(id, own.spans);
    this.#refresh(this.passages.keys());
  }

  /** @param {Step} step */
  apply(step) {
    const reopens = step.some(([table, , , after]) => table === "confirmed" && !after);
    this.work.apply(step);
    this.cast.refresh();
    for (const [table, key, before, after] of step) {
      if (table !== "mentions") continue;
      for (const own of [before, after]) if (own) this.#note(key, own.spans);
      if (reopens && !after) this.#restored.set(key, asSuggestion(key, before));
    }
    this.#refresh(this.passagesOf(step));
  }

  /**
   * Those that a step changes.
   * @param {Step} step
   */
  passagesOf(step) {
    const records = step.flatMap(([, , before, after]) => [before, after]);
    return records.flatMap((record) => (record?.spans ? this.#range(record.spans) : []));
  }

  /**
   * @param {Answer} answer
   * @param {boolean} isFresh Whether it knows of every step so far.
   * @param {Holding} holds
   */
  receive(answer, isFresh, holds = () => false) {
    this.suggestedLinks = new Map(answer.links.map((link) => [keyOf([link.source]), link]));
    this.cast.receive(answer);
    const touched = this.#take(this.#heldBack.admitted(this.#suggestions, answer, holds));
    if (isFresh) {
      touched.push(...[...this.#restored.keys()].flatMap((id) => this.#passageOfId(id)));
      this.#restored.clear();
    }
    this.#refresh(touched);
    if (isFresh && !answer.is_near) this.forgetMerges();
  }

  get holdsBack() {
    return !this.#heldBack.isEmpty;
  }

  /** Shows all that was held back. */
  release() {
    const nothing = { is_whole: false, changed: [], removed: [] };
    this.#refresh(this.#take(this.#heldBack.admitted(this.#suggestions, nothing, () => false)));
  }

  /**
   * @param {string} from
   * @param {string} into
   */
  showAsMerged(from, into) {
    for (const [key, target] of this.#merged) if (target === from) this.#merged.set(key, into);
    this.#merged.set(from, into);
    this.#merged.delete(into);
    this.#refreshEntities([from, into]);
  }

  forgetMerges() {
    const targets = [...this.#merged.values()];
    this.#merged.clear();
    this.#refreshEntities(targets);
  }

  /** @param {number} offset */
  passageAt(offset) {
    return passageAt(this.passages, offset);
  }

  /** @param {{spans: Span[]}} mention */
  passageOf(mention) {
    return this.passageAt(mention.spans[0][0]);
  }

  /** @param {number} passage */
  isConfirmed(passage) {
    return this.work.table("confirmed").has(String(passage));
  }

  /** @param {Span[]} spans */
  on(spans) {
    const key = keyOf(spans);
    return this.starting[this.passageOf({ spans })]?.find(
      (mention) => keyOf(mention.spans) === key,
    );
  }

  /**
   * The mention that has these two ends, in one piece or in several.
   * @param {Span} ends
   */
  between(ends) {
    const starting = this.starting[this.passageAt(ends[0])];
    return starting?.find((mention) => keyOf([hull(mention.spans)]) === keyOf([ends]));
  }

  /** @param {string | null} entity */
  mentionsOf(entity) {
    return [...(this.entities.get(entity ?? "") ?? [])].sort(inTextOrder);
  }

  /** @param {string} entity One that has mentions. */
  firstOf(entity) {
    const mentions = [...(this.entities.get(entity) ?? [])];
    return mentions.reduce((first, other) => (inTextOrder(other, first) < 0 ? other : first));
  }

  /**
   * A merge, an undoing or new suggestions can take an entity's key away. The function that this
   * returns then gives the entity that its mentions have gone to.
   * @param {string | null} entity
   */
  track(entity) {
    const mentions = [...(this.entities.get(entity ?? "") ?? [])];
    const heirs = () => mentions.sort(inTextOrder).map(({ id }) => this.mentions.get(id)?.entity);
    return () => (this.sizeOf(entity) ? entity : (heirs().find(Boolean) ?? null));
  }

  /**
   * Whether it is more than a suggestion.
   * @param {string} entity
   */
  isInWork(entity) {
    const hints = this.work.table("hints");
    const mentions = [...(this.entities.get(entity) ?? [])];
    return mentions.some(({ id, own }) => (own?.entity ?? hints.get(id)?.entity) === entity);
  }

  /**
   * Whether a person has chosen its entity, even without confirming it.
   * @param {Mention} mention
   */
  isDecided({ id, isSettled }) {
    return isSettled || this.work.table("hints").has(id);
  }

  /** @param {string | null} entity */
  sizeOf(entity) {
    return this.entities.get(entity ?? "")?.size ?? 0;
  }

  /** @param {{spans: Span[]}} mention */
  wordsOf({ spans }) {
    return spans.map((span) => this.text.slice(...span).replace(/\s+/g, " ")).join(" … ");
  }

  /**
   * The next mention that is `wanted`, after or before a place.
   * @param {{spans: Span[]}} from
   * @param {number} direction
   * @param {(mention: Mention) => boolean} wanted
   */
  next(from, direction, wanted = () => true) {
    const isBeyond = (/** @type {Mention} */ mention) => direction * inTextOrder(mention, from) > 0;
    for (let n = this.passageOf(from); this.starting[n]; n += direction) {
      const found = this.starting[n].filter((mention) => isBeyond(mention) && wanted(mention));
      if (found.length) return found.at(direction > 0 ? 0 : -1);
    }
    return undefined;
  }

  /**
   * Returns the passages that this changes.
   * @param {Map<string, Suggestion | undefined>} news
   */
  #take(news) {
    const touched = [];
    for (const [id, suggestion] of news) {
      touched.push(...this.#passageOfId(id));
      if (suggestion) {
        this.#suggestions.set(id, suggestion);
        touched.push(this.#note(id, suggestion.spans));
      } else this.#suggestions.delete(id);
    }
    return touched;
  }

  /**
   * @param {string} id
   * @param {Span[]} spans
   */
  #note(id, spans) {
    const passage = this.passageOf({ spans });
    this.candidates[passage]?.add(id);
    return passage;
  }

  /** @param {string} id */
  #passageOfId(id) {
    const mention = this.mentions.get(id);
    return mention ? [this.passageOf(mention)] : [];
  }

  /** @param {Span[]} spans */
  #range(spans) {
    const [start, end] = hull(spans);
    const first = this.passageAt(start);
    return Array.from({ length: this.passageAt(end - 1) - first + 1 }, (_, n) => first + n);
  }

  /** @param {string[]} entities */
  #refreshEntities(entities) {
    const mentions = entities.flatMap((entity) => [...(this.entities.get(entity) ?? [])]);
    this.#refresh(mentions.map((mention) => this.passageOf(mention)));
  }

  /** @param {Iterable<number>} passages */
  #refresh(passages) {
    const numbers = [...new Set(passages)].filter((n) => this.passages[n]).sort((a, b) => a - b);
    for (const number of numbers) {
      for (const mention of this.starting[number]) this.#hide(mention);
    }
    for (const number of numbers) this.#fill(number);
  }

  /** @param {number} number */
  #fill(number) {
    const mentions = this.work.table("mentions");
    const ids = [...this.candidates[number]];
    /** @type {Mention[]} */
    const starting = [];
    const add = (/** @type {string} */ id, /** @type {OwnMention | undefined} */ own) => {
      const mention = this.#compose(id, own);
      if (
        mention &&
        this.passageOf(mention) === number &&
        (own || this.#hasRoom(mention, number))
      ) {
        starting.push(mention);
        this.#show(mention);
      }
    };
    for (const id of ids) if (mentions.has(id)) add(id, mentions.get(id));
    for (const id of ids) if (!mentions.has(id)) add(id, undefined);
    this.starting[number] = starting.sort(inTextOrder);
    const isSettled = starting.every((mention) => mention.isSettled && !mention.doubtful);
    if (isSettled && this.isConfirmed(number)) this.done.add(number);
    else this.done.delete(number);
  }

  /**
   * @param {string} id
   * @param {OwnMention | undefined} own
   * @returns {Mention | undefined}
   */
  #compose(id, own) {
    if (own && (own.entity || !own.referring)) {
      const { spans, entity, referring } = own;
      // In INCEpTION's curation, a vote that the text cannot draw is a doubt on a mention that it can.
      const { isVote, doubtful: isDisputed } = this.#suggestions.get(id) ?? {};
      const hasVote = Boolean(isVote && isDisputed && !this.isConfirmed(this.passageOf(own)));
      const doubtful = own.doubtful || hasVote;
      return {
        id,
        spans,
        entity,
        referring,
        doubtful,
        isSettled: true,
        own,
        suggestion: undefined,
      };
    }
    const suggestion = this.#suggestions.get(id) ?? this.#restored.get(id);
    const { spans, referring } = own ?? suggestion ?? {};
    if (!spans) return undefined;
    const suggested = this.#merged.get(suggestion?.entity ?? "") ?? suggestion?.entity ?? null;
    const entity = this.work.table("hints").get(id)?.entity ?? suggested;
    const doubtful = Boolean(own?.doubtful || suggestion?.doubtful);
    return {
      id,
      spans,
      entity,
      referring: Boolean(referring),
      doubtful,
      isSettled: false,
      own,
      suggestion,
    };
  }

  /**
   * @param {Mention} suggested
   * @param {number} number
   */
  #hasRoom({ spans }, number) {
    const key = keyOf(spans);
    if (this.isConfirmed(number) || this.work.table("rejected").has(key)) return false;
    return ![...this.touching[number]].some(
      (other) =>
        keyOf(other.spans) === key || (other.own && other.spans.some((s) => cross(s, spans[0]))),
    );
  }

  /** @param {Mention} mention */
  #show(mention) {
    this.mentions.set(mention.id, mention);
    for (const number of this.#range(mention.spans)) this.touching[number].add(mention);
    if (!mention.entity) return;
    this.entities.set(
      mention.entity,
      (this.entities.get(mention.entity) ?? new Set()).add(mention),
    );
  }

  /** @param {Mention} mention */
  #hide(mention) {
    this.mentions.delete(mention.id);
    for (const number of this.#range(mention.spans)) this.touching[number].delete(mention);
    const members = this.entities.get(mention.entity ?? "");
    if (members?.delete(mention) && !members.size) this.entities.delete(mention.entity ?? "");
  }
}

/**
 * @param {string} id
 * @param {OwnMention} own
 * @returns {Suggestion}
 */
function asSuggestion(id, { spans, entity, referring, type, features }) {
  const certainty = { score: 1, chain_score: 1, doubtful: false, fixed: false, other_span: null };
  return { id, spans, entity, referring, type, features, ...certainty };
}
