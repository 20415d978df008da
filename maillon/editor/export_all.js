// "Export all", on the list of documents.

import { fetchExport } from "./review_calls.js";
import { strings } from "./strings.js";
import { fill, h } from "./view/dom.js";
import { exportReport } from "./view/export_report.js";

const form = /** @type {HTMLFormElement} */ (document.querySelector("form.export"));
const status = /** @type {HTMLElement} */ (form.querySelector("[role=status]"));
const format = /** @type {HTMLSelectElement} */ (form.querySelector("select"));
const unopened = Number(form.dataset.unopened);

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  fill(status, strings.exporting);
  try {
    const exported = await fetchExport(`${form.action}?to=${format.value}`);
    fill(status, exportReport(exported, unopened ? [strings.leftOut.unopened(unopened)] : []));
  } catch (error) {
    fill(status, h("p", {}, strings.notExported(/** @type {Error} */ (error).message)));
  }
});
