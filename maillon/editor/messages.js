// The scripts' side of `glozz_io/messages.py`, with the same functions.

import { french } from "./french.js";

/** @typedef {Record<string, string | number>} Values */

const preferred = globalThis.navigator?.languages.find((name) => /^(fr|en)\b/i.test(name));

export const language = preferred?.toLowerCase().startsWith("fr") ? "fr" : "en";

const catalogue = new Map(language === "fr" ? Object.entries(french) : []);
const plurals = new Intl.PluralRules(language);

/** @type {(message: string, values: Values) => string} */
const filled = (message, values) => message.replace(/\{(\w+)\}/g, (_, name) => `${values[name]}`);

/** @type {(message: string, values?: Values) => string} */
export const _ = (message, values = {}) => filled(`${catalogue.get(message) ?? message}`, values);

/** @type {(context: string, message: string, values?: Values) => string} */
export const pgettext = (context, message, values = {}) =>
  filled(`${catalogue.get(`${context}\x04${message}`) ?? message}`, values);

/** @type {(one: string, several: string, count: number, values?: Values) => string} */
export function ngettext(one, several, count, values = {}) {
  const forms = catalogue.get(one) ?? [one, several];
  return filled(forms[plurals.select(count) === "one" ? 0 : 1], { count, ...values });
}
