import assert from "node:assert/strict";
import { test } from "node:test";

import { Aftermath } from "../../../maillon/editor/state/aftermath.js";
import * as gestures from "../../../maillon/editor/state/entity_gestures.js";
import { EntityStyles } from "../../../maillon/editor/state/entity_styles.js";
import { Session } from "../../../maillon/editor/state/session.js";
import { likelySplits } from "../../../maillon/editor/state/splits.js";
import { Outcome } from "../../../maillon/editor/view/outcome.js";
import { noWork } from "./documents.js";

const WORDS = [
  "Zoé",
  "Mme Roy",
  "elle",
  "Zoé",
  "madame Roy",
  "elle",
  "Luc",
  "Mme Roy",
  "Zoé",
  "il",
];
const text = `et ${WORDS.join(", ")}`;
const spans = [...text.matchAll(/(?<=et |, )[^,]+/g)].map((m) => [m.index, m.index + m[0].length]);
const RULES = {
  pronouns: ["elle", "il"],
  wordings: {
    in_full: { mme: "madame" },
    articles: {},
    prepositions: [],
    titles: { madame: "madame" },
  },
  palette: ["red", "green", "blue"],
  kept_for_characters: 1,
};
const CAST = [
  { wording: "Zoé", character: "Zoé", number: 2 },
  { wording: "Mme Roy", character: "Zoé", number: 2 },
  { wording: "Luc", character: "Luc", number: 3 },
];

/** Each letter is the entity that is suggested for one of the words. */
function story(letters, { cast = [], isChecked = false } = {}) {
  const never = () => new Promise(() => {});
  const rows = cast.map(({ wording, character }) => [wording, { character }]);
  const work = { ...noWork(), cast: Object.fromEntries(isChecked ? rows : []) };
  const layout = { text, passages: [{ start: 0, end: text.length, lines: [] }] };
  const adapter = { save: never, suggestions: never };
  const session = new Session({ layout, work, ...RULES }, adapter, { onChange() {} });
  const { doc } = session;
  const suggest = (entities) => {
    const changed = spans.map((span, n) => {
      return { id: `m${n}`, spans: [span], entity: entities[n], referring: true, features: {} };
    });
    const characters = { z: "Zoé", l: "Luc" };
    const answer = { is_whole: true, changed, removed: [], links: [], cast, characters };
    session.state.apply({ type: "suggestions", answer, isFresh: true });
  };
  suggest(letters);
  return {
    session,
    doc,
    suggest,
    at: (...ranks) => ranks.map((n) => doc.mentions.get(`m${n}`)),
    table: (name) => Object.fromEntries(doc.work.table(name)),
  };
}
const ids = (mentions) => mentions.map(({ id }) => id);

test("an entity's mentions are grouped by wording, with the pronouns last", () => {
  const { doc } = story("zzzzzzlzzl");
  const groups = doc.wordings.groups(doc.mentionsOf("z"));
  assert.deepEqual(
    groups.map(({ words, mentions }) => `${words} ${mentions.length}`),
    ["Zoé 3", "Mme Roy 3", "elle 2"],
  );
});

test("moving a name offers the others, but none that she has confirmed, and no pronoun", () => {
  const { session, doc, at } = story("zzzzxzlzzl");
  const [name, pronoun, other] = at(1, 2, 7);
  session.perform((operation) => operation.assign(name, "l"));
  assert.deepEqual(ids(gestures.wordedAlike(doc, name)), ["m4", "m7"]);
  session.perform((operation) => operation.confirm(other));
  assert.deepEqual(ids(gestures.wordedAlike(doc, name)), ["m4"]);
  session.perform((operation) => operation.assign(pronoun, "l"));
  assert.deepEqual(gestures.wordedAlike(doc, pronoun), []);
});

test("a wording that goes whole becomes a character, and one undoing takes all back", () => {
  const { session, doc, at, table } = story("zzzzzzlzzl", { cast: CAST, isChecked: true });
  const before = doc.work.toTables();
  const { entity } = session.perform((one) => gestures.moveMentions(one, at(1, 4, 7), null));
  assert.deepEqual(table("cast")["Mme Roy"], { character: "Mme Roy" });
  assert.deepEqual(table("names"), { z: "Zoé", [entity]: "Mme Roy" });
  assert.deepEqual(table("mentions"), {});
  session.undo();
  assert.deepEqual(doc.work.toTables(), before);
});

test("where part of a wording goes, the rest stays whatever the model says, and so does the cast", () => {
  const { session, at, suggest, table } = story("zzzzzzlzzl", { cast: CAST });
  const { entity } = session.perform((one) => gestures.moveMentions(one, at(1), null));
  suggest(Array(10).fill(entity));
  assert.deepEqual(
    at(0, 2, 4, 7).map((mention) => mention.entity),
    ["z", "z", "z", "z"],
  );
  assert.deepEqual([table("cast"), table("names")], [{}, {}]);
});

test("a merge of two characters says which name goes, and changes the cast", () => {
  const { session, table } = story("zzzzzzlzzl", { cast: CAST });
  assert.deepEqual(
    session.perform((operation) => gestures.mergeEntities(operation, "l", "z")),
    { droppedName: "Luc", recasting: { wordings: ["Luc"], character: "Zoé" } },
  );
  assert.deepEqual(table("cast"), { Luc: { character: "Zoé" } });
});

for (const isChecked of [true, false]) {
  test(`a confirmed character bears its name only if that was checked (${isChecked})`, () => {
    const { session, table } = story("zzzzzzlzzl", { cast: CAST, isChecked });
    session.perform((operation) => operation.confirmPassage(0));
    assert.deepEqual(table("names"), isChecked ? { z: "Zoé", l: "Luc" } : {});
  });
}

test("a character has the number and the colour of its place, which no other chain takes", () => {
  const styles = new EntityStyles(story("zxxzyylzzl", { cast: CAST }).doc, RULES);
  assert.deepEqual(
    [..."xyzl"].map((entity) => styles.numberOf(entity)),
    ["4", "5", "2", "3"],
  );
  assert.equal(styles.colourOf("z"), "green");
});

test("what moves after a gesture is counted, but not a chain that only changes its key", () => {
  const { session, doc, at, suggest } = story("zzzzzzlxxl");
  const entity = session.perform((operation) => operation.move(at(0), null));
  const aftermath = new Aftermath(doc, entity);
  suggest([entity, "z", entity, "z", "z", "l", "l", "y", "y", "l"]);
  const { joined, left, elsewhere } = aftermath.moves;
  const moved = [joined, left, elsewhere].map((moves) => ids(moves.map(({ mention }) => mention)));
  assert.deepEqual(moved, [["m2"], [], ["m5"]]);
});

test("what is added to a gesture is undone and redone with it", () => {
  const { session, doc, at } = story("zzzzzzlzzl");
  const before = doc.work.toTables();
  session.perform((operation) => operation.move(at(2), "l"));
  session.amend((operation) => {
    for (const mention of at(2, 5)) operation.settle(mention, "x");
  });
  const after = doc.work.toTables();
  session.undo();
  assert.deepEqual([doc.work.toTables(), session.past], [before, []]);
  session.redo();
  assert.deepEqual(doc.work.toTables(), after);
});

for (const [forbids, later, expected] of [
  ["joined", "zzllzllzzl", "zzlzzzlzzl"],
  ["left", "zzlzzzlzzz", "zzlzzzlzzl"],
  [undefined, "zzlzzllzzl", "zzlzzllzzl"],
]) {
  test(`suggestions that would undo a gesture are held, and undone with it (${forbids})`, () => {
    const { session, doc, at, suggest, table } = story("zzzzzzlzzl");
    const outcome = new Outcome({ session, doc, tell() {} });
    session.perform((operation) => operation.settle(at(2)[0], "l"));
    outcome.report("l", { forbids }, []);
    suggest(later);
    session.isFresh = true;
    outcome.onSuggestions();
    assert.equal(doc.starting[0].map(({ entity }) => entity).join(""), expected);
    assert.equal(outcome.moves.length, forbids ? 0 : 1);
    session.undo();
    assert.deepEqual(table("hints"), {});
  });
}

test("a character that is only proposed does not go with one of its mentions", () => {
  const { session, at, table } = story("zzzzzzlzzl", { cast: CAST });
  session.perform((operation) => operation.assign(at(7)[0], null));
  assert.deepEqual(Object.keys(table("hints")), ["m0", "m1"]);
});

test("another person's name is proposed as a split, until she or the cast says otherwise", () => {
  const proposed = (doc) => likelySplits(doc).map(({ group, home }) => [group.words, home]);
  const { session, doc, at } = story("zrzzzzzrzl");
  assert.deepEqual(proposed(doc), [
    ["madame Roy", "r"],
    ["Luc", null],
  ]);
  session.perform((operation) => operation.settle(at(6)[0], "z"));
  assert.equal(proposed(doc).length, 1);
  assert.deepEqual(proposed(story("zzzzzzlzzl", { cast: CAST }).doc), []);
});
