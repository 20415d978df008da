// The panel on the chosen mention: why it is a doubt, its likeliest entities, and what can be done.

import { _ } from "../messages.js";
import { ENTER_KEY, NOT_READ } from "../phrases.js";
import { linksOf, linkTypes, suggestedLink } from "../state/links.js";
import { isOnPassage, notesOf, notesOn } from "../state/notes.js";
import { sharesRight } from "../state/record.js";
import { readingsOf, votesOf } from "../state/votes.js";
import { button, fill, h } from "./dom.js";
import { wordingOf } from "./note_actions.js";
import { entityLabel, inContext, percent } from "./quoting.js";
import { typeKeys } from "./type_keys.js";

/** @import {Choices} from "../state/choices.js" */
/** @import {Note} from "../state/notes.js" */
/** @import {Offer} from "../state/votes.js" */
/** @import {Editor} from "./editor.js" */
/** @import {Mention, Reason, Span, Suggestion} from "../state/types.js" */

const MOST_SET_ASIDE = 4;
const ADVICE = [
  _("Read the framed passage, mend what is wrong, and press Enter."),
  _("Wrong mention: right-click it. Missing one: select its words."),
  _(
    "Wrong entity: click the mention and press a digit, or drag its little label onto a mention of the right entity.",
  ),
];
/** @type {Record<string, string>} */
const CLAIMS = {
  "(mention) yes": _("A mention"),
  "(opens an entity) yes": _("A new entity"),
  "(opens an entity) no": _("An entity that was met before"),
  "referring yes": _("Not an expletive"),
  "referring no": _("An expletive"),
};

export class Card {
  element = h("section.card", { "aria-label": _("Mention") });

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
          [values?.type, selected.referring ? "" : _("expletive"), this.statusOf(selected)]
            .filter(Boolean)
            .join(" · "),
        ),
      ),
      h("div.buttons", {}, ...this.#buttons(selected)),
      scrolling(
        this.#features(selected),
        ...this.#notes(notesOn(this.editor.doc, selected.spans)),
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
  statusOf({ own, suggestion, doubtful, isSettled }) {
    const hasVotes = own?.votes.length || this.editor.state.selection.votes.length;
    if (doubtful && (hasVotes || suggestion?.isVote)) return _("disputed");
    if (!isSettled) return _("suggested");
    return doubtful ? _("doubtful") : _("confirmed");
  }

  #onPassage() {
    const { actions, doc, session, passage } = this.editor;
    const isDone = doc.done.has(passage);
    const isUnread = session.lacksSuggestions(passage);
    const shares = sharesRight(session.record);
    const confirming = isUnread
      ? this.#button(_("Confirm it as it is"), `Ctrl+${ENTER_KEY}`, () =>
          actions.confirmPassage(true),
        )
      : this.#button(_("Confirm the passage"), ENTER_KEY, () => actions.confirmPassage());
    return [
      h(
        "h2",
        {},
        _("Passage {number} of {total}", {
          number: Math.min(passage + 1, doc.passages.length),
          total: doc.passages.length,
        }),
      ),
      h(
        "div.buttons",
        {},
        isDone
          ? this.#button(_("Reopen the passage"), "U", () => actions.reopenPassage())
          : confirming,
        this.#button(_("Next doubt"), "D", () => actions.nextDoubt(1)),
        this.#button(_("Note"), "Q", () => this.editor.notes.write()),
      ),
      scrolling(
        ...this.#notes(notesOf(doc).filter((note) => doc.passageOf(note) === passage)),
        isUnread && h("p.reasons.doubt", {}, NOT_READ),
        ...this.#setAside(),
        shares &&
          h(
            "p.record",
            {},
            _("Mentions right lately: {taught}% (the model alone: {untaught}%)", {
              taught: shares.taught,
              untaught: shares.untaught,
            }),
          ),
        h(
          "p.legend.text",
          {},
          h("span.m.suggested", {}, _("suggested")),
          " ",
          h("span.m", {}, _("confirmed")),
          " ",
          h("span.m.suggested.doubtful", {}, _("doubtful")),
        ),
        h("ul", {}, ...ADVICE.map((line) => h("li", {}, line))),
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
    return buttons[0]
      ? [
          h(
            "p",
            {},
            _("After your corrections, these are no longer suggested. Click one to mark it."),
          ),
          h("div.buttons.aside", {}, ...buttons),
        ]
      : [];
  }

  /** @param {Mention} mention */
  #buttons({ referring }) {
    const { actions } = this.editor;
    const { bridging, member, other } = this.editor.opening.relations;
    return [
      this.#button(_("Right"), _("Space"), () => actions.confirmMention()),
      this.#button(_("Reject"), _("Del"), () => actions.reject()),
      this.#button(_("Find entity"), "F", () => actions.searchEntity()),
      this.#button(_("Expletive"), "X", () => actions.toggleExpletive()),
      this.#button(_("Add piece"), "A", () => actions.addPiece()),
      referring && bridging && this.#button(_("Bridging"), "B", () => actions.bridge()),
      referring && member && this.#button(_("Member"), "G", () => actions.addMember()),
      referring &&
        other[0] &&
        this.#button(other[1] ? _("Link") : other[0], "L", () => actions.addLink()),
      this.#button(_("Features"), "T", () => actions.editFeatures()),
      this.#button(_("Entity"), "E", () => this.editor.panel.enter(this.editor.entity)),
      this.#button(_("Note"), "Q", () => this.editor.notes.write()),
    ];
  }

  /** @param {Mention} mention */
  #features({ own, suggestion }) {
    const values = Object.entries((own ?? suggestion)?.features ?? {}).map(([name, value]) => {
      const isPredicted = !own || name in own.predicted;
      const shown = isPredicted ? h("i", { title: _("predicted") }, value) : h("b", {}, value);
      return h("span", {}, `${name} `, shown);
    });
    return values.length > 0 && h("p.features", { translate: false }, ...values);
  }

  /** @param {Note[]} notes */
  #notes(notes) {
    const { doc, notes: actions, state, selected } = this.editor;
    return notes.map((note) => {
      const isCurrent = note.id === state.selection.note;
      const words = selected || isOnPassage(doc, note) ? "" : doc.wordsOf(note);
      return h(
        `p.reasons.noted${isCurrent ? ".current" : ""}`,
        {},
        words && h("small", { lang: "fr" }, `«\u00a0${words}\u00a0» `),
        `${wordingOf(note)} `,
        this.#button(_("Remove"), isCurrent && !selected ? _("Del") : "", () =>
          actions.remove(note),
        ),
      );
    });
  }

  /** @param {Mention} mention */
  #reasons(mention) {
    const { editor } = this;
    const all = [...(mention.own?.votes ?? []), ...editor.state.selection.votes];
    const buttonFor = (/** @type {Offer} */ { label, act }) =>
      this.#button(label, "", () => editor.perform(act));
    const votes = votesOf(editor.doc, mention, all).map(({ sentence, offer, kept, others }, rank) =>
      h(
        "p",
        {},
        `${sentence} `,
        kept && h("b", {}, `${kept} `),
        offer && buttonFor(offer),
        ...others.map(buttonFor),
        ...this.#readings(mention, rank),
      ),
    );
    const hasDoubt = mention.doubtful && !mention.suggestion?.isVote;
    const doubts = hasDoubt && mention.suggestion ? this.#doubts(mention, mention.suggestion) : [];
    const reasons = [...votes, ...doubts];
    if (hasDoubt && !reasons.length)
      reasons.push(h("p", {}, _("It was marked as doubtful in the file that it came from.")));
    return reasons.length
      ? [h(`div.reasons${mention.doubtful ? ".doubt" : ""}`, {}, ...reasons)]
      : [];
  }

  /**
   * Where its vote of that rank is on the text itself, a button for each side.
   * @param {Mention} mention
   * @param {number} rank
   */
  #readings({ id, own }, rank) {
    const vote = own?.votes[rank];
    if (vote?.kind !== "wording" && vote?.kind !== "speaker") return [];
    return readingsOf(vote).map(({ by }) =>
      this.#button(_("As {names}", { names: by.join(", ") }), "", () =>
        this.editor.corrector.settle(id, rank, by[0]),
      ),
    );
  }

  /** @param {Reason} reason */
  #learned({ question, answer, document, before, wording, after }) {
    const claim = CLAIMS[`${question} ${answer}`] ?? `${question} = ${answer}`;
    const isHere = document === this.editor.opening.id;
    const quoted = [before && `…${before}`, h("b", {}, wording), after && `${after}…`];
    return h(
      "p.reasons.learned",
      {},
      isHere
        ? _("* {claim}, as you decided for", { claim })
        : document
          ? _("* {claim}, as you decided in {document} for", { claim, document })
          : _("* {claim}, as you decided in another document for", { claim }),
      h("span", { lang: "fr" }, " «\u00a0", ...quoted, "\u00a0» "),
      isHere && this.#button(_("See it"), "Y", () => this.editor.actions.seeCorrection()),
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
          `${_("It is only {share} likely to be a mention.", { share: percent(score) })} `,
          other &&
            this.#button(_("Take « {words} »", { words: other }), "O", () =>
              actions.takeOtherBoundaries(),
            ),
        ),
      ];
    }
    const entities = known?.choices.map(({ antecedent }) => doc.mentions.get(antecedent)?.entity);
    const rank = entities?.findIndex((entity) => entity && entity !== mention.entity) ?? -1;
    const opensChain = doc.mentionsOf(mention.entity)[0] === mention;
    const rival = known?.choices[rank];
    const isNewLikelier = !opensChain && (known?.alone ?? 0) > (rival?.probability ?? 0);
    const alternative = isNewLikelier
      ? _("It may be a new one: key 0.")
      : rival &&
        _("It may be « {title} »: key {digit}.", {
          title: this.editor.styles.titleOf(entities?.[rank] ?? ""),
          digit: rank + 1,
        });
    return [
      h(
        "p",
        {},
        `${_("Its entity is only {share} likely.", { share: percent(chain_score) })} `,
        alternative,
      ),
    ];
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
        Object.assign(this.#button(type, "", retype), {
          title: _("Make it {type}", { type: next }),
        }),
        h("span", {}, `${source === mention.id ? "→" : "←"} « ${words} »`),
        this.#button(_("Remove"), "", () => editor.perform((operation) => operation.unlink(id))),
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
      h(
        "span",
        {},
        _("Bridging to « {words} »? {share} likely: B, then Enter.", {
          words: editor.doc.wordsOf(link.anchor),
          share: percent(link.score),
        }),
      ),
      this.#button(_("No"), "", decline),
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
      this.#row(0, h("span", {}, _("A new entity")), alone, isFirst),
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

/**
 * The keyboard can reach it, so as to scroll it.
 * @param {import("./dom.js").Child[]} children
 */
const scrolling = (...children) => h("div.scrolling", { tabIndex: 0 }, ...children);
