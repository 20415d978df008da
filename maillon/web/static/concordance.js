// What the concordance's plain forms cannot do by themselves.

import { _, ngettext } from "../../editor/messages.js";
import { startCoding } from "./coding.js";

const PNG_SCALE = 3;

/** @type {(selector: string) => any[]} */
const all = (selector) => [...document.querySelectorAll(selector)];

/** @type {(list: Element, values: string[]) => void} */
const offer = (list, values) => list.replaceChildren(...values.map((value) => new Option(value)));

/**
 * The server works only while a page asks it to.
 * @param {HTMLProgressElement} bar
 */
async function prepare(bar) {
  const isWaitedFor = Boolean(bar.closest("#waiting"));
  for (;;) {
    const reply = await fetch(bar.dataset.prepare ?? "", { method: "POST" });
    if (!reply.ok) return;
    const { done, unindexed, unread } = await reply.json();
    bar.value = done;
    if (isWaitedFor && !unindexed) return location.reload();
    if (!unindexed && !unread) break;
  }
  bar.previousElementSibling?.replaceChildren(_("The model has now read every document."));
  bar.remove();
}

/** @param {HTMLFormElement} form */
function offerValues(form) {
  for (const field of all(".condition input")) {
    field.addEventListener("focus", async () => {
      const [list] = all("#offered");
      const column = field.parentElement.querySelector("select").value;
      offer(list, []);
      if (!column) return;
      const reply = await fetch(`${form.dataset.values}?${new URLSearchParams({ column })}`);
      if (reply.ok && field === document.activeElement) offer(list, await reply.json());
    });
  }
}

/** @param {HTMLFormElement} form */
function countTicks(form) {
  const ticks = all("[name=hit]");
  const [page, everything, list] = all("#page, [name=all], #feature-values");
  const features = new Map(Object.entries(JSON.parse(list.dataset.features)));
  const draw = () => {
    const count = ticks.filter((tick) => tick.checked).length;
    page.checked = count === ticks.length;
    const said = ngettext("{count} ticked", "{count} ticked", count);
    all("#ticked")[0].textContent = everything.checked ? "" : said;
    for (const button of all("footer button:not([type])")) {
      button.disabled = !count && !everything.checked;
    }
    offer(list, features.get(form.feature.value) ?? []);
  };
  let last = -1;
  form.addEventListener("click", ({ target, shiftKey }) => {
    const rank = ticks.indexOf(target);
    if (rank < 0) return;
    const run =
      shiftKey && last >= 0 ? ticks.slice(Math.min(last, rank), Math.max(last, rank)) : [];
    for (const tick of run) tick.checked = ticks[rank].checked;
    last = rank;
  });
  form.addEventListener("change", ({ target }) => {
    if (target === page || target === everything) {
      const { checked } = /** @type {HTMLInputElement} */ (target);
      for (const tick of ticks) tick.checked = checked;
    }
    if (ticks.some((tick) => !tick.checked)) everything.checked = false;
    draw();
  });
  addEventListener("pageshow", draw);
  draw();
}

/** @param {string} format */
async function downloadPlot(format) {
  const [plot] = all("figure svg");
  let file = new Blob([new XMLSerializer().serializeToString(plot)], { type: "image/svg+xml" });
  if (format === "png") {
    const image = Object.assign(new Image(), { src: URL.createObjectURL(file) });
    await image.decode();
    const canvas = new OffscreenCanvas(PNG_SCALE * image.width, PNG_SCALE * image.height);
    canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
    file = await canvas.convertToBlob();
  }
  const link = { href: URL.createObjectURL(file), download: `plot.${format}` };
  Object.assign(document.createElement("a"), link).click();
}

/** @param {DOMStringMap} forms The server has escaped each for its own kind. */
async function copy({ html, text = "" }) {
  const kinds = { "text/plain": text, ...(html ? { "text/html": html } : {}) };
  const blobs = Object.entries(kinds).map(([type, own]) => [type, new Blob([own], { type })]);
  all("#copied")[0].textContent = await navigator.clipboard
    .write([new ClipboardItem(Object.fromEntries(blobs))])
    .then(
      () => _("Copied."),
      () => _("The browser would not copy. Select the examples, and copy them yourself."),
    );
}

for (const field of all("[data-submits]")) {
  field.addEventListener("change", () => field.form.requestSubmit());
}
for (const button of all("[data-download]")) {
  button.addEventListener("click", () => downloadPlot(button.dataset.download));
}
for (const button of all("[data-copy]")) {
  button.addEventListener("click", () => copy(button.dataset));
}
all("form.query").forEach(offerValues);
all("#ticks").forEach(countTicks);
all("#ticks[data-code]").forEach(startCoding);
all("[data-prepare]").forEach(prepare);
