// Tabs on a real review, without their pages: the editor's own session, gestures and adapter.

import { adapterFor, json } from "../../maillon/editor/review_calls.js";
import { Session } from "../../maillon/editor/state/session.js";

const { fetch } = globalThis;
const tabs = [];

/** It hears nothing of another tab until it saves. Returns its number. */
export async function open(address) {
  globalThis.fetch = (route, options) => fetch(new URL(route, address), options);
  const opening = await json("opening");
  const adapter = adapterFor(opening);
  const { save } = adapter;
  const tab = { opening, notices: [], line: Promise.resolve(), taken: [], refused: 0 };
  adapter.status = async () => null;
  adapter.save = async (steps, neededEntities) => {
    await tab.line;
    const outcome = await save(steps, neededEntities);
    tab.refused += outcome.refused;
    tab.taken.push(...steps.filter((_, rank) => !outcome.ranks.includes(rank)));
    return outcome;
  };
  const listener = { onChange() {}, onNotice: (message) => tab.notices.push(message) };
  tab.session = new Session(opening, adapter, listener);
  tab.session.start();
  tabs.push(tab);
  await wait(tabs.length - 1);
  return tabs.length - 1;
}

/** Until all is saved, and the suggestions have followed. */
export async function wait(number) {
  const { session, notices } = tabs[number];
  while (session.saving.count || !session.isFresh || session.isReading) {
    if (session.hasFailed || session.saving.trouble)
      throw new Error(session.saving.trouble || notices);
    await new Promise((resolve) => setTimeout(resolve, 5));
  }
}

/** Each gesture is a name, and two numbers that choose what it acts on. */
export function operate(number, gestures) {
  const { session, opening } = tabs[number];
  const { doc } = session;
  const pick = (items, n) => items[n % items.length];
  for (const [name, one, two] of gestures) {
    const [a, b] = [one, two].map((n) => pick(doc.starting.flat(), n));
    const word = pick(opening.words, two);
    const passage = one % doc.passages.length;
    const act = {
      confirmPassage: (o) => o.confirmPassage(passage),
      reopenPassage: (o) => o.reopenPassage(passage),
      draw: (o) => doc.on([word]) || o.draw([word], a?.entity, { type: "N", features: {} }),
      reject: (o) => a && o.reject(a),
      resize: (o) => a && o.resize(a, [...a.spans.slice(two % 2), word]),
      assign: (o) => a && o.assign(a, b.entity),
      expletive: (o) => a && o.toggleExpletive(a),
      link: (o) => a && o.link(a, b, pick(["ASSOC", "MEMBRE"], two)),
      declineLink: (o) => a && o.declineLink(a.spans),
      declineMerge: (o) => a?.entity && b.entity && o.declineMerge([a.entity, b.entity]),
      values: (o) => a && o.setValues(a, { GENRE: pick(["", "F"], two), type: "X" }),
      merge: (o) => a?.entity && b.entity && o.merge(a.entity, b.entity),
      split: (o) => a?.entity && o.move([a], pick([null, b.entity], two)),
      rename: (o) => a?.entity && o.rename(a.entity, pick(["", "Zoé"], two)),
      confirmEntity: (o) => a?.entity && o.confirmEntity(a.entity),
    }[name];
    if (act) session.perform(act);
    else session[name]();
  }
}

export function undoAll(number) {
  const { session } = tabs[number];
  while (session.past.length) session.undo();
  session.future = [];
  return wait(number);
}

export function hearNews(number) {
  tabs[number].session.takeNews(true);
  return wait(number);
}

export function cutLine(number) {
  const tab = tabs[number];
  tab.line = new Promise((resolve) => Object.assign(tab, { mend: resolve }));
}

/** Returns the steps that the server then took, and how many it has refused so far. */
export async function mendLine(number) {
  const tab = tabs[number];
  tab.mend();
  await tab.session.saving.finished();
  return [tab.taken.splice(0), tab.refused];
}

/** What the page would tell the person. */
export function told(number) {
  const { session, notices } = tabs[number];
  return { refused: session.refusal?.count ?? 0, notices };
}

export function ownMentions(number) {
  const { doc } = tabs[number].session;
  const own = [...doc.mentions.values()].filter((mention) => mention.own);
  return own.map(({ id, own }) => [id, doc.wordsOf(own), own.referring, own.entity]);
}

/** A call of the last document that was opened. */
export const ask = json;
