// What a person can ask for, by whatever key, click or button. Most act on the chosen mention.

import { choicesOf } from "../state/choices.js";
import { suggestedLink } from "../state/links.js";
import { hull, inTextOrder, stretched } from "../state/spans.js";
import { strings } from "../strings.js";
import { editFeatures } from "./dialogs.js";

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
      return editor.tell(`${strings.notRead} ${strings.howToConfirmUnread}`);
    if (editor.session.hasJustChanged) return editor.tell(strings.justChanged);
    editor.perform((operation) => operation.confirmPassage(passage));
    const next = wasDone ? passage + 1 : (editor.firstUndone(passage) ?? editor.firstUndone(0));
    if (next === undefined) editor.tell(strings.finished);
    editor.goTo(next ?? passage);
  }

  reopenPassage() {
    this.editor.perform((operation) => operation.reopenPassage(this.editor.passage));
  }

  /** In a walk through the doubts, it goes on to the next. */
  confirmMention() {
    const { selected, isWalking } = this.editor;
    if (selected) this.editor.perform((operation) => operation.confirm(selected));
    if (isWalking) this.nextDoubt(1);
  }

  reject(mention = this.editor.selected) {
    if (!mention) return;
    const { isWalking } = this.editor;
    this.editor.select(mention);
    this.editor.perform((operation) => operation.reject(mention));
    this.editor.isWalking = isWalking;
    this.editor.tell(strings.rejected(this.doc.wordsOf(mention)));
  }

  /** @param {Span} span */
  async draw(span) {
    const { editor, doc } = this;
    if (doc.on([span])) return editor.select(doc.on([span]));
    const prediction = await editor.session.adapter.prediction([span]).catch(() => NO_PREDICTION);
    // Another tab's work may have come in meanwhile.
    if (doc.on([span])?.own) return editor.select(doc.on([span]));
    const { choices, alone } = choicesOf(doc, prediction);
    const likeliest = choices[0]?.probability > alone ? choices[0].antecedent : "";
    const entity = doc.mentions.get(likeliest)?.entity ?? null;
    editor.goTo(doc.passageAt(span[0]), false);
    const id = editor.perform((operation) => operation.draw([span], entity, prediction));
    editor.select(doc.mentions.get(id), prediction);
  }

  /**
   * It steps over a place that another mention has.
   * @param {0 | 1} edge
   * @param {number} direction
   */
  moveEdge(edge, direction) {
    let spans = this.editor.selected?.spans ?? null;
    do {
      spans &&= stretched(this.editor.opening.words, spans, edge, direction);
    } while (spans && this.doc.on(spans));
    if (spans) this.resize(spans);
  }

  /** @param {Span[]} spans */
  resize(spans) {
    const { selected } = this.editor;
    if (selected) this.editor.perform((operation) => operation.resize(selected, spans));
  }

  takeOtherBoundaries() {
    const other = this.editor.selected?.suggestion?.other_span;
    if (other) this.resize([other]);
  }

  /**
   * Adds a piece, or removes the one that is selected again.
   * @param {Span} piece
   */
  togglePiece(piece) {
    const spans = this.editor.selected?.spans ?? [];
    const others = spans.filter(([start, end]) => start !== piece[0] || end !== piece[1]);
    this.resize(others.length < spans.length ? others : [...spans, piece]);
  }

  /** @param {number} digit Of one of the choices. 0 is a new entity. */
  async choose(digit) {
    const { editor } = this;
    const choice = digit ? (await editor.choices)?.choices[digit - 1] : undefined;
    const { selected } = editor;
    const antecedent = this.doc.mentions.get(choice?.antecedent ?? "");
    if (antecedent) this.joinTo(antecedent);
    else if (selected && !digit) editor.perform((operation) => operation.assign(selected, null));
  }

  /**
   * Gives a mention the entity of another.
   * @param {Mention} target
   */
  joinTo(target, mention = this.editor.selected) {
    if (!mention || mention === target) return;
    if (!target.entity) return this.editor.tell(strings.hasNoEntity);
    if (mention !== this.editor.selected) this.editor.select(mention);
    this.editor.perform((operation) => operation.assign(mention, target.entity));
  }

  searchEntity() {
    if (!this.editor.selected) return;
    this.editor.picker.open(strings.pickEntity, "entities", (target) => this.joinTo(target));
  }

  toggleExpletive() {
    const { selected } = this.editor;
    if (selected) this.editor.perform((operation) => operation.toggleExpletive(selected));
  }

  editFeatures() {
    const { editor } = this;
    const { selected, session } = editor;
    if (!selected || !session.adapter.showFeatures) return editFeatures(editor);
    if (!selected.isSettled) editor.perform((operation) => operation.confirm(selected));
    editor.tell(strings.inception.featuresThere);
    session.adapter.showFeatures(selected.spans).catch((error) => editor.tell(error.message));
  }

  /** @param {string} type */
  setType(type) {
    const { selected } = this.editor;
    if (selected) this.editor.perform((operation) => operation.setValues(selected, { type }));
  }

  /** The model's likeliest anchors come first. */
  bridge() {
    const { editor, doc } = this;
    const { selected, picker } = editor;
    if (!selected) return;
    const { bridging, pronoun_bridging } = editor.opening.relations;
    this.#pickLink(
      strings.pickAnchor,
      (editor.styles.isPronoun(selected) && pronoun_bridging) || bridging,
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
    this.#pickLink(strings.pickMember, this.editor.opening.relations.member);
  }

  /** Its type can then be changed on the card. */
  addLink() {
    const [type = ""] = this.editor.opening.relations.other;
    this.#pickLink(strings.pickLink(type), type);
  }

  /**
   * @param {string} title
   * @param {string} type
   */
  #pickLink(title, type) {
    const { editor } = this;
    if (!editor.selected) return;
    if (!type) return editor.tell(strings.notInScheme);
    editor.picker.open(title, "mentions", (target) => {
      const { selected } = editor;
      if (selected) editor.perform((operation) => operation.link(selected, target, type));
    });
  }

  pickMerge(entity = this.editor.entity) {
    if (!entity) return;
    const title = strings.pickMerge(this.editor.styles.titleOf(entity));
    const present = this.doc.track(entity);
    const onChoice = (/** @type {Mention} */ { entity: other }) =>
      other && this.merge([present() ?? entity, other]);
    this.editor.picker.open(title, "entities", onChoice, entity);
  }

  /**
   * The one with a name, or else the longer, keeps its colour and number.
   * @param {string[]} entities
   */
  merge(entities) {
    const { editor, doc } = this;
    const isNamed = (/** @type {string} */ key) => Number(doc.work.table("names").has(key));
    const [into, from] = entities.toSorted(
      (a, b) => isNamed(b) - isNamed(a) || doc.sizeOf(b) - doc.sizeOf(a),
    );
    if (from === into) return;
    if (!doc.sizeOf(from) || !doc.sizeOf(into)) return editor.tell(strings.gone);
    editor.perform((operation) => operation.merge(from, into));
    doc.showAsMerged(from, into);
    editor.panel.draw();
    editor.tell(strings.merged(editor.styles.titleOf(into), doc.sizeOf(into)));
  }

  splitFromHere() {
    const { selected } = this.editor;
    if (!selected) return;
    const mentions = this.doc.mentionsOf(selected.entity);
    this.split(mentions.filter((mention) => inTextOrder(mention, selected) >= 0));
  }

  /** @param {Mention[]} mentions */
  split(mentions) {
    if (!mentions.length) return;
    if (mentions.length === this.doc.sizeOf(mentions[0].entity))
      return this.editor.tell(strings.nothingStays);
    this.editor.perform((operation) => operation.split(mentions));
    this.editor.tell(strings.splitOff(mentions.length));
  }

  confirmEntity(entity = this.editor.entity) {
    if (entity) this.editor.perform((operation) => operation.confirmEntity(entity));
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
    if (!found) return editor.tell(strings.noDoubts);
    editor.show(found);
    editor.isWalking = true;
  }

  /** Shows the mention before this one in its chain, and then comes back. */
  glance() {
    const { editor, doc } = this;
    const { selected } = editor;
    if (editor.glance) return editor.endGlance();
    const isKin = (/** @type {Mention} */ mention) => mention.entity === selected?.entity;
    const antecedent = selected?.entity && doc.next(selected, -1, isKin);
    if (!antecedent) return selected && editor.tell(strings.noAntecedent);
    editor.glance = { mention: antecedent.id, scrollTop: editor.view.element.scrollTop };
    editor.view.reveal(doc.passageAt(hull(antecedent.spans)[0]));
  }
}
