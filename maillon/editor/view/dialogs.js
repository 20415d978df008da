// The small windows: a mention's features, an entity's name, exporting, and the keys.

import { suggestedLink } from "../state/links.js";
import { strings } from "../strings.js";
import { button, h } from "./dom.js";
import { exportReport } from "./export_report.js";
import { typeKeys } from "./type_keys.js";

/** @import {Child} from "./dom.js" */
/** @import {Editor} from "./editor.js" */

/**
 * @param {Editor} editor
 * @param {string} title
 * @param {Child[]} fields
 * @param {((values: Record<string, string>) => unknown) | null} onSubmit
 */
function ask(editor, title, fields, onSubmit, accept = strings.ok) {
  const dialog = /** @type {HTMLDialogElement} */ (h("dialog", { "aria-label": title }));
  const form = /** @type {HTMLFormElement} */ (
    h(
      "form",
      { method: "dialog" },
      h("h2", {}, title),
      ...fields,
      h(
        "div.buttons",
        {},
        onSubmit && h("button", {}, h("kbd", {}, strings.enterKey), accept),
        button(onSubmit ? strings.cancel : strings.close, strings.escapeKey, () => dialog.close()),
      ),
    )
  );
  form.onsubmit = () => {
    const controls = /** @type {HTMLInputElement[]} */ ([...form.querySelectorAll("[data-name]")]);
    const filled = controls.filter((control) => control.type !== "checkbox" || control.checked);
    const values = Object.fromEntries(
      filled.map((control) => [control.dataset.name, control.value]),
    );
    editor.inTurn(() => onSubmit?.(values));
  };
  form.onkeydown = (event) => {
    if (event.key !== "Enter" || !(event.target instanceof HTMLSelectElement)) return;
    event.preventDefault();
    form.requestSubmit();
  };
  dialog.onclose = () => dialog.remove();
  dialog.append(form);
  document.body.append(dialog);
  dialog.showModal();
}

/**
 * @param {string} name
 * @param {string[]} options
 * @param {string} value
 */
function menu(name, options, value) {
  const choices = [...new Set([...options, value])];
  const items = choices.map((option) =>
    h("option", { value: option, selected: option === value }, option || "–"),
  );
  return h("select", { "data-name": name }, ...items);
}

/** @param {Editor} editor */
export function editFeatures(editor) {
  const mention = editor.selected;
  const record = mention?.own ?? mention?.suggestion;
  if (!mention || !record) return;
  /** @type {Record<string, string>} */
  const present = { ...record.features, type: record.type ?? "" };
  const known = editor.opening.values;
  const isPredicted = (/** @type {string} */ name) =>
    Boolean(present[name]) && (!mention.own || name in mention.own.predicted);
  const isDeclared = editor.opening.is_scheme_declared;
  const held = Object.keys(present).filter((name) => present[name] || !isDeclared);
  const names = [...new Set([...Object.keys(known), ...held])];
  // What a declared scheme lacks can be kept or removed, but not set.
  const isClosed = (/** @type {string} */ name) =>
    known[name]?.length || (isDeclared && (name === "type" || !known[name]));
  const rows = names.map((name) =>
    h(
      "label",
      {},
      h("span", {}, name === "type" ? strings.type : name),
      isClosed(name)
        ? menu(`value ${name}`, ["", ...(known[name] ?? [])], present[name] ?? "")
        : h("input", { "data-name": `value ${name}`, value: present[name] ?? "" }),
      h("small", {}, isPredicted(name) && strings.predicted),
    ),
  );
  const added =
    !isDeclared &&
    h(
      "label",
      {},
      h("input", {
        "data-name": "name",
        placeholder: strings.otherFeature,
        "aria-label": strings.otherFeature,
        pattern: "[\\p{L}_][\\p{L}\\p{N}_]*",
      }),
      h("input", {
        "data-name": "value",
        placeholder: strings.itsValue,
        "aria-label": strings.itsValue,
      }),
    );
  const vouch = h(
    "label.tick",
    {},
    h("input", { type: "checkbox", "data-name": "all" }),
    strings.confirmValues,
  );
  ask(editor, `« ${editor.doc.wordsOf(mention)} »`, [...rows, added, vouch], (values) => {
    const chosen = names
      .map((name) => [name, values[`value ${name}`]])
      .filter(([name, value]) => values.all || value !== (present[name] ?? ""));
    const [name, value] = [values.name?.replace(/^type$/i, "type"), values.value?.trim()];
    if (name && value) {
      chosen.push([name, value]);
      known[name] = [...new Set([...(known[name] ?? []), value])];
    }
    // It may have changed while this window was open.
    const latest = editor.doc.mentions.get(mention.id);
    if (!latest) editor.tell(strings.gone);
    else if (chosen.length)
      editor.perform((operation) => operation.setValues(latest, Object.fromEntries(chosen)));
  });
}

/**
 * @param {Editor} editor
 * @param {string} present
 * @param {(name: string) => unknown} onName
 */
export function askName(editor, present, onName) {
  const input = /** @type {HTMLInputElement} */ (
    h("input", { "data-name": "name", value: present, "aria-label": strings.rename })
  );
  // Once this window has closed, since the name may need a question of its own.
  ask(editor, strings.rename, [input], ({ name }) => {
    input.closest("dialog")?.close();
    return onName(name);
  });
  input.select();
}

/**
 * @param {Editor} editor
 * @param {string} question
 * @param {() => unknown} merge
 */
export function askToMerge(editor, question, merge) {
  ask(editor, strings.rename, [h("p.question", {}, question)], merge, strings.merge);
}

/** @param {Editor} editor */
export function exportWork(editor) {
  const { doc } = editor;
  const { formats } = editor.opening;
  const { exported } = editor.session.adapter;
  if (!exported) return;
  const fields = [
    h("label", {}, h("span", {}, "Format"), menu("format", formats, formats[0])),
    h("p", {}, doc.work.table("mentions").size ? strings.exportsYours : strings.nothingIsYours),
    h(
      "label.tick",
      {},
      h("input", { type: "checkbox", "data-name": "all" }),
      strings.addSuggestions,
    ),
  ];
  ask(editor, strings.export, fields, async ({ format, all }) => {
    if (editor.session.saving.count) return editor.tell(strings.saveFirst);
    const links = [...doc.mentions.values()].filter((mention) =>
      suggestedLink(doc, mention),
    ).length;
    const report = await exported(format, Boolean(all)).then(
      (result) => exportReport(result, links ? [strings.leftOut.links(links)] : []),
      (error) => h("p", {}, strings.notExported(error.message)),
    );
    editor.bars.report(report);
  });
}

/** @param {Editor} editor */
export function showHelp(editor) {
  const types = typeKeys(editor.opening.values.type).map(([type, letter]) => [
    `⇧${letter.toUpperCase()}`,
    `${strings.type} ${type}`,
  ]);
  const keys = strings.help.filter(([key]) => key !== "N" || editor.session.adapter.cast);
  const rows = [...keys, ...types].map(([keys, effect]) => h("p", {}, h("kbd", {}, keys), effect));
  ask(editor, strings.keys, [h("div.help", {}, ...rows)], null);
}
