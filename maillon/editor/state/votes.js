// Who chose what, in words, and how to follow them.

import { strings } from "../strings.js";
import { linksOf } from "./links.js";

/** @import {Operation} from "./operations.js" */
/** @import {AnnotatedDocument} from "./annotated_document.js" */
/** @import {Mention, Span, Vote} from "./types.js" */

/**
 * @typedef {{label: string, act: (operation: Operation) => unknown}} Offer
 * @typedef {object} Context
 * @property {AnnotatedDocument} doc
 * @property {Required<Vote>} vote
 * @property {Mention | undefined} subject The mention that it is about, if that is marked.
 * @property {Mention | undefined} target Likewise, the one that it points at.
 */

const NO_VALUES = { type: null, features: {}, new: 1, antecedents: [] };
export const BLANK_VOTE = {
  by: [],
  spans: [],
  target: [],
  link: "",
  feature: "",
  values: {},
  text: "",
};

/** @type {Partial<Record<Vote["kind"], (context: Context) => Offer | undefined>>} */
const OFFERS = {
  "left-out": mark,
  joined: join,
  apart: detach,
  alone: detach,
  opened: detach,
  link,
};

/**
 * A vote that names a place comes with an offer to do the same, since words may come many times.
 * @param {AnnotatedDocument} doc
 * @param {Mention} mention
 * @param {Vote[]} votes
 */
export function votesOf(doc, mention, votes) {
  return votes.map((given) => {
    const vote = { ...BLANK_VOTE, ...given };
    const subject = vote.spans.length ? mentionAt(doc, vote.spans) : mention;
    const offer = OFFERS[vote.kind]?.({ doc, vote, subject, target: mentionAt(doc, vote.target) });
    return { sentence: sentenceOf(doc, vote), offer };
  });
}

/**
 * @param {AnnotatedDocument} doc
 * @param {Required<Vote>} vote
 */
function sentenceOf(doc, { kind, by, spans, target, link, feature, values, text }) {
  const phrases = strings.votes;
  const names = by.join(", ");
  if (kind === "remark") return text;
  if (kind === "left-out") return phrases.leftOut(doc.wordsOf({ spans }), names);
  const spelt = (/** @type {string} */ value) =>
    feature === "referring"
      ? phrases[value === "yes" ? "yes" : "no"]()
      : value || phrases.nothing();
  const choices = Object.entries(values).map(([name, value]) => `${spelt(value)} (${name})`);
  const words = doc.wordsOf({ spans: target });
  const sentences = {
    marked: () => phrases.marked(names),
    "not-marked": () => phrases.notMarked(names),
    doubted: () => phrases.doubted(names),
    joined: () => phrases.links(names, words),
    apart: () => phrases.apart(names, words),
    alone: () => phrases.alone(names),
    opened: () => phrases.opens(names),
    link: () => phrases.bridge(link, words, names),
    name: () => phrases.names(choices.join(", ")),
    value: () =>
      phrases.values(link ? `${link} → « ${words} », ${feature}` : feature, choices.join(", ")),
    outvoted: () => phrases.outvoted(),
    "values-taken": () => phrases.valuesTaken(names),
    crossing: () => phrases.crossing(names, words),
    features: () => phrases.features(),
  };
  const sentence = sentences[kind]();
  return spans.length ? phrases.onAnother(doc.wordsOf({ spans }), sentence) : sentence;
}

/**
 * It comes alone and bare: the next votes say what its annotator made of it.
 * @param {Context} context
 * @returns {Offer | undefined}
 */
function mark({ vote, subject }) {
  if (subject) return undefined;
  return { label: strings.markIt, act: (operation) => operation.draw(vote.spans, null, NO_VALUES) };
}

/**
 * @param {Context} context
 * @returns {Offer | undefined}
 */
function join({ subject, target }) {
  if (!subject || !target?.entity) return undefined;
  return { label: strings.doSo, act: (operation) => operation.assign(subject, target.entity) };
}

/**
 * @param {Context} context
 * @returns {Offer | undefined}
 */
function detach({ subject }) {
  return subject && { label: strings.doSo, act: (operation) => operation.assign(subject, null) };
}

/**
 * @param {Context} context
 * @returns {Offer | undefined}
 */
function link({ doc, vote, subject, target }) {
  if (!subject || !target) return undefined;
  const [id, present] = linksOf(doc, subject.id).find(([, own]) => own.target === target.id) ?? [];
  if (id && present?.type === vote.link)
    return { label: strings.remove, act: (operation) => operation.unlink(id) };
  return {
    label: strings.doSo,
    act: (operation) =>
      id ? operation.retypeLink(id, vote.link) : operation.link(subject, target, vote.link),
  };
}

/**
 * A suggestion on that place does not count.
 * @param {AnnotatedDocument} doc
 * @param {Span[]} spans
 */
function mentionAt(doc, spans) {
  const mention = spans.length ? doc.on(spans) : undefined;
  return mention?.own ? mention : undefined;
}
