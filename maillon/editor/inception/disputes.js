// A curation, as the adjudication of a merge. What all annotators agree on goes in by itself, whatever
// they called their chains. Everything else is a doubt, which says who chose what.

import { _, ngettext } from "../messages.js";
import { linksOf } from "../state/links.js";
import { Operation } from "../state/operations.js";
import { cross, hull, keyOf } from "../state/spans.js";
import { percent } from "../view/quoting.js";
import { sum } from "./election.js";
import { wordOf } from "./labeller.js";
import { groupedBy, JOINING } from "./tables.js";
import { curatedAmong, verdictsOn } from "./verdicts.js";
import { Versions } from "./versions.js";

/** @import {Session} from "../state/session.js" */
/** @import {Prediction, Span, Suggestion, Vote} from "../state/types.js" */
/** @import {Client, Snapshot} from "./client.js" */
/** @import {Labels} from "./labels.js" */
/** @import {Marked} from "./plan.js" */
/** @import {Curated, Verdict} from "./verdicts.js" */

/**
 * @typedef {{curated: Curated[], isMerged: boolean}} Curation What the document's note keeps of it.
 * @typedef {Verdict & {entity: string | null}} Decided
 */

export class Disputes {
  /** Whether this document has had any vote. */
  haveArisen = false;
  /** Whether votes are being read, or what is agreed is being saved. */
  isBusy = false;
  #versions;
  #curated;
  #isMerged;
  /** @type {Map<string, Decided> | null} */
  #cache = null;

  /**
   * @param {Client} client
   * @param {Labels} labels
   * @param {Session} session
   * @param {Curation | undefined} noted
   */
  constructor(client, labels, session, noted) {
    this.labels = labels;
    this.session = session;
    this.doc = session.doc;
    this.#versions = new Versions(client, labels.text);
    this.#isMerged = noted?.isMerged ?? false;
    // At first, a curation has what all annotators marked under one label.
    const merged = [...this.doc.work.table("mentions").values()].flatMap(({ spans, entity }) => {
      const label = entity && labels.presentLabel(entity);
      return label ? [/** @type {Curated} */ ([spans, 1, label])] : [];
    });
    this.#curated = noted?.curated ?? merged;
  }

  /** @param {Snapshot} snapshot Of the whole document. */
  take(snapshot) {
    this.#versions.take(snapshot);
    this.#cache = null;
    this.haveArisen ||= this.#versions.byPlace.size + this.#versions.arcs.length > 0;
  }

  /**
   * Reads the votes, a passage at a time, from the one in focus.
   * @param {boolean} mayWrite
   */
  async readOn(mayWrite) {
    const { session, doc } = this;
    if (this.isBusy || !this.haveArisen) return;
    this.isBusy = true;
    try {
      await this.#ask(this.#versions.unnamed);
      const merges = mayWrite && !this.#isMerged;
      const unread = new Set(merges ? doc.passages.keys() : this.#unreadPassages());
      while (unread.size) {
        const numbers = [...unread];
        const number = numbers.find((n) => n >= session.state.selection.passage) ?? numbers[0];
        unread.delete(number);
        await this.#ask(this.#versions.uncompared.filter((one) => doc.passageOf(one) === number));
        if (merges) await this.#mergeAgreed(number);
      }
      this.#isMerged ||= merges;
      if (merges) session.saving.add([], []);
    } finally {
      this.isBusy = false;
    }
  }

  /** @returns {Span[]} The stretches whose disputes are all known. */
  get read() {
    const unread = this.#unreadPassages();
    return this.doc.passages.flatMap(({ start, end }, n) => (unread.has(n) ? [] : [[start, end]]));
  }

  /**
   * @param {(spans: Span[]) => boolean} isCurated
   * @returns {Curation | undefined}
   */
  noted(isCurated) {
    if (!this.haveArisen) return undefined;
    const { annotators } = this.#versions;
    const curated = curatedAmong([...this.#verdicts.values()], annotators, (v) =>
      isCurated(v.spans),
    );
    return { curated, isMerged: this.#isMerged };
  }

  /** @returns {Suggestion[]} */
  suggestions() {
    this.#cache = null;
    const hosted = this.#hostedVotes();
    /** @type {(id: string, spans: Span[], parts: Partial<Suggestion>) => Suggestion} */
    const suggestion = (id, spans, parts) => ({
      ...{ id, spans, entity: null, referring: true, type: null, features: {}, other_span: null },
      ...{ score: 1, chain_score: 1, doubtful: true, fixed: true, isVote: true, ...parts },
    });
    const hasMoved = (/** @type {string} */ place) =>
      this.doc.work.table("mentions").has(`m${place}`);
    const open = [...this.#verdicts].filter(
      ([place, v]) => v.chosen.size && !this.#isOwn(v.spans) && !hasMoved(place),
    );
    const onOwn = [...this.doc.work.table("mentions")].filter(([, { spans }]) => {
      const place = keyOf(spans);
      return hosted.has(place) && !this.#verdicts.get(place)?.chosen.size;
    });
    return [
      ...open.map(([place, { spans, entity, referring, votes, isKept, isOtherBoundary }]) => {
        const doubtful = (votes.length > 0 && !isOtherBoundary) || hosted.has(place);
        return suggestion(`m${place}`, spans, { entity, referring, doubtful, isOutvoted: !isKept });
      }),
      ...onOwn.map(([id, { spans, entity }]) => suggestion(id, spans, { entity })),
    ];
  }

  /**
   * On a disputed mention, the entities on offer are those that somebody chose.
   * @param {Span[]} spans
   * @returns {Prediction | undefined}
   */
  prediction(spans) {
    const chosen = this.#verdicts.get(keyOf(spans))?.antecedents ?? [];
    /** @type {Prediction["antecedents"]} */
    const antecedents = chosen.map((place) => [hull(place), 1]);
    return chosen[0] && { type: null, features: {}, new: 0, antecedents, isGuess: true };
  }

  /**
   * Who chose what, for a mention's card.
   * @param {Span[]} spans
   */
  votesOn(spans) {
    const place = keyOf(spans);
    return [...(this.#verdicts.get(place)?.votes ?? []), ...(this.#hostedVotes().get(place) ?? [])];
  }

  /**
   * The vote to accept for this mention, which brings its type and features along.
   * @param {Marked} mention
   */
  voteFor({ spans, label, referring }) {
    const likeliest = (referring && this.#verdicts.get(keyOf(spans))?.likeliest) || [];
    return (likeliest.find((version) => version.label === label) ?? likeliest[0])?.vid;
  }

  /**
   * A link that at least half of the annotators drew comes with the later of its two ends.
   * @param {Operation} operation
   */
  addLinks(operation) {
    const { doc } = this;
    const isNew = (/** @type {string} */ table, /** @type {string} */ key) =>
      !doc.work.tables[table].has(key) && operation.step.some(([t, k]) => t === table && k === key);
    for (const { type, source, target } of this.#links().filter(({ isKept }) => isKept)) {
      const [from, to] = [source, target].map((end) => doc.on([end])?.id ?? `m${keyOf([end])}`);
      const isDue =
        [from, to].some((id) => isNew("mentions", id)) ||
        isNew("confirmed", String(doc.passageAt(source[0])));
      const canBeLinked = (/** @type {string} */ id) => {
        const end = operation.get("mentions", id);
        return end?.referring && end.spans.length === 1;
      };
      const isDecided =
        operation.get("declined_links", keyOf([source])) ||
        linksOf(doc, from).some(([, link]) => link.target === to);
      if (isDue && !isDecided && canBeLinked(from) && canBeLinked(to))
        operation.set("links", `${from}>${to}`, { type, source: from, target: to });
    }
  }

  /** For the bar. */
  notice() {
    if (!this.haveArisen) return "";
    const { passages, mentions } = this.doc;
    const share = 1 - this.#unreadPassages().size / passages.length;
    if (share < 1)
      return _("Comparing the annotators’ versions: {share}", {
        share: percent(Math.min(share, 0.99)),
      });
    if (this.isBusy) return _("Saving what all annotators agree on");
    const left = sum([...mentions.values()], (m) => Number(m.doubtful));
    return left
      ? ngettext("{count} dispute to settle", "{count} disputes to settle", left)
      : _("No dispute is left");
  }

  /** @param {Parameters<Versions["ask"]>[0]} votes */
  async #ask(votes) {
    if (!votes.length) return;
    await this.#versions.ask(votes);
    this.#cache = null;
    this.session.takeNews();
  }

  #unreadPassages() {
    const { unnamed, uncompared } = this.#versions;
    const { doc } = this;
    return new Set(unnamed.length ? doc.passages.keys() : uncompared.map((v) => doc.passageOf(v)));
  }

  /**
   * It is no gesture, so there is nothing to undo. What INCEpTION could have merged itself and has
   * not, the curator may have deleted.
   * @param {number} passage
   */
  async #mergeAgreed(passage) {
    const { doc, session } = this;
    const operation = new Operation(doc);
    const hosted = this.#hostedVotes();
    for (const [place, { spans, entity, referring, votes, chosen }] of this.#verdicts) {
      if (doc.passageOf({ spans }) !== passage || new Set(chosen.values()).size < 2) continue;
      const isOpen = !this.#isOwn(spans) && !operation.get("rejected", place);
      if (!isOpen || votes.length || hosted.has(place) || operation.get("mentions", `m${place}`))
        continue;
      const values = { type: null, features: {}, predicted: {}, votes: [], doubtful: false };
      const chain = operation.get("hints", `m${place}`)?.entity ?? entity;
      operation.set("hints", `m${place}`, null);
      operation.set("mentions", `m${place}`, { ...values, spans, entity: chain, referring });
    }
    this.addLinks(operation);
    const { step } = operation;
    if (!step.length || session.adapter.objection?.(step)) return;
    session.state.apply({ type: "step", step });
    session.saving.add(step, []);
    session.takeNews();
    await session.saving.finished();
  }

  /** By place. */
  get #verdicts() {
    this.#cache ??= this.#decide();
    return this.#cache;
  }

  #decide() {
    const { byPlace } = this.#versions;
    const curated = this.#curated.filter(([spans]) => !byPlace.has(keyOf(spans)));
    const isPronoun = (/** @type {Span[]} */ spans) =>
      this.labels.functionWords.has(this.doc.wordsOf({ spans }).toLowerCase());
    const isPossessive = (/** @type {Span} */ words) =>
      this.session.opening.possessives.includes(this.doc.text.slice(...words).toLowerCase());
    const verdicts = this.haveArisen
      ? verdictsOn(this.#versions, curated, isPronoun, isPossessive)
      : [];
    const chains = groupedBy(
      verdicts.filter(({ referring }) => referring),
      ({ chain, spans }) => String(chain ?? keyOf(spans)),
    );
    const entities = this.#entitiesOf([...chains.values()]);
    return new Map(
      verdicts.map((one) => [keyOf(one.spans), { ...one, entity: entities.get(one) ?? null }]),
    );
  }

  /**
   * A chain goes where the curator has most of its settled mentions. Until then it has a label that
   * no other entity has: a name if it was given one, and else the commonest.
   * @param {Verdict[][]} chains
   */
  #entitiesOf(chains) {
    const taken = new Set([...this.doc.work.table("mentions").values()].map((m) => m.entity));
    const labelsIn = (/** @type {Verdict[]} */ verdicts) =>
      byFrequency(verdicts.flatMap(({ labels }) => labels.flatMap((label) => label ?? [])));
    /** @type {Map<Verdict, string>} */
    const entities = new Map();
    for (const chain of chains.toSorted((a, b) => b.length - a.length)) {
      const settled = chain.filter(({ isSettled }) => isSettled);
      const core = settled[0] ? settled : chain;
      const labels = labelsIn(core).sort((a, b) => Number(!wordOf(b)) - Number(!wordOf(a)));
      if (!labels.length) continue;
      const [curated] = byFrequency(core.flatMap((v) => this.doc.on(v.spans)?.own?.entity ?? []));
      const free = labels.map((label) => this.labels.keyOf(label)).find((key) => !taken.has(key));
      const entity = curated ?? free ?? `${keyOf(chain[0].spans)}+`;
      taken.add(entity);
      for (const verdict of chain) entities.set(verdict, entity);
    }
    return entities;
  }

  #links() {
    const versions = this.#versions;
    return versions.arcs
      .filter(({ type }) => !JOINING.test(type))
      .map((arc) => {
        const by = versions.votersOf(arc);
        return { ...arc, type: arc.type || "ASSOC", by, isKept: 2 * by.length >= versions.count };
      });
  }

  /**
   * By the place of the mention that shows them, the votes that the text cannot draw: for links, and
   * for mentions that one of the curator's leaves no room for.
   */
  #hostedVotes() {
    const { doc } = this;
    /** @type {{host: Span[], vote: Vote}[]} */
    const hosted = this.#links()
      .filter(({ by }) => by.length < this.#versions.count)
      .map(({ type, source, target, by }) => ({
        host: [source],
        vote: { kind: "link", link: type, target: [target], by },
      }));
    for (const [place, { spans, chosen, isOtherBoundary }] of this.#verdicts) {
      if (isOtherBoundary) continue;
      if (!chosen.size || this.#isOwn(spans) || doc.work.table("rejected").has(place)) continue;
      const host = [...doc.touching[doc.passageOf({ spans })]].find(
        (other) => other.own && other.spans.some((span) => cross(span, spans[0])),
      );
      const by = [...chosen.keys()];
      if (host) hosted.push({ host: host.spans, vote: { kind: "crossing", target: spans, by } });
    }
    const byHost = [...groupedBy(hosted, ({ host }) => keyOf(host))];
    return new Map(byHost.map(([place, all]) => [place, all.map(({ vote }) => vote)]));
  }

  /** @param {Span[]} spans */
  #isOwn(spans) {
    return Boolean(this.doc.on(spans)?.own);
  }
}

/** @param {string[]} values */
function byFrequency(values) {
  const groups = [...groupedBy(values, (value) => value)];
  return groups.sort((a, b) => b[1].length - a[1].length).map(([value]) => value);
}
