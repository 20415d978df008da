// All that relies on the structure of INCEpTION's page, and not on an official call. No call sets a
// feature or chooses a layer, or says that a document is read-only. This follows release 41.4.

const PANEL = "#annotationDetailEditorPanel";
const FIELD = "[id^=featureEditorHead]";
const HIDING = `
  .k-pane:has(${PANEL}), .k-splitbar:has(+ .k-pane ${PANEL}) { visibility: hidden; }
  .k-pane:has(+ .k-splitbar + .k-pane ${PANEL}) { width: auto !important; right: 8px; }`;

export class Page {
  #page = parent.document;
  #hiding = Object.assign(this.#page.createElement("style"), { textContent: HIDING });
  #listeners = new AbortController();
  #lacksFields = false;

  /**
   * @param {object} listener
   * @param {() => boolean} listener.holds Whether the person has to stay on this document.
   * @param {() => void} listener.onPredictions
   */
  constructor({ holds, onPredictions }) {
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
    this.hidePanel();
  }

  /** The same text may be open as one's own, as somebody else's, or to be curated. */
  get place() {
    const owner = /[&!]u=([^&]*)/.exec(parent.location.hash)?.[1] ?? "";
    return `${this.isCuration ? "curation" : ""}${owner}`;
  }

  get isCuration() {
    return parent.location.pathname.includes("/curate");
  }

  get isReadOnly() {
    return Boolean(this.#page.querySelector(".annotation-editor-container .badge .fa-eye"));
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
   * Drawing makes an annotation of this layer from now on.
   * @param {string} layer
   */
  chooseLayer(layer) {
    const option = this.#option(layer);
    if (!option || option.selected) return;
    option.selected = true;
    option.closest("select")?.dispatchEvent(new Event("change", { bubbles: true }));
  }

  /** The selected annotation's, by the features' titles. */
  values() {
    return new Map([...this.#fields()].map(([title, field]) => [title, valueIn(field)]));
  }

  /**
   * On the selected annotation. Returns whether it has that feature.
   * @param {string} title
   * @param {string} value
   */
  set(title, value) {
    const fields = this.#fields();
    const field = fields.get(title);
    this.#lacksFields ||= !fields.size;
    if (!field) return false;
    if ("value" in field) {
      field.value = value;
      field.dispatchEvent(new Event("change", { bubbles: true }));
      return true;
    }
    const control = value
      ? radiosIn(field).find((radio) => titleOf(radio) === value)
      : field.closest(".form-row")?.querySelector(".fa-times")?.closest("a");
    control?.click();
    return Boolean(control);
  }

  showPanel() {
    this.#hiding.remove();
  }

  /** In sight, it would take the keyboard's focus after each change. */
  hidePanel() {
    if (!this.#hiding.isConnected) this.#page.head.append(this.#hiding);
  }

  close() {
    this.#listeners.abort();
    this.showPanel();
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
      const isLabel = ["Entity", "Mention"].some((title) => this.#fields().get(title) === target);
      if (!isLabel) return;
      const isChosen =
        /** @type {KeyboardEvent | undefined} */ (gesture)?.key === "Tab" ||
        gesture?.target === target;
      gesture = undefined;
      if (!isChosen) document.querySelector("main")?.focus();
    };
    this.#page.addEventListener("focusin", onFocus, { signal });
  }

  /** @param {string} layer */
  #option(layer) {
    const options = this.#page.querySelectorAll(`${PANEL} select option`);
    return /** @type {HTMLOptionElement[]} */ ([...options]).find(({ text }) => text === layer);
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
