// What a person can ask for, by whatever key, click or button. Most act on the chosen mention.

import { choicesOf } from "../state/choices.js";
import { suggestedLink } from "../state/links.js";
import { hull, inTextOrder, stretched } from "../state/spans.js";
import { say } from "../strings.js";
import { editFeatures } from "./dialogs.js";

/** @import {Editor} from "./editor.js" */
/** @import {Opinion, Shown, Span} from "../state/types.js" */

/** @type {Opinion} */
const NO_OPINION = { type: null, features: {}, new: 1, antecedents: [] };

export class Actions {
  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.sheet = editor.sheet;
  }

  /** @param {boolean} isDeliberate Whether to do so even if the model has not read it. */
  confirmPassage(isDeliberate = false) {
    const { editor, sheet } = this;
    const { passage } = editor;
    if (!sheet.passages[passage]) return;
    const wasDone = sheet.done.has(passage);
    if (!isDeliberate && editor.session.lacksSuggestions(passage))
      return editor.tell(`${say.notRead} ${say.howToConfirmUnread}`);
    if (editor.session.hasJustChanged) return editor.tell(say.justChanged);
    editor.perform((operation) => operation.confirmPassage(passage));
    const next = wasDone ? passage + 1 : (editor.firstUndone(passage) ?? editor.firstUndone(0));
    if (next === undefined) editor.tell(say.finished);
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

  reject(shown = this.editor.selected) {
    if (!shown) return;
    const { isWalking } = this.editor;
    this.editor.select(shown);
    this.editor.perform((operation) => operation.reject(shown));
    this.editor.isWalking = isWalking;
    this.editor.tell(say.rejected(this.sheet.wordsOf(shown)));
  }

  /** @param {Span} span */
  async draw(span) {
    const { editor, sheet } = this;
    if (sheet.on([span])) return editor.select(sheet.on([span]));
    const opinion = await editor.session.adapter.opinion([span]).catch(() => NO_OPINION);
    // Another tab's work may have come in meanwhile.
    if (sheet.on([span])?.own) return editor.select(sheet.on([span]));
    const { choices, alone } = choicesOf(sheet, opinion);
    const likeliest = choices[0]?.probability > alone ? choices[0].antecedent : "";
    const entity = sheet.shown.get(likeliest)?.entity ?? null;
    editor.goTo(sheet.passageAt(span[0]), false);
    const id = editor.perform((operation) => operation.draw([span], entity, opinion));
    editor.select(sheet.shown.get(id), opinion);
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
    } while (spans && this.sheet.on(spans));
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
    const antecedent = this.sheet.shown.get(choice?.antecedent ?? "");
    if (antecedent) this.joinTo(antecedent);
    else if (selected && !digit) editor.perform((operation) => operation.assign(selected, null));
  }

  /**
   * Gives a mention the entity of another.
   * @param {Shown} target
   */
  joinTo(target, shown = this.editor.selected) {
    if (!shown || shown === target) return;
    if (!target.entity) return this.editor.tell(say.hasNoEntity);
    if (shown !== this.editor.selected) this.editor.select(shown);
    this.editor.perform((operation) => operation.assign(shown, target.entity));
  }

  searchEntity() {
    if (!this.editor.selected) return;
    this.editor.picker.open(say.pickEntity, "entities", (target) => this.joinTo(target));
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
    editor.tell(say.inception.featuresThere);
    session.adapter.showFeatures(selected.spans).catch((error) => editor.tell(error.message));
  }

  /** @param {string} type */
  setType(type) {
    const { selected } = this.editor;
    if (selected) this.editor.perform((operation) => operation.setValues(selected, { type }));
  }

  /** The model's likeliest anchors come first. */
  bridge() {
    const { editor, sheet } = this;
    const { selected, picker } = editor;
    if (!selected) return;
    const { bridging, pronoun_bridging } = editor.opening.relations;
    this.#pickLink(
      say.pickAnchor,
      (editor.looks.isPronoun(selected) && pronoun_bridging) || bridging,
    );
    const sure = suggestedLink(sheet, selected)?.anchor;
    const offer = (/** @type {Span[]} */ anchors = []) =>
      picker.putFirst([sure, ...anchors.map((span) => sheet.between(span))]);
    offer();
    editor.choices
      .then((choices) => choices?.anchors)
      .then((anchors) => editor.selected?.id === selected.id && offer(anchors));
  }

  addMember() {
    this.#pickLink(say.pickMember, this.editor.opening.relations.member);
  }

  /** Its type can then be changed on the card. */
  addLink() {
    const [type = ""] = this.editor.opening.relations.other;
    this.#pickLink(say.pickLink(type), type);
  }

  /**
   * @param {string} title
   * @param {string} type
   */
  #pickLink(title, type) {
    const { editor } = this;
    if (!editor.selected) return;
    if (!type) return editor.tell(say.notInScheme);
    editor.picker.open(title, "mentions", (target) => {
      const { selected } = editor;
      if (selected) editor.perform((operation) => operation.link(selected, target, type));
    });
  }

  pickMerge(entity = this.editor.entity) {
    if (!entity) return;
    const title = say.pickMerge(this.editor.looks.titleOf(entity));
    const present = this.sheet.track(entity);
    const onChoice = (/** @type {Shown} */ { entity: other }) =>
      other && this.merge([present() ?? entity, other]);
    this.editor.picker.open(title, "entities", onChoice, entity);
  }

  /**
   * The one with a name, or else the longer, keeps its colour and number.
   * @param {string[]} entities
   */
  merge(entities) {
    const { editor, sheet } = this;
    const isNamed = (/** @type {string} */ key) => Number(sheet.work.table("names").has(key));
    const [into, from] = entities.toSorted(
      (a, b) => isNamed(b) - isNamed(a) || sheet.sizeOf(b) - sheet.sizeOf(a),
    );
    if (from === into) return;
    if (!sheet.sizeOf(from) || !sheet.sizeOf(into)) return editor.tell(say.gone);
    editor.perform((operation) => operation.merge(from, into));
    sheet.showAsMerged(from, into);
    editor.panel.draw();
    editor.tell(say.merged(editor.looks.titleOf(into), sheet.sizeOf(into)));
  }

  splitFromHere() {
    const { selected } = this.editor;
    if (!selected) return;
    const mentions = this.sheet.mentionsOf(selected.entity);
    this.split(mentions.filter((shown) => inTextOrder(shown, selected) >= 0));
  }

  /** @param {Shown[]} mentions */
  split(mentions) {
    if (!mentions.length) return;
    if (mentions.length === this.sheet.sizeOf(mentions[0].entity))
      return this.editor.tell(say.nothingStays);
    this.editor.perform((operation) => operation.split(mentions));
    this.editor.tell(say.splitOff(mentions.length));
  }

  confirmEntity(entity = this.editor.entity) {
    if (entity) this.editor.perform((operation) => operation.confirmEntity(entity));
  }

  /** @param {number} direction */
  nextMention(direction) {
    const found = this.sheet.next(this.editor.place(direction), direction);
    if (found) this.editor.show(found);
  }

  /** @param {number} direction */
  nextDoubt(direction) {
    const { editor, sheet } = this;
    const isDoubt = (/** @type {Shown} */ shown) => shown.doubtful;
    const edge = direction > 0 ? -1 : sheet.text.length;
    const found =
      sheet.next(editor.place(direction), direction, isDoubt) ??
      sheet.next({ spans: [[edge, edge]] }, direction, isDoubt);
    if (!found) return editor.tell(say.noDoubts);
    editor.show(found);
    editor.isWalking = true;
  }

  /** Shows the mention before this one in its chain, and then comes back. */
  glance() {
    const { editor, sheet } = this;
    const { selected } = editor;
    if (editor.glance) return editor.endGlance();
    const isKin = (/** @type {Shown} */ shown) => shown.entity === selected?.entity;
    const antecedent = selected?.entity && sheet.next(selected, -1, isKin);
    if (!antecedent) return selected && editor.tell(say.noAntecedent);
    editor.glance = { mention: antecedent.id, scrollTop: editor.view.element.scrollTop };
    editor.view.reveal(sheet.passageAt(hull(antecedent.spans)[0]));
  }
}
