// What the last gesture on an entity has done, kept true while the suggestions follow, and what it
// offers to do next.

import { _, ngettext } from "../messages.js";
import { Aftermath } from "../state/aftermath.js";
import { wordedAlike } from "../state/entity_gestures.js";
import { button, h } from "./dom.js";
import * as say from "./outcome_sentences.js";

/** @import {Gesture} from "../state/session.js" */
/** @import {Mention} from "../state/types.js" */
/** @import {Editor} from "./editor.js" */

/**
 * @typedef {object} Deed
 * @property {(title: string) => string} said
 * @property {boolean} [isNew] Whether it made the entity.
 * @property {"joined" | "left"} [forbids] What no suggestion may do to it, as that would undo the deed.
 */

export class Outcome {
  /** @type {Gesture | undefined} */
  #gesture;
  /** @type {(Deed & {aftermath: Aftermath, notes: string[], held: number}) | null} */
  #report = null;
  /**
   * The mention that was moved, as it was before.
   * @type {Mention | null}
   */
  #moved = null;
  /**
   * The last gesture at the time when the suggestions had followed everywhere.
   * @type {Gesture | undefined}
   */
  #lastSeen;
  /** @type {{words: string, element: HTMLElement | null}} */
  #drawn = { words: "", element: null };

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
  }

  /**
   * @param {string} entity The one that the last gesture made or added to.
   * @param {Deed} deed
   * @param {string[]} notes
   */
  report(entity, deed, notes) {
    this.clear();
    this.#report = { ...deed, aftermath: new Aftermath(this.editor.doc, entity), notes, held: 0 };
    this.resume();
  }

  /** The last gesture goes on with what is reported. */
  resume() {
    this.#gesture = this.editor.session.past.at(-1);
    this.#lastSeen = undefined;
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

  /** New suggestions have come, and are about to be drawn. */
  onSuggestions() {
    const { session } = this.editor;
    if (!this.#report || !session.isFresh) return;
    if (this.#isLatest) this.#holdBack(this.#report);
    // A quick next gesture does not hide what this one was still doing.
    if (session.isFresh && !session.isPartial) this.#lastSeen ??= session.past.at(-1);
  }

  /** @param {Deed & {aftermath: Aftermath, held: number}} report */
  #holdBack(report) {
    const { session } = this.editor;
    const moves = report.forbids ? report.aftermath.moves[report.forbids] : [];
    // Doing it now would take away what she can redo.
    if (!moves.length || session.future.length) return;
    report.held += moves.length;
    session.amend((operation) => {
      for (const { mention, from } of moves) operation.settle(mention, from);
    });
    this.resume();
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
    const { past } = this.editor.session;
    const isUndone = !this.#gesture || !past.includes(this.#gesture);
    const last = this.#moved ? this.#gesture : this.#lastSeen;
    if (isUndone || (last && last !== past.at(-1))) this.clear();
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
    const place = sources.size === 1 ? styles.distinctTitleOf(mentions[0].entity ?? "") : "";
    const sentences = [say.othersAlike(mentions.length, words, place)];
    return {
      sentences,
      label: say.moveAlike(mentions.length, styles.distinctTitleOf(entity)),
      key: "I",
    };
  }

  #reported() {
    if (!this.#report) return NOTHING;
    const { doc, styles, session } = this.editor;
    const { aftermath, said, notes, held, isNew, forbids } = this.#report;
    const title = styles.distinctTitleOf(aftermath.entity);
    const sentences = [said(title), ...notes];
    if (!session.isFresh || session.isPartial)
      return { ...NOTHING, sentences: [...sentences, _("Suggestions may still follow…")] };
    const { joined, left, elsewhere } = aftermath.moves;
    const count = joined.length + left.length + elsewhere.length;
    const size = doc.sizeOf(aftermath.entity);
    if (joined.length) sentences.push(say.followed(joined.length));
    if (left.length) sentences.push(say.wentElsewhere(left.length));
    if (held) sentences.push(forbids === "left" ? say.heldIn(held) : say.heldBack(held));
    sentences.push(isNew ? say.newEntityHas(size) : say.nowHas(size, title));
    if (session.isReading) sentences.push(_("The model has yet to read the rest."));
    if (elsewhere.length) sentences.push(say.changedElsewhere(elsewhere.length));
    const canAct = count > 0 && this.#isLatest;
    if (canAct) sentences.push(_("Undoing takes those back too."));
    return {
      sentences,
      label: canAct ? ngettext("Put that one back", "Put those {count} back", count) : "",
      key: "K",
    };
  }
}

const NOTHING = { sentences: /** @type {string[]} */ ([]), label: "", key: "" };
