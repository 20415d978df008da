// What has changed in the document's source file, and whether her work is to go onto that text.

import { _, ngettext } from "../messages.js";
import { CorrectingWindow } from "./correcting_window.js";
import { fateOf } from "./correction_report.js";
import { button, h } from "./dom.js";

/** @import {Correcting, Difference} from "../state/correcting_types.js" */
/** @import {Editor} from "./editor.js" */

const MOST_SHOWN = 2000;

/**
 * @param {Editor} editor
 * @param {Correcting} home
 */
export async function showSourceChanges(editor, home) {
  const { corrector, session } = editor;
  await corrector.saved();
  const { differences, disturbed, mentions } = await home.source();
  const frame = new CorrectingWindow(editor, _("The source file has been corrected"), () =>
    corrector.take(home.takeSource),
  );
  const decline = async () => {
    await home.declineSource();
    session.opening.has_source_changed = false;
  };
  const lost = disturbed.filter(({ fate }) => fate === "lost").length;
  const unsure = disturbed.length - lost;
  const sentences = [
    ngettext(
      "It differs from your text in {count} place.",
      "It differs from your text in {count} places.",
      differences.length,
    ),
    mentions > 0 &&
      ngettext(
        "{count} mention of yours can go onto the new text.",
        "{count} mentions of yours can go onto the new text.",
        mentions,
      ),
    unsure > 0 &&
      ngettext("{count} of them will be a doubt.", "{count} of them will be doubts.", unsure),
    lost > 0 && ngettext("{count} has no words there.", "{count} have no words there.", lost),
  ];
  const hidden = differences.length - MOST_SHOWN;
  const lists = h(
    "div.scrolling",
    { tabIndex: 0, role: "group", "aria-label": _("Differences") },
    disturbed.length > 0 && h("h3", {}, _("Mentions")),
    disturbed.length > 0 && h("ul", {}, ...disturbed.map((one) => h("li", {}, fateOf(one)))),
    h("h3", {}, _("Differences")),
    h("ul", {}, ...differences.slice(0, MOST_SHOWN).map(lineOf)),
    hidden > 0 && h("p", {}, ngettext("And {count} more.", "And {count} more.", hidden)),
  );
  frame.offer(_("Carry my work onto the new text"));
  frame.show(
    [h("p", {}, sentences.filter(Boolean).join(" ")), lists],
    [button(_("Keep my text"), "", () => frame.run(decline))],
    _("Later"),
  );
  frame.accept.focus();
}

/** @param {Difference} difference */
function lineOf({ kind, before, old, new: now, after }) {
  const labels = {
    words: "",
    speaker: _("Another speaker:"),
    times: _("Other times:"),
    cut: _("A turn is cut:"),
    join: _("Turns are joined:"),
    moved: _("Moved:"),
  };
  const isOfTurn = kind === "speaker" || kind === "times";
  const breaks = {
    cut: [h("ins", {}, "¶")],
    join: [h("del", {}, "¶")],
    moved: [h("ins", {}, now)],
  };
  const change =
    kind in breaks
      ? breaks[/** @type {keyof breaks} */ (kind)]
      : [old && h("del", {}, old), now && h("ins", {}, now)];
  const words = h("span", { lang: "fr" }, before, ...change, isOfTurn && " ", after);
  return h("li", {}, labels[kind] && h("small", {}, `${labels[kind]} `), words);
}
