// The editor's home in `maillon review`: an adapter for the routes of `maillon/review/routes.py`.

import { Editor } from "./editor.js";
import { say } from "./strings.js";

/** @import {Adapter} from "./types.js" */

/**
 * @param {string} route
 * @param {object} [body]
 */
async function call(route, body) {
  const sending = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const reply = await fetch(route, body ? sending : {}).catch(() => {
    throw new Error(say.unreachable);
  });
  if (reply.ok) return reply;
  // Another review may have this address for a while, so only a plain refusal is final.
  throw new (reply.status === 400 ? RangeError : Error)(await reply.text());
}

/** @type {(route: string, body?: object) => Promise<any>} */
const json = async (route, body) => (await call(route, body)).json();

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
    async save(steps) {
      const outcome = await ask("steps", { steps });
      const isStale = outcome.before !== revision;
      revision = outcome.revision;
      return { refused: outcome.refused, isStale };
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
    opinion: (spans) => ask("opinion", { spans }),
    merges: () => ask("merges"),
    async status() {
      const status = await ask("status");
      return { ...status, isStale: status.revision !== revision };
    },
    async exported(format, withSuggestions) {
      const reply = await call(`export?to=${format}&suggestions=${withSuggestions}`);
      const header = (/** @type {string} */ name) =>
        decodeURIComponent(reply.headers.get(name) ?? "");
      const file = new File([await reply.blob()], header("Maillon-Name"));
      return { file, leftOut: header("Maillon-Left-Out") };
    },
  };
}

try {
  const opening = await json("opening");
  Object.assign(window, { editor: new Editor(document.body, opening, adapterFor(opening)) });
} catch (error) {
  document.body.textContent = /** @type {Error} */ (error).message;
  throw error;
}
