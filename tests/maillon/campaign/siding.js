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
  const { votes } = doc.mentions.get(id).own;
  let isRejected = false;
  for (const vote of votes) {
    const [{ offer }] = votesOf(doc, doc.mentions.get(id), [vote]);
    const isHers = vote.by.includes(name);
    if (vote.kind === "not-marked") isRejected = isHers;
    else if (vote.kind === "link") {
      if (offer && isHers !== (offer.label === "Remove")) perform(offer.act);
    } else if (name in vote.values) {
      const subject = vote.spans.length ? doc.on(vote.spans) : doc.mentions.get(id);
      perform((operation) => setValue(operation, subject, vote, vote.values[name]));
    } else if (offer && isHers) perform(offer.act);
  }
  const mention = doc.mentions.get(id);
  perform((operation) => (isRejected ? operation.reject(mention) : operation.confirm(mention)));
}

function setValue(operation, subject, { kind, feature }, value) {
  if (kind === "name") operation.rename(subject.entity, value);
  else if (feature !== "referring") operation.setValues(subject, { [feature]: value });
  else if (subject.referring !== (value === "yes")) operation.toggleExpletive(subject);
}
