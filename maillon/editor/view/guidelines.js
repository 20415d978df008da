// The campaign's guidelines, beside the text.

import { _ } from "../messages.js";
import { button, h } from "./dom.js";

/** @import {Editor} from "./editor.js" */

export class Guidelines {
  #frame = /** @type {HTMLIFrameElement} */ (h("iframe", { title: _("Guidelines") }));

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    const close = button(_("Close"), "F1", () => editor.inTurn(() => this.toggle()));
    const href = editor.session.adapter.guidelines ?? "";
    const larger = h("a", { href, target: "_blank" }, _("In a tab"));
    this.element = h(
      "section.guidelines",
      { hidden: true, "aria-label": _("Guidelines") },
      h("h2.head", {}, h("span", {}, _("Guidelines")), larger, close),
    );
    this.#frame.addEventListener("load", () => this.#listenInFrame());
    // A browser's PDF viewer keeps every key to itself.
    this.element.addEventListener("mouseleave", () => {
      if (document.activeElement === this.#frame) editor.view.takeKeys();
    });
  }

  /** The keys stay with the text, so that the work can go on while they are open. */
  toggle() {
    const { session, view, passage } = this.editor;
    const address = session.adapter.guidelines;
    if (!address) return this.editor.tell(_("Use the Guidelines button in INCEpTION’s own bar."));
    this.element.hidden = !this.element.hidden;
    if (!this.#frame.isConnected) this.element.append(Object.assign(this.#frame, { src: address }));
    // It has just told her where to put their file.
    if (this.element.hidden && !this.editor.opening.has_guidelines) this.#frame.remove();
    view.takeKeys();
    view.reveal(passage);
  }

  #listenInFrame() {
    this.#frame.contentDocument?.addEventListener("keydown", (event) => {
      if (event.key === "Escape") this.editor.view.takeKeys();
      else if (event.key === "F1") this.editor.inTurn(() => this.toggle());
      else return;
      event.preventDefault();
    });
  }
}
