// Calling the routes of `maillon/web/routes.py`.

import { _ } from "./messages.js";

/** @import {Adapter, Export} from "./state/types.js" */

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
    throw new Error(_("Maillon does not answer. Run the same command again."));
  });
  if (reply.ok) return reply;
  // Another review may have this address for a while, so only a plain refusal is final.
  throw new (reply.status === 400 ? RangeError : Error)(await reply.text());
}

/** @type {(route: string, body?: object) => Promise<any>} */
export const json = async (route, body) => (await call(route, body)).json();

/**
 * @param {string} route
 * @returns {Promise<Export>}
 */
export async function fetchExport(route) {
  const reply = await call(route);
  const header = (/** @type {string} */ name) => decodeURIComponent(reply.headers.get(name) ?? "");
  const file = new File([await reply.blob()], header("Maillon-Name"));
  return { file, contents: JSON.parse(header("Maillon-Contents")) };
}

/**
 * @param {{text_hash: string, revision: string, has_recording: boolean, cast: string | null}} opening
 * @returns {Adapter}
 */
export function adapterFor({ text_hash, revision, has_recording, cast }) {
  let since = "";
  /** @type {(route: string, body?: object) => Promise<any>} */
  const ask = (route, body) => json(`${route}?text=${text_hash}`, body);
  return {
    key: text_hash,
    home: "../../",
    guidelines: "../../campaign-guidelines#navpanes=0&view=FitH",
    recording: has_recording ? "recording" : null,
    async save(steps, needed_entities) {
      const outcome = await ask("steps", { steps, needed_entities });
      const isStale = outcome.before !== revision || outcome.has_renamed;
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
    cast: cast
      ? { rows: () => ask("cast"), skip: () => ask("cast-skipped", {}), table: "../../cast.csv" }
      : null,
    async status() {
      const status = await ask("status");
      return { ...status, isStale: status.revision !== revision };
    },
    exported: (format, withSuggestions) =>
      fetchExport(`export?text=${text_hash}&to=${format}&suggestions=${withSuggestions}`),
  };
}
