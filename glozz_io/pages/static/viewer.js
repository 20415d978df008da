// Following chains and doubts on a page that only shows a text.

import { drawMarks, drawText } from "./drawing.js";

/**
 * Marks that share a group are selected together. In a comparison, `chains` names a mark's chain on
 * each side.
 * @typedef {import("./drawing.js").Mark & {groups: string[], chains: string[]}} ViewedMark
 */

/** @param {string} selector */
const all = (selector) => /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);
/** @type {{layout: import("./drawing.js").Layout, marks: ViewedMark[]}} */
const { layout, marks } = JSON.parse(all("#content")[0].textContent ?? "");
const doubts = marks.filter((mark) => mark.classes.includes("doubtful"));
const [panel] = all("footer");
/** @type {ViewedMark | undefined} */
let current;
let followed = "";

function drawAll() {
  let waiting = 0;
  /** @type {ViewedMark[]} */
  let open = [];
  drawText(all("#text")[0], layout).forEach((element, number) => {
    const passage = layout.passages[number];
    open = open.filter((mark) => mark.spans.some(([, end]) => end > passage.start));
    while (marks[waiting]?.spans[0][0] < passage.end) open.push(marks[waiting++]);
    drawMarks(element, layout.text, passage, open);
  });
}

/**
 * @param {ViewedMark | undefined} mark
 * @param {boolean} scroll
 */
function show(mark, scroll) {
  current = mark;
  if (!mark?.groups.includes(followed)) followed = mark?.groups[0] ?? "";
  document.body.classList.toggle("following", Boolean(mark));
  panel.hidden = !mark;
  for (const element of all("[data-mark]")) {
    const other = marks[Number(element.dataset.mark)];
    const sharesChain = (/** @type {number} */ side) =>
      Boolean(mark?.chains[side]) && mark?.chains[side] === other.chains[side];
    element.classList.toggle("here", other === mark);
    element.classList.toggle("on", !other.chains.length && other.groups.includes(followed));
    element.classList.toggle("first", sharesChain(0));
    element.classList.toggle("second", sharesChain(1));
  }
  if (!mark) return;
  const rank = doubts.indexOf(mark) + 1;
  const words = mark.spans.map((span) => layout.text.slice(...span)).join(" … ");
  all("footer b")[0].textContent = rank ? `${rank} of ${doubts.length}: ${words}` : words;
  all("footer p")[0].textContent = mark.title;
  if (scroll) all(".here")[0]?.scrollIntoView({ block: "center" });
}

/**
 * @param {ViewedMark[]} among
 * @param {number} direction
 */
function step(among, direction) {
  const ordered = direction > 0 ? among : [...among].reverse();
  const next = ordered.find((mark) => direction * (Number(mark.id) - Number(current?.id)) > 0);
  if (among.length) show(next ?? ordered[0], true);
}

const inGroup = () => marks.filter((mark) => mark.groups.includes(followed));

document.addEventListener("click", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  const item = target.closest("[data-mark], [data-group], [data-go]");
  if (!(item instanceof HTMLElement)) {
    if (!target.closest("aside, footer")) show(undefined, false);
    return;
  }
  const { mark, group, go } = item.dataset;
  if (group) {
    if (group !== followed) current = undefined;
    followed = group;
    step(inGroup(), 1);
  } else if (mark && mark === current?.id) step(inGroup(), 1);
  else show(marks[Number(mark ?? go)], Boolean(go));
});

document.addEventListener("keydown", (event) => {
  /** @type {Record<string, () => void>} */
  const actions = {
    n: () => step(doubts, 1),
    p: () => step(doubts, -1),
    j: () => step(marks, 1),
    k: () => step(marks, -1),
    arrowright: () => step(inGroup(), 1),
    arrowleft: () => step(inGroup(), -1),
    escape: () => show(undefined, false),
  };
  if (!(event.ctrlKey || event.metaKey || event.altKey)) actions[event.key.toLowerCase()]?.();
});

drawAll();
