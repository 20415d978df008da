// Walking the hits, and giving each a feature's value with one key.

import { _ } from "../../editor/messages.js";

/** @typedef {{row: HTMLElement, edit: number | null, cell: Node, kind: string}} Coded */

/** @type {(inside: ParentNode, selector: string) => any} */
const one = (inside, selector) => inside.querySelector(selector);

/** @param {HTMLFormElement} form */
export function startCoding(form) {
  const rows = /** @type {HTMLElement[]} */ ([...form.querySelectorAll("tbody tr")]);
  const buttons = /** @type {HTMLElement[]} */ ([...form.querySelectorAll("[data-value]")]);
  const status = one(form, "#coded");
  /** @type {Coded[]} */
  const past = [];
  /** Keys come quicker than answers, and are sent in their order. */
  let queue = Promise.resolve();
  let waiting = 0;
  let hasFailed = false;
  let current = one(form, `[id="${location.hash.slice(1).replace(/[^\w-]/g, "")}"]`) ?? rows[0];

  /** @param {HTMLElement} row */
  function goTo(row) {
    current.ariaCurrent = null;
    current = row;
    row.ariaCurrent = "true";
    const context = [one(row, ".before span"), ...one(row, ".after div").childNodes];
    one(form, "#around").replaceChildren(...context.map((part) => part.cloneNode(true)));
    row.scrollIntoView({ block: "nearest" });
  }

  /** @param {number} step */
  function move(step) {
    const row = rows[rows.indexOf(current) + step];
    if (row) goTo(row);
    else if (step > 0) queue.then(() => hasFailed || one(form, "[rel=next]")?.click());
  }

  /** @type {(address: string, fields: Record<string, string>) => Promise<any>} */
  async function post(address, fields) {
    const sending = { method: "POST", body: new URLSearchParams(fields) };
    const reply = await fetch(address, sending).catch(() => {
      throw new Error(_("Maillon does not answer, so this was not saved."));
    });
    if (!reply.ok) throw new Error(await reply.text());
    return reply.json();
  }

  /**
   * After a failure, the keys that were already waiting are dropped, and she is taken back to it.
   * @param {HTMLElement | null} row
   * @param {() => Promise<void>} change
   */
  function inTurn(row, change) {
    if (!waiting++) hasFailed = false;
    status.textContent = _("Saving…");
    queue = queue
      .then(() => (hasFailed ? undefined : change()))
      .catch((error) => {
        hasFailed = true;
        status.textContent = error.message;
        if (row) goTo(row);
      })
      .then(() => {
        status.classList.toggle("trouble", hasFailed);
        if (!--waiting && !hasFailed) status.textContent = _("Saved");
      });
  }

  /** @param {string} value */
  function code(value) {
    const row = current;
    inTurn(row, async () => {
      const fields = { action: "set", feature: form.dataset.code ?? "", value };
      const hit = one(row, "[name=hit]").value;
      const { edit } = await post(form.dataset.one ?? "", { ...fields, hit });
      const [cell, mark] = [one(row, ".aside"), one(row, "mark")];
      past.push({ row, edit, cell: cell.cloneNode(true), kind: mark.className });
      Object.assign(cell, { textContent: value, className: "aside" });
      if (edit && mark.className !== "expletive") mark.className = "mention";
    });
    move(1);
  }

  function undo() {
    inTurn(null, async () => {
      const last = past.at(-1);
      if (!last) return;
      if (last.edit) await post(`${form.getAttribute("action")}${last.edit}`, {});
      past.pop();
      one(last.row, ".aside").replaceWith(last.cell);
      one(last.row, "mark").className = last.kind;
      goTo(last.row);
    });
  }

  addEventListener("keydown", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    if (target.matches("select, input:not([type=checkbox])") || event.altKey) return;
    const isChord = event.ctrlKey || event.metaKey;
    // By its place, since a French keyboard has its digits on Shift.
    const digit = isChord ? null : /^(?:Digit|Numpad)(\d)$/.exec(event.code)?.[1];
    const value = digit === "0" ? "" : digit && buttons[+digit - 1]?.dataset.value;
    if (digit === "0" || value) code(value ?? "");
    else if (event.key.toLowerCase() === (isChord ? "z" : "u")) undo();
    else if (event.key === "ArrowDown") move(1);
    else if (event.key === "ArrowUp") move(-1);
    else if (event.key === "Enter" && !target.matches("a, button")) {
      queue.then(() => one(current, ".source a").click());
    } else return;
    event.preventDefault();
  });
  for (const button of buttons) {
    button.addEventListener("click", () => code(button.dataset.value ?? ""));
  }
  for (const row of rows) row.addEventListener("click", () => goTo(row));
  addEventListener("beforeunload", (event) => waiting && event.preventDefault());
  goTo(current);
}
