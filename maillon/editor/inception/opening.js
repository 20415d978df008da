// Opens the editor in the frame that INCEpTION gives it.

import { _, ngettext } from "../messages.js";
import { Editor } from "../view/editor.js";
import { InceptionAdapter } from "./adapter.js";
import { Client, PROGRESS, TURN } from "./client.js";
import { Labeller } from "./labeller.js";
import { Labels } from "./labels.js";
import { InDocument, InPreferences } from "./note_stores.js";
import { Notes } from "./notes.js";
import { lineStarts, Page } from "./page.js";
import { layoutOf } from "./passages.js";
import { carryOut } from "./plan.js";
import { evidenceIn } from "./reading.js";
import { mentionStarts } from "./tables.js";
import { tokensOf, wordsOf } from "./tokens.js";
import { Writer } from "./writer.js";

const XHTML = "application/xhtml+xml";
const FOLDER = new URL("../../../", import.meta.url).href;

/**
 * Returns what INCEpTION calls an editor.
 * @param {HTMLElement} body
 * @param {unknown} diam
 * @param {ConstructorParameters<typeof Client>[1]} properties
 */
export async function open(body, diam, properties) {
  try {
    const constants = await (await fetch(`${FOLDER}constants.json`)).json();
    const client = new Client(diam, properties, constants.owed_score);
    const { editor, adapter } = await start(body, client, constants);
    Object.assign(window, { editor });
    return {
      loadAnnotations: () => adapter.onRendered(),
      scrollTo: (/** @type {{offset: number}} */ { offset }) => {
        if (offset) editor.inTurn(() => editor.goTo(editor.doc.passageAt(offset)));
      },
      destroy: () => adapter.close(),
    };
  } catch (error) {
    console.error(error);
    body.replaceChildren(
      _(
        "Maillon’s editor could not open this document: {cause} Reload the page. If that does not help, choose another editor under Settings > Annotation.",
        { cause: /** @type {Error} */ (error).message },
      ),
    );
    return { loadAnnotations() {}, scrollTo() {}, destroy() {} };
  }
}

/**
 * @param {HTMLElement} body
 * @param {Client} client
 * @param {any} constants As `recommender/inception/plugin.py` gives them.
 */
async function start(body, client, constants) {
  let [snapshot, preferences] = await Promise.all([
    client.look(undefined, true),
    client.preferences(),
  ]);
  // That is how INCEpTION sends the thin spaces of French punctuation.
  const text = snapshot.text.replaceAll("\ufffd", "\u202f");
  const turns = snapshot.annotations.filter(({ layer }) => layer === TURN);
  const speakers = new Map(turns.map(({ span, label }) => [span[0], label]));
  /** @type {{editor: Editor, adapter: InceptionAdapter} | undefined} */
  let opened;
  const page = new Page(constants.saving_recommender, {
    holds: () => Boolean(opened && holdsBack(opened)),
    onPredictions: () => opened?.adapter.onPredictions(),
  });
  const documentKey = `${page.place}${hashOf(text)}`;
  const writer = new Writer(client, page);
  const hasHolder = snapshot.annotations.some(({ layer }) => layer === PROGRESS);
  const store = (page.isReadOnly ? hasHolder : page.canWrite(PROGRESS))
    ? new InDocument(writer)
    : new InPreferences(writer, documentKey);
  const note = await store.read(snapshot);
  if (note.begun && !page.isReadOnly) {
    await carryOut(writer, note.begun);
    snapshot = await client.look();
  }
  const lines = lineStarts(await viewOfText(body), text.length);
  const layout = layoutOf(text, lines, speakers, constants, note.cutsAtFirstPause);
  const tokens = tokensOf(text, constants);
  const opening = {
    ...constants,
    id: "",
    layout,
    words: wordsOf(text, tokens),
    values: {},
    formats: [],
    relations: preferences.relations ?? constants.relations,
  };
  const storageKey = `maillon labels ${parent.location.pathname} ${documentKey}`;
  const labels = new Labels(new Labeller(text, tokens, constants), storageKey);
  const notes = new Notes(store, labels, layout.passages, note);
  const noted = notes.read(mentionStarts(snapshot));
  const evidence = await evidenceIn(client, snapshot);
  const parts = { writer, labels, notes };
  const adapter = new InceptionAdapter(parts, documentKey, snapshot, noted, evidence);
  addEventListener("pagehide", () => adapter.close());
  clear(body);
  opened = { adapter, editor: new Editor(body, { ...opening, work: adapter.firstWork }, adapter) };
  // INCEpTION shows the frame only once this has returned.
  new ResizeObserver((_, observer) => {
    if (!body.offsetHeight) return;
    observer.disconnect();
    opened?.editor.view.element.focus();
    opened?.editor.view.reveal(opened.editor.passage);
  }).observe(body);
  return opened;
}

/**
 * Just after it has started, INCEpTION may put an error page in our frame. Without the text's lines,
 * passages would be cut otherwise than at the next opening.
 * @param {HTMLElement} body
 */
async function viewOfText(body) {
  if (document.contentType === XHTML) return body;
  const reply = await fetch(location.href);
  if (!reply.ok) throw new Error(_("INCEpTION does not answer."));
  return new DOMParser().parseFromString(await reply.text(), XHTML).body;
}

/** @param {{editor: Editor, adapter: InceptionAdapter}} opened */
function holdsBack({ editor, adapter }) {
  const { count } = editor.session.saving;
  if (adapter.isMerging)
    editor.tell(_("Not yet: what all annotators agree on is still being saved."));
  else if (count)
    editor.tell(
      ngettext(
        "Not yet: a change is still on the way. Wait for “Saved”.",
        "Not yet: {count} changes are still on the way. Wait for “Saved”.",
        count,
      ),
    );
  return adapter.isMerging || count;
}

/**
 * Of the text, and of the styles that INCEpTION gives it.
 * @param {HTMLElement} body
 */
function clear(body) {
  body.replaceChildren();
  body.removeAttribute("class");
  for (const link of document.querySelectorAll("link")) {
    if (!link.href.startsWith(FOLDER)) link.remove();
  }
}

/**
 * The browser's own hashes are withheld from a site without HTTPS.
 * @param {string} text
 */
function hashOf(text) {
  let hash = 0;
  for (let n = 0; n < text.length; n++) hash = (Math.imul(hash, 31) + text.charCodeAt(n)) >>> 0;
  return `${text.length}-${hash.toString(36)}`;
}
