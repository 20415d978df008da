// Who chose what, in words, and how to follow them.

import { _ } from "../messages.js";
import { linksOf } from "./links.js";
import { keyOf } from "./spans.js";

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
const NO_CHOICE = { kept: "", others: /** @type {Offer[]} */ ([]) };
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
  bounded: rebound,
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
    // In INCEpTION's curation the values are on the votes, and the page cannot set them.
    const isOnRecord = vote.kind === "value" && !vote.link && mention.own?.votes.includes(given);
    const { kept, others } = isOnRecord && subject ? valuesOffered(vote, subject) : NO_CHOICE;
    return { sentence: sentenceOf(doc, vote), offer, kept, others };
  });
}

/**
 * @param {AnnotatedDocument} doc
 * @param {Required<Vote>} vote
 */
function sentenceOf(doc, { kind, by, spans, target, link, feature, values, text }) {
  const names = by.join(", ");
  if (kind === "remark") return text;
  if (kind === "wording" || kind === "speaker") {
    const votes = readingsOf({ kind, values }).map(({ said, by }) => `${said} (${by.join(", ")})`);
    const parts = { votes: votes.join(", "), words: abridged(doc.wordsOf({ spans }), 25) };
    if (kind === "wording") return _("The texts differ: {votes}.", parts);
    return feature
      ? _("The speaker of « {words} » has another name throughout: {votes}.", parts)
      : _("Who says « {words} »? {votes}.", parts);
  }
  if (kind === "left-out")
    return _("Nearby, only {names} marked « {words} », so it is left out.", {
      words: doc.wordsOf({ spans }),
      names,
    });
  const choices = Object.entries(values).map(
    ([name, value]) => `${spelt(feature, value)} (${name})`,
  );
  const words = doc.wordsOf({ spans: target });
  const sentences = {
    marked: () => _("Marked by {names}.", { names }),
    "not-marked": () => _("Not marked by {names}.", { names }),
    bounded: () => _("Marked as « {words} » by {names}.", { words, names }),
    doubted: () => _("Marked as doubtful by {names}.", { names }),
    joined: () => _("{name} links it to « {words} ».", { name: names, words }),
    apart: () => _("{name} keeps it apart from « {words} ».", { name: names, words }),
    alone: () => _("{name} leaves it alone in its chain.", { name: names }),
    opened: () => _("{name} opens a new chain with it.", { name: names }),
    link: () =>
      _("Only {names} drew the link {type} to « {words} ».", { type: link, words, names }),
    name: () => _("Name of the entity: {votes}.", { votes: choices.join(", ") }),
    value: () =>
      feature === "referring"
        ? _("Does it refer? {votes}.", { votes: choices.join(", ") })
        : _("{name}: {votes}.", {
            name: link ? `${link} → « ${words} », ${feature}` : feature,
            votes: choices.join(", "),
          }),
    outvoted: () => _("So Enter leaves it out. Space keeps it."),
    "values-taken": () =>
      _("Confirming takes the values of {who}. T changes them.", { who: names }),
    crossing: () =>
      _("{who} voted for the mention « {words} », which crosses this one.", { who: names, words }),
    features: () => _("Votes for one entity differ on a type or a feature. Check it with T."),
  };
  const sentence = sentences[kind]();
  return spans.length
    ? _("On « {words} »: {sentence}", { words: doc.wordsOf({ spans }), sentence })
    : sentence;
}

/**
 * What the annotators' texts have at a disputed place, each with those who have it.
 * @param {Pick<Vote, "kind" | "values">} vote
 */
export function readingsOf({ kind, values = {} }) {
  return [...new Set(Object.values(values))].map((value) => {
    const by = Object.keys(values).filter((name) => values[name] === value);
    const words = value.replace(/\n(.*)\t/g, (_turn, name) => (name ? ` ¶ ${name} : ` : " ¶ "));
    return {
      said: kind === "speaker" ? spelt("", value) : `«\u00a0${abridged(words.trim(), 80)}\u00a0»`,
      by,
    };
  });
}

/**
 * @param {string} words
 * @param {number} kept At each end.
 */
function abridged(words, kept) {
  return words.length > 2 * kept ? `${words.slice(0, kept)} … ${words.slice(-kept)}` : words;
}

/**
 * @param {string} feature
 * @param {string} value
 */
function spelt(feature, value) {
  if (feature === "referring") return value === "yes" ? _("yes") : _("no");
  return value || _("nothing");
}

/**
 * Which value the mention has now, and how to give it one of the others.
 * @param {Required<Vote>} vote
 * @param {Mention} subject
 */
function valuesOffered({ feature, values }, subject) {
  const { type = null, features = {} } = subject.own ?? {};
  /** @type {Record<string, string | null>} */
  const all = { ...features, type, referring: subject.referring ? "yes" : "no" };
  const present = all[feature] ?? "";
  /** @type {(value: string) => Offer} */
  const offerOf = (value) => ({
    label: _("Take « {words} »", { words: spelt(feature, value) }),
    act: (operation) =>
      feature === "referring"
        ? operation.toggleExpletive(subject)
        : operation.setValues(subject, { [feature]: value }),
  });
  const others = [...new Set(Object.values(values))].filter((value) => value !== present);
  return {
    kept: _("Kept: {value}.", { value: spelt(feature, present) }),
    others: others.map(offerOf),
  };
}

/**
 * @param {Context} context
 * @returns {Offer | undefined}
 */
function rebound({ vote, subject }) {
  if (!subject || keyOf(subject.spans) === keyOf(vote.target)) return undefined;
  return { label: _("Do so"), act: (operation) => operation.resize(subject, vote.target) };
}

/**
 * It comes alone and bare: the next votes say what its annotator made of it.
 * @param {Context} context
 * @returns {Offer | undefined}
 */
function mark({ vote, subject }) {
  if (subject) return undefined;
  return { label: _("Mark it"), act: (operation) => operation.draw(vote.spans, null, NO_VALUES) };
}

/**
 * @param {Context} context
 * @returns {Offer | undefined}
 */
function join({ subject, target }) {
  if (!subject || !target?.entity) return undefined;
  return { label: _("Do so"), act: (operation) => operation.assign(subject, target.entity) };
}

/**
 * @param {Context} context
 * @returns {Offer | undefined}
 */
function detach({ subject }) {
  return subject && { label: _("Do so"), act: (operation) => operation.assign(subject, null) };
}

/**
 * @param {Context} context
 * @returns {Offer | undefined}
 */
function link({ doc, vote, subject, target }) {
  if (!subject || !target) return undefined;
  const [id, present] = linksOf(doc, subject.id).find(([, own]) => own.target === target.id) ?? [];
  if (id && present?.type === vote.link)
    return { label: _("Remove"), act: (operation) => operation.unlink(id) };
  return {
    label: _("Do so"),
    act: (operation) =>
      id ? operation.retypeLink(id, vote.link) : operation.link(subject, target, vote.link),
  };
}

/**
 * The model's suggestion does not count. A mention whose boundaries were disputed may have moved.
 * @param {AnnotatedDocument} doc
 * @param {Span[]} spans
 */
function mentionAt(doc, spans) {
  if (!spans.length) return undefined;
  const mention = doc.on(spans);
  const wasThere = (/** @type {Vote} */ { kind, target = [] }) =>
    kind === "bounded" && keyOf(target) === keyOf(spans);
  const neighbours = [...(doc.touching[doc.passageOf({ spans })] ?? [])];
  return mention?.own || mention?.suggestion?.isVote
    ? mention
    : neighbours.find(({ own }) => own?.votes.some(wasThere));
}
