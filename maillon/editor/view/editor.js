// The editor: the parts of the page, which draw its state and send it changes. Its adapter says where
// the work goes.

import { language } from "../messages.js";
import { choicesOf } from "../state/choices.js";
import { EntityStyles } from "../state/entity_styles.js";
import { Session } from "../state/session.js";
import { Speech } from "../state/speech.js";
import { Actions } from "./actions.js";
import { Announcer } from "./announcer.js";
import { Bars } from "./bars.js";
import { Card } from "./card.js";
import { showCast } from "./cast_screen.js";
import { Copying } from "./copying.js";
import { Corrector } from "./corrector.js";
import { h } from "./dom.js";
import { EntityActions } from "./entity_actions.js";
import { EntityPanel } from "./entity_panel.js";
import { Finder } from "./finder.js";
import { Guidelines } from "./guidelines.js";
import { listenToKeys } from "./keys.js";
import { NoteActions } from "./note_actions.js";
import { Outcome } from "./outcome.js";
import { Picker } from "./picker.js";
import { Player } from "./player.js";
import { Pointer } from "./pointer.js";
import { TextView } from "./text_view.js";
import { WordCursor } from "./word_cursor.js";

/** @import {Choices} from "../state/choices.js" */
/** @import {Operation} from "../state/operations.js" */
/** @import {Gesture} from "../state/session.js" */
/** @import {Adapter, Opening, Prediction, Mention, Span} from "../state/types.js" */

export class Editor {
  /**
   * For a digit that is pressed before the model has given the chosen mention's choices.
   * @type {Promise<Choices | null>}
   */
  choices = Promise.resolve(null);
  /** @type {Promise<unknown> | null} */
  #underWay = null;
  #isInGesture = false;
  /** @type {WeakMap<Opening["layout"], Speech>} */
  #speeches = new WeakMap();

  /**
   * @param {HTMLElement} root
   * @param {Opening} opening
   * @param {Adapter} adapter
   */
  constructor(root, opening, adapter) {
    this.opening = opening;
    /** @type {Session} */
    this.session = new Session(opening, adapter, {
      onChange: (cause) => this.#onChange(cause),
      onNotice: (message) => this.tell(message),
    });
    this.doc = this.session.doc;
    this.state = this.session.state;
    this.state.apply({ type: "focus", passage: this.firstUndone(0) ?? 0 });
    this.session.start();
    this.styles = new EntityStyles(this.doc, opening);
    this.actions = new Actions(this);
    this.entities = new EntityActions(this);
    this.notes = new NoteActions(this);
    this.outcome = new Outcome(this);
    this.cursor = new WordCursor(this);
    this.player = new Player(this);
    this.view = new TextView(this);
    this.card = new Card(this);
    this.picker = new Picker(this);
    this.panel = new EntityPanel(this);
    this.corrector = new Corrector(this);
    this.finder = new Finder(this);
    this.guidelines = new Guidelines(this);
    this.announcer = new Announcer(this);
    this.bars = new Bars(this);
    const side = h("aside", {}, this.card.element, this.panel.element, this.picker.element);
    root.append(this.bars.header, this.finder.element, this.view.element, this.guidelines.element);
    root.append(side, this.bars.keys, this.bars.notice, this.announcer.element);
    root.classList.add("editor");
    document.documentElement.lang = language;
    document.title ||= "Maillon";
    listenToKeys(this);
    this.pointer = new Pointer(this);
    this.copying = new Copying(this);
    root.addEventListener("focusin", () => this.bars.draw());
    this.#keepAcrossReloads(adapter);
    this.view.element.focus();
    this.inTurn(() => this.goTo(this.firstUndone(adapter.firstPassage ?? 0) ?? 0));
    this.panel.draw();
    if (opening.has_source_changed) this.inTurn(() => this.corrector.showSource());
    else if (opening.cast === "first") this.inTurn(() => showCast(this, true));
  }

  get selected() {
    return this.state.chosen;
  }

  /** Of the text as it now is. */
  get speech() {
    const { layout, words } = this.opening;
    const speech = this.#speeches.get(layout) ?? new Speech(layout, words);
    this.#speeches.set(layout, speech);
    return speech;
  }

  get passage() {
    return this.state.selection.passage;
  }

  /** Whether a gesture waits for the model, so that any other would have to wait its turn. */
  get isWaiting() {
    return Boolean(this.#underWay);
  }

  /** The one that the keys for entities act on. */
  get entity() {
    const isInPanel = this.panel.element.contains(document.activeElement);
    const listed = this.state.selection.entity;
    return (isInPanel && listed) || (this.selected?.entity ?? listed);
  }

  /**
   * Does a gesture and shows its result: at once, or after one that still waits for the model.
   * @param {() => unknown} gesture
   */
  inTurn(gesture) {
    // A key that has waited its turn goes to a control, whose gesture must not wait again.
    if (this.#isInGesture) return void gesture();
    const attempt = () => this.#attempt(gesture);
    const result = this.#underWay ? this.#underWay.then(attempt) : attempt();
    if (!(result instanceof Promise)) return this.draw();
    const finished = result
      .catch((error) => this.tell(error.message))
      .then(() => {
        if (this.#underWay === finished) this.#underWay = null;
        this.draw();
      });
    this.#underWay = finished;
    document.body.ariaBusy = "true";
  }

  /**
   * @template T
   * @param {(operation: Operation) => T} act
   */
  perform(act) {
    return this.session.perform(act);
  }

  undo() {
    if (!this.session.past.at(-1)?.correction) return this.#returnTo(this.session.undo());
    return this.corrector.travel(true).then((gesture) => this.#returnTo(gesture));
  }

  redo() {
    if (!this.session.future.at(-1)?.correction) return this.#returnTo(this.session.redo());
    return this.corrector.travel(false).then((gesture) => this.#returnTo(gesture));
  }

  /** @param {number} from */
  firstUndone(from) {
    for (let passage = from; this.doc.passages[passage]; passage++) {
      if (!this.doc.done.has(passage)) return passage;
    }
    return undefined;
  }

  /** @param {number} passage */
  goTo(passage, scrolls = true) {
    if (!this.doc.passages[passage]) return;
    this.state.apply({ type: "focus", passage });
    this.session.adapter.prepare?.(passage);
    if (scrolls) this.view.reveal(passage);
  }

  /**
   * @param {Mention | undefined} mention
   * @param {{prediction?: Prediction, keepsTicks?: boolean}} options The model's, if it is known.
   */
  select(mention, { prediction, keepsTicks } = {}) {
    const isNew = mention && mention.id !== this.state.selection.mention;
    this.state.apply({ type: "choose", mention: mention?.id ?? null, keepsTicks });
    if (isNew) this.choices = this.#choicesFor(mention, prediction);
  }

  /** @param {Mention} mention */
  show(mention, keepsTicks = false) {
    this.select(mention, { keepsTicks });
    this.view.reveal(this.passage);
  }

  /**
   * Where a step in that direction starts from.
   * @param {number} direction
   * @returns {{spans: Span[]}}
   */
  place(direction) {
    const { start = 0, end = 0 } = this.doc.passages[this.passage] ?? {};
    const edge = direction > 0 ? start - 1 : end;
    return { spans: this.selected?.spans ?? this.state.selection.bookmark ?? [[edge, edge]] };
  }

  endGlance() {
    const { glance } = this.state.selection;
    if (glance) this.view.element.scrollTop = glance.scrollTop;
    this.state.apply({ type: "glance", glance: null });
  }

  escape() {
    const { glance, entity } = this.state.selection;
    if (this.pointer.cancel()) return;
    if (glance) return this.endGlance();
    if (this.finder.isOpen) return this.finder.close();
    this.bars.dismiss();
    if (!this.selected && entity) this.panel.open(null);
    this.select(undefined);
    this.view.reveal(this.passage);
  }

  /** @param {string} message */
  tell(message) {
    this.bars.tell(message);
  }

  draw() {
    this.finder.refresh();
    this.corrector.draw();
    this.view.draw();
    this.card.draw();
    this.panel.drawIfStale();
    this.picker.draw();
    this.announcer.draw();
    this.#drawStatus();
  }

  #drawStatus() {
    const { isFresh, hasJustChanged } = this.session;
    this.bars.draw();
    document.body.ariaBusy = String(this.isWaiting || !isFresh || hasJustChanged);
  }

  /** @param {() => unknown} gesture */
  #attempt(gesture) {
    this.#isInGesture = true;
    try {
      return gesture();
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      return this.tell(error.message);
    } finally {
      this.#isInGesture = false;
    }
  }

  /**
   * @param {Mention} mention
   * @param {Prediction} [known]
   */
  async #choicesFor(mention, known) {
    const prediction = await (known ??
      this.session.adapter.prediction(mention.spans).catch(() => null));
    if (!prediction || mention.id !== this.state.selection.mention) return null;
    const choices = choicesOf(this.doc, prediction);
    this.state.apply({ type: "choices", mention: mention.id, choices });
    this.card.draw();
    prediction.votes?.then((votes) => {
      this.state.apply({ type: "votes", mention: mention.id, votes });
      this.card.draw();
    });
    return choices;
  }

  /** @param {"work" | "suggestions" | "status"} cause */
  #onChange(cause) {
    if (cause === "status") return this.#drawStatus();
    this.panel.drawSoon();
    // After a gesture, `inTurn` draws.
    if (cause !== "suggestions") return;
    this.outcome.onSuggestions();
    this.draw();
  }

  /** @param {Gesture | null} gesture */
  #returnTo(gesture) {
    if (!gesture) return;
    this.goTo(gesture.place.passage);
    this.select(this.doc.mentions.get(gesture.place.mention ?? ""));
  }

  /** @param {Adapter} adapter Its key changes with the text. */
  #keepAcrossReloads(adapter) {
    const memory = sessionStorage.getItem(adapter.key);
    sessionStorage.removeItem(adapter.key);
    if (memory) this.session.recall(JSON.parse(memory));
    addEventListener("pagehide", () => {
      const all = this.session.memory();
      // The storage is small. What is not saved yet comes before the history.
      sessionStorage.setItem(adapter.key, JSON.stringify({ ...all, past: [], future: [] }));
      sessionStorage.setItem(adapter.key, JSON.stringify(all));
    });
    addEventListener("pageshow", () => sessionStorage.removeItem(adapter.key));
    /** @type {HTMLDialogElement | null} */
    let typedIn = null;
    addEventListener("input", ({ target }) => {
      typedIn = /** @type {Element} */ (target).closest("dialog:has(textarea)");
    });
    addEventListener("beforeunload", (event) => {
      if (this.session.saving.count || typedIn?.open) event.preventDefault();
    });
  }
}
