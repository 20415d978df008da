// The text on screen. All of it is laid out once, and only the passages in sight get their marks.

import { drawMarks, drawText } from "../../../glozz_io/pages/static/drawing.js";
import { linksOf, suggestedLink } from "../state/links.js";
import { countBefore } from "../state/spans.js";
import { h } from "./dom.js";

/** @import {Editor} from "./editor.js" */
/** @import {Mark} from "../../../glozz_io/pages/static/drawing.js" */
/** @import {Mention} from "../state/types.js" */

const MARGIN = 400;
/** Where a passage is brought to, from the top. Its antecedents lie above it. */
const READING_HEIGHT = 0.55;

export class TextView {
  /** While a button of the pointer is down, a new drawing would lose the selection. */
  isHeld = false;
  /** @type {Map<number, string>} */
  #drawn = new Map();
  /** @type {HTMLElement | undefined} */
  #focused;

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    const text = h("div");
    this.passages = drawText(text, editor.opening.layout);
    this.element = h("main", { tabIndex: 0 }, text);
    this.element.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.element);
  }

  draw() {
    if (this.isHeld) return;
    const { doc, styles, session, passage } = this.editor;
    this.#focused?.classList.remove("focus");
    this.#focused?.removeAttribute("aria-current");
    this.#focused = this.passages[passage];
    this.#focused?.classList.add("focus");
    this.#focused?.setAttribute("aria-current", "true");
    const inSight = this.#inSight();
    const linked = this.#linked();
    for (const number of this.#drawn.keys()) {
      if (inSight.includes(number)) continue;
      drawMarks(this.passages[number], doc.text, doc.passages[number], []);
      this.#drawn.delete(number);
    }
    styles.settle(inSight);
    const isBlind = !session.isReading && !session.read.length;
    for (const number of inSight) {
      const element = this.passages[number];
      const marks = [...doc.touching[number]].map((mention) => this.#mark(mention, linked));
      marks.push(...this.editor.cursor.marks(), ...this.#correction());
      element.classList.toggle("done", doc.done.has(number));
      element.classList.toggle("unread", !isBlind && session.lacksSuggestions(number));
      const signature = JSON.stringify(marks);
      if (this.#drawn.get(number) === signature) continue;
      this.#drawn.set(number, signature);
      drawMarks(element, doc.text, doc.passages[number], marks);
    }
  }

  /**
   * Scrolls only if the passage is not well in sight.
   * @param {number} number
   */
  reveal(number) {
    const frame = this.element.getBoundingClientRect();
    const box = this.passages[number]?.getBoundingClientRect();
    if (!box || (box.top >= frame.top + 20 && box.bottom <= frame.bottom - 40)) return;
    const top = Math.max(
      20,
      Math.min(READING_HEIGHT * frame.height, frame.height - box.height - 60),
    );
    this.element.scrollTop += box.top - frame.top - top;
  }

  #inSight() {
    const { top, bottom } = this.element.getBoundingClientRect();
    const boxOf = (/** @type {HTMLElement} */ element) => element.getBoundingClientRect();
    const first = countBefore(this.passages, (element) => boxOf(element).bottom > top - MARGIN);
    const stop = countBefore(this.passages, (element) => boxOf(element).top > bottom + MARGIN);
    return Array.from({ length: stop - first }, (_, rank) => first + rank);
  }

  /** The words of the one that is glanced at. After a rejection, they are no mention. */
  #correction() {
    const span = this.editor.state.selection.glance?.span;
    const style = { id: "", classes: "correction", colour: null, tag: "", title: "" };
    return span ? [{ ...style, spans: [span] }] : [];
  }

  /** The mentions at the other end of the chosen one's links, and all that have one. */
  #linked() {
    const { doc, selected } = this.editor;
    const own = selected ? linksOf(doc, selected.id) : [];
    const suggested = (selected && suggestedLink(doc, selected)?.anchor.id) ?? "";
    return {
      ends: new Set([...own.flatMap(([, link]) => [link.source, link.target]), suggested]),
      sources: new Set([...doc.work.table("links").values()].map((link) => link.source)),
    };
  }

  /**
   * @param {Mention} mention
   * @param {{ends: Set<string>, sources: Set<string>}} linked
   * @returns {Mark}
   */
  #mark(mention, linked) {
    const { styles, selected, state } = this.editor;
    const states = {
      suggested: !mention.isSettled,
      expletive: !mention.referring,
      doubtful: mention.doubtful,
      outvoted: Boolean(mention.suggestion?.isOutvoted) && !mention.own,
      here: mention === selected,
      kin: mention !== selected && Boolean(mention.entity) && mention.entity === selected?.entity,
      anchor: mention !== selected && linked.ends.has(mention.id),
      glance: mention.id === state.selection.glance?.mention,
    };
    const signs = [
      styles.numberOf(mention.entity),
      mention.referring ? "" : "∅",
      mention.spans.length > 1 ? "…" : "",
      linked.sources.has(mention.id) ? "↶" : "",
      suggestedLink(this.editor.doc, mention) ? "(↶)" : "",
      mention.suggestion?.reason ? "*" : "",
      states.outvoted ? "✕" : "",
      mention.doubtful ? "?" : "",
    ];
    return {
      id: mention.id,
      spans: mention.spans,
      classes: Object.entries(states)
        .flatMap(([name, holds]) => (holds ? [name] : []))
        .join(" "),
      colour: styles.colourOf(mention.entity),
      tag: signs.join(""),
      title: "",
    };
  }
}
