// What a correction of the text did to her work. It stays on screen until she closes it.

import { _ } from "../messages.js";
import { button, h } from "./dom.js";

/** @import {Corrected, Disturbed} from "../state/correcting_types.js" */
/** @import {Editor} from "./editor.js" */

/** @param {Disturbed} disturbed */
export function fateOf({ fate, old, new: now }) {
  if (fate === "lost")
    return _("« {old} » has lost its words, and is no longer a mention.", { old });
  if (old === now) return _("« {old} » may be on the wrong words. Check it.", { old });
  return _("« {old} » is now « {now} ». Check it.", { old, now });
}

/**
 * Null if all has simply followed.
 * @param {Editor} editor
 * @param {Corrected} corrected
 */
export function correctionReport(editor, { disturbed, renamed, copy, opening }) {
  if (!disturbed.length && !renamed.length) return null;
  const { doc } = editor;
  const show = (/** @type {Disturbed} */ { id, place }) => {
    const mention = doc.mentions.get(id);
    if (mention) editor.show(mention);
    else if (editor.opening.layout === opening.layout) editor.goTo(doc.passageAt(place[0]));
  };
  const items = disturbed.map((one) => {
    const onclick = () => editor.inTurn(() => show(one));
    return h("li", {}, `${fateOf(one)} `, button(_("Show"), "", onclick));
  });
  const names = renamed.map(([old, now]) =>
    now
      ? _("The entity « {old} » is now called « {now} ».", { old, now })
      : _("The entity « {old} » has lost its name, whose words have gone.", { old }),
  );
  return h(
    "div.report.corrected",
    {},
    h("p", {}, _("The text is corrected. Ctrl+Z takes it back.")),
    h("ul", { tabIndex: 0 }, ...items, ...names.map((name) => h("li", {}, name))),
    copy && h("p", {}, _("{file} keeps your work as it was.", { file: copy })),
  );
}
