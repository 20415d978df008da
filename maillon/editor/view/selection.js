// Between the browser's selection and the offsets of the text.

import { countBefore } from "../state/spans.js";

/** @import {Span} from "../state/types.js" */
/** @typedef {[Node, number]} Caret */

/**
 * The place between two letters that is nearest to the pointer, even from a margin. The browser's
 * own answer is sometimes a mark's label, from which no selection can start.
 * @param {HTMLElement[]} passages
 * @param {MouseEvent} event
 * @returns {Caret | undefined}
 */
export function caretAt(passages, { clientX, clientY }) {
  const passage = atHeight(passages, clientY);
  const line = passage && atHeight([...passage.querySelectorAll("p")], clientY);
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
 * @param {HTMLElement[]} elements From the top down.
 * @param {number} height
 * @returns {HTMLElement | undefined}
 */
function atHeight(elements, height) {
  const rank = countBefore(elements, (element) => element.getBoundingClientRect().bottom > height);
  return elements[rank] ?? elements.at(-1);
}

/**
 * Where a stretch of the text is drawn in a passage: one range for each run of letters.
 * @param {HTMLElement} passage
 * @param {Span} span
 */
export function rangesOf(passage, [start, end]) {
  const ranges = [];
  for (const line of passage.querySelectorAll("p")) {
    const walker = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
    let offset = Number(line.dataset.start);
    for (let node = walker.nextNode(); node && offset < end; node = walker.nextNode()) {
      const length = node.textContent?.length ?? 0;
      if (start < offset + length) {
        const range = document.createRange();
        range.setStart(node, Math.max(0, start - offset));
        range.setEnd(node, Math.min(length, end - offset));
        ranges.push(range);
      }
      offset += length;
    }
  }
  return ranges;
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
export function offsetOf(view, node, offset) {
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
