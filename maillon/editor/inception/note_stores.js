// Where a document's note is kept: in the document, or in the person's preferences if the project has
// no layer for it.

import { PROGRESS } from "./client.js";
import { currentNote } from "./migrations.js";

/** @import {Snapshot} from "./client.js" */
/** @import {Note} from "./notes.js" */
/** @import {Writer} from "./writer.js" */

/** INCEpTION keeps 64,000 characters for all of a project's documents. */
const ROOM = 60_000;

/** It goes when the document is reset, and reaches Maillon's server and every export. */
export class InDocument {
  isInDocument = true;

  /** @param {Writer} writer */
  constructor(writer) {
    this.writer = writer;
  }

  /**
   * @param {Snapshot} snapshot
   * @returns {Promise<Partial<Note>>}
   */
  async read({ annotations }) {
    const holder = annotations.find(({ layer }) => layer === PROGRESS);
    const content = holder && (await this.writer.client.noteOn(holder));
    try {
      return { ...JSON.parse(content || "{}") };
    } catch {
      return {}; // somebody has typed in its field
    }
  }

  /** @param {Note} note */
  write(note) {
    return this.writer.putNote(JSON.stringify(note));
  }
}

/** Nobody else sees it. */
export class InPreferences {
  isInDocument = false;

  /**
   * @param {Writer} writer
   * @param {string} key The document's.
   */
  constructor(writer, key) {
    this.writer = writer;
    this.key = key;
  }

  async read() {
    return currentNote((await this.writer.client.preferences())[this.key]);
  }

  /** @param {Note} note */
  async write(note) {
    const { client } = this.writer;
    // Another tab may have another document open.
    const notes = await client.preferences();
    notes[this.key] = { ...note, time: Math.round(Date.now() / 1000) };
    const oldestFirst = Object.keys(notes)
      .filter((key) => key !== "relations")
      .sort((a, b) => notes[a].time - notes[b].time);
    const isFull = () => JSON.stringify(notes).length > ROOM;
    for (const key of oldestFirst) {
      const { version, time, confirmed, counts, cutsAtFirstPause, remarks } = notes[key];
      if (isFull()) notes[key] = { version, time, confirmed, counts, cutsAtFirstPause, remarks };
    }
    for (const key of oldestFirst) if (isFull()) delete notes[key];
    await this.writer.checked(() => client.keepPreferences(notes));
  }
}
