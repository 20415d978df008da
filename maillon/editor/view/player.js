// Playing the turn that is in focus, from the recording.

import { _ } from "../messages.js";

/** @import {Editor} from "./editor.js" */

export class Player {
  audio = new Audio();
  #end = Number.POSITIVE_INFINITY;

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
    this.audio.preload = "none";
    const { recording } = editor.session.adapter;
    if (recording) this.audio.src = recording;
    this.audio.addEventListener("timeupdate", () => {
      if (this.audio.currentTime >= this.#end) this.audio.pause();
    });
  }

  /** The turn that has this place, or the chosen mention's, or else the whole passage. */
  toggle(start = this.editor.selected?.spans[0][0]) {
    const { audio, editor } = this;
    if (!audio.src)
      return editor.tell(_("No recording lies beside this transcript, under the same name."));
    if (!audio.paused) return audio.pause();
    const { doc, passage } = editor;
    const { lines } = doc.passages[start === undefined ? passage : doc.passageAt(start)];
    const own = lines.filter(
      (line) => start === undefined || (line.start <= start && start < line.end),
    );
    const times = own.flatMap((line) => (line.times ? [line.times] : []));
    if (!times.length) return editor.tell(_("This turn has no time."));
    const [lastStart, lastEnd] = times[times.length - 1];
    audio.currentTime = times[0][0];
    this.#end = lastEnd ?? this.#nextStart(lastStart);
    audio
      .play()
      .catch(
        (error) =>
          error.name !== "AbortError" && editor.tell(_("This browser cannot play the recording.")),
      );
  }

  /**
   * Some transcripts say only when each turn begins.
   * @param {number} after
   */
  #nextStart(after) {
    const lines = this.editor.doc.passages
      .slice(this.editor.passage)
      .flatMap((passage) => passage.lines);
    const next = lines.find(({ times }) => times && times[0] > after);
    return next?.times?.[0] ?? Number.POSITIVE_INFINITY;
  }
}
