// The editor's home in `maillon review`: an adapter for the routes of `maillon/web/routes.py`.

import { fetchExport, json } from "./review_calls.js";
import { Editor } from "./view/editor.js";

/** @import {Adapter} from "./state/types.js" */

/**
 * @param {{text_hash: string, revision: string, has_recording: boolean}} opening
 * @returns {Adapter}
 */
function adapterFor({ text_hash, revision, has_recording }) {
  let since = "";
  /** @type {(route: string, body?: object) => Promise<any>} */
  const ask = (route, body) => json(`${route}?text=${text_hash}`, body);
  return {
    key: text_hash,
    home: "/",
    recording: has_recording ? "recording" : null,
    async save(steps, needed_entities) {
      const outcome = await ask("steps", { steps, needed_entities });
      const isStale = outcome.before !== revision;
      revision = outcome.revision;
      return {
        refused: outcome.refused,
        ranks: outcome.refused_ranks,
        isStale,
        cause: outcome.cause,
      };
    },
    async work() {
      const known = revision;
      const answer = await ask("work");
      if (revision === known) revision = answer.revision;
      return answer.work;
    },
    async suggestions(focus, read_on) {
      const answer = await ask("suggestions", { focus, read_on, since });
      since = answer.token;
      return answer;
    },
    prediction: (spans) => ask("opinion", { spans }),
    merges: () => ask("merges"),
    async status() {
      const status = await ask("status");
      return { ...status, isStale: status.revision !== revision };
    },
    exported: (format, withSuggestions) =>
      fetchExport(`export?text=${text_hash}&to=${format}&suggestions=${withSuggestions}`),
  };
}

try {
  const opening = await json("opening");
  Object.assign(window, { editor: new Editor(document.body, opening, adapterFor(opening)) });
} catch (error) {
  document.body.textContent = /** @type {Error} */ (error).message;
  throw error;
}
