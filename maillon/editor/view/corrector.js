// Changing the text. The server does it, and the editor then takes the new text in place of its own.

import { _ } from "../messages.js";
import { Transcript } from "../state/turns.js";
import { correctionReport } from "./correction_report.js";
import { button } from "./dom.js";
import { Replacing } from "./replacing.js";
import { showSourceChanges } from "./source_changes.js";
import { TurnFields } from "./turn_fields.js";

/** @import {Corrected} from "../state/correcting_types.js" */
/** @import {Rewriting} from "../state/turns.js" */
/** @import {Answer, Opening, Span} from "../state/types.js" */
/** @import {Editor} from "./editor.js" */

const PATIENCE_MS = 2000;

/** @param {() => boolean} holds */
async function until(holds) {
  while (!holds()) await new Promise((resolve) => setTimeout(resolve, 10));
}

export class Corrector {
  #isReopening = false;

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.reminder = button(_("Source corrected"), "", () => editor.inTurn(() => this.showSource()));
    this.reminder.className = "source";
    editor.session.adapter.correcting?.onOutdated(() => this.#reopen());
  }

  get transcript() {
    return new Transcript(this.editor.doc.text, this.editor.opening.turns ?? []);
  }

  /** Without one, the gesture ends here, and the person is told what to do instead. */
  get #home() {
    const { correcting } = this.editor.session.adapter;
    if (correcting) return correcting;
    throw new RangeError(
      _(
        "INCEpTION cannot change a text. Leave a note here with Q, and correct the source file. After the export, “maillon convert --onto” carries the annotations onto it.",
      ),
    );
  }

  /** @returns {Span | undefined} */
  get #chosen() {
    const { cursor, selected } = this.editor;
    return cursor.isOpen ? cursor.span : selected?.spans[0];
  }

  draw() {
    this.reminder.hidden = !this.editor.opening.has_source_changed;
  }

  openTurns() {
    const { doc, passage, cursor } = this.editor;
    if (!this.#home || !doc.passages[passage]) return;
    const { start } = doc.passages[passage];
    const chosen = this.#chosen ?? [start, start];
    cursor.close();
    new TurnFields(this.editor, chosen);
  }

  openReplacing() {
    const { doc, cursor, finder } = this.editor;
    if (!this.#home || !doc.passages.length) return;
    const chosen = this.#chosen ?? finder.current;
    cursor.close();
    new Replacing(this.editor, chosen ? doc.wordsOf({ spans: [chosen] }) : "");
  }

  showSource() {
    return showSourceChanges(this.editor, this.#home);
  }

  /**
   * Where annotators' texts differ, takes that of one of them.
   * @param {string} mention The id of the one that shows the dispute.
   * @param {number} rank Among its votes.
   * @param {string} annotator
   */
  settle(mention, rank, annotator) {
    return this.take(() => this.#home.settle({ mention, rank, annotator }));
  }

  /** @param {Rewriting[]} rewritings */
  async rewrite(rewritings) {
    if (rewritings.length) await this.take(() => this.#home.rewrite(rewritings));
  }

  /**
   * As one gesture.
   * @param {() => Promise<Corrected>} correct
   */
  async take(correct) {
    const { editor } = this;
    const { session, doc } = editor;
    const { passage, mention } = editor.state.selection;
    await this.saved();
    const undone = doc.passages.length - doc.done.size;
    const hadDone = doc.done.size;
    const corrected = await correct();
    session.past.push({ step: [], place: { passage, mention }, correction: corrected.id });
    session.future = [];
    this.#show(corrected);
    const isReopened = doc.done.size < hadDone && doc.passages.length - doc.done.size > undone;
    const report = correctionReport(editor, corrected);
    if (report) editor.bars.report(report);
    const said = [
      !report && _("The text is corrected. Ctrl+Z takes it back."),
      isReopened && _("A passage that you had confirmed has to be looked at again."),
    ];
    editor.tell(said.filter(Boolean).join(" "));
    editor.draw();
    // A quick Enter must not confirm the new words before they have their suggestions.
    const deadline = Date.now() + PATIENCE_MS;
    await until(() => session.isFresh || session.hasFailed || Date.now() > deadline);
  }

  /**
   * Where the last gesture is a correction.
   * @param {boolean} undoes Or else it does it again.
   */
  async travel(undoes) {
    const { editor } = this;
    const { past, future } = editor.session;
    const [from, to] = undoes ? [past, future] : [future, past];
    const gesture = from[from.length - 1];
    await this.saved();
    const corrected = await this.#home.travel(gesture.correction ?? "", undoes).catch((error) => {
      // The gestures beyond it have their places in a text that cannot come back.
      if (error instanceof RangeError) from.length = 0;
      throw error;
    });
    to.push(...from.splice(-1));
    editor.bars.dismiss();
    this.#show(corrected);
    editor.tell(undoes ? _("The text is as it was.") : _("The text is corrected again."));
    return gesture;
  }

  /** A step that is still on its way has its places in the present text. */
  async saved() {
    const { saving } = this.editor.session;
    this.editor.outcome.clear();
    await until(() => !saving.count || Boolean(saving.trouble));
    if (saving.count) throw new Error(saving.trouble);
  }

  /** @param {{opening: Opening, answer?: Answer, moved?: Record<string, string>}} news */
  #show({ opening, answer, moved = {} }) {
    const { editor } = this;
    const { selected } = editor;
    editor.cursor.close();
    editor.styles.follow(moved);
    editor.session.takeText(opening, answer);
    editor.view.layOut();
    if (selected?.own) editor.select(editor.doc.mentions.get(selected.id));
    editor.panel.draw();
  }

  /** Another tab or program has changed the text. */
  #reopen() {
    if (this.#isReopening) return;
    this.#isReopening = true;
    const { editor } = this;
    editor.inTurn(async () => {
      try {
        await editor.session.saving.finished();
        const opening = await this.#home.reopen();
        Object.assign(editor.session, { past: [], future: [] });
        this.#show({ opening });
        editor.tell(_("The text has been corrected elsewhere, and is now shown as it is."));
      } finally {
        this.#isReopening = false;
      }
    });
  }
}
