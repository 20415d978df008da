// The one drawing of a marked text, for the editor and for the pages that only show it.
// A mark takes no room, so no word moves when marks come, go or change.

/**
 * @typedef {[number, number]} Span
 * @typedef {object} Line
 * @property {number} start
 * @property {number} end
 * @property {string | null} speaker
 * @property {[number, number | null] | null} times In seconds.
 * @typedef {{start: number, end: number, lines: Line[]}} Passage
 * @typedef {{text: string, passages: Passage[]}} Layout
 * @typedef {object} Mark
 * @property {string} id
 * @property {Span[]} spans
 * @property {string} classes
 * @property {string | null} colour
 * @property {string} tag A number or a sign beside it, so that colour is not the only cue.
 * @property {string} title
 * @typedef {{start: number, end: number, mark: Mark}} Piece
 */

const PASSAGES_IN_A_BLOCK = 20;

/**
 * Fills `container` with the bare text, and returns an element for each passage.
 * @param {HTMLElement} container
 * @param {Layout} layout
 */
export function drawText(container, { text, passages }) {
  const hasSpeakers = passages.some(({ lines }) => lines.some((line) => line.speaker));
  container.classList.add("text");
  container.classList.toggle("with-speakers", hasSpeakers);
  container.lang = "fr";
  // A place is found by counting its letters, so a browser must not put others there.
  container.translate = false;
  let block = container;
  return passages.map((passage, number) => {
    // Blocks spare the browser a walk through the whole of a long text at each change.
    if (number % PASSAGES_IN_A_BLOCK === 0) block = append(container, "div", "block");
    const element = append(block, "section", "passage");
    element.dataset.passage = String(number);
    for (const line of passage.lines) {
      const row = append(element, "div", "u");
      if (hasSpeakers) {
        const speaker = append(row, "i", "");
        speaker.textContent = line.speaker;
        speaker.title = line.speaker ?? "";
      }
      const words = append(row, "p", "");
      words.dataset.start = String(line.start);
      words.textContent = text.slice(line.start, line.end);
    }
    return element;
  });
}

/**
 * @param {HTMLElement} element
 * @param {string} text
 * @param {Passage} passage
 * @param {Mark[]} marks
 */
export function drawMarks(element, text, passage, marks) {
  const pieces = marks
    .flatMap((mark) => mark.spans.map(([start, end]) => ({ start, end, mark })))
    .sort((a, b) => a.start - b.start || b.end - a.end);
  element.querySelectorAll("p").forEach((words, rank) => {
    const line = passage.lines[rank];
    const inside = pieces.filter((piece) => piece.start < line.end && piece.end > line.start);
    words.replaceChildren();
    drawLine(words, text, line, inside);
  });
}

/**
 * A piece that crosses another is closed where that one ends, and opened again.
 * @param {HTMLElement} words
 * @param {string} text
 * @param {Line} line
 * @param {Piece[]} pieces
 */
function drawLine(words, text, line, pieces) {
  const edges = pieces.flatMap(({ start, end }) => [start, end]);
  const inner = edges.filter((edge) => edge > line.start && edge < line.end);
  const cuts = [...new Set([line.start, ...inner, line.end])].sort((a, b) => a - b);
  /** @type {{piece: Piece, element: HTMLElement}[]} */
  const open = [];
  cuts.slice(0, -1).forEach((start, rank) => {
    const wanted = pieces.filter((piece) => piece.start <= start && start < piece.end);
    const firstToClose = open.findIndex(({ piece }, depth) => piece !== wanted[depth]);
    if (firstToClose >= 0) open.length = firstToClose;
    for (const piece of wanted.slice(open.length)) {
      const parent = open.at(-1)?.element ?? words;
      open.push({ piece, element: openMark(parent, piece.mark, piece.start === start) });
    }
    (open.at(-1)?.element ?? words).append(text.slice(start, cuts[rank + 1]));
  });
}

/**
 * @param {HTMLElement} parent
 * @param {Mark} mark
 * @param {boolean} isItsStart
 */
function openMark(parent, mark, isItsStart) {
  const element = append(parent, "span", `m ${mark.classes}`);
  element.dataset.mark = mark.id;
  element.title = mark.title;
  if (mark.colour) {
    element.classList.add("coloured");
    element.style.setProperty("--colour", mark.colour);
  }
  if (isItsStart) append(element, "b", "tag").dataset.tag = mark.tag;
  return element;
}

/**
 * @param {HTMLElement} parent
 * @param {string} name
 * @param {string} classes
 */
function append(parent, name, classes) {
  const element = document.createElement(name);
  element.className = classes;
  return parent.appendChild(element);
}
