// A simulated adjudicator, who knows only what the card says, and uses the editor's own gestures.

import { AnnotatedDocument } from "../../../maillon/editor/state/annotated_document.js";
import { Operation } from "../../../maillon/editor/state/operations.js";
import { votesOf } from "../../../maillon/editor/state/votes.js";

/** Goes through the doubts in order, sides with one annotator at each, and returns the steps. */
export function sideWith(name, layout, tables) {
  const doc = new AnnotatedDocument(layout, tables);
  const steps = [];
  const perform = (act) => {
    const operation = new Operation(doc);
    act(operation);
    steps.push(operation.step);
    doc.apply(operation.step);
  };
  for (const { id } of doc.starting.flat()) {
    if (doc.mentions.get(id).doubtful) settle(name, doc, id, perform);
  }
  return steps;
}

function settle(name, doc, id, perform) {
  const card = () => votesOf(doc, doc.mentions.get(id), doc.mentions.get(id).own.votes);
  const leftOut = [];
  let isRejected = false;
  for (const rank of card().keys()) {
    const { sentence: whole, offer } = card()[rank];
    const [, other, sentence] = /^(?:On « (.*?) »: )?(.*)$/s.exec(whole);
    const isHers = new RegExp(`\\b${name}\\b`).test(sentence);
    const [, feature, votes] = /^(.*?)[:?] (.*\))\.$/s.exec(sentence) ?? [];
    if (sentence.startsWith("Not marked")) isRejected ||= isHers;
    else if (sentence.startsWith("Nearby") && isHers) perform((o) => leftOut.push(offer.act(o)));
    else if (sentence.startsWith("Only")) {
      if (offer && isHers !== (offer.label === "Remove")) perform(offer.act);
    } else if (feature && isHers) {
      const marked = leftOut.map((key) => doc.mentions.get(key));
      const subject = other
        ? marked.findLast((m) => doc.wordsOf(m) === other.replace(/\s+/g, " "))
        : doc.mentions.get(id);
      const [, value] = new RegExp(`([^,]*) \\(${name}\\)`).exec(votes);
      perform((operation) => setValue(operation, subject, feature, value.trim()));
    } else if (offer && isHers) perform(offer.act);
  }
  const mention = doc.mentions.get(id);
  perform((operation) => (isRejected ? operation.reject(mention) : operation.confirm(mention)));
}

function setValue(operation, subject, feature, said) {
  const value = said === "nothing" ? "" : said;
  if (feature === "Name of the entity") operation.rename(subject.entity, value);
  else if (feature !== "Does it refer") operation.setValues(subject, { [feature]: value });
  else if (subject.referring !== (value === "yes")) operation.toggleExpletive(subject);
}
