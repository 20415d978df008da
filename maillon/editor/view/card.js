// The panel on the chosen mention: why it is a doubt, its likeliest entities, and what can be done.

import { linksOf, linkTypes, suggestedLink } from "../state/links.js";
import { votesOf } from "../state/votes.js";
import { say } from "../strings.js";
import { button, fill, h } from "./dom.js";
import { entityLabel, inContext, percent } from "./quoting.js";
import { typeKeys } from "./type_keys.js";

/** @import {Choices} from "../state/choices.js" */
/** @import {Editor} from "./editor.js" */
/** @import {Shown, Suggestion} from "../state/types.js" */

export class Card {
  element = h("section.card", { "aria-label": say.mention });

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
  }

  draw() {
    const { selected, knownChoices } = this.editor;
    if (!selected) return fill(this.element, ...this.#onPassage());
    const state = selected.isSettled ? say.yours : say.suggested;
    const values = selected.own ?? selected.suggestion;
    return fill(
      this.element,
      h(
        "h2.head",
        {},
        h("span", { lang: "fr" }, `« ${this.editor.sheet.wordsOf(selected)} »`),
        h(
          "small",
          {},
          [values?.type, selected.referring ? "" : say.expletive, state]
            .filter(Boolean)
            .join(" · "),
        ),
      ),
      h("div.buttons", {}, ...this.#buttons()),
      h(
        "div.scrolling",
        {},
        ...this.#reasons(selected),
        this.#types(),
        ...this.#links(selected),
        this.#suggestedLink(selected),
        knownChoices ? this.#choices(selected, knownChoices) : h("p.soft", {}, "…"),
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

  #onPassage() {
    const { actions, sheet, session, passage } = this.editor;
    const isDone = sheet.done.has(passage);
    const isUnread = session.lacksSuggestions(passage);
    const confirming = isUnread
      ? this.#button(say.confirmUnread, `Ctrl+${say.enterKey}`, () => actions.confirmPassage(true))
      : this.#button(say.confirmPassage, say.enterKey, () => actions.confirmPassage());
    return [
      h("h2", {}, say.passage(Math.min(passage + 1, sheet.passages.length), sheet.passages.length)),
      h(
        "div.buttons",
        {},
        isDone ? this.#button(say.reopen, "U", () => actions.reopenPassage()) : confirming,
        this.#button(say.nextDoubt, "D", () => actions.nextDoubt(1)),
      ),
      h(
        "div.scrolling",
        {},
        isUnread && h("p.reasons.doubt", {}, say.notRead),
        h(
          "p.legend.text",
          {},
          h("span.m.suggested", {}, say.suggested),
          " ",
          h("span.m", {}, say.yours),
          " ",
          h("span.m.suggested.doubtful", {}, say.doubt),
        ),
        h("ul", {}, ...say.advice.map((line) => h("li", {}, line))),
      ),
    ];
  }

  #buttons() {
    const { actions, cursor } = this.editor;
    const { bridging, member, other } = this.editor.opening.relations;
    return [
      this.#button(say.right, say.spaceKey, () => actions.confirmMention()),
      this.#button(say.reject, say.deleteKey, () => actions.reject()),
      this.#button(say.search, "F", () => actions.searchEntity()),
      this.#button(say.expletiveButton, "X", () => actions.toggleExpletive()),
      this.#button(say.piece, "A", () => cursor.open(true)),
      bridging && this.#button(say.bridge, "B", () => actions.bridge()),
      member && this.#button(say.member, "G", () => actions.addMember()),
      other[0] && this.#button(other[1] ? say.otherLink : other[0], "L", () => actions.addLink()),
      this.#button(say.features, "T", () => actions.editFeatures()),
      this.#button(say.entity, "E", () => this.editor.panel.enter(this.editor.entity)),
    ];
  }

  /** @param {Shown} shown */
  #reasons(shown) {
    const { editor } = this;
    const votes = votesOf(editor.sheet, shown, shown.own?.votes || editor.votes).map(
      ({ sentence, offer }) =>
        h(
          "p",
          {},
          `${sentence} `,
          offer && this.#button(offer.label, "", () => editor.perform(offer.act)),
        ),
    );
    const hasDoubt = shown.doubtful && !shown.suggestion?.isVote;
    const doubts = hasDoubt && shown.suggestion ? this.#doubts(shown, shown.suggestion) : [];
    const reasons = [...votes, ...doubts];
    if (hasDoubt && !reasons.length) reasons.push(h("p", {}, say.cameDoubtful));
    return reasons.length
      ? [h(`div.reasons${shown.doubtful ? ".doubt" : ""}`, {}, ...reasons)]
      : [];
  }

  /**
   * The weaker of its two scores is the reason.
   * @param {Shown} shown
   * @param {Suggestion} suggestion
   */
  #doubts(shown, { score, chain_score, other_span }) {
    const { sheet, actions, knownChoices } = this.editor;
    if (score < chain_score) {
      const other = other_span && !sheet.on([other_span]) && sheet.wordsOf({ spans: [other_span] });
      return [
        h(
          "p",
          {},
          `${say.maybeNoMention(percent(score))} `,
          other &&
            this.#button(say.otherBoundaries(other), "O", () => actions.takeOtherBoundaries()),
        ),
      ];
    }
    const entities = knownChoices?.choices.map(
      ({ antecedent }) => sheet.shown.get(antecedent)?.entity,
    );
    const rank = entities?.findIndex((entity) => entity && entity !== shown.entity) ?? -1;
    const opensChain = sheet.mentionsOf(shown.entity)[0] === shown;
    const rival = knownChoices?.choices[rank];
    const isNewLikelier = !opensChain && (knownChoices?.alone ?? 0) > (rival?.probability ?? 0);
    const alternative = isNewLikelier
      ? say.orNew
      : rival && say.orEntity(this.editor.looks.titleOf(entities?.[rank] ?? ""), rank + 1);
    return [h("p", {}, `${say.maybeOtherEntity(percent(chain_score))} `, alternative)];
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

  /** @param {Shown} shown */
  #links(shown) {
    const { editor } = this;
    return linksOf(editor.sheet, shown.id).map(([id, { type, source, target }]) => {
      const other = editor.sheet.shown.get(source === shown.id ? target : source);
      const words = other ? editor.sheet.wordsOf(other) : "";
      const types = [...new Set([...linkTypes(editor.opening.relations), type])];
      const next = types[(types.indexOf(type) + 1) % types.length];
      const retype = () => editor.perform((operation) => operation.retypeLink(id, next));
      return h(
        "p.head",
        {},
        Object.assign(this.#button(type, "", retype), { title: say.nextType(next) }),
        h("span", {}, `${source === shown.id ? "→" : "←"} « ${words} »`),
        this.#button(say.remove, "", () => editor.perform((operation) => operation.unlink(id))),
      );
    });
  }

  /** @param {Shown} shown */
  #suggestedLink(shown) {
    const { editor } = this;
    const link = suggestedLink(editor.sheet, shown);
    if (!link) return null;
    const decline = () => editor.perform((operation) => operation.declineLink(shown.spans));
    return h(
      "p.head.suggested-link",
      {},
      h("span", {}, say.maybeBridging(editor.sheet.wordsOf(link.anchor), percent(link.score))),
      this.#button(say.no, "", decline),
    );
  }

  /**
   * @param {Shown} shown
   * @param {Choices} choices
   */
  #choices(shown, { choices, alone }) {
    const { editor } = this;
    const rows = choices.map(({ antecedent, probability }, rank) => {
      const mention = editor.sheet.shown.get(antecedent);
      if (!mention?.entity) return null;
      const row = this.#row(
        rank + 1,
        entityLabel(editor, mention.entity),
        probability,
        mention.entity === shown.entity,
      );
      row.dataset.mention = antecedent;
      row.append(inContext(editor, mention));
      return row;
    });
    const isFirst = editor.sheet.mentionsOf(shown.entity)[0] === shown;
    return h(
      "div.rows.choices",
      {},
      this.#row(0, h("span", {}, say.newEntity), alone, isFirst),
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
      `${isCurrent ? "✓ " : ""}${this.editor.knownChoices?.isGuess ? "" : percent(probability)}`,
    );
    row.className = "row";
    row.dataset.digit = String(digit);
    row.setAttribute("aria-pressed", String(isCurrent));
    return fill(row, h("span.head", {}, h("kbd", {}, String(digit)), label, figure));
  }
}
