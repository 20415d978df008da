import assert from "node:assert/strict";
import { test } from "node:test";
import { EXPLETIVE_HAS_NO_LINK } from "../../../maillon/editor/phrases.js";
import { conflictsIn } from "../../../maillon/editor/state/conflicts.js";
import { obstacleToLink } from "../../../maillon/editor/state/links.js";
import { opened, SUGGESTIONS, suggestions } from "./documents.js";

test("the selection cannot be written to", () => {
  const { state } = opened();
  assert.throws(() => Object.assign(state.selection, { entity: "station" }), TypeError);
});

test("choosing a mention brings its passage into focus", () => {
  const { state, choose } = opened();
  choose("il");
  assert.equal(state.selection.passage, 1);
  state.apply({ type: "focus", passage: 2 });
  assert.equal(state.selection.passage, 1);
  state.apply({ type: "focus", passage: 0 });
  assert.equal(state.chosen, undefined);
});

test("the panel and a pending merge follow an entity that is merged away", () => {
  const { session, state } = opened();
  state.apply({ type: "open", entity: "museum" });
  state.apply({ type: "pending", pending: { kind: "merge", entity: "museum" } });
  session.perform((operation) => operation.merge("museum", "station"));
  state.apply({ type: "merged", from: "museum", into: "station" });
  assert.equal(state.selection.entity, "station");
  assert.equal(state.selection.pending.entity, "station");
});

test("the panel leaves an entity whose mentions the model has withdrawn", () => {
  const { state, mention } = opened();
  state.apply({ type: "open", entity: "museum" });
  state.apply({ type: "tick", mentions: [mention("le musée").id] });
  state.apply(suggestions(SUGGESTIONS.slice(0, 4)));
  assert.equal(state.selection.entity, null);
  assert.deepEqual(state.selection.ticked, []);
});

test("a walk goes on from a mention that was rejected", () => {
  const { session, state, mention, choose } = opened();
  const { spans } = mention("elle");
  choose("elle");
  state.apply({ type: "walk" });
  session.perform((operation) => operation.reject(state.chosen));
  assert.equal(state.selection.mention, null);
  assert.equal(state.selection.isWalking, true);
  assert.deepEqual(state.selection.bookmark, spans);
});

test("choices that come late are not given to the next mention", () => {
  const { state, mention, choose } = opened();
  choose("je");
  state.apply({ type: "choices", mention: mention("elle").id, choices: { choices: [] } });
  assert.equal(state.selection.choices, null);
});

for (const firstChosen of [0, 1]) {
  test(`a split is at the chosen mention, whatever was ticked before (${firstChosen})`, () => {
    const { session, state, mention, choose, chain } = opened();
    choose("la gare", firstChosen);
    state.apply({ type: "open", entity: "station" });
    state.apply({ type: "tick", mentions: [mention("elle").id] });
    assert.deepEqual(state.splitting, [mention("elle")]);
    choose("la gare", 1);
    session.perform((operation) => operation.move(state.splitting, null));
    assert.deepEqual(chain("la gare"), ["la gare", "elle"]);
  });
}

test("after any gestures, the selection names nothing that is gone", () => {
  let seed = 1;
  const pick = (items) => {
    seed = (seed * 48271) % 2147483647;
    return items[seed % items.length];
  };
  for (let run = 0; run < 200; run++) {
    const { session, state, doc } = opened();
    for (let turn = 0; turn < 20 && doc.mentions.size; turn++) {
      const [one, other] = [0, 1].map(() => pick([...doc.mentions.values()]));
      pick([
        () => state.apply({ type: "choose", mention: one.id, keepsTicks: true }),
        () => state.apply({ type: "open", entity: one.entity }),
        () => state.apply({ type: "tick", mentions: [one.id] }),
        () => state.apply({ type: "glance", glance: { mention: one.id } }),
        () => state.apply({ type: "pending", pending: { kind: "merge", entity: one.entity } }),
        () => state.apply(suggestions(SUGGESTIONS.filter(() => pick([true, true, false])))),
        () => session.perform((operation) => operation.reject(one)),
        () => session.perform((operation) => operation.assign(one, other.entity)),
        () => session.perform((operation) => operation.toggleExpletive(one)),
        () => session.undo(),
      ])();
      const { mention, glance, entity, ticked, pending } = state.selection;
      for (const id of [mention, glance?.mention]) assert.ok(!id || doc.mentions.has(id));
      for (const id of [entity, pending?.entity]) assert.ok(!id || doc.entities.has(id));
      for (const id of ticked) assert.equal(doc.mentions.get(id).entity, entity);
    }
  }
});

test("no link is drawn to or from an expletive, to itself, or twice", () => {
  const { session, doc, mention } = opened();
  const link = (source, anchor) => {
    const obstacle = obstacleToLink(doc, mention(source), mention(anchor));
    session.perform((operation) => operation.link(mention(source), mention(anchor), "ASSOC"));
    return obstacle;
  };
  assert.equal(link("il", "je"), EXPLETIVE_HAS_NO_LINK);
  assert.equal(link("je", "il"), EXPLETIVE_HAS_NO_LINK);
  assert.match(link("je", "je"), /two different mentions/);
  assert.equal(link("elle", "je"), null);
  assert.match(link("elle", "je"), /already/);
  assert.equal(session.past.length, 1);
});

test("an expletive gets the value EXPL only in a scheme that has it", () => {
  for (const [is_expletive_a_value, value] of [
    [true, "EXPL"],
    [false, "DEF_SPLE"],
  ]) {
    const { session, mention } = opened({ is_expletive_a_value });
    session.perform((operation) => operation.toggleExpletive(mention("elle")));
    assert.equal(mention("elle").own.features.DEF, value);
  }
});

test("of a refused passage, the mention that the other tab rejected is named", () => {
  const [tab, other] = [opened(), opened()];
  tab.session.perform((operation) => operation.confirmPassage(0));
  other.session.perform((operation) => operation.reject(other.mention("elle")));
  const conflicts = conflictsIn(other.doc, tab.session.past[0].step);
  assert.deepEqual(
    conflicts.map((one) => tab.doc.wordsOf(one)),
    ["elle"],
  );
});
