// The frame of the windows that change the text. One stays open until its change is saved, so that
// nothing which was typed is lost.

import { _ } from "../messages.js";
import { button, h } from "./dom.js";

/** @import {Child} from "./dom.js" */
/** @import {Editor} from "./editor.js" */

export class CorrectingWindow {
  trouble = h("p.trouble", { role: "alert" });

  /**
   * @param {Editor} editor
   * @param {string} title
   * @param {() => Promise<unknown>} save
   */
  constructor(editor, title, save) {
    this.editor = editor;
    this.title = title;
    this.layout = editor.opening.layout;
    this.accept = /** @type {HTMLButtonElement} */ (h("button.main"));
    this.form = /** @type {HTMLFormElement} */ (h("form"));
    this.dialog = /** @type {HTMLDialogElement} */ (
      h("dialog.correcting", { "aria-label": title }, this.form)
    );
    this.form.onsubmit = (event) => {
      event.preventDefault();
      this.run(save);
    };
    this.dialog.onclose = () => this.dialog.open || this.dialog.remove();
  }

  /**
   * @param {Child[]} parts
   * @param {Child[]} buttons
   */
  show(parts, buttons = [], cancel = _("Cancel")) {
    const close = button(cancel, _("Esc"), () => this.close());
    const bottom = h("div.buttons", {}, this.accept, close, ...buttons);
    const all = /** @type {Node[]} */ (parts.filter(Boolean));
    this.form.append(h("h2", {}, this.title), ...all, this.trouble, bottom);
    document.body.append(this.dialog);
    this.dialog.showModal();
  }

  /** @param {string} label */
  offer(label, isPossible = true) {
    this.accept.replaceChildren(h("kbd", {}, _("Enter")), label);
    this.accept.disabled = !isPossible;
  }

  close() {
    this.dialog.close();
    this.editor.view.takeKeys();
  }

  /**
   * The keys go back to the text at once, where they wait their turn. A failure opens it again.
   * @param {() => Promise<unknown>} change
   */
  run(change) {
    const { dialog, editor } = this;
    if (this.layout !== editor.opening.layout) {
      this.trouble.textContent = _(
        "The text has been corrected elsewhere meanwhile. Copy what you need, and open this again.",
      );
      return;
    }
    this.close();
    editor.inTurn(() =>
      change().catch((error) => {
        this.trouble.textContent = _("Nothing was changed. {cause}", { cause: error.message });
        document.body.append(dialog);
        dialog.showModal();
      }),
    );
  }
}
