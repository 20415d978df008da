// What plain forms gain from a script: dropping, rows that come as needed, and a sign of work.

import { _ } from "../../editor/messages.js";

const MEGABYTE = 2 ** 20;

/**
 * Those of a folder bear their subfolders in their names.
 * @param {FileSystemEntry} entry
 * @returns {Promise<File[]>}
 */
async function filesIn(entry) {
  if (entry.name.startsWith(".")) return [];
  if (entry.isFile) {
    const own = /** @type {FileSystemFileEntry} */ (entry);
    const file = await new Promise((resolve, reject) => own.file(resolve, reject));
    return [new File([file], entry.fullPath.slice(1))];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const files = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const some = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (!some.length) return files;
    files.push(...(await Promise.all(some.map(filesIn))).flat());
  }
}

/** @param {DataTransfer} dropped */
async function droppedFiles(dropped) {
  const entries = [...dropped.items].map((item) => item.webkitGetAsEntry());
  if (!entries.some((entry) => entry?.isDirectory)) return [...dropped.files];
  return (await Promise.all(entries.map((entry) => (entry ? filesIn(entry) : [])))).flat();
}

/**
 * The whole page takes a drop, since a browser would leave it for a file that falls beside.
 * @param {HTMLElement} zone
 */
function listenToDrops(zone) {
  const input = /** @type {HTMLInputElement} */ (zone.querySelector("input"));
  input.addEventListener("change", () => {
    const megabytes = Number(zone.dataset.megabytes);
    const size = [...(input.files ?? [])].reduce((sum, file) => sum + file.size, 0);
    const tooLarge = _(
      "Together, these files have more than {megabytes} MB. Add fewer at a time.",
      {
        megabytes,
      },
    );
    input.setCustomValidity(size > megabytes * MEGABYTE ? tooLarge : "");
    if (input.reportValidity() && "submits" in zone.dataset) input.form?.requestSubmit();
  });
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.add("over");
  });
  document.addEventListener("dragleave", () => zone.classList.remove("over"));
  document.addEventListener("drop", async (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.remove("over");
    const earlier = input.validity.valid ? [...(input.files ?? [])] : [];
    const files = [...earlier, ...(await droppedFiles(event.dataTransfer))];
    const chosen = new DataTransfer();
    for (const file of new Map(files.map((file) => [file.name, file])).values()) {
      chosen.items.add(file);
    }
    input.files = chosen.files;
    input.dispatchEvent(new Event("change"));
  });
}

/**
 * Typing in its last row adds another.
 * @param {HTMLTableSectionElement} body
 */
function growAsNeeded(body) {
  const empty = body.lastElementChild?.cloneNode(true);
  body.addEventListener("input", (event) => {
    const isLast = body.lastElementChild?.contains(/** @type {Node} */ (event.target));
    if (empty && isLast) body.append(empty.cloneNode(true));
  });
}

/**
 * What she types in it is kept, even if she leaves without sending it.
 * @param {HTMLFormElement} form
 */
function keepDraft(form) {
  const address = form.dataset.draft ?? "";
  const values = () => new URLSearchParams(/** @type {any} */ (new FormData(form)));
  let sending = Promise.resolve();
  let isDue = false;
  const send = async () => {
    isDue = false;
    await fetch(address, { method: "POST", body: values() }).catch(() => {});
  };
  form.addEventListener("input", () => {
    if (!isDue) sending = sending.then(send);
    isDue = true;
  });
  // Enter, in a long list of fields, means "next" and not "publish".
  form.addEventListener("keydown", (event) => {
    const fields = [...form.querySelectorAll("input")].filter(({ type }) => type === "text");
    const rank = fields.indexOf(/** @type {HTMLInputElement} */ (event.target));
    if (event.key !== "Enter" || rank < 0) return;
    event.preventDefault();
    fields[rank + 1]?.focus();
  });
}

/** @param {Event} event */
function showBusy(event) {
  const sign = /** @type {HTMLElement} */ (document.querySelector(".busy"));
  const source = /** @type {HTMLElement} */ (event.currentTarget);
  if (event instanceof MouseEvent && (event.ctrlKey || event.metaKey || event.shiftKey)) return;
  // A second click would send the form again.
  if (sign.textContent && event.type === "submit") event.preventDefault();
  sign.textContent = source.dataset.busy ?? "";
}

for (const zone of document.querySelectorAll("label")) {
  if (zone.matches(".drop")) listenToDrops(zone);
}
for (const body of document.querySelectorAll("tbody")) {
  if (body.matches(".growing")) growAsNeeded(body);
}
for (const form of document.forms) {
  if (form.dataset.draft) keepDraft(form);
}
for (const source of document.querySelectorAll("[data-busy]")) {
  source.addEventListener(source.matches("form") ? "submit" : "click", showBusy);
}
// No page is stored, so Back or Reload could not show the answer to a form again.
const { instead } = document.body.dataset;
if (instead) history.replaceState(null, "", instead);
addEventListener("pageshow", () => document.querySelector(".busy")?.replaceChildren());
