// The turns of a passage in plain fields: their words, their speakers, and where they are cut.

import { _ } from "../messages.js";
import { Retyping } from "../state/turns.js";
import { CorrectingWindow } from "./correcting_window.js";
import { button, fill, h } from "./dom.js";

/** @import {Span} from "../state/types.js" */
/** @import {Editor} from "./editor.js" */

export class TurnFields {
  #list = h("div.turns.scrolling");
  /** @type {HTMLTextAreaElement[]} */
  #fields = [];
  /** The row that had the focus last. */
  #row = 0;

  /**
   * @param {Editor} editor
   * @param {Span} chosen The words to select.
   */
  constructor(editor, chosen) {
    const { corrector, doc, session } = editor;
    const { transcript } = corrector;
    const { start, end } = doc.passages[doc.passageAt(chosen[0])];
    const first = transcript.rankAt(start);
    this.editor = editor;
    this.retyping = new Retyping(transcript, first, transcript.rankAt(end - 1) + 1);
    this.window = new CorrectingWindow(editor, _("Correct the text"), () =>
      corrector.rewrite(this.retyping.rewritings),
    );
    const names = transcript.speakers.map((value) => h("option", { value }));
    const advice = _(
      "Your annotations follow the words. Backspace at the start of a turn joins it to the one before.",
    );
    this.window.offer(_("Save"));
    this.window.show(
      [this.#list, h("datalist", { id: "speakers" }, ...names), h("small", {}, advice)],
      [
        button(_("Cut the turn here"), _("Shift+Enter"), () => this.#cut()),
        button(_("Join to the one before"), "", () => this.#join(-1)),
        button(_("Join to the next"), "", () => this.#join(1)),
        session.adapter.recording && button(_("Play"), "Alt+P", () => this.#play()),
      ],
    );
    // That line has the window's width, and its height does not follow the fields.
    new ResizeObserver(() => this.#fields.forEach(fitToWords)).observe(this.window.trouble);
    const rank = transcript.rankAt(chosen[0]);
    const [origin] = transcript.turns[rank];
    this.#draw(rank - first, chosen[0] - origin, chosen[1] - origin);
  }

  /**
   * @param {number} row The one to type in.
   * @param {number} start Of the selection there.
   */
  #draw(row, start, end = start) {
    this.#fields = [];
    fill(this.#list, ...this.retyping.rows.map((_row, rank) => this.#line(rank)));
    this.#fields.forEach(fitToWords);
    this.#moveTo(row, start, end);
  }

  /**
   * @param {number} row
   * @param {number} start
   */
  #moveTo(row, start, end = start) {
    this.#fields[row].setSelectionRange(Math.max(0, start), Math.max(0, end));
    this.#fields[row].focus();
  }

  /** @param {number} rank */
  #line(rank) {
    const row = this.retyping.rows[rank];
    const number = rank + 1;
    const speaker = /** @type {HTMLInputElement} */ (
      h("input", {
        value: row.speaker ?? "",
        placeholder: _("Speaker"),
        autocomplete: "off",
        "aria-label": _("Speaker of turn {number}", { number }),
        oninput: () => Object.assign(row, { speaker: speaker.value }),
      })
    );
    speaker.setAttribute("list", "speakers");
    const words = /** @type {HTMLTextAreaElement} */ (
      h("textarea", {
        value: row.words,
        rows: 1,
        lang: "fr",
        "aria-label": _("Words of turn {number}", { number }),
        oninput: () => {
          row.words = words.value;
          fitToWords(words);
        },
      })
    );
    this.#fields.push(words);
    const line = h("div.turn", {}, speaker, words);
    line.addEventListener("focusin", () => {
      this.#row = rank;
    });
    line.addEventListener("keydown", (event) => {
      const act = event.isComposing ? null : this.#actionOf(event);
      if (!act) return;
      event.preventDefault();
      act();
    });
    return line;
  }

  /** @param {KeyboardEvent} event */
  #actionOf({ key, code, target, shiftKey, altKey, repeat }) {
    if (altKey && code === "KeyP") return () => this.#play();
    const row = this.#row;
    if (target !== this.#fields[row]) return null;
    const { selectionStart, selectionEnd, value } = this.#fields[row];
    const isAtStart = selectionEnd === 0;
    const isAtEnd = selectionStart === value.length;
    if (key === "Enter") return () => (shiftKey ? this.#cut() : this.window.form.requestSubmit());
    // A key that is held down stops at the edge of its turn.
    if (key === "Backspace" && isAtStart) return () => repeat || this.#join(-1);
    if (key === "Delete" && isAtEnd) return () => repeat || this.#join(1);
    if (shiftKey) return null;
    if (["ArrowUp", "ArrowLeft"].includes(key) && isAtStart && row > 0)
      return () => this.#moveTo(row - 1, this.#fields[row - 1].value.length);
    if (["ArrowDown", "ArrowRight"].includes(key) && isAtEnd && this.#fields[row + 1])
      return () => this.#moveTo(row + 1, 0);
    return null;
  }

  #cut() {
    const field = this.#fields[this.#row];
    // A field has "\n" for any line break, so its places count in its own value.
    this.retyping.rows[this.#row].words = field.value;
    this.retyping.cut(this.#row, field.selectionStart);
    this.#draw(this.#row + 1, 0);
  }

  /** @param {-1 | 1} direction */
  #join(direction) {
    const seam = this.retyping.join(this.#row, direction);
    if (seam) this.#draw(seam.row, seam.at);
  }

  #play() {
    const { transcript, rows } = this.retyping;
    this.editor.player.toggle(transcript.turns[rows[this.#row].origin.first][0]);
  }
}

/** @param {HTMLTextAreaElement} field */
function fitToWords(field) {
  const list = field.closest(".scrolling") ?? field;
  const [outer, inner] = [list.scrollTop, field.scrollTop];
  field.style.height = "0";
  field.style.height = `${field.scrollHeight + 2}px`;
  [list.scrollTop, field.scrollTop] = [outer, inner];
}
