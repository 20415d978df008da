// Calling the routes of `maillon/web/routes.py`.

import { strings } from "./strings.js";

/** @import {Export} from "./state/types.js" */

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
    throw new Error(strings.unreachable);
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
