// The passage in focus changes only in answer to a gesture, and Enter confirms only what was seen.

import assert from "node:assert/strict";
import { test } from "node:test";

import { Session } from "../../../maillon/editor/state/session.js";
import { layout, noWork, SUGGESTIONS, spanOf, suggestions } from "./documents.js";

const FIRST = ["je", "la gare", "elle", "la gare", "le musée"];
const without = (...words) => SUGGESTIONS.filter(([one]) => !words.includes(one));
const settled = () => new Promise((resolve) => setImmediate(resolve));

/** A session whose model says what the test tells it to. */
async function watched({ mock }, read = [[0, layout.text.length]]) {
  mock.timers.enable({ apis: ["setTimeout"] });
  const model = { listed: read.length ? SUGGESTIONS : [], read, answer: {} };
  const adapter = {
    save: async () => ({ refused: 0, isStale: false }),
    status: async () => null,
    suggestions: async () => {
      const { answer } = suggestions(model.listed);
      return { ...answer, read: model.read, is_finished: true, ...model.answer };
    },
  };
  const listener = { onChange() {}, onNotice: assert.fail };
  const session = new Session({ layout, work: noWork() }, adapter, listener);
  const { doc, state } = session;
  session.start();
  await settled();
  mock.timers.tick(1000);
  return {
    session,
    state,
    doc,
    model,
    mention: (...place) => doc.on([spanOf(...place)]),
    shown: (passage) => doc.starting[passage].map((mention) => doc.wordsOf(mention)),
    hear(listed) {
      model.listed = listed;
      session.takeNews();
      return settled();
    },
    enter() {
      const { passage } = state.selection;
      session.perform((operation) => operation.confirmPassage(passage));
      state.apply({ type: "focus", passage: passage + 1 });
      return settled();
    },
  };
}

test("the background changes every passage but the one in focus", async (context) => {
  const { session, shown, hear, mention } = await watched(context);
  await hear([...without("je", "elle", "il"), ["elle", 0, "other"], ["loin", 0, "far"]]);
  assert.deepEqual([shown(0), shown(1)], [FIRST, ["le musée"]]);
  assert.equal(mention("elle").entity, "station");
  assert.equal(session.hasJustChanged, false);
});

test("Enter confirms what is shown, and nothing that was held back", async (context) => {
  const { doc, shown, hear, enter } = await watched(context);
  await hear([...without("je"), ["loin", 0, "far"]]);
  await enter();
  assert.deepEqual(shown(0), FIRST);
  assert.equal(doc.work.table("mentions").size, FIRST.length);
  await hear([]);
  assert.deepEqual(shown(0), FIRST);
});

test("the next gesture brings what was held back, which is not sent again", async (context) => {
  const { session, model, shown, hear, mention } = await watched(context);
  await hear(without("je"));
  model.answer = { is_whole: false, changed: [] };
  session.perform((operation) => operation.reject(mention("elle")));
  await settled();
  assert.deepEqual(shown(0), ["la gare", "la gare", "le musée"]);
});

test("choosing a mention brings nothing, and leaving the passage does", async (context) => {
  const { state, shown, hear, mention } = await watched(context);
  await hear(without("je"));
  state.apply({ type: "choose", mention: mention("je").id });
  assert.deepEqual([shown(0), state.chosen], [FIRST, mention("je")]);
  state.apply({ type: "focus", passage: 1 });
  assert.deepEqual(shown(0), FIRST.slice(1));
});

test("a change that the background takes back is never shown", async (context) => {
  const { state, model, shown, hear } = await watched(context);
  await hear(without("je"));
  model.answer = { is_whole: false };
  await hear(SUGGESTIONS);
  state.apply({ type: "focus", passage: 1 });
  assert.deepEqual(shown(0), FIRST);
});

test("a passage that was not read gets its suggestions at once", async (context) => {
  const { session, model, shown, hear } = await watched(context, []);
  model.read = [[0, layout.text.length]];
  await hear(SUGGESTIONS);
  assert.deepEqual([shown(0), session.hasJustChanged], [FIRST, true]);
});

test("what Enter taught the next passage has to be seen, which takes a moment", async (context) => {
  const { session, model, shown, enter } = await watched(context);
  model.listed = without("il");
  await enter();
  assert.deepEqual([shown(1), session.hasJustChanged], [["le musée"], true]);
  context.mock.timers.tick(1000);
  assert.equal(session.hasJustChanged, false);
});

test("an answer that leaves the next passage as it is holds nobody up", async (context) => {
  const { session, model, enter } = await watched(context);
  model.listed = SUGGESTIONS.slice(5);
  await enter();
  assert.equal(session.hasJustChanged, false);
});

test("a mention chosen before a gesture's answer outlasts that answer", async (context) => {
  const { session, state, model, shown, mention } = await watched(context);
  model.listed = without("je", "la gare", "elle");
  session.perform((operation) => operation.reject(mention("je")));
  state.apply({ type: "choose", mention: mention("elle").id });
  await settled();
  assert.deepEqual([shown(0), state.chosen], [["elle", "le musée"], mention("elle")]);
});
