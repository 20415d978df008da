// The text on screen. All of it is laid out once, and only the passages in sight get their marks.

import { drawMarks, drawText } from "../../../glozz_io/pages/static/drawing.js";
import { _ } from "../messages.js";
import { linksOf, suggestedLink } from "../state/links.js";
import { isOnPassage, notesOf } from "../state/notes.js";
import { countBefore, hull } from "../state/spans.js";
import { h } from "./dom.js";
import { drawMargin } from "./margin.js";
import { rangesOf } from "./selection.js";

/** @import {Editor} from "./editor.js" */
/** @import {Mark} from "../../../glozz_io/pages/static/drawing.js" */
/** @import {Mention, Span} from "../state/types.js" */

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
  #width = 0;

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    const text = h("div");
    this.passages = drawText(text, editor.opening.layout);
    this.element = h("main", { tabIndex: 0, "aria-label": _("The text") }, text);
    this.element.addEventListener("scroll", () => this.draw());
    new ResizeObserver(([{ contentRect }]) => {
      if (this.#width && this.#width !== contentRect.width) this.reveal(editor.passage);
      this.#width = contentRect.width;
      this.draw();
    }).observe(this.element);
  }

  /** Again, for a text that has been corrected. */
  layOut() {
    const text = h("div");
    const { scrollTop } = this.element;
    this.passages = drawText(text, this.editor.opening.layout);
    this.#drawn.clear();
    this.element.replaceChildren(text);
    this.element.scrollTop = scrollTop;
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
    const notes = notesOf(doc);
    const { note: current } = this.editor.state.selection;
    const isBlind = !session.isReading && !session.read.length;
    for (const number of inSight) {
      const element = this.passages[number];
      const marks = [...doc.touching[number]].map((mention) => this.#mark(mention, linked));
      marks.push(...this.editor.cursor.marks(), ...this.#correction());
      element.classList.toggle("done", doc.done.has(number));
      element.classList.toggle("unread", !isBlind && session.lacksSuggestions(number));
      const own = notes.filter((note) => doc.passageOf(note) === number);
      const margin = own.length > 0 && [own, current, this.#width];
      const signature = JSON.stringify([marks, margin]);
      if (this.#drawn.get(number) === signature) continue;
      this.#drawn.set(number, signature);
      drawMarks(element, doc.text, doc.passages[number], marks);
      this.#addGrips(element);
      drawMargin(this.editor, element, own);
    }
    const { hits, current: hit } = this.editor.finder;
    const noted = notes.filter((note) => !isOnPassage(doc, note)).flatMap(({ spans }) => spans);
    // In a high-contrast theme, they would look like the chosen mention.
    this.highlight("noted", matchMedia("(forced-colors: active)").matches ? [] : noted);
    this.highlight("hit", hits);
    this.highlight("current-hit", hit ? [hit] : []);
  }

  /**
   * Colours some words, and draws nothing anew.
   * @param {string} name That of a `::highlight` in the stylesheet.
   * @param {Span[]} spans
   */
  highlight(name, spans) {
    const { passages } = this.editor.doc;
    const ranges = [...this.#drawn.keys()].flatMap((number) =>
      spans
        .filter(([start, end]) => start < passages[number].end && passages[number].start < end)
        .flatMap((span) => rangesOf(this.passages[number], span)),
    );
    CSS.highlights?.set(name, new Highlight(...ranges));
  }

  takeKeys() {
    this.element.focus({ preventScroll: true });
  }

  /** False if a translator or an extension has rewritten the words on screen. */
  get isIntact() {
    const { text, passages } = this.editor.doc;
    return [...this.#drawn.keys()].every((number) => {
      const shown = this.passages[number].querySelectorAll("p");
      const { lines } = passages[number];
      return lines.every(({ start, end }, n) => shown[n]?.textContent === text.slice(start, end));
    });
  }

  restore() {
    for (const number of this.#drawn.keys()) this.#drawn.set(number, "");
    this.editor.tell(
      _(
        "The browser had changed the text on screen, so nothing was marked. Turn its translation off.",
      ),
    );
  }

  /**
   * For the mouse to move the chosen mention's boundaries by.
   * @param {HTMLElement} passage
   */
  #addGrips(passage) {
    const { selected, doc } = this.editor;
    const pieces = [...passage.querySelectorAll(".m.here")];
    if (!selected || !pieces.length) return;
    const [start, end] = hull(selected.spans);
    [start, end - 1].forEach((offset, edge) => {
      if (this.passages[doc.passageAt(offset)] === passage)
        pieces.at(-edge)?.append(h("b.grip", { "data-edge": edge }));
    });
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
