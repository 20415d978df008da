// The screen on which a person checks the cast: which wording is which character.

import { _, ngettext } from "../messages.js";
import { ENTER_KEY, ESCAPE_KEY } from "../phrases.js";
import { isSameName, tidied } from "../state/cast.js";
import { checkCast } from "../state/entity_gestures.js";
import { button, fill, h } from "./dom.js";
import { chip, concordance } from "./quoting.js";

/** @import {CastHome, RowToCheck} from "../state/types.js" */
/** @import {Editor} from "./editor.js" */

/** @typedef {RowToCheck & {isShown: boolean, isMoved: boolean}} Row */

/** Of the corpus, and as many of the document. Only those that she has seen become hers. */
const CHARACTERS_AT_A_TIME = 15;
const [SOMEONE_ELSE, LEFT_OPEN] = ["new", "open"];

/**
 * @param {Editor} editor
 * @param {boolean} isUnasked Whether the document opens on it.
 */
export async function showCast(editor, isUnasked = false) {
  const { adapter, saving } = editor.session;
  if (!adapter.cast) return editor.tell(_("The cast cannot be opened here."));
  if (saving.trouble)
    return editor.tell(_("Wait until your changes are saved, and open the cast again."));
  await saving.finished();
  new CastScreen(editor, adapter.cast, await adapter.cast.rows(), isUnasked).open();
}

/** @param {CastHome | null | undefined} home */
export const reachOf = (home) =>
  home?.isOfOneDocument
    ? _("A change of the cast holds for your copy of this document only.")
    : _("A change of the cast holds for all your documents.");

class CastScreen {
  #table = h("table");
  #status = h("p.status", { role: "status" });
  /** @type {Map<string, number>} */
  #numbers;
  /** Whether Esc would drop no change that she has not been told of. */
  #isWarned = true;

  /**
   * @param {Editor} editor
   * @param {CastHome} home
   * @param {RowToCheck[]} rows
   * @param {boolean} isUnasked
   */
  constructor(editor, home, rows, isUnasked) {
    this.editor = editor;
    this.home = home;
    this.isUnasked = isUnasked;
    /** @type {Row[]} */
    this.rows = rows.map((row) => ({ ...row, isShown: row.is_declared, isMoved: false }));
    this.#numbers = new Map(rows.map(({ character, number }) => [character, number]));
    this.more = button("", "", () => this.#showMore());
    this.download = h("a", { href: home.table, hidden: !home.table }, _("Download as CSV"));
    this.dialog = /** @type {HTMLDialogElement} */ (
      h("dialog.cast", { "aria-label": _("Who is who?") })
    );
  }

  open() {
    const { dialog } = this;
    const accept = h("button.main", {}, h("kbd", {}, ENTER_KEY), _("Use this cast"));
    const leave = this.isUnasked ? _("Skip") : _("Cancel");
    const form = h(
      "form",
      { method: "dialog", onsubmit: () => this.#accept() },
      h("h2", {}, _("Who is who?")),
      h(
        "p",
        {},
        _(
          "The model keeps each character’s wordings together and two characters apart. If two rows are one person, give them one name. If a row is no person, or may be several, leave it to the model. What you have confirmed does not move.",
        ),
        ` ${reachOf(this.home)}`,
      ),
      h("div.scrolling", {}, this.#table, this.more),
      h("div.buttons", {}, ...this.#adding()),
      this.#status,
      h(
        "div.buttons",
        {},
        accept,
        button(leave, ESCAPE_KEY, () => dialog.close()),
        this.download,
      ),
    );
    dialog.onclose = () => {
      dialog.remove();
      // It does no harm if the server misses this: the screen then comes once more.
      if (this.isUnasked) this.home.skip().catch(() => {});
    };
    dialog.addEventListener(
      "keydown",
      (event) => event.key === "Escape" && this.#warnOfLoss(event),
    );
    dialog.oninput = () => {
      this.#isWarned = false;
    };
    this.#showMore();
    document.body.append(fill(dialog, form));
    dialog.showModal();
    accept.focus();
  }

  /**
   * Esc is also what closes a menu, and would take a minute's work with it.
   * @param {KeyboardEvent} event
   */
  #warnOfLoss(event) {
    if (this.#isWarned) return;
    event.preventDefault();
    this.#isWarned = true;
    this.#status.textContent = _("Your changes are not in use yet. Press Esc again to drop them.");
  }

  #accept() {
    const { editor } = this;
    const rows = this.rows.filter((row) => row.isShown);
    const count = this.#characters(rows).length;
    this.isUnasked = false;
    editor.inTurn(() => {
      editor.perform((operation) => checkCast(operation, rows));
      editor.session.followEverywhere();
      editor.tell(
        ngettext(
          "The cast has {count} character. N opens it again.",
          "The cast has {count} characters. N opens it again.",
          count,
        ),
      );
    });
  }

  /** @param {Row[]} rows */
  #characters(rows) {
    return [...new Set(rows.map((row) => row.character).filter(Boolean))];
  }

  #showMore() {
    const hidden = this.rows.filter((row) => !row.isShown);
    const next = new Set(
      [hidden, hidden.filter((row) => row.is_here)].flatMap((rows) =>
        this.#characters(rows).slice(0, CHARACTERS_AT_A_TIME),
      ),
    );
    for (const row of this.rows) if (row.isShown) next.add(row.character);
    for (const row of hidden) row.isShown = next.has(row.character) || !row.character;
    this.#draw();
  }

  #draw() {
    // A name that is still being typed counts.
    /** @type {HTMLElement | null} */ (this.#table.querySelector("input:focus"))?.blur();
    const shown = this.rows.filter((row) => row.isShown);
    const hidden = this.#characters(this.rows.filter((row) => !row.isShown)).length;
    const heads = [_("Character"), _("Wording"), _("Uses"), _("For example"), ""].map((words) =>
      h("th", {}, words),
    );
    const bodies = [...this.#characters(shown), ""].map((character) => {
      const rows = shown.filter((row) => row.character === character);
      const head = h("th", { rowSpan: rows.length }, this.#nameField(character));
      const lines = rows.map((row, n) => h("tr", {}, !n && head, ...this.#cells(row)));
      return rows[0] && h("tbody", {}, ...lines);
    });
    fill(this.#table, h("thead", {}, h("tr", {}, ...heads)), ...bodies);
    if (!shown.length)
      fill(
        this.#table,
        h("caption", {}, _("No name comes often enough to be proposed. Add your own below.")),
      );
    this.more.hidden = !hidden;
    this.more.textContent = _("Show rarer names ({count})", { count: hidden });
  }

  /**
   * The table that can be downloaded no longer is what the screen shows.
   * @param {string} message
   * @param {string} focused The wording whose menu gets the keyboard.
   */
  #changed(message, focused) {
    this.download.hidden = true;
    this.#status.textContent = message;
    this.#draw();
    const menu = this.#table.querySelector(`[data-wording="${CSS.escape(focused)}"]`);
    /** @type {HTMLElement | null} */ (menu)?.focus({ preventScroll: true });
  }

  /** @param {string} first */
  #nameField(first) {
    if (!first) return h("span.soft", {}, _("Left to the model"));
    let character = first;
    const input = /** @type {HTMLInputElement} */ (
      h("input", {
        value: character,
        lang: "fr",
        "aria-label": _("The name of {character}", { character }),
      })
    );
    input.onchange = () => {
      input.value = character = this.#rename(character, tidied(input.value) || character);
    };
    // Enter ends the name, and she sees what that did before it accepts the cast.
    input.onkeydown = (event) => {
      if (event.key !== "Enter" || input.value === character) return;
      event.preventDefault();
      /** @type {HTMLElement} */ (this.dialog.querySelector("button.main")).focus();
    };
    const number = this.#numbers.get(character);
    const colour = number ? this.editor.styles.characterColour(number) : null;
    return h("span.entity", {}, chip(String(number || ""), colour), input);
  }

  /**
   * Another character's name makes one of the two. Returns the name that it now has.
   * @param {string} character
   * @param {string} typed
   */
  #rename(character, typed) {
    const rival = this.#characters(this.rows).find((c) => c !== character && isSameName(c, typed));
    const rows = this.rows.filter((row) => row.character === character);
    for (const row of rows) row.character = rival ?? typed;
    if (rival) {
      for (const row of rows) row.isMoved = true;
      for (const row of this.rows) row.isShown ||= row.character === rival;
      // Not while the field is losing the keyboard.
      setTimeout(() =>
        this.#changed(
          _("« {one} » and « {other} » are now one character, « {other} ».", {
            one: character,
            other: rival,
          }),
          "",
        ),
      );
      return rival;
    }
    const number = this.#numbers.get(character);
    if (number) this.#numbers.set(typed, number);
    this.download.hidden = true;
    return typed;
  }

  /** @param {Row} row */
  #cells(row) {
    const [, before = "", words = "", after = ""] =
      /^(.*?)\[(.*?)\](.*)$/.exec(row.contexts[0] ?? "") ?? [];
    const title = row.documents
      ? ngettext("In {count} document", "In {count} documents", row.documents)
      : "";
    return [
      h("td", { lang: "fr" }, row.wording),
      h("td.count", { title }, String(row.count || "")),
      h("td", { title: row.contexts.join("\n") }, concordance(before, words, after)),
      h("td", {}, this.#menu(row)),
    ];
  }

  /**
   * It lists the characters only once it is used, since they may be many, and may change.
   * @param {Row} row
   */
  #menu(row) {
    const prompt = h("option", { value: "" }, _("Change…"));
    const menu = /** @type {HTMLSelectElement} */ (
      h(
        "select",
        {
          "data-wording": row.wording,
          "aria-label": _("Who is « {wording} »?", { wording: row.wording }),
        },
        prompt,
      )
    );
    const list = () => {
      const others = this.#characters(this.rows.filter(({ isShown }) => isShown));
      const isAlone = this.rows.every((r) => r === row || r.character !== row.character);
      fill(
        menu,
        prompt,
        row.character && h("option", { value: LEFT_OPEN }, _("Is no person, or may be several")),
        !(row.character && isAlone) &&
          h("option", { value: SOMEONE_ELSE }, _("Is a character of its own")),
        ...others.map(
          (c) =>
            c !== row.character &&
            h("option", { value: `=${c}` }, _("Is {character}", { character: c })),
        ),
      );
    };
    menu.onfocus = list;
    menu.onmousedown = list;
    // In a closed menu, an arrow would choose at once. Here it goes to the next row.
    menu.onkeydown = (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if ((!step && event.key !== "Enter") || event.altKey) return;
      event.preventDefault();
      if (!step) return menu.form?.requestSubmit();
      const menus = [...this.#table.querySelectorAll("select")];
      menus[menus.indexOf(menu) + step]?.focus();
    };
    menu.onchange = () => this.#give(row, menu.value);
    return menu;
  }

  /**
   * @param {Row} row
   * @param {string} choice
   */
  #give(row, choice) {
    row.isMoved = true;
    if (choice === LEFT_OPEN) row.character = "";
    else if (choice === SOMEONE_ELSE) this.#setApart(row);
    else row.character = choice.slice(1);
    const { wording, character } = row;
    const said = character
      ? _("« {wording} » is now the character « {character} ».", { wording, character })
      : _("« {wording} » is left to the model, at the end of the list.", { wording });
    this.#changed(said, wording);
  }

  /**
   * The character that it leaves may have been called after it, and then takes another wording.
   * @param {Row} row
   */
  #setApart(row) {
    const isNamesake = (/** @type {Row} */ other) =>
      other !== row && isSameName(other.character, row.wording);
    const namesakes = this.rows.filter(isNamesake);
    const name = namesakes[0] && this.#freeName(namesakes[0].wording);
    for (const other of namesakes) other.character = name;
    row.character = row.wording;
  }

  /**
   * @param {string} name
   * @returns {string}
   */
  #freeName(name) {
    const isTaken = this.rows.some((row) => isSameName(row.character, name));
    return isTaken ? this.#freeName(`${name} bis`) : name;
  }

  /** A description, such as "le baron", or a name that is too rare to have been proposed. */
  #adding() {
    const { wordings } = this.editor.doc;
    const input = /** @type {HTMLInputElement} */ (
      h("input.adding", {
        lang: "fr",
        placeholder: _("Another wording, such as « le baron »"),
        "aria-label": _("Another wording, such as « le baron »"),
      })
    );
    const add = () => {
      const wording = tidied(input.value);
      if (!/[\p{L}\p{N}]/u.test(wording)) return;
      let row = this.rows.find((r) => wordings.keyOf(r.wording) === wordings.keyOf(wording));
      const said = row
        ? _("« {wording} » is listed already.", { wording: row.wording })
        : _("« {wording} » is added. If it is one of the others, say which.", { wording });
      if (!row) {
        const character = this.#characters(this.rows).find((c) => isSameName(c, wording));
        const unseen = { count: 0, documents: 0, contexts: [], number: 0, is_here: true };
        const state = { is_declared: false, isShown: true, isMoved: true };
        row = { wording, character: character ?? wording, ...unseen, ...state };
        this.rows.push(row);
      }
      for (const other of this.rows) other.isShown ||= other.character === row.character;
      input.value = "";
      this.#changed(said, row.wording);
      document.activeElement?.scrollIntoView({ block: "nearest" });
    };
    input.onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      add();
    };
    return [input, button(_("Add"), "", add)];
  }
}
