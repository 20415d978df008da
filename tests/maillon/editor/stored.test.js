// What is kept between two visits: the plugin's notes, and a browser's unsaved steps.

import assert from "node:assert/strict";
import { test } from "node:test";

import { currentNote } from "../../../maillon/editor/inception/migrations.js";
import { InPreferences } from "../../../maillon/editor/inception/note_stores.js";
import { Notes } from "../../../maillon/editor/inception/notes.js";
import { layoutOf } from "../../../maillon/editor/inception/passages.js";
import { AnnotatedDocument } from "../../../maillon/editor/state/annotated_document.js";
import { Work } from "../../../maillon/editor/state/work.js";
import { layout, opened, SUGGESTIONS, spanOf, suggestions } from "./documents.js";

const [FIRST] = layout.passages;
const RELEASED_NOTE = {
  time: 1,
  confirmed: [[FIRST.start, FIRST.end]],
  rejected: ["71-73", "74-79,92-97"],
  hints: [[[83, 91], "musée #16"]],
  names: { "musée #16": "Orsay" },
  apart: ["link:83-91", "Léa #2 Léa+ #40"],
};
const labels = { keyOf: (label) => label, labelOf: (key) => key };
const read = (stored, starts) =>
  new Notes({ isInDocument: false }, labels, layout.passages, currentNote(stored)).read(starts);

async function written(work, first = {}) {
  let preferences = {};
  const client = {
    preferences: async () => preferences,
    keepPreferences: async (kept) => {
      preferences = JSON.parse(JSON.stringify(kept));
    },
  };
  const store = new InPreferences({ client, checked: (requests) => requests() }, "key");
  await new Notes(store, labels, layout.passages, first).write(work);
  return preferences.key;
}

test("a note of the release opens whole, and again once it is written anew", async () => {
  const tables = read(RELEASED_NOTE, [0]);
  assert.deepEqual(tables, {
    mentions: {},
    links: {},
    names: { "musée #16": "Orsay" },
    hints: { "m83-91": { spans: [[83, 91]], entity: "musée #16" } },
    rejected: {
      "71-73": { spans: [[71, 73]] },
      "74-79,92-97": {
        spans: [
          [74, 79],
          [92, 97],
        ],
      },
    },
    notes: {},
    cast: {},
    declined_links: { "83-91": { spans: [[83, 91]] } },
    declined_merges: { "Léa #2 Léa+ #40": { entities: ["Léa #2", "Léa+ #40"] } },
    confirmed: { 0: { spans: [[FIRST.start, FIRST.end]] } },
  });
  const note = await written(new Work(tables), currentNote(RELEASED_NOTE));
  assert.deepEqual(read(note, [0]), tables);
  assert.equal(currentNote(note).cutsAtFirstPause, true);
});

test("a document that the release began keeps its passages", () => {
  const text = `${"mot ".repeat(39)}pause, ${"mot ".repeat(15)}virgule, ${"mot ".repeat(10)}fin`;
  const rules = { most_words: 60, shortest_cut: 36, most_turns: 10, hinges: [] };
  const firstCut = (stored) => {
    const { cutsAtFirstPause } = currentNote(stored);
    const [{ end }] = layoutOf(text, [0], new Map(), rules, cutsAtFirstPause).passages;
    return text.slice(0, end).split(" ").at(-1);
  };
  assert.equal(firstCut(RELEASED_NOTE), "pause,");
  assert.equal(firstCut(undefined), "virgule,");
});

test("a note without counts holds until every mention is gone", () => {
  assert.deepEqual(Object.keys(read(RELEASED_NOTE, [0]).confirmed), ["0"]);
  assert.deepEqual(read(RELEASED_NOTE, []).confirmed, {});
});

test("a document that was reset has no confirmed passage, and all its suggestions", async () => {
  const { session, doc } = opened();
  session.perform((operation) => operation.confirmPassage(0));
  const note = await written(doc.work);
  const starts = doc.starting[0].map(({ spans }) => spans[0][0]);
  assert.equal(new AnnotatedDocument(layout, read(note, starts)).done.size, 1);
  const reset = new AnnotatedDocument(layout, read(note, []));
  reset.receive(suggestions(SUGGESTIONS).answer, true);
  assert.equal(reset.done.size, 0);
  assert.equal(reset.mentions.size, SUGGESTIONS.length);
});

test("the release's unsaved steps are shown, sent as records, and can be undone", () => {
  const { session, doc, mention } = opened();
  const place = spanOf("elle");
  const step = [
    ["rejected", place.join("-"), null, true],
    ["apart", "link:0-2", null, true],
    ["apart", "0-2+ 11-18", null, true],
    ["confirmed", "1", null, true],
    ["mentions", "m0-2", null, { spans: [[0, 2]], entity: "me", referring: true, votes: "" }],
  ];
  session.recall({ sending: [], waiting: [step], past: [{ step, place: {} }], future: [] });
  const { start, end } = layout.passages[1];
  assert.deepEqual(session.saving.sending[0], [
    ["rejected", place.join("-"), null, { spans: [place] }],
    ["declined_links", "0-2", null, { spans: [[0, 2]] }],
    ["declined_merges", "0-2+ 11-18", null, { entities: ["0-2+", "11-18"] }],
    ["confirmed", "1", null, { spans: [[start, end]] }],
    ["mentions", "m0-2", null, { spans: [[0, 2]], entity: "me", referring: true, votes: [] }],
  ]);
  assert.equal(mention("elle"), undefined);
  session.undo();
  assert.equal(doc.mentions.size, SUGGESTIONS.length);
});
