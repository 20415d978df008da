// The keyboard, whatever its layout.

import { showCast } from "./cast_screen.js";
import { showHelp } from "./dialogs.js";
import { typeKeys } from "./type_keys.js";
import { isCharacter, typeLate } from "./typing_ahead.js";

/** @import {Editor} from "./editor.js" */
/** @typedef {Record<string, () => unknown>} Bindings */

const WORDS_IN_A_JUMP = 10;
/** Some layouts have them on a digit's key, and some behind AltGr. */
const SIGNS = ["?", "/"];

/** @param {Editor} editor */
export function listenToKeys(editor) {
  const bindings = inText(editor);
  const whileChoosingWords = inWords(editor);
  /** @type {WeakSet<Event>} */
  const replayed = new WeakSet();
  document.addEventListener("keydown", (event) => {
    const name = nameOf(event);
    const target = /** @type {HTMLElement} */ (event.target);
    if (name !== "ctrl+c") editor.copying.forget(event);
    if (event.defaultPrevented || replayed.has(event)) return;
    if (name === "escape" && giveKeysBack(editor, target)) return;
    if (belongsToControl(target, name)) return;
    if (!(name in bindings || (editor.isWaiting && isCharacter(event)))) return;
    event.preventDefault();
    // A key that is held down must not confirm passages that nobody has read.
    if (event.repeat && ["enter", "ctrl+enter", " "].includes(name)) return;
    editor.inTurn(() => {
      // While it waited, an earlier key such as F may have opened the field that it was meant for.
      const focused = /** @type {HTMLElement} */ (document.activeElement);
      if (focused !== target) {
        const again = new KeyboardEvent("keydown", event);
        replayed.add(again);
        if (!focused.dispatchEvent(again)) return undefined;
        if (belongsToControl(focused, name)) return typeLate(focused, event);
      }
      return (editor.cursor.isOpen ? whileChoosingWords : bindings)[name]?.();
    });
  });
}

/**
 * Returns whether they were elsewhere.
 * @param {Editor} editor
 * @param {HTMLElement} target
 */
function giveKeysBack({ view }, target) {
  const dialog = document.querySelector("dialog:modal");
  // As it closes, a window gives the focus back to whatever had it before.
  dialog?.addEventListener("close", () => view.takeKeys(), { once: true });
  if (!dialog) view.takeKeys();
  return Boolean(dialog) || (target !== view.element && target !== document.body);
}

/**
 * @param {Editor} editor
 * @returns {Bindings}
 */
function inText(editor) {
  const { actions } = editor;
  const digits = Array.from({ length: 10 }, (_, digit) => [digit, () => actions.choose(digit)]);
  const types = typeKeys(editor.opening.values.type).map(([type, letter]) => [
    `shift+${letter}`,
    () => actions.setType(type),
  ]);
  return {
    ...Object.fromEntries([...digits, ...types]),
    enter: () => actions.confirmPassage(),
    "ctrl+enter": () => actions.confirmPassage(true),
    u: () => actions.reopenPassage(),
    arrowdown: () => editor.goTo(editor.passage + 1),
    arrowup: () => editor.goTo(editor.passage - 1),
    arrowright: () => actions.nextMention(1),
    arrowleft: () => actions.nextMention(-1),
    " ": () => actions.confirmMention(),
    delete: () => actions.remove(),
    backspace: () => actions.remove(),
    "shift+arrowright": () => actions.moveEdge(1, 1),
    "shift+arrowleft": () => actions.moveEdge(1, -1),
    "ctrl+arrowright": () => actions.moveEdge(0, 1),
    "ctrl+arrowleft": () => actions.moveEdge(0, -1),
    o: () => actions.takeOtherBoundaries(),
    w: () => editor.cursor.open(false),
    a: () => actions.addPiece(),
    f: () => actions.searchEntity(),
    x: () => actions.toggleExpletive(),
    b: () => actions.bridge(),
    g: () => actions.addMember(),
    l: () => actions.addLink(),
    t: () => actions.editFeatures(),
    e: () => editor.panel.enter(editor.selected?.entity ?? null),
    m: () => actions.pickMerge(),
    s: () => editor.entities.split(),
    i: () => editor.entities.moveAlike(),
    k: () => editor.entities.putBack(),
    n: () => showCast(editor),
    r: () => actions.rename(),
    c: () => actions.confirmEntity(),
    d: () => actions.nextDoubt(1),
    "shift+d": () => actions.nextDoubt(-1),
    v: () => actions.glance(),
    y: () => actions.seeCorrection(),
    p: () => editor.player.toggle(),
    ...onWords(editor),
    z: () => editor.notes.next(1),
    "shift+z": () => editor.notes.next(-1),
    f1: () => editor.guidelines.toggle(),
    escape: () => editor.escape(),
    "?": () => showHelp(editor),
    "ctrl+z": () => editor.undo(),
    "ctrl+shift+z": () => editor.redo(),
    "ctrl+y": () => editor.redo(),
  };
}

/**
 * @param {Editor} editor
 * @returns {Bindings}
 */
function onWords(editor) {
  return {
    q: () => editor.notes.write(),
    "shift+q": () => editor.notes.toggleComingBack(),
    "/": () => editor.finder.open(),
    "ctrl+f": () => editor.finder.open(),
    j: () => editor.corrector.openTurns(),
    f2: () => editor.corrector.openTurns(),
    h: () => editor.corrector.openReplacing(),
  };
}

/**
 * @param {Editor} editor
 * @returns {Bindings}
 */
function inWords(editor) {
  const { cursor } = editor;
  return {
    ...onWords(editor),
    "?": () => showHelp(editor),
    arrowright: () => cursor.move(1, false),
    arrowleft: () => cursor.move(-1, false),
    arrowdown: () => cursor.move(WORDS_IN_A_JUMP, false),
    arrowup: () => cursor.move(-WORDS_IN_A_JUMP, false),
    "shift+arrowright": () => cursor.move(1, true),
    "shift+arrowleft": () => cursor.move(-1, true),
    enter: () => cursor.finish(),
    escape: () => cursor.close(),
  };
}

/** @param {KeyboardEvent} event */
function nameOf(event) {
  const isAltGraph = event.getModifierState("AltGraph") || (event.ctrlKey && event.altKey);
  if (SIGNS.includes(event.key) && (isAltGraph || !(event.ctrlKey || event.metaKey)))
    return event.key;
  const isArrow = event.key.startsWith("Arrow");
  // A Mac keeps Ctrl with an arrow for itself, so Alt does the same.
  const hasControl = event.ctrlKey || event.metaKey || (event.altKey && isArrow);
  const key = keyOf(event);
  const hasShift = event.shiftKey && (isArrow || /^\p{L}$/u.test(key));
  const hasAlt = event.altKey && !isArrow;
  return (hasControl ? "ctrl+" : "") + (hasShift ? "shift+" : "") + (hasAlt ? "alt+" : "") + key;
}

/**
 * A digit goes by its place, since a French keyboard needs Shift for it. So does a letter of
 * another alphabet: its key also bears the Latin one.
 * @param {KeyboardEvent} event
 */
function keyOf({ key, code }) {
  const [, digit, letter] = /^(?:Digit(\d)|Key([A-Z]))$/.exec(code) ?? [];
  const isForeign = /[^\p{Script=Latin}\p{Script=Common}]/u.test(key);
  return (digit ?? (isForeign && letter ? letter : key)).toLowerCase();
}

/**
 * @param {HTMLElement} target
 * @param {string} name
 */
function belongsToControl(target, name) {
  if (target.closest("dialog")) return true;
  if (target.closest("select, textarea, input:not([type=checkbox])"))
    return !["ctrl+f", "f1"].includes(name);
  return Boolean(target.closest("button, a, input")) && ["enter", " "].includes(name);
}
