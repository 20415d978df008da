// The editor's page in `maillon review`.

import { adapterFor, json } from "./review_calls.js";
import { Editor } from "./view/editor.js";

try {
  const opening = await json("opening");
  Object.assign(window, { editor: new Editor(document.body, opening, adapterFor(opening)) });
} catch (error) {
  document.body.textContent = /** @type {Error} */ (error).message;
  throw error;
}
