// "Export all", on the list of documents.

import { _ } from "./messages.js";
import { fetchExport } from "./review_calls.js";
import { fill, h } from "./view/dom.js";
import { exportReport } from "./view/export_report.js";

const form = /** @type {HTMLFormElement} */ (document.querySelector("form.export"));
const status = /** @type {HTMLElement} */ (form.querySelector("[role=status]"));
const format = /** @type {HTMLSelectElement} */ (form.querySelector("select"));
const unopened = Number(form.dataset.unopened);

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  fill(status, _("Exporting…"));
  try {
    const exported = await fetchExport(`${form.action}?to=${format.value}`);
    fill(
      status,
      exportReport(
        exported,
        unopened
          ? [_("The files that could not be opened are left out ({count}).", { count: unopened })]
          : [],
      ),
    );
  } catch (error) {
    fill(
      status,
      h(
        "p",
        {},
        _("Nothing was exported. {cause}", { cause: /** @type {Error} */ (error).message }),
      ),
    );
  }
});
