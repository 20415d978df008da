// The keys, as the bottom line and the help list them.

import { _ } from "../messages.js";

/** @import {Adapter} from "../state/types.js" */

/** @typedef {[keys: string, effect: string][]} Keys */

/** @type {Record<string, Keys>} */
export const KEY_LINES = {
  passage: [
    [_("Enter"), _("confirm and go on")],
    ["↑ ↓", _("passage")],
    ["← →", _("mention")],
    ["W", _("choose words")],
    ["D", _("next doubt")],
    ["J", _("correct the text")],
    ["Q", _("note")],
    ["/", _("search")],
    ["E", _("entities")],
    ["P", _("play")],
    ["Ctrl+Z", _("undo")],
    ["?", _("all keys")],
  ],
  mention: [
    [_("Enter"), _("confirm passage")],
    ["0–5", _("entity")],
    [_("Shift+click"), _("same as that")],
    ["Ctrl+← →", _("start")],
    [_("Shift+← →"), _("end")],
    ["Q", _("note")],
    ["V", _("see antecedent")],
    ["M", _("merge")],
    ["S", _("split")],
    ["D", _("next doubt")],
    ["P", _("play")],
  ],
  words: [
    ["← → ↑ ↓", _("move")],
    [_("Shift+← →"), _("take more words")],
    [_("Enter"), _("mark them")],
    ["Ctrl+C", _("copy")],
    ["J", _("correct the text")],
    ["Q", _("note")],
    [_("Esc"), _("cancel")],
  ],
  picker: [
    ["↑ ↓", _("choose")],
    [_("Enter"), _("take it")],
    [_("Click"), _("a mention in the text")],
    [_("Esc"), _("cancel")],
  ],
  finder: [
    [_("Enter"), _("next hit")],
    [_("Shift+Enter"), _("previous hit")],
    [_("Alt+Enter"), _("mark them all")],
    [_("Esc"), _("back to the text")],
  ],
  panel: [
    ["↑ ↓", _("move")],
    [_("Enter"), _("open")],
    [_("Space"), _("tick")],
    ["/", _("search")],
    ["S", _("split")],
    ["F", _("move the ticked")],
    ["M", _("merge")],
    ["R", _("rename")],
    ["C", _("confirm all")],
    ["←", _("all entities")],
    [_("Esc"), _("back to the text")],
  ],
};

/** @type {Keys} */
export const ALL_KEYS = [
  [_("Enter"), _("Confirm the passage, and go on")],
  [_("Ctrl+Enter"), _("The same, where the model has not read it")],
  ["U", _("Reopen a confirmed passage")],
  ["↑ ↓", _("Previous or next passage")],
  ["← →", _("Previous or next mention")],
  [_("D, Shift+D"), _("Next or previous doubt")],
  [_("Space"), _("This mention is right")],
  [_("Del, right-click"), _("Reject it")],
  ["1–5, 0", _("One of the likeliest entities, or a new one")],
  [_("Shift+click"), _("The entity of the mention that you click")],
  ["F", _("Find its entity by a word")],
  [_("Ctrl or Alt+← →"), _("Move its start")],
  [_("Shift+← →"), _("Move its end")],
  ["O", _("Take the other boundaries that are offered")],
  [_("W, or select"), _("Mark words. With Alt, exact letters")],
  [_("A, Ctrl+select"), _("Add a piece to it, or remove one")],
  ["X", _("Expletive, or not")],
  ["B", _("Bridging link")],
  ["G", _("Add a member to this group")],
  ["L", _("Another link of the scheme")],
  ["T", _("Type and features")],
  ["V", _("See its antecedent, and come back")],
  ["Y", _("See the correction that changed it, and come back")],
  ["E", _("See its entity, or all entities")],
  ["M", _("Merge its entity with another")],
  ["S", _("Split its entity from here on")],
  ["I", _("Move the others with the same wording too")],
  ["K", _("Put back what followed a merge or a split")],
  ["R", _("Rename its entity")],
  ["N", _("Check the cast")],
  ["C", _("Confirm all of its entity")],
  ["P", _("Play the turn")],
  ["J, F2", _("Correct words, speakers and turns")],
  ["H", _("Replace a word throughout")],
  ["Q", _("Leave a note, or change yours")],
  [_("Shift+Q"), _("Come back to this")],
  [_("Z, Shift+Z"), _("Next or previous note")],
  ["/, Ctrl+F", _("Search the text")],
  [_("Shift+select"), _("Choose words without marking them")],
  ["Ctrl+C", _("Copy the words, the mention or the passage")],
  ["F1", _("Open or close the guidelines")],
  [_("Esc"), _("Give the keys back to the text")],
  ["Ctrl+Z, Ctrl+Y", _("Undo, redo")],
];

/** @type {Record<string, keyof Adapter>} */
const NEEDS = {
  N: "cast",
  P: "recording",
  J: "correcting",
  "J, F2": "correcting",
  H: "correcting",
};

/**
 * Those that can do something where the editor is running.
 * @param {Keys} keys
 * @param {Adapter} adapter
 */
export const usable = (keys, adapter) => keys.filter(([key]) => !NEEDS[key] || adapter[NEEDS[key]]);
