// Who chose what, from the remarks that `maillon merge` leaves on a mention, and how to follow them.

import { strings } from "../strings.js";
import { linksOf } from "./links.js";

/** @import {Operation} from "./operations.js" */
/** @import {AnnotatedDocument} from "./annotated_document.js" */
/** @import {Mention, Span} from "./types.js" */

/**
 * @typedef {{label: string, act: (operation: Operation) => unknown}} Offer
 * @typedef {{sentence: string, offer?: Offer | false}} Vote
 * @typedef {object} Remark
 * @property {AnnotatedDocument} doc
 * @property {Mention | undefined} subject The mention that it is about, if that is marked.
 * @property {Record<string, string>} parts
 * @property {Span[]} quoted The place of the words that it quotes.
 */

const QUOTE = "« (?<words>.*?) »(?: at (?<starts>[\\d+]+))?";
const ON_ANOTHER = new RegExp(`^on ${QUOTE}, (?<rest>.*)$`, "s");
const NO_VALUES = { type: null, features: {}, new: 1, antecedents: [] };

/** @type {[string, (parts: Record<string, string>) => string, ((remark: Remark) => Offer | false)?][]} */
const REMARKS = [
  ["marked by (?<names>.*)", ({ names }) => strings.votes.marked(names)],
  ["not marked by (?<names>.*)", ({ names }) => strings.votes.notMarked(names)],
  ["doubted by (?<names>.*)", ({ names }) => strings.votes.doubted(names)],
  [
    `left out ${QUOTE}, marked by (?<names>.*)`,
    (x) => strings.votes.leftOut(x.words, x.names),
    mark,
  ],
  [`(?<name>.*?) links it to ${QUOTE}`, (x) => strings.votes.links(x.name, x.words), join],
  [
    `(?<name>.*?) keeps it apart from ${QUOTE}`,
    (x) => strings.votes.apart(x.name, x.words),
    detach,
  ],
  ["(?<name>.*) leaves it alone", ({ name }) => strings.votes.alone(name), detach],
  ["(?<name>.*) opens a chain with it", ({ name }) => strings.votes.opens(name), detach],
  [
    `(?<type>.*?) to ${QUOTE}: only (?<names>.*)`,
    (x) => strings.votes.bridge(x.type, x.words, x.names),
    link,
  ],
  ["entity name: (?<votes>.*)", ({ votes }) => strings.votes.names(votes)],
  ["(?<name>[^«]+?): (?<votes>.*)", ({ name, votes }) => strings.votes.values(name, votes)],
];

/**
 * A remark that names a place comes with an offer to do the same, since words may come many times.
 * @param {AnnotatedDocument} doc
 * @param {Mention} mention
 * @param {string} votes
 * @returns {Vote[]}
 */
export function votesOf(doc, mention, votes) {
  const remarks = votes.split(/; (?![^«]*»)/).filter(Boolean);
  return remarks.map((remark) => {
    const other = ON_ANOTHER.exec(remark)?.groups;
    if (!other) return voteOf(doc, mention, remark);
    const subject = mentionAt(doc, placeOf(doc, other));
    const { sentence, offer } = voteOf(doc, subject, other.rest);
    return { sentence: strings.votes.onAnother(other.words, sentence), offer };
  });
}

/**
 * @param {AnnotatedDocument} doc
 * @param {Mention | undefined} subject
 * @param {string} remark
 * @returns {Vote}
 */
function voteOf(doc, subject, remark) {
  for (const [pattern, phrase, offerFor] of REMARKS) {
    const parts = new RegExp(`^${pattern}$`, "s").exec(remark)?.groups;
    if (!parts) continue;
    const quoted = parts.words ? placeOf(doc, parts) : [];
    return { sentence: phrase(parts), offer: offerFor?.({ doc, subject, parts, quoted }) };
  }
  return { sentence: remark };
}

/**
 * It comes alone and bare: the next remarks say what its annotator made of it.
 * @param {Remark} remark
 * @returns {Offer | false}
 */
function mark({ doc, quoted }) {
  if (!quoted.length || mentionAt(doc, quoted)) return false;
  return { label: strings.markIt, act: (operation) => operation.draw(quoted, null, NO_VALUES) };
}

/**
 * @param {Remark} remark
 * @returns {Offer | false}
 */
function join({ doc, subject, quoted }) {
  const entity = mentionAt(doc, quoted)?.entity;
  if (!subject || !entity) return false;
  return { label: strings.doSo, act: (operation) => operation.assign(subject, entity) };
}

/**
 * @param {Remark} remark
 * @returns {Offer | false}
 */
function detach({ subject }) {
  if (!subject) return false;
  return { label: strings.doSo, act: (operation) => operation.assign(subject, null) };
}

/**
 * @param {Remark} remark
 * @returns {Offer | false}
 */
function link({ doc, subject, parts, quoted }) {
  const anchor = mentionAt(doc, quoted);
  if (!subject || !anchor) return false;
  const [id, present] =
    linksOf(doc, subject.id).find(([, { target }]) => target === anchor.id) ?? [];
  if (id && present?.type === parts.type)
    return { label: strings.remove, act: (operation) => operation.unlink(id) };
  return {
    label: strings.doSo,
    act: (operation) =>
      id ? operation.retypeLink(id, parts.type) : operation.link(subject, anchor, parts.type),
  };
}

/**
 * A suggestion on that place does not count.
 * @param {AnnotatedDocument} doc
 * @param {Span[]} spans
 */
function mentionAt(doc, spans) {
  const mention = spans.length ? doc.on(spans) : undefined;
  return mention?.own && mention;
}

/**
 * Empty unless the place is certain.
 * @param {AnnotatedDocument} doc
 * @param {Record<string, string>} quote
 * @returns {Span[]}
 */
function placeOf({ text }, { words, starts }) {
  if (!starts && text.indexOf(words) !== text.lastIndexOf(words)) return [];
  const offsets = starts?.split("+").map(Number) ?? [text.indexOf(words)];
  const pieces = offsets.length > 1 ? words.split(" … ") : [words];
  if (!pieces.every((piece, rank) => text.startsWith(piece, offsets[rank]))) return [];
  return pieces.map((piece, rank) => [offsets[rank], offsets[rank] + piece.length]);
}
