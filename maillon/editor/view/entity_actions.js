// What a person can ask of whole entities, and of groups of mentions.

import { _, ngettext } from "../messages.js";
import { GONE } from "../phrases.js";
import { isSameName, tidied } from "../state/cast.js";
import { mergeEntities, moveMentions, nameEntity } from "../state/entity_gestures.js";
import { reachOf } from "./cast_screen.js";
import { askName, askToMerge } from "./dialogs.js";

/** @import {Recasting} from "../state/entity_gestures.js" */
/** @import {Mention} from "../state/types.js" */
/** @import {Deed} from "./outcome.js" */
/** @import {Editor} from "./editor.js" */

const MOST_NAMED = 4;

export class EntityActions {
  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.doc = editor.doc;
  }

  /**
   * A character, or one with a name, or else the longer, keeps its name, colour and number.
   * @param {string[]} entities
   */
  merge(entities) {
    const { cast } = this.doc;
    const standing = (/** @type {string} */ key) =>
      Number(Boolean(cast.nameOf(key))) + Number(Boolean(cast.characterOf(key)));
    const [into, from] = entities.toSorted(
      (a, b) => standing(b) - standing(a) || this.doc.sizeOf(b) - this.doc.sizeOf(a),
    );
    this.#mergeInto(from, into);
  }

  /** The ticked mentions, or else the chosen one and the rest of its chain. */
  split() {
    const { editor } = this;
    const mentions = editor.state.splitting;
    if (!mentions.length) return editor.actions.explainNoEntity();
    if (mentions.length === this.doc.sizeOf(mentions[0].entity))
      return editor.tell(
        _("That is the whole entity. Choose a later mention, or tick some in the panel."),
      );
    if (editor.state.selection.ticked.length) return this.moveTicked(null);
    const entity = editor.perform((operation) => operation.move(mentions, null));
    this.#report(
      entity,
      {
        said: () =>
          ngettext("Split off {count} mention.", "Split off {count} mentions.", mentions.length),
        isNew: true,
      },
      null,
    );
  }

  /**
   * They go alone. Only a whole name or description takes its pronouns along.
   * @param {string | null} target
   */
  moveTicked(target) {
    const { state } = this.editor;
    this.move(state.selection.ticked.length ? state.splitting : [], target, true);
  }

  /**
   * @param {Mention[]} mentions
   * @param {string | null} target Null is a new entity.
   */
  move(mentions, target, arePicked = false) {
    const { editor } = this;
    const { length } = mentions;
    if (!length || (target && !this.doc.sizeOf(target))) return editor.tell(GONE);
    const source = mentions[0].entity ?? "";
    const isWhole =
      length === this.doc.sizeOf(source) && mentions.every((m) => m.entity === source);
    if (target && isWhole) return this.#mergeInto(source, target);
    const { entity, recasting, hasWholeGroup } = editor.perform((one) =>
      moveMentions(one, mentions, target),
    );
    const said = (/** @type {string} */ title) =>
      target
        ? ngettext(
            "Moved {count} mention to « {title} ».",
            "Moved {count} mentions to « {title} ».",
            length,
            { title },
          )
        : ngettext("Split off {count} mention.", "Split off {count} mentions.", length);
    const forbids = arePicked && !hasWholeGroup ? "joined" : undefined;
    this.#report(entity, { said, isNew: !target, forbids }, recasting);
  }

  /** Takes the offer that followed the move of one mention. */
  moveAlike() {
    const { alike } = this.editor.outcome;
    if (alike) this.move(alike.mentions, alike.entity);
    else
      this.editor.tell(
        _("Move a name or a description first. The others like it are then offered."),
      );
  }

  /** Of the last merge or split, keeps only what she did herself. */
  putBack() {
    const { editor } = this;
    const { moves } = editor.outcome;
    if (!moves.length)
      return editor.tell(_("No suggestion has followed a merge or a split just now."));
    editor.perform((operation) => {
      for (const { mention, from } of moves) operation.settle(mention, from);
    });
    editor.outcome.resume();
    editor.panel.draw();
  }

  /** @param {string} entity */
  rename(entity) {
    const { editor, doc } = this;
    const tracked = doc.track(entity);
    askName(editor, editor.styles.titleOf(entity), (typed) => {
      const present = tracked();
      if (present) this.#name(present, tidied(typed));
      else editor.tell(GONE);
    });
  }

  /**
   * @param {string} entity
   * @param {string} typed
   */
  #name(entity, typed) {
    const { editor, doc } = this;
    const own = doc.cast.characterOf(entity);
    if (!typed && own)
      return editor.tell(_("A character needs a name. To take it out of the cast, press N."));
    const rival = typed && doc.cast.bearersOf(typed).find((other) => other !== entity);
    if (rival) {
      const [from, into] = [doc.track(entity), doc.track(rival)];
      const [title, name] = [entity, rival].map((one) => editor.styles.titleOf(one));
      const question = ngettext(
        "Another entity, with {count} mention, is called « {name} » already. If « {title} » is the same, merge them. If not, cancel and choose another name.",
        "Another entity, with {count} mentions, is called « {name} » already. If « {title} » is the same, merge them. If not, cancel and choose another name.",
        doc.sizeOf(rival),
        { name, title },
      );
      return askToMerge(editor, question, () => this.#mergeInto(from() ?? "", into() ?? ""));
    }
    const absent = [...doc.cast.numbers.keys()].find((c) => c !== own && isSameName(c, typed));
    if (!(own && absent)) return this.#giveName(entity, absent ?? typed, absent);
    const tracked = doc.track(entity);
    const question = _(
      "« {name} » is another character of the cast. If « {title} » is the same, merge them. If not, cancel and choose another name.",
      { name: absent, title: own },
    );
    const warned = `${question} ${reachOf(editor.session.adapter.cast)}`;
    askToMerge(editor, warned, () => this.#giveName(tracked() ?? entity, absent, absent));
  }

  /**
   * @param {string} entity
   * @param {string} name
   * @param {string} [absent] The character of that name, if it has no entity here.
   */
  #giveName(entity, name, absent) {
    const { editor } = this;
    const recasting = editor.perform((operation) => nameEntity(operation, entity, name));
    editor.panel.draw();
    editor.tell(
      [
        absent &&
          _("« {name} » is a character of the cast, so this entity is now that one.", {
            name: absent,
          }),
        inWords(recasting),
      ]
        .join(" ")
        .trim(),
    );
  }

  /**
   * @param {string} from
   * @param {string} into
   */
  #mergeInto(from, into) {
    const { editor, doc } = this;
    if (from === into) return;
    if (!doc.sizeOf(from) || !doc.sizeOf(into)) return editor.tell(GONE);
    const [title, size] = [editor.styles.titleOf(from), doc.sizeOf(from)];
    const { droppedName, recasting } = editor.perform((one) => mergeEntities(one, from, into));
    editor.state.apply({ type: "merged", from, into });
    const said = (/** @type {string} */ kept) =>
      ngettext(
        "Merged « {title} » ({count} mention) into « {kept} ».",
        "Merged « {title} » ({count} mentions) into « {kept} ».",
        size,
        { title, kept },
      );
    this.#report(
      into,
      { said, forbids: "left" },
      recasting,
      droppedName && _("The name « {name} » is dropped.", { name: droppedName }),
    );
  }

  /**
   * @param {string} entity
   * @param {Deed} deed
   * @param {Recasting} recasting
   */
  #report(entity, deed, recasting, note = "") {
    this.editor.outcome.report(entity, deed, [note, inWords(recasting)].filter(Boolean));
    this.editor.panel.draw();
  }
}

/** @param {Recasting} recasting */
function inWords(recasting) {
  if (!recasting) return "";
  const { wordings, character } = recasting;
  const quoted = wordings.map((words) => `«\u00a0${words}\u00a0»`);
  if (quoted.length > MOST_NAMED) quoted.splice(MOST_NAMED, Infinity, "…");
  const changed = ngettext(
    "In the cast of all documents, {wordings} now means the character « {character} ».",
    "In the cast of all documents, {wordings} now mean the character « {character} ».",
    wordings.length,
    { wordings: quoted.join(", "), character },
  );
  return `${changed} ${_("Chains that you have confirmed elsewhere stay as they are.")}`;
}
