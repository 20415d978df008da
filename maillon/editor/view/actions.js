// What a person can ask for, by whatever key, click or button. Most act on the chosen mention.

import { _, ngettext } from "../messages.js";
import {
  CHOOSE_FIRST,
  EXPLETIVE_HAS_NO_LINK,
  GONE,
  HAS_NO_ENTITY,
  NOT_OFFERED,
  NOT_READ,
} from "../phrases.js";
import { choicesOf } from "../state/choices.js";
import { obstacleToLink, suggestedLink } from "../state/links.js";
import { joined, keyOf, stretched } from "../state/spans.js";
import { editFeatures } from "./dialogs.js";

/** @import {Search} from "../state/editor_state.js" */
/** @import {Operation} from "../state/operations.js" */
/** @import {Editor} from "./editor.js" */
/** @import {Prediction, Mention, Span} from "../state/types.js" */

/** @type {Prediction} */
const NO_PREDICTION = { type: null, features: {}, new: 1, antecedents: [] };

export class Actions {
  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.doc = editor.doc;
  }

  /** @param {boolean} isDeliberate Whether to do so even if the model has not read it. */
  confirmPassage(isDeliberate = false) {
    const { editor, doc } = this;
    const { passage } = editor;
    if (!doc.passages[passage]) return;
    const wasDone = doc.done.has(passage);
    if (!isDeliberate && editor.session.lacksSuggestions(passage))
      return editor.tell(`${NOT_READ} ${_("To confirm it as it is, press Ctrl+Enter.")}`);
    if (editor.session.hasJustChanged)
      return editor.tell(
        _("The suggestions in this passage have just changed. Look, and press Enter again."),
      );
    editor.perform((operation) => operation.confirmPassage(passage));
    const next = wasDone ? passage + 1 : (editor.firstUndone(passage) ?? editor.firstUndone(0));
    if (next === undefined) editor.tell(_("Every passage is confirmed."));
    editor.goTo(next ?? passage);
  }

  reopenPassage() {
    this.editor.perform((operation) => operation.reopenPassage(this.editor.passage));
  }

  /** In a walk through the doubts, it goes on to the next. */
  confirmMention() {
    const { isWalking } = this.editor.state.selection;
    if (this.editor.selected || !isWalking) this.#onChosen((operation, m) => operation.confirm(m));
    if (isWalking) this.nextDoubt(1);
  }

  /** The chosen mention, or else the note that a walk has come to. */
  remove() {
    const { notes, selected } = this.editor;
    if (notes.current && !selected) notes.remove(notes.current);
    else this.reject();
  }

  reject(mention = this.#chosen()) {
    const { editor } = this;
    const { isWalking } = editor.state.selection;
    editor.select(mention);
    editor.perform((operation) => operation.reject(mention));
    if (isWalking) editor.state.apply({ type: "walk" });
    editor.tell(
      _("Rejected « {words} ». Ctrl+Z brings it back.", { words: this.doc.wordsOf(mention) }),
    );
  }

  /** @param {Span} span */
  async draw(span) {
    const { editor, doc } = this;
    const spans = editor.speech.piecesOf([span]);
    if (!spans.length) return;
    if (doc.on(spans)) return editor.select(doc.on(spans));
    const prediction = await editor.session.adapter.prediction(spans).catch(() => NO_PREDICTION);
    // Another tab's work may have come in meanwhile.
    if (doc.on(spans)?.own) return editor.select(doc.on(spans));
    const { choices, alone } = choicesOf(doc, prediction);
    const likeliest = choices[0]?.probability > alone ? choices[0].antecedent : "";
    const entity = doc.mentions.get(likeliest)?.entity ?? null;
    editor.goTo(doc.passageAt(span[0]), false);
    const id = editor.perform((operation) => operation.draw(spans, entity, prediction));
    editor.select(doc.mentions.get(id), { prediction });
  }

  /**
   * It steps over a place that another mention has.
   * @param {0 | 1} edge
   * @param {number} direction
   */
  moveEdge(edge, direction) {
    const { speech } = this.editor;
    /** @type {Span[] | null} */
    let spans = this.#chosen().spans;
    do {
      spans &&= stretched(speech.words, spans, edge, direction);
      spans &&= joined(this.doc.text, speech.piecesOf(spans));
    } while (spans && this.doc.on(spans));
    if (spans) this.resize(spans);
    else this.editor.tell(_("That edge can move no further."));
  }

  /** @param {Span[]} spans */
  resize(spans) {
    const pieces = joined(this.doc.text, this.editor.speech.piecesOf(spans));
    if (keyOf(pieces) === keyOf(this.#chosen().spans)) return;
    if (!pieces.length)
      return this.editor.tell(_("That is its only piece. Del rejects the mention."));
    if (this.doc.on(pieces)?.own) return this.editor.tell(_("Those words are a mention already."));
    this.#onChosen((operation, mention) => operation.resize(mention, pieces));
  }

  takeOtherBoundaries() {
    const other = this.#chosen().suggestion?.other_span;
    if (other) this.resize([other]);
    else this.editor.tell(NOT_OFFERED);
  }

  addPiece() {
    this.#chosen();
    this.editor.cursor.open(true);
  }

  /**
   * Adds a piece, or removes the one that is selected again.
   * @param {Span} piece
   */
  togglePiece(piece) {
    const { spans } = this.#chosen();
    const others = spans.filter(([start, end]) => start !== piece[0] || end !== piece[1]);
    this.resize(others.length < spans.length ? others : [...spans, piece]);
  }

  /** @param {number} digit Of one of the choices. 0 is a new entity. */
  async choose(digit) {
    const { editor } = this;
    if (!digit) return this.#assign(this.#chosen(), null);
    this.#chosen();
    const choice = (await editor.choices)?.choices[digit - 1];
    const antecedent = this.doc.mentions.get(choice?.antecedent ?? "");
    if (antecedent) this.joinTo(antecedent);
    else editor.tell(NOT_OFFERED);
  }

  /**
   * Gives a mention the entity of another.
   * @param {Mention} target
   */
  joinTo(target, mention = this.#chosen()) {
    if (mention === target) return;
    if (!target.entity) return this.editor.tell(HAS_NO_ENTITY);
    if (mention !== this.editor.selected) this.editor.select(mention);
    this.#assign(mention, target.entity);
  }

  /**
   * @param {Mention} mention
   * @param {string | null} entity Null is a new one.
   */
  #assign(mention, entity) {
    this.editor.perform((operation) => operation.assign(mention, entity));
    this.editor.outcome.offerAlike(mention);
  }

  /** For the ticked mentions, or else the chosen one. */
  searchEntity() {
    const { ticked, entity } = this.editor.state.selection;
    if (ticked.length)
      return this.#search({
        kind: "move",
        title: ngettext("Move {count} mention to…", "Move {count} mentions to…", ticked.length),
        entity,
      });
    if (!this.editor.selected) return this.#askForMention();
    this.#search({ kind: "assign", title: _("Which entity is it?") });
  }

  toggleExpletive() {
    this.#onChosen((operation, mention) => operation.toggleExpletive(mention));
  }

  editFeatures() {
    const { editor } = this;
    const { session } = editor;
    const selected = this.#chosen();
    if (!session.adapter.showFeatures) return editFeatures(editor);
    if (!selected.isSettled) editor.perform((operation) => operation.confirm(selected));
    editor.tell(
      _("Its type and features are in INCEpTION’s panel. Click in the text to come back."),
    );
    session.adapter.showFeatures(selected.spans).catch((error) => editor.tell(error.message));
  }

  /** @param {string} type */
  setType(type) {
    this.#onChosen((operation, mention) => operation.setValues(mention, { type }));
  }

  /** The model's likeliest anchors come first. */
  bridge() {
    const { editor, doc } = this;
    const { selected, picker } = editor;
    if (!selected) return this.#askForMention();
    const { bridging, pronoun_bridging } = editor.opening.relations;
    this.#pickLink(
      _("Through which mention is it understood?"),
      (doc.wordings.isPronoun(selected) && pronoun_bridging) || bridging,
    );
    const sure = suggestedLink(doc, selected)?.anchor;
    const offer = (/** @type {Span[]} */ anchors = []) =>
      picker.putFirst([sure, ...anchors.map((span) => doc.between(span))]);
    offer();
    editor.choices
      .then((choices) => choices?.anchors)
      .then((anchors) => editor.selected?.id === selected.id && offer(anchors));
  }

  addMember() {
    this.#pickLink(
      _("Who or what is a member of this group?"),
      this.editor.opening.relations.member,
    );
  }

  /** Its type can then be changed on the card. */
  addLink() {
    const [type = ""] = this.editor.opening.relations.other;
    this.#pickLink(_("{type}: to which mention?", { type }), type);
  }

  /**
   * @param {string} title
   * @param {string} type
   */
  #pickLink(title, type) {
    const { selected } = this.editor;
    if (!selected) this.#askForMention();
    else if (!type)
      this.#search({ kind: "refused", title: _("This campaign’s scheme has no such link.") });
    else if (!selected.referring) this.#search({ kind: "refused", title: EXPLETIVE_HAS_NO_LINK });
    else this.#search({ kind: "link", title, linkType: type });
  }

  pickMerge(entity = this.editor.entity) {
    if (!entity) return this.#askForMention();
    this.#search({
      kind: "merge",
      title: _("Merge « {title} » with…", { title: this.editor.styles.titleOf(entity) }),
      entity,
    });
  }

  rename() {
    if (this.editor.entity) this.editor.entities.rename(this.editor.entity);
    else this.#askForMention();
  }

  /**
   * @param {Search} search
   * @param {Mention} picked
   */
  finish({ kind, entity, linkType = "" }, picked) {
    const { editor } = this;
    const { selected } = editor;
    if (kind === "find" || kind === "refused") return editor.show(picked);
    if (kind === "merge" || kind === "move") {
      if (!picked.entity) return editor.tell(HAS_NO_ENTITY);
      if (picked.entity === entity)
        return editor.tell(_("That is the same entity, so nothing was changed."));
      if (kind === "move") return editor.entities.moveTicked(picked.entity);
      return entity ? editor.entities.merge([entity, picked.entity]) : editor.tell(GONE);
    }
    if (!selected) return editor.tell(GONE);
    if (kind === "assign") return this.joinTo(picked);
    const obstacle = obstacleToLink(this.doc, selected, picked);
    if (obstacle) return editor.tell(obstacle);
    editor.perform((operation) => operation.link(selected, picked, linkType));
  }

  confirmEntity(entity = this.editor.entity) {
    if (entity) this.editor.perform((operation) => operation.confirmEntity(entity));
    else this.explainNoEntity();
  }

  /** @param {number} direction */
  nextMention(direction) {
    const found = this.doc.next(this.editor.place(direction), direction);
    if (found) this.editor.show(found);
  }

  /** @param {number} direction */
  nextDoubt(direction) {
    const { editor, doc } = this;
    const isDoubt = (/** @type {Mention} */ mention) => mention.doubtful;
    const edge = direction > 0 ? -1 : doc.text.length;
    const found =
      doc.next(editor.place(direction), direction, isDoubt) ??
      doc.next({ spans: [[edge, edge]] }, direction, isDoubt);
    if (!found) return editor.tell(_("No doubt is left."));
    editor.show(found);
    editor.state.apply({ type: "walk" });
  }

  /** Shows the mention before this one in its chain, and then comes back. */
  glance() {
    const { editor, doc } = this;
    if (editor.state.selection.glance) return editor.endGlance();
    const selected = this.#chosen();
    const isKin = (/** @type {Mention} */ mention) => mention.entity === selected.entity;
    const antecedent = selected.entity && doc.next(selected, -1, isKin);
    if (!antecedent) return editor.tell(_("This mention opens its chain."));
    this.#glanceAt({ mention: antecedent.id }, doc.passageOf(antecedent));
  }

  /** Shows the correction that changed this suggestion, and then comes back. */
  seeCorrection() {
    const { editor, doc } = this;
    if (editor.state.selection.glance) return editor.endGlance();
    const { document, span } = this.#chosen().suggestion?.reason ?? {};
    if (span && document === editor.opening.id) this.#glanceAt({ span }, doc.passageAt(span[0]));
    else editor.tell(_("No correction in this document has changed this mention."));
  }

  /**
   * @param {{mention: string} | {span: Span}} target
   * @param {number} passage
   */
  #glanceAt(target, passage) {
    const { state, view } = this.editor;
    state.apply({ type: "glance", glance: { ...target, scrollTop: view.element.scrollTop } });
    view.reveal(passage);
  }

  /** Without one, the gesture ends here, and the person is told why. */
  #chosen() {
    if (!this.editor.selected) throw new RangeError(CHOOSE_FIRST);
    return this.editor.selected;
  }

  /** @param {(operation: Operation, mention: Mention) => void} act */
  #onChosen(act) {
    const mention = this.#chosen();
    this.editor.perform((operation) => act(operation, mention));
  }

  explainNoEntity() {
    this.editor.tell(this.editor.selected ? HAS_NO_ENTITY : CHOOSE_FIRST);
  }

  /** A word comes next. It needs a field to go to, or its letters would run as commands. */
  #askForMention() {
    if (this.editor.selected) this.#search({ kind: "refused", title: HAS_NO_ENTITY });
    else
      this.#search({ kind: "find", title: _("No mention is chosen yet. Which one do you want?") });
  }

  /** @param {Search} pending */
  #search(pending) {
    this.editor.state.apply({ type: "pending", pending });
    this.editor.picker.draw();
  }
}
