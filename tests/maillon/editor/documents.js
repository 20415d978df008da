// A small document for the tests of the editor's state.

import { Session } from "../../../maillon/editor/state/session.js";
import { keyOf } from "../../../maillon/editor/state/spans.js";

const LINES = [
  "je cherche la gare et elle est loin mais la gare est derrière le musée",
  "il pleut et le musée ferme",
];
const text = LINES.join("\n");
const passages = LINES.map((line) => {
  const start = text.indexOf(line);
  return { start, end: start + line.length, lines: [] };
});
export const layout = { text, passages };

const TABLES = "mentions links names hints rejected declined_links declined_merges confirmed";
export const noWork = () => Object.fromEntries(TABLES.split(" ").map((name) => [name, {}]));

export function spanOf(words, occurrence = 0) {
  const { index } = [...text.matchAll(new RegExp(`\\b${words}\\b`, "g"))][occurrence];
  return [index, index + words.length];
}

export const SUGGESTIONS = [
  ["je", 0, "me"],
  ["la gare", 0, "station"],
  ["elle", 0, "station"],
  ["la gare", 1, "station"],
  ["le musée", 0, "museum"],
  ["il", 0, null],
  ["le musée", 1, "museum"],
];

export function suggestions(listed) {
  const changed = listed.map(([words, occurrence, entity]) => {
    const spans = [spanOf(words, occurrence)];
    const values = { type: null, features: { DEF: "DEF_SPLE" } };
    return { id: `m${keyOf(spans)}`, spans, entity, referring: entity !== null, ...values };
  });
  const answer = { is_whole: true, is_near: false, changed, removed: [], links: [] };
  return { type: "suggestions", answer, isFresh: true };
}

/** Its steps stay on their way, so nothing changes but by the test. */
export function opened(opening = {}) {
  const never = () => new Promise(() => {});
  const listener = { onChange() {}, onNotice() {} };
  const adapter = { save: never, suggestions: never };
  const session = new Session({ layout, work: noWork(), ...opening }, adapter, listener);
  const { state, doc } = session;
  state.apply(suggestions(SUGGESTIONS));
  const mention = (...place) => doc.on([spanOf(...place)]);
  return {
    session,
    state,
    doc,
    mention,
    choose: (...place) => state.apply({ type: "choose", mention: mention(...place).id }),
    chain: (...place) => doc.mentionsOf(mention(...place).entity).map((m) => doc.wordsOf(m)),
  };
}
