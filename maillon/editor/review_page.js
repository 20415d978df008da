// The editor's page in `maillon review`.

import { arriveFromSearch } from "./from_search.js";
import { adapterFor, json } from "./review_calls.js";
import { Editor } from "./view/editor.js";

try {
  const opening = await json("opening");
  const editor = new Editor(document.body, opening, adapterFor(opening));
  Object.assign(window, { editor });
  arriveFromSearch(editor);
  const note = new URLSearchParams(location.search).get("note");
  if (note) editor.inTurn(() => editor.notes.show(note));
} catch (error) {
  document.body.textContent = /** @type {Error} */ (error).message;
  throw error;
}
