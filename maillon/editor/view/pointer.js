// What clicks and drags in the text do.

import { snapped, withEdge } from "../state/spans.js";
import { caretAt, offsetOf, takeSelection, trimmed } from "./selection.js";

/** @import {Editor} from "./editor.js" */
/** @import {Caret} from "./selection.js" */
/** @import {Span} from "../state/types.js" */

/**
 * @typedef {object} Press
 * @property {number} x
 * @property {number} y
 * @property {string} id The mention under it, if any.
 * @property {string} [passage]
 * @property {boolean} isTag
 * @property {0 | 1} [edge] The one of the chosen mention that it holds.
 * @property {Caret} [caret] Where a selection would start.
 * @property {boolean} [isDrag]
 */

/** In pixels. A hand moves a little in a click. */
const SHORTEST_DRAG = 4;

export class Pointer {
  /** @type {Press | null} */
  #pressed = null;

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    const { element } = editor.view;
    element.addEventListener("mousedown", (event) => this.#press(event));
    element.addEventListener("contextmenu", (event) => this.#reject(event));
    document.addEventListener("mousemove", (event) => this.#move(event));
    document.addEventListener("mouseup", (event) => this.#release(event));
  }

  /** The release of the button is then nothing. Returns whether it was down. */
  cancel(dropsSelection = true) {
    const { view } = this.editor;
    if (!this.#pressed) return false;
    this.#pressed = null;
    view.isHeld = false;
    view.element.classList.remove("dragging", "resizing");
    view.highlight("stretch", []);
    if (dropsSelection) getSelection()?.removeAllRanges();
    return true;
  }

  /** @param {MouseEvent} event */
  #press(event) {
    const { view, picker } = this.editor;
    const target = /** @type {HTMLElement} */ (event.target);
    const isOnScrollbar = target === view.element && event.offsetX >= target.clientWidth;
    if (event.button !== 0 || isOnScrollbar || target.closest("button, a, form, textarea")) return;
    const isTag = target.matches(".tag");
    const [id = "", passage, side] = ["mark", "passage", "edge"].map((x) => dataOf(target, x));
    const edge = side && !picker.isOpen ? /** @type {0 | 1} */ (Number(side)) : undefined;
    const selects = !isTag && edge === undefined && !picker.isOpen;
    const caret = selects ? caretAt(view.passages, event) : undefined;
    this.#pressed = { id, passage, isTag, edge, caret, x: event.clientX, y: event.clientY };
    view.isHeld = true;
    view.element.classList.toggle("dragging", isTag);
    view.element.classList.toggle("resizing", edge !== undefined);
    getSelection()?.removeAllRanges();
    // A double click on a bare word is left to the browser, which selects it.
    const isOnBareWord = caret && target.matches("p");
    if (event.detail !== 2 || !isOnBareWord || event.shiftKey) event.preventDefault();
  }

  /** @param {MouseEvent} event */
  #move(event) {
    const pressed = this.#pressed;
    if (!pressed) return;
    const { view } = this.editor;
    const distance = Math.hypot(event.clientX - pressed.x, event.clientY - pressed.y);
    pressed.isDrag ||= distance >= SHORTEST_DRAG;
    if (!pressed.isDrag) return;
    if (pressed.edge !== undefined) view.highlight("stretch", this.#resized(pressed.edge, event));
    const caret = pressed.caret && caretAt(view.passages, event);
    if (pressed.caret && caret) getSelection()?.setBaseAndExtent(...pressed.caret, ...caret);
  }

  /** @param {MouseEvent} event */
  #release(event) {
    const { editor } = this;
    const pressed = this.#pressed;
    if (!pressed) return;
    this.#move(event);
    const { edge, isDrag } = pressed;
    const resized = edge !== undefined && isDrag ? this.#resized(edge, event) : null;
    const isIntact = editor.view.isIntact;
    const selection = takeSelection(editor.view.element);
    this.cancel();
    if (!isIntact && (resized || selection)) return editor.inTurn(() => editor.view.restore());
    if (resized) return editor.inTurn(() => editor.actions.resize(resized));
    if (!selection) return editor.inTurn(() => this.#click(pressed, event));
    const span = event.altKey
      ? trimmed(editor.doc.text, selection)
      : snapped(editor.speech.words, selection);
    if (span) editor.inTurn(editor.copying.watching(span, () => this.#select(span, event)));
  }

  /**
   * The chosen mention's pieces, if that edge were under the pointer.
   * @param {0 | 1} edge
   * @param {MouseEvent} event
   */
  #resized(edge, event) {
    const { view, speech, selected, doc } = this.editor;
    const caret = caretAt(view.passages, event);
    const offset = caret ? offsetOf(view.element, ...caret) : null;
    const spans = selected?.spans ?? [];
    if (offset === null || !selected) return spans;
    const moved = speech.piecesOf(withEdge(spans, edge, offset));
    const rank = edge ? moved.length - 1 : 0;
    const piece =
      moved[rank] &&
      (event.altKey ? trimmed(doc.text, moved[rank]) : snapped(speech.words, moved[rank]));
    return piece ? withEdge(moved, edge, piece[edge]) : spans;
  }

  /**
   * @param {Press} pressed
   * @param {MouseEvent} event
   */
  #click({ id, passage, isTag }, event) {
    const { editor } = this;
    const { doc, actions } = editor;
    const dropped = dataOf(/** @type {HTMLElement} */ (event.target), "mark");
    const [mention, target] = [doc.mentions.get(id), doc.mentions.get(dropped ?? "")];
    if (editor.picker.isOpen) return mention && editor.picker.choose(mention);
    editor.view.takeKeys();
    editor.cursor.close();
    if (isTag && mention && target && target !== mention) return actions.joinTo(target, mention);
    if (event.shiftKey && mention && editor.selected) return actions.joinTo(mention);
    return mention ? editor.select(mention) : editor.goTo(Number(passage), false);
  }

  /**
   * @param {Span} span
   * @param {MouseEvent} event
   */
  #select(span, { shiftKey, ctrlKey, metaKey }) {
    const { actions, cursor, selected, view } = this.editor;
    const isPiece = ctrlKey || metaKey || cursor.isForPiece;
    view.takeKeys();
    if (shiftKey) return cursor.openOn(span);
    cursor.close();
    return isPiece && selected ? actions.togglePiece(span) : actions.draw(span);
  }

  /** @param {MouseEvent} event */
  #reject(event) {
    const { editor } = this;
    const id = dataOf(/** @type {HTMLElement} */ (event.target), "mark");
    if (!id || editor.picker.isOpen) return;
    event.preventDefault();
    // On a Mac, this also comes from a click with Ctrl, and no release follows.
    this.cancel();
    const { mentions } = editor.doc;
    editor.inTurn(() => mentions.has(id) && editor.actions.reject(mentions.get(id)));
  }
}

/**
 * @param {HTMLElement} element
 * @param {string} name
 */
function dataOf(element, name) {
  return element.closest?.(`[data-${name}]`)?.getAttribute(`data-${name}`) ?? undefined;
}
