// Handing an export over, and saying what it leaves out.

import { strings } from "../strings.js";
import { button, fill, h } from "./dom.js";

/** @import {Export} from "../state/types.js" */

/**
 * Downloads the file, unless it holds no mention: the report then asks first.
 * @param {Export} exported
 * @param {string[]} alsoLeftOut What only the page knows.
 */
export function exportReport({ file, contents }, alsoLeftOut) {
  const { documents, empty_documents, passages, unconfirmed_passages } = contents;
  const losses = Object.entries(contents.losses).map(
    ([part, count]) => `${strings.parts[part] ?? part} (${count})`,
  );
  const unconfirmed = contents.has_suggestions
    ? strings.leftOut.checking
    : strings.leftOut.suggestions;
  const lines = [
    unconfirmed_passages > 0 && unconfirmed(unconfirmed_passages, passages),
    documents > 1 && empty_documents > 0 && strings.leftOut.mentions(empty_documents, documents),
    contents.open_disputes > 0 && strings.leftOut.decisions(contents.open_disputes),
    ...alsoLeftOut,
    losses.length > 0 && strings.leftOut.byFormat(losses.join(", ")),
  ].filter(Boolean);
  const report = h("div.report");
  const download = () => {
    h("a", { href: URL.createObjectURL(file), download: file.name }).click();
    const heading = `${strings.exported(file.name)} ${lines.length ? "" : strings.leftOut.nothing}`;
    const items = lines.map((line) => h("li", {}, line));
    return fill(report, h("p", {}, heading), items.length > 0 && h("ul", {}, ...items));
  };
  if (empty_documents < documents) return download();
  return fill(report, h("p", {}, strings.wouldBeEmpty), button(strings.exportAnyway, "", download));
}
