// Ctrl+C. Selecting words marks them, so a copy that comes straight after takes that mark back.

import { _ } from "../messages.js";

/** @import {Gesture} from "../state/session.js" */
/** @import {Span} from "../state/types.js" */
/** @import {Editor} from "./editor.js" */

const MODIFIERS = ["Control", "Meta", "Shift", "Alt", "AltGraph"];

export class Copying {
  /**
   * The words that were selected by the very last thing that she did, and what that changed.
   * @type {{span: Span, gesture?: Gesture} | null}
   */
  #selected = null;

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    document.addEventListener("copy", (event) => this.#onCopy(event));
    document.addEventListener("mousedown", () => this.forget(), true);
  }

  /** @param {KeyboardEvent} [event] */
  forget(event) {
    if (!MODIFIERS.includes(event?.key ?? "")) this.#selected = null;
  }

  /**
   * Returns the gesture to perform in its place.
   * @param {Span} span
   * @param {() => unknown} gesture What selecting these words does.
   */
  watching(span, gesture) {
    const { past } = this.editor.session;
    /** @type {{span: Span, gesture?: Gesture}} */
    const selected = { span };
    this.#selected = selected;
    return async () => {
      const last = past.at(-1);
      await gesture();
      if (past.at(-1) !== last) selected.gesture = past.at(-1);
    };
  }

  /** @param {ClipboardEvent} event */
  #onCopy(event) {
    const { editor } = this;
    const { doc, cursor, view } = editor;
    const isInField = document.activeElement?.closest(
      "dialog, textarea, input:not([type=checkbox])",
    );
    if (isInField || !getSelection()?.isCollapsed) return void editor.pointer.cancel(false);
    const selected = this.#selected;
    const { start = 0, end = 0 } = doc.passages[editor.passage] ?? {};
    const span = cursor.isOpen ? cursor.span : selected?.span;
    const spans = span ? [span] : (editor.selected?.spans ?? [[start, end]]);
    const words = spans.map((piece) => doc.text.slice(...piece)).join(" … ");
    event.clipboardData?.setData("text/plain", words);
    event.preventDefault();
    editor.inTurn(() => {
      const isMarked = selected?.gesture && selected.gesture === editor.session.past.at(-1);
      if (isMarked) editor.undo();
      cursor.close();
      view.takeKeys();
      editor.tell(
        isMarked
          ? _("The words are copied, and not marked. Ctrl+Y marks them.")
          : _("The words are copied."),
      );
    });
  }
}
