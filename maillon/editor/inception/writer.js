// Brings INCEpTION's annotations to what is wanted, a request at a time. It looks before and after
// each, so it can be run again after a failure, and it does only what is still missing.

import { _ } from "../messages.js";
import { keyOf } from "../state/spans.js";
import { DOUBT, MENTION, NOTE, PROGRESS } from "./client.js";
import { CHANGED_ELSEWHERE, CLOSED, GESTURES_ARE_OFF, refusedByInception } from "./refusals.js";

/** @import {Span} from "../state/types.js" */
/** @import {Annotation, Arc, Client, Snapshot} from "./client.js" */
/** @import {Page} from "./page.js" */
/** @import {Wanted} from "./tables.js" */

/** More would keep the alternatives of a chosen mention waiting behind them. */
const AT_ONCE = 5;
const SHOWN_IN_LABELS = ["Entity", "Doubt", "Mention"];

export class Writer {
  /**
   * By span, the type and features of a mention that was deleted. Undoing brings them back.
   * @type {Map<string, Map<string, string>>}
   */
  #deleted = new Map();
  /** @type {Annotation | undefined} */
  #holder;
  /** Whether replies have gone undrawn, so that the panel shows another than the selected one. */
  #isPanelBehind = false;
  /** @type {Span} */
  #range = [0, 0];
  /** @type {Snapshot} */
  #seen = {
    text: "",
    owedOffers: [],
    annotations: [],
    offers: [],
    votes: [],
    arcVotes: [],
    arcs: [],
    links: [],
    selected: undefined,
  };

  /**
   * @param {Client} client
   * @param {Page} page
   */
  constructor(client, page) {
    this.client = client;
    this.page = page;
  }

  /**
   * What follows may only touch this range.
   * @param {Span} range
   */
  async turnTo(range) {
    this.#range = range;
    this.page.hidePanel();
    await this.#look();
  }

  /**
   * Accepts those that INCEpTION offers just as they are wanted, which is quicker than drawing them.
   * A vote comes first, whatever its label, since it brings the annotator's type and features along.
   * @param {(Wanted & {vote?: string})[]} all
   */
  async acceptOffered(all) {
    for (let start = 0; start < all.length; start += AT_ONCE) {
      const vids = all.slice(start, start + AT_ONCE).flatMap((one) => this.#offerFor(one) ?? []);
      if (!vids.length) continue;
      // An offer may have been withdrawn meanwhile. `put` then draws the mention, or finds out why not.
      const earlier = this.page.errors();
      this.#isPanelBehind = true;
      await this.page.undrawn(vids, () => {
        for (const vid of vids) this.client.send("selectAnnotation", vid);
        return this.#look();
      });
      for (const error of this.page.errors()) if (!earlier.includes(error)) error.remove();
    }
  }

  /**
   * Accepts all that the saving recommender offers, and returns what is then in that range.
   * @param {Span} range
   */
  async acceptOwed(range) {
    if (this.client.isClosed) throw new Error(CLOSED);
    await this.page.acceptOwed(() => this.turnTo(range));
    return this.#seen.annotations;
  }

  /** @param {string} content */
  async putNote(content) {
    for (const isRepeated of [false, true]) {
      if (isRepeated || !this.#holder || this.#isPanelBehind || !this.page.values().has(NOTE))
        this.#holder = await this.#selectHolder();
      const holder = this.#holder;
      let stored = "";
      const error = await this.#errorOf(async () => {
        this.#fillIn(NOTE, content, isRepeated);
        stored = await this.client.noteOn(holder);
      });
      if (stored === content) return;
      this.#failIfRefused(error);
    }
    throw new RangeError(refusedByInception());
  }

  /**
   * Whether a mention there has a type or features to get back.
   * @param {Span} span
   */
  hasValuesFor(span) {
    return Boolean(this.#deleted.get(keyOf([span]))?.size);
  }

  /**
   * Returns the span that it has in the end, since INCEpTION widens one to whole tokens.
   * @param {Wanted} wanted
   * @param {boolean} isNew If not, it is not made again once somebody has deleted it.
   */
  async put(wanted, isNew) {
    if (!isNew && !this.#on(wanted).length) throw new RangeError(CHANGED_ELSEWHERE);
    const span = this.#on(wanted).length ? wanted.span : await this.#draw(wanted);
    for (const { vid } of this.#on({ ...wanted, span })) {
      const now = () => this.#seen.annotations.find((annotation) => annotation.vid === vid);
      const { number, label, doubtful } = wanted;
      await this.#set(vid, "Mention", number, () => now()?.number === number);
      await this.#set(vid, "Entity", label, () => now()?.label === label);
      await this.#set(vid, "Doubt", doubtful ? DOUBT : "", () => now()?.doubtful === doubtful);
      if (wanted.layer === MENTION) await this.#restoreValues(vid, span);
    }
    return span;
  }

  /**
   * @param {Wanted} from
   * @param {Span} span
   */
  async move(from, span) {
    let reached = span;
    for (const { vid } of this.#on({ ...from, span }).length ? [] : this.#on(from)) {
      const now = () => this.#seen.annotations.find((annotation) => annotation.vid === vid)?.span;
      const hasMoved = () => keyOf([now() ?? from.span]) !== keyOf([from.span]);
      const isWithin = from.span[0] <= span[0] && span[1] <= from.span[1];
      const move = () => this.client.send("moveSpanAnnotation", vid, [span]);
      // A span that shrinks by less than a token snaps back, and that is no refusal.
      if (isWithin) this.#failIfRefused(await this.#try(move));
      else await this.#insist(move, hasMoved);
      reached = now() ?? span;
    }
    return reached;
  }

  /** @param {Wanted} unwanted */
  async remove(unwanted) {
    for (const { vid, layer, span } of this.#on(unwanted)) {
      if (layer === MENTION && this.page.canWrite(MENTION)) {
        await this.#select(vid);
        const values = [...this.page.values()].filter(
          ([t, x]) => x && !SHOWN_IN_LABELS.includes(t),
        );
        this.#deleted.set(keyOf([span]), new Map(values));
      }
      // With an arc on it, INCEpTION would only open a window to ask.
      await this.#deleteArcs(vid, () => true);
      await this.#delete(vid);
    }
  }

  /** @param {Span} span */
  async reject(span) {
    const isThere = (/** @type {Annotation} */ offer) => isOn(offer, { layer: MENTION, span });
    for (const { label } of this.#seen.offers.filter(isThere)) {
      const offer = this.#seen.offers.find((other) => isThere(other) && other.label === label);
      if (offer) await this.#try(() => this.client.send("triggerExtensionAction", offer.vid));
    }
  }

  /**
   * @param {Span} source
   * @param {Span} target
   * @param {string} type
   */
  async link(source, target, type) {
    const [from, to] = [source, target].map((span) => this.#on({ layer: MENTION, span })[0]?.vid);
    if (!from || !to) throw new RangeError(CHANGED_ELSEWHERE);
    const arc = () => this.#seen.arcs.find((one) => one.source === from && one.target === to);
    await this.#select(from);
    const draw = () => this.client.send("createRelationAnnotation", from, to, null);
    await this.#insist(draw, () => Boolean(arc()?.vid));
    await this.#set(arc()?.vid ?? "", "Type", type, () => arc()?.type === type);
  }

  /**
   * @param {Span} source
   * @param {(type: string, target: Span | undefined) => boolean} isUnwanted
   */
  async unlink(source, isUnwanted) {
    const spanOf = (/** @type {string} */ vid) =>
      this.#seen.annotations.find((annotation) => annotation.vid === vid)?.span;
    for (const { vid } of this.#on({ layer: MENTION, span: source })) {
      const matches = (/** @type {Arc} */ arc) =>
        arc.source === vid && isUnwanted(arc.type, spanOf(arc.target));
      if (!this.#seen.arcs.some(matches)) continue;
      await this.#select(vid);
      await this.#deleteArcs(vid, matches);
    }
  }

  /**
   * For requests whose result no look would show.
   * @param {() => Promise<unknown>} requests
   */
  async checked(requests) {
    this.#failIfRefused(await this.#errorOf(requests));
  }

  /**
   * Shows it in INCEpTION's own panel.
   * @param {Wanted} wanted
   */
  async select(wanted) {
    const [annotation] = this.#on(wanted);
    if (annotation) await this.#select(annotation.vid);
  }

  /** @param {{layer: string, span: Span, number?: string}} wanted */
  #on(wanted) {
    const { number = "" } = wanted;
    const found = this.#seen.annotations.filter((annotation) => isOn(annotation, wanted));
    // Pieces that Maillon numbered say where their mention is, and two mentions can share one.
    const isOthers = (/** @type {string} */ own) => own !== number && own.includes("-");
    return found.filter((piece) => !isOthers(piece.number));
  }

  /** @param {Wanted & {vote?: string}} wanted */
  #offerFor(wanted) {
    const present = this.#on(wanted);
    const vote = this.#seen.votes.find((one) => one.vid === wanted.vote && isOn(one, wanted));
    if (vote && !present.length) return vote.vid;
    // On a span that has a label already, accepting would stack a second annotation.
    if (!present.every(({ label }) => wanted.label && !label)) return undefined;
    const { offers, owedOffers } = this.#seen;
    return [...owedOffers, ...offers].find((o) => isOn(o, wanted) && o.label === wanted.label)?.vid;
  }

  /** The annotation that holds the note lies before the first letter. */
  async #selectHolder() {
    await this.turnTo([0, 1]);
    const find = () => this.#seen.annotations.find(({ layer }) => layer === PROGRESS);
    if (!find()) await this.#drawOn(PROGRESS, [0, 0], () => Boolean(find()));
    const holder = /** @type {Annotation} */ (find());
    await this.#select(holder.vid);
    return holder;
  }

  /**
   * Which layer is drawn on is one of the person's settings, so it is put back.
   * @param {string} layer
   * @param {Span} span
   * @param {() => boolean} isDone
   */
  async #drawOn(layer, span, isDone) {
    if (!this.page.canWrite(layer)) throw new RangeError(GESTURES_ARE_OFF);
    if (this.#isPanelBehind && this.#seen.selected) await this.#select(this.#seen.selected);
    this.page.borrowLayer(layer);
    try {
      await this.#insist(() => this.client.send("createSpanAnnotation", [span]), isDone);
    } finally {
      if (this.page.returnLayer()) await this.#look();
    }
  }

  /** @param {Wanted} wanted */
  async #draw({ layer, span }) {
    const before = this.#seen.annotations;
    const isNew = (/** @type {Annotation} */ { vid, span: [start, end] }) =>
      start < span[1] && span[0] < end && !before.some((old) => old.vid === vid);
    const drawn = () => this.#seen.annotations.find(isNew);
    await this.#drawOn(layer, span, () => Boolean(drawn()));
    const made = /** @type {Annotation} */ (drawn());
    const isTwin = made.layer === MENTION && before.some((old) => isOn(old, made));
    if (made.layer === layer && !isTwin) return made.span;
    await this.#delete(made.vid);
    throw new RangeError(
      isTwin
        ? _("INCEpTION takes whole words, and those are a mention already.")
        : GESTURES_ARE_OFF,
    );
  }

  /**
   * @param {string} vid
   * @param {Span} span
   */
  async #restoreValues(vid, span) {
    for (const [title, value] of this.#deleted.get(keyOf([span])) ?? []) {
      await this.#select(vid);
      this.#failIfRefused(await this.#try(() => this.page.set(title, value)));
    }
    this.#deleted.delete(keyOf([span]));
  }

  /**
   * @param {string} vid
   * @param {string} title
   * @param {string} value
   * @param {() => boolean} isDone
   */
  async #set(vid, title, value, isDone) {
    if (isDone()) return;
    await this.#select(vid);
    await this.#insist((isRepeated) => this.#fillIn(title, value, isRepeated), isDone);
  }

  /**
   * @param {string} title
   * @param {string} value
   * @param {boolean} isRepeated
   */
  #fillIn(title, value, isRepeated) {
    if (this.client.isClosed) throw new Error(CLOSED);
    if (!this.page.set(title, value, isRepeated))
      throw new RangeError(
        _("INCEpTION’s panel shows no field “{title}”, so it could not be set.", { title }),
      );
  }

  /**
   * @param {string} vid The selected annotation, whose arcs are then all drawn.
   * @param {(arc: Arc) => boolean} isUnwanted
   */
  async #deleteArcs(vid, isUnwanted) {
    const own = this.#seen.arcs.filter((arc) => arc.source === vid || arc.target === vid);
    for (const arc of own.filter(isUnwanted)) if (arc.vid) await this.#delete(arc.vid);
  }

  /** @param {string} vid */
  #select(vid) {
    const select = () => {
      this.#isPanelBehind = false;
      this.client.send("selectAnnotation", vid);
    };
    return this.#insist(select, () => this.#seen.selected === vid && !this.#isPanelBehind);
  }

  /** @param {string} vid */
  async #delete(vid) {
    const isGone = () =>
      [...this.#seen.annotations, ...this.#seen.arcs].every((a) => a.vid !== vid);
    const remove = () => this.client.send("deleteAnnotation", vid);
    // An arc that is not drawn has no vid to be seen by, so the first request always goes.
    this.#failIfRefused(await this.#try(remove));
    await this.#insist(remove, isGone);
  }

  /**
   * A request that had no effect and left no error may have been lost, so it goes once more.
   * @param {(isRepeated: boolean) => unknown} request
   * @param {() => boolean} isDone
   */
  async #insist(request, isDone) {
    for (let tries = 0; !isDone(); tries++) {
      if (tries === 2) throw new RangeError(refusedByInception());
      const error = await this.#try(() => request(tries > 0));
      if (!isDone()) this.#failIfRefused(error);
    }
  }

  /**
   * Returns the error that INCEpTION has shown for it, if any.
   * @param {() => unknown} request
   */
  async #try(request) {
    return this.#errorOf(() => {
      request();
      return this.#look();
    });
  }

  /** @param {() => Promise<unknown>} requests */
  async #errorOf(requests) {
    const earlier = this.page.errors();
    await requests();
    const error = this.page.errors().find((one) => !earlier.includes(one));
    return error?.textContent?.trim();
  }

  /** @param {string | undefined} error */
  #failIfRefused(error) {
    if (error) throw new RangeError(refusedByInception(error));
  }

  async #look() {
    this.#seen = await this.client.look(this.#range);
  }
}

/**
 * @param {Annotation} annotation
 * @param {{layer: string, span: Span}} place
 */
const isOn = (annotation, { layer, span }) =>
  annotation.layer === layer && annotation.span[0] === span[0] && annotation.span[1] === span[1];
