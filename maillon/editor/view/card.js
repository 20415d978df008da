// The panel on the chosen mention: why it is a doubt, its likeliest entities, and what can be done.

import { linksOf, linkTypes, suggestedLink } from "../state/links.js";
import { sharesRight } from "../state/record.js";
import { votesOf } from "../state/votes.js";
import { strings } from "../strings.js";
import { button, fill, h } from "./dom.js";
import { entityLabel, inContext, percent } from "./quoting.js";
import { typeKeys } from "./type_keys.js";

/** @import {Choices} from "../state/choices.js" */
/** @import {Editor} from "./editor.js" */
/** @import {Mention, Reason, Span, Suggestion} from "../state/types.js" */

const MOST_SET_ASIDE = 4;

export class Card {
  element = h("section.card", { "aria-label": strings.mention });

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
  }

  draw() {
    const { selected } = this.editor;
    const { choices } = this.editor.state.selection;
    if (!selected) return fill(this.element, ...this.#onPassage());
    const values = selected.own ?? selected.suggestion;
    return fill(
      this.element,
      h(
        "h2.head",
        {},
        h("span", { lang: "fr" }, `« ${this.editor.doc.wordsOf(selected)} »`),
        h(
          "small",
          {},
          [values?.type, selected.referring ? "" : strings.expletive, this.#status(selected)]
            .filter(Boolean)
            .join(" · "),
        ),
      ),
      h("div.buttons", {}, ...this.#buttons(selected)),
      h(
        "div.scrolling",
        {},
        ...this.#reasons(selected),
        selected.suggestion?.reason && this.#learned(selected.suggestion.reason),
        this.#types(),
        ...this.#links(selected),
        this.#suggestedLink(selected),
        choices ? this.#choices(selected, choices) : h("p.soft", {}, "…"),
      ),
    );
  }

  /**
   * @param {string} label
   * @param {string} key
   * @param {() => unknown} action
   */
  #button(label, key, action) {
    return button(label, key, () => this.editor.inTurn(action));
  }

  /** @param {Mention} mention */
  #status({ own, suggestion, doubtful, isSettled }) {
    const hasVotes = own?.votes.length || this.editor.state.selection.votes.length;
    if (doubtful && (hasVotes || suggestion?.isVote)) return strings.disputed;
    if (!isSettled) return strings.suggested;
    return doubtful ? strings.doubt : strings.yours;
  }

  #onPassage() {
    const { actions, doc, session, passage } = this.editor;
    const isDone = doc.done.has(passage);
    const isUnread = session.lacksSuggestions(passage);
    const shares = sharesRight(session.record);
    const confirming = isUnread
      ? this.#button(strings.confirmUnread, `Ctrl+${strings.enterKey}`, () =>
          actions.confirmPassage(true),
        )
      : this.#button(strings.confirmPassage, strings.enterKey, () => actions.confirmPassage());
    return [
      h("h2", {}, strings.passage(Math.min(passage + 1, doc.passages.length), doc.passages.length)),
      h(
        "div.buttons",
        {},
        isDone ? this.#button(strings.reopen, "U", () => actions.reopenPassage()) : confirming,
        this.#button(strings.nextDoubt, "D", () => actions.nextDoubt(1)),
      ),
      h(
        "div.scrolling",
        {},
        isUnread && h("p.reasons.doubt", {}, strings.notRead),
        ...this.#setAside(),
        shares && h("p.record", {}, strings.record(shares.taught, shares.untaught)),
        h(
          "p.legend.text",
          {},
          h("span.m.suggested", {}, strings.suggested),
          " ",
          h("span.m", {}, strings.yours),
          " ",
          h("span.m.suggested.doubtful", {}, strings.doubt),
        ),
        h("ul", {}, ...strings.advice.map((line) => h("li", {}, line))),
      ),
    ];
  }

  /** A suggestion that corrections have hidden leaves no other trace, and it may be right. */
  #setAside() {
    const { actions, doc, session, passage } = this.editor;
    const isMissing = (/** @type {Span} */ span) =>
      doc.passageAt(span[0]) === passage && !doc.on([span]);
    const buttons = session.setAside
      .filter(isMissing)
      .slice(0, MOST_SET_ASIDE)
      .map((span) => this.#button(doc.wordsOf({ spans: [span] }), "", () => actions.draw(span)));
    return buttons[0] ? [h("p", {}, strings.setAside), h("div.buttons.aside", {}, ...buttons)] : [];
  }

  /** @param {Mention} mention */
  #buttons({ referring }) {
    const { actions } = this.editor;
    const { bridging, member, other } = this.editor.opening.relations;
    return [
      this.#button(strings.right, strings.spaceKey, () => actions.confirmMention()),
      this.#button(strings.reject, strings.deleteKey, () => actions.reject()),
      this.#button(strings.search, "F", () => actions.searchEntity()),
      this.#button(strings.expletiveButton, "X", () => actions.toggleExpletive()),
      this.#button(strings.piece, "A", () => actions.addPiece()),
      referring && bridging && this.#button(strings.bridge, "B", () => actions.bridge()),
      referring && member && this.#button(strings.member, "G", () => actions.addMember()),
      referring &&
        other[0] &&
        this.#button(other[1] ? strings.otherLink : other[0], "L", () => actions.addLink()),
      this.#button(strings.features, "T", () => actions.editFeatures()),
      this.#button(strings.entity, "E", () => this.editor.panel.enter(this.editor.entity)),
    ];
  }

  /** @param {Mention} mention */
  #reasons(mention) {
    const { editor } = this;
    const all = [...(mention.own?.votes ?? []), ...editor.state.selection.votes];
    const votes = votesOf(editor.doc, mention, all).map(({ sentence, offer }) =>
      h(
        "p",
        {},
        `${sentence} `,
        offer && this.#button(offer.label, "", () => editor.perform(offer.act)),
      ),
    );
    const hasDoubt = mention.doubtful && !mention.suggestion?.isVote;
    const doubts = hasDoubt && mention.suggestion ? this.#doubts(mention, mention.suggestion) : [];
    const reasons = [...votes, ...doubts];
    if (hasDoubt && !reasons.length) reasons.push(h("p", {}, strings.cameDoubtful));
    return reasons.length
      ? [h(`div.reasons${mention.doubtful ? ".doubt" : ""}`, {}, ...reasons)]
      : [];
  }

  /** @param {Reason} reason */
  #learned({ question, answer, document, before, wording, after }) {
    const claim = strings.claims[`${question} ${answer}`] ?? strings.claimedValue(question, answer);
    const isHere = document === this.editor.opening.id;
    const quoted = [before && `…${before}`, h("b", {}, wording), after && `${after}…`];
    return h(
      "p.reasons.learned",
      {},
      isHere ? strings.learnedHere(claim) : strings.learnedIn(claim, document ?? ""),
      h("span", { lang: "fr" }, " «\u00a0", ...quoted, "\u00a0» "),
      isHere && this.#button(strings.seeIt, "Y", () => this.editor.actions.seeCorrection()),
    );
  }

  /**
   * The weaker of its two scores is the reason.
   * @param {Mention} mention
   * @param {Suggestion} suggestion
   */
  #doubts(mention, { score, chain_score, other_span }) {
    const { doc, actions } = this.editor;
    const known = this.editor.state.selection.choices;
    if (score === 1 && chain_score === 1) return []; // it came from a file that holds no scores
    if (score < chain_score) {
      const other = other_span && !doc.on([other_span]) && doc.wordsOf({ spans: [other_span] });
      return [
        h(
          "p",
          {},
          `${strings.maybeNoMention(percent(score))} `,
          other &&
            this.#button(strings.otherBoundaries(other), "O", () => actions.takeOtherBoundaries()),
        ),
      ];
    }
    const entities = known?.choices.map(({ antecedent }) => doc.mentions.get(antecedent)?.entity);
    const rank = entities?.findIndex((entity) => entity && entity !== mention.entity) ?? -1;
    const opensChain = doc.mentionsOf(mention.entity)[0] === mention;
    const rival = known?.choices[rank];
    const isNewLikelier = !opensChain && (known?.alone ?? 0) > (rival?.probability ?? 0);
    const alternative = isNewLikelier
      ? strings.orNew
      : rival && strings.orEntity(this.editor.styles.titleOf(entities?.[rank] ?? ""), rank + 1);
    return [h("p", {}, `${strings.maybeOtherEntity(percent(chain_score))} `, alternative)];
  }

  #types() {
    const { actions, opening, selected } = this.editor;
    const present = (selected?.own ?? selected?.suggestion)?.type;
    const buttons = typeKeys(opening.values.type).map(([type, letter]) =>
      this.#button(type, `⇧${letter.toUpperCase()}`, () => actions.setType(type)),
    );
    // While the model gives the types, their keys would only take room from the entities.
    return !present && selected?.referring && buttons[0] && h("div.buttons", {}, ...buttons);
  }

  /** @param {Mention} mention */
  #links(mention) {
    const { editor } = this;
    return linksOf(editor.doc, mention.id).map(([id, { type, source, target }]) => {
      const other = editor.doc.mentions.get(source === mention.id ? target : source);
      const words = other ? editor.doc.wordsOf(other) : "";
      const types = [...new Set([...linkTypes(editor.opening.relations), type])];
      const next = types[(types.indexOf(type) + 1) % types.length];
      const retype = () => editor.perform((operation) => operation.retypeLink(id, next));
      return h(
        "p.head",
        {},
        Object.assign(this.#button(type, "", retype), { title: strings.nextType(next) }),
        h("span", {}, `${source === mention.id ? "→" : "←"} « ${words} »`),
        this.#button(strings.remove, "", () => editor.perform((operation) => operation.unlink(id))),
      );
    });
  }

  /** @param {Mention} mention */
  #suggestedLink(mention) {
    const { editor } = this;
    const link = suggestedLink(editor.doc, mention);
    if (!link) return null;
    const decline = () => editor.perform((operation) => operation.declineLink(mention.spans));
    return h(
      "p.head.suggested-link",
      {},
      h("span", {}, strings.maybeBridging(editor.doc.wordsOf(link.anchor), percent(link.score))),
      this.#button(strings.no, "", decline),
    );
  }

  /**
   * @param {Mention} mention
   * @param {Choices} choices
   */
  #choices(mention, { choices, alone }) {
    const { editor } = this;
    const rows = choices.map(({ antecedent, probability }, rank) => {
      const other = editor.doc.mentions.get(antecedent);
      if (!other?.entity) return null;
      const row = this.#row(
        rank + 1,
        entityLabel(editor, other.entity),
        probability,
        other.entity === mention.entity,
      );
      row.dataset.mention = antecedent;
      row.append(inContext(editor, other));
      return row;
    });
    const isFirst = editor.doc.mentionsOf(mention.entity)[0] === mention;
    return h(
      "div.rows.choices",
      {},
      this.#row(0, h("span", {}, strings.newEntity), alone, isFirst),
      ...rows,
    );
  }

  /**
   * @param {number} digit
   * @param {HTMLElement} label
   * @param {number} probability
   * @param {boolean} isCurrent
   */
  #row(digit, label, probability, isCurrent) {
    const row = this.#button("", "", () => this.editor.actions.choose(digit));
    const figure = h(
      "small",
      {},
      `${isCurrent ? "✓ " : ""}${this.editor.state.selection.choices?.isGuess ? "" : percent(probability)}`,
    );
    row.className = "row";
    row.dataset.digit = String(digit);
    row.setAttribute("aria-pressed", String(isCurrent));
    return fill(row, h("span.head", {}, h("kbd", {}, String(digit)), label, figure));
  }
}
