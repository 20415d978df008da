// The plugin's side of the rules that Python has too.

import { rivalBoundaries } from "../../../maillon/editor/inception/boundaries.js";
import { electChains } from "../../../maillon/editor/inception/election.js";
import { Labeller, wordOf } from "../../../maillon/editor/inception/labeller.js";
import { layoutOf } from "../../../maillon/editor/inception/passages.js";
import { tokensOf, wordsOf } from "../../../maillon/editor/inception/tokens.js";
import { AnnotatedDocument } from "../../../maillon/editor/state/annotated_document.js";
import { EntityStyles } from "../../../maillon/editor/state/entity_styles.js";
import { Wordings } from "../../../maillon/editor/state/wordings.js";

export const tokens = (rules, text) => tokensOf(text, rules);
export const words = (rules, text) => wordsOf(text, tokensOf(text, rules));
export const layout = (rules, text, lineStarts) => layoutOf(text, lineStarts, new Map(), rules);
export const areMade = (_, labels) => labels.map((label) => Boolean(wordOf(label)));

export function labels(rules, text, spans, taken) {
  const labeller = new Labeller(text, tokensOf(text, rules), rules);
  return spans.map((span) => labeller.label(span, (label) => taken.includes(label)));
}

export function wordings(rules, text, listed) {
  const own = new Wordings({ text }, rules);
  return listed.map((words) => [own.keyOf(words), own.nameIn(words)]);
}

export function chains(_, ballots) {
  const elected = electChains(ballots);
  return ballots.map((ballot) => elected.get(ballot) ?? null);
}

export function boundaries({ possessives }, text, places, annotators) {
  const isPossessive = (words) => possessives.includes(text.slice(...words));
  const groups = rivalBoundaries(places, annotators, isPossessive);
  return groups.map((group) => group.map(({ spans }) => spans[0]));
}

export function styles(rules, layout, tables) {
  const doc = new AnnotatedDocument(layout, tables, rules);
  const styles = new EntityStyles(doc, rules);
  styles.settle([...doc.passages.keys()]);
  return doc.starting.flat().map((mention) => ({
    colour: styles.colourOf(mention.entity),
    isPronoun: doc.wordings.isPronoun(mention),
  }));
}
