// Searching the text, and what a mention may take in.

import assert from "node:assert/strict";
import { test } from "node:test";

import { layoutOf } from "../../../maillon/editor/inception/passages.js";
import { Speech } from "../../../maillon/editor/state/speech.js";
import { markHits, TextSearch } from "../../../maillon/editor/state/text_search.js";
import { opened } from "./documents.js";

const RULES = { most_words: 60, shortest_cut: 36, most_turns: 10, hinges: [] };
const TEXT = "Zoé : 😀 ma sœur e\u0301tait là (c’est  sûr)\nPaul : Zoé ?";
const TURNS = new Map([
  [6, "Zoé"],
  [TEXT.lastIndexOf("Zoé"), "Paul"],
]);
const speech = new Speech(layoutOf(TEXT, [0, TEXT.indexOf("Paul")], TURNS, RULES), []);
const wordsOf = (spans) => spans.map((span) => TEXT.slice(...span));

test("a hit has the text's own offsets, however its words are spelt", () => {
  const found = (query) => wordsOf(new TextSearch(speech).hits(query));
  assert.deepEqual(found("SOEUR"), ["sœur"]);
  assert.deepEqual(found("était"), ["e\u0301tait"]);
  assert.deepEqual(found("(c'est sur)"), ["(c’est  sûr)"]);
  assert.deepEqual(found(".*"), []);
});

test("the names that INCEpTION shows as lines are in no hit and no mention", () => {
  assert.deepEqual(wordsOf(new TextSearch(speech).hits("zoe")), ["Zoé"]);
  assert.deepEqual(wordsOf(speech.piecesOf([[TEXT.indexOf("sûr"), TEXT.length]])), [
    "sûr)",
    "Zoé ?",
  ]);
});

test("marking the hits leaves a rejection and a confirmed mention alone", () => {
  const { session, doc } = opened();
  const [rejected, confirmed, open] = [...doc.mentions.values()].filter((one) => one.referring);
  session.perform((operation) => operation.reject(rejected));
  session.perform((operation) => operation.assign(confirmed, null));
  const { entity } = doc.mentions.get(confirmed.id);
  const hits = [rejected, confirmed, open].map(({ spans }) => spans[0]);
  assert.equal(
    session.perform((operation) => markHits(operation, hits, "other")),
    1,
  );
  assert.deepEqual(
    hits.map((hit) => doc.on([hit])?.own.entity),
    [undefined, entity, "other"],
  );
});
