// Between the browser's selection and the offsets of the text.

/** @import {Span} from "../state/types.js" */
/** @typedef {[Node, number]} Caret */

/**
 * The place between two letters that is nearest to the pointer, in the line under it. The browser's
 * own answer is sometimes a mark's label, from which no selection can start.
 * @param {MouseEvent} event
 * @returns {Caret | undefined}
 */
export function caretAt({ target, clientX, clientY }) {
  const line = target instanceof Element && target.closest(".u")?.querySelector("p");
  if (!line) return undefined;
  const walker = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
  const letter = document.createRange();
  /** @type {Caret | undefined} */
  let caret;
  let least = Number.POSITIVE_INFINITY;
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    let offset = 0;
    for (const character of node.textContent ?? "") {
      letter.setStart(node, offset);
      letter.setEnd(node, offset + character.length);
      const { left, right, top, bottom } = letter.getBoundingClientRect();
      const middle = (left + right) / 2;
      const rows = Math.round(Math.abs(clientY - (top + bottom) / 2) / (bottom - top));
      const distance = 10000 * rows + Math.max(left - clientX, clientX - right);
      if (distance < least) {
        least = distance;
        caret = [node, clientX > middle ? offset + character.length : offset];
      }
      offset += character.length;
    }
  }
  return caret;
}

/**
 * The selected stretch of the text, which is then selected no longer.
 * @param {HTMLElement} view
 * @returns {Span | null}
 */
export function takeSelection(view) {
  const selection = getSelection();
  if (!selection?.rangeCount || selection.isCollapsed) return null;
  const range = selection.getRangeAt(selection.rangeCount - 1).cloneRange();
  selection.removeAllRanges();
  const start = offsetOf(view, range.startContainer, range.startOffset);
  const end = offsetOf(view, range.endContainer, range.endOffset);
  return start !== null && end !== null && start < end ? [start, end] : null;
}

/**
 * Null outside the lines of the text.
 * @param {HTMLElement} view
 * @param {Node} node
 * @param {number} offset
 */
function offsetOf(view, node, offset) {
  const element = node instanceof Element ? node : node.parentElement;
  const line = element?.closest(".u")?.querySelector("p");
  if (!line || !view.contains(line)) return null;
  const before = document.createRange();
  before.selectNodeContents(line);
  if (line.contains(node)) before.setEnd(node, offset);
  else before.collapse(true);
  return Number(line.dataset.start) + before.toString().length;
}

/**
 * @param {string} text
 * @param {Span} span
 * @returns {Span | null}
 */
export function trimmed(text, [start, end]) {
  const words = text.slice(start, end);
  const first = end - words.trimStart().length;
  return words.trim() ? [first, first + words.trim().length] : null;
}
