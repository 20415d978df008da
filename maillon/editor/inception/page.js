// All that relies on the structure of INCEpTION's page, and not on an official call. No call sets a
// feature or chooses a layer, or says that a document is read-only. This follows release 41.4.

import { MENTION, NOTE, PROGRESS } from "./client.js";
import { PANEL, ROBOT_PANE, Sidebars } from "./sidebars.js";

const FIELD = "[id^=featureEditorHead]";
const NEW_REQUEST = "/ajax/call/init";
const LAYER_KEY = "maillon layer";

export class Page {
  #page = parent.document;
  #listeners = new AbortController();
  #sidebars = new Sidebars(this.#listeners.signal);
  #savingRecommender;
  #lacksFields = false;

  /**
   * @param {string} savingRecommender Its name.
   * @param {object} listener
   * @param {() => boolean} listener.holds Whether the person has to stay on this document.
   * @param {() => void} listener.onPredictions
   */
  constructor(savingRecommender, { holds, onPredictions }) {
    this.#savingRecommender = savingRecommender;
    const { signal } = this.#listeners;
    // INCEpTION repeats our keys on its own page, where Ctrl+Z would undo a second time.
    for (const kind of ["keydown", "keyup", "keypress"]) {
      document.addEventListener(kind, (event) => event.stopPropagation());
    }
    // Its buttons change or close the document without leaving the page, so no browser would warn.
    const hold = (/** @type {Event} */ event) => {
      const target = /** @type {Element} */ (event.target);
      const acts = event.type === "keydown" || target.closest("a, button");
      if (!event.isTrusted || !acts || !holds()) return;
      event.preventDefault();
      event.stopImmediatePropagation();
      focus();
    };
    for (const kind of ["click", "keydown"]) {
      parent.addEventListener(kind, hold, { capture: true, signal });
    }
    const observer = new MutationObserver(
      () => this.#page.body.classList.contains("state-predictions-available") && onPredictions(),
    );
    observer.observe(this.#page.body, { attributeFilter: ["class"] });
    signal.addEventListener("abort", () => observer.disconnect());
    this.#keepKeysOutOfLabels(signal);
    this.returnLayer();
  }

  /** The same text may be open as one's own, as somebody else's, or to be curated. */
  get place() {
    const owner = /[&!]u=([^&]*)/.exec(parent.location.hash)?.[1] ?? "";
    return `${this.isCuration ? "curation" : ""}${owner}`;
  }

  get isCuration() {
    return parent.location.pathname.includes("/curate");
  }

  /** A sidebar may show another document, which has a badge of its own. */
  get isReadOnly() {
    return Boolean(frameElement?.closest(".card")?.querySelector(".card-header .badge .fa-eye"));
  }

  get canAcceptOwed() {
    return !this.isCuration && Boolean(this.#acceptButton());
  }

  /** Whether it could, if the person opened that sidebar again. */
  get isRobotClosed() {
    return !this.isCuration && !this.#page.querySelector(ROBOT_PANE);
  }

  /**
   * Presses the saving recommender's "Accept best", and keeps its report out of sight.
   * @param {() => Promise<unknown>} wait Until INCEpTION has answered.
   */
  async acceptOwed(wait) {
    const report = ".feedbackPanel .alert-success";
    const hiding = this.#page.head.appendChild(this.#page.createElement("style"));
    hiding.textContent = `${report} { display: none !important; }`;
    try {
      this.#acceptButton()?.click();
      await wait();
    } finally {
      for (const element of [...this.#page.querySelectorAll(report), hiding]) element.remove();
    }
  }

  /**
   * INCEpTION answers a selection with its whole panel. For these, that is not drawn.
   * @param {string[]} vids
   * @param {() => Promise<unknown>} requests
   */
  async undrawn(vids, requests) {
    const stop = this.#watchRequests((request) => {
      if (vids.includes(request.ep?.id)) request.wr = false;
    });
    await requests().finally(stop);
  }

  /** @param {string} layer */
  canWrite(layer) {
    return !this.#lacksFields && Boolean(this.#option(layer));
  }

  /** Those on screen, which stay until they are dismissed. */
  errors() {
    return [...this.#page.querySelectorAll(".feedbackPanel .alert-danger")];
  }

  /**
   * Drawing makes an annotation of this layer, until it is returned.
   * @param {string} layer
   */
  borrowLayer(layer) {
    const own = this.#options().find(({ selected }) => selected)?.text;
    if (!own || own === layer) return;
    localStorage.setItem(this.#layerKey, own);
    this.#chooseLayer(layer);
  }

  /** Also at the next opening, after a crash. Says whether that takes a request. */
  returnLayer() {
    const isOnNotes = this.#option(PROGRESS)?.selected;
    const own = localStorage.getItem(this.#layerKey) ?? (isOnNotes ? MENTION : null);
    if (!own || !this.#option(own)) return false;
    localStorage.removeItem(this.#layerKey);
    this.#chooseLayer(own);
    return true;
  }

  /** The selected annotation's, by the features' titles. */
  values() {
    return new Map([...this.#fields()].map(([title, field]) => [title, valueIn(field)]));
  }

  /**
   * On the selected annotation. Returns whether it has that feature.
   * @param {string} title
   * @param {string} value
   * @param {boolean} isThorough Whether to leave out none of the requests that the field makes.
   */
  set(title, value, isThorough = false) {
    const fields = this.#fields();
    const field = fields.get(title);
    this.#lacksFields ||= !fields.size;
    if (!field) return false;
    if ("value" in field) {
      field.value = value;
      // A text field posts its value twice, and only the last request saves it.
      const { jQuery } = /** @type {any} */ (parent);
      let rest = isThorough ? 0 : (jQuery?._data(field, "events")?.change?.length ?? 0);
      const stop = this.#watchRequests((request) => {
        if (--rest > 0) request.pre = [() => false];
      });
      field.dispatchEvent(new Event("change", { bubbles: true }));
      stop();
      return true;
    }
    const control = value
      ? radiosIn(field).find((radio) => titleOf(radio) === value)
      : field.closest(".form-row")?.querySelector(".fa-times")?.closest("a");
    control?.click();
    return Boolean(control);
  }

  showPanel() {
    this.#sidebars.showPanel(true);
  }

  hidePanel() {
    this.#sidebars.showPanel(false);
  }

  close() {
    this.#listeners.abort();
  }

  /**
   * Returns what stops it.
   * @param {(request: Record<string, any>) => void} amend Gets each before it goes, as Wicket has it.
   */
  #watchRequests(amend) {
    const events = /** @type {any} */ (parent).Wicket?.Event;
    const listener = (/** @type {unknown} */ _, /** @type {any} */ request) => amend(request);
    events?.subscribe(NEW_REQUEST, listener);
    return () => events?.unsubscribe(NEW_REQUEST, listener);
  }

  #acceptButton() {
    const cards = [...this.#page.querySelectorAll(`${ROBOT_PANE} .card .card`)];
    const card = cards.find(
      (one) => one.querySelector(".card-header")?.textContent?.trim() === this.#savingRecommender,
    );
    return /** @type {HTMLElement | null | undefined} */ (card?.querySelector(".btn-success"));
  }

  get #layerKey() {
    return `${LAYER_KEY} ${parent.location.pathname}`;
  }

  /** @param {string} layer */
  #chooseLayer(layer) {
    const option = this.#option(layer);
    if (!option || option.selected) return;
    option.selected = true;
    option.closest("select")?.dispatchEvent(new Event("change", { bubbles: true }));
  }

  /**
   * INCEpTION puts the focus in the panel after each change, where a shortcut would be typed into a
   * label. It stays there only if the person has put it there.
   * @param {AbortSignal} signal
   */
  #keepKeysOutOfLabels(signal) {
    /** @type {Event | undefined} */
    let gesture;
    for (const kind of ["pointerdown", "keydown"]) {
      const options = { capture: true, signal };
      parent.addEventListener(kind, (event) => (gesture = event), options);
      addEventListener(
        kind,
        (event) => {
          gesture = event;
          if (!["Tab", "Shift"].includes(/** @type {KeyboardEvent} */ (event).key))
            this.hidePanel();
        },
        options,
      );
    }
    const onFocus = (/** @type {FocusEvent} */ event) => {
      const target = /** @type {Element} */ (event.target);
      const isLabel = ["Entity", "Mention", NOTE].some(
        (title) => this.#fields().get(title) === target,
      );
      if (!isLabel) return;
      const isChosen =
        /** @type {KeyboardEvent | undefined} */ (gesture)?.key === "Tab" ||
        gesture?.target === target;
      gesture = undefined;
      if (!isChosen) document.querySelector("main")?.focus();
    };
    this.#page.addEventListener("focusin", onFocus, { signal });
    const onKey = (/** @type {KeyboardEvent} */ { key, target }) => {
      if (key !== "Escape" || !(/** @type {Element} */ (target).closest(PANEL))) return;
      document.querySelector("main")?.focus();
      this.hidePanel();
    };
    this.#page.addEventListener("keydown", onKey, { signal });
  }

  /** @param {string} layer */
  #option(layer) {
    return this.#options().find(({ text }) => text === layer);
  }

  #options() {
    const options = this.#page.querySelectorAll(`${PANEL} select option`);
    return /** @type {HTMLOptionElement[]} */ ([...options]);
  }

  #fields() {
    const fields = [...this.#page.querySelectorAll(`${PANEL} ${FIELD}`)];
    const titled = (/** @type {Element} */ field) =>
      field.closest(".form-row")?.querySelector("label span")?.textContent?.trim() ?? "";
    return new Map(fields.map((field) => [titled(field), field]));
  }
}

/**
 * Where lines begin, in the text that INCEpTION has put in our frame. It is laid out as Markdown.
 * @param {HTMLElement} body
 * @param {number} length If that text has another, nothing is known of its lines.
 */
export function lineStarts(body, length) {
  const starts = [];
  const walker = document.createTreeWalker(body, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  let offset = 0;
  while (walker.nextNode()) {
    const { nodeName, nodeValue } = walker.currentNode;
    if (/^(br|p|li|h\d|hr|tr|blockquote)$/i.test(nodeName)) starts.push(offset);
    for (const { index } of nodeValue?.matchAll(/\n/g) ?? []) starts.push(offset + index);
    offset += nodeValue?.length ?? 0;
  }
  return Math.abs(offset - length) <= 2 ? starts : [];
}

/** @param {Element} field */
const radiosIn = (field) => [...field.querySelectorAll("input")];

/** @param {Element | undefined} radio */
const titleOf = (radio) => radio?.parentElement?.querySelector("label span")?.textContent ?? "";

/** @param {Element} field */
const valueIn = (field) =>
  "value" in field ? String(field.value) : titleOf(radiosIn(field).find(({ checked }) => checked));
