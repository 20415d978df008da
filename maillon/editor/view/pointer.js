// What clicks and drags in the text do.

import { snapped } from "../state/spans.js";
import { caretAt, takeSelection, trimmed } from "./selection.js";

/** @import {Editor} from "./editor.js" */
/** @import {Caret} from "./selection.js" */
/** @import {Span} from "../state/types.js" */

/** In pixels. A hand moves a little in a click. */
const SHORTEST_DRAG = 4;

/** @param {Editor} editor */
export function listenToPointer(editor) {
  const { view, doc, actions } = editor;
  /** @type {{id?: string, passage?: string, isTag: boolean, x: number, y: number, caret?: Caret} | null} */
  let pressed = null;

  view.element.addEventListener("mousedown", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    if (event.button !== 0 || !target.closest(".passage")) return;
    const isTag = target.matches(".tag");
    const [id, passage] = [dataOf(target, "mark"), dataOf(target, "passage")];
    const caret = isTag || editor.picker.isOpen ? undefined : caretAt(event);
    pressed = { id, passage, isTag, x: event.clientX, y: event.clientY, caret };
    view.isHeld = true;
    view.element.classList.toggle("dragging", isTag);
    // A double click on a bare word is left to the browser, which selects it.
    if (event.detail !== 2 || id || !caret || event.shiftKey) event.preventDefault();
  });

  view.element.addEventListener("mousemove", (event) => {
    if (!pressed?.caret) return;
    const isDrag =
      Math.hypot(event.clientX - pressed.x, event.clientY - pressed.y) >= SHORTEST_DRAG;
    const caret = isDrag && caretAt(event);
    if (caret) getSelection()?.setBaseAndExtent(...pressed.caret, ...caret);
  });

  document.addEventListener("mouseup", (event) => {
    if (!pressed) return;
    const { id = "", passage, isTag } = pressed;
    const selection = takeSelection(view.element);
    const dropped = dataOf(/** @type {HTMLElement} */ (event.target), "mark");
    pressed = null;
    view.isHeld = false;
    view.element.classList.remove("dragging");
    editor.inTurn(() => {
      const [mention, target] = [doc.mentions.get(id), doc.mentions.get(dropped ?? "")];
      if (editor.picker.isOpen) return mention && editor.picker.choose(mention);
      view.element.focus({ preventScroll: true });
      if (selection) return select(selection, event);
      if (isTag && mention && target && target !== mention) return actions.joinTo(target, mention);
      if (event.shiftKey && mention && editor.selected) return actions.joinTo(mention);
      return mention ? editor.select(mention) : editor.goTo(Number(passage), false);
    });
  });

  view.element.addEventListener("contextmenu", (event) => {
    const id = dataOf(/** @type {HTMLElement} */ (event.target), "mark");
    if (!id || editor.picker.isOpen) return;
    event.preventDefault();
    // On a Mac, this also comes from a click with Ctrl, and no release follows.
    pressed = null;
    view.isHeld = false;
    getSelection()?.removeAllRanges();
    editor.inTurn(() => doc.mentions.has(id) && actions.reject(doc.mentions.get(id)));
  });

  /**
   * @param {Span} selection
   * @param {MouseEvent} event
   */
  function select(selection, event) {
    const span = event.altKey
      ? trimmed(doc.text, selection)
      : snapped(editor.opening.words, selection);
    if (!span) return undefined;
    const isPiece = event.ctrlKey || event.metaKey || editor.cursor.isForPiece;
    editor.cursor.close();
    return isPiece && editor.selected ? actions.togglePiece(span) : actions.draw(span);
  }
}

/**
 * @param {HTMLElement} element
 * @param {string} name
 */
function dataOf(element, name) {
  return element.closest?.(`[data-${name}]`)?.getAttribute(`data-${name}`) ?? undefined;
}
