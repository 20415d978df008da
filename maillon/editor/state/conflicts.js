// Which mentions a refused step was about, so that the person knows where to look.

import { keyOf } from "./spans.js";
import { same } from "./work.js";

/** @import {AnnotatedDocument} from "./annotated_document.js" */
/** @import {Span, Step} from "./types.js" */

/**
 * Those about which the saved work says something else, or if there are none, all that it touched.
 * @param {AnnotatedDocument} doc With the work as it is saved now.
 * @param {Step} step
 * @returns {{spans: Span[]}[]}
 */
export function conflictsIn(doc, step) {
  const touched = step.flatMap(([table, key, before, after]) => {
    const record = after ?? before;
    const mention = table === "links" ? doc.mentions.get(record.source) : record;
    if (table === "confirmed" || !mention?.spans) return [];
    const isChanged = !same(doc.work.tables[table].get(key) ?? null, before);
    const isRejected = doc.work.table("rejected").has(keyOf(mention.spans));
    const isTaken = !before && table !== "links" && Boolean(doc.on(mention.spans)?.own);
    return [{ spans: mention.spans, isInConflict: isChanged || isRejected || isTaken }];
  });
  const conflicts = touched.filter(({ isInConflict }) => isInConflict);
  return conflicts.length ? conflicts : touched;
}
