// Calling the routes of `maillon/web/routes.py`.

import { _ } from "./messages.js";

/** @import {Adapter, Export} from "./state/types.js" */

/** The page has a text that is no longer the document's. */
class Outdated extends RangeError {}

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
  if (reply.status === 410) throw new Outdated(await reply.text());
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
 * @param {{text_hash: string, layout_hash: string, revision: string, has_recording: boolean,
 *   cast: string | null}} opening
 * @returns {Adapter}
 */
export function adapterFor({ text_hash, layout_hash, revision, has_recording, cast }) {
  let since = "";
  let onOutdated = () => {};
  /** @type {Promise<void> | null} */
  let changing = null;
  /** @type {Set<Promise<unknown>>} */
  const asked = new Set();
  /** @type {(route: string, body?: object) => Promise<any>} */
  const send = (route, body) =>
    json(`${route}?text=${text_hash}&layout=${layout_hash}`, body).catch((error) => {
      if (error instanceof Outdated) onOutdated();
      throw error;
    });
  /** @type {typeof send} */
  const ask = async (route, body) => {
    while (changing) await changing;
    const answer = send(route, body);
    asked.add(answer);
    return answer.finally(() => asked.delete(answer));
  };
  /**
   * No other call overlaps it, so that no answer is about another text than the page has.
   * @param {() => Promise<any>} call
   */
  const changeText = (call) => {
    const changed = Promise.allSettled(asked)
      .then(call)
      .then((news) => {
        ({ text_hash, layout_hash, revision } = news.opening ?? news);
        since = news.answer?.token ?? "";
        return news;
      });
    changing = Promise.allSettled([changed]).then(() => {
      changing = null;
    });
    return changed;
  };
  return {
    get key() {
      return text_hash;
    },
    home: "../../",
    guidelines: "../../campaign-guidelines#navpanes=0&view=FitH",
    recording: has_recording ? "recording" : null,
    async save(steps, needed_entities) {
      const outcome = await send("steps", { steps, needed_entities });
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
    correcting: {
      rewrite: (rewritings) => changeText(() => send("rewritings", { rewritings })),
      settle: (choice) => changeText(() => send("reading", choice)),
      travel: (id, undoes) => changeText(() => send("travel", { id, undoes })),
      source: () => ask("source"),
      takeSource: () => changeText(() => send("source-taken", {})),
      declineSource: () => ask("source-declined", {}),
      reopen: () => changeText(() => json(`opening?text=${text_hash}`)),
      onOutdated(listener) {
        onOutdated = listener;
      },
    },
    async status() {
      const status = await ask("status");
      return { ...status, isStale: status.revision !== revision };
    },
    exported: (format, withSuggestions) =>
      fetchExport(`export?text=${text_hash}&to=${format}&suggestions=${withSuggestions}`),
  };
}
