// The editor: where the person is, and the parts of the page. Its adapter says where the work goes.

import { choicesOf } from "../state/choices.js";
import { EntityStyles } from "../state/entity_styles.js";
import { Session } from "../state/session.js";
import { language, strings } from "../strings.js";
import { Actions } from "./actions.js";
import { Bars } from "./bars.js";
import { Card } from "./card.js";
import { h } from "./dom.js";
import { EntityPanel } from "./entity_panel.js";
import { listenToKeys } from "./keys.js";
import { Picker } from "./picker.js";
import { Player } from "./player.js";
import { listenToPointer } from "./pointer.js";
import { TextView } from "./text_view.js";
import { WordCursor } from "./word_cursor.js";

/** @import {Choices} from "../state/choices.js" */
/** @import {Operation} from "../state/operations.js" */
/** @import {Gesture} from "../state/session.js" */
/** @import {Adapter, Opening, Prediction, Mention, Span} from "../state/types.js" */

export class Editor {
  /** The passage in focus. */
  passage = 0;
  isWalking = false;
  /** @type {{mention: string, scrollTop: number} | null} */
  glance = null;
  /**
   * For the chosen mention. They stay as they are while it is chosen, so a digit keeps its meaning.
   * @type {Promise<Choices | null>}
   */
  choices = Promise.resolve(null);
  /** @type {Choices | null} */
  knownChoices = null;
  /** Who chose what for the chosen mention, where the work does not say. */
  /** @type {import("../state/types.js").Vote[]} */
  votes = [];
  /** @type {string | null} */
  #selection = null;
  /**
   * The last mention that was chosen in this passage. The arrows and the doubts go on from it.
   * @type {Span[] | null}
   */
  #bookmark = null;
  /** @type {Promise<unknown> | null} */
  #underWay = null;
  #isInGesture = false;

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
      onNotice: (kind, detail) => this.tell(strings[kind](detail)),
      focus: () => this.doc.passages[this.passage]?.start ?? 0,
    });
    this.doc = this.session.doc;
    this.passage = this.firstUndone(0) ?? 0;
    this.session.start();
    this.styles = new EntityStyles(this.doc, opening);
    this.actions = new Actions(this);
    this.cursor = new WordCursor(this);
    this.player = new Player(this);
    this.view = new TextView(this);
    this.card = new Card(this);
    this.picker = new Picker(this);
    this.panel = new EntityPanel(this);
    this.bars = new Bars(this);
    const side = h("aside", {}, this.card.element, this.panel.element, this.picker.element);
    root.append(this.bars.header, this.view.element, side, this.bars.keys, this.bars.notice);
    root.classList.add("editor");
    root.lang = language;
    listenToKeys(this);
    listenToPointer(this);
    root.addEventListener("focusin", () => this.bars.draw());
    this.#keepAcrossReloads(adapter.key);
    this.view.element.focus();
    this.inTurn(() => this.goTo(this.firstUndone(adapter.firstPassage ?? 0) ?? 0));
    this.panel.draw();
  }

  get selected() {
    return this.doc.mentions.get(this.#selection ?? "");
  }

  /** Whether a gesture waits for the model, so that any other would have to wait its turn. */
  get isWaiting() {
    return Boolean(this.#underWay);
  }

  /** The one that the keys for entities act on. */
  get entity() {
    const isInPanel = this.panel.element.contains(document.activeElement);
    return (isInPanel && this.panel.entity) || (this.selected?.entity ?? this.panel.entity);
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
    return this.session.perform({ passage: this.passage, mention: this.#selection }, act);
  }

  undo() {
    this.#returnTo(this.session.undo());
  }

  redo() {
    this.#returnTo(this.session.redo());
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
    this.select(undefined);
    this.passage = passage;
    this.#bookmark = null;
    this.session.adapter.prepare?.(passage);
    if (scrolls) this.view.reveal(passage);
  }

  /**
   * @param {Mention | undefined} mention
   * @param {Prediction} [prediction] The model's, if it is known already.
   */
  select(mention, prediction) {
    const isSame = mention && mention.id === this.#selection;
    this.#selection = mention?.id ?? null;
    this.panel.untick();
    if (isSame) return;
    this.isWalking = false;
    this.glance = null;
    this.knownChoices = null;
    this.votes = [];
    this.choices = mention ? this.#choicesFor(mention, prediction) : Promise.resolve(null);
    if (!mention) return;
    this.passage = this.doc.passageOf(mention);
    this.#bookmark = mention.spans;
  }

  /** @param {Mention} mention */
  show(mention) {
    this.select(mention);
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
    return { spans: this.selected?.spans ?? this.#bookmark ?? [[edge, edge]] };
  }

  endGlance() {
    if (this.glance) this.view.element.scrollTop = this.glance.scrollTop;
    this.glance = null;
  }

  escape() {
    if (this.glance) return this.endGlance();
    this.bars.dismiss();
    if (!this.selected && this.panel.entity) this.panel.open(null);
    this.select(undefined);
    this.view.reveal(this.passage);
  }

  /** @param {string} message */
  tell(message) {
    this.bars.tell(message);
  }

  draw() {
    this.view.draw();
    this.card.draw();
    this.panel.drawIfGone();
    this.bars.draw();
    document.body.ariaBusy = String(this.isWaiting || !this.session.isFresh);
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
    if (!prediction || mention.id !== this.#selection) return null;
    this.knownChoices = choicesOf(this.doc, prediction);
    this.card.draw();
    prediction.votes?.then((votes) => {
      if (mention.id === this.#selection) this.votes = votes;
      this.card.draw();
    });
    return this.knownChoices;
  }

  /** @param {"work" | "suggestions" | "status"} cause */
  #onChange(cause) {
    if (cause === "status") return this.bars.draw();
    this.panel.drawSoon();
    // After a gesture, `inTurn` draws.
    if (cause === "suggestions") this.draw();
  }

  /** @param {Gesture | null} gesture */
  #returnTo(gesture) {
    if (!gesture) return;
    this.goTo(gesture.place.passage);
    this.select(this.doc.mentions.get(gesture.place.mention ?? ""));
  }

  /** @param {string} key */
  #keepAcrossReloads(key) {
    const memory = sessionStorage.getItem(key);
    sessionStorage.removeItem(key);
    if (memory) this.session.recall(JSON.parse(memory));
    addEventListener("pagehide", () => {
      const all = this.session.memory();
      // The storage is small. What is not saved yet comes before the history.
      sessionStorage.setItem(key, JSON.stringify({ ...all, past: [], future: [] }));
      sessionStorage.setItem(key, JSON.stringify(all));
    });
    addEventListener("pageshow", () => sessionStorage.removeItem(key));
    addEventListener(
      "beforeunload",
      (event) => this.session.saving.count && event.preventDefault(),
    );
  }
}
