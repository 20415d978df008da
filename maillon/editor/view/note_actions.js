// Leaving notes, and going from one to the next.

import { _ } from "../messages.js";
import { foundAgain, isOnPassage, notesOf, notesOn } from "../state/notes.js";
import { hull, inTextOrder } from "../state/spans.js";
import { askNote } from "./dialogs.js";

/** @import {Note} from "../state/notes.js" */
/** @import {Span} from "../state/types.js" */
/** @import {Editor} from "./editor.js" */

export class NoteActions {
  /**
   * What she typed and did not save. Esc is pressed too often for it to lose that.
   * @type {{text: string, span: Span, typed: string}[]}
   */
  #drafts = [];

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.doc = editor.doc;
  }

  /** The one that a walk has come to. */
  get current() {
    return notesOf(this.doc).find(({ id }) => id === this.editor.state.selection.note);
  }

  /** Opens her own note on these words, or else a new one. */
  write() {
    const span = this.#takeSubject();
    if (!span) return;
    const own = notesOn(this.doc, [span]).filter(({ by }) => !by);
    const note = own.find(({ id }) => id === this.current?.id) ?? own[0];
    const place = { spans: [span] };
    const title =
      span[0] === span[1] || isOnPassage(this.doc, place)
        ? _("Note on this passage")
        : _("Note on « {words} »", { words: this.doc.wordsOf(place) });
    const kept = this.#drafts.find((other) => String(this.#placeOf(other)) === String(span));
    const draft = kept ?? { text: this.doc.text, span, typed: note?.text ?? "" };
    const save = (/** @type {string} */ text) => {
      // Another tab may have corrected the text while she was writing.
      const saved = note && this.doc.work.table("notes").get(note.id);
      const place = saved?.spans[0] ?? this.#placeOf(draft) ?? this.#passage;
      if (place) this.#put(place, text.trim(), note?.id);
      this.#drafts = this.#drafts.filter((other) => other !== draft);
    };
    const present = draft.typed;
    const field = askNote(this.editor, title, present, save, note && (() => this.remove(note)));
    field.oninput = () => {
      draft.typed = field.value;
      if (!this.#drafts.includes(draft)) this.#drafts.push(draft);
    };
  }

  toggleComingBack() {
    const span = this.#takeSubject();
    if (!span) return;
    const flag = notesOn(this.doc, [span]).find(({ text, by }) => !text && !by);
    if (flag) this.remove(flag);
    else this.#put(span, "");
  }

  /** @param {Note} note */
  remove(note) {
    this.editor.perform((operation) => operation.set("notes", note.id, null));
    this.editor.tell(_("The note is removed. Ctrl+Z brings it back."));
  }

  /** @param {number} direction */
  next(direction) {
    const { editor, current } = this;
    const notes = direction > 0 ? notesOf(this.doc) : notesOf(this.doc).reverse();
    const place = editor.place(direction);
    const found = current
      ? notes[notes.findIndex(({ id }) => id === current.id) + 1]
      : notes.find((note) => direction * inTextOrder(note, place) > 0);
    if (notes.length) this.show((found ?? notes[0]).id);
    else editor.tell(_("This document has no note. Q leaves one."));
  }

  /** @param {string} id */
  show(id) {
    const { editor, doc } = this;
    const note = doc.work.table("notes").get(id);
    if (!note) return;
    editor.goTo(doc.passageOf(note));
    editor.select(doc.between(note.spans[0]));
    editor.state.apply({ type: "note", note: id });
  }

  /**
   * The words that are being chosen, or else the current note's, the mention's or the passage's.
   * @returns {Span | undefined}
   */
  #takeSubject() {
    const { cursor, selected } = this.editor;
    const spans = cursor.isOpen ? [cursor.span] : (this.current ?? selected)?.spans;
    cursor.close();
    return spans ? hull(spans) : this.#passage;
  }

  /** @returns {Span | undefined} */
  get #passage() {
    const { start, end } = this.doc.passages[this.editor.passage] ?? {};
    return start === undefined ? undefined : [start, end];
  }

  /** @param {{text: string, span: Span}} draft */
  #placeOf({ text, span }) {
    return foundAgain(span, text, this.doc.text);
  }

  /**
   * @param {Span} span
   * @param {string} text
   * @param {string} [id]
   */
  #put(span, text, id) {
    this.editor.perform((operation) => operation.note(span, text, id));
  }
}

/** @param {Note} note */
export function wordingOf({ text, by }) {
  const said = text || _("Come back to this");
  return by ? _("{name}: {note}", { name: by, note: said }) : said;
}
