// Handing an export over, and saying what it leaves out.

import { _ } from "../messages.js";
import { button, fill, h } from "./dom.js";

/** @import {Export} from "../state/types.js" */

/**
 * Downloads the file, unless it holds no mention: the report then asks first.
 * @param {Export} exported
 * @param {string[]} alsoLeftOut What only the page knows.
 */
export function exportReport({ file, contents }, alsoLeftOut) {
  const { documents, empty_documents, passages, unconfirmed_passages } = contents;
  const losses = Object.entries(contents.losses).map(([part, count]) => `${part} (${count})`);
  const unconfirmed = contents.has_suggestions
    ? _("Passages not confirmed: {count} of {total}. Their suggestions are included, unchecked.", {
        count: unconfirmed_passages,
        total: passages,
      })
    : _("Passages not confirmed: {count} of {total}. Their suggestions are left out.", {
        count: unconfirmed_passages,
        total: passages,
      });
  const lines = [
    unconfirmed_passages > 0 && unconfirmed,
    documents > 1 &&
      empty_documents > 0 &&
      _("Documents without any mention: {count} of {total}.", {
        count: empty_documents,
        total: documents,
      }),
    contents.open_disputes > 0 &&
      _(
        "Disputes still open: {count}. They are exported as the merge left them. Press D in the document to settle them.",
        { count: contents.open_disputes },
      ),
    ...alsoLeftOut,
    losses.length > 0 && _("This format leaves out: {parts}.", { parts: losses.join(", ") }),
  ].filter(Boolean);
  const report = h("div.report");
  const download = () => {
    h("a", { href: URL.createObjectURL(file), download: file.name }).click();
    const heading = `${_("Exported {name}.", { name: file.name })} ${lines.length ? "" : _("None of your work is left out.")}`;
    const items = lines.map((line) => h("li", {}, line));
    return fill(report, h("p", {}, heading), items.length > 0 && h("ul", {}, ...items));
  };
  if (empty_documents < documents) return download();
  return fill(
    report,
    h("p", {}, _("This export would be empty: it would hold the text, and no mention.")),
    button(_("Export it all the same"), "", download),
  );
}
