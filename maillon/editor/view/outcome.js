// What the last gesture on an entity has done, kept true while the suggestions follow, and what it
// offers to do next.

import { Aftermath } from "../state/aftermath.js";
import { wordedAlike } from "../state/entity_gestures.js";
import { strings } from "../strings.js";
import { button, h } from "./dom.js";

/** @import {Gesture} from "../state/session.js" */
/** @import {Mention} from "../state/types.js" */
/** @import {Editor} from "./editor.js" */

export class Outcome {
  /** @type {Gesture | undefined} */
  #gesture;
  /** @type {{aftermath: Aftermath, said: (title: string) => string, notes: string[]} | null} */
  #report = null;
  /**
   * The mention that was moved, as it was before.
   * @type {Mention | null}
   */
  #moved = null;
  #hasFollowed = false;
  /** @type {{words: string, element: HTMLElement | null}} */
  #drawn = { words: "", element: null };

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
  }

  /**
   * @param {string} entity The one that the last gesture made or added to.
   * @param {(title: string) => string} said
   * @param {string[]} notes
   */
  report(entity, said, notes) {
    this.clear();
    this.#report = { aftermath: new Aftermath(this.editor.doc, entity), said, notes };
    this.resume();
  }

  /** The last gesture goes on with what is reported. */
  resume() {
    this.#gesture = this.editor.session.past.at(-1);
    this.#hasFollowed = false;
    this.editor.session.followEverywhere();
    this.editor.tell("");
  }

  /** @param {Mention} moved As it was before the last gesture. */
  offerAlike(moved) {
    if (!wordedAlike(this.editor.doc, moved).length) return;
    this.clear();
    this.#moved = moved;
    this.#gesture = this.editor.session.past.at(-1);
  }

  clear() {
    this.#report = null;
    this.#moved = null;
  }

  /** The mentions that are offered, and the entity that they would go to. */
  get alike() {
    if (!this.#moved || !this.#isLatest) return null;
    const { doc } = this.editor;
    const mentions = wordedAlike(doc, this.#moved);
    const entity = doc.mentions.get(this.#moved.id)?.entity;
    return entity && mentions.length ? { mentions, entity } : null;
  }

  /** The suggestions that have changed entity by themselves. */
  get moves() {
    return this.#report && this.#isLatest ? Object.values(this.#report.aftermath.moves).flat() : [];
  }

  /** It is the same element for as long as it says the same. */
  get element() {
    const { entities } = this.editor;
    const { past, isFresh, isPartial } = this.editor.session;
    const isUndone = !this.#gesture || !past.includes(this.#gesture);
    // A quick next gesture does not hide what this one is still doing.
    if (isUndone || (!this.#isLatest && (this.#moved || this.#hasFollowed))) this.clear();
    this.#hasFollowed ||= isFresh && !isPartial && this.#isLatest;
    if (!this.#isLatest && isFresh && !isPartial) this.#gesture = past.at(-1);
    const { sentences, label, key } = this.#moved ? this.#offered() : this.#reported();
    const words = [...sentences, label].join(" ").trim();
    if (words !== this.#drawn.words) {
      const act = () => (key === "I" ? entities.moveAlike() : entities.putBack());
      const offer = label && button(label, key, () => this.editor.inTurn(act));
      const element = words ? h("p.outcome", {}, `${sentences.join(" ")} `, offer) : null;
      this.#drawn = { words, element };
    }
    return this.#drawn.element;
  }

  get #isLatest() {
    return this.editor.session.past.at(-1) === this.#gesture;
  }

  #offered() {
    const { alike } = this;
    if (!alike) return NOTHING;
    const { doc, styles } = this.editor;
    const { mentions, entity } = alike;
    const [{ words }] = doc.wordings.groups(mentions);
    const sources = new Set(mentions.map((mention) => mention.entity));
    const place = sources.size === 1 ? styles.titleOf(mentions[0].entity ?? "") : "";
    const sentences = [strings.othersAlike(mentions.length, words, place)];
    return {
      sentences,
      label: strings.moveAlike(mentions.length, styles.titleOf(entity)),
      key: "I",
    };
  }

  #reported() {
    if (!this.#report) return NOTHING;
    const { doc, styles, session } = this.editor;
    const { aftermath, said, notes } = this.#report;
    const title = styles.titleOf(aftermath.entity);
    const sentences = [said(title), ...notes];
    if (!session.isFresh || session.isPartial)
      return { ...NOTHING, sentences: [...sentences, strings.stillFollowing] };
    const { joined, left, elsewhere } = aftermath.moves;
    const count = joined.length + left.length + elsewhere.length;
    const size = doc.sizeOf(aftermath.entity);
    if (joined.length) sentences.push(strings.followed(joined.length));
    if (left.length) sentences.push(strings.wentElsewhere(left.length));
    sentences.push(strings.nowHas(title, size, session.isReading));
    if (elsewhere.length) sentences.push(strings.changedElsewhere(elsewhere.length));
    if (count) sentences.push(strings.undoesAll);
    return { sentences, label: count ? strings.putBack(count) : "", key: "K" };
  }
}

const NOTHING = { sentences: /** @type {string[]} */ ([]), label: "", key: "" };
