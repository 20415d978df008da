// Opening on a hit of the concordance, with the way back to its search.

import { _ } from "./messages.js";
import { h } from "./view/dom.js";

/** @import {Editor} from "./view/editor.js" */

const PATIENCE_MS = 15_000;
const LOOK_MS = 100;

/**
 * The address has `at`, the hit's offsets in code points, and `back`, the search's own query.
 * @param {Editor} editor
 */
export function arriveFromSearch(editor) {
  const asked = new URLSearchParams(location.search);
  const place = /^(\d+)-(\d+)$/.exec(asked.get("at") ?? "");
  if (asked.has("back")) {
    const href = `../../search/?${asked.get("back")}`;
    editor.bars.header.querySelector("a")?.replaceWith(h("a", { href }, `← ${_("Search")}`));
  }
  if (!place) return;
  // A reload goes on from where she is, and not from the hit.
  asked.delete("at");
  history.replaceState(null, "", `?${asked}`);
  const letters = [...editor.doc.text];
  const [start, end] = place.slice(1).map((offset) => letters.slice(0, +offset).join("").length);
  const passage = editor.doc.passageAt(start);
  editor.inTurn(() => editor.goTo(passage));
  const since = Date.now();
  // A suggestion is there only once the model has read that far.
  const choose = () => {
    if (editor.passage !== passage || editor.selected) return;
    const hit = editor.doc.starting[passage]?.find(
      ({ spans }) => spans[0][0] === start && spans.at(-1)?.[1] === end,
    );
    if (hit) editor.inTurn(() => editor.show(hit));
    else if (Date.now() - since < PATIENCE_MS) setTimeout(choose, LOOK_MS);
  };
  choose();
}
