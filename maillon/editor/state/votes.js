// Who chose what, from the remarks that `maillon merge` leaves on a mention, and how to follow them.

import { say } from "../strings.js";
import { linksOf } from "./links.js";

/** @import {Operation} from "./operations.js" */
/** @import {Sheet} from "./annotated_document.js" */
/** @import {Shown, Span} from "./types.js" */

/**
 * @typedef {{label: string, act: (operation: Operation) => unknown}} Offer
 * @typedef {{sentence: string, offer?: Offer | false}} Vote
 * @typedef {object} Remark
 * @property {Sheet} sheet
 * @property {Shown | undefined} subject The mention that it is about, if that is marked.
 * @property {Record<string, string>} parts
 * @property {Span[]} quoted The place of the words that it quotes.
 */

const QUOTE = "« (?<words>.*?) »(?: at (?<starts>[\\d+]+))?";
const ON_ANOTHER = new RegExp(`^on ${QUOTE}, (?<rest>.*)$`, "s");
const NO_VALUES = { type: null, features: {}, new: 1, antecedents: [] };

/** @type {[string, (parts: Record<string, string>) => string, ((remark: Remark) => Offer | false)?][]} */
const REMARKS = [
  ["marked by (?<names>.*)", ({ names }) => say.votes.marked(names)],
  ["not marked by (?<names>.*)", ({ names }) => say.votes.notMarked(names)],
  ["doubted by (?<names>.*)", ({ names }) => say.votes.doubted(names)],
  [`left out ${QUOTE}, marked by (?<names>.*)`, (x) => say.votes.leftOut(x.words, x.names), mark],
  [`(?<name>.*?) links it to ${QUOTE}`, (x) => say.votes.links(x.name, x.words), join],
  [`(?<name>.*?) keeps it apart from ${QUOTE}`, (x) => say.votes.apart(x.name, x.words), detach],
  ["(?<name>.*) leaves it alone", ({ name }) => say.votes.alone(name), detach],
  ["(?<name>.*) opens a chain with it", ({ name }) => say.votes.opens(name), detach],
  [
    `(?<type>.*?) to ${QUOTE}: only (?<names>.*)`,
    (x) => say.votes.bridge(x.type, x.words, x.names),
    link,
  ],
  ["entity name: (?<votes>.*)", ({ votes }) => say.votes.names(votes)],
  ["(?<name>[^«]+?): (?<votes>.*)", ({ name, votes }) => say.votes.values(name, votes)],
];

/**
 * A remark that names a place comes with an offer to do the same, since words may come many times.
 * @param {Sheet} sheet
 * @param {Shown} shown
 * @param {string} votes
 * @returns {Vote[]}
 */
export function votesOf(sheet, shown, votes) {
  const remarks = votes.split(/; (?![^«]*»)/).filter(Boolean);
  return remarks.map((remark) => {
    const other = ON_ANOTHER.exec(remark)?.groups;
    if (!other) return voteOf(sheet, shown, remark);
    const subject = mentionAt(sheet, placeOf(sheet, other));
    const { sentence, offer } = voteOf(sheet, subject, other.rest);
    return { sentence: say.votes.onAnother(other.words, sentence), offer };
  });
}

/**
 * @param {Sheet} sheet
 * @param {Shown | undefined} subject
 * @param {string} remark
 * @returns {Vote}
 */
function voteOf(sheet, subject, remark) {
  for (const [pattern, phrase, offerFor] of REMARKS) {
    const parts = new RegExp(`^${pattern}$`, "s").exec(remark)?.groups;
    if (!parts) continue;
    const quoted = parts.words ? placeOf(sheet, parts) : [];
    return { sentence: phrase(parts), offer: offerFor?.({ sheet, subject, parts, quoted }) };
  }
  return { sentence: remark };
}

/**
 * It comes alone and bare: the next remarks say what its annotator made of it.
 * @param {Remark} remark
 * @returns {Offer | false}
 */
function mark({ sheet, quoted }) {
  if (!quoted.length || mentionAt(sheet, quoted)) return false;
  return { label: say.markIt, act: (operation) => operation.draw(quoted, null, NO_VALUES) };
}

/**
 * @param {Remark} remark
 * @returns {Offer | false}
 */
function join({ sheet, subject, quoted }) {
  const entity = mentionAt(sheet, quoted)?.entity;
  if (!subject || !entity) return false;
  return { label: say.doSo, act: (operation) => operation.assign(subject, entity) };
}

/**
 * @param {Remark} remark
 * @returns {Offer | false}
 */
function detach({ subject }) {
  if (!subject) return false;
  return { label: say.doSo, act: (operation) => operation.assign(subject, null) };
}

/**
 * @param {Remark} remark
 * @returns {Offer | false}
 */
function link({ sheet, subject, parts, quoted }) {
  const anchor = mentionAt(sheet, quoted);
  if (!subject || !anchor) return false;
  const [id, present] =
    linksOf(sheet, subject.id).find(([, { target }]) => target === anchor.id) ?? [];
  if (id && present?.type === parts.type)
    return { label: say.remove, act: (operation) => operation.unlink(id) };
  return {
    label: say.doSo,
    act: (operation) =>
      id ? operation.retypeLink(id, parts.type) : operation.link(subject, anchor, parts.type),
  };
}

/**
 * A suggestion on that place does not count.
 * @param {Sheet} sheet
 * @param {Span[]} spans
 */
function mentionAt(sheet, spans) {
  const shown = spans.length ? sheet.on(spans) : undefined;
  return shown?.own && shown;
}

/**
 * Empty unless the place is certain.
 * @param {Sheet} sheet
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
