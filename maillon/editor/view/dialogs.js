// The small windows: a mention's features, an entity's name, exporting, and the keys.

import { _ } from "../messages.js";
import { ENTER_KEY, ESCAPE_KEY, GONE } from "../phrases.js";
import { suggestedLink } from "../state/links.js";
import { button, h } from "./dom.js";
import { exportReport } from "./export_report.js";
import { ALL_KEYS, usable } from "./key_lists.js";
import { typeKeys } from "./type_keys.js";

/** @import {Child} from "./dom.js" */
/** @import {Editor} from "./editor.js" */

/**
 * @param {Editor} editor
 * @param {string} title
 * @param {Child[]} fields
 * @param {((values: Record<string, string>) => unknown) | null} onSubmit
 */
function ask(editor, title, fields, onSubmit, accept = _("OK")) {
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
        onSubmit && h("button", {}, h("kbd", {}, ENTER_KEY), accept),
        button(onSubmit ? _("Cancel") : _("Close"), ESCAPE_KEY, () => dialog.close()),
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
  return form;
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
      h("span", {}, name === "type" ? _("Type") : name),
      isClosed(name)
        ? menu(`value ${name}`, ["", ...(known[name] ?? [])], present[name] ?? "")
        : h("input", { "data-name": `value ${name}`, value: present[name] ?? "" }),
      h("small", {}, isPredicted(name) && _("predicted")),
    ),
  );
  const added =
    !isDeclared &&
    h(
      "label",
      {},
      h("input", {
        "data-name": "name",
        placeholder: _("Another feature, or type"),
        "aria-label": _("Another feature, or type"),
        pattern: "[\\p{L}_][\\p{L}\\p{N}_]*",
      }),
      h("input", {
        "data-name": "value",
        placeholder: _("Its value"),
        "aria-label": _("Its value"),
      }),
    );
  const vouch = h(
    "label.tick",
    {},
    h("input", { type: "checkbox", "data-name": "all" }),
    _("Confirm the predicted values too"),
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
    if (!latest) editor.tell(GONE);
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
    h("input", { "data-name": "name", value: present, "aria-label": _("Rename") })
  );
  // Once this window has closed, since the name may need a question of its own.
  ask(editor, _("Rename"), [input], ({ name }) => {
    input.closest("dialog")?.close();
    return onName(name);
  });
  input.select();
}

/**
 * @param {Editor} editor
 * @param {string} title
 * @param {string} present
 * @param {(text: string) => unknown} onText
 * @param {() => unknown} [onRemove]
 */
export function askNote(editor, title, present, onText, onRemove) {
  const field = /** @type {HTMLTextAreaElement} */ (
    h("textarea", {
      "data-name": "text",
      value: present,
      rows: 4,
      placeholder: _("Come back to this"),
      "aria-label": title,
    })
  );
  field.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    field.form?.requestSubmit();
  };
  const advice = h(
    "small",
    {},
    editor.session.adapter.onNotes ??
      _("A note reaches the adjudicator. It is never learned or published."),
  );
  const form = ask(editor, title, [field, advice], ({ text }) => onText(text));
  const remove = () => {
    form.closest("dialog")?.close();
    if (onRemove) editor.inTurn(onRemove);
  };
  if (onRemove) form.lastElementChild?.append(button(_("Remove"), "", remove));
  field.setSelectionRange(present.length, present.length);
  return field;
}

/**
 * @param {Editor} editor
 * @param {string} question
 * @param {() => unknown} merge
 */
export function askToMerge(editor, question, merge) {
  ask(editor, _("Rename"), [h("p.question", {}, question)], merge, _("Merge"));
}

/** @param {Editor} editor */
export function exportWork(editor) {
  const { doc } = editor;
  const { formats } = editor.opening;
  const { exported } = editor.session.adapter;
  if (!exported) return;
  const items = formats.map(([value, title]) => h("option", { value }, title));
  const fields = [
    h(
      "label.wide",
      {},
      h("span", {}, _("Format")),
      h("select", { "data-name": "format" }, ...items),
    ),
    h(
      "p",
      {},
      doc.work.table("mentions").size
        ? _("The export holds what you have confirmed, and suggestions only if you add them.")
        : _("You have confirmed no mention yet. Without the suggestions, it would be empty."),
    ),
    h(
      "label.tick",
      {},
      h("input", { type: "checkbox", "data-name": "all" }),
      _("Add the remaining suggestions, as the model’s predictions"),
    ),
  ];
  ask(editor, _("Export"), fields, async ({ format, all }) => {
    if (editor.session.saving.count)
      return editor.tell(_("Wait until your changes are saved, and export again."));
    const links = [...doc.mentions.values()].filter((mention) =>
      suggestedLink(doc, mention),
    ).length;
    const report = await exported(format, Boolean(all)).then(
      (result) =>
        exportReport(
          result,
          links ? [_("Suggested bridging links are left out ({count}).", { count: links })] : [],
        ),
      (error) => h("p", {}, _("Nothing was exported. {cause}", { cause: error.message })),
    );
    editor.bars.report(report);
  });
}

/** @param {Editor} editor */
export function showHelp(editor) {
  const types = typeKeys(editor.opening.values.type).map(([type, letter]) => [
    `⇧${letter.toUpperCase()}`,
    `${_("Type")} ${type}`,
  ]);
  const keys = usable(ALL_KEYS, editor.session.adapter);
  const rows = [...keys, ...types].map(([keys, effect]) => h("p", {}, h("kbd", {}, keys), effect));
  ask(
    editor,
    _("Keys"),
    [h("div.help", { tabIndex: 0, role: "group", "aria-label": _("Keys") }, ...rows)],
    null,
  );
}
